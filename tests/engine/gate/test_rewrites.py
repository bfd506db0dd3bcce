"""An unasked run names what it changed, and does not twice rewrite undeclared files."""

import re

import pytest
from attrs import evolve

from tests.engine.gate.session import Agent
from tests.engine.project import CONTRACT, PASSED, Project
from tests.support import kinds
from upheld.domain.errors import InputError
from upheld.engine.rewrites import content_before
from upheld.engine.run import on_rewrites, run_checks
from upheld.engine.verify import verify
from upheld.engine.watcher import Watcher

BUILD = '[checks.build]\nrun = "build"\n'
BESIDE_ITS_INPUTS = BUILD + 'inputs = ["*.py"]\n'
NOT_STARTED = "It is not started unasked, since a run of it rewrote README.md."


class Site(Project):
    """Its build writes `output` from the source."""

    def __init__(self, build=BUILD, output="README.md", contract=CONTRACT):
        super().__init__(contract + build)
        self.output = output
        self.commands.respond("build", self._build)
        self.agent = Agent(self)
        self.turns = 0

    def _build(self, _command):
        if self.output:
            self.files.write(self.output, b"about " + self.files.contents["app.py"])
        return 0, ""

    def turn(self, message="I edited it."):
        self.turns += 1
        self.agent.prompt()
        self.agent.edit("app.py", f"version {self.turns}")
        return self.agent.stop(message)

    @property
    def builds(self):
        return self.ran.count("build")

    @property
    def context(self):
        return self.engine._context


@pytest.mark.parametrize(
    ("build", "verdict"), [(BUILD, "UNKNOWN"), (BESIDE_ITS_INPUTS, "CONDITIONAL")]
)
def test_an_undeclared_rewrite_is_told_in_one_line_and_is_not_repeated(build, verdict):
    site = Site(build)
    first = site.turn()
    assert first.receipt.startswith(verdict)
    (notice,) = first.notices
    assert notice.startswith("The check `build` changed README.md. It will not be started unasked")
    second = site.turn()
    assert second.receipt.startswith("UNKNOWN")
    assert NOT_STARTED in second.for_the_person
    assert (site.builds, site.files.contents["README.md"]) == (1, b"about version 1")


def test_a_declared_rewrite_is_named_each_time_and_lowers_nothing():
    site = Site(BUILD + 'writes = ["README.md"]\n')
    for _ in range(2):
        answer = site.turn()
        assert answer.receipt.startswith("PASS")
        assert answer.notices[0].startswith("The check `build` changed README.md.")
    assert site.engine.status().notes == answer.notices


def test_it_is_named_even_when_the_agent_is_sent_back():
    answer = Site(BUILD + 'writes = ["README.md"]\n').turn("I wrote gone.py.")
    assert answer.refusal
    assert "changed README.md" in answer.for_the_person


def test_uncommitted_content_can_be_had_back():
    site = Site()
    site.files.write("README.md", b"an evening's work")
    (pin,) = re.findall(r"`upheld show (\w+) --before README.md`", site.turn().for_the_person)
    pin = site.engine.show(pin).pin
    assert content_before(site.context, pin, "./README.md") == b"an evening's work"
    with pytest.raises(InputError, match="found no file"):
        content_before(site.context, pin, "absent")


def test_many_files_are_told_by_their_folder():
    site = Site(BUILD + 'writes = ["dist/"]\n')

    def build(_command):
        for number in range(9):
            site.files.write(f"dist/{number}.js", b"built")
        return 0, ""

    site.commands.respond("build", build)
    assert site.turn().notices == ("The check `build` changed dist/.",)


def test_a_file_that_a_check_only_adds_is_named_and_bars_nothing():
    site = Site(output="build.log")
    assert "changed build.log. Have git ignore" in site.turn().for_the_person
    site.turn()
    assert site.builds == 2


@pytest.mark.parametrize(
    "mended", [BUILD + 'writes = ["*.md"]\n', '[checks.build]\nrun = "build --no-docs"\n']
)
def test_a_mended_contract_ends_it(mended):
    site = Site()
    site.turn()
    site.commands.on("build --no-docs")
    site.files.write("upheld.toml", (CONTRACT + mended).encode())
    site.engine.accept()
    assert site.turn().receipt.startswith("PASS")


def test_a_run_by_the_person_ends_it_only_by_leaving_other_files_alone():
    site = Site()
    site.turn()
    assert site.engine.verify().verdict == "PASS"  # there was nothing left to rewrite
    assert NOT_STARTED in site.turn().for_the_person
    assert "files_rewritten" in kinds(site.engine.verify())
    assert NOT_STARTED in site.turn().for_the_person
    site.output = None
    site.engine.run("build")
    assert site.turn().receipt.startswith("PASS")


def test_no_number_of_the_agents_own_runs_ends_it():
    site = Site()
    site.turn()
    for number in range(15):
        site.agent.edit("app.py", str(number))
        site.agent.shell("build")
    assert site.engine.verify(run=False).checks[1].verdict == "PASS"
    assert NOT_STARTED in site.turn().for_the_person


def test_it_is_not_started_for_a_check_that_needs_it_nor_for_a_claim():
    site = Site(contract=CONTRACT + 'needs = ["build"]\n')
    site.turn()
    assert NOT_STARTED in site.turn("The build passes.").refusal
    assert site.builds == 1


def test_the_contract_can_keep_a_check_for_when_it_is_asked_for():
    site = Site(BESIDE_ITS_INPUTS + "unasked = false\n", contract=CONTRACT + 'needs = ["build"]\n')
    assert site.turn().receipt.startswith("UNKNOWN")
    assert "lets nothing start it unasked" in site.turn("The build passes.").refusal
    assert site.ran == []
    assert {check.verdict for check in site.engine.verify().checks} == {"PASS"}


def test_another_sessions_edit_during_a_run_is_not_the_checks():
    site = Site(BESIDE_ITS_INPUTS)
    other = Agent(site, "two")
    site.commands.respond("build", lambda _: other.edit("README.md", "theirs") or (0, ""))
    assert "changed README.md" not in site.turn().for_the_person
    site.turn()
    assert site.builds == 2


def test_a_run_of_some_test_files_bars_the_whole_check():
    project = Project(CONTRACT + "[contract]\ngate_budget = 5\n", **{"a.snap": "old"})

    def updating(_command):
        project.files.write("a.snap", str(len(project.ran)).encode())
        return 0, PASSED

    project.commands.on("pytest", output=PASSED, seconds=100)
    project.engine.verify()
    agent = Agent(project)
    for name in ("test_a.py", "test_b.py"):
        project.commands.respond(f"pytest {name}", updating)
        agent.prompt()
        agent.edit(name, "def test_a(): pass")
        answer = agent.stop("I added it.")
    assert project.ran == ["pytest", "pytest test_a.py"]
    assert "a run of it rewrote a.snap" in answer.for_the_person


def test_the_same_holds_for_the_tools_of_an_agent():
    site = Site()
    context = evolve(site.context, is_for_an_agent=True, sandbox=None)
    (note,) = on_rewrites(context, run_checks(context, ["build"], Watcher()))
    assert "changed README.md" in note
    site.files.write("app.py", b"other")
    with pytest.raises(InputError, match=NOT_STARTED):
        run_checks(context, ["build"], Watcher())
    report = verify(context, run=True, rerun=False, base=None, claim=None, watcher=Watcher())
    assert NOT_STARTED in report.checks[1].reason
    assert site.builds == 1
