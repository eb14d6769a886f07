"""Reads who spoke when from RTTM, Praat's TextGrid and ELAN's EAF."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

from affect_sensing.errors import AffectError, first_line, some_of
from affect_sensing.support.text_files import decode
from affect_sensing.turns.speaker_ids import MAX_ID_LENGTH

MAX_BYTES = 64 * 2**20
MAX_SECONDS = 1e7
# A tier's texts can be names only if none has more words than this.
NAME_WORDS = 3
SPEAKER_TIERS = ("speaker", "speakers", "spk", "diarization", "diarisation")
# Praat's To TextGrid (silences) and forced aligners write these, and they name nobody.
SILENCES, SOUNDS = ("silent", "silence", "sil", "sp", "<sil>"), ("", "sounding", "speech")
# The names of our own tiers: for speech without a speaker, and after a name for its further tiers.
NOBODY, OVERLAP = "unknown speaker", " - overlap "
ANNOTATOR = "affect_sensing"
UNNAMED_TIER = re.compile(rf"((speaker|channel)_\d+|{NOBODY})({OVERLAP}\d+)?")
OTHER_RTTM_LINES = (
    *("A/P", "CB", "EDIT", "FILLER", "IP", "LEXEME", "NO_RT_METADATA", "NON-LEX", "NON-SPEECH"),
    *("NOSCORE", "SEGMENT", "SPKR-INFO", "SU"),
)
# Praat reads only quoted texts and numbers that stand alone, so both of its layouts are the same.
PRAAT_TOKEN = re.compile(r'"((?:[^"]|"")*)"|(?<!\S)([-+]?\.?\d[\d.,eE+-]*)(?!\S)|![^\r\n]*')


@dataclass(frozen=True, order=True)
class Mark:
    """A stretch of one person's speech, in seconds into the recording."""

    start: float
    end: float
    speaker: str


@dataclass(frozen=True)
class SpeakerFile:
    """The marks by the name of their recording, which is "" where the file gives none."""

    path: Path
    marks: dict[str, list[Mark]]
    media: dict[str, float] = field(default_factory=dict)
    """The recordings that an EAF file links to, and the second of each at which its times start."""
    note: str = ""
    """Where the speakers' names were found, if the format leaves a choice."""


@dataclass(frozen=True)
class _Tier:
    name: str
    marks: list[Mark]
    """With each one's text as its speaker."""
    is_person: bool = False


def read_speaker_file(path: Path) -> SpeakerFile:
    """The format is known by the content."""
    text = decode(path, MAX_BYTES)[0].lstrip("\ufeff \t\r\n")
    try:
        if text.startswith("ooBinaryFile"):
            raise ValueError("a binary TextGrid. In Praat, save it as a text file")
        read = _eaf if text[:1] == "<" else _textgrid if "ooTextFile" in text[:60] else _rttm
        found = read(path, text)
        names = {mark.speaker for marks in found.marks.values() for mark in marks}
        if not names:
            raise ValueError("it marks no speech. It should be RTTM, a TextGrid or EAF")
        if len(longest := max(names, key=len)) > MAX_ID_LENGTH:
            raise ValueError(f"the name {longest!r:.30}... is over {MAX_ID_LENGTH} characters")
    except ValueError as error:
        raise AffectError(f"{path}: {error}") from None
    return found


def _seconds(text: str, where: str) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"{where}: {text!r:.30} should be seconds from 0 to {MAX_SECONDS:,.0f}")
    return seconds


def _rttm(path: Path, text: str) -> SpeakerFile:
    marks = defaultdict(list)
    for number, line in enumerate(text.splitlines(), 1):
        words, where = line.split(), f"line {number}"
        if not words or words[0][0] in ";#" or words[0].upper() in OTHER_RTTM_LINES:
            continue
        if words[0].upper() != "SPEAKER" or len(words) < 8:
            raise ValueError(
                f"not a TextGrid or EAF, and as RTTM {where} should be: "
                "SPEAKER recording 1 start duration <NA> <NA> name <NA> <NA>"
            )
        # Names with spaces are against the format, but common.
        first = words.index("<NA>", 5) - 3 if "<NA>" in words[5:] and len(words) > 10 else 2
        recording = " ".join(words[1:first])
        name = words[first + 5 :]
        name = name[: name.index("<NA>")] if "<NA>" in name[1:] and len(name) > 3 else name[:1]
        start, duration = (_seconds(word, where) for word in words[first + 1 : first + 3])
        speaker = " ".join(name).replace("<NA>", "")
        marks[recording.replace("<NA>", "")].append(Mark(start, start + duration, speaker))
    return SpeakerFile(path, dict(marks))


