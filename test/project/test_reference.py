"""The manual's tables, links and commands agree with the code. test_nodes.py checks the parameters'
defaults, test_python_interface.py runs the Python examples, and test_examples.py the scene."""

import re
import runpy
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import click
import pytest
import yaml
from helpers import ROOT
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from affect_sensing.cli.verbs import VERBS, verbs
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, NODE_SETTINGS
from affect_sensing.ros.startup.arguments import ARGUMENTS

DOCS = ROOT / "docs"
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


def follow(link, page):
    parts = urlsplit(link)
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    return target, unquote(parts.fragment)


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


@every_page
def test_commands_use_real_files_verbs_options_and_launch_arguments(page):
    folders = "benchmarks|config|examples|recipes|requirements|samples|scripts|test"
    for line in command_lines(page):
        for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w./-]+", line):
            assert (ROOT / path).exists(), line
        if call := re.search(r"(?:affect-sensing|-m affect_sensing) ([a-z]+)(.*)", line):
            assert call[1] in VERBS, line
            assert set(re.findall(OPTION, call[2])) <= {"--help", *options(call[1])}, line
        if re.search(r"scripts/run \w|affect\.launch\.py|^\w+:=", line):
            assert set(re.findall(r"(\w+):=", line)) <= set(ARGUMENTS), line


def test_the_config_file_has_no_parameter_that_the_nodes_lack():
    known = {f"/**/{node}": set(kind.model_fields) for node, kind in NODE_SETTINGS.items()}
    known["/**"] = ALL_PARAMETERS
    for node, given in yaml.safe_load((ROOT / "config" / "affect.yaml").read_text()).items():
        assert set(given["ros__parameters"]) <= known[node]


def test_the_generated_tables_are_up_to_date():
    stale = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))["stale_pages"]()
    assert not list(stale), "run scripts/with-env python scripts/write_reference.py"
