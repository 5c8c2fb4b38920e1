"""A model's learned solution, as `architecture["solution"]` and the weights under `solution.`."""

import math
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from learnopt.backends.highs.relaxation import solve_relaxation
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.errors import InputError, load_function
from learnopt.core.model import Model
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.fixing import MOST_NODES, FixingRule, Prediction, complete
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.history import History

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

    @classmethod
    def in_model(cls, model: Model) -> "LearnedSolution":
        try:
            stored = model.architecture["solution"]
            if stored["kind"] == "names":
                predictor = History.in_model(model, _PREFIX, stored["predictor"])
            else:
                with clock.paused():
                    network = load_function(
                        "learnopt.problems.milp.prediction.graph:GraphPredictor"
                    )
                predictor = network.in_model(model, _PREFIX)
            proof = stored["proof"] and {
                "backend": str(stored["proof"]["backend"]),
                "settings": dict(stored["proof"]["settings"]),
            }
            rules = FixingRule(**stored["start"]), FixingRule(**stored["predict"])
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The model {model.name} is damaged: {error}.") from error
        return cls(predictor, *rules, proof or None)

    def added_to(self, model: Model) -> Model:
        stored = {
            "kind": "names" if isinstance(self.predictor, History) else "graph",
            "predictor": self.predictor.description(),
            "start": asdict(self.for_start),
            "predict": asdict(self.for_predict),
            "proof": self.proof,
        }
        own = {_PREFIX + name: array for name, array in self.predictor.weights().items()}
        architecture = {**model.architecture, "solution": stored}
        return replace(model, architecture=architecture, weights={**model.weights, **own})

    @property
    def usual_seconds(self) -> float:
        """What a default solve took in training, or infinity where none finished."""
        return math.inf if self.for_start.nodes == MOST_NODES else self.for_start.seconds

    def predict(
        self, instance: MILP, rule: FixingRule, budget: Budget, as_answer: bool = False
    ) -> Prediction | None:
        if not instance.linear_part.integer.any():
            return None
        guess = self._guess(instance, min(rule.seconds, budget.remaining), as_answer)
        return guess and complete(instance, guess, rule, budget)

    def _guess(self, instance: MILP, seconds: float, as_answer: bool) -> Guess | None:
        if isinstance(self.predictor, History):
            return self.predictor.guess(instance.linear_part, as_answer)
        relaxation = solve_relaxation(instance.scaled.program, seconds)
        return relaxation and self.predictor.guess(instance.scaled.program, relaxation)
