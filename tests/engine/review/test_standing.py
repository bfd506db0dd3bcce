"""A review counts in `verify --base` for as long as its files stand."""

import pytest

from tests.engine.review.test_on_the_fakes import Bench, positions

pytestmark = pytest.mark.asyncio
FAIL = {"verdict": "FAIL", "findings": [{"file": "app.py", "line": 1, "text": "It rounds down."}]}


async def reviewed(objectors):
    bench = Bench(positions(**dict.fromkeys(objectors, FAIL)))
    bench.files.write("app.py", b"rate = 2\n")
    bench.files.write("other.py", b"size = 2\n")
    await bench.review(base="start")
    return bench


def of_reviews(bench):
    return [each for each in bench.engine.verify(base="start").found if "review" in each.kind]


@pytest.mark.parametrize(
    ("objectors", "kind"),
    [("", "review_passed"), ("abcd", "review_open"), ("abcde", "review_failed")],
)
async def test_a_review_of_these_files_is_a_finding(objectors, kind):
    assert [each.kind for each in of_reviews(await reviewed(objectors))] == [kind]


@pytest.mark.parametrize(
    ("edited", "kind"),
    [
        ("README.md", "review_failed"),
        ("review.log", "review_failed"),
        ("other.py", "review_open"),
        ("app.py", "review_outdated"),
    ],
)
async def test_a_failed_review_fades_as_its_files_change(edited, kind):
    bench = await reviewed("abcde")
    bench.files.write(edited, b"rate = 3\n")
    [finding] = of_reviews(bench)
    assert (finding.kind, finding.file) == (kind, "app.py")
    assert "It rounds down." in finding.reason
