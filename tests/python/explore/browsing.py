"""The explorer's page in headless Chromium."""

import re
import shutil
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select, WebDriverWait


def start_chromium(size="1400,820"):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for each in ("headless=new", "no-sandbox", "disable-gpu", "disable-background-networking", f"window-size={size}"):
        options.add_argument(f"--{each}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


class Page:
    def __init__(self, driver, address, settles=True):
        self.driver, self._corners = driver, {}
        driver.get("about:blank")
        driver.get(address)
        if settles:
            self.settle()

    def __getitem__(self, name):
        return self.driver.find_element("id", name)

    def until(self, condition, seconds=60):
        return WebDriverWait(self.driver, seconds, 0.05).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self["progress"].get_attribute("aria-busy") == "false" or self["problem"].text)

    def address(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def range(self, axis):
        return [float(end) for end in self.address()[axis].split("~")[1:]]

    def coordinates_at(self, *offset):
        ActionChains(self.driver, 0).move_to_element_with_offset(self["map"], *offset).perform()
        return [float(each) for each in re.findall(r"= ([^,]+)", self["hover"].text)[:2]]

    def offset(self, x, y):
        """Of these coordinates from the map's middle, in pixels."""
        view = (*self.range("x"), *self.range("y"))
        if view not in self._corners:
            self._corners[view] = self.coordinates_at(0, 0), self.coordinates_at(200, 200)
        return [round(200 * (at - a) / (b - a)) for at, a, b in zip((x, y), *self._corners[view], strict=True)]

    def pointing(self, x, y):
        return ActionChains(self.driver, 0).move_to_element_with_offset(self["map"], *self.offset(x, y))

    def hover(self, x, y):
        self.pointing(x, y).perform()
        return self["hover"].text

    def click(self, x, y):
        self.pointing(x, y).click().perform()
        self.until(lambda: self["summary"].text not in ("", "computing…"))

    def zoom(self, x, y):
        before = self.range("x")
        origin = ScrollOrigin.from_element(self["map"], *self.offset(x, y))
        ActionChains(self.driver, 0).scroll_from_origin(origin, 0, -240).perform()
        self.until(lambda: self.range("x") != before)
        self.settle()

    def choose(self, name, text):
        Select(self[name]).select_by_visible_text(text)
        self.settle()

    def type(self, name, text):
        self[name].send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def errors(self):
        return [each["message"] for each in self.driver.get_log("browser")]
