"""ProblemSpec: all that `api`, `bench` and `cli` know of a problem.

Every spec is imported at start-up, so its functions import what they need only when called. Some
return a whole module, which mypy checks against one of the protocols here.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from learnopt.core.errors import check_choice
from learnopt.core.options import (
    GenerateOptions,
    Job,
    Options,
    ReadOptions,
    SolveOptions,
    TrainOptions,
)
from learnopt.core.result import Answer, Check, Result, Status, Verified

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.figure import Figure

    from learnopt.core.config import Run
    from learnopt.core.model import Model, ModelSource

Instance = TypeVar("Instance")
Taken = TypeVar("Taken", contravariant=True)
Solver = Callable[[Instance, Job], Answer]
Fit = Callable[["Run"], "Model"]


class Method(NamedTuple, Generic[Instance]):
    """One way to solve a problem."""

    load: Callable[[str], Solver[Instance]]
    """Imports it, given its name, before the clock starts."""
    options: tuple[str, ...] = ()
    """What it takes beside --method, --time-limit, --threads and --cluster."""
    model: str | None = None
    """The shipped model that it uses by default."""
    model_kinds: tuple[str, ...] = ()
    takes_several_models: bool = False
    default_iterations: Callable[[Instance], int] | None = None
    """So that `bench` can scale the effort."""
    needs_time_limit: bool = False
    """It has no stopping rule of its own, so `bench` gives it the time that the product took."""
    needs_model: bool = False
    """It has none by default, so `bench` gives it the product's."""
    check: Callable[[SolveOptions], object] | None = None
    """Refuses wrong values before any time is spent."""


class Trainer(NamedTuple):
    load: Callable[[str], Fit]
    options: tuple[str, ...] = ()
    """The `training` options that it takes, beside those that every trainer does."""
    takes_folder: bool = False


class Generator(NamedTuple, Generic[Instance]):
    """Random instances of one kind."""

    make: "Callable[[int, np.random.Generator], Instance]"
    """From a size."""
    label: str
    """The start of their names."""
    suffix: str
    """Of the file that `write_instance` writes."""
    usual_size: int = 100
    largest_size: int = 1_000_000


class Output(Protocol[Taken]):
    """A problem's `output.py`."""

    def summary(self, instance: Taken, result: Result, /) -> list[str]: ...

    def result_rows(self, instance: Taken, result: Result, /) -> list[dict[str, Any]]: ...

    def check_output(self, instance: Taken, path: Path, /) -> None:
        """Refuse, before the solve, a format that this instance cannot be written in."""

    def write_result(self, instance: Taken, result: Result, path: Path, /) -> None: ...

    def write_instance(self, instance: Taken, path: Path, /) -> None: ...


class Plot(Protocol[Taken]):
    """A problem's `plot.py`."""

    def check_plot(self, instance: Taken, path: Path, /) -> None:
        """Refuse, before the solve, a format that this instance cannot be drawn in."""

    def figure_of(self, instance: Taken, result: Result, /) -> "Figure": ...

    def plot_result(self, instance: Taken, result: Result, path: Path, /) -> "Figure | None":
        """Gives the figure that it saved, if it drew one."""


class Solutions(Protocol[Taken]):
    """A problem's `solutions.py`, for `check` and --initial."""

    def read_solution(self, instance: Taken, source: Any, /) -> Any:
        """From an `io.source.Source` in any format of --output. It may be partial, or stale."""

    def check_solution(self, instance: Taken, solution: Any, /) -> Check:
        """Takes what `read_solution` gives, and `Result.solution`."""


@dataclass(frozen=True, kw_only=True)
class Benchmark(Generic[Instance]):
    """How `bench` treats a problem."""

    peers: Mapping[str, Method[Instance]] = field(default_factory=dict)
    """Other solvers, which `solve` does not offer."""
    usual_peers: "Callable[[Model | None], Sequence[str]]" = lambda model: ()
    """Without --against, given the product's model."""
    learning_off: "Callable[[Model | None], ModelSource]" = lambda model: "none"
    """The model of the peer `none`."""
    with_model: "Callable[[SolveOptions, ModelSource], SolveOptions]" = lambda options, model: (
        replace(options, model=model)
    )
    """The options of a peer that is the product with another model."""
    own_code: str | None = None
    """The option that a peer named `module:function` is the value of."""
    shared: tuple[str, ...] = ()
    """The product's options that peers get too, beside the time limit."""
    optima: Mapping[str, str] = field(default_factory=lambda: {"optima.csv": "optimum"})
    """Files beside the instances that may list the best known objectives, and the column."""
    has_stops: bool = False
    """Whether --time-per-stop applies. It multiplies an instance's `size`."""
    exact: bool = False
    """Solvers are compared by their time, and must agree in their answer."""
    warm_up: Callable[[], Instance] | None = None
    """The instance that each solver runs first, untimed. By default, a small generated one."""
    briefly: Mapping[str, Any] = field(default_factory=lambda: {"time_limit": 0.05})
    """The options for that."""


