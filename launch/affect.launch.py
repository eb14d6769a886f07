"""The nodes, on the default microphone unless told otherwise."""

import signal
import sys
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    LogInfo,
    OpaqueFunction,
    TimerAction,
)
from launch.events.process import SignalProcess
from launch_ros.actions import Node

from affect_sensing.ros.startup.arguments import ARGUMENTS, parse_arguments, plan_launch
from affect_sensing.ros.startup.restarts import GRACE_SECONDS, AfterExit, Restarts

# What launch itself reads from the same command line.
LAUNCH_OPTIONS = ("launch-prefix", "emulate_tty", "sigterm_timeout", "sigkill_timeout")


class ProcessGroup:
    """Starts the nodes' processes, restarts one that is killed, and ends them together."""

    def __init__(self, scope: dict[str, Any], *, is_top_level: bool) -> None:
        self._scope, self._is_top_level = scope, is_top_level
        self._plan = plan_launch({name: scope[name] for name in ARGUMENTS if name in scope})
        self._restarts = Restarts()
        self._running: dict[str, Node] = {}
        self._grace: TimerAction | None = None

    def start_all(self) -> list[Action]:
        return [self._start(executable) for executable in self._plan.executables]

    def _start(self, executable: str) -> Action:
        self._running[executable] = Node(
            package="affect_sensing",
            executable=executable,
            namespace=self._plan.namespace or None,
            arguments=self._plan.options,
            ros_arguments=self._plan.ros_options,
            output="screen",
            on_exit=lambda event, context: self._on_exit(executable, event.returncode, context),
        )
        return self._running[executable]

    def _on_exit(self, executable: str, code: int, context: LaunchContext) -> list[Action]:
        del self._running[executable]
        outcome = (
            AfterExit.FINISH if context.is_shutdown else self._restarts.after_exit(executable, code)
        )
        if outcome is AfterExit.RESTART and self._grace is None:
            # An including file's namespace, remappings and parameters have gone out of scope.
            restore = OpaqueFunction(function=lambda c: c.launch_configurations.update(self._scope))
            return [GroupAction([restore, self._start(executable)], forwarding=False)]
        actions: list[Action] = []
        if outcome is AfterExit.FAIL:
            fault = f"{executable} failed. Its message is above"
            if self._is_top_level:
                raise RuntimeError(fault)  # Only an exception gives ros2 launch a non-zero exit.
            actions.append(LogInfo(msg=fault))
        if self._grace and not self._running:
            self._grace.cancel()
        if self._running and not self._grace and not context.is_shutdown:
            stop = SignalProcess(
                signal_number=signal.SIGINT, process_matcher=lambda p: p in self._running.values()
            )
            self._grace = TimerAction(period=GRACE_SECONDS, actions=[EmitEvent(event=stop)])
            actions.append(self._grace)
        return actions


def start_nodes(context: LaunchContext) -> list[Action]:
    """Check the arguments that were given, and return an action for each process."""
    # When this file is included, the command line and the exit belong to the file that did so.
    is_top_level = any(Path(word).name == Path(__file__).name for word in sys.argv)
    if is_top_level:
        parse_arguments(word for word in context.argv if not word.startswith(LAUNCH_OPTIONS))
    return ProcessGroup(dict(context.launch_configurations), is_top_level=is_top_level).start_all()


def generate_launch_description() -> LaunchDescription:
    """What ``ros2 launch`` calls."""
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    # Declared last and in a scope of their own, as a default looks like an argument once declared.
    return LaunchDescription([OpaqueFunction(function=start_nodes), GroupAction(declarations)])
