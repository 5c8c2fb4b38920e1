"""A route as its driver reads it: a step for each activity, with a name and a number."""

import math
from typing import NamedTuple

from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Kind, Route
from learnopt.problems.vrp.model.stops import NO_STOP, Window
from learnopt.problems.vrp.model.wording import amount

_ROUNDING = 1e-7
"""A time shorter than this is only what sums of floats leave."""


class Step(NamedTuple):
    """None stands for what does not apply, such as an arrival at the start."""

    kind: Kind
    stop: int
    """NO_STOP for a break."""
    name: str
    done: bool
    departure: float | None = None
    arrival: float | None = None
    """For a break, when it begins."""
    distance: float | None = None
    """From the place before. So are the driving and the wait, whatever breaks lie between."""
    driving: float | None = None
    wait: float | None = None
    load: tuple[float, ...] | None = None
    """On leaving, or on arriving at the end."""
    order: int | None = None
    """A stop's number along the route, from 1. The fields below are only for stops too."""
    trip: int | None = None
    service_start: float | None = None
    setup: float | None = None
    late: float | None = None
    window: Window | None = None
    """The one that it is served in, if it has several."""
    to_collect: str | None = None
    """What is loaded here for later stops, such as `26 kg for Bakery`."""

    @property
    def mark(self) -> int | str:
        return self.order or self.kind


def steps_of(instance: VRP, route: Route) -> list[Step]:
    """An open route has no step for the start or the end that it lacks."""
    start = route.activities[0]
    steps = []
    if start.stop != NO_STOP:
        name = instance.locations.label_of(start.stop)
        steps.append(Step("start", start.stop, name, start.done, start.end, load=start.load))
    order = 0
    trip = 0
    previous = start
    breaks: list[Activity] = []
    for activity in route.activities[1:]:
        if activity.kind == "break":
            breaks.append(activity)
            continue
        if activity.kind == "stop":
            order += 1
            trip += previous.kind != "stop"
        leg = [*breaks, activity]
        steps += [_break_step(leg, index) for index in range(len(breaks))]
        if activity.stop != NO_STOP:
            steps.append(_place_step(instance, leg, order, trip))
        previous = activity
        breaks = []
    return steps


def wait_before(activity: Activity) -> float:
    wait = activity.start - activity.arrival
    return wait if wait > _ROUNDING else 0.0


def _break_step(leg: list[Activity], index: int) -> Step:
    """A leg is the breaks on the way to a place, and then the activity there."""
    rest = leg[index]
    if not any(each.driving > _ROUNDING for each in leg[: index + 1]):
        where = "before driving on"
    elif any(each.driving > _ROUNDING for each in leg[index + 1 :]):
        where = "on the road"
    else:
        where = "on arriving at the " + ("end" if leg[-1].kind == "end" else "next stop")
    name = f"Break, {where}"
    return Step("break", NO_STOP, name, rest.done, departure=rest.end, arrival=rest.start)


def _place_step(instance: VRP, leg: list[Activity], order: int, trip: int) -> Step:
    activity = leg[-1]
    is_stop = activity.kind == "stop"
    # The vehicle has arrived once it drives no further, even if a break comes first.
    arrivals = [each.arrival for each in leg if each.driving > _ROUNDING]
    return Step(
        kind=activity.kind,
        stop=activity.stop,
        name=instance.locations.label_of(activity.stop),
        done=activity.done,
        departure=None if activity.kind == "end" else activity.end,
        arrival=arrivals[-1] if arrivals else activity.arrival,
        distance=activity.distance,
        driving=math.fsum([each.driving for each in leg]),
        wait=math.fsum(map(wait_before, leg)),
        load=activity.load,
        order=order if is_stop else None,
        trip=trip if is_stop else None,
        service_start=activity.start if is_stop else None,
        setup=activity.setup or None,
        late=(activity.late or None) if is_stop else None,
        window=_window_of(instance, activity) if is_stop else None,
        to_collect=_goods_for(instance, activity.collects) if activity.collects else None,
    )


def _window_of(instance: VRP, activity: Activity) -> Window | None:
    windows = instance.several_windows.get(activity.stop, ())
    opened = [window for window in windows if window[0] <= activity.start + _ROUNDING]
    return opened[-1] if opened else None


def _goods_for(instance: VRP, stops: tuple[int, ...]) -> str:
    orders = []
    for stop in stops:
        sizes = enumerate(instance.stops.deliveries[stop].tolist())
        goods = " and ".join(amount(instance, load, size) for load, size in sizes if size)
        orders.append(f"{goods or 'the order'} for {instance.locations.label_of(stop)}")
    return "; ".join(orders)
