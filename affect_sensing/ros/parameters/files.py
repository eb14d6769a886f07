"""Finds the mistakes in parameter files and arguments that ROS would pass over in silence."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from affect_sensing.errors import AffectError, unknown
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, NODE_SETTINGS, ROS_PARAMETERS
from affect_sensing.settings import Settings, read_yaml

KEY = "ros__parameters"
MAX_DEPTH = 16
LIKENESS = 0.8
WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}
# ros-drivers/audio_common's node is also called audio_capture. These show that a section is its.
DRIVERS_PARAMETERS = {"format", "bitrate", "depth", "dst"}


@dataclass(frozen=True)
class Section:
    """The parameters that are addressed to one pattern of nodes."""

    origin: str
    pattern: list[str]
    names: set[str]
    values: dict[str, Any] = field(default_factory=dict)
    """A file's, as text."""

    def matches(self, full_name: str) -> bool:
        parts = (WILDCARDS.get(part, f"/{re.escape(part)}") for part in self.pattern)
        return bool(re.fullmatch("".join(parts), full_name))


def read_sections(flag: str, value: str) -> list[Section]:
    """The sections in one of ROS's arguments, such as ``--params-file`` and its path."""
    if flag == "--params-file":
        # Other packages' values may have tags or be repeated, as ROS allows both.
        tree = read_yaml(Path(value), yaml.BaseLoader, unique=ALL_PARAMETERS)
        return list(_sections(tree, [], Path(value)))
    node, _, name = value.partition(":=")[0].rpartition(":")
    if flag in ("-p", "--param") and node:
        return [Section(flag, node.strip("/").split("/"), _groups([name]))]
    return []


def check_sections(sections: Iterable[Section], full_name: str, kind: type[Settings]) -> None:
    """Raise on a mistake that is aimed at this node. What every node is given is never one."""
    namespace, _, own_name = full_name.rpartition("/")
    known = set(kind.model_fields)
    for section in sections:
        node, place = section.pattern[-1], f"{section.origin}, under {'/'.join(section.pattern)}"
        if node in WILDCARDS or (node == "audio_capture" and section.names & DRIVERS_PARAMETERS):
            continue
        if section.matches(full_name):
            for name in sorted(section.names - known):
                for other, settings in NODE_SETTINGS.items():
                    if name in settings.model_fields:
                        raise AffectError(f"{place}: {name} belongs under {other}")
                raise AffectError(f"{place}: {unknown('parameter', name, known)}")
        # Another package's node can have a name like ours, but not our parameters as well.
        elif section.names and section.names <= known:
            if node == own_name and len(section.pattern) == 1:
                raise AffectError(f"{place}: this does not apply in {namespace}. Write /**/{node}")
            is_slip = difflib.get_close_matches(node, [own_name], 1, LIKENESS)
            if is_slip and node not in NODE_SETTINGS and own_name in NODE_SETTINGS:
                raise AffectError(f"{place}: {unknown('node', node, NODE_SETTINGS)}")


def _groups(names: Iterable[object]) -> set[str]:
    return {str(name).partition(".")[0] for name in names} - ROS_PARAMETERS


def _sections(tree: object, pattern: list[str], path: Path) -> Iterator[Section]:
    if not isinstance(tree, dict) or len(pattern) > MAX_DEPTH:
        raise AffectError(f"{path}: parameters belong under a node's name and then '{KEY}:'")
    for key, branch in tree.items():
        if key == KEY and branch == "":
            raise AffectError(
                f"{path}: ROS refuses the empty section {'/'.join(pattern)}. Remove it"
            )
        if key == KEY and pattern and isinstance(branch, dict):
            yield Section(str(path), pattern, _groups(branch), branch)
        else:
            yield from _sections(branch, [*pattern, *filter(None, str(key).split("/"))], path)
