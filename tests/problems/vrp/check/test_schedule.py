"""When a route leaves, and where its breaks fall. Places lie on a line, a minute a unit apart."""

from itertools import product
from math import inf

import numpy as np

from learnopt import VRP, Break, Vehicle
from learnopt.problems.vrp.check.score import check_plan, first_sound_plan

ANY_TIME = (-inf, inf)


def line(places, vehicle=None, **rules):
    return VRP.from_arrays([[x, 0] for x in (0, *places)], vehicles=[vehicle or Vehicle()], **rules)


def planned(day, calls=None):
    return check_plan(day, {0: calls or range(1, day.size)})


def starts(plan, kind):
    return [each.start for each in plan.routes[0].activities if each.kind == kind]


def test_a_route_leaves_as_late_as_saves_waiting_and_makes_nothing_late():
    plan = planned(line([10, 20], windows=[ANY_TIME, (0, 50), (100, 200)]))
    assert (starts(plan, "start"), starts(plan, "stop")) == ([40], [50, 100])


def test_a_later_window_is_chosen_where_it_saves_waiting():
    plan = planned(line([10, 20], windows=[ANY_TIME, [(10, 20), (300, 320)], (300, 400)]))
    assert (starts(plan, "stop"), plan.routes[0].duration) == ([300, 310], 40)


def test_setup_is_paid_once_at_one_place():
    plan = planned(line([10, 10, 20], setup=[0, 5, 5, 5], service=[0, 1, 1, 1]))
    assert starts(plan, "stop") == [10, 16, 27]


def test_lateness_delays_the_later_stops_too_and_is_paid_for():
    windows = [ANY_TIME, (0, 5), (0, 18)]
    plan = planned(line([10, 20], windows=windows, max_late=[0, 5, 5], late_cost=[0, 2, 3]))
    assert (plan.violations, plan.objective) == ([], 40 + 2 * 5 + 3 * 2)


def test_each_trip_waits_for_its_own_goods():
    day = line([10, 20], Vehicle(max_trips=2, reload_duration=15), release=[0, 30, 100])
    plan = planned(day, [1, 0, 2])
    assert (starts(plan, "start"), starts(plan, "reload")) == ([65], [85])


def test_a_long_drive_takes_as_many_breaks_as_it_needs():
    plan = planned(line([500], Vehicle(rest=Break(45), max_driving=270)))
    assert (plan.violations, len(starts(plan, "break"))) == ([], 3)
    assert plan.routes[0].duration == 1000 + 3 * 45


def test_a_wait_as_long_as_the_break_is_one():
    windows = [(0, inf), (10, 10), (250, 250)]
    day = line(
        [10, 20], Vehicle(rest=Break(30), break_after=240), windows=windows, service=[0, 190, 190]
    )
    plan = planned(day)
    assert (plan.violations, starts(plan, "break"), starts(plan, "end")) == ([], [210], [460])


def test_a_break_is_taken_at_a_stop_where_it_can_be():
    day = line([10, 60], Vehicle(rest=Break(30, 25, 45), shift_end=200), service=[0, 20, 0])
    assert starts(planned(day), "break") == [30]


def test_a_route_does_not_leave_late_to_avoid_its_break():
    plan = planned(line([100], Vehicle(rest=Break(30, 120, 150))))
    assert (starts(plan, "start"), len(starts(plan, "break"))) == ([0], 1)


def test_a_plans_own_departure_is_kept():
    day = line([10], windows=[ANY_TIME, (0, 50)])
    assert "10 after the latest time" in check_plan(day, {0: [1]}, {0: (50, 50)}).violations[0]


def test_a_plan_that_breaks_a_rule_gives_way_to_the_last_sound_one():
    day = line([10, 20], Vehicle(count=2, max_distance=30))
    assert first_sound_plan(day, [{0: [1, 2]}, {0: [1]}]).calls == {0: [1]}
    assert first_sound_plan(day, [{0: [2], 1: [1]}]).calls == {1: [1]}


def shortest_day(places, windows, service, limit):
    """Over every whole departure, with a break of 4 before or after each service or not at all."""
    legs = np.abs(np.diff([0, *places, 0])).tolist()
    durations = []
    for leaves, breaks in product(range(45), product((False, True), repeat=2 * len(places))):
        now = began = leaves
        is_sound = True
        for stop, (opens, closes) in enumerate(windows):
            now += legs[stop]
            if breaks[2 * stop]:
                is_sound &= now - began <= limit
                now = began = max(now + 4, opens)
            now = max(now, opens)
            is_sound &= now <= closes
            now += service[stop]
            if breaks[2 * stop + 1]:
                is_sound &= now - began <= limit
                now = began = now + 4
        if is_sound and now + legs[-1] - began <= limit:
            durations.append(now + legs[-1] - leaves)
    return min(durations, default=inf)


def is_shortest(seed):
    rng = np.random.default_rng(seed)
    places, service = rng.integers(1, 6, 3).tolist(), rng.integers(2, 9, 3).tolist()
    opens = np.sort(rng.integers(5, 45, 3)).tolist()
    windows = [(each, each + int(rng.integers(2, 20))) for each in opens]
    vehicle = Vehicle(rest=Break(4), break_after=16, duration_cost=1)
    plan = planned(line(places, vehicle, windows=[(0, inf), *windows], service=[0, *service]))
    ours = inf if plan.violations else plan.routes[0].duration
    least = shortest_day(places, windows, service, 16)
    assert ours < inf or least == inf
    return ours <= least


def test_a_schedule_is_found_wherever_there_is_one_and_is_nearly_always_the_shortest():
    """A break is never made longer to save a later wait, which now and then saves another."""
    assert sum(map(is_shortest, range(60))) >= 59


def test_a_wait_is_no_break_where_none_is_needed():
    windows = [ANY_TIME, (10, 10), (100, 100)]
    plan = planned(line([10, 20], Vehicle(rest=Break(30), break_after=240), windows=windows))
    assert (plan.violations, starts(plan, "break")) == ([], [])
