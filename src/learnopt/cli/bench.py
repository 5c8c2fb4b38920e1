"""`learnopt bench`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from learnopt.api.problems import PROBLEMS, READING, SOLVING, split_keywords
from learnopt.cli.command import Argument, Exit, Option
from learnopt.cli.messages import FAILED, INTERRUPTED, announcing_compilation, complain, tell
from learnopt.cli.options import Json, OptionsFile, by_problem
from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import check_positive, given_in, refuse_others
from learnopt.io.text import counted

_PLOT_EFFORTS = "0.25,0.5,2,4"
_PEERS = by_problem(lambda spec: spec.benchmark.peers)


def bench(
    source: Annotated[str, Argument(help="A kind that `generate` knows, a file, or a folder.")],
    size: Annotated[
        int | None, Option(metavar="N", help="The size to generate, or the largest file to take.")
    ] = None,
    min_size: Annotated[int | None, Option(metavar="N", help="The smallest file to take.")] = None,
    count: Annotated[int | None, Option(metavar="K", help="How many instances.")] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="PEER,...",
            help=f"none (learning off), a model, any method, another solver, or a branching rule "
            f"as module:function. {_PEERS}",
        ),
    ] = None,
    efforts: Annotated[
        str | None,
        Option(metavar="X,...", help="Also run at these multiples of the time or the iterations."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Draw gap against time: .png or .svg.")
    ] = None,
    time_per_stop: Annotated[
        float | None, Option(metavar="SECONDS", help="A time limit for each stop.")
    ] = None,
    peer_time_factor: Annotated[
        float | None, Option(metavar="X", help="Give each peer X times as long as learnopt.")
    ] = None,
    threads: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Instances at once: 1, or all of a cluster's cores."),
    ] = None,
    as_json: Json = False,
    options_file: OptionsFile = None,
    **options: Any,
) -> None:
    """Run learnopt and its peers on the same instances, and compare quality and time."""
    from learnopt.api.options_file import with_options_file
    from learnopt.bench.contenders import PRODUCT, line_up
    from learnopt.bench.instances import choose_instances
    from learnopt.bench.race import race, shortfalls, standings
    from learnopt.bench.speed import disagreements, speed_standings
    from learnopt.cli.bench_tables import print_gaps, print_speeds
    from learnopt.io.figures import PLOT_SUFFIXES

    if plot is not None:
        check_choice("plot extension", plot.suffix.lower(), PLOT_SUFFIXES)
    check_positive("time_per_stop", time_per_stop)
    check_positive("peer_time_factor", peer_time_factor)
    multiples = _multiples(efforts or (_PLOT_EFFORTS if plot else "1"))
    options = with_options_file(options_file, given_in(options), options)
    cluster = options.pop("cluster", None)
    seed = options.get("seed")
    reading, generating, solving = split_keywords(options, READING, ("generating",), SOLVING)
    instances, optima = choose_instances(source, reading, generating, size, min_size, count, seed)
    peers = None if against is None else [name.strip() for name in against.split(",") if name]
    spec = PROBLEMS[instances[0].problem]
    if spec.benchmark.exact:
        idle = {"plot": plot, "efforts": efforts, "peer_time_factor": peer_time_factor}
        refuse_others(idle, (), spec.plural)
    if time_per_stop and (not spec.benchmark.has_stops or "time_limit" in solving):
        raise InputError("--time-per-stop applies only to routes, in place of --time-limit.")
    contenders = [
        replace(
            entrant,
            time_per_stop=time_per_stop,
            time_factor=None if entrant.name == PRODUCT else peer_time_factor,
        )
        for entrant in line_up(spec.name, solving, peers, multiples)
    ]
    skipped = []

    def skip(instance: Any, crash: Exception) -> None:
        skipped.append(instance)
        complain(f"{instance.name} was skipped: {crash}.")

    with announcing_compilation():
        runs = race(instances, contenders, threads or (None if cluster else 1), cluster, skip)
    title, conflicts = f"{Path(source).name}, {counted(len(runs), 'instance')}", []
    if spec.benchmark.exact:
        print_speeds(speed_standings(instances, runs, contenders), title, as_json)
        conflicts = list(disagreements(instances, runs, contenders, optima))
        for conflict in conflicts:
            complain(f"THE ANSWERS DISAGREE on {conflict}")
    else:
        table = standings(runs, contenders, optima, spec.maximises(instances[0]))
        print_gaps(table, title, bool(optima), as_json)
        for line in shortfalls(runs, contenders):
            tell(line)
        for name in sorted({each.name for each in contenders} - {row.solver for row in table}):
            tell(f"{name} solved none of these instances.")
        if plot is not None and table:
            from learnopt.bench.plot import plot_standings

            plot_standings(table, title, plot)
            tell(f"Wrote {plot}")
    if len(runs) + len(skipped) < len(instances):
        raise Exit(INTERRUPTED)
    if skipped or conflicts:
        raise Exit(FAILED)


def _multiples(text: str) -> list[float]:
    try:
        multiples = [float(part) for part in text.split(",")]
    except ValueError:
        multiples = [0]
    if not all(0 < multiple < 1e6 for multiple in multiples):
        raise InputError(f"--efforts takes numbers above 0, such as 0.5,2, not {text!r}.")
    return multiples
