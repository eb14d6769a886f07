"""Turns a node's ROS parameters into checked settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from affect_sensing.ros.arguments import TRUTH
from affect_sensing.ros.parameters.files import check_parameter_file
from affect_sensing.ros.parameters.settings import ALL_PARAMETERS, ROS_PARAMETERS
from affect_sensing.settings import SettingsT, parse


@dataclass(frozen=True)
class CommandLine:
    """The launch arguments that override parameters, and the parameter files."""

    overrides: Mapping[str, str]
    files: Sequence[Path]


def read_settings(node: Node, kind: type[SettingsT], command_line: CommandLine) -> SettingsT:
    """Check the parameters, and declare them read-only so that none can change at run time."""
    not_mine = ALL_PARAMETERS - set(kind.model_fields)
    for path in command_line.files:
        not_mine |= check_parameter_file(path, node.get_namespace())
    values: dict[str, Any] = {}
    for name, parameter in node.get_parameters_by_prefix("").items():
        group, _, option = name.partition(".")
        if group in ROS_PARAMETERS:
            continue
        node.undeclare_parameter(name)
        if group in not_mine:
            continue
        if option and isinstance(values.setdefault(group, {}), dict):
            values[group][option] = parameter.value
        else:
            values[name] = parameter.value
    values |= {k: v for k, v in command_line.overrides.items() if k in kind.model_fields}
    settings = parse(kind, values, node.get_name())
    for name, value in _flatten(settings.model_dump()):
        node.declare_parameter(
            name, value, ParameterDescriptor(read_only=True), ignore_override=True
        )
    if use_sim_time := command_line.overrides.get("use_sim_time"):
        node.set_parameters([Parameter("use_sim_time", value=TRUTH[use_sim_time.lower()])])
    return settings


def _flatten(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{option}", inner) for option, inner in value.items())
        else:
            yield name, value
