"""The tables of "Deep Reinforcement Learning for Integer Programming", and of its further work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from learnopt.api.generate import generate
from learnopt.api.train import train
from learnopt.backends.scip.parameters import LEAN
from learnopt.bench.contenders import Contender
from learnopt.bench.race import race
from learnopt.bench.speed import NODES_SHIFT, speed_standings, stats_of
from learnopt.core.errors import naming_extras
from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.evaluation.statistics import shifted_geometric_mean
from learnopt.io.figures import save_figure
from learnopt.parallel import open_executor
from learnopt.problems.milp.generator import NEXT_SIZES, SMALL_SIZES
from learnopt.problems.milp.learned.profile import with_profile
from learnopt.problems.milp.options import ProgramOptions

SLIDES = {
    "scip": "1.21 ± 0.74 s, 16 ± 25%",
    "dqn": "1.12 ± 0.3 s, 5 ± 40%",
    "dqn-per": "1.41 ± 0.88 s, 10 ± 71%",
    "ddqn": "0.92 ± 0.23 s, 5 ± 45%",
    "ddqn-per": "1.04 ± 0.35 s, 6 ± 60%",
}
"""Their time and nodes."""
AGENTS = [name for name in SLIDES if name != "scip"]
VARIANTS: dict[str, dict[str, Any]] = {
    **{f"reward {r}": {"reward": r} for r in ("subtree-size", "time", "lp-iterations", "bounds")},
    "bounds over subtrees": {"reward": "bounds", "config": {"gamma": 0.99}},
    "step target": {"config": {"target": "step"}},
    "step without open nodes": {"config": {"target": "step", "open_nodes": False}},
}
"""Changes to the last agent, whose reward is nodes and whose target is the subtree."""
TABLES = {
    "agents": "The agents, trained from random weights",
    "rewards": "Double DQN with prioritised replay, by reward and target",
    "transfer": "Each shipped model on each family",
    "larger": "Each shipped model on its family's next size",
}


@dataclass(frozen=True)
class Scale:
    rows: int = 300
    """Of set cover. Lean SCIP takes about a second."""
    steps: int = 1500
    count: int = 30
    other_count: int = 10
    """Of the transfer and larger tables."""
    seconds: float = 60.0


QUICK = Scale(rows=200, steps=60, count=4, other_count=1, seconds=1.0)


@dataclass(frozen=True)
class Row:
    table: str
    family: str
    size: int
    solver: str
    instances: int
    solved: int
    seconds: float
    """The shifted geometric mean, as are the nodes. A time-out counts as far as it came."""
    seconds_spread: float
    """The standard deviation."""
    nodes: float
    nodes_spread: float
    """The standard deviation, as a share of the mean."""
    strong_branching_lps: float
    speedup: float
    """Over SCIP's own rule."""
    slides: str | None


def measure(tables: Sequence[str], scale: Scale, folder: Path, threads: int) -> Iterator[Row]:
    """Agents are trained into `folder`, and those that are already there are used again."""

    def rows(table: str, family: str, size: int, entrants: Mapping[str, Any]) -> Iterator[Row]:
        count = scale.count if table in ("agents", "rewards") else scale.other_count
        instances = list(generate(family, size, count))
        return _rows(table, family, size, instances, entrants, scale.seconds, threads)

    recipes: dict[str, dict[str, Any]] = {}
    if "agents" in tables:
        recipes |= {method: {"method": method} for method in ("imitation", *AGENTS)}
    if "rewards" in tables:
        recipes |= {n: {"method": AGENTS[-1], **c} for n, c in {AGENTS[-1]: {}, **VARIANTS}.items()}
    models = _trained(recipes, scale, folder, threads)
    if "agents" in tables:
        with naming_extras():
            from learnopt.problems.milp.training.decisions.methods import untrained

        rules = {**dict.fromkeys(("random", "pscost", "strong")), "untrained": untrained()}
        learners = {name: models[name] for name in ("imitation", *AGENTS)}
        yield from rows("agents", "setcover", scale.rows, rules | learners)
    if "rewards" in tables:
        variants = {"reward nodes": models[AGENTS[-1]], **{n: models[n] for n in VARIANTS}}
        yield from rows("rewards", "setcover", scale.rows, variants)
    # With its profile, a model would leave another family's programs to SCIP's own rule.
    names = (*(f"branch-{family}" for family in SMALL_SIZES), "milp")
    shipped = {name: with_profile(load_model(name), None) for name in names}
    for family in SMALL_SIZES if "transfer" in tables else ():
        yield from rows("transfer", family, SMALL_SIZES[family], shipped)
    for family in NEXT_SIZES if "larger" in tables else ():
        own = f"branch-{family}"
        yield from rows("larger", family, NEXT_SIZES[family], {own: shipped[own]})


