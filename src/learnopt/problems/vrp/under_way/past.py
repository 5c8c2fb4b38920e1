"""What one vehicle has done by now, by the earlier plan and by the column `done`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity
from learnopt.problems.vrp.model.stops import NO_STOP, Window
from learnopt.problems.vrp.model.wording import moment, stop_name, vehicle_title
from learnopt.problems.vrp.under_way.timetable import Timetable


class Past(NamedTuple):
    activities: list[Activity]
    """From its start. All are marked as done."""
    on_board: list[int]
    """The stops whose goods it has loaded, and not yet delivered."""
    ahead: list[int]
    """The calls that the plan still has for it."""
    is_unloaded: bool = False
    """It is at a depot, or on its way there, and has not begun to load. The last activity is then
    a reload that takes no time."""
    whole: list[Activity] | None = None
    """All of its route, if it is on its way home or there."""

    @property
    def place(self) -> int:
        return next(each.stop for each in reversed(self.activities) if each.stop != NO_STOP)

    @property
    def stops(self) -> list[int]:
        return [each.stop for each in self.activities if each.kind == "stop"]

    @property
    def stops_of_trip(self) -> list[int]:
        """Since it was last loaded or unloaded."""
        stops: list[int] = []
        for activity in self.activities[: -1 if self.is_unloaded else None]:
            if activity.kind == "reload":
                stops = []
            elif activity.kind == "stop":
                stops.append(activity.stop)
        return stops


def refuse_row(instance: VRP, stop: int, message: str) -> InputError:
    table, message = instance.locations.source, f"{stop_name(instance, stop)} {message}"
    if table is not None and stop < len(table):
        return table.error(stop, message)
    return InputError(f"{instance.name}: {message}")


def past_of(
    timetable: Timetable,
    position: int,
    calls: Sequence[int],
    leaves: Window | None,
    now: float,
    has_broken_down: bool = False,
) -> Past | None:
    """None if it has not left. Unless it has broken down, a leg being driven counts as begun."""
    instance = timetable.instance
    if leaves is not None and leaves[0] <= now <= leaves[1]:
        leaves = now, leaves[1]
    activities = timetable.follow(position, calls, leaves)
    if has_broken_down:
        begun = [each.start <= now for each in activities[1:] if each.kind != "break"]
    else:
        begun = [time < now for time in _legs_begin(activities, timetable.rounding)]
    is_done = _are_done(instance, calls, begun)
    if not any(is_done) and activities[0].end >= now:
        return None
    reached = max((index + 1 for index, done in enumerate(is_done) if done), default=0)
    while reached < len(calls) and instance.is_depot[calls[reached]] and begun[reached]:
        reached += 1
    is_back = reached == len(calls) and begun[-1] and not has_broken_down
    behind, ahead = _behind_and_ahead(instance, calls, is_done, reached, is_back)
    if behind + ahead != list(calls):
        departure = activities[0].end
        activities = timetable.follow(position, behind + ahead, (departure, departure))
    activities = _no_later_than_said(timetable, position, activities, len(behind), now)
    return _cut(instance, activities, len(behind), ahead, is_back, now)


def _legs_begin(activities: list[Activity], rounding: float) -> list[float]:
    """When it sets off for each call, and then for its end."""
    times, sets_off = [], None
    for before, activity in pairwise(activities):
        if sets_off is None and (activity.driving or activity.kind != "break"):
            # The time of a later trip is known only as well as the plan's rounding allows.
            sets_off = before.end + 2 * rounding * (before.kind == "reload")
        if activity.kind != "break":
            times.append(sets_off or 0.0)
            sets_off = None
    return times


def _are_done(instance: VRP, calls: Sequence[int], begun: list[bool]) -> list[bool]:
    """For each call. A pickup is done if its delivery is, and a delivery only if its pickup is."""
    said, sources = instance.done, instance.stops.picked_up_at
    is_done = [
        not instance.is_depot[stop] and said.get(stop, has_begun)
        for stop, has_begun in zip(calls, begun, strict=False)
    ]
    latest_call: dict[int, int] = {}
    pickups = []
    for index, stop in enumerate(calls):
        if (pickup := latest_call.get(int(sources[stop]))) is not None:
            pickups.append((pickup, index))
        if stop in latest_call:
            is_done[index] = is_done[index] and begun[index]
        latest_call[stop] = index
    for pickup, delivery in pickups:
        if said.get(calls[pickup]) is False or (not is_done[pickup] and not begun[delivery]):
            is_done[delivery] = bool(said.get(calls[delivery]))
    for pickup, delivery in reversed(pickups):
        if is_done[delivery] and said.get(calls[pickup]) is False:
            source = stop_name(instance, calls[pickup])
            message = f"is done, and its pickup at {source} is not. Change one of the two."
            raise refuse_row(instance, calls[delivery], message)
        is_done[pickup] = is_done[pickup] or is_done[delivery]
    return is_done


def _behind_and_ahead(
    instance: VRP, calls: Sequence[int], is_done: list[bool], reached: int, is_back: bool
) -> tuple[list[int], list[int]]:
    """A stop that was passed over is ahead again, unless its goods have gone back to a depot."""
    behind: list[int] = []
    passed_over: list[int] = []

    def still_on_board() -> list[int]:
        return [stop for stop in passed_over if instance.stops.picked_up_at[stop] in behind]

    for stop, done in zip(calls[:reached], is_done, strict=False):
        if instance.is_depot[stop]:
            passed_over = still_on_board()
        (behind if done or instance.is_depot[stop] else passed_over).append(stop)
    return behind, (still_on_board() if is_back else passed_over) + list(calls[reached:])


def _no_later_than_said(
    timetable: Timetable, position: int, activities: list[Activity], calls: int, now: float
) -> list[Activity]:
    """A stop that is said to be done is over by now, even if the plan has it later."""
    instance, last = timetable.instance, _index_of_call(activities, calls)
    said = [i for i in range(last + 1) if instance.done.get(activities[i].stop)]
    if not said or activities[said[-1]].end <= now:
        return activities
    if now < (opens := instance.hours_of(instance.vehicle(position))[0]):
        raise refuse_row(
            instance,
            activities[said[-1]].stop,
            f"is done, but --now is {moment(instance, now)}, and the shift of "
            f"{vehicle_title(instance, position)} starts at {moment(instance, opens)}.",
        )
    gained = activities[said[-1]].end - now
    moved = []
    for index, activity in enumerate(activities):
        times = (activity.arrival, activity.start, activity.end)
        arrival, start, end = (min(t, now) if index <= said[-1] else t - gained for t in times)
        moved.append(
            timetable.with_lateness(activity._replace(arrival=arrival, start=start, end=end))
        )
    return moved


def _index_of_call(activities: list[Activity], calls: int) -> int:
    """Of the activity that so many calls end with. With none, that is the start."""
    return [index for index, each in enumerate(activities) if each.kind != "break"][calls]


def _cut(
    instance: VRP,
    activities: list[Activity],
    calls: int,
    ahead: list[int],
    is_back: bool,
    now: float,
) -> Past:
    activities = [activity._replace(done=True) for activity in activities]
    whole = activities if is_back and not ahead else None
    last = _index_of_call(activities, calls + (whole is not None and activities[-1].stop >= 0))
    final = activities[last]
    is_unloaded = final.kind == "end" or (final.kind == "reload" and final.start >= now - 1)
    if is_unloaded:
        waits = final._replace(kind="reload", start=final.arrival, end=final.arrival)
        past = [*activities[:last], waits]
    else:
        following = activities[last + 1]
        is_resting = following.kind == "break" and not following.driving and following.start < now
        past = activities[: last + 1 + is_resting]
    picked_up = {stop for activity in past for stop in activity.collects}
    on_board, is_this_trip = [], not is_unloaded
    for stop in ahead:
        is_this_trip = is_this_trip and not instance.is_depot[stop]
        from_depot = instance.stops.picked_up_at[stop] == NO_STOP
        has_goods = instance.stops.deliveries[stop].any()
        if stop in picked_up or (is_this_trip and from_depot and has_goods):
            on_board.append(stop)
    if is_unloaded and final.kind == "reload":
        ahead = [final.stop, *ahead]
    return Past(past, on_board, ahead, is_unloaded, whole)
