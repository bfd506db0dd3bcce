"""The page, in real Chromium."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.proving.shop import CART, shop
from tests.engine.report.scene import HOSTILE, Scene
from tests.engine.review.test_everyday import EXPOSES, REGRESSION, panel
from upheld.cli.output import as_json
from upheld.cli.report.formats import as_page

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
]

STICKING_OUT = """() => [...document.querySelectorAll('body *')]
    .filter(element => element.getBoundingClientRect().right > innerWidth)
    .map(element => element.outerHTML.slice(0, 80))"""
# WCAG's ratio, of each text's colour to the backgrounds behind it painted in turn.
LEAST_CONTRAST = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const light = colours => {
        for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => value / 255)
            .map(value => value <= .04045 ? value / 12.92 : ((value + .055) / 1.055) ** 2.4);
        return .2126 * r + .7152 * g + .0722 * b + .05;
    };
    const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
    const texts = [...document.querySelectorAll('p, a, h1, summary, .badge, .row > *')];
    return Math.min(...texts.map(e => {
        const ratio = light([getComputedStyle(e).color]) / light(behind(e));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


BROKEN_LABELS = """() => [...document.querySelectorAll(
        'h1, nav a, .word, .badge:not(.discounted)')]
    .filter(e => e.offsetHeight > 1.9 * parseFloat(getComputedStyle(e).lineHeight))
    .map(e => e.textContent)"""
REFUND = "\n\ndef refund(paid, fee):\n    kept = min(paid, fee)\n    return paid - kept\n"


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "report.html"
    report = Scene(HOSTILE).full().engine.report(claim="All tests pass.")
    file.write_text(as_page(report), "utf-8")
    return file.as_uri()


@pytest.fixture
def page(browser, address):
    with browser.new_page(viewport={"width": 360, "height": 740}, offline=True) as page:
        page.goto(address)
        yield page


def test_hostile_text_stays_text_and_nothing_is_fetched(page, address):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.reload()
    assert (requests, complaints) == ([address], [])
    assert page.title() == "FAIL · project · Upheld report"
    assert page.locator("script, img, [onclick], [onerror]").count() == 0
    assert page.locator("a:not([href^='#'])").count() == 0
    for section in ("claims", "timeline", "reviews", "ranking"):
        assert '<script>document.title="owned"</script>' in page.text_content(f"#{section}")
    assert "\u202e" not in page.content()


def test_the_policy_would_stop_a_script_that_got_in(page):
    page.evaluate("""() => document.body.append(
        Object.assign(document.createElement('script'), {text: 'document.title = "owned"'}))""")
    assert page.title() != "owned"


def test_a_phone_shows_the_verdict_first_and_nothing_sticks_out(page):
    assert page.inner_text("h1") == "FAIL"
    assert page.locator("h1").bounding_box()["y"] < 200
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(STICKING_OUT) == page.evaluate(BROKEN_LABELS) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_is_legible_in_light_and_in_dark(page):
    reds = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        reds[scheme] = int(background.removeprefix("rgb(").split(",")[0])
    assert reds["dark"] < 50 < 200 < reds["light"]


def test_the_keyboard_reaches_everything_in_order(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    stops = page.locator("a, summary").all()
    for stop in stops:
        page.keyboard.press("Tab")
        assert (
            stop.evaluate("e => e.matches(':focus') && getComputedStyle(e).outlineWidth") == "2px"
        )
    page.locator("#reviews summary").press("Enter")
    assert not page.locator(".positions").is_visible()


def test_an_interval_is_drawn_where_its_numbers_say(page):
    plot = page.locator(".standing .plot").first
    mean = int(plot.get_attribute("aria-label").partition("%")[0]) / 100
    frame, point = plot.bounding_box(), plot.locator(".point").bounding_box()
    drawn = (point["x"] + point["width"] / 2 - frame["x"]) / frame["width"]
    assert drawn == pytest.approx(mean, abs=0.01)


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    """The page, `verify` and `review`, on a change with a regression and an untested function."""
    engine = shop(tmp_path_factory.mktemp("shop"), {CART: REGRESSION[CART] + REFUND})
    with ThreadPoolExecutor() as threads:  # Playwright keeps a loop running in this one
        review = threads.submit(engine.review, "Fit?", panel=panel(test=EXPOSES), run_tests=True)
    verified = engine.verify(base="HEAD", prove=True)
    return as_page(engine.report(base="HEAD")), as_json(verified), as_json(review.result())


@pytest.fixture(params=[(1200, "light"), (360, "light"), (360, "dark")], ids=str)
def branch_page(request, browser, branch):
    width, scheme = request.param
    size = {"width": width, "height": 740}
    with browser.new_page(viewport=size, color_scheme=scheme, java_script_enabled=False) as page:
        page.set_content(branch[0])
        yield page


def test_the_page_says_what_verify_says(branch_page, branch):
    page, (_, verified, _) = branch_page, branch
    assert page.inner_text("h1") == verified["verdict"] == "FAIL"
    assert page.inner_text(".lead") == verified["sentence"]
    assert page.inner_text("#next-step") == f"Next: {verified['next_step']}".replace("`", "")
    for item, finding in zip(
        page.locator("[data-finding]").all(), verified["findings"], strict=True
    ):
        assert item.get_attribute("data-finding") == finding["kind"]
        assert finding["reason"].replace("`", "") in item.inner_text()

    statements = verified["proof"]["execution"]["statements"]
    marked = {
        int(row.locator(".number").inner_text()): row.locator(".mark").text_content()
        for row in page.locator(f"[data-file='{CART}']").locator(".ran, .unrun").all()
    }
    assert marked == {s["line"]: "✓ run" if s["ran"] else "✗ not run" for s in statements}
    assert len(set(marked.values())) == 2

    page.click("[data-finding=code_unrun] a")
    assert page.inner_text(":target") == "No test runs refund()."
    assert "def refund" in page.inner_text(".row:has(+ :target)")
    assert page.evaluate(STICKING_OUT) == page.evaluate(BROKEN_LABELS) == []
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_the_page_says_what_the_review_says(branch_page, branch):
    reviewed = branch[2]
    card, [test] = branch_page.locator(f"[data-review='{reviewed['case']}']"), reviewed["tests"]
    assert card.locator(".badge").first.inner_text() == reviewed["verdict"] == "FAIL"
    assert test["path"] in branch_page.inner_text("#verdict")
    assert card.locator("pre").inner_text().strip() == test["content"].strip()
    votes = card.locator(".positions .line").all_text_contents()
    assert sorted(votes) == sorted(each["verdict"] + each["agent"] for each in reviewed["votes"])
    assert card.locator(".good").count() == 0
    assert "In a round" not in card.inner_text()


def test_on_a_phone_a_failing_test_is_on_the_first_screen_whatever_was_mended(browser):
    scene = Scene().full()
    for number in range(5):
        scene.edit(f"bug {number}")
        scene.claim("hasty")
    scene.edit("the last bug")
    with browser.new_page(viewport={"width": 360, "height": 640}) as page:
        page.set_content(as_page(scene.engine.report()))
        failure = page.locator(".failures li").first
        assert "test_total" in failure.inner_text()
        assert failure.bounding_box()["y"] + failure.bounding_box()["height"] < 640
