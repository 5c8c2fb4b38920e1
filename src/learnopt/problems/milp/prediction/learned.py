"""A model's learned solution, as `architecture["solution"]` and the weights under `solution.`."""

import math
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.clock import clock
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.calibration import Calibration
from learnopt.problems.milp.prediction.day import in_overlap
from learnopt.problems.milp.prediction.fixing import MOST_NODES, FixingRule, relaxation_of
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.trust import MOST_EXCESS
from learnopt.problems.milp.solve.checked import BACKENDS

if TYPE_CHECKING:
    from learnopt.problems.milp.prediction.graph import GraphPredictor

Predictor: TypeAlias = "History | GraphPredictor"
_PREFIX = "solution."


@dataclass(frozen=True, eq=False)
class LearnedSolution:
    predictor: Predictor
    for_start: FixingRule
    for_predict: FixingRule
    proof: dict[str, Any] | None = None
    """The `backend` and its `settings` for a full solve that has the start.

    None if the start won nothing, so that only `--method predict` uses the predictor.
    """
    usual_gap: float = 1.0
    """The widest gap to the relaxation at which a prediction may be the answer.

    It is 0 if the predictor did not pass its validation.
    """
    default_backend: str | None = None
    """The one whose defaults were the faster in training."""
    start_gap: float = 1.0
    """The widest gap to the relaxation at which a start is taken to be good."""
    calibration: Calibration | None = None
    """Of a `History`. Without it, the vote is the guess."""

    @classmethod
    def in_model(cls, model: Model) -> "LearnedSolution":
        try:
            stored = model.architecture["solution"]
            predictor: Predictor
            if stored["kind"] == "names":
                predictor = History.in_model(model, _PREFIX, stored["predictor"])
            else:
                with clock.paused():
                    from learnopt.problems.milp.prediction.graph import GraphPredictor
                predictor = GraphPredictor.in_model(model, _PREFIX)
            proof = stored["proof"] and {
                "backend": str(stored["proof"]["backend"]),
                "settings": dict(stored["proof"]["settings"]),
            }
            if stored.get("default_backend") not in (None, *BACKENDS):
                raise ValueError("its default back end")
            for_predict = FixingRule(**stored["predict"])
            weights = stored.get("calibration")
            return cls(
                predictor,
                for_start=FixingRule(**stored["start"]),
                for_predict=for_predict,
                proof=proof or None,
                usual_gap=float(stored.get("usual_gap", _gap_by_test(model, for_predict))),
                default_backend=stored.get("default_backend"),
                start_gap=float(stored.get("start_gap", 1.0)),
                calibration=Calibration.from_stored(weights) if weights else None,
            )
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The model {model.name} is damaged: {error}.") from error

    def added_to(self, model: Model) -> Model:
        stored = {
            "kind": "names" if isinstance(self.predictor, History) else "graph",
            "predictor": self.predictor.description(),
            "start": asdict(self.for_start),
            "predict": asdict(self.for_predict),
            "proof": self.proof,
            "usual_gap": self.usual_gap,
            "default_backend": self.default_backend,
            "start_gap": self.start_gap,
            "calibration": self.calibration and asdict(self.calibration),
        }
        own = {_PREFIX + name: array for name, array in self.predictor.weights().items()}
        architecture = {**model.architecture, "solution": stored}
        return replace(model, architecture=architecture, weights={**model.weights, **own})

    @property
    def usual_seconds(self) -> float:
        """What a default solve took in training, or infinity where none finished."""
        return math.inf if self.for_start.nodes == MOST_NODES else self.for_start.seconds

    def guess(self, instance: MILP, seconds: float, initial: Floats | None = None) -> Guess | None:
        return guess_of(self.predictor, self.calibration, instance, seconds, initial)


def guess_of(
    predictor: Predictor,
    calibration: Calibration | None,
    instance: MILP,
    seconds: float,
    initial: Floats | None = None,
) -> Guess | None:
    """With the relaxation, which is solved in these seconds.

    If `initial` has NaNs, it is taken for the solution of an earlier horizon.
    """
    program = instance.linear_part
    if not program.integer.any():
        return None
    if not isinstance(predictor, History):
        relaxation = relaxation_of(instance, seconds)
        return relaxation and predictor.guess(instance.scaled.program, relaxation)
    if (vote := predictor.guess(program)) is None:
        return None
    vote = vote._replace(relaxation=relaxation_of(instance, seconds))
    if initial is not None and np.isnan(initial).any():
        vote = vote._replace(earlier=in_overlap(program, predictor.periods, initial))
    return vote if calibration is None else calibration.applied_to(program, vote)


def _gap_by_test(model: Model, rule: FixingRule) -> float:
    """A model of release 0.3 has no usual gap. Its test tells only whether it can be trusted."""
    tested = model.results.get("predict", {})
    solves_finished = rule.nodes != MOST_NODES
    passed = tested.get("solved") and tested["worst_excess"] <= MOST_EXCESS
    return 1.0 if solves_finished and passed else 0.0
