"""``affect-sensing plugins``."""

import click

from affect_sensing.cli.output import write_table
from affect_sensing.support.registry import GROUPS, names, summary


@click.command("plugins")
def command() -> None:
    """List the installed plugins, and say why any failed to load."""
    rows = [(kind, name, summary(kind, name)) for kind in GROUPS for name in names(kind)]
    write_table(("kind", "name", "about"), rows, wrap=True)
