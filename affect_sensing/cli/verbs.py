"""Lists the verbs, and imports only the one that is used."""

import gc
import io
import os
import sys
from collections.abc import Sequence

import click

from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable_lines
from affect_sensing.support.imports import import_quickly

VERBS = (
    "analyze",
    "corpus",
    "doctor",
    "evaluate",
    "monitor",
    "plugins",
    "scorecard",
    "study",
    "train",
)


class LazyGroup(click.Group):
    """Finds each verb as ``command`` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        name = f"affect_sensing.cli.{cmd_name}"
        if name not in sys.modules:
            import_quickly(name)
            gc.freeze()  # Searching the modules for garbage would be a tenth of a short run.
        command: click.Command = sys.modules[name].command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:  # click quotes a stray word, such as a file's name.
            raise click.UsageError(printable_lines(error.format_message()), error.ctx) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="affect_sensing")
def verbs() -> None:
    """How speech sounds in activation, expectation, intensity, power and valence."""


def run(arguments: Sequence[str] | None) -> int:
    """Run a verb. Return 1 after reporting a fault; otherwise click exits with its own code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A locale may lack a name's letters.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would search every package for one.
    try:
        verbs(arguments, prog_name="affect-sensing")
    except AffectError as error:
        report(str(error))
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return 1


def report(fault: str) -> None:
    """Print an error on stderr. It may have several lines, and hold a user's text."""
    click.echo(f"error: {printable_lines(fault)}", err=True)
