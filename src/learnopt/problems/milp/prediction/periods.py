"""Counting the periods in variables' names from the start of the horizon.

`on[gas,2026-01-05T03]` never comes back, but "gas in the horizon's fourth hour" does every day.
A period is a date, a timestamp, or a running index such as the hour of the year.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

_YEAR = r"(?:19|20)\d\d"
_APART = r"[-_/.,]"
# PuLP and Pyomo's writers turn most punctuation into underscores, and so does MPS with a space.
# A bare number after a date may be any other index, so it is not taken for the hour.
_TIME = r"""(?:
      (?:T|_(?=\d\d?:|\d\d_(?:00|15|30|45)(?!\d)|\d\d_\d\d_00(?!\d)))
      (?P<hour>\d\d?) (?:[:_]?(?P<minute>\d\d) (?:
          [:_]?(?P<second>\d\d) (?:[._]0{3,9})? (?:[-+_][01]\d[:_]?(?:00|30|45))?
      )?)?
    )?"""
_STAMP = re.compile(
    rf"""(?=\d)(?<!\d)(?:
        (?<=datetime\() (?P<constructed>{_YEAR}(?:,_?\d\d?){{2,5}})
      | (?P<packed>{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d(?:[T_]?[0-2]\d[0-5]\d(?:\d\d)?|T?[0-2]\d)?)
      | (?: (?P<year>{_YEAR}) {_APART}{{1,2}} (?P<month>\d\d?) {_APART}{{1,2}} (?P<day>\d\d?)
          | (?P<one>\d\d) {_APART} (?P<other>\d\d) {_APART} (?P<last_year>{_YEAR})(?!-\d)
        ) {_TIME}
      | (?P<month_or_week>{_YEAR}(?:[-_]?[WQM]\d\d?|[-_/]\d\d))
    )(?!\d)""",
    re.VERBOSE,
)
_MAY_HOLD_STAMPS = re.compile(r"((?:datetime\(|[0-9])[-+_/.,:TWQM0-9]{5,})")
"""Many names share each such piece, so the slow search for stamps is made once for all of them."""
_NUMBER = re.compile(r"(\d+)", re.ASCII)
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_GAIN = 0.05
"""Names are changed only if this share more of them then recur."""

Moment = tuple[int, ...]


class Periods(NamedTuple):
    """Which parts of a plant's names are periods."""

    dates: bool = False
    running: tuple[str, ...] = ()
    """The running indices, each as a hash of its variable's family and of its place in the name."""

    @classmethod
    def found_in(cls, days: Sequence[Sequence[str]]) -> "Periods":
        """From the names on a few days. Whatever does not make them recur is left as it is."""
        periods = cls()
        dated = [_with_dates_counted(names) for names in days]
        if _recurring_share(dated) > _recurring_share(days) + _LEAST_GAIN:
            periods = cls(dates=True)
            days = dated
        # The lowest number among people changes now and then, but a period's on most days.
        firsts: dict[str, set[int]] = defaultdict(set)
        for names in days:
            for index, first in _first_numbers(names).items():
                firsts[index].add(first)
        running = sorted(index for index, seen in firsts.items() if len(seen) > 0.6 * len(days))
        counted = [_with_indices_counted(names, running) for names in days]
        if _recurring_share(counted) > _recurring_share(days) + _LEAST_GAIN:
            periods = periods._replace(running=tuple(running))
        return periods

    def counted(self, names: Sequence[str]) -> Sequence[str]:
        names = _with_dates_counted(names) if self.dates else names
        return _with_indices_counted(names, self.running) if self.running else names

    def moments(self, names: Sequence[str]) -> list[Moment]:
        """When each variable is, by the latest period in its name. It is () if there is none."""
        stamps = [list(_STAMP.finditer(name)) if self.dates else [] for name in names]
        read = _moments([stamp for own in stamps for stamp in own])
        moments = []
        for name, own in zip(names, stamps, strict=True):
            parts = _NUMBER.split(name)
            numbers = zip(_indices(tuple(parts[::2])), parts[1::2], strict=True)
            running = [(int(number),) for index, number in numbers if index in self.running]
            moments.append(max([read[stamp[0]] for stamp in own] or running, default=()))
        return moments


def family_of(name: str) -> str:
    """Its first word, such as `on` of `on[gas,3]`."""
    word = _WORD.match(name)
    return word[0] if word else ""


def _recurring_share(days: Sequence[Sequence[str]]) -> float:
    """Of each day's names, on the other days."""
    counts = Counter(name for names in days for name in set(names))
    pairs = sum(count * (count - 1) for count in counts.values())
    return pairs / max(1, counts.total() * (len(days) - 1))


def _with_dates_counted(names: Sequence[str]) -> list[str]:
    parts = _MAY_HOLD_STAMPS.split("\n".join(names))
    pieces = Counter(parts[1::2])
    stamps = [stamp for piece in pieces for stamp in _STAMP.finditer(piece)]
    moments = _moments(stamps)
    uses: Counter[Moment] = Counter()
    for stamp in stamps:
        uses[moments[stamp[0]]] += pieces[stamp.string]
    labels = _labels(uses)
    counted = {one: _STAMP.sub(lambda stamp: labels[moments[stamp[0]]], one) for one in pieces}
    parts[1::2] = map(counted.__getitem__, parts[1::2])
    return "".join(parts).split("\n")


def _moments(stamps: Sequence[re.Match[str]]) -> dict[str, Moment]:
    """`05/01/2026` is read in whichever way makes the horizon shorter."""
    distinct = {stamp[0]: stamp for stamp in stamps}.values()
    readings = [{stamp[0]: _moment(stamp, way) for stamp in distinct} for way in (True, False)]

    def length_in_days(reading: dict[str, Moment]) -> int:
        days = [372 * year + 31 * month + day for year, month, day, *_ in reading.values()]
        return max(days, default=0) - min(days, default=0)

    return min(readings, key=length_in_days)


def _moment(stamp: re.Match[str], day_first: bool) -> Moment:
    """The year, month, day, hour, minute and second. A week stands in the month's place."""
    if packed := stamp["packed"]:
        fields = [packed[:4], *re.findall(r"\d\d", packed[4:])]
    elif in_order := stamp["constructed"] or stamp["month_or_week"]:
        fields = _NUMBER.findall(in_order)
    elif stamp["year"]:
        fields = list(stamp.group("year", "month", "day", "hour", "minute", "second"))
    else:
        month, day = ("other", "one") if day_first else ("one", "other")
        fields = list(stamp.group("last_year", month, day, "hour", "minute", "second"))
    return tuple(int(field or 0) for field in [*fields, *[""] * 6][:6])


def _labels(uses: Counter[Moment]) -> dict[Moment, str]:
    """The horizon's periods are numbered in order, so weekends and months need no calendar.

    A moment that few names have, such as that of an opening stock, must not shift those numbers.
    It is counted back from the next period instead.
    """
    if not uses:
        return {}
    counts = list(uses.values())
    usual = np.median(np.repeat(counts, counts))
    periods = {moment for moment, count in uses.items() if 2 * count >= usual}
    labels = {}
    number = len(periods)
    steps_back = 0
    for moment in sorted(uses, reverse=True):
        if moment in periods:
            number -= 1
            steps_back = 0
        else:
            steps_back += 1
        labels[moment] = f"@{number}-{steps_back}"
    return labels


@lru_cache(maxsize=2**16)
def _indices(words: tuple[str, ...]) -> list[str]:
    """A key for each number of a name, from the text before, between and after the numbers.

    `on[gas,3]` and `on[wood,3]` share a key, as they have one family and one pattern.
    """
    pattern = _WORD.sub("a", "0".join(words))
    places = (f"{family_of(words[0])} {pattern} {place}" for place in range(len(words) - 1))
    return [blake2b(place.encode(), digest_size=6).hexdigest() for place in places]


def _first_numbers(names: Sequence[str]) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for parts in map(_NUMBER.split, names):
        for index, number in zip(_indices(tuple(parts[::2])), map(int, parts[1::2]), strict=True):
            firsts[index] = min(number, firsts.get(index, number))
    return firsts


def _with_indices_counted(names: Sequence[str], running: Sequence[str]) -> list[str]:
    firsts = {index: first for index, first in _first_numbers(names).items() if index in running}
    counted = []
    for parts in map(_NUMBER.split, names):
        for place, index in enumerate(_indices(tuple(parts[::2]))):
            if index in firsts:
                parts[2 * place + 1] = str(int(parts[2 * place + 1]) - firsts[index])
        counted.append("".join(parts))
    return counted
