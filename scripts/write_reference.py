"""Writes the manual's reference tables from the code.

    scripts/with-env python scripts/write_reference.py

Each table replaces what stands between ``<!--generated:NAME-->`` and ``<!--end-->`` in docs/.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path

import click
import griffe

import affect_sensing
from affect_sensing.cli.verbs import verbs
from affect_sensing.ros.startup.arguments import ARGUMENTS
from affect_sensing.support.registry import GROUPS

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!--generated:([\w-]+)-->\n).*?(<!--end-->)", re.DOTALL)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [headings, *rows]
    )
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def paragraph(docstring: str) -> str:
    """A docstring's first paragraph, as one line of Markdown."""
    return " ".join(docstring.partition("\n\n")[0].replace("``", "`").split())


def launch_arguments() -> str:
    rows = (
        (f"`{name}`", f"`{default}`" if default else "", meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    )
    return table(("Name", "Default", "Meaning"), rows)


def commands() -> str:
    context, rows = click.Context(verbs), []
    for verb in verbs.list_commands(context):
        command = verbs.get_command(context, verb)
        assert command
        usage = " ".join([verb, *command.collect_usage_pieces(context)[1:]])
        options = [
            f"{each.opts[0]} {'|'.join(each.type.choices)}"
            if isinstance(each.type, click.Choice)
            else each.opts[0]
            for each in command.params
            if isinstance(each, click.Option)
        ]
        rows.append((f"`{usage}`", command.get_short_help_str(200), names(options)))
    return table(("Verb", "Purpose", "Options"), rows)


def plugins() -> str:
    built_in = distribution("affect_sensing").entry_points
    rows = (
        (f"`{group}`", names(sorted(built_in.select(group=group).names)))
        for group in GROUPS.values()
    )
    return table(("Group", "Built in"), rows)


def python() -> str:
    package = griffe.load("affect_sensing", search_paths=[ROOT], docstring_parser="google")
    public = [package[name].final_target for name in affect_sensing.__all__]
    classes = [each for each in public if each.is_class]
    classes.sort(key=lambda each: -len(each.lines))  # The main ones come first.
    return "\n\n".join(part for kind in classes for part in describe_class(kind) if part)


def describe_class(kind: griffe.Class) -> Iterator[str]:
    members = [each for name, each in kind.members.items() if not name.startswith("_")]
    explained: set[str] = set()
    yield f"## {kind.name}"
    # A class without documented arguments is not one that users create.
    arguments = parameters(kind, explained)
    yield f"{signature(kind)} {summary(kind)}" if arguments else summary(kind)
    yield arguments
    for method in members:
        if isinstance(method, griffe.Function):
            yield f"{signature(method)} {summary(method)}"
            yield parameters(method, explained)
    attributes = [each.name for each in members if each.is_attribute]
    if len(attributes) == 1:
        yield f"**`{attributes[0]}`** {summary(kind[attributes[0]])}"
    elif attributes:
        yield f"Its attributes are {names(attributes)}."


def signature(member: griffe.Class | griffe.Function) -> str:
    words: list[str] = []
    for each in member.parameters:
        if each.kind is griffe.ParameterKind.keyword_only and "*" not in words:
            words.append("*")
        if each.name != "self":
            words.append(each.name if each.default is None else f"{each.name}={each.default}")
    return f"**`{member.name}({', '.join(words)})`**"


def summary(member: griffe.Object) -> str:
    return paragraph(member.docstring.value) if member.docstring else ""


def parameters(member: griffe.Object, explained: set[str]) -> str:
    """A list of the docstring's arguments, without those that were ``explained`` already."""
    lines = [
        f"- `{each.name}`: {paragraph(each.description)}"
        for section in (member.docstring.parsed if member.docstring else [])
        if isinstance(section, griffe.DocstringSectionParameters)
        for each in section.value
    ]
    new = [line for line in lines if line not in explained]
    explained.update(new)
    return "\n".join(new)


WRITERS = {
    "arguments": launch_arguments,
    "commands": commands,
    "plugins": plugins,
    "python": python,
}


def stale_pages() -> dict[Path, str]:
    """Each page whose tables differ from the code, with the text that it should have."""
    stale = {}
    for page in sorted(ROOT.glob("docs/*.md")):
        old = page.read_text(encoding="utf-8")
        new = BLOCK.sub(lambda block: f"{block[1]}{WRITERS[block[2]]()}\n{block[3]}", old)
        if new != old:
            stale[page] = new
    return stale


if __name__ == "__main__":
    for path, text in stale_pages().items():
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")
