"""Finds and reads transcripts that are saved as subtitles. No message quotes their words."""

import html
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from affect_sensing.analysis.namesakes import namesakes_of
from affect_sensing.analysis.transcripts import SUBTITLE_SUFFIXES
from affect_sensing.conversation.words.model import MAX_CHARACTERS, spoken_words
from affect_sensing.errors import AffectError
from affect_sensing.stream import SECOND_NS
from affect_sensing.support.files import files_under
from affect_sensing.support.packages import require_packages
from affect_sensing.support.text_files import decode

# Ten hours of speech with a cue for each word take 5 MB.
MAX_BYTES = 16 * 2**20
# A line that is meant to hold a cue's times, even if it is damaged.
TIMES = re.compile(r"^\s*\d+:\d[\d:.,\s]*-*\s*>|^\s*\d+:\d\d:\d\d[.,]\d*(\s|$)|^[^>]*-->")
TIMES_WIDTH = 100
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z])")
# Such as "Speaker 1: " and "Ann Lee: ", which meeting programs put before the words.
SPEAKER = re.compile(r"^[A-Z][\w.'-]*( [A-Z\d][\w.'-]*){0,3}: ", re.MULTILINE)
LANGUAGE = re.compile(r"\.([a-z]{2,3}([-_]\w{2,4})?|transcript)$")


@dataclass(frozen=True)
class Cue:
    """Words, and when they were said."""

    start_ns: int
    end_ns: int
    text: str = field(repr=False)


def read_cues(path: Path, warn: Callable[[str], None]) -> list[Cue]:
    """An SRT or VTT file's sentences, in the order of time. The format is known by the content."""
    require_packages("a transcript", "webvtt", "chardet")
    import webvtt

    lines = _lines(path)
    timed = [number for number, line in enumerate(lines, 1) if TIMES.search(line[:TIMES_WIDTH])]
    is_vtt = next(filter(None, lines), "").startswith("WEBVTT")
    if not (timed or is_vtt) and any(map(str.strip, lines)):
        raise AffectError(
            f"{path}: neither SRT nor VTT, as no line has times such as "
            "00:00:01,000 --> 00:00:02,500"
        )
    cues: list[Cue] = []
    for number, following in pairwise([*timed, len(lines) + 1]):
        # Cue by cue, as the library passes over a damaged one and would not say where.
        times, *rest = lines[number - 1 : following - 1]
        block = ["WEBVTT", "", times.replace(",", "."), *(rest if is_vtt else _srt_text(rest))]
        try:
            (caption,) = webvtt.WebVTT.from_buffer(block).captions
        except (ValueError, webvtt.errors.MalformedCaptionError):
            fault = "the times should look like 00:00:01,000 --> 00:00:02,500"
            raise AffectError(f"{path}, line {number}: {fault}") from None
        start_ns, end_ns = (
            time.in_milliseconds() * SECOND_NS // 1000
            for time in (caption.start_time, caption.end_time)
        )
        if end_ns < start_ns:
            raise AffectError(f"{path}, line {number}: the cue ends before it starts")
        if sum(map(len, caption.lines)) > MAX_CHARACTERS:
            warn(f"{path}, line {number}: a cue of over {MAX_CHARACTERS:,} characters is left out")
            continue
        text = SPEAKER.sub("", html.unescape(caption.text))
        cues += _sentences(start_ns, end_ns, spoken_words(text))
    return sorted(cues, key=lambda cue: cue.start_ns)


def _lines(path: Path) -> list[str]:
    text, _ = decode(path, MAX_BYTES)
    return [line.lstrip("\ufeff") for line in re.split(r"\r*\n|\r", text)]


def _srt_text(lines: Sequence[str]) -> list[str]:
    """SRT is VTT but for the commas in its times, and the empty lines that its text may have."""
    text = [line for line in lines if line.strip()]
    return text[:-1] if text and text[-1].strip().isdigit() else text


def _sentences(start_ns: int, end_ns: int, text: str) -> Iterator[Cue]:
    """A cue may span a pause, so each sentence gets its share of the time."""
    sentences = SENTENCE_END.split(text) if text else []
    length, done = sum(map(len, sentences)), 0
    for sentence in sentences:
        first_ns = start_ns + (end_ns - start_ns) * done // length
        done += len(sentence)
        yield Cue(first_ns, start_ns + (end_ns - start_ns) * done // length, sentence)


def transcripts_of(place: Path, recordings: Sequence[Path]) -> list[Path | None]:
    """Each recording's transcript: the file ``place``, or its namesake in the folder ``place``.

    For talk.wav, that is talk.srt, talk.wav.srt or talk.en.srt, or the same with .vtt.
    """
    if not os.path.isdir(place):  # noqa: PTH112
        if len(recordings) != 1:
            raise AffectError(
                f"{place} is the transcript of one recording. For several, give a folder "
                "in which each transcript has its recording's name"
            )
        return [place]
    files = [path for path in files_under(place) if path.suffix.lower() in SUBTITLE_SUFFIXES]
    found = namesakes_of(recordings, files, LANGUAGE)
    if not any(found):
        example = f"{recordings[0].absolute().stem}.srt"
        raise AffectError(f"{place} has no transcript with a recording's name, such as {example}")
    return found
