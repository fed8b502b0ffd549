"""The site in Chromium, opened from disk, on a wide screen and a narrow one."""

import io
import shutil
import sys
from datetime import UTC, datetime, timedelta

import matplotlib.image
import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, SHORT_BATCHES, Project, add_case, require
from tenferro_bench.model.fingerprint import fingerprint

MARKUP = '<a href="https://x.invalid">a</a> it\'s'
COMPARISON = "reports/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work/index.html"
SUITE = "reports/small-vm/cpu/cpu_ops/index.html"
HISTORY = f"reports/lab/toy/one/{fingerprint('add_8')}.html"
PAGES = [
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
    repository = project.use_native_standin()
    cases = [add_case(4, MARKUP), add_case(8), add_case(16)]
    project.suite("one", cases, ["tenferro", "alpha"], sections=SHORT_BATCHES)
    project.script("alpha", faults={16: "wrong"})
    for slowdown in (0, 300):
        repository.commit(f"{slowdown}%", slowdown=slowdown)
        project.bench("run", "toy/one", "--target", "lab", status=1)
    project.bench("run", "toy/one", "--target", "lab", "--matrix", status=1)
    tests = [sys.executable, "-c", "print('all is well')"]
    project.configure(rust=project.config["rust"] | {"unit_tests": tests})
    project.bench("status", "HEAD~2", "HEAD~1", "--suite", "toy/one", "--target", "lab")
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
    page.get_by_role("link", name="36 slower").click()
    expect(page.locator("#rows output")).to_have_text("36 of 332 rows")
    page.get_by_label("threads").select_option("1")
    assert {name.rpartition("\n")[2] for name in names(page, "rows")} == {"1 thread"}

    page = visit("index.html")
    for link in page.locator("#suites .number a").all()[::4]:
        other = visit(link.evaluate("(link) => link.href"))
        assert len(names(other, "cases")) == int(link.inner_text())
        other.close()


def test_a_site_that_nobody_rebuilds_turns_stale(visit):
    page = visit("status.html")
    line = page.locator(".health li", has_text="lab")
    assert line.inner_text().startswith("healthy")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=15))
    page.reload()
    assert line.inner_text().startswith("stale")
    page.locator("#machine-lab + ul").get_by_role("link", name="The log").click()
    expect(page.locator("body")).to_contain_text("all is well")
