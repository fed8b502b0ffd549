"""The site in Chromium, opened from disk, on a wide screen and a narrow one."""

import io
import shutil
import sys
from contextlib import chdir
from datetime import UTC, datetime, timedelta

import matplotlib.image
import pytest
from playwright.sync_api import expect, sync_playwright

from stored_results import measure, report, store_watch, tenferro
from support import ROOT, SHORT_BATCHES, Project, add_case, require
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.run import Source

MARKUP = '<a href="https://x.invalid">a</a> it\'s'
COMPARISON = "reports/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work/index.html"
SUITE = "reports/small-vm/cpu/cpu_ops/index.html"
HISTORY = f"reports/lab/toy/one/{fingerprint('add_8')}.html"
REGRESSION = "reports/regressed/watch/0123456789abcdef/1.html"
STATES = ["new", "lasting", "mended", "accepted", "dropped"]
PAGES = [
    *(REGRESSION, "cases.html"),
    *("index.html", "status.html", "comparisons.html", COMPARISON, SUITE, HISTORY),
    *("reports/lab/toy/one/index.html", "reports/lab/matrix/toy/one/index.html"),
    "reports/small-vm/cpu/public_api/index.html",
    f"reports/small-vm/cpu/cpu_ops/{fingerprint('batched_svd_2x2xbatch16')}.html",
]
OVERLAPS = """() => [...document.querySelectorAll(".chart")].flatMap((chart) => {
  const boxes = [...chart.querySelectorAll(".xtick text, .ytick text")]
    .filter((label) => !/rotate\\(-?[1-9]/.test(label.getAttribute("transform")))
    .map((label) => label.getBoundingClientRect());
  return boxes.filter((a, i) => boxes.slice(i + 1).some((b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
}).length"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The published results, and a machine with histories, failed rows, a matrix and a log."""
    project = Project(tmp_path_factory.mktemp("site"), "a #1")
    for folder in ("result", "data/results"):
        shutil.copytree(ROOT / folder, project.folder / folder)
    cases = [add_case(4, MARKUP), add_case(8), add_case(16)]
    project.suite("one", cases, sections=SHORT_BATCHES)
    for backend in ("alpha", "beta"):
        project.script(backend, faults=dict.fromkeys([4, 8, 16], "steady"))
    project.bench("run", "toy/one", "--target", "lab", "--matrix")
    tests = [sys.executable, "-c", "print('all is well')"]
    project.config["declared_backends"]["beta"]["unit_tests"] = tests
    project.configure()
    project.bench("status", "alpha", "beta", "--suite", "toy/one", "--target", "lab")
    row = {"suite": "toy/one", "case": "add_8", "backend": "tenferro", "threads": 1}
    sides = [Source(origin="https://x.invalid/r", commit=each * 40) for each in "ab"]
    with chdir(project.folder):
        for commit, ns in (("a", 1000), ("b", 4000)):
            ours = measure({4: 1000, 8: ns, 16: 1000}, tenferro(commit * 40))
        theirs = measure({4: 1000, 8: 1000, 16: {"status": "failed", "reason": "a wrong sum"}})
        report(ours, theirs, ids={4: MARKUP})
        store_watch("regressed", row, *sides, STATES)
        store_watch("healthy", row, *sides, [])
        store_watch("stale", row, *sides, [], last_good="2026-01-01T00:00:00Z")
        store_watch("unknown", row, *sides, [], problem="the disk is full")
    project.bench("site")
    return project.folder / "site"


@pytest.fixture(scope="module")
def browser(site):
    """After the site is made, since Snakemake refuses to run in Playwright's event loop."""
    require("chromium")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser, site):
    context, errors = browser.new_context(), []

    def open_page(path, width=1280, scheme="light"):
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("requestfailed", errors.append)
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(path if "://" in path else (site / path).as_uri())
        return page

    yield open_page
    context.close()
    assert not errors


def names(page, table):
    return page.locator(f"#{table} tbody tr:visible td:first-child").all_inner_texts()


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_kind_of_page_fits_and_is_drawn(visit, tmp_path, width, scheme):
    for number, path in enumerate(PAGES):
        page = visit(path, width, scheme)
        for chart in page.locator(".chart").all():
            chart.scroll_into_view_if_needed()
            expect(chart.locator(".point").first).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(OVERLAPS) == 0, path
        assert not page.locator(".chart a").count()
        page.evaluate("scrollTo(0, 0)")
        shot = page.screenshot(path=tmp_path / f"{number}.png")
        pixels = matplotlib.image.imread(io.BytesIO(shot))[..., :3]
        assert (pixels.mean() < 0.5) == (scheme == "dark") and pixels.max() - pixels.min() > 0.7
        page.close()


def test_tenferro_stands_beside_its_rival_and_a_rows_name_and_threads_stay_in_view(visit):
    page = visit("reports/small-vm/cpu/public_api/index.html")
    rival = page.get_by_role("button", name="Compared with").bounding_box()
    assert rival["x"] + rival["width"] < 1280
    page = visit(COMPARISON, 390)
    page.locator("#rows .table").evaluate("(frame) => frame.scrollLeft = 10000")
    first = page.locator("#rows td").first
    box = first.bounding_box()
    assert "2 threads" in first.inner_text() and 0 < box["x"] < box["x"] + box["width"] < 260


