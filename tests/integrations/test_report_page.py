"""The report in a real browser."""

import shutil

import pytest

from envsched_gym.report import write_report
from tests.report.runs import MARKUP, log_run

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a folder's report offline. The test fails on any script error or request for another file."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))

    def open_report(folder):
        page.goto(write_report(folder).as_uri(), timeout=120_000)
        return page

    yield open_report
    page.close()
    assert problems == []


def test_charts_draw_runs_switch_and_markup_stays_text(visit, tmp_path):
    log_run(tmp_path / "uniform")
    log_run(tmp_path / "<b>tuned", "basic")
    page = visit(tmp_path)
    playwright.expect(page.locator(".js-plotly-plot .plot-container")).to_have_count(10)
    assert page.locator("#flat_groups .scatterlayer .trace").count() == 2
    assert "coverage" in page.locator("#reasons").text_content()
    assert page.get_by_role("tab").all_text_contents() == ["<b>tuned", "uniform"]

    page.get_by_role("tab", name="uniform").click()
    playwright.expect(page.locator("#reasons")).to_contain_text("uniform")
    page.fill("#search", "blocked")
    for place in "#findings", "#tasks", "#env_share", "#env_graph", "#evaluations":
        playwright.expect(page.locator(place)).to_contain_text(MARKUP[:18])
    assert page.locator("img, a[href='x'], b").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_hundred_thousand_tasks_can_be_searched_sorted_and_paged(visit, tmp_path):
    log_run(tmp_path, tasks=33_334)
    page = visit(tmp_path)
    rows = page.locator("#tasks tbody tr")
    assert (page.text_content("#count"), rows.count()) == ("1–20 of 100,002", 20)
    page.click("#next")
    assert page.text_content("#count") == "21–40 of 100,002"
    page.get_by_role("button", name="Task").click()
    page.fill("#search", "MIXED zoë")
    assert rows.first.text_content().startswith("mixed/0")
    page.fill("#search", "flat 33333!")
    assert rows.count() == 1
    assert "flat/33333" in rows.first.text_content()
    page.fill("#search", "nothing like this")
    assert page.text_content("#count") == "No task matches"
