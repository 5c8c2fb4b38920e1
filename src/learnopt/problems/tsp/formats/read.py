"""A tour from a TSPLIB file, or from the tables and replies that fleets read too."""

from dataclasses import replace
from pathlib import Path

from learnopt.core.errors import InputError, check_choice
from learnopt.io.source import Source
from learnopt.io.text import suffix_of
from learnopt.problems.tsp.formats import tsplib
from learnopt.problems.tsp.instance import TSP
from learnopt.routing.formats import read as places
from learnopt.routing.formats.rules import refuse_rules
from learnopt.routing.locations import MEASURES
from learnopt.routing.options import ROAD_OPTIONS, LocationOptions

_TSPLIB_SUFFIXES = (".tsp", ".atsp", ".tour")
_HEAD = 4096
"""A format is told from this many characters."""


def _parse_text(path: Path, text: str, format: str | None) -> places.Content | None:
    is_tsplib = suffix_of(path) in _TSPLIB_SUFFIXES and not text[:_HEAD].lstrip().startswith("{")
    if format == "tsplib" or (format is None and (is_tsplib or tsplib.recognises(text[:_HEAD]))):
        return tsplib.parse_instance(path, text)
    return places.parse_text(path, text, format)


def read_tour(source: Source, options: LocationOptions) -> TSP:
    """The instance in a file, with the costs of --matrix if that is given."""
    if options.roads is not None:
        return _on_roads(source, options)
    locations = places.read_locations(source, options, _parse_text)
    if locations.source is not None:
        refuse_rules(locations.source)
    if options.cost is None and len(locations.measures) > 1:
        place = source.path if options.matrix is None else places.matrix_path(options.matrix)
        raise InputError(
            f"{place}: it has durations and distances. Give --cost duration or --cost distance."
        )
    return locations if isinstance(locations, TSP) else TSP.of(locations)


def _on_roads(source: Source, options: LocationOptions) -> TSP:
    """The quickest tour, unless --cost says otherwise."""
    from learnopt.routing.roads.measure import on_roads

    cost = options.cost or "duration"
    check_choice("--cost", cost, MEASURES)
    if cost == "distance" and options.slowdown is not None:
        raise InputError("--slowdown does not apply to a tour with --cost distance.")
    stops = read_tour(source, replace(options, cost=None, **dict.fromkeys(ROAD_OPTIONS)))
    (measured,) = on_roads(stops, options).values()
    return measured.with_cost(cost)
