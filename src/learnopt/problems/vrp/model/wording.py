"""An instance's times, loads and distances, written as its user writes them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import timedelta

from learnopt.io.text import shown
from learnopt.problems.vrp.model.instance import VRP

_DAY = 24 * 60


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value:.2g}"


def moment(instance: VRP, time: float) -> str:
    """`7:52`, `1:30 on Tue 2 Mar`, or a plain number."""
    if not instance.clock:
        return _plain_time(instance, time)
    days, minutes = divmod(round(time), _DAY)
    return f"{minutes // 60}:{minutes % 60:02}" + (
        f" on {day_name(instance, days)}" if days else ""
    )


def day_name(instance: VRP, day: int) -> str:
    """`Tue 2 Mar` where the input gave dates, or else `day 2`. The first day is 0."""
    if instance.first_day is None:
        return f"day {day + 1}"
    date = instance.first_day + timedelta(days=day)
    return f"{date:%a} {date.day} {date:%b}"


def span(instance: VRP, time: float) -> str:
    """`20 s`, `45 min`, `8 h 05 min`, or a plain number."""
    if not instance.clock:
        return _plain_time(instance, time)
    if time > 0 and (seconds := round(60 * time)) < 60:
        return f"{seconds} s" if seconds else "under 1 s"
    hours, minutes = divmod(round(time), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def _plain_time(instance: VRP, time: float) -> str:
    is_whole = instance.time_unit == "s" and 10 <= time < math.inf
    return f"{number(round(time) if is_whole else time)} {instance.time_unit or ''}".rstrip()


def amount(instance: VRP, load: int, value: float) -> str:
    """`2,000 kg`: a load's name serves as its unit."""
    name = instance.load_names[load]
    return number(value) if name == "demand" else f"{number(value)} {name}"


def length(instance: VRP, distance: float) -> str:
    return f"{number(distance)} {instance.locations.unit or ''}".rstrip()


def stop_name(instance: VRP, stop: int) -> str:
    return shown(instance.locations.label_of(stop))


def has_several_dates(instance: VRP) -> bool:
    return len({row.day for row in instance.fleet}) > 1


def vehicles_in(shifts: Iterable[tuple[str, Hashable]]) -> int:
    """Each shift is a name and a day. One name is one vehicle, unless a day has it twice."""
    most: dict[str, int] = {}
    for (name, _), count in Counter(shifts).items():
        most[name] = max(count, most.get(name, 0))
    return sum(most.values())


def vehicle_names(instance: VRP) -> list[str]:
    """A name for each vehicle that no other has, so that a plan can be read back."""
    name_of = vehicle_title if has_several_dates(instance) else VRP.vehicle_name
    names = [name_of(instance, position) for position in range(instance.vehicles)]
    taken, seen = set(names), Counter[str]()
    for position, name in enumerate(names if len(taken) < len(names) else ()):
        seen[name] += 1
        if seen[name] > 1:
            while (other := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[position] = other
            taken.add(other)
    return names


def vehicle_title(instance: VRP, position: int) -> str:
    """Its name and, where shifts have dates, the date."""
    name, day = instance.vehicle_name(position), instance.vehicle(position).day
    return name if day is None else f"{name} on {day_name(instance, day)}"
