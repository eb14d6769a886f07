"""Turns a node's ROS parameters into checked settings, and describes them to ROS's tools."""

import difflib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from affect_sensing.errors import AffectError, unknown
from affect_sensing.ros.parameters.files import LIKENESS, check_sections, read_sections
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, ROS_PARAMETERS, TUNABLE
from affect_sensing.ros.startup.arguments import TRUTH
from affect_sensing.settings import Settings, SettingsT, parse

SETTABLE = ALL_PARAMETERS | {"use_sim_time"}


class CommandLine:
    """The ``--set`` overrides, and the parameters that ROS's arguments address to a node."""

    def __init__(self, overrides: Mapping[str, str], arguments: Sequence[str]) -> None:
        self.overrides, self.sections = overrides, []
        self.doubted: set[str] = set()
        for name in overrides:
            group, dot, _ = name.partition(".")
            if (group if dot and group.endswith("_options") else name) not in SETTABLE:
                raise AffectError(f"--set: {unknown('parameter', name, ALL_PARAMETERS)}")
        # Before ROS reads them, as its own parser would not say what is wrong with a file.
        for flag, value in itertools.pairwise(arguments):
            self.sections += read_sections(flag, value)


def declare_settings(
    node: Node,
    kind: type[SettingsT],
    command_line: CommandLine,
    on_change: Callable[[SettingsT], None],
) -> SettingsT:
    """Check and declare the parameters. All but the ``TUNABLE`` ones are read-only."""
    check_sections(command_line.sections, node.get_fully_qualified_name(), kind)
    settings = parse(kind, _own_values(node, kind, command_line), node.get_name())
    for name, value, descriptor in _described(settings):
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    if use_sim_time := command_line.overrides.get("use_sim_time"):
        if use_sim_time.lower() not in TRUTH:
            raise AffectError(f"use_sim_time should be true or false, not '{use_sim_time}'")
        node.set_parameters([Parameter("use_sim_time", value=TRUTH[use_sim_time.lower()])])
    node.add_on_set_parameters_callback(_tuner(settings, on_change))
    return settings


def _own_values(node: Node, kind: type[Settings], command_line: CommandLine) -> dict[str, Any]:
    """Undeclare all that the node was given, and return the part that is in its settings."""
    given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    values: dict[str, Any] = {}
    for name, value in (given | dict(command_line.overrides)).items():
        group, _, option = name.partition(".")
        if name in given and group not in ROS_PARAMETERS:
            node.undeclare_parameter(name)
        field = kind.model_fields.get(group)
        if field and not option:
            values[name] = value
        elif field and get_origin(field.annotation) is dict:
            if isinstance(values.setdefault(group, {}), dict):
                values[group][option] = value
        elif group not in ALL_PARAMETERS and name not in command_line.doubted:
            # Given to every node, it is probably another package's. It may also be a slip.
            for nearest in difflib.get_close_matches(name, kind.model_fields, 1, LIKENESS):
                command_line.doubted.add(name)
                node.get_logger().info(f"Ignoring the parameter {name!r}. Ours is '{nearest}'")
    return values


def _tuner(
    settings: SettingsT, on_change: Callable[[SettingsT], None]
) -> Callable[[list[Parameter]], SetParametersResult]:
    def tune(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal settings
        changes = {each.name: each.value for each in parameters if each.name in TUNABLE}
        if any(type(value) not in (int, float) for value in changes.values()):
            return SetParametersResult(successful=False, reason="should be a number")
        if changes:
            try:
                settings = parse(type(settings), settings.model_dump() | changes, "refused")
            except AffectError as error:
                return SetParametersResult(successful=False, reason=str(error))
            on_change(settings)
        return SetParametersResult(successful=True)

    return tune


def _described(settings: Settings) -> Iterator[tuple[str, Any, ParameterDescriptor]]:
    for name, field in type(settings).model_fields.items():
        value, is_tunable = getattr(settings, name), name in TUNABLE
        # A tunable one takes any type, so that -40 is not refused for lacking a decimal point.
        about: dict[str, Any] = {"description": field.description, "dynamic_typing": is_tunable}
        bounds = [
            float(getattr(limit, side))
            for side in ("gt", "ge", "le")
            for limit in field.metadata
            if hasattr(limit, side)
        ]
        if bounds:
            low, high = bounds
            about["floating_point_range"] = [FloatingPointRange(from_value=low, to_value=high)]
        if get_origin(field.annotation) is Literal:
            about["additional_constraints"] = f"One of: {', '.join(get_args(field.annotation))}"
        options = value.items() if isinstance(value, dict) else [("", value)]
        for option, each in options:
            full_name = f"{name}.{option}" if option else name
            yield full_name, each, ParameterDescriptor(read_only=not is_tunable, **about)
