"""The manual's names, defaults and links agree with the code. test_nodes.py checks the parameters'
defaults, and test_python_interface.py runs the Python examples."""

import inspect
import re
from collections import Counter
from dataclasses import fields
from functools import cache
from importlib.metadata import distribution
from typing import get_args
from urllib.parse import unquote, urlsplit

import click
import pytest
import yaml
from helpers import ROOT
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

import affect_sensing
from affect_sensing import DIMENSIONS, Analyzer, Stream, Stretch
from affect_sensing.cli.analyze import PLACE_COLUMNS
from affect_sensing.cli.verbs import VERBS, verbs
from affect_sensing.model.card import Card
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, NODE_SETTINGS
from affect_sensing.ros.startup.arguments import ARGUMENTS
from affect_sensing.settings import Settings
from affect_sensing.support import registry
from affect_sensing.training.recipe import Recipe

DOCS = ROOT / "docs"
MESSAGES = ROOT / "affect_sensing_msgs" / "msg"
PATTERNS = ("*.md", "docs/*.md", "examples/[!.]*/*.md", "models/*.md", "samples/*.md")
PAGES = sorted(page for pattern in PATTERNS for page in ROOT.glob(pattern))
OPTION = r"(?<![\w-])--[a-z][a-z-]*"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def blocks(page):
    tokens = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return SyntaxTreeNode(tokens).children


def find(nodes, *kinds):
    return [found for node in nodes for found in node.walk() if found.type in kinds]


def text(node):
    return "".join(leaf.content for leaf in find([node], "text", "code_inline"))


def code(*nodes):
    return [found.content for found in find(nodes, "code_inline", "fence")]


def headings(page):
    """Each heading by its anchor, as GitHub spells it."""
    seen, found = Counter(), {}
    for heading in find(blocks(page), "heading"):
        anchor = re.sub(r"[^\w -]", "", text(heading).lower()).replace(" ", "-")
        found[f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor] = heading
        seen[anchor] += 1
    return found


def section(link, start=DOCS / "commands.md"):
    """What lies under a heading, down to the next one of its rank."""
    page, anchor = follow(link, start)
    heading = headings(page)[anchor]
    found = [heading]
    while (node := found[-1].next_sibling) and (node.type != "heading" or node.tag > heading.tag):
        found.append(node)
    return found


def follow(link, page):
    parts = urlsplit(link)
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    return target, unquote(parts.fragment)


def rows(nodes, first_heading):
    """The rows of each table that starts with this heading, as cells by their headings."""
    found = []
    for table in find(nodes, "table"):
        head, *body = find([table], "tr")
        names = [text(cell) for cell in head.children]
        if names[0] == first_heading:
            found += [dict(zip(names, row.children, strict=True)) for row in body]
    assert found, f"no table starts with {first_heading}"
    return found


def names_in(nodes, heading):
    return {name for row in rows(nodes, heading) for name in code(row[heading])}


def relative_links(page):
    found = [
        node.attrs.get("href") or node.attrs["src"] for node in find(blocks(page), "link", "image")
    ]
    for html in find(blocks(page), "html_block", "html_inline"):
        found += re.findall(r'(?:src|href)="([^"]*)"', html.content)
    return [link for link in found if not urlsplit(link).scheme]


def command_lines(page):
    lines = "\n".join(code(*blocks(page))).replace("\\\n", " ").splitlines()
    return [line.partition(" #")[0] for line in lines]


def options(verb):
    found = verbs.get_command(None, verb).params
    return {name: each for each in found if isinstance(each, click.Option) for name in each.opts}


def keywords(function):
    found = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in found if each.kind is each.KEYWORD_ONLY}


def public(kind):
    return {name for name in vars(kind) if not name.startswith("_")}


def message_fields(name):
    return set(
        re.findall(r"^\w\S* (\w+)(?= |$)", (MESSAGES / f"{name}.msg").read_text(), re.MULTILINE)
    )


def setting_defaults(kind, prefix=""):
    """Each setting's dotted name and its default, which is None where it has none."""
    found = {}
    for name, field in kind.model_fields.items():
        kinds = [field.annotation, *get_args(field.annotation)]
        group = next((each for each in kinds if each in Settings.__subclasses__()), None)
        if group is registry.Choice:
            found[prefix + name] = field.default.name
        elif group:
            brackets = "[]" if field.annotation == list[group] else ""
            found |= setting_defaults(group, f"{prefix}{name}{brackets}.")
        else:
            is_unset = field.is_required() or field.default in ("", [], {})
            found[prefix + name] = None if is_unset else field.default
    return found


