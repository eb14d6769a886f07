"""Writes a recording's results for Praat and ELAN, with a tier for each speaker."""

import math
import mimetypes
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pympi import Eaf, Elan, TextGrid

from affect_sensing.analysis.origin import Origin
from affect_sensing.analysis.speakers.formats import ANNOTATOR, NOBODY, OVERLAP
from affect_sensing.analysis.stretches import Stretch
from affect_sensing.analysis.targets import TIERS_MARK
from affect_sensing.support.escaping import printable
from affect_sensing.support.outputs import SEAL, sealed

MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4"}


@dataclass
class _Tier:
    name: str
    speaker: str
    intervals: list[tuple[int, int, str]] = field(default_factory=list)
    """The start and the end in milliseconds, and the text."""


def to_textgrid(stretches: Iterable[Stretch], duration: float, origin: Origin) -> str:
    """A TextGrid in Praat's long text format, for a recording of so many seconds."""
    tiers = _tiers(stretches)
    last = max((tier.intervals[-1][1] for tier in tiers if tier.intervals), default=1)
    grid = TextGrid(xmax=max(round(duration * 1000), last) / 1000)
    for tier in tiers:
        written = grid.add_tier(tier.name.replace('"', '""'))  # pympi quotes only the texts.
        for start, end, text in tier.intervals:
            written.add_interval(start / 1000, end / 1000, text, check=False)
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as file:
        grid.to_file(file.name)
        # Other programs count a TextGrid's lines, so the comment goes on one that they skip.
        return sealed(file.read().replace("item []:", f"item []: ! {SEAL} Made by {origin}", 1))


def to_eaf(stretches: Iterable[Stretch], media: Path | None, folder: Path, origin: Origin) -> str:
    """An ELAN file that links to ``media``, and will lie in ``folder``."""
    eaf = Eaf(author=ANNOTATOR)
    eaf.header = {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
    eaf.remove_tier("default")
    if media:
        is_video = (mimetypes.guess_type(media)[0] or "").startswith("video")
        kind = MEDIA_TYPES.get(media.suffix.lower(), "video/*" if is_video else "audio/*")
        relative = os.path.relpath(media, folder)
        relative = relative if relative.startswith("../") else f"./{relative}"
        eaf.add_linked_file(printable(f"file://{media.resolve()}"), printable(relative), kind)
    tiers = _tiers(stretches)
    for tier in tiers:
        eaf.add_tier(tier.name, part=tier.speaker, ann=ANNOTATOR)
    for interval, name in sorted((each, tier.name) for tier in tiers for each in tier.intervals):
        eaf.add_annotation(name, *interval)
    eaf.properties = [("lastUsedAnnotationId", eaf.maxaid), ("made_by", str(origin))]
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {TIERS_MARK}, {SEAL} -->'
    return sealed(f"{head}\n{Elan.to_string(eaf)}")


def _tiers(stretches: Iterable[Stretch]) -> list[_Tier]:
    """No tier can hold an overlap, so a speaker whose stretches overlap gets further tiers."""
    by_speaker: dict[str, list[_Tier]] = defaultdict(list)
    earlier_ends: dict[tuple[str, int | None], int] = {}
    for stretch in sorted(stretches, key=lambda each: (each.start, each.end)):
        speaker = printable(stretch.speaker) or NOBODY
        start, end = round(max(0, stretch.start) * 1000), round(stretch.end * 1000)
        if stretch.segment_index is not None:  # An estimate stands for the audio that it adds.
            start = max(start, earlier_ends.get((speaker, stretch.turn_id), 0))
            earlier_ends[speaker, stretch.turn_id] = end
        if start >= end:
            continue
        own = by_speaker[speaker]
        tier = next((tier for tier in own if tier.intervals[-1][1] <= start), None)
        if not tier:
            own.append(tier := _Tier(speaker + f"{OVERLAP}{len(own)}" * bool(own), speaker))
        tier.intervals.append((start, end, _text(stretch)))
    return [tier for own in by_speaker.values() for tier in own] or [_Tier(NOBODY, NOBODY)]


def _text(stretch: Stretch) -> str:
    """Such as ``angry activation=+0.42 ...``, where an unknown value is ``?``."""
    values = (
        f"{name}={'?' if math.isnan(each.value) else f'{each.value:+.2f}'}"
        for name, each in stretch.reading.items()
    )
    return " ".join(filter(None, [stretch.mood or stretch.label, *values]))