def _rows(
    table: str,
    family: str,
    size: int,
    instances: Sequence[Any],
    entrants: Mapping[str, Model | None],
    seconds: float,
    threads: int,
) -> Iterator[Row]:
    options = ProgramOptions(set=dict(LEAN), time_limit=seconds)
    contenders = [
        Contender(name, "milp", replace(options, model=model, method="scip" if model else name))
        for name, model in {"scip": None, **entrants}.items()
    ]
    runs = race(instances, contenders, threads)
    if len(runs) < len(instances):
        raise KeyboardInterrupt
    columns = zip(*map(stats_of, runs), strict=True)
    for standing, solves in zip(speed_standings(instances, runs, contenders), columns, strict=True):
        nodes, lps = [e.nodes for e in solves], [e.strong_branching_lps for e in solves]
        yield Row(
            *(table, family, size, standing.solver, standing.instances, standing.solved),
            seconds=standing.seconds,
            seconds_spread=pstdev(solve.counted_seconds for solve in solves),
            nodes=shifted_geometric_mean(nodes, NODES_SHIFT),
            nodes_spread=pstdev(nodes) / (fmean(nodes) or 1),
            strong_branching_lps=shifted_geometric_mean(lps, NODES_SHIFT),
            speedup=1 / standing.speedup.ratio,
            slides=SLIDES.get(standing.solver) if table == "agents" else None,
        )


def _trained(
    recipes: Mapping[str, Mapping[str, Any]], scale: Scale, folder: Path, threads: int
) -> dict[str, Model]:
    paths = {}
    tasks = []
    for name, recipe in recipes.items():
        paths[name] = folder / f"{name.replace(' ', '-')}-{scale.rows}-{scale.steps}{SUFFIX}"
        config = {"test_instances": 0, **recipe.get("config", {})}
        shared = {"size": scale.rows, "steps": scale.steps, "output": paths[name].resolve()}
        tasks.append({**recipe, **shared, "config": config})
    with open_executor(threads if threads > 1 else 0) as executor:
        models = dict(zip(recipes, executor.map(_train, tasks), strict=True))
    if recipes:
        _plot_curves(
            {n: path for n, path in paths.items() if n != "imitation"}, folder / "curves.png"
        )
    return models


def _train(options: Mapping[str, Any]) -> Model:
    with naming_extras():
        from learnopt.learn.loop.checkpoint import read_record
        from learnopt.learn.loop.folder import RunFolder

    checkpoint = RunFolder(options["output"]).last
    begun = checkpoint.exists()
    if begun and read_record(checkpoint).finished:
        return load_model(options["output"])
    return train("setcover", **options, resume=begun)


def _plot_curves(paths: Mapping[str, Path], path: Path) -> None:
    from matplotlib.figure import Figure

    from learnopt.learn.loop.folder import RunFolder, read_log

    figure = Figure(figsize=(7, 3.5), layout="constrained")
    panel = figure.subplots()
    for name, model in paths.items():
        log = read_log(RunFolder(model).path)
        points = [(step, value) for step, _, title, value in log if title == "validation/nodes"]
        panel.plot(*zip(*points, strict=True), "-" if name in AGENTS else ":", label=name)
    panel.set(xlabel="gradient steps", ylabel="nodes on the validation instances", yscale="log")
    panel.legend(fontsize=8, ncols=2)
    save_figure(figure, path)