@every_page
def test_links_anchors_and_images_resolve(page):
    broken = []
    for link in relative_links(page):
        target, anchor = follow(link, page)
        is_there = target.exists() and target.is_relative_to(ROOT.resolve())
        if not is_there or (anchor and anchor not in headings(target)):
            broken.append(link)
    assert broken == []


def test_every_page_and_image_can_be_reached_from_the_readme():
    reached = [ROOT.resolve() / "README.md"]
    for page in reached:
        if page.suffix == ".md" and page.exists():
            reached += {follow(link, page)[0] for link in relative_links(page)} - set(reached)
    assert {path.resolve() for path in [*PAGES, *DOCS.glob("images/*")]} - set(reached) == set()


def test_the_readme_lists_every_page_and_names_the_test_commands():
    readme = ROOT / "README.md"
    listed = find([row["Page"] for row in rows(blocks(readme), "Page")], "link")
    assert set(DOCS.glob("*.md")) <= {ROOT / link.attrs["href"] for link in listed}
    assert {"scripts/test", "scripts/test --all"} <= set(map(str.strip, command_lines(readme)))


@every_page
def test_commands_use_real_files_verbs_options_and_launch_arguments(page):
    folders = "benchmarks|config|examples|recipes|requirements|samples|scripts|test"
    for line in command_lines(page):
        for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w./-]+", line):
            assert (ROOT / path).exists(), line
        if call := re.search(r"(?:affect-sensing|-m affect_sensing) ([a-z]+)(.*)", line):
            assert call[1] in VERBS, line
            assert set(re.findall(OPTION, call[2])) <= set(options(call[1])), line
        if re.search(r"scripts/run \w|affect\.launch\.py|^\w+:=", line):
            assert set(re.findall(r"(\w+):=", line)) <= set(ARGUMENTS), line


def test_the_launch_arguments_and_their_defaults():
    table = rows(section("robots.md#launch-arguments"), "Name")
    stated = {name: code(row["Default"]) for row in table for name in code(row["Name"])}
    assert set(stated) == set(ARGUMENTS)
    for name, (default, _) in ARGUMENTS.items():
        # An argument that is off or unset may have words, or nothing, for its default.
        assert stated[name] == [default] or (not stated[name] and default in ("", "0", "false")), (
            name
        )


def test_the_config_file_has_no_parameter_that_the_nodes_lack():
    known = {f"/**/{node}": set(kind.model_fields) for node, kind in NODE_SETTINGS.items()}
    known["/**"] = ALL_PARAMETERS
    for node, given in yaml.safe_load((ROOT / "config" / "affect.yaml").read_text()).items():
        assert set(given["ros__parameters"]) <= known[node]


def test_the_topics():
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    from affect_sensing.ros import topics
    from affect_sensing.ros.inputs import hri

    used = {
        value for name, value in vars(topics).items() if name.isupper() and isinstance(value, str)
    }
    from_driver = {ARGUMENTS["audio_topic"][0], "audio/audio_info"}
    used |= {hri.TRACKED, *(hri.voice_topic("<id>", name) for name in ("audio", "expression"))}
    page = blocks(DOCS / "topics.md")
    assert names_in(page, "Topic") - from_driver == used - {topics.RESET, topics.LAST_TURN}
    assert {topics.RESET, topics.LAST_TURN, *from_driver} <= set(code(*page))


def test_the_messages_and_their_fields():
    page = blocks(DOCS / "topics.md")
    types = {name.rpartition("/")[2] for name in code(*page)}
    assert {path.stem for path in MESSAGES.glob("*.msg")} <= types
    stated = {"Affect": set(), "Turn": set(), "Dimension": set()}
    for row in rows(page, "Field"):
        owners = (code(row["In"]) or ["Affect", "Turn"]) if "In" in row else ["Dimension"]
        for owner in owners:
            stated[owner] |= {name.partition(".")[0] for name in code(row["Field"])}
    assert stated == {name: message_fields(name) for name in stated}


@pytest.mark.parametrize("name", ["TurnSummary", "Mood", "Speaker"])
def test_the_fields_of_the_fifth_nodes_messages(name):
    stated = {each.partition(".")[0] for each in names_in(blocks(DOCS / "topics.md"), name)}
    assert stated == message_fields(name)


def test_the_verbs():
    assert names_in(blocks(DOCS / "commands.md"), "Verb") == set(VERBS)


