"""Options that several verbs share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from affect_sensing.cli.output import FORMATS
from affect_sensing.errors import AffectError

model_option = click.option(
    "--model",
    default="default",
    show_default=True,
    metavar="NAME_OR_PATH",
    help="A shipped model's name, or a model's folder.",
)
channel_option = click.option(
    "--channel", default="auto", show_default=True, help="auto, mix, or a number from 0."
)
format_option = click.option(
    "--format", "output_format", type=click.Choice(FORMATS), default="table", show_default=True
)
rating_option = click.option(
    "--rating",
    "own_ratings",
    multiple=True,
    metavar="HEADING",
    help="A table's column with a rating of your own, such as frustration. Can be repeated.",
)
text_model_option = click.option(
    "--text-model",
    default="default",
    show_default=True,
    metavar="NAME_OR_PATH",
    help="What rates a table's text: a plugin's name, or a text model's folder.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Worker processes.  [default: up to one a core]"
)


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading a corpus, passed on as ``reader`` and ``reader_options``."""

    @click.option("--reader", help="A corpus plugin's name.  [default: the one that recognises it]")
    @click.option(
        "--scale",
        "scales",
        multiple=True,
        metavar="[DIMENSION=]LOW..HIGH",
        help="The scale of a table's ratings, such as 1..5.  [default: -1..1]",
    )
    @click.option(
        "--option",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="Another option of the reader, such as normalise=true.",
    )
    @functools.wraps(command)
    def with_options(scales: Sequence[str], settings: Sequence[str], **others: Any) -> None:
        options: dict[str, Any] = _by_name("--option", settings)
        if scales:
            options["scale"] = scales_by_name(scales)
        command(reader_options=options, **others)

    return with_options


def scales_by_name(scales: Sequence[str]) -> dict[str, str]:
    """The values of ``--scale`` by their dimension, which is ``all`` where none is named."""
    return _by_name("--scale", [each if "=" in each else f"all={each}" for each in scales])


def _by_name(option: str, pairs: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise AffectError(f"{option} should be NAME=VALUE, not {pair!r}")
        if values.setdefault(name, value) != value:
            raise AffectError(f"{option} gives {name!r} two values")
    return values
