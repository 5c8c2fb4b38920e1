"""How long a page takes to open, by the CPU time of the browser's processes."""

import atexit
import json
import shutil
import time
from functools import cache, partial
from importlib.resources import files
from pathlib import Path

import inputs
import peers
from case import Case
from playwright.sync_api import sync_playwright

IDLE_SECONDS = 0.02
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
BARE_MAP = """<!doctype html><style>{style}</style><div id="map" style="height:60vh"></div>
<script>{script}</script><script>
const routes = {routes}, map = L.map("map", {{preferCanvas: true}}).fitBounds(routes.flat());
routes.forEach((route) => L.polyline(route).addTo(map));
routes.flat().forEach((stop) => L.circleMarker(stop, {{radius: 3}}).addTo(map));
</script>{table}"""


class Browser:
    def __init__(self):
        playwright = sync_playwright().start()
        atexit.register(playwright.stop)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        self.tabs = browser.new_context(offline=True)
        self.session = browser.new_browser_cdp_session()
        self.seconds = {}

    def cpu_seconds(self):
        """Read once it has come to rest. A process that has ended keeps its last reading."""
        before = -1.0
        while sum(self.seconds.values()) - before > IDLE_SECONDS:
            before = sum(self.seconds.values())
            time.sleep(0.3)
            processes = self.session.send("SystemInfo.getProcessInfo")["processInfo"]
            self.seconds |= {each["id"]: each["cpuTime"] for each in processes}
        return sum(self.seconds.values())

    def open(self, path):
        """In a new tab, until a frame with the map has been drawn."""
        tab = self.tabs.new_page()
        tab.goto(path.absolute().as_uri())
        tab.evaluate(NEXT_FRAME)
        assert tab.evaluate("document.querySelector('#map canvas') !== null")


browser = cache(Browser)


def opening(problem):
    """The peer is a Leaflet map of the routes and stops, above a folded table of the plan."""

    def calls(size):
        instance, result = inputs.solved(problem, size)
        result.plot(ours := Path(f"{problem}-{size}.html"))
        places = getattr(instance, "locations", instance).latlon
        routes = result.solution if problem == "fleet" else [{"stops": result.solution}]
        leaflet = files("xstatic.pkg.leaflet") / "data"
        text = BARE_MAP.format(
            style=(leaflet / "leaflet.css").read_text(),
            script=(leaflet / "leaflet.js").read_text(),
            routes=json.dumps([places[route["stops"]].tolist() for route in routes]),
            table=f"<details>{peers.html_table(result.table())}</details>",
        )
        theirs = inputs.text_file(f"bare-{ours}", text)
        return partial(browser().open, ours), partial(browser().open, theirs)

    return calls


CASES = [
    Case(
        f"browser {problem}",
        2000,
        "Leaflet",
        opening(problem),
        clock=lambda: browser().cpu_seconds(),
    )
    for problem in ("tour", "fleet")
    if shutil.which("chromium")
]
