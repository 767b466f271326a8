"""Times the explorer's page in headless Chromium."""

import importlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

# Notes when each of the map's tiles is first painted, and when any was last, in ms since the address was opened.
STOPWATCH = """
window.painted = { first: new Map(), last: 0 };
const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (...parts) {
  put.apply(this, parts);
  painted.last = performance.now();
  if (!painted.first.has(this.canvas)) painted.first.set(this.canvas, painted.last);
};
"""
IS_DONE = "return painted.last > 0 && document.getElementById('progress').ariaBusy === 'false'"
MOST_SECONDS = 120


class Browser:
    def __init__(self, driver: Any):
        self._driver = driver
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})

    def load(self, address: str) -> tuple[float, float]:
        """The seconds until all tiles show something, and until they are final."""
        self._driver.get(address)
        for _ in range(MOST_SECONDS):
            time.sleep(1)  # Asking takes the page's time.
            if self._driver.execute_script(IS_DONE):
                coarse, full = self._driver.execute_script("return [Math.max(...painted.first.values()), painted.last]")
                self._driver.get("about:blank")
                return coarse / 1e3, full / 1e3
        raise RuntimeError("the explorer's page did not finish")


@contextmanager
def browser_if_installed(side: int) -> Iterator[Browser | None]:
    """Its window is so large that the map has `side` pixels each way."""
    if not (find_spec("selenium") and shutil.which("chromium") and shutil.which("chromedriver")):
        yield None
        return
    webdriver = importlib.import_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for each in ("headless=new", "no-sandbox", "disable-gpu", f"window-size={side + 1061},{side + 247}"):
        options.add_argument(f"--{each}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        time.sleep(2)  # A browser that has just started is busy with itself.
        yield Browser(driver)