def test_filter_sort_and_place_survive_reload_back_and_sharing(visit):
    page = visit(SUITE, 390)
    every = names(page, "cases")
    page.get_by_label("Filter").fill("matmul eager")
    page.locator("#cases").get_by_role("button", name="Time").click()
    chosen = names(page, "cases")
    assert 10 < len(chosen) < len(every) and chosen != [each for each in every if each in chosen]
    link = page.locator("#cases tbody tr:visible a").last
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(page.get_by_role("heading", name="What is timed")).to_be_visible()
    page.wait_for_load_state()
    page.go_back()
    reloaded = visit(page.url, 390)
    reloaded.reload()
    for each in (page, reloaded, visit(page.url, 390)):
        expect(each.get_by_label("Filter")).to_have_value("matmul eager")
        assert names(each, "cases") == chosen
        assert abs(each.locator("#cases tbody tr:visible a").last.bounding_box()["y"] - top) < 100


def test_a_row_with_no_number_sorts_last_either_way(visit):
    page = visit("reports/lab/toy/one/index.html")
    for expected in ([MARKUP, "add_8", "add_16"], ["add_8", MARKUP, "add_16"]):
        page.locator("#cases").get_by_role("button", name="Ratio").click()
        assert [name.partition("\n")[0] for name in names(page, "cases")] == expected


def test_filters_are_exact_and_each_count_opens_on_its_rows(visit):
    page = visit(COMPARISON)
    page.get_by_role("link", name="38 slower").click()
    expect(page.locator("#rows output")).to_have_text("38 of 332 rows")
    page.get_by_label("threads").select_option("1")
    assert {name.rpartition("\n")[2] for name in names(page, "rows")} == {"1 thread"}

    page = visit("index.html")
    for link in page.locator("#suites .number a").all()[::4]:
        other = visit(link.evaluate("(link) => link.href"))
        assert len(names(other, "cases")) == int(link.inner_text())
        other.close()


def test_filters_speak_of_one_measurement_and_a_number_is_a_whole_one(visit):
    page = visit("reports/lab/toy/one/index.html")
    assert "failed" not in page.get_by_label("status").inner_text()
    page.get_by_label("others").select_option("alpha failed")
    assert [name.partition("\n")[0] for name in names(page, "cases")] == ["add_16"]
    page = visit(COMPARISON)
    page.get_by_label("status").select_option("slower")
    page.get_by_label("threads").select_option("1")
    chosen, page = names(page, "rows"), visit(COMPARISON)
    page.locator("#rows").get_by_label("Filter").fill("slower 1 thread")
    assert names(page, "rows") == chosen != []


@pytest.mark.parametrize("name", ["small_svd_4x4", "fft"])
def test_any_case_or_operation_is_found_from_the_overview(visit, name):
    page = visit("index.html")
    page.get_by_label("Find a case").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Filter")).to_have_value(name)
    page.locator("#cases tbody tr:visible a").first.click()
    expect(page.locator("h1")).to_contain_text(name)
    page.wait_for_load_state()


def test_a_row_opens_its_own_commands_and_has_the_focus_after_back(visit):
    page = visit(COMPARISON)
    for threads in ("1", "2"):
        page.get_by_label("threads").select_option(threads)
        link = page.locator("#rows tbody tr:visible a").first
        link.click()
        commands = page.locator("pre:visible")
        expect(commands.first).to_contain_text(f"--threads {threads}")
        expect(commands.nth(1)).to_contain_text("compare 0.7.1 0.9.0")
        page.wait_for_load_state()
        page.go_back()
        expect(link).to_be_focused()


def test_back_returns_within_a_page_and_a_sorted_table_shows_its_first_rows(visit):
    page = visit("status.html")
    page.locator(".health").get_by_role("link", name="unknown").click()
    page.wait_for_function("scrollY > 0")
    page.go_back()
    page.wait_for_function("scrollY == 0")
    page = visit(SUITE)
    frame = page.locator("#cases .table")
    frame.evaluate("(frame) => frame.scrollTop = 3000")
    page.locator("#cases").get_by_role("button", name="Time").click()
    assert frame.evaluate("(frame) => frame.scrollTop") == 0


def test_a_narrow_screen_shows_a_verdicts_change_and_a_matrixs_backend(visit):
    box = visit(COMPARISON, 390).locator("#rows .change").first.bounding_box()
    assert box["x"] + box["width"] < 374
    first = visit("reports/lab/matrix/toy/one/index.html", 390).locator("#mode-1 td").first
    assert "alpha" in first.inner_text() and first.get_by_role("link").count() == 1


def test_a_history_draws_each_version(visit):
    past = visit(HISTORY).locator(".past").first
    past.scroll_into_view_if_needed()
    expect(past.locator(".point")).to_have_count(2)
    past.get_by_text("All 2 versions").click()
    expect(past.locator("tbody tr:visible")).to_have_count(2)


def test_every_state_of_a_machine_and_of_a_regression_is_shown(visit):
    page = visit("status.html")
    for state in ("healthy", "regressed", "stale", "unknown"):
        line = page.locator(f".health li:has([href='#machine-{state}'])")
        assert line.inner_text().startswith(state)
    for state in STATES:
        page.locator("#regressions-regressed-1 tr", has_text=state).get_by_role("link").click()
        expect(page.locator(".lead .tag")).to_have_text(state)
        expect(page.locator("pre.text")).to_contain_text("Wait 4 µs")
        page.go_back()


def test_a_site_that_nobody_rebuilds_turns_stale(visit):
    page = visit("status.html")
    line = page.locator(".health li:has([href='#machine-lab'])")
    assert line.inner_text().startswith("healthy")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=15))
    page.reload()
    assert line.inner_text().startswith("stale")
    page.locator("#machine-lab + ul").get_by_role("link", name="The log").click()
    expect(page.locator("body")).to_contain_text("all is well")
