"""The user's own OSRM server. This is the only code that sends places anywhere."""

import json
import time
from base64 import b64encode
from functools import cache
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, OpenerDirector, ProxyHandler, Request, build_opener

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import printable
from learnopt.routing.roads.router import Router, coordinates_of

TIMEOUT_SECONDS = 30.0
PAUSES = (0.5, 2.0)
"""Seconds before each further try of a request."""
_USUAL_LIMIT = 100
"""A server's table has this many rows and columns at most, unless its owner chose otherwise."""
_MAY_PASS = (408, 429, 500, 502, 503, 504)
_MOST_BYTES = 64 << 20
_LONGEST_MESSAGE = 300
_MODES = {"bike": {"cycling", "pushing bike"}, "foot": {"walking"}}


class TooBigError(InputError):
    """The request has more places than the server allows."""


class _NoRedirects(HTTPRedirectHandler):
    """The places, and a password, go only to the address that the user gave."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@cache
def _opener(is_local: bool) -> OpenerDirector:
    """A proxy could not reach a server on this machine."""
    return build_opener(_NoRedirects, ProxyHandler({} if is_local else None))


class Server(Router):
    def __init__(self, url: str, profiles: list[str]) -> None:
        super().__init__(profiles)
        self.most_places = _USUAL_LIMIT
        try:
            parts = urlsplit(url.strip())
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise InputError(
                "--roads takes a map file, or a server's address such as http://localhost:5000."
            )
        # A plan is handed on, so it names no password and no key.
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._base = self.name + parts.path.rstrip("/")
        self._query = parts.query
        self._is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._headers = {"User-Agent": "learnopt"}
        if parts.username is not None:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            self._headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"

    def block_shape(self, destinations: int) -> tuple[int, int]:
        return self.most_places, self.most_places

    def snap_distances(self, profile: str, places: Floats) -> Floats:
        distances: Floats = self._within_limit(super().snap_distances, profile, places)
        self._check_profile(profile, places)
        return distances

    def table(self, profile: str, places: Floats) -> tuple[Floats, Floats]:
        seconds, metres = self._within_limit(super().table, profile, places)
        return seconds, metres

    def shape(self, places: Floats, profile: str | None = None) -> Floats:
        points: Floats = self._within_limit(super().shape, places, profile)
        return points

    def nearest_road(self, profile: str, place: Floats) -> float:
        return float(self._within_limit(super().nearest_road, profile, place))

    def ask(self, profile: str, service: str, places: Floats, **parameters: Any) -> Any:
        path = ";".join(f"{lon:.6f},{lat:.6f}" for lon, lat in coordinates_of(places))
        query = [f"{name}={_as_text(value)}" for name, value in parameters.items()]
        query += ["generate_hints=false", *filter(None, [self._query])]
        base = self._base.replace("{profile}", profile)
        name = "driving" if profile == "car" else profile
        status, body = self._get(f"{base}/{service}/v1/{name}/{path}?{'&'.join(query)}")
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            reply = {}
        if status == HTTPStatus.OK and reply.get("code") == "Ok":
            return reply
        words = ": ".join(str(reply[key]) for key in ("code", "message") if key in reply)
        words = " ".join((words or body.decode(errors="replace")).split())[:_LONGEST_MESSAGE]
        message = f"{self.name}: the server answered with status {status}: {printable(words)}"
        if reply.get("code") == "TooBig" or status == HTTPStatus.REQUEST_URI_TOO_LONG:
            raise TooBigError(message)
        if "code" not in reply and status not in _MAY_PASS:
            message += "\nGive the address of an OSRM server, up to /table/v1."
        raise InputError(message)

    def _get(self, url: str) -> tuple[int, bytes]:
        """The status and the body. A failure that may pass is tried again."""
        for pause in PAUSES:
            try:
                status, body = self._get_once(url)
                if status not in _MAY_PASS:
                    return status, body
            except InputError:
                pass
            time.sleep(pause)
        return self._get_once(url)

    def _get_once(self, url: str) -> tuple[int, bytes]:
        try:
            try:
                request = Request(url, headers=self._headers)
                response = _opener(self._is_local).open(request, timeout=TIMEOUT_SECONDS)
            except HTTPError as refusal:
                response = refusal
            with response:
                return response.status, response.read(_MOST_BYTES)
        except OSError as error:
            cause = getattr(error, "reason", error)
            raise self.error(f"the server did not answer: {cause}.") from None
        except (HTTPException, ValueError) as error:
            # Its text may hold the whole address, with a key.
            raise self.error(f"the request failed: {type(error).__name__}.") from None

    def _within_limit(self, work: Any, *arguments: Any) -> Any:
        """Do the work, in smaller requests for as long as the server finds them too big."""
        while True:
            try:
                return work(*arguments)
            except TooBigError:
                if self.most_places == 2:
                    raise
                self.most_places = max(2, self.most_places // 2)
            except InputError:
                raise
            except (LookupError, TypeError, ValueError) as error:
                raise self.error(f"the server's reply is not as OSRM's are: {error!r}.") from None

    def _check_profile(self, profile: str, places: Floats) -> None:
        """A server has one profile, and takes any name for it. Only a route's steps tell which."""
        if profile not in _MODES:
            return

        def modes() -> set[str]:
            reply = self.ask(profile, "route", places[[0, 0]], steps=True, overview="false")
            return {step["mode"] for step in reply["routes"][0]["legs"][0]["steps"]}

        found = self._within_limit(modes)
        if found and found.isdisjoint(_MODES[profile]):
            raise self.error(
                f"the profile is {profile}, and the server's routes are for "
                f"{printable(min(found))}. Give the address of a server that has this profile."
            )


def _as_text(value: Any) -> str:
    if not isinstance(value, list):
        return str(value).lower()
    return ("," if isinstance(value[0], str) else ";").join(map(str, value))
