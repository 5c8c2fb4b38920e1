"""The `learnopt` command. Each command imports what it needs only when it runs."""

import faulthandler
import io
import sys
from collections.abc import Callable
from contextlib import suppress

import click

from learnopt import __version__
from learnopt.api.problems import CHECKING, READING, SOLVING, TRAINING, Stage
from learnopt.cli.bench import bench
from learnopt.cli.check import check
from learnopt.cli.command import Command
from learnopt.cli.generate import generate
from learnopt.cli.messages import BAD_INPUT, FAILED, INTERRUPTED, complain
from learnopt.cli.models import models
from learnopt.cli.options import with_options
from learnopt.cli.process import collect_garbage_seldom
from learnopt.cli.reproduce import reproduce
from learnopt.cli.solve import solve
from learnopt.cli.train import train
from learnopt.core.errors import InputError, MissingExtraError

_ABOUT = "Fleets, tours, knapsacks and integer programs, solved fast on a plain CPU."
_COMMANDS: dict[Callable[..., None], tuple[Stage, ...]] = {
    solve: (*SOLVING, *READING),
    check: (*CHECKING, *READING),
    generate: ("generating",),
    train: (*TRAINING, *READING),
    bench: ("generating", *SOLVING, *READING),
    reproduce: (),
    models: (),
}
"""Each command, and the stages whose options it takes from the problems."""


class _App(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        """In the order of their use, and not of the alphabet."""
        return list(self.commands)


def _command(function: Callable[..., None], only_listed: bool) -> Command:
    """Options take a while to prepare, and a command that is only listed needs none."""
    stages = _COMMANDS[function]
    if not stages:
        return Command(function)
    left_out = ["initial"] if function is bench else []
    return Command(with_options(function, () if only_listed else stages, left_out))


def _app(first_argument: str) -> click.Group:
    only_listed = first_argument in ("", "-h", "--help", "--version")
    wanted = [each for each in _COMMANDS if each.__name__ == first_argument] or _COMMANDS
    app = _App(
        "learnopt",
        [_command(function, only_listed) for function in wanted],
        help=_ABOUT,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    version = "learnopt %(version)s"
    return click.version_option(__version__, message=version, help="Print the version.")(app)


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. What a user can put right is one message, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else arguments
    if arguments is None and words[:1] in (["solve"], ["check"]):
        collect_garbage_seldom()
        # A crash in a solver's native code then says where it happened.
        faulthandler.enable()
    try:
        # Pyomo takes a solver that it does not know for a program of that name.
        if "-AMPL" in words:
            raise InputError('Add `import learnopt` before SolverFactory("learnopt").')
        _app("".join(words[:1]))(arguments, prog_name="learnopt")
    except InputError as error:
        complain(error)
        sys.exit(BAD_INPUT)
    except (MissingExtraError, OSError) as error:
        complain(error)
        _drop_unwritable_output()
        sys.exit(FAILED)
    except MemoryError:
        complain("There is not enough memory for this.")
        sys.exit(FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _drop_unwritable_output() -> None:
    """Or Python would try to write it again at exit, and change the status."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
