"""`train --method waves`: on generated days, or from the shipped policy on a user's own."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import torch

from learnopt.core.arrays import Floats
from learnopt.core.budget import stop_on_interrupt
from learnopt.core.clock import clock
from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError
from learnopt.core.model import Model, load_model
from learnopt.core.options import refuse_others
from learnopt.evaluation.split import split
from learnopt.learn.loop.folder import RunFolder
from learnopt.learn.loop.trainer import Figures, LoopConfig, fit
from learnopt.learn.loop.weights import weights_of
from learnopt.parallel import Executor, open_executor
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import number
from learnopt.problems.vrp.options import FleetTrainOptions
from learnopt.problems.vrp.training.waves.cases import Case, generated_case, past_days
from learnopt.problems.vrp.training.waves.gradient import PolicyGradient, Shift, replayed
from learnopt.problems.vrp.training.waves.imitation import Imitation
from learnopt.problems.vrp.training.waves.network import PriceNetwork
from learnopt.problems.vrp.waves.days import Day
from learnopt.problems.vrp.waves.history import History, count_days
from learnopt.problems.vrp.waves.policy import KIND, Policy, no_prices, send_all
from learnopt.problems.vrp.waves.replay import cost_with_losses
from learnopt.problems.vrp.waves.schedule import Waves

_RULES = {"all": send_all, "none": no_prices}
_WORDS = {"all": "sending_everything", "none": "model_none", "start": "the_starting_policy"}
_WRAP_UP_SECONDS = 2.0
_COMPARING_SHARE = 0.4
"""Of the time limit, on a user's days."""


@dataclass(frozen=True)
class WavesConfig(LoopConfig):
    steps: int = positive(100)
    optimizer: str = "adam"
    learning_rate: float = positive(0.06)
    warmup_steps: int = 0
    validations: int = positive(1)
    log_steps: int = positive(10)
    size: int = positive(450)
    """The usual number of orders in a generated day."""
    batch: int = positive(4)
    """Pairs of days, or waves to imitate."""
    iterations: int = positive(40)
    """Of each wave's search, for each order."""
    held_out: int = positive(24)
    """Replays in a validation, and generated days in the test."""
    imitate: bool = False
    """Learn from hindsight, with random first weights. Only with no --init or folder."""
    hindsight_iterations: int = positive(150)
    uses: int = positive(8)
    """How often each wave of a plan made in hindsight is imitated."""


_IMITATING = WavesConfig(
    steps=1500,
    optimizer="soap",
    learning_rate=4e-3,
    warmup_steps=10,
    batch=6,
    held_out=10,
    imitate=True,
)


class _Days(NamedTuple):
    """A case is given as a function, so that a worker can generate its own."""

    draw: Callable[[int], Callable[[], Case]]
    validation: Sequence[Callable[[], Case]]
    test: Sequence[Callable[[], Case]]
    history: History | None = None
    unit: str | None = None
    """Of a user's costs. None for generated days."""


def train(run: Run) -> Model:
    options, start = FleetTrainOptions.among(run.options), _start(run)
    config = run.configure(_IMITATING if start is None else WavesConfig())
    if config.imitate != (start is None):
        raise InputError("--config: imitate is true only on generated days, with no --init.")
    if isinstance(run.source, str):
        given = {"every": options.every, "until": options.until, "test": options.test}
        refuse_others(given, (), "generated days")
        days = _generated(run, config)
    else:
        assert start is not None
        days, run = _users(run, options, config, Policy.of(start))
    alone = options.cluster is None and (options.workers or 1) == 1
    with (
        stop_on_interrupt() as stop,
        open_executor(0 if alone else options.workers, options.cluster, stop) as executor,
    ):
        trainer = partial(_WavesTrainer, run, config, start, days, executor)
        return fit(trainer, config, replace(run, init=run.init or start), stop)


def _start(run: Run) -> Model | None:
    """None where training begins with imitation. A resumed run has its own copy."""
    if run.options.resume:
        path = RunFolder(run.output).start
        return load_model(path) if run.init and not run.init.training["config"]["imitate"] else None
    if run.init is not None and run.init.kind != KIND:
        raise InputError(f"--init: {run.init.name} is a {run.init.kind} network, not one of waves.")
    return run.init or (None if isinstance(run.source, str) else load_model(KIND))


def _generated(run: Run, config: WavesConfig) -> _Days:
    """Training draws its seeds from below 2**31."""
    make = partial(generated_case, size=config.size)
    held_out = [partial(make, 2**31 + index) for index in range(2 * config.held_out)]
    return _Days(lambda seed: partial(make, seed), held_out[::2], held_out[1::2])


