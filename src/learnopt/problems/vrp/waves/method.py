"""The method `waves`, and those that it is measured against."""

import math
from dataclasses import replace

import numpy as np

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.problems.vrp.check.kinds import kinds_of
from learnopt.problems.vrp.check.outcome import Outcome
from learnopt.problems.vrp.check.proofs import proofs_for
from learnopt.problems.vrp.check.reasons import why_unserved
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Held, Plan
from learnopt.problems.vrp.model.validity import MAX_TRIPS, check_instance
from learnopt.problems.vrp.model.wording import moment
from learnopt.problems.vrp.options import PlanOptions, WaveOptions
from learnopt.problems.vrp.waves.decision import decide
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.policy import Policy, Pricing, no_prices, send_all
from learnopt.problems.vrp.waves.replay import Replay
from learnopt.problems.vrp.waves.schedule import Waves
from learnopt.problems.vrp.waves.vehicles import is_unlimited
from learnopt.problems.vrp.waves.wave import Wave, known_from, orders_of

_REPLAYED = "With no --now, the whole day was replayed wave by wave."


def waves(instance: VRP, job: Job) -> Answer:
    return _answer(instance, job, Policy.of(job.models[0]).prices if job.models else no_prices)


def everything(instance: VRP, job: Job) -> Answer:
    return _answer(instance, job, send_all)


def hindsight(instance: VRP, job: Job) -> Answer:
    """It has as long as all the waves in which orders came."""
    replay, effort = Replay(instance, _waves(instance, job)), _effort(job)
    count = len(np.unique(replay.known_at))
    budget = Budget(job.budget.time_limit and job.budget.time_limit * count, job.budget.stop)
    iterations = effort.iterations and effort.iterations * count
    plan = replay.hindsight(replace(effort, budget=budget, iterations=iterations))
    return Answer(Outcome(plan, _why_lost(instance, plan)))


def as_checked(instance: VRP, options: WaveOptions) -> VRP:
    """What a plan in waves is held to. A vehicle may go again, and an order that can wait may."""
    check_instance(instance)
    schedule, prizes = (
        Waves.of(instance, options.every, options.until),
        instance.stops.prizes.copy(),
    )
    orders = orders_of(instance)
    known_by = schedule.until if instance.now is None else instance.now
    is_known = known_from(instance)[orders] <= known_by
    prizes[orders[~is_known]] = 0
    if instance.now is not None:
        wave = Wave(instance, schedule, instance.now, orders[is_known], kinds_of(instance), False)
        prizes[wave.orders[wave.may_wait]] = 0
    fleet = tuple(
        replace(row, max_trips=MAX_TRIPS)
        if row.max_trips is None and row.start is not None and row.start == row.end
        else row
        for row in instance.fleet
    )
    return replace(instance, fleet=fleet, stops=instance.stops._replace(prizes=prizes))


def _answer(instance: VRP, job: Job, pricing: Pricing) -> Answer:
    schedule, effort = _waves(instance, job), _effort(job)
    limit, stop = job.budget.time_limit, job.budget.stop
    extras: dict[str, object] = {}
    if instance.now is not None:
        outcome = _decided(instance, instance.now, schedule, pricing, effort)
    elif job.initial is not None:
        raise InputError("--initial with --every needs --now, the time of this wave.")
    else:
        replay = Replay(instance, schedule)
        plan = replay.run(pricing, lambda: replace(effort, budget=Budget(limit, stop)))
        outcome, extras = Outcome(plan, _why_lost(instance, plan)), {"notes": [_REPLAYED]}
    is_timed = limit and effort.iterations is None and not stop.is_set()
    return Answer(outcome, stopped_by="time" if is_timed else None, extras=extras, method="waves")


def _waves(instance: VRP, job: Job) -> Waves:
    options = PlanOptions.among(job.options)
    return Waves.of(instance, options.every, options.until)


def _effort(job: Job) -> Effort:
    options = job.options
    return Effort(job.budget, options.iterations, seed=job.seed, threads=options.threads or 1)


def _decided(
    instance: VRP, now: float, schedule: Waves, pricing: Pricing, effort: Effort
) -> Outcome:
    if schedule.until < now:
        raise InputError(
            f"{instance.name}: --until is {moment(instance, schedule.until)}, which is before "
            f"--now, {moment(instance, now)}."
        )
    orders, fleet = orders_of(instance), kinds_of(instance)
    is_known = known_from(instance)[orders] <= now
    wave = Wave(instance, schedule, now, orders[is_known], fleet, is_unlimited(instance, fleet))
    decision = decide(wave, pricing(wave), effort)
    unserved = wave.orders[~decision.sent & ~decision.held].tolist()
    lost = [prize for prize in instance.stops.prizes[unserved].tolist() if prize < math.inf]
    held = zip(
        wave.orders[decision.held].tolist(), wave.latest[decision.held].tolist(), strict=True
    )
    plan = Plan(
        routes=sorted(decision.routes, key=lambda route: route.vehicle),
        unserved=unserved,
        missing=[stop for stop in unserved if instance.is_required[stop]],
        objective=math.fsum([*(route.cost for route in decision.routes), *lost]),
        violations=[],
        held=tuple(Held(stop, latest) for stop, latest in held),
        unreleased=tuple(orders[~is_known].tolist()),
    )
    reasons = why_unserved(instance, plan) if unserved else {}
    for stop in set(plan.missing).intersection(wave.orders[wave.may_wait].tolist()):
        reasons[stop] = "no room was found for it, at this wave or at a later one"
    return Outcome(plan, reasons)


def _why_lost(instance: VRP, plan: Plan) -> dict[int, str]:
    proofs = proofs_for(instance, plan.unserved)
    return {
        stop: f"cannot be served: {proofs[stop]}" if stop in proofs else "no wave took it"
        for stop in plan.unserved
    }
