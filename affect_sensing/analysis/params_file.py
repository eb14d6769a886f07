"""Reads the nodes' parameter file, so that their settings can be tried on a recording."""

import difflib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from affect_sensing.errors import AffectError, some_of
from affect_sensing.ros.parameters.files import LIKENESS, Section, check_sections, read_sections
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, NODE_SETTINGS
from affect_sensing.settings import parse

ANY_NAMESPACE = "any"


def read_params_file(path: Path, warn: Callable[[str], None]) -> dict[str, Any]:
    """The parameters that the file gives to any of the nodes, checked as they would check them."""
    sections = read_sections("--params-file", str(path))
    namespace, found = _namespace(path, sections), dict[str, Any]()
    for node, kind in NODE_SETTINGS.items():
        check_sections(sections, f"{namespace}/{node}", kind)
        own = _values([each for each in sections if each.matches(f"{namespace}/{node}")])
        known = {name: value for name, value in own.items() if name in kind.model_fields}
        found |= parse(kind, known, f"{path}, for {node}").model_dump(exclude_unset=True)
    for name in sorted(_values([each for each in sections if "*" in each.pattern[-1]])):
        nearest = difflib.get_close_matches(name, ALL_PARAMETERS, 1, LIKENESS)
        if nearest and name not in ALL_PARAMETERS:
            warn(f"{path}: ignoring the parameter {name!r}. Ours is '{nearest[0]}'")
    if not found:
        raise AffectError(f"{path} sets no parameter of {some_of(NODE_SETTINGS, 9)}")
    return found


def _namespace(path: Path, sections: Sequence[Section]) -> str:
    """A recording has no namespace, so the one that the file addresses is taken."""
    namespaces = {
        "".join(
            f"/{part.replace('*', ANY_NAMESPACE)}" for part in each.pattern[:-1] if part != "**"
        )
        for each in sections
        if each.names & ALL_PARAMETERS and each.pattern[-1] in (*NODE_SETTINGS, "*", "**")
    } - {""}
    if len(namespaces) > 1:
        listed = some_of(sorted(namespaces), 3)
        raise AffectError(f"{path} has parameters for {listed}. Keep those of one namespace")
    return namespaces.pop() if namespaces else ""


def _values(sections: Sequence[Section]) -> dict[str, Any]:
    """As in ROS, a later section wins, and ``a.b: 1`` is the same as ``b: 1`` below ``a``."""
    values: dict[str, Any] = {}
    for section in sections:
        for name, given in section.values.items():
            group, dot, option = name.partition(".")
            value, earlier = {option: given} if dot else given, values.get(group)
            are_options = isinstance(value, dict) and isinstance(earlier, dict)
            values[group] = {**values[group], **value} if are_options else value
    return values
