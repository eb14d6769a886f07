"""The codes by which programs recognise a fault on /diagnostics."""

import enum


class Fault(str, enum.Enum):
    """Among faults of one level, the one that is listed first is shown."""

    TRANSITION_FAILED = "transition_failed"
    SOURCE_FAILED = "source_failed"
    PLUGIN_FAILED = "plugin_failed"
    NO_AUDIO = "no_audio"
    BAD_INPUT = "bad_input"
    DUPLICATE = "duplicate"
    NOT_CONNECTED = "not_connected"
    DROPPED_AUDIO = "dropped_audio"
    LOST_AUDIO = "lost_audio"
    SILENT_INPUT = "silent_input"
    CLIPPING = "clipping"
