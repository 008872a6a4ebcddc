"""The command, the CSV files, and the page in a real browser."""

import csv
import os
import shutil

import pytest

from ecs_umans import Simulation
from ecs_umans.reports import report

BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
EXIT = "=<b>$x^$é</b>"
ROOM = """<Simulation delta_time="0.1" end_time="40">
  <World><FloorPlan wkt="POLYGON ((0 0, 6 0, 6 2, 8 2, 8 3, 6 3, 6 5, 0 5, 0 0))"/></World>
  <Policies file="pedestrian"/>
  <Navigation><Place id="=&lt;b>$x^$é&lt;/b>" area="7,2,8,3"/></Navigation>
  <Sources>
    <Source id="all" area="0,0,6,5" count="9" journey="=&lt;b>$x^$é&lt;/b>" population="adults"/>
  </Sources>
</Simulation>"""

pytestmark = pytest.mark.filterwarnings("ignore::ecs_umans.SimulationWarning")


@pytest.fixture(autouse=True)
def _room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.xml").write_text(ROOM, "utf-8")


def read(file):
    with file.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def test_the_command_writes_the_same_tables_with_any_number_of_jobs(cli, tmp_path):
    options = "--seeds", 3, "--seed", 5, "--set", "source.count=25"
    status, said, errors = cli("report", "room.xml", *options, "-j", 1, "--tables", "one")
    assert (status, "3 seeds are too few" in errors) == (0, True)
    runs = read(tmp_path / "one/runs.csv")
    assert [(row["seed"], row["left"]) for row in runs] == [("5", "25"), ("6", "25"), ("7", "25")]
    assert f"Slowest run\t{max(float(row['cleared']) for row in runs):.1f} s" in said
    assert {"name": "set source.count", "value": "25"} in read(tmp_path / "one/settings.csv")
    assert read(tmp_path / "one/exits.csv")[0]["exit"] == f"'{EXIT}"
    assert str(tmp_path) not in (tmp_path / "report.html").read_text("utf-8")

    assert cli("report", "room.xml", *options, "-j", 2, "--tables", "two", "-q")[:2] == (0, "")
    for file in (tmp_path / "one").iterdir():
        assert file.read_bytes() == (tmp_path / "two" / file.name).read_bytes()


def test_a_umans_scenario_whose_agents_stay_has_no_time_to_clear(cli):
    status, said, errors = cli("report", "circle", "--seeds", 1, "-j", 1, "--end-time", 4)
    assert (status, "Time to clear\tover 4 s" in said) == (0, True)
    assert "had not cleared by 4 s" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["room.xml", "-o", "report.pdf"], "ends in .html"),
        (["room.xml", "-o", "room.xml/report.html"], "cannot write into"),
        (["room.xml", "--tables", "room.xml"], "it is a file"),
        (["room.xml", "--set", "source.cuont=3"], "did you mean"),
        (["out", "--seeds", 5], "leave out --seeds"),
        (["out", "--end-time", 5], "leave out --end-time"),
        (["."], "has no run.json"),
    ],
)
def test_a_mistake_stops_it_before_the_first_run(arguments, message, cli, tmp_path):
    Simulation.from_file("circle", end_time=0.2, threads=1, output="out").run()
    status, said, errors = cli("report", *arguments)
    assert (status, message in errors, said) == (2, True, "")
    assert not (tmp_path / "report.html").exists()


@pytest.mark.skipif(not BROWSER, reason="there is no chromium on the PATH")
def test_the_page_stands_alone_shows_its_tables_and_fits_the_paper(tmp_path):
    from playwright.sync_api import sync_playwright

    found = report("room.xml", seeds=2, jobs=1)
    found.save(file := tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
        cells = page.locator("[data-name=exits] td").all_inner_texts()
        (row,) = found["exits"].arrow.to_pylist()
        assert cells[:4] == [EXIT, "9.0", f"{row['first']:.1f}", f"{row['last_mean']:.1f}"]
        widths = page.evaluate("[...document.images].map(each => each.naturalWidth)")
        assert (len(widths) >= 3, min(widths) > 0) == (True, True)

        page.emulate_media(media="print")
        page.set_viewport_size({"width": 680, "height": 900})  # A4, less its margins
        assert page.evaluate("document.documentElement.scrollWidth") <= 680
