"""The decisions as Gymnasium environments.

SCIP calls the agent, while Gymnasium's agent calls `step`. So the solve runs on a thread, and waits
inside its callback for each action. The trainers use the callbacks directly.
"""

import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np

from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import check_count, check_positive
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions.protocol import Decision
from learnopt.problems.milp.generator import USUAL_SIZES
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.modelling.recognise import program_of, tool_of
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.solve.method import settings_of
from learnopt.problems.milp.training.corpus import Entry, generated
from learnopt.problems.milp.training.decisions.episodes import lean_settings, recording
from learnopt.problems.milp.training.decisions.rewards import find_reward
from learnopt.problems.milp.training.decisions.trajectory import Mark, payments
from learnopt.problems.milp.training.environments.action_spaces import (
    AnyCandidate,
    Candidates,
    candidate_of,
)
from learnopt.problems.milp.training.environments.observers import (
    Arrays,
    Observer,
    OwnObservation,
    Tables,
)

InstanceGenerator = Callable[[np.random.Generator], Any]
"""Gives a MILP, or a model of PySCIPOpt, Pyomo or PuLP."""


class _Turn(NamedTuple):
    """What the solver has to say: a state to act in or, with none, how it ended."""

    marks: list[Mark]
    """Since the last turn, whose last mark comes first."""
    state: Arrays | None = None
    candidates: int = 1
    finished: bool = False


