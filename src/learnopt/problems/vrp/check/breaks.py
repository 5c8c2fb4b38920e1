"""Breaks as a driver would like them, with every visit at the same time."""

import math

from learnopt.problems.vrp.check.schedule import Schedule
from learnopt.problems.vrp.check.violations import broken_by_work
from learnopt.problems.vrp.model.fleet import Break
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Route


def with_tidy_breaks(
    instance: VRP, position: int, activities: list[Activity], schedule: Schedule
) -> list[Activity]:
    """A schedule takes a break as late as it may, and one in every long wait.

    Where the rules allow, a break on the road moves back to a stop, and one in a wait is dropped.
    """
    for index, event in reversed(list(enumerate(schedule.events, 1))):
        if event.rest is not None:
            before, rest, after = activities[index - 1 : index + 2]
            tidier = _tidier(event.rest, before, rest, after)
            changed = [*activities[:index], *tidier, *activities[index + 2 :]]
            if tidier and not any(broken_by_work(instance, Route(position, changed, 0.0))):
                activities = changed
    return activities


def _tidier(rule: Break, before: Activity, rest: Activity, after: Activity) -> list[Activity]:
    """What might stand for a break and the activity after it, if anything."""
    driving = rest.driving + after.driving
    if not after.driving and rule.latest == math.inf:
        return [after._replace(arrival=rest.arrival, driving=driving)]
    if rest.driving and after.driving and before.end >= rule.earliest:
        end = before.end + rule.duration
        sooner = rest._replace(arrival=before.end, start=before.end, end=end, driving=0.0)
        return [sooner, after._replace(driving=driving)]
    return []
