"""Finds the mistakes in a parameter file that ROS would pass over in silence."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from affect_sensing.errors import AffectError, unknown
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, NODE_SETTINGS, ROS_PARAMETERS
from affect_sensing.settings import read_yaml

MARKER = "ros__parameters"
MAX_DEPTH = 16
LIKENESS = 0.8
WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


def check_parameter_file(path: Path, namespace: str) -> set[str]:
    """Raise on a mistake. Return the names that the file gives every node but that are not ours."""
    foreign: set[str] = set()
    for parts, names in _sections(read_yaml(path), [], path):
        section = f"{path}, under {'/'.join(parts)}"
        if parts[-1] in WILDCARDS:
            for name in names - ALL_PARAMETERS:
                if difflib.get_close_matches(name, ALL_PARAMETERS, cutoff=LIKENESS):
                    raise AffectError(f"{section}: {unknown('parameter', name, ALL_PARAMETERS)}")
                foreign.add(name)
        else:
            _check_node_section(parts, names, namespace, section)
    return foreign


def _check_node_section(parts: list[str], names: set[str], namespace: str, section: str) -> None:
    node = parts[-1]
    nearest = difflib.get_close_matches(node, NODE_SETTINGS, n=1, cutoff=LIKENESS)
    if not nearest:
        return
    known = set(NODE_SETTINGS[nearest[0]].model_fields)
    pattern = "".join(WILDCARDS.get(part, f"/{re.escape(part)}") for part in parts)
    if node in NODE_SETTINGS and re.fullmatch(pattern, f"{namespace.rstrip('/')}/{node}"):
        for name in sorted(names - known):
            owners = [other for other, kind in NODE_SETTINGS.items() if name in kind.model_fields]
            fault = (
                f"{name} belongs under {owners[0]}" if owners else unknown("parameter", name, known)
            )
            raise AffectError(f"{section}: {fault}")
    # Another package's node can have a name like ours, but not our parameters as well.
    elif names and names <= known:
        if node not in NODE_SETTINGS:
            raise AffectError(f"{section}: {unknown('node', node, NODE_SETTINGS)}")
        if len(parts) == 1:
            raise AffectError(f"{section}: this does not apply in {namespace}. Write /**/{node}")


def _sections(tree: object, parts: list[str], path: Path) -> Iterator[tuple[list[str], set[str]]]:
    if not isinstance(tree, dict) or len(parts) > MAX_DEPTH:
        raise AffectError(f"{path}: parameters belong under a node's name and then '{MARKER}:'")
    for key, branch in tree.items():
        if key == MARKER and branch is None:
            raise AffectError(f"{path}: ROS refuses the empty section {'/'.join(parts)}. Remove it")
        if key == MARKER and parts and isinstance(branch, dict):
            yield parts, {str(name).partition(".")[0] for name in branch} - ROS_PARAMETERS
        else:
            yield from _sections(branch, [*parts, *filter(None, str(key).split("/"))], path)
