"""A fleet's day from a file that holds all of it, or from tables of stops and vehicles."""

from dataclasses import replace

from learnopt.core.errors import InputError
from learnopt.core.options import refuse_others
from learnopt.io.source import Source
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.formats.recognise import own_format


def read_instance(source: Source, options: FleetOptions) -> VRP:
    format = own_format(source)
    if format is None:
        from learnopt.problems.vrp.read.sheets.read import read_day

        instance = read_day(source, options)
    else:
        instance = _parse(source, format, options)
    check_instance(instance)
    return instance


def _parse(source: Source, format: str, options: FleetOptions) -> VRP:
    subject = f"{source.path}, which is in the {format} format"
    own = "speed" if format == "vroom" else "rounding"
    refuse_others(options, ("format", "vehicles", own), subject)
    if source.text is None:
        raise InputError(f"--format {format} does not apply to {source.path}, which is a table.")
    if format == "vroom":
        from learnopt.problems.vrp.read.formats import vroom

        instance = vroom.parse(source.path, source.text, options.speed)
    else:
        from learnopt.problems.vrp.read.formats import li_lim, solomon, vrplib

        parse = {"vrplib": vrplib.parse, "solomon": solomon.parse, "li-lim": li_lim.parse}[format]
        instance = parse(source.path, source.text, options.rounding)
    if options.vehicles is None:
        return instance
    count = options.vehicle_count
    if count is None or len(instance.fleet) > 1 or instance.only_vehicles:
        raise InputError(
            f"{subject}, has its own vehicles. --vehicles can only change their number, and "
            "only if they are all alike."
        )
    return replace(instance, fleet=(replace(instance.fleet[0], count=count),))
