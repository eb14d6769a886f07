"""Imports point one way. A part is a folder or a module directly under ``affect_sensing``."""

import ast
import re
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "affect_sensing"
ROS = r"rcl\w+|rosidl\w+|rosbag2_py|ament_\w+|launch(_ros)?|\w+_(msgs|srvs|interfaces)"
STAGES = {"audio", "turns", "features", "model", "pipeline"}
# The package's own __init__.py, which runs before any of its modules.
FRONT = "__init__"


@dataclass(frozen=True)
class Import:
    place: str
    source: str
    """The part that imports."""
    name: str
    """The dotted name that it imports."""
    part: str | None
    """The part that has this name, or None for a library."""


def imports_of(package):
    """Every import: at the top, inside a function, for type hints, or by ``import_module``."""
    parts = {path.stem for path in package.iterdir()}
    found = []
    for file in sorted(package.rglob("*.py")):
        path = file.relative_to(package.parent)
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            for relative in names_imported(node):
                name = resolve_name(relative, ".".join(path.parent.parts))
                top, second, *_ = *name.split("."), None
                part = (second if second in parts else FRONT) if top == package.name else None
                found.append(Import(f"{path}:{node.lineno}", Path(path.parts[1]).stem, name, part))
    return found


def names_imported(node):
    match node:
        case ast.Import():
            return [alias.name for alias in node.names]
        case ast.ImportFrom():
            module = "." * node.level + (f"{node.module}." if node.module else "")
            return [module + alias.name for alias in node.names]
        case ast.Call(
            func=ast.Attribute(attr="import_module") | ast.Name(id="import_module" | "__import__"),
            args=[ast.Constant(value=name) | ast.JoinedStr(values=[ast.Constant(name), *_]), *_],
        ):
            return [name]
    return []


def library_outside(imports, library, owner):
    return [
        f"{each.place} imports {each.name}"
        for each in imports
        if each.source != owner and re.match(rf"({library})(\.|$)", each.name)
    ]


def links(imports):
    """For each part, the other parts that it imports, and the first place where it does."""
    graph = {each.source: {} for each in imports}
    for each in imports:
        if each.part not in (None, each.source):
            graph[each.source].setdefault(each.part, each.place)
    return graph


def routes(imports, starts, ends):
    """The places on the way to each of ``ends`` that ``starts`` reach, directly or not."""
    graph = links(imports)
    reached = {start: [] for start in sorted(starts)}
    queue = list(reached)
    for source in queue:
        for part, place in graph.get(source, {}).items():
            if part not in reached:
                reached[part] = [*reached[source], place]
                queue.append(part)
    return {part: places for part, places in reached.items() if part in ends}


def cycle(imports):
    graph = links(imports)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        ring = error.args[1]
        return [graph[source][part] for part, source in pairwise(ring)]
    return []


@pytest.fixture(scope="module")
def imports():
    found = imports_of(PACKAGE)
    assert {*STAGES, "analysis", "ros", "training", "cli"} <= {each.source for each in found}
    return found


def test_only_ros_imports_rclpy_or_messages(imports):
    assert library_outside(imports, ROS, "ros") == []


def test_only_training_imports_torch(imports):
    assert library_outside(imports, r"torch\w*|safetensors\.torch", "training") == []


def test_nothing_on_the_robots_path_imports_training_or_the_commands(imports):
    assert routes(imports, {FRONT, "ros", *STAGES}, {"training", "cli"}) == {}


def test_the_nodes_and_their_stages_know_nothing_of_recordings(imports):
    assert routes(imports, {"ros", *STAGES}, {"analysis", "bags", "plot", "tables"}) == {}


def test_the_stages_training_and_the_python_interface_work_without_ros(imports):
    assert routes(imports, {FRONT, "training", *STAGES}, {"ros"}) == {}


def test_no_parts_import_each_other_in_a_ring(imports):
    assert cycle(imports) == []


@pytest.mark.parametrize(
    "line",
    [
        "import made.training.loss",
        "from made.training.loss import mse",
        "from made import training",
        "from . import training",
        "from .training import loss",
        "importlib.import_module('made.training.loss')",
        "import_module(f'made.training.{name}')",
    ],
)
def test_a_late_and_indirect_import_is_found_however_it_is_written(tmp_path, line):
    files = {
        "ros/node.py": "from ..middle import late",
        "middle.py": f"def late():\n    {line}",
        "training/loss.py": "import made.ros\nfrom std_msgs.msg import Bool",
    }
    for name, text in files.items():
        (tmp_path / "made" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "made" / name).write_text(text)
    found = imports_of(tmp_path / "made")
    way = ["made/ros/node.py:1", "made/middle.py:2"]
    assert routes(found, {"ros"}, {"training"}) == {"training": way}
    assert sorted(cycle(found)) == sorted([*way, "made/training/loss.py:1"])
    assert library_outside(found, ROS, "ros") == [
        "made/training/loss.py:2 imports std_msgs.msg.Bool"
    ]
