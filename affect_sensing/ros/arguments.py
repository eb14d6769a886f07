"""The nodes' names and the launch arguments.

The ``ros2`` command imports this, perhaps outside the nodes' environment, so it needs no library.
"""

import re
from collections.abc import Iterable

from affect_sensing.errors import AffectError, unknown

NODES = ("audio_capture", "turn_detector", "feature_extractor", "affect_estimator")
COMPOSED = "affect_nodes"

# Each argument's default and meaning.
ARGUMENTS = {
    "source": ("microphone", "microphone, topic, voices, an audio file, or a source plugin's name"),
    "device": ("", "Part of a microphone's name. Empty for the system default"),
    "audio_topic": ("audio/audio_stamped", "What source:=topic reads"),
    "channel": ("auto", "A channel's number, mix, or auto: the voice's side, or an array's first"),
    "model": ("default", "A shipped model's name or a model's folder"),
    "step": ("0", "Seconds between estimates, down to 0.25. 0 for the model's own, which is 1"),
    "composed": ("true", "true: one process. false: a process for each node, joined by topics"),
    "publish_audio": ("false", "Also publish the audio while composed"),
    "autostart": ("true", "false: the nodes wait for a lifecycle manager"),
    "params_file": ("", "A parameter file. Arguments that are given override it"),
    "namespace": ("", "The namespace of the nodes and their topics"),
    "use_sim_time": ("false", "Take the time from /clock"),
}
SWITCHES = ("autostart", "composed", "publish_audio", "use_sim_time")
NOT_PARAMETERS = ("composed", "params_file", "namespace")
TRUTH = {"true": True, "1": True, "false": False, "0": False}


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
