"""The `learnopt` command. Each command imports what it needs only when it runs."""

import io
import sys
from contextlib import suppress
from typing import Annotated

import typer

from learnopt import __version__
from learnopt.cli.bench import bench
from learnopt.cli.generate import generate
from learnopt.cli.messages import BAD_INPUT, FAILED, INTERRUPTED, complain
from learnopt.cli.models import models
from learnopt.cli.reproduce import reproduce
from learnopt.cli.solve import solve
from learnopt.cli.train import train
from learnopt.core.errors import InputError, MissingExtraError

app = typer.Typer(
    name="learnopt",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (solve, generate, train, bench, reproduce, models):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"learnopt {__version__}")
        raise typer.Exit


@app.callback()
def learnopt(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Tours, knapsacks and integer programs solved by learned heuristics, fast, on a plain CPU."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. What a user can put right is one message, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="learnopt")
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
