"""The replay page, in a real browser."""

import os
import shutil
from dataclasses import replace

import pytest

from ecs_umans import Simulation
from ecs_umans.views import replay

from support import coasting, cruiser

BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
NAME = '</script></title><img src=x onerror="document.title=1"><!-- $name & é'
EAST = 500_000

pytestmark = pytest.mark.skipif(not BROWSER, reason="there is no chromium on the PATH")


@pytest.fixture
def page(tmp_path):
    from playwright.sync_api import sync_playwright

    agents = cruiser((EAST, 0), (1, 0), id=2**53), cruiser((EAST + 10, 4), (-1, 0), 5, id=3)
    Simulation(replace(coasting(*agents, end_time=10), name=NAME), output=tmp_path / "out").run()
    replay(tmp_path / "out", file := tmp_path / "replay.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True)
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        yield page
    assert (errors, requests) == ([], [file.as_uri()])


def eastbound_disc(page):
    """The centre and the area of what is drawn in blue, in the page's pixels."""
    return page.evaluate("""async () => {
        await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
        const map = document.querySelector("canvas"), {width, height} = map;
        const pixels = map.getContext("2d").getImageData(0, 0, width, height).data;
        let x = 0, y = 0, count = 0;
        for (let i = 0; i < width * height; i++)
            if (pixels[4 * i] == 0 && pixels[4 * i + 2] == 0xb2)
                x += i % width, y += i / width, count++;
        return [x / count, y / count + map.getBoundingClientRect().top, count];
    }""")


def test_markup_in_the_name_stays_text(page):
    assert page.title() == page.inner_text("h1") == NAME
    assert page.locator("img").count() == 0


def test_play_scrub_zoom_and_inspect(page):
    from playwright.sync_api import expect

    start = eastbound_disc(page)
    page.click("#play")
    expect(page.locator("#time")).not_to_have_text("0.1 / 10.0 s")
    expect(page.locator("#play")).to_have_text("Pause")
    page.locator("#scrub").fill("69")
    expect(page.locator("#time")).to_have_text("7.0 / 10.0 s")
    expect(page.locator("#count")).to_have_text("1 present")
    x, y, area = eastbound_disc(page)
    assert x > start[0] + 100

    page.mouse.move(x, y)
    page.mouse.wheel(0, -100)
    page.wait_for_timeout(100)
    assert eastbound_disc(page) == [
        pytest.approx(x, abs=2),
        pytest.approx(y, abs=2),
        pytest.approx(area * 1.25**2, rel=0.1),
    ]
    page.mouse.click(x, y)
    for fact in str(2**53), f"{EAST + 7}.00, 0.00 m", "1.00 m/s":
        expect(page.locator("#details")).to_contain_text(fact)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#details")).to_contain_text(f"{EAST + 7}.10")
