"""Which source ``scripts/run`` uses: the one that the user named in any way, or else the sample."""

import re
from collections.abc import Iterator, Mapping

from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.processes import plan_launch

WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


def choose_source(arguments: Mapping[str, str], sample: str) -> dict[str, str]:
    """Return the launch arguments, with a ``source`` if neither they nor their file set one.

    ``audio_topic`` stands for the topic source, and ``device`` or ``channel`` for the microphone.
    With none of those, the source is the file ``sample``.
    """
    plan = plan_launch(arguments)
    in_file: dict[str, object] = {}
    if plan.params_file and "source" not in arguments:
        from affect_sensing.settings import read_yaml  # Slow to import, and seldom needed.

        node = "/" + f"{plan.namespace}/audio_capture".lstrip("/")
        in_file = dict(_parameters_of(node, read_yaml(plan.params_file)))
    named = {*arguments, *in_file}
    if "source" in named:
        return {**arguments}
    for given in (arguments, in_file):
        has_device, has_topic = given.get("device", "") != "", "audio_topic" in given
        if has_device and has_topic:
            raise AffectError(
                "both device and audio_topic are set. Add source:=microphone or source:=topic"
            )
        if has_device or has_topic:
            return {**arguments, "source": "topic" if has_topic else "microphone"}
    return {**arguments, "source": "microphone" if named & {"device", "channel"} else sample}


def _parameters_of(node: str, tree: object, pattern: str = "") -> Iterator[tuple[str, object]]:
    """The names and values in those sections of a parameter file that match a node's full name."""
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key != "ros__parameters":
            parts = filter(None, str(key).split("/"))
            deeper = "".join(WILDCARDS.get(part, f"/{re.escape(part)}") for part in parts)
            yield from _parameters_of(node, branch, pattern + deeper)
        elif isinstance(branch, dict) and re.fullmatch(pattern, node):
            yield from branch.items()
