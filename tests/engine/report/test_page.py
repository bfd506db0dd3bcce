"""The page, in real Chromium."""

import shutil

import pytest

from tests.engine.report.scene import HOSTILE, Scene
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
    return Math.min(...[...document.querySelectorAll('p, a, h1, summary, .badge')].map(e => {
        const ratio = light([getComputedStyle(e).color]) / light(behind(e));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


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
    assert page.evaluate(STICKING_OUT) == []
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
    stops = page.locator("a, summary").all()
    for stop in stops:
        page.keyboard.press("Tab")
        assert (
            stop.evaluate("e => e.matches(':focus') && getComputedStyle(e).outlineWidth") == "2px"
        )
    assert page.locator(".positions").is_visible()
    page.keyboard.press("Enter")
    assert not page.locator(".positions").is_visible()


def test_an_interval_is_drawn_where_its_numbers_say(page):
    plot = page.locator(".standing .plot").first
    mean = int(plot.get_attribute("aria-label").partition("%")[0]) / 100
    frame, point = plot.bounding_box(), plot.locator(".point").bounding_box()
    drawn = (point["x"] + point["width"] / 2 - frame["x"]) / frame["width"]
    assert drawn == pytest.approx(mean, abs=0.01)