def verify_positions(instance: Any, answer: Answer) -> Verified:
    """For solutions that are arrays of positions, and instances with `evaluate` and `labels_of`."""
    objective = instance.evaluate(answer.solution)
    positions = answer.solution.tolist()
    return Verified(objective, positions, instance.labels_of(positions))


def shape_among(shapes: Collection[str], kind: str, options: GenerateOptions) -> str:
    """The first is the default."""
    shape = options.shape or next(iter(shapes))
    check_choice(f"{kind} shape", shape, shapes)
    return shape


@dataclass(frozen=True, kw_only=True)
class ProblemSpec(Generic[Instance]):
    """An instance has a `name`, a `size`, a `unit` or None, and this spec's name as `problem`."""

    name: str
    plural: str
    """For help and messages, such as "integer programs"."""

    formats: tuple[str, ...] = ()
    """The values of --format."""
    suffixes: tuple[str, ...] = ()
    """Extensions of its own. Only the specs that list one are asked about such a file."""
    claims: Callable[[Any], bool] = lambda source: False
    """Whether an `io.source.Source` is this problem's. Every read may ask, so it must be quick."""
    takes_unclaimed: bool = False
    read: Callable[[Any, Any], Sequence[Instance]] = lambda source, options: ()
    """From a source and `reading` options."""
    reading: type[ReadOptions] = ReadOptions
    reshaping: type[Options] = Options
    """Options that can change an instance after it has been read."""
    reshape: Callable[[Instance, Any], Instance] = lambda instance, options: instance

    methods: Mapping[str, Method[Instance]]
    """The first is the default."""
    method_for: Callable[[SolveOptions], str | None] = lambda options: None
    """The default, where the options call for another."""
    solving: type[SolveOptions] = SolveOptions
    verify: Callable[[Instance, Answer], Verified] = verify_positions
    """Scores a method's solution anew, and raises AssertionError if it breaks a rule."""
    hand_back: Callable[[Any, Instance, Result], None] = lambda source, instance, result: None
    """Puts a result into the object that `solve` was given, if that is where its user looks."""
    maximises: Callable[[Instance], bool] = lambda instance: False
    hints: Mapping[Status, str] = field(default_factory=dict)
    """What the summary suggests for a status, where the method gave no reason."""
    isolated: bool = False
    """Its solver can crash or hold the GIL, so a batch runs in worker processes."""
    uses_kernels: bool = True
    """Even with no learned weights."""

    output: Callable[[], Output[Instance]] | None = None
    output_suffixes: tuple[str, ...] = ()
    """The first is for folders. Every problem also has .json."""
    overview: Callable[[Instance, Result], Mapping[str, str]] | None = None
    """A solution's cells, by column, in a table that ends the summary of a batch."""
    plot: Callable[[], Plot[Instance]] | None = None
    plot_suffixes: tuple[str, ...] = ()
    solutions: Callable[[], Solutions[Instance]] | None = None
    checking: type[Options] = Options
    """Solving options that change what a solution is held to, so that `check` takes them too."""
    as_checked: Callable[[Instance, Any], Instance] = lambda instance, options: instance

    kinds: tuple[str, ...] = ()
    """What `generate` can make."""
    generator: Callable[[str, Any], Generator[Instance]] | None = None
    """From a kind and `generating` options."""
    generating: type[GenerateOptions] = GenerateOptions
    trainers: Mapping[str, Trainer] = field(default_factory=dict)
    """The default is `auto` for a folder, and else the first."""
    training: type[TrainOptions] = TrainOptions
    trainer_for: Callable[[TrainOptions], str | None] = lambda options: None
    """The default, where the options call for another."""
    benchmark: Benchmark[Instance] = field(default_factory=Benchmark)
