"""What a user does in the browser."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from browsing import Page
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Keys
from serving import HENON, command

import dynscan


@pytest.fixture
def page(chromium, henon, folder):
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
    opened = Page(chromium, henon.address)
    yield opened
    chromium.save_screenshot("page.png")
    assert opened.errors() == []


def test_zooms_and_keeps_the_view_in_its_address(page):
    assert page["name"].text == "<img src=x onerror=alert(1)>.yaml"
    # At b = 0.3 the period doubles at a = 0.3675 and 0.9125.
    assert page.hover(0.2, 0.3).endswith("period: 1")
    assert page.hover(1.9, 0.4).endswith("period: diverged")
    page.zoom(0.9, 0.3)
    assert np.ptp(page.range("x")) < 1.2
    shown = [page.hover(a, 0.3) for a in (0.88, 0.94)]
    assert [text.split(": ")[1] for text in shown] == ["2", "4"]
    again = Page(page.driver, page.driver.current_url)
    assert [again.hover(a, 0.3) for a in (0.88, 0.94)] == shown


def test_zooms_to_the_limit_of_the_precision_and_says_so(chromium, henon):
    page = Page(chromium, f"{henon.address}#x=a~1.4~1.400000000001&y=b~0.3~0.300000000001&result=max+of+x")
    assert "limit" not in page["notes"].text
    for _ in range(2):
        if "limit" not in page["notes"].text:
            page.zoom(*(np.mean(page.range(axis)) for axis in "xy"))
    assert "limit of double precision" in page["notes"].text
    assert 1 <= np.ptp(page.range("x")) / page["map"].size["width"] / math.ulp(1.4) < 4
    assert re.search(r"a = 1\.400000000000\d+, .* max of x: 1\.2\d+", page.hover(*map(np.mean, map(page.range, "xy"))))


def test_a_click_shows_the_orbit_and_the_basins(page):
    page.click(0.6, 0.3)
    first, second = map(float, re.fullmatch(r"period 2; exponents (\S+), (\S+)", page["summary"].text).groups())
    b = float(page.address()["point"].split("~")[1])
    assert first + second == pytest.approx(math.log(b), abs=1e-3)
    assert page["orbit"].get_property("naturalWidth") > 400
    page.until(page["basins"].is_displayed)
    page["open-basins"].click()
    page.settle()
    assert page.address()["result"] == "attractor"
    assert page.hover(0.1, 0.1).endswith("attractor: 0")


def test_a_slider_changes_the_map(page):
    assert page.hover(0.6, 0.3).endswith("period: 2")
    slider = page["slider-c"]
    ActionChains(page.driver).drag_and_drop_by_offset(slider, -int(0.3 * slider.size["width"]), 0).perform()
    page.until(lambda: "at.c" in page.address())
    page.settle()
    assert 0.6 * float(page.address()["at.c"]) < 0.3675  # The dynamics depend on the product a c.
    assert page.hover(0.6, 0.3).endswith("period: 1")


def test_a_mistake_is_shown_at_its_place_and_leaves_the_map(page):
    box = page["system.equations.x"]
    page.type("system.equations.x", "c + y - alpha*x^2")
    page.until(lambda: box.get_attribute("aria-invalid") == "true")
    assert page.driver.find_element("tag name", "mark").text == "alpha"
    assert page.hover(0.6, 0.3).endswith("period: 2")
    page.driver.save_screenshot("mistake.png")
    page.type("system.equations.x", "c + y - a/4*x^2")
    page.until(lambda: "system.equations.x" in page.address())
    page.settle()
    assert page.hover(0.6, 0.3).endswith("period: 1")


def test_an_exported_config_gives_the_views_values(page, folder):
    page.type("value-c", "1.05" + Keys.ENTER)
    page.choose("layer", "lyapunov 1")
    page.zoom(1.2, 0.2)
    places = np.random.default_rng(1).uniform([1.1, 0.15], [1.3, 0.25], (12, 2))
    shown = [re.findall(r"[=:] ([^,]+)", page.hover(*place).replace("\N{MINUS SIGN}", "-")) for place in places]
    page["export"].click()
    page.until(lambda: page["command"].text)
    assert page["command"].text.startswith("sbatch --nodes=1 ") and "computing takes" in page["cost"].text
    page["download"].click()
    page.until((folder / "view.yaml").exists)
    assert command("run", "view.yaml").returncode == 0
    exponents = dynscan.open("view.h5").lyapunov.isel(exponent=0)
    assert dict(exponents.sizes) == {"a": page["map"].size["width"], "b": page["map"].size["height"]}
    assert max(float(value) for *_, value in shown) > 0.1  # In chaos, a point that is one bit off would differ.
    for a, b, value in shown:
        assert exponents.sel(a=float(a), b=float(b), method="nearest") == pytest.approx(float(value), rel=1e-6)


def test_typed_ends_survive_swaps_and_are_exported(page):
    page.type("x-high", "1.37" + Keys.ENTER)
    for name in "baba":
        page.choose("x", name)
    assert [page.range("x"), page.range("y")] == [[0, 1.37], [-0.5, 0.5]]
    page["export"].click()

    def exported_axis():
        page.until(lambda: page["command"].text)
        axis = yaml.safe_load(page["config"].get_property("value"))["scan"]["a"]
        return [axis["from"], axis["to"], axis["points"]]

    low, high, pixels = exported_axis()
    assert low == 0 and 1.37 - 1.37 / (pixels - 1) < high <= 1.37
    page.type("across", "3000" + Keys.TAB)
    assert exported_axis() == [0, 1.37, 3000]


def test_saves_the_picture_with_its_curves(page, folder):
    page["curves"].click()
    page.until(lambda: "flip" in page["notes"].text)
    page["save"].click()
    picture = imread(page.until(lambda: next(folder.glob("*_.png"), None)))
    for colour in ("2b6cb8", "c4161c"):  # Period 1, and a flip.
        assert (np.abs(255 * picture[..., :3] - list(bytes.fromhex(colour))) < 2).all(axis=-1).sum() > 500


def test_curves_are_followed_again_in_a_new_view(page):
    page["curves"].click()
    whole = page.until(lambda: "flip" in page["notes"].text and page["notes"].text)
    page.zoom(0.4, 0.3)
    page.until(lambda: "flip" in page["notes"].text and page["notes"].text != whole)


def test_a_lattice_plays_as_a_film(chromium, explore, folder):
    (folder / "ring.yaml").write_text("""
