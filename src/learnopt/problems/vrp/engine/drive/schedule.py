"""How the temperature and the penalties change over a run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.tuning import Tuning, tuning_for, usual_rate
from learnopt.problems.vrp.engine.moves.settings import ALWAYS, HARD, Settings
from learnopt.problems.vrp.engine.route.nodes import FIRST_EMPTY, State

_THREADED_EPOCHS, _PRIZE_EPOCHS = 40, 12


@dataclass(frozen=True)
class Schedule:
    tuning: Tuning
    leg: float
    """The usual cost of a leg between two stops."""
    route_size: float
    neighbours: int
    iterations: float
    """Of the whole run, on all its threads. With a time limit, it is an estimate."""

    GIVES_UP = 0.4
    """If required stops are left out even at this share of the run, not all will fit."""

    @property
    def first_penalty(self) -> float:
        return self.leg * self.tuning.first_penalty

    @property
    def soft_until(self) -> float:
        return self.tuning.soft_until

    def epochs(self, threaded: bool) -> Iterator[tuple[float, float]]:
        """Shares of the run. Each divides the routes among the threads anew."""
        count = (
            _THREADED_EPOCHS if threaded else _PRIZE_EPOCHS if self.tuning.prize_factor > 1 else 1
        )
        even = (step / count for step in range(count))
        return pairwise(sorted({*even, self.GIVES_UP, self.soft_until, 1.0}))

    def prize_factor(self, share: float) -> float:
        left = max(0.0, 1 - share / self.tuning.true_prizes_from)
        return 1 + (self.tuning.prize_factor - 1) * left

    def at(self, share: float, soft: bool) -> Settings:
        tuning = self.tuning
        # The temperature's square root falls evenly, which leaves much of the run to the hot end.
        root = math.sqrt(tuning.last_temperature / tuning.first_temperature)
        cooled = (1 - share + share * root) ** 2
        longest = min(tuning.longest_string, self.route_size)
        violated = tuning.violated_share * max(0.0, 1 - share / tuning.soft_until) if soft else 0.0
        return Settings(
            temperature=self.leg * tuning.first_temperature * cooled,
            longest_string=float(longest),
            most_strings=4 * tuning.removed / (1 + longest) - 1,
            most_recalled=int(tuning.recalled),
            width=min(int(tuning.width), self.neighbours),
            spread=int(tuning.spread),
            split_chance=_chance(tuning.split),
            blink_chance=_chance(tuning.blink),
            depot_legs_chance=_chance(tuning.depot_legs),
            wide_chance=_chance(tuning.wide),
            tails_chance=_chance(tuning.tails),
            vehicle_chance=_chance(tuning.vehicle),
            trip_chance=_chance(tuning.trip),
            opening_chance=_chance(tuning.opening),
            closing_chance=_chance(tuning.closing),
            route_size=self.route_size,
            loss_chance=_chance(tuning.at_a_loss),
            force_chance=_chance(tuning.force),
            penalty_rise=math.exp(tuning.penalty_step * (1 - violated)),
            penalty_fall=math.exp(-tuning.penalty_step * violated),
            least_penalty=self.leg * tuning.least_penalty if soft else HARD,
            stuck_penalty=self.leg * tuning.stuck_penalty,
            doubt=float(tuning.doubt),
        )

    def stricter(self) -> "Schedule":
        """For a fleet so tight that no plan has served every stop yet: penalties rise faster."""
        return replace(
            self, tuning=replace(self.tuning, penalty_step=10 * self.tuning.penalty_step)
        )

    def cooler(self, share: float = 0.5) -> "Schedule":
        """For a plan that is to be kept more than replaced. At 1, it starts as cool as it ends."""
        tuning = self.tuning
        first = tuning.first_temperature ** (1 - share) * tuning.last_temperature**share
        return replace(self, tuning=replace(tuning, first_temperature=first))

    def without_second_run(self) -> "Schedule":
        return replace(self, tuning=replace(self.tuning, tries_fewer_routes=False))


def _chance(probability: float) -> int:
    return round(ALWAYS * probability)


def schedule_for(prepared: Prepared, state: State, effort: Effort, threads: int) -> Schedule:
    """From the first plan, which the state holds, and the effort of the run."""
    sizes = state.routes["size"][state.routes["size"] > 0]
    route_size = float(sizes.mean()) if len(sizes) else 10.0
    neighbours = prepared.data.neighbours.shape[2]
    in_time = threads * effort.budget.remaining * usual_rate(prepared.instance)
    iterations = min(in_time, effort.iterations or math.inf)
    tuning = tuning_for(prepared, iterations, route_size)
    return Schedule(tuning, _usual_leg(prepared, state), route_size, neighbours, iterations)


def _usual_leg(prepared: Prepared, state: State) -> float:
    """The mean cost from one stop to the next, with the few greatest cut down."""
    data = prepared.data
    nodes = state.nodes[: len(data.stops)]
    nodes = nodes[(nodes["route"] >= FIRST_EMPTY) & (nodes["next"] < len(data.stops))]
    types = data.types[state.routes["type"][nodes["route"]]]
    costs = types["distance_cost"] * nodes["distance"]
    costs += (types["driving_cost"] + types["duration_cost"]) * nodes["driving"]
    cost = float(np.minimum(costs, np.quantile(costs, 0.95)).mean()) if len(costs) else 0.0
    return cost or data.distance_unit * float(data.types["distance_cost"].max() or 1)
