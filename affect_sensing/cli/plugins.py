"""``affect-sensing plugins``."""

import click

from affect_sensing.cli.output import write_table
from affect_sensing.support.registry import listings


@click.command("plugins")
def command() -> None:
    """List the installed plugins, and say why any failed to load."""
    rows = [
        (item.kind, item.name, f"failed to load: {item.failure}" if item.failure else item.summary)
        for item in listings()
    ]
    write_table(("kind", "name", "about"), rows, wrap=True)
