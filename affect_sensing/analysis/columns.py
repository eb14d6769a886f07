"""The columns of each kind of table."""

from collections.abc import Sequence
from dataclasses import fields

from affect_sensing.analysis.origin import Origin
from affect_sensing.analysis.stretches import DIMENSION_COLUMNS, FIELDS, LABELS, SUMMARY_COLUMNS
from affect_sensing.stream import DIMENSIONS, SUMMARY_DIMENSIONS

MEASURES = (*DIMENSIONS, *SUMMARY_DIMENSIONS)
SHARE_COLUMNS = tuple(f"share_{label}" for label in LABELS)
ORIGIN_COLUMNS = tuple(field.name for field in fields(Origin))


def _totals(*suffixes: str) -> tuple[str, ...]:
    means = (name + suffix for name in MEASURES for suffix in suffixes)
    return "speaking_time", "turns", *means, *SHARE_COLUMNS


COLUMNS = {
    "estimate": ("turn_id", "segment_index", "start", "end", "end_of_turn", *DIMENSION_COLUMNS),
    "turn": ("turn_id", "start", "end", *DIMENSION_COLUMNS, *SUMMARY_COLUMNS),
    "mood": ("mood", "start", "end", "strength", *DIMENSION_COLUMNS),
    "file": ("start", "end", *DIMENSION_COLUMNS),
    "speaker": ("start", "end", *_totals("", "_sd", *filter(None, FIELDS))),
    "group": ("speakers", *_totals("", "_sd", "_low", "_high", "_derived")),
}
TAKEN = frozenset({"file", "speaker", *ORIGIN_COLUMNS}.union(*COLUMNS.values()))


def columns_for(per: str, has_speakers: bool, own: Sequence[str], by: Sequence[str]) -> list[str]:
    """``own`` are the user's columns. Where programs may count columns, they come after ours."""
    if per == "group":
        return [*by, *COLUMNS[per], *ORIGIN_COLUMNS]
    if per == "speaker":
        return ["file", "speaker", *own, *COLUMNS[per], *ORIGIN_COLUMNS]
    speaker = ["speaker"] * (has_speakers and per != "file")
    return ["file", *speaker, *COLUMNS[per], *own, *ORIGIN_COLUMNS]


def own_name(heading: str) -> str:
    """What a user's column is called in a table of results."""
    return f"user_{heading}" if heading.lower() in TAKEN else heading
