"""`--method auto` for integer programs: settings, then branching, node and cut selection."""

import math
from dataclasses import dataclass, replace
from statistics import median

from learnopt.core.budget import stop_on_interrupt
from learnopt.core.config import Run
from learnopt.core.executor import open_executor
from learnopt.core.files import replacing
from learnopt.core.model import Model, load_model
from learnopt.core.progress import progress_bar
from learnopt.core.proof import Proof
from learnopt.core.split import LEAST_TO_JUDGE
from learnopt.learn.campaign import first_model, open_campaign
from learnopt.milp.policy import Policy, model_of, policies_of
from learnopt.milp.training.corpus import corpus_of
from learnopt.milp.training.judge import SHIFT, Judge
from learnopt.milp.training.knobs import described, settings_for
from learnopt.milp.training.methods import Workshop, stopping_rule, usual_config
from learnopt.milp.training.tuning import Tuner
from learnopt.milp.tunable import as_set_file

SHARES = {"settings": 0.42, "branch": 0.28, "node": 0.07, "cut": 0.07, "test": 0.16}
"""Of the budget. What a part does not need goes to those after it."""
_VALIDATION_SHARE = {"settings": 0.2, "branch": 0.3, "node": 0.5, "cut": 0.4}
_FEWEST_NODES = {"branch": 5, "node": 50, "cut": 0}
_FEWEST_EPISODES = {"branch": 3, "node": 20, "cut": 40}
_FEWEST_SOLVES = 40
"""The solves by default SCIP that a budget should pay for."""
_SHALLOW = 6
_MOST_STEPS = 10_000
"""A scorer this small learns no more after that."""


@dataclass(frozen=True)
class AutoConfig:
    size: int = 0
    warm_start: bool = True
    """Branching starts from the shipped model `milp`, unless --init names another."""


def auto(run: Run) -> Model:
    config, rule = run.configure(AutoConfig()), stopping_rule(run)
    corpus = corpus_of(run.source, run.test, config.size, run.seed, LEAST_TO_JUDGE)
    start = first_model(run, lambda: load_model("milp") if config.warm_start else model_of([]))
    policies = policies_of(start)
    with (
        stop_on_interrupt() as stop,
        open_executor(run.options.workers, run.options.cluster, stop) as executor,
        open_campaign(run, model_of([]), start, config, stop) as campaign,
    ):
        affordable = campaign.seconds * min(executor.workers / _FEWEST_SOLVES, 1 / 12)
        judge = Judge(
            campaign, corpus, executor, rule, min(affordable, rule.get("limits/time", math.inf))
        )
        if not run.options.resume:
            _check_budget(judge)
        tuner = Tuner(judge, campaign.notes.setdefault("tuning", {}), run.seed)
        plan = _Plan(judge, tuner, start, policies)
        if "settings" not in campaign.outcomes:
            plan.learn_settings()
        for decision in ("branch", "node", "cut"):
            if decision not in campaign.outcomes:
                plan.learn_decision(decision)
        model = campaign.finish(plan.test())
    with replacing(campaign.folder.path / "settings.set") as scratch:
        scratch.write_text(as_set_file(model.settings), encoding="utf-8")
    return model


def _check_budget(judge: Judge) -> None:
    campaign, asked = judge.campaign, judge.rule.get("limits/time")
    seconds, cut_off = judge.probe(campaign.seconds / 15)
    why = f"default SCIP takes {'over' if cut_off else 'about'} {seconds:.3g} s an instance"
    if cut_off and asked:
        seconds, why = asked, f"each solve may take {asked:g} s"
    elif cut_off:
        seconds, why = 2 * seconds, f"{why}, so give --instance-time-limit if you stop it sooner"
    campaign.warn_if_short(15 + seconds * max(_FEWEST_SOLVES / judge.executor.workers, 12), why)


