"""Measures what the pipeline costs, beside the usual ways to do its job. docs/cost.md explains.

Usage: AFFECT_SENSING_EXTRAS="train dev" scripts/with-env python benchmarks/cost [PART ...]
"""

import importlib
import os

import click

from affect_sensing.cli.output import write_table

PARTS = ("side_by_side", "live_nodes", "mechanisms", "long_files", "recordings")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--brief", is_flag=True, help="A tenth of the audio: a check, not a measurement.")
def main(parts: tuple[str, ...], brief: bool) -> None:
    """Run these parts, or all five. That takes about 35 minutes, on an otherwise idle machine."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.setdefault("ROS_DOMAIN_ID", "101")
    for part in parts or PARTS:
        for title, columns, rows in importlib.import_module(part).tables(0.1 if brief else 1):
            print(f"\n{title}\n", flush=True)
            write_table(columns, rows)


main()
