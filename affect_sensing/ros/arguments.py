"""The launch arguments and the processes that they ask for.

The ``ros2`` command imports this, perhaps outside the nodes' environment, so it needs no library.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError, unknown

NODES = ("audio_capture", "turn_detector", "feature_extractor", "affect_estimator")
COMPOSED = "affect_nodes"

# Each argument's default and meaning.
ARGUMENTS = {
    "source": ("microphone", "microphone, topic, voices, an audio file, or a source plugin's name"),
    "device": ("", "Part of a microphone's name. Empty for the system default"),
    "audio_topic": ("audio/audio_stamped", "What source:=topic reads"),
    "channel": ("auto", "A channel's number, mix, or auto: mix stereo, take an array's channel 0"),
    "model": ("default", "A shipped model's name or a model's folder"),
    "step": ("0", "Seconds between estimates, down to 0.25. 0 for the model's own, which is 1"),
    "composed": ("true", "true: one process. false: four processes joined by topics"),
    "publish_audio": ("false", "Also publish the audio while composed"),
    "autostart": ("true", "false: the nodes wait for a lifecycle manager"),
    "params_file": ("", "A parameter file. Arguments that are given override it"),
    "namespace": ("", "The namespace of the nodes and their topics"),
    "use_sim_time": ("false", "Take the time from /clock"),
}
SWITCHES = ("autostart", "composed", "publish_audio", "use_sim_time")
NOT_PARAMETERS = ("composed", "params_file", "namespace")
TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Plan:
    executables: tuple[str, ...]
    namespace: str
    options: list[str]
    """What each executable is given before ``--ros-args``."""
    ros_options: list[str]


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


def plan(given: Mapping[str, str]) -> Plan:
    """Only the arguments that were given become parameters, so defaults never hide a file's."""
    for name in SWITCHES:
        if given.get(name, "true").lower() not in TRUTH:
            raise AffectError(f"{name} should be true or false, not '{given[name]}'")
    namespace = given.get("namespace", "").rstrip("/")
    if namespace and not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise AffectError(
            f"the namespace '{namespace}' should be names of letters, digits and underscores, "
            "joined by / and not starting with a digit"
        )
    ros_options = []
    if params_file := given.get("params_file"):
        path = Path(params_file).expanduser()
        if not path.is_file():
            raise AffectError(f"params_file: {path} is not a file")
        ros_options += ["--params-file", str(path.resolve())]
    return Plan(
        executables=(COMPOSED,) if TRUTH[given.get("composed", "true").lower()] else NODES,
        namespace=namespace,
        # Not as ROS parameters: those are read as YAML, which mangles a name like "take #2.wav".
        options=[
            "--follow-parent",
            *(f"--set={k}={v}" for k, v in given.items() if k not in NOT_PARAMETERS),
        ],
        ros_options=ros_options,
    )
