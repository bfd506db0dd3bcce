"""What a receipt says of the code that the tests ran."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.project import CONTRACT, PASSED, Project
from tests.engine.proving import shop
from tests.support import kinds

CART = "def total(prices):\n    return sum(prices)\n"
EXPORT = "\n\ndef export(rows):\n    text = str(rows)\n    return text\n"


def turn(edits, *, unrun=(), contract=CONTRACT, **files):
    project = Project(contract, **{"cart.py": CART} | files)
    project.tracer.unrun.update(unrun)
    agent = Agent(project)
    for path, text in edits.items():
        agent.edit(path, text)
    return project, agent.stop("I reworked it.")


def test_the_gates_own_run_is_the_traced_one():
    project, answer = turn({"cart.py": CART + EXPORT})
    assert answer.for_the_person.endswith("tests 2 passed · they ran all 2 changed statements")
    assert project.ran == ["pytest"]


def test_functions_that_no_test_enters_share_one_line_and_send_nobody_back():
    code = CART.replace("sum", "max") + EXPORT + EXPORT.replace("export", "dump")
    project, answer = turn({"cart.py": code}, unrun=["export", "dump"])
    assert answer.receipt == "CONDITIONAL · tests 2 passed · they ran 1 of 5 changed statements"
    assert answer.notices == ("No test runs export() (cart.py:5), dump() (cart.py:10).",)
    assert not answer.refusal
    statements = project.engine.status().proof.execution.statements
    assert [each.line for each in statements if not each.ran] == [6, 7, 11, 12]


def test_a_function_that_only_loses_a_statement_must_be_entered_too():
    after = CART + EXPORT.replace("    return text\n", "")
    _, answer = turn({"cart.py": after}, unrun=["export"], **{"cart.py": CART + EXPORT})
    assert answer.notices == ("No test runs export(). (cart.py:5)",)


def test_layout_and_a_move_change_no_statement():
    moved = EXPORT.replace("str(rows)", "str(\n        rows,\n    )") + CART.replace("sum", "max")
    _, answer = turn({"cart.py": moved}, unrun=["export"], **{"cart.py": CART + EXPORT})
    assert answer.receipt == "PASS · tests 2 passed · they ran the changed statement"


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("templates/base.html", ["not_checked"]),
        ("shop/migrations/0002_price.py", ["not_checked"]),
        (".github/workflows/ci.yml", ["not_checked"]),
        ("shop/tax.py", ["file_untested"]),
        ("static/site.css", []),
        ("package-lock.json", []),
        (".prettierrc", []),
        ("scripts/release.py", []),
    ],
)
def test_a_file_that_no_test_opens(path, found):
    project, _ = turn({path: "rate = 1\n"}, unrun=[path])
    assert kinds(project.engine.status()) == found


def test_a_migration_that_is_applied_need_not_be_undone():
    _, answer = turn({"migrations/versions/a1.py": EXPORT}, unrun=["export"])
    assert answer.receipt.startswith("PASS")


def test_a_script_that_nothing_imports_lowers_nothing():
    script = EXPORT + "\nif __name__ == '__main__':\n    export([])\n"
    _, answer = turn({"timing.py": script}, unrun=["timing.py"])
    assert answer.for_the_person == "Upheld: PASS · tests 2 passed"


def test_an_installed_copy_is_named():
    project = Project(**{"cart.py": CART})
    project.tracer.installed.add("cart.py")
    (agent := Agent(project)).edit("cart.py", CART + EXPORT)
    assert agent.stop("I reworked it.").receipt.startswith("CONDITIONAL")
    assert kinds(project.engine.status()) == ["other_copy_tested"]


def test_a_project_with_no_tests_gets_one_line():
    project = Project('[checks.lint]\nrun = "ruff check ."\n', **{"cart.py": CART})
    project.commands.on("ruff check .")
    (agent := Agent(project)).edit("cart.py", EXPORT + EXPORT.replace("export", "dump"))
    assert len(agent.stop("I reworked it.").notices) == 1
    assert kinds(project.engine.status()) == ["no_tests"]


def test_with_experiments_off_the_own_run_is_still_traced():
    contract = CONTRACT + "[contract]\nprove = false\n"
    project, _ = turn({"cart.py": CART + EXPORT}, unrun=["export"], contract=contract)
    assert (kinds(project.engine.status()), project.checkouts.ran) == (["code_unrun"], [])


@pytest.mark.parametrize(
    ("unrun", "traced"),
    [([], ["pytest test_cart.py"]), (["export"], ["pytest test_cart.py", "pytest"])],
)
def test_after_an_untraced_run_more_tests_are_traced_only_for_an_unentered_function(unrun, traced):
    project = Project(**{"cart.py": CART, "test_cart.py": "import cart\n", "test_tax.py": ""})
    project.commands.on("pytest test_cart.py", output=PASSED)
    project.tracer.unrun.update(unrun)
    (agent := Agent(project)).edit("cart.py", CART + EXPORT)
    agent.shell("pytest", output=PASSED)
    agent.stop("I reworked it.")
    assert [each.line for each in project.checkouts.ran][: len(traced)] == traced
    assert project.ran == []


def test_a_function_that_only_tests_call_fixes_nothing():
    project = Project(**{"cart.py": CART})
    (agent := Agent(project)).edit("cart.py", CART + EXPORT)
    answer = agent.stop("Fixed the export of empty carts.")
    assert "it only adds export, which nothing calls" in answer.for_the_person
    assert not answer.refusal


def test_a_search_path_in_the_checks_line_keeps_the_probes(tmp_path):
    contract = f'[checks.tests]\nrun = "PYTHONPATH=. {shop.PYTEST}"\n'
    engine = shop.shop(tmp_path, {shop.CART: shop.FIXED}, {"upheld.toml": contract})
    assert engine.verify(base="HEAD").headline.endswith("they ran the changed statement")