def _textgrid(path: Path, text: str) -> SpeakerFile:
    tokens = (
        match[2] or match[1].replace('""', '"')
        for match in PRAAT_TOKEN.finditer(text)
        if match.lastindex
    )

    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    def count(word: str) -> int:
        if not word.isdecimal():
            raise ValueError(f"the TextGrid is damaged: {word!r:.30} stands where a count should")
        return int(word)

    tiers = []
    try:
        if (kind := take(2)[1]) != "TextGrid":
            raise ValueError(f"a Praat file of the kind {kind!r:.30}, and no TextGrid")
        for _ in range(count(take(3)[2])):
            kind, name, _, _, size = take(5)
            rows = [take(3 if kind == "IntervalTier" else 2) for _ in range(count(size))]
            if kind == "IntervalTier":
                where = f"tier {name!r:.30}"
                marks = [
                    Mark(_seconds(start, where), _seconds(end, where), words.strip())
                    for start, end, words in rows
                    if words.strip().lower() not in ("", *SILENCES)
                ]
                # A forced aligner gives each speaker two tiers.
                person = re.sub(r" - (words|phones)$", "", name.strip())
                if not name.endswith(" - phones"):
                    tiers.append(_Tier(person, marks, is_person=person != name.strip()))
    except StopIteration:
        raise ValueError("the TextGrid is cut short") from None
    return _from_tiers(path, tiers)


def _eaf(path: Path, text: str) -> SpeakerFile:
    if "<!ENTITY" in text:
        raise ValueError("XML that defines entities, which EAF never does")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {first_line(error)}") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("XML, but not ELAN's EAF")
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}

    def marks_of(tier: ElementTree.Element) -> Iterator[Mark]:
        for each in tier.iter("ALIGNABLE_ANNOTATION"):
            where = f"annotation {each.get('ANNOTATION_ID')!r:.30}"
            bounds = [times.get(each.get(f"TIME_SLOT_REF{side}")) or "" for side in (1, 2)]
            if not all(map(str.isdecimal, bounds)):
                raise ValueError(f"{where} has no time in milliseconds")
            start, end = (_seconds(f"{bound}e-3", where) for bound in bounds)
            yield Mark(start, end, each.findtext("ANNOTATION_VALUE", "").strip())

    tiers = [
        _Tier(person or tier.get("TIER_ID", ""), list(marks_of(tier)), is_person=bool(person))
        for tier in root.iter("TIER")
        if not tier.get("PARENT_REF")
        for person in [_participant(tier)]
    ]
    media = {
        PurePosixPath(url).name: _seconds(each.get("TIME_ORIGIN", "0"), "TIME_ORIGIN") / 1000
        for each in root.iter("MEDIA_DESCRIPTOR")
        if (url := unquote(each.get("MEDIA_URL", "")).replace("\\", "/"))
    }
    return replace(_from_tiers(path, tiers), media=media)


def _participant(tier: ElementTree.Element) -> str:
    """In a file of ours, a user may name a speaker by either the tier's name or its participant."""
    name = tier.get("TIER_ID", "").strip()
    is_named = tier.get("ANNOTATOR") == ANNOTATOR and not UNNAMED_TIER.fullmatch(name)
    return name if is_named else tier.get("PARTICIPANT", "").strip()


def _from_tiers(path: Path, tiers: list[_Tier]) -> SpeakerFile:
    """Either one tier's texts are the speakers, or each tier is a speaker."""
    if [(tier.name, tier.marks) for tier in tiers] == [(NOBODY, [])]:  # We found no speech.
        return SpeakerFile(path, {"": [Mark(0, 0, "")]})
    tiers = [tier for tier in tiers if tier.marks]
    for tier in tiers:
        if backwards := [mark for mark in tier.marks if mark.end < mark.start]:
            raise ValueError(
                f"tier {tier.name!r:.30}: the mark at {backwards[0].start:g} s runs backwards"
            )
    naming = [tier for tier in tiers if tier.name.casefold() in SPEAKER_TIERS]
    if not naming and len(tiers) == 1 and not tiers[0].is_person:
        texts = {mark.speaker.lower() for mark in tiers[0].marks}.difference(SOUNDS)
        naming = tiers if texts and all(len(text.split()) <= NAME_WORDS for text in texts) else []
    if naming:
        note = f"the speakers are the texts on the tier {naming[0].name!r:.60}"
        return SpeakerFile(path, {"": naming[0].marks}, note=note)
    people = [tier for tier in tiers if tier.is_person] or tiers
    marks = [
        Mark(mark.start, mark.end, "" if name == NOBODY else name)
        for tier in people
        for name in [tier.name.partition(OVERLAP)[0]]
        for mark in tier.marks
    ]
    others = [repr(tier.name[:60]) for tier in tiers if people[0].is_person and not tier.is_person]
    but = f", but for those that name no participant: {some_of(others, 3)}" * bool(others)
    return SpeakerFile(path, {"": marks}, note=f"each tier is a speaker{but}")
