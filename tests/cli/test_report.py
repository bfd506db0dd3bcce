import pytest


def test_markdown_goes_to_standard_output_and_any_verdict_exits_0(upheld):
    done = upheld("report", "--claim", "-", input="All tests pass.")
    assert done.returncode == 0
    assert done.stdout.startswith("## Upheld: ❔ **UNKNOWN**")
    assert "All tests pass" in done.stdout


def test_files_are_written_beside_the_json(upheld, tmp_path):
    upheld.engine.verify()
    data = upheld.json("report", "-o", tmp_path / "a.HTML", "--markdown", tmp_path / "summary")
    assert (data["verdict"], data["runs"]["shown"][0]["credit"]) == ("PASS", "trusted")
    assert (tmp_path / "a.HTML").read_text().startswith("<!doctype html>")
    assert (tmp_path / "summary").read_text().startswith("## Upheld")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-o", "a.pdf"], ".html, .md or .sarif"),
        (["--html", "a", "--markdown", "a"], "a file of its own"),
    ],
)
def test_an_unclear_destination_is_refused(upheld, args, message):
    assert message in upheld.json("report", *args, exit_code=2)["error"]