class _Solve:
    """It holds no reference to its environment, so an environment that is dropped can end it."""

    def __init__(
        self, entry: Entry, settings: Mapping[str, Any], decision: str, observer: Observer
    ) -> None:
        self._observer = observer
        self.turns: SimpleQueue[_Turn | BaseException] = SimpleQueue()
        self.actions: SimpleQueue[int | None] = SimpleQueue()
        self._stop = Event()
        self._thread = Thread(target=self._run, args=(entry, settings, decision), daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._stop.set()
        self.actions.put(None)
        self._thread.join()

    def _run(self, entry: Entry, settings: Mapping[str, Any], decision: str) -> None:
        def news() -> list[Mark]:
            marks = trajectory.marks
            trajectory.marks = trajectory.marks[-1:]
            return marks

        def act(asking: Decision, state: Observation) -> int | None:
            if self._stop.is_set():
                return None
            shown = self._observer.observe(asking, state)
            self.turns.put(_Turn(news(), shown, len(state.features)))
            return self.actions.get()

        graph = self._observer.needs_graph
        try:
            with recording(entry, settings, decision, graph, act, self._stop) as (
                session,
                trajectory,
            ):
                session.optimize()
                trajectory.end()
                last = _Turn(news(), finished=session.finished)
            self.turns.put(last)
        except BaseException as error:
            self.turns.put(error)


class _DecisionEnv(gymnasium.Env[Arrays, Any]):
    decision: ClassVar[str]

    def __init__(
        self,
        source: str | MILP | Sequence[MILP] | InstanceGenerator = "setcover",
        reward: Any = "nodes",
        size: int | None = None,
        time_limit: float | None = None,
        gap: float | None = None,
        set: Any = None,
        observation: Callable[[Any, list[Any]], Any] | None = None,
    ) -> None:
        """Each episode solves an instance of `source`: a family, instances, or a generator.

        `set` comes on top of lean settings. `time_limit` includes the time that the agent takes.
        `observation(scip, candidates)` takes the place of the built-in tables.
        """
        check_count("size", size, least=1)
        check_positive("time_limit", time_limit)
        if observation is not None and not callable(observation):
            raise InputError(
                f"observation is a function of (scip, candidates), not {observation!r}."
            )
        self._observer = (
            Tables(self.decision) if observation is None else OwnObservation(observation)
        )
        self._entries = _entries_of(source, size)
        self._reward = find_reward(reward)
        self._settings = lean_settings(self.decision)
        self._settings |= settings_of(ProgramOptions(set=set, gap=gap))
        self._settings |= {"limits/time": time_limit} if time_limit else {}
        self._solve: _Solve | None = None
        self._end_solve: Callable[[], Any] = lambda: None
        self._turn: _Turn | None = None
        self.observation_space = self._observer.space()
        self.action_space = AnyCandidate()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        """`options={"instance": i}` picks the instance, which is otherwise drawn at random.

        A solve may need no decision. Then the only action is 0, and it ends the episode.
        """
        super().reset(seed=seed)
        entry = self._choose_instance(options or {})
        self.close()
        shift = {"randomization/randomseedshift": int(self.np_random.integers(2**31))}
        self._solve = _Solve(entry, shift | self._settings, self.decision, self._observer)
        self._end_solve = weakref.finalize(self, self._solve.end)
        return self._show(self._listen())

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if self._solve is None or self._turn is None:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        candidate = candidate_of(action, self._turn.candidates)
        turn = self._turn
        if turn.state is not None:
            self._solve.actions.put(candidate)
            turn = self._listen()
        ended = turn.state is None
        if ended:
            self.close()
        reward = sum((paid for _, paid in payments(turn.marks, self._reward)), 0.0)
        observation, info = self._show(turn)
        return observation, reward, ended and turn.finished, ended and not turn.finished, info

    def close(self) -> None:
        self._end_solve()
        self._solve = self._turn = None

    def _choose_instance(self, options: Mapping[str, Any]) -> Entry:
        for name in options:
            check_choice("option of reset", name, ["instance"])
        if callable(self._entries):
            if options:
                raise InputError("reset: a generator's instances have no numbers. Give a seed.")
            return _program_from(self._entries(self.np_random))
        count = len(self._entries)
        number = options.get("instance", self.np_random.integers(count))
        if not isinstance(number, int | np.integer) or not 0 <= number < count:
            raise InputError(f"reset: instance is a number from 0 to {count - 1}, not {number!r}.")
        return self._entries[int(number)]

    def _listen(self) -> _Turn:
        assert self._solve is not None
        try:
            turn = self._solve.turns.get()
            if isinstance(turn, BaseException):
                raise turn
        except BaseException:
            self.close()
            raise
        self._turn = turn
        return turn

    def _show(self, turn: _Turn) -> tuple[Arrays, dict[str, Any]]:
        observation = turn.state or self._observer.placeholder()
        self.action_space = Candidates(
            observation["action_mask"], int(self.np_random.integers(2**31))
        )
        info = turn.marks[-1].counters._asdict()
        # All that a seed does not fix stays out of the info.
        del info["seconds"]
        return observation, info


class BranchingEnv(_DecisionEnv):
    """An action is a column of the live graph. The candidates are its first columns."""

    decision = "branch"


class NodeSelectionEnv(_DecisionEnv):
    """An action is one of up to five open nodes."""

    decision = "node"


class CutSelectionEnv(_DecisionEnv):
    """An action is one of up to eight bundles of this round's cuts."""

    decision = "cut"


def _program_from(made: Any) -> MILP:
    if isinstance(made, MILP):
        return made
    if tool_of(made) is None:
        raise InputError(
            f"The generator gave a {type(made).__name__}, not a learnopt.MILP or a model of "
            "PySCIPOpt, Pyomo or PuLP."
        )
    return program_of(made)


def _entries_of(source: Any, size: int | None) -> Sequence[Entry] | InstanceGenerator:
    if isinstance(source, str) and (source in (*USUAL_SIZES, "milp") or not Path(source).exists()):
        check_choice("family", source, (*USUAL_SIZES, "milp"))
        return generated(source, size, seed=0).train
    if size is not None:
        raise InputError("size applies only to a family.")
    if isinstance(source, str | Path):
        raise InputError(f"Read the files first: learnopt.read_all({str(source)!r}).")
    if callable(source) and tool_of(source) is None:
        generator: InstanceGenerator = source
        return generator
    instances = list(source) if isinstance(source, Sequence) else [source]
    if not instances or not all(isinstance(instance, MILP) for instance in instances):
        raise InputError("An environment takes a family, integer programs, or a generator.")
    return instances