@dataclass
class _Plan:
    judge: Judge
    tuner: Tuner
    start: Model
    start_policies: list[Policy]

    def learn_settings(self) -> None:
        campaign, tuner = self.judge.campaign, self.tuner
        with progress_bar("Tuning") as show:

            def after_heat() -> None:
                show(1 - campaign.remaining / campaign.seconds, f"about {tuner.curve[-1]:.1f}x")
                campaign.save(now=False)

            # The first half shows which decisions could matter, and so how long tuning may go on.
            tuner.tune(self._seconds("settings", list(SHARES)) * 0.4, after_heat)
            seconds = self._seconds("settings") - (campaign.seconds - campaign.remaining) * 0.6
            tuner.tune(seconds - self._validation_seconds(), after_heat)
        campaign.publish(model_of([], settings_for(tuner.champion)))
        campaign.check_stop()
        finalists = tuner.finalists()
        if not finalists:
            campaign.conclude("settings", "not kept: no trial beat the defaults")
            return
        candidates = [model_of([], settings_for(positions)) for positions in finalists]
        best, verdict = self.judge.validate(
            candidates, model_of([]), 2 * self._validation_seconds()
        )
        campaign.notes["settings"] = described(finalists[best])
        campaign.decide("settings", candidates[best], verdict)

    def learn_decision(self, decision: str) -> None:
        judge, campaign = self.judge, self.judge.campaign
        present, seconds = campaign.models()[-1], self._seconds(decision)
        training = seconds * (1 - _VALIDATION_SHARE[decision])
        usual = median([e.counted_seconds for e in self.tuner.recent_efforts()] or [judge.limit])
        reason = self._why_idle(decision, present)
        if training * judge.executor.workers < _FEWEST_EPISODES[decision] * usual or training < 4:
            reason = reason or "too little time was left for it"
        if reason:
            campaign.conclude(decision, f"not tried: {reason}")
            return
        trained = self._train(decision, present, training)
        if decision not in trained.architecture["decisions"]:
            campaign.conclude(decision, "not tried: no solve had such a decision to learn from")
            return
        candidates = [trained]
        if decision == "branch" and "branching/pscost/priority" not in present.settings:
            candidates.append(_handing_over(trained, _SHALLOW))
        best, verdict = judge.validate(candidates, present, seconds - training)
        campaign.decide(decision, candidates[best], verdict)

    def test(self) -> Proof:
        judge, campaign = self.judge, self.judge.campaign
        found = judge.test(campaign.models(), campaign.remaining) if campaign.kept else {}
        hard = sum(too_hard for _, too_hard in found.values())
        notes = (
            [f"The settings: {campaign.notes['settings']}."] if "settings" in campaign.kept else []
        )
        notes += [f"Each solve had at most {judge.limit:.3g} s."]
        if hard:
            notes += [
                f"No model finished {hard} of the test instances. Their seconds are the limit, "
                "scaled by the primal-dual integral against that of default SCIP."
            ]
        return Proof(
            baseline="default SCIP",
            measure="the primal-dual integral" if hard == len(found) > 0 else "seconds",
            shift=SHIFT,
            parts={},
            costs=[(judge.corpus.test[number].name, costs) for number, (costs, _) in found.items()],
            notes=notes,
            curves={"settings: estimated speed-up, by heat": list(enumerate(self.tuner.curve, 1))}
            if self.tuner.curve
            else {},
        )

    def _train(self, decision: str, present: Model, seconds: float) -> Model:
        judge, campaign = self.judge, self.judge.campaign
        warm = [policy for policy in self.start_policies if policy.decision == decision]
        init = model_of([*policies_of(present), *warm], present.settings)
        init = replace(init, training=self.start.training if warm else {})
        method = "ddqn-per" if decision == "cut" else "imitation"
        config = replace(usual_config(method, decision, bool(warm)), lean=False, test_instances=0)
        workshop = Workshop(judge.corpus, judge.executor, campaign.stop)
        return campaign.train_part(
            decision,
            seconds,
            init,
            lambda run: workshop.train(method, decision, config, run),
            _MOST_STEPS,
        )

    def _why_idle(self, decision: str, model: Model) -> str | None:
        if decision == "cut" and model.settings.get("separating/impliedbounds/freq") == -1:
            return "the settings make no cuts"
        nodes = sorted(effort.nodes for effort in self.tuner.recent_efforts())
        if nodes and nodes[3 * len(nodes) // 4] < _FEWEST_NODES[decision]:
            return "the trees are too small for it to matter"
        return None

    def _seconds(self, part: str, parts: list[str] | None = None) -> float:
        """A part's share of the time that is left, among those that are still worth having."""
        campaign = self.judge.campaign
        model = campaign.models()[-1]
        if part == "settings":
            model = model_of([], settings_for(self.tuner.champion))
        later = list(SHARES)[list(SHARES).index(part) + 1 :]
        parts = parts or [part, *(p for p in later if p == "test" or not self._why_idle(p, model))]
        return campaign.remaining * SHARES[part] / sum(SHARES[name] for name in parts)

    def _validation_seconds(self) -> float:
        return self.judge.campaign.seconds * SHARES["settings"] * _VALIDATION_SHARE["settings"]


def _handing_over(model: Model, depth: int) -> Model:
    """Deep in the tree, SCIP's own rule has learned its pseudocosts and may be the better one."""
    policies = [
        replace(policy, design=replace(policy.design, handover_depth=depth))
        if policy.decision == "branch"
        else policy
        for policy in policies_of(model)
    ]
    return model_of(policies, model.settings)
