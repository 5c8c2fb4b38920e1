"""What happens to one label of the time walk: driving, waiting, a break and a visit."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.problems.vrp.engine.data import Index, Record

TIE = 1e-7


class Visit(NamedTuple):
    """A stop, a reload or the end of a route."""

    first_window: Index
    last_window: Index
    service: float
    not_before: float
    """Whatever its windows say."""
    max_late: float
    late_cost: float
    late_fee: float


@inlined
def drive(label: Record, driving: float) -> None:
    label.time += driving
    label.work += driving
    label.driven += driving
    label.left -= driving
    label.has_just_rested &= driving == 0


@inlined
def allowed_driving(vehicle: Record, label: Record) -> float:
    allowed = min(vehicle.break_after - label.work, vehicle.max_driving - label.driven)
    return float(max(0.0, allowed))


@inlined
def wait_until(label: Record, time: float) -> float:
    """Returns the wait that a later departure cannot save."""
    wait = max(0.0, time - label.time)
    later = min(wait, label.slack)
    label.departure += later
    label.slack -= later
    label.time = max(label.time, time)
    return float(wait - later)


@inlined
def stay_before(label: Record, time: float) -> None:
    label.slack = max(0.0, min(label.slack, time - label.time))


@inlined
def warp_to(label: Record, latest: float) -> None:
    label.warp += max(0.0, label.time - latest)
    label.time = min(label.time, latest)


@inlined
def take_break(label: Record, duration: float) -> None:
    label.time += duration
    label.work = label.driven = 0.0
    label.has_just_rested = True


@inlined
def take_timed_break(vehicle: Record, label: Record, rest: Record) -> None:
    """As far along the leg as it may be."""
    warp_to(label, rest.latest)
    stay_before(label, rest.latest)
    before = min(label.left, allowed_driving(vehicle, label), rest.latest - label.time)
    # With a later departure the break moves back along the leg, and more driving follows it.
    moved = max(0.0, label.time + label.slack + before - rest.latest)
    drive(label, before)
    wait_until(label, rest.earliest)
    take_break(label, rest.duration)
    label.work = label.driven = moved
    label.has_just_rested = moved == 0
    label.next_break += np.uint32(1)
    label.timed_rest += rest.duration


@inlined
def serve(vehicle: Record, label: Record, visit: Visit, hours: Record) -> None:
    wait = wait_until(label, max(hours.opens, visit.not_before))
    # A wait that follows a break only makes the break longer.
    label.work += visit.service if label.has_just_rested else wait + visit.service
    label.has_just_rested = False
    label.warp += max(0.0, label.work - vehicle.break_after)
    if label.time > hours.closes:
        warp_to(label, hours.closes + visit.max_late)
        label.late_cost += visit.late_fee + visit.late_cost * (label.time - hours.closes)
    stay_before(label, hours.closes)
    label.time += visit.service


@inlined
def forget_work(vehicle: Record, label: Record, rests_by: float) -> None:
    """If no limit on work or driving can be reached before the driver must rest anyway."""
    time_left = rests_by - label.time
    if (
        label.work + time_left <= vehicle.break_after
        and label.driven + time_left <= vehicle.max_driving
    ):
        label.work = label.driven = -math.inf


@inlined
def dominates(a: Record, b: Record) -> bool:
    return bool(
        (a.next_break == b.next_break)
        & (a.time <= b.time + TIE)
        & (a.time - a.departure <= b.time - b.departure + TIE)
        & (a.departure + a.slack >= b.departure + b.slack - TIE)
        & (a.work <= b.work + TIE)
        & (a.driven <= b.driven + TIE)
        & (a.late_cost <= b.late_cost + TIE)
    )
