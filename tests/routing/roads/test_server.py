"""These need no extra: the server is a stand-in on the loopback address."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pytest

import learnopt
from learnopt.core import errors
from learnopt.core.errors import InputError, MissingExtraError
from learnopt.routing.roads import server as client

PLACES = {f"shop {n}": (47 + n * 7 % 23 / 100, 9 + n / 100) for n in range(23)}


def seconds(origin, destination):
    """Each pair has its own time, and it is longer westward."""
    north, east = np.subtract(destination, origin)[::-1]
    return round(1e4 * (abs(north) + abs(east) + max(0, -east)), 1)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, body = self.server.failures.pop(0) if self.server.failures else self.answer()
        if status is None:
            self.server.is_over.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def answer(self):
        url = urlsplit(self.path)
        *_, service, _, _, path = url.path.split("/")
        places = [list(map(float, place.split(","))) for place in path.split(";")]
        if service == "route":
            return 200, {"code": "Ok", "routes": [{"geometry": {"coordinates": places}}]}
        query = dict(pair.split("=") for pair in url.query.split("&"))
        origins, destinations = (
            [places[int(index)] for index in query[side].split(";")]
            for side in ("sources", "destinations")
        )
        if len(origins) * len(destinations) > self.server.limit**2:
            return 400, {"code": "TooBig", "message": "Too many table coordinates"}
        table = np.array([[seconds(a, b) for b in destinations] for a in origins])
        return 200, {
            "code": "Ok",
            "durations": table.tolist(),
            "distances": (10 * table).tolist(),
            "destinations": [{"distance": 1}] * len(destinations),
        }

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.failures, server.limit = [], [], 100
        server.url, server.is_over = f"http://127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.is_over.set()
        server.shutdown()


@pytest.fixture
def stops(sheet):
    return sheet(**PLACES)


@pytest.mark.parametrize("limit", [100, 10, 2])
def test_blocks_are_put_together_within_the_servers_limit(server, stops, limit):
    server.limit = limit
    day = learnopt.read(stops, roads=server.url + "/", vehicles=2)
    lonlat = [place[::-1] for place in PLACES.values()]
    expected = np.array([[seconds(a, b) for b in lonlat] for a in lonlat])
    assert day.durations == pytest.approx(expected / 60)
    assert day.locations.costs == pytest.approx(expected / 100)


def test_one_server_cannot_stand_for_two_profiles(server, stops, tmp_path):
    (vehicles := tmp_path / "fleet.csv").write_text("name,profile\nVan,car\nLorry,truck\n")
    with pytest.raises(InputError, match="the same times for car and truck"):
        learnopt.read(stops, roads=server.url, vehicles=vehicles)
    with pytest.raises(InputError, match="--profile does not apply"):
        learnopt.read(stops, roads=server.url, vehicles=vehicles, profile="bike")


def test_a_busy_server_is_asked_again(server, stops):
    server.failures = [(503, "busy"), (429, "slow down")]
    assert learnopt.read(stops, roads=server.url).costs[0, 1] > 0


@pytest.mark.parametrize(
    ("failure", "words", "tries"),
    [
        ((400, {"code": "NoSegment", "message": "Could not find"}), "NoSegment: Could not find", 1),
        ((503, "Down for\n\x1b[2Jrepairs"), r"status 503: Down for  \[2Jrepairs", 3),
        ((200, "<html>Welcome</html>"), r"Welcome.*\n.*address of an OSRM server", 1),
        ((200, {"code": "Ok"}), "reply is not as OSRM's are", 1),
        ((302, ""), "status 302", 1),
        ((None, ""), "did not answer: timed out", 3),
    ],
)
def test_a_failure_is_told_in_the_servers_words(server, stops, monkeypatch, failure, words, tries):
    if failure[0] is None:
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    server.failures = [failure] * 10
    with pytest.raises(InputError, match=words):
        learnopt.read(stops, roads=server.url)
    assert len(server.requests) == tries


def test_a_server_that_has_stopped(server, stops):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"did not answer: .*refused"):
        learnopt.read(stops, roads=server.url)


def test_a_password_and_a_key_reach_the_server_and_no_output(server, stops, tmp_path):
    url = server.url.replace("//", "//me:secret@") + "/osrm-{profile}?key=secret"
    result = learnopt.solve(stops, roads=url, plot=tmp_path / "tour.html")
    path, headers = server.requests[0]
    assert path.startswith("/osrm-car/table/v1/driving/")
    assert path.endswith("&key=secret")
    assert headers["Authorization"] == "Basic bWU6c2VjcmV0"
    page = (tmp_path / "tour.html").read_text()
    assert f"the server {server.url}." in page
    assert "secret" not in page + str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roads": None, "slowdown": 1.2}, "--slowdown applies only with --roads"),
        ({"slowdown": 0}, "--slowdown must be a number above 0"),
        ({"slowdown": 2, "cost": "distance"}, "--slowdown does not apply"),
        ({"profile": "boat"}, "Choose from: car, truck, bike, foot"),
        ({"matrix": "times.csv"}, "Give one of them"),
        ({"vehicles": 1, "speed": 30}, "--speed does not apply.*--slowdown"),
        ({"roads": "ftp://127.0.0.1"}, "a server's address such as"),
        ({"roads": "missing.osm.pbf"}, "missing.osm.pbf: cannot read it"),
        ({"roads": "localhost:5000"}, "starts with http"),
        ({"roads": __file__}, "takes an OpenStreetMap file"),
    ],
)
def test_wrong_options_send_nothing(server, stops, options, message):
    with pytest.raises(InputError, match=message):
        learnopt.read(stops, **{"roads": server.url, **options})
    assert not server.requests


@pytest.mark.parametrize("vehicles", [None, 1])
def test_roads_need_degrees(server, tmp_path, vehicles):
    (tmp_path / "flat.csv").write_text("name,x,y\nA,0,0\nB,1,2\nC,3,1\n")
    with pytest.raises(InputError, match="needs each stop's latitude and longitude"):
        learnopt.read(tmp_path / "flat.csv", roads=server.url, vehicles=vehicles)


def test_without_the_extra_a_map_says_what_it_needs(town, stops, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[roads\]"') as missing:
        learnopt.read(stops, roads=town.map)
    assert ("Python 3.12" in str(missing.value)) == (sys.version_info < (3, 12))
