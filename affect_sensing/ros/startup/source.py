"""Which source ``scripts/run`` uses: the one that the user named in any way, or else the sample."""

from collections.abc import Mapping

from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.processes import plan_launch


def choose_source(arguments: Mapping[str, str], sample: str) -> dict[str, str]:
    """Return the launch arguments, with a ``source`` if neither they nor their file set one.

    ``audio_topic`` stands for the topic source, and ``device`` or ``channel`` for the microphone.
    With none of those, the source is the file ``sample``.
    """
    plan = plan_launch(arguments)
    in_file: set[str] = set()
    if plan.params_file and "source" not in arguments:
        # Imported late, as it is slow and seldom needed.
        from affect_sensing.ros.parameters.files import read_sections

        node = "/" + f"{plan.namespace}/audio_capture".lstrip("/")
        sections = read_sections("--params-file", str(plan.params_file))
        in_file = {name for section in sections if section.matches(node) for name in section.names}
    if "source" in {*arguments, *in_file}:
        return {**arguments}
    # An argument overrides the file.
    named = {"device", "audio_topic"} & set(arguments) or {*arguments, *in_file}
    if {"device", "audio_topic"} <= named:
        raise AffectError(
            "device and audio_topic are both set. Add source:=microphone or source:=topic"
        )
    if "audio_topic" in named:
        return {**arguments, "source": "topic"}
    return {**arguments, "source": "microphone" if named & {"device", "channel"} else sample}