@pytest.mark.parametrize("verb", VERBS)
def test_a_verbs_options_and_their_choices(verb):
    table = rows(blocks(DOCS / "commands.md"), "Verb")
    (link,) = find([row["Verb"] for row in table if text(row["Verb"]) == verb], "link")
    about = section(link.attrs["href"])
    lines = "\n".join(code(*about)).replace("\\\n", " ").splitlines()
    own = " ".join(line for line in lines if re.match(rf"--|.*affect-sensing {verb}\b", line))
    assert set(re.findall(OPTION, own)) == set(options(verb))
    for name, choices in re.findall(rf"\[({OPTION}) ([a-z|]+)\]", own):
        assert set(choices.split("|")) == set(options(verb)[name].type.choices)


@pytest.mark.parametrize(
    ("verb", "link"), [("doctor", "checking.md#the-doctor"), ("study", "studies.md#options")]
)
def test_the_defaults_in_a_table_of_options(verb, link):
    for row in rows(section(link), "Option"):
        for name in code(row["Option"]):
            default = options(verb)[name].default
            if default and isinstance(default, int | str):
                position = code(row["Option"]).index(name)
                assert text(row["Default"]).split(", ")[position] == str(default), name


def test_the_columns_of_analyze():
    table = rows(section("#analyze"), "--per")
    stated = {text(row["--per"]): code(row["Columns before the dimensions"]) for row in table}
    assert stated == {per: ["file", *columns] for per, columns in PLACE_COLUMNS.items()}


def test_the_scripts_variables():
    files = [*ROOT.glob("scripts/lib/*.sh"), ROOT / "scripts/with-env", ROOT / "test/helpers.py"]
    read = re.findall(r'(?:\$\{|get\(")(AFFECT_SENSING_\w+)', "".join(f.read_text() for f in files))
    # This one is with-env's output, which it also reads to leave an outer environment.
    assert names_in(section("#the-scripts"), "Variable") == set(read) - {"AFFECT_SENSING_ENV"}


def test_the_built_in_plugins():
    page, heading = blocks(DOCS / "plugins.md"), "Group, after affect_sensing."
    stated = {
        f"affect_sensing.{text(row[heading])}": set(code(row["Built in"]))
        for row in rows(page, heading)
    }
    registered = distribution("affect_sensing").entry_points
    assert stated == {
        group: registered.select(group=group).names for group in registry.GROUPS.values()
    }
    assert names_in(page, "Name") == stated["affect_sensing.extractors"]


def test_the_extras():
    extras = distribution("affect_sensing").metadata.get_all("Provides-Extra")
    assert names_in(section("installing.md#extras"), "Extra") == set(extras)


def test_the_recipes_settings_and_their_defaults():
    stated = {}
    for row in rows(section("training.md#recipes"), "Setting"):
        first, *others = code(row["Setting"])
        group = first.rpartition(".")[0]
        values = yaml.safe_load(f"[{text(row['Default'])}]")
        for position, name in enumerate([first, *(group + other for other in others)]):
            stated[name] = values[position] if position < len(values) else None
    defaults = setting_defaults(Recipe)
    assert set(stated) == set(defaults)
    assert defaults.pop("targets.dimensions") == list(DIMENSIONS)  # The page says it in words.
    defaults = {name: default for name, default in defaults.items() if default is not None}
    assert {name: stated[name] for name in defaults} == defaults


def test_the_cards_keys():
    assert names_in(section("training.md#a-models-folder"), "Key") == set(Card.model_fields)


def test_the_python_names():
    page = blocks(DOCS / "python.md")
    assert set(code(page[-1])) == set(affect_sensing.__all__)
    members = {
        kind: {n.partition("(")[0] for n in names_in(page, kind)} for kind in ("Stretch", "Stream")
    }
    assert members["Stretch"] == public(Stretch) | {field.name for field in fields(Stretch)}
    assert members["Stream"] == public(Stream)
    words = set(re.findall(r"\w+", " ".join(code(*page))))
    for method in public(Analyzer):
        assert {method, *keywords(getattr(Analyzer, method))} <= words


def test_the_analyzers_keywords_and_their_defaults():
    table = rows(section("python.md#options"), "Keyword")
    stated = {text(row["Keyword"]): yaml.safe_load("".join(code(row["Default"]))) for row in table}
    assert stated == keywords(Analyzer)


def test_the_architecture_names_every_folder():
    package = ROOT / "affect_sensing"
    named = {
        name.removeprefix("affect_sensing/") for name in code(*blocks(DOCS / "architecture.md"))
    }
    words = set(re.findall(r"(?<![\w/])\w+/", " ".join(named)))
    assert {f"{path.parent.name}/" for path in package.glob("*/__init__.py")} - words == set()