def _users(
    run: Run, options: FleetTrainOptions, config: WavesConfig, start: Policy
) -> tuple[_Days, Run]:
    """Also gives the run with only the time that comparing leaves for training."""
    refuse_others({"size": options.size}, (), "a folder of past days")
    past, tests = (past_days(each, options.every, options.until) for each in (run.source, run.test))
    parts = split(past, tests, _content, run.seed, least=1)
    history = History.of(parts.train, np.random.default_rng(run.seed))

    def case(instance: VRP) -> Callable[[], Case]:
        return partial(
            Case, Day(instance, Waves.of(instance, options.every, options.until)), history
        )

    training, validation, test = (list(map(case, part)) for part in parts)
    repeats = max(1, config.held_out // len(validation))
    if options.time_limit is not None:
        before = clock.now()
        replayed(training[0]().day, start.prices, config.iterations, run.seed)
        seconds = (clock.now() - before) / (options.workers or 1)
        left = run.began + options.time_limit - monotonic() - _WRAP_UP_SECONDS
        testing, validating = 4 * len(test) * seconds, len(validation) * seconds
        repeats = int(np.clip((_COMPARING_SHARE * left - testing) / 2 / validating, 1, repeats))
        limit = max(0.1, left - testing - repeats * validating)
        run = replace(run, options=replace(run.options, time_limit=limit))
    unit = past[0].unit or ""
    return _Days(
        lambda seed: training[seed % len(training)], validation * repeats, test, history, unit
    ), run


def _content(instance: VRP) -> bytes:
    locations = instance.locations
    places = locations.points if locations.costs is None else locations.costs
    arrays = (np.ascontiguousarray(each) for each in (places, *instance.stops))
    return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).digest()


def _measured(
    iterations: int, task: tuple[Callable[[], Case], Policy | str, bool, int]
) -> tuple[float, float, int]:
    """A day's cost with its losses and without, and the number of orders lost."""
    make_case, policy, with_history, seed = task
    day, history = make_case()
    if isinstance(policy, Policy) and with_history:
        policy = policy._replace(history=history)
    plan = replayed(
        day, _RULES[policy] if isinstance(policy, str) else policy.prices, iterations, seed
    )
    return cost_with_losses(day.instance, plan), plan.objective, len(plan.missing)


class _WavesTrainer:
    """On a user's days, the first validation is of the policy as it was, with no new history. So
    that is the model that is kept unless the fitted one is better."""

    def __init__(
        self,
        run: Run,
        config: WavesConfig,
        start: Model | None,
        days: _Days,
        executor: Executor,
        device: torch.device,
    ) -> None:
        self.config, self.days, self.executor = config, days, executor
        self.start = None if start is None else Policy.of(start)
        self.learner: Imitation | PolicyGradient
        self.networks: Mapping[str, torch.nn.Module]
        if start is None or self.start is None:
            network = PriceNetwork().to(device)
            make_case = partial(generated_case, size=config.size, single_trips=True)
            self.learner = Imitation(
                network,
                make_case,
                executor,
                batch=config.batch,
                iterations=config.iterations,
                hindsight_iterations=config.hindsight_iterations,
                uses=config.uses,
            )
            self.networks = {"prices": network}
        else:
            start.save(RunFolder(run.output).start)
            shift, batch = Shift().to(device), max(config.batch, executor.workers)
            self.learner = PolicyGradient(
                shift, self.start, days.draw, executor, batch, config.iterations
            )
            self.networks = {"shift": shift}

    def loss(self, rng: np.random.Generator) -> tuple[torch.Tensor, Figures]:
        return self.learner.loss(rng)

    def validate(self) -> Figures:
        costs, _, lost = self._measure(self.days.validation, self._policy()).T
        # Generated days differ greatly in cost, and each should count alike.
        usual = np.exp(np.log(1e-9 + costs).mean())
        # The loop keeps the later of two equal policies, and a fitted one has to win.
        return {"cost": usual * (1 + 1e-6 * self._is_fitted), "orders_lost": lost.mean()}

    def test(self) -> dict[str, Any]:
        days, policy = self.days, self._policy()
        own = self._measure(days.test, policy)
        others = {name: self._measure(days.test, name) for name in _RULES}
        if days.unit is not None and self.start is not None and self._is_fitted:
            others["start"] = self._measure(days.test, self.start)
        count = sum(count_days(case().day.instance) for case in days.test)
        results: dict[str, Any] = {
            "held_out_days_tested": count,
            "orders_lost_a_day": float(own[:, 2].sum() / count),
        }
        for name, other in others.items():
            if days.unit is None:
                saving = f"{1 - np.exp(np.log(own[:, 0] / other[:, 0]).mean()):.1%}"
            else:
                amount = (other[:, 1] - own[:, 1]).sum()
                saving = f"{number(amount / count)} {days.unit}".rstrip()
                saving += f" a day ({amount / max(1e-9, other[:, 1].sum()):.1%})"
            lost = other[:, 2].sum() / count
            results[f"saving_on_{_WORDS[name]}"] = f"{saving}; that loses {lost:.3g} orders a day"
        if days.unit is not None:
            outcome = (
                "the fitted policy beat the one that it started from, and is in the file"
                if self._is_fitted
                else "the fitted policy did not win, so the file is a copy of the one that it "
                "started from, and these figures are that one's. A longer --time-limit may help"
            )
            results = {"outcome": outcome, **results}
        return results | {"it_holds": policy.model().architecture["holds"]}

    def export(self) -> Model:
        return self._policy().model()

    @property
    def _is_fitted(self) -> bool:
        return isinstance(self.learner, Imitation) or bool(self.learner.shift.has_begun)

    def _policy(self) -> Policy:
        if isinstance(self.learner, Imitation):
            return Policy(weights_of(self.learner.network))
        policy = self.learner.policy()
        return policy._replace(history=self.days.history) if self._is_fitted else policy

    def _measure(self, cases: Sequence[Callable[[], Case]], policy: Policy | str) -> Floats:
        """Shape (days, 3). A generated day brings its own history."""
        tasks = [(case, policy, self.days.unit is None, seed) for seed, case in enumerate(cases)]
        return np.array(list(self.executor.map(partial(_measured, self.config.iterations), tasks)))