system: {type: lattice, shape: [24, 16], parameters: {a: 1.7, e: 0.1}, state: {x: 0.3*sin(i + 2*j)},
         define: {f: 1 - a*x^2}, equations: {x: f + e*laplace(f)/4}}
scan: {a: {from: 1, to: 2, points: 3}, e: {from: 0, to: 0.5, points: 3}}
orbit: {steps: 20}
analysis: {statistics: [mean]}""")
    page = Page(chromium, explore("ring.yaml").address + "#point=1.5~0.2", settles=False)
    page.until(lambda: page["moment"].text.startswith(("n = 3;", "n = 4;", "n = 5;")))
    page["play"].click()
    frame = int(page["frame"].get_property("value"))
    before = page["screen"].screenshot_as_png
    page["forward"].click()
    assert page["moment"].text.startswith(f"n = {(frame + 1) % 21};")
    assert page["screen"].screenshot_as_png != before
    page["back"].click()
    assert page["screen"].screenshot_as_png == before
    chromium.get("about:blank")


def test_an_output_is_shown_and_computed_past_its_resolution(chromium, explore, folder):
    (folder / "henon.yaml").write_text(HENON)
    assert command("run", "henon.yaml").returncode == 0
    page = Page(chromium, explore("henon.h5").address)
    assert page["progress"].text == "from the output"
    assert page.hover(0.6, 0.3).endswith("period nearby: 2")
    page.zoom(0.9, 0.3)
    assert page["progress"].text.startswith("computed on")
    assert page.hover(0.94, 0.3).endswith("period: 4")


def test_a_large_output_is_read_in_full_on_request_and_after_a_zoom(chromium, explore):
    Path("wide.yaml").write_text("""
system: {type: map, state: {x: 0}, parameters: {a: 0, b: 0}, equations: {x: a + b}}
scan: {a: {from: 0, to: 1, points: 1500}, b: {from: 0, to: 1, points: 24000}}
orbit: {steps: 1}
analysis: {last_states: {}}""")
    assert command("run", "wide.yaml").returncode == 0
    explorer = explore("wide.h5")

    def is_read_in_full(page):
        a, b, x = map(float, re.findall(r"[=:] ([^,]+)", text := page.hover(0.4, 0.5)))
        assert x == pytest.approx(a + b, abs=0.02)
        assert ("nearby" in text) == ("pixels is read" in page["notes"].text)
        return "nearby" not in text

    page = Page(chromium, explorer.address)
    assert not is_read_in_full(page)
    page["sharpen"].click()
    page.settle()
    assert is_read_in_full(page) and not page["sharpen"].is_displayed()
    assert is_read_in_full(Page(chromium, explorer.address + "#x=a~0.1~0.8&y=b~0~1"))
    Path("wide.h5").unlink()


def test_a_view_that_needs_source_which_may_not_run_is_blank(chromium, explore):
    Path("rule.c").write_text("#program\nnstate0 = param0 + param1 + param2;\n")
    Path("rule.yaml").write_text("""
system: {type: map, state: {x: 0}, parameters: {a: 0, b: 0, c: 1}, source: rule.c}
scan: {a: [0, 1], b: [0, 1]}
orbit: {steps: 1}
analysis: {last_states: {}}""")
    assert command("run", "rule.yaml").returncode == 0
    page = Page(chromium, explore("rule.h5").address)
    assert page.hover(0.9, 0.9).endswith(": 3")
    page.type("value-c", "2" + Keys.ENTER)
    page.until(lambda: "--allow-source" in page["problem"].text)
    assert "last_states" not in page.hover(0.9, 0.2)
