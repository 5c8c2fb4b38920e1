"""A day cut at --now: what is past, the instance of what is left, and the two joined again."""

from collections.abc import Iterator

from learnopt.io.text import counted
from learnopt.problems.vrp.check.route import cost_of, follow_route
from learnopt.problems.vrp.check.score import scored_plan
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Plan, Route
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import moment, stop_name
from learnopt.problems.vrp.read.formats.plan import ReadPlan
from learnopt.problems.vrp.under_way.breakdowns import breakdowns_in, with_transfers
from learnopt.problems.vrp.under_way.past import Past, past_of, refuse_row
from learnopt.problems.vrp.under_way.rest import rest_of_day
from learnopt.problems.vrp.under_way.timetable import Timetable


class DayUnderWay:
    def __init__(
        self, instance: VRP, now: float, earlier: ReadPlan | None, in_waves: bool = False
    ) -> None:
        """Waves have their own rule for a vehicle whose trips are not said."""
        self.instance, self.now = instance, now
        plan = earlier or ReadPlan({}, {}, [], [], {})
        self.gone = breakdowns_in(instance, plan, now)
        self.breakdowns = [each for each in self.gone if each.past.stops]
        """Those that keep a route."""
        larger, routes, places = with_transfers(instance, plan, self.breakdowns)
        self.transfers = dict(enumerate(places, instance.size))
        """The stops that were added for goods on a broken-down vehicle, each with its place."""
        timetable = Timetable(larger, routes, plan.starts)
        self.pasts = {
            position: past
            for position, calls in routes.items()
            if (past := past_of(timetable, position, calls, plan.departures.get(position), now))
        }
        pasts = [*self.pasts.values(), *(each.past for each in self.breakdowns)]
        self.done = {stop for past in pasts for stop in past.stops}
        for stop, is_done in instance.done.items():
            if is_done and stop not in self.done and not instance.is_depot[stop]:
                if earlier is not None:
                    message = "is done, and the plan has it on no route. Take its row out."
                    raise refuse_row(instance, stop, message)
                self.done.add(stop)
        self.rest, self.anchors = rest_of_day(
            larger, now, self.pasts, self.done, may_go_again=earlier is not None and not in_waves
        )
        self.routes_ahead = {position: list(calls) for position, calls in routes.items()}
        """What the earlier plan still has to do, as routes of the rest of the day."""
        for position, past in self.pasts.items():
            self.routes_ahead[position] = [self.anchors[position], *past.ahead]

    def whole_plan(self, rest: Plan) -> Plan:
        """The past and a plan of the rest of the day, in the positions of the whole."""
        instance = self.instance
        ahead = {route.vehicle: route.activities for route in rest.routes}
        for position, past in self.pasts.items():
            ahead[position] = self._joined(position, past, ahead.get(position))
        routes = [
            self._route(position, instance.vehicle(position), activities)
            for position, activities in sorted(ahead.items())
        ]
        for position, (_, vehicle, past) in enumerate(self.breakdowns, instance.vehicles):
            last = past.activities[-1]
            end = Activity("end", NO_STOP, last.end, last.end, last.end, load=last.load, done=True)
            routes.append(self._route(position, vehicle, [*past.activities, end]))
        unserved = [stop for stop in rest.unserved if self._is_open(stop)]
        return scored_plan(instance, routes, unserved, rest.violations)._replace(
            held=tuple(each for each in rest.held if self._is_open(each.stop)),
            unreleased=tuple(filter(self._is_open, rest.unreleased)),
            broken_down=tuple(each.vehicle for each in self.breakdowns),
        )

    def notes(self, rest: Plan) -> Iterator[str]:
        instance, done = self.instance, len(self.done - self.transfers.keys())
        if done:
            yield f"By {moment(instance, self.now)}, {counted(done, 'stop')} had been begun."
        transfers = {place: stop for stop, place in self.transfers.items()}
        for title, _, past in self.gone:
            where = (
                f"at {stop_name(instance, past.place)}" if past.stops else "before its first stop"
            )
            note = f"{title} is not in the fleet, so it is taken to have broken down {where}"
            if past.on_board and instance.is_depot[past.place]:
                yield f"{note}. Its goods are taken to be still at the depot."
            elif not past.stops or past.place not in transfers:
                yield f"{note}."
            elif transfers[past.place] in rest.unserved and transfers[past.place] not in self.done:
                yield f"{note}. No vehicle was found to fetch its goods."
            else:
                yield f"{note}. Its goods are fetched from there."

    def _is_open(self, stop: int) -> bool:
        return stop < self.instance.size and stop not in self.done

    def _joined(self, position: int, past: Past, ahead: list[Activity] | None) -> list[Activity]:
        """A vehicle that can no longer keep its rules has no route: it goes straight to its end."""
        anchor = self.anchors[position]
        ahead = ahead or follow_route(self.rest, position, [anchor]).activities
        ahead = [each for each in ahead[1:] if each.stop != anchor]
        if past.whole is not None and not any(each.kind == "stop" for each in ahead):
            return past.whole
        *before, last = past.activities
        call = next(index for index, each in enumerate(ahead) if each.kind != "break")
        if past.is_unloaded and ahead[call].stop == last.stop:
            # The drive to the depot leads to whatever it now does there.
            ahead[0] = ahead[0]._replace(arrival=last.arrival, driving=last.driving)
            ahead[call] = ahead[call]._replace(distance=last.distance)
            return before + ahead
        if last.kind == "start":
            return [last._replace(arrival=self.now, start=self.now, end=self.now), *ahead]
        idle = max(0.0, self.now - last.end)
        start = last.start + idle if last.kind == "reload" else last.start
        return [*before, last._replace(start=start, end=max(last.end, self.now)), *ahead]

    def _route(self, position: int, vehicle: Vehicle, activities: list[Activity]) -> Route:
        """Taking over a broken-down vehicle's goods is shown as a reload at its last stop."""
        shown = [
            each._replace(kind="reload", stop=self.transfers[each.stop])
            if each.stop in self.transfers
            else each
            for each in activities
        ]
        route = Route(position, shown, 0.0)
        return route._replace(cost=cost_of(self.instance, vehicle, route))
