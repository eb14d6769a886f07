"""The nodes' names, the launch arguments, and the processes that those ask for.

The ``ros2`` command imports this, perhaps outside the nodes' environment, so it needs no library.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError, unknown

NODES = (
    "audio_capture",
    "turn_detector",
    "feature_extractor",
    "affect_estimator",
    "affect_interpreter",
)
COMPOSED = "affect_nodes"

# Each argument's default and meaning.
ARGUMENTS = {
    "source": ("microphone", "microphone, topic, voices, an audio file, or a source plugin's name"),
    "device": ("", "Part of a microphone's name. Empty for the system default"),
    "audio_topic": ("audio/audio_stamped", "What source:=topic reads"),
    "channel": ("auto", "A channel's number, mix, or auto: the voice's side, or an array's first"),
    "model": ("default", "A shipped model's name or a model's folder"),
    "step": ("0", "Seconds between estimates, down to 0.25. 0 for the model's own, which is 1"),
    "speakers": ("off", "off, auto or a plugin's name: tell people apart by their voices"),
    "transcript_topic": ("", "A speech recogniser's topic, or /humans/voices/*/speech"),
    "text_model": ("default", "What rates the words: a plugin's name or a text model's folder"),
    "composed": ("true", "true: one process. false: a process for each node, joined by topics"),
    "publish_audio": ("false", "Also publish the audio while composed"),
    "autostart": ("true", "false: the nodes wait for a lifecycle manager"),
    "params_file": ("", "A parameter file. Arguments that are given override it"),
    "namespace": ("", "The namespace of the nodes and their topics"),
    "use_sim_time": ("false", "Take the time from /clock"),
}
NOT_PARAMETERS = ("composed", "params_file", "namespace")
TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class LaunchPlan:
    """The executables to start, their namespace, and the words before and after ``--ros-args``."""

    executables: tuple[str, ...]
    namespace: str
    options: list[str]
    ros_options: list[str]


def plan_launch(given: Mapping[str, str]) -> LaunchPlan:
    """Check the launch arguments that were given, and turn them into a plan.

    Only those become parameters, so that an argument's default never hides a file's value.
    """
    for name, text in given.items():
        if ARGUMENTS[name][0] in ("true", "false") and text.lower() not in TRUTH:
            raise AffectError(f"{name} should be true or false, not '{text}'")
    path = Path(given["params_file"]).expanduser() if given.get("params_file") else None
    if path and not path.is_file():
        raise AffectError(f"params_file: {path} is not a file")
    # Not as ROS parameters: those are read as YAML, which mangles a name like "take #2.wav".
    settings = [f"--set={name}={given[name]}" for name in given if name not in NOT_PARAMETERS]
    return LaunchPlan(
        executables=(COMPOSED,) if TRUTH[given.get("composed", "true").lower()] else NODES,
        namespace=parse_namespace(given.get("namespace", "")),
        options=["--follow-parent", *settings],
        ros_options=["--params-file", str(path.resolve())] if path else [],
    )


def parse_arguments(words: Iterable[str]) -> dict[str, str]:
    """Read ``name:=value`` words, of which the later wins."""
    given = {}
    for word in words:
        name, separator, value = word.partition(":=")
        if not separator:
            raise AffectError(f"'{word}' should be name:=value. Names: {', '.join(ARGUMENTS)}")
        if name not in ARGUMENTS:
            raise AffectError(unknown("launch argument", name, ARGUMENTS))
        given[name] = value
    return given


def parse_namespace(text: str) -> str:
    """Check a namespace as a user typed it, and return it without a slash at its end."""
    namespace = text.rstrip("/")
    if namespace and not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise AffectError(
            f"the namespace '{namespace}' should be names of letters, digits and underscores, "
            "joined by / and not starting with a digit"
        )
    return namespace
