"""The monitor's screen, at whatever size the terminal has."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from affect_sensing.cli.monitor import gauges
from affect_sensing.cli.monitor.diagnosis import diagnose, why_no_level
from affect_sensing.cli.monitor.people import Person
from affect_sensing.cli.monitor.state import ERROR, OK, WARN, MonitorState, VoiceState
from affect_sensing.stream import DIMENSIONS, Dimension, Summary
from affect_sensing.support.display import NO_ID, POLES, label_text
from affect_sensing.support.escaping import printable, shortened

LEGEND = (
    "spread: how much listeners would differ. * derived: no listener rated it.",
    "confidence: the chance that their mean lies within 0.25 of the value.",
)
HEADLINE_STYLES = {OK: "bold green", WARN: "bold yellow", ERROR: "bold red"}
NAME_WIDTH = len("expectation* ")
NUMBERS_HEADING = " value spread  conf"
MIN_GAUGE, POLES_WIDTH, MAX_GAUGE = 7, 21, 61
MIN_HISTORY = 10
MAX_NAME = 24
MAX_OTHER_VOICES = MAX_PEOPLE = 8
LAST_TURN_WIDTH = len("9999: surprised 100% ")
WORDS_HEADING = "words  overall*  "
# After so many seconds, a reading is drawn faint: it no longer says how anyone sounds.
FADE_SECONDS = 5.0


@dataclass(frozen=True)
class ColumnWidths:
    """The columns after the names. One that does not fit has width 0."""

    gauge: int
    numbers: int
    history: int

    @classmethod
    def within(cls, width: int) -> "ColumnWidths":
        numbers = len(NUMBERS_HEADING)
        left = width - NAME_WIDTH - numbers
        if left < 0:  # A number that is cut short would mislead.
            return cls(0, len(" value") if width >= NAME_WIDTH + len(" value") else 0, 0)
        has_history = left >= POLES_WIDTH + MIN_HISTORY + 2
        gauge = min(MAX_GAUGE, max(POLES_WIDTH, left * 5 // 9) if has_history else left)
        gauge -= 1 - gauge % 2  # Odd, so that zero has a place of its own.
        return cls(gauge * (gauge >= MIN_GAUGE), numbers, (left - gauge - 2) * has_history)


@dataclass(frozen=True)
class Screen:
    """A rich renderable. What matters least is left out first as the terminal shrinks."""

    state: MonitorState

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, height = options.max_width, options.height or options.size.height
        glyphs = gauges.ASCII if options.ascii_only else gauges.UNICODE
        state, widths = self.state, ColumnWidths.within(width)
        diagnosis = diagnose(state)
        headline = Text(printable(diagnosis.headline), HEADLINE_STYLES[diagnosis.level])
        room = height

        def fit(*lines: Text, partly: bool = False) -> list[Text]:
            nonlocal room
            taken = list(lines[:room]) if partly or len(lines) <= room else []
            room -= len(taken)
            return taken

        paragraphs = filter(None, [diagnosis.advice, *diagnosis.commands])
        advice = [line for p in paragraphs for line in Text(printable(p)).wrap(console, width)]
        status = fit(*headline.wrap(console, width), partly=True)
        # Under an error the gauges stand still, and what to do matters more.
        status += fit(*advice, partly=True) if diagnosis.level == ERROR else []
        rows = fit(*(_dimension(state, n, widths, glyphs, 1)[0] for n in DIMENSIONS), partly=True)
        top = (_input(state, widths, glyphs), _turn(state))
        input_and_turn = fit(*(line.wrap(console, width)[0] for line in top), partly=True)
        status += fit(*advice) if diagnosis.level < ERROR else []
        heading = fit(_heading(widths))
        others = [voice for voice in reversed(state.voices.values()) if voice is not state.shown]
        known = list(state.people.by_name().values())
        spare = room - bool(others) - (min(len(known), 2) + 1 if known else 0)
        if widths.gauge and len(rows) == len(DIMENSIONS) and spare > len(rows):
            room -= len(rows)
            rows = [row for n in DIMENSIONS for row in _dimension(state, n, widths, glyphs, 2)]
        least = min(2, room - 1 - bool(others))
        people = fit(*_people(state, known, min(max(0, least, room - 7 - len(others)), MAX_PEOPLE)))
        voices = fit(*_other_voices(others, min(max(1, room - 6), MAX_OTHER_VOICES), width))
        title = fit(_title(state))
        legend = fit(*(Text(line, "dim") for line in LEGEND)) if width >= len(LEGEND[0]) else []
        rows = heading + rows
        for part in (status, people, voices, legend, rows):
            part[:0] = fit(Text()) if part else []
        for line in (*title, *input_and_turn, *rows, *people, *voices, *legend, *status):
            line.truncate(width, overflow="crop")
            yield line


def _title(state: MonitorState) -> Text:
    model = state.value("model")
    about = f"  domain {state.domain}" + (f"  model {_short(model)}" if model else "")
    return Text.assemble((state.topic, "bold"), about)


def _input(state: MonitorState, widths: ColumnWidths, glyphs: gauges.Glyphs) -> Text:
    reason = why_no_level(state)
    level_db = gauges.FLOOR_DB if reason else float(state.value("level_db"))
    line = Text("input".ljust(NAME_WIDTH)) + gauges.level_bar(level_db, widths.gauge, glyphs)
    line += f" {reason}" if reason else f" {level_db:.0f} dBFS"
    if source := state.value("source") * bool(widths.history):
        line.append(f"  source {_short(source.rpartition('/')[2])}", "dim")
    return line


def _turn(state: MonitorState) -> Text:
    line, voice = Text("turn".ljust(NAME_WIDTH)), state.shown
    if voice is None:
        return line + "none yet"
    name = voice.name or state.people.speaker_of(voice.turn_id, voice.end_ns)
    line += f"{voice.turn_id}" + (f" of {_short(name)}: " if name else ": ")
    if voice.speaking:
        so_far = f", {voice.seconds:.0f} s so far" if voice.seconds else ""
        return line.append(f"speaking{so_far}", "bold")
    if voice.is_cut_off:
        return line + "cut off"
    # Without estimates it is the kept message, which may be of any age.
    when = f"{_span(state.now - voice.heard_at)} ago" if voice.history else "earlier"
    return line + f"ended {when}" + f" ({voice.seconds:.1f} s long)" * bool(voice.seconds)


def _heading(widths: ColumnWidths) -> Text:
    half = widths.gauge // 2
    scale = f"{'-1':<{half}}0{'+1':>{half}}" if half else ""
    history = "history".rjust(widths.history + 2) if widths.history else ""
    return Text(" " * NAME_WIDTH + scale + NUMBERS_HEADING[: widths.numbers] + history, "dim")


def _dimension(
    state: MonitorState, name: str, widths: ColumnWidths, glyphs: gauges.Glyphs, height: int
) -> list[Text]:
    """The dimension's row, and at a height of 2 another with the names of its ends."""
    voice = state.shown or VoiceState("")
    dimension = voice.reading[name] if voice.reading else Dimension()
    is_current = voice.speaking or (voice.history and state.now - voice.heard_at < FADE_SECONDS)
    colour = "magenta" if dimension.derived else "cyan"
    style = colour if is_current else f"dim {colour}"
    first = Text((name + "*" * dimension.derived).ljust(NAME_WIDTH))
    if voice.reading and not math.isfinite(dimension.value):
        words = "not learned by this model" if widths.gauge else "not learned"
        return [first.append(words, "dim"), Text()][:height]
    if widths.gauge:
        first += gauges.gauge(dimension, widths.gauge, glyphs, style)
    first.append(_numbers(dimension, glyphs)[: widths.numbers], "" if is_current else "dim")
    low, high = POLES[name] if widths.gauge >= POLES_WIDTH else ("", "")
    poles = " " * NAME_WIDTH + low + high.rjust(widths.gauge - len(low)) + " " * widths.numbers
    lines = [first, Text.assemble((poles, "dim"))][:height]
    if widths.history:
        values = [reading[name].value if reading else math.nan for reading in voice.history]
        for line, row in zip(lines, gauges.trace(values, height, glyphs), strict=True):
            line.append(row[-widths.history :].rjust(widths.history + 2), style)
    return lines


def _numbers(dimension: Dimension, glyphs: gauges.Glyphs) -> str:
    if not math.isfinite(dimension.value):
        return f"{'-':>6}{'-':>7}{'-':>6}"
    has_spread = math.isfinite(dimension.spread)
    spread = f"{glyphs.plus_minus}{dimension.spread:.2f}" if has_spread else "-"
    return f"{dimension.value:+6.2f}{spread:>7}{dimension.confidence:6.0%}"


def _other_voices(voices: list[VoiceState], room: int, width: int) -> Iterator[Text]:
    """A line for each, or for those who are speaking and the latest. In order, so none jumps."""
    voices = sorted(voices, key=lambda voice: not voice.speaking)
    count = len(voices) if len(voices) <= room else room - 1
    for voice in sorted(voices[:count], key=lambda voice: voice.name):
        line = Text(_short(voice.name or NO_ID, NAME_WIDTH - 1), "" if voice.speaking else "dim")
        line.truncate(NAME_WIDTH - 1, overflow="crop", pad=True)
        line += " speaking" if voice.speaking else " quiet   "
        for name, dimension in (voice.reading or {}).items():
            value = f"{dimension.value:+.2f}" if math.isfinite(dimension.value) else "-"
            cell = f"  {name[:3] + '*' * dimension.derived:<4}{value:>5}"
            if line.cell_len + len(cell) <= width:
                line += cell
        yield line
    if rest := len(voices) - count:
        yield Text(f"and {rest} more voices. Choose one with --voice", "dim")


def _people(state: MonitorState, people: list[Person], room: int) -> Iterator[Text]:
    """A heading, and a line for each, or for those who matter most. In order, so none jumps."""
    people = sorted(people, key=lambda p: (p.name != state.only_voice, not p.moods, -p.heard_at))
    shown = sorted(people[:room], key=lambda person: person.name)
    words_heading = WORDS_HEADING * bool(state.value("transcripts"))
    if shown:
        rest = f"  ({len(people) - room} more not shown)" if people[room:] else ""
        heading = f"{'speaker':<{NAME_WIDTH}}{'last turn':<{LAST_TURN_WIDTH}}{words_heading}mood"
        yield Text(heading + rest, "dim")
    for person in shown:
        line = Text(_short(person.name or NO_ID, NAME_WIDTH - 1))
        line.truncate(NAME_WIDTH - 1, overflow="crop", pad=True)
        turn = person.last_turn
        label = f" {turn.turn_id}: {label_text(turn)}" if turn else " -"
        is_current = state.now - person.heard_at < FADE_SECONDS
        words = _words(turn).ljust(len(words_heading)) if words_heading else ""
        line.append(f"{label:<{LAST_TURN_WIDTH}} {words}", "" if is_current else "dim")
        moods = [f"{mood} for {_span(state.now - since)}" for mood, since in person.moods.items()]
        yield line.append(", ".join(moods) or "-", "bold" if moods else "dim")


def _words(turn: Summary | None) -> str:
    """The valence of the words, and of voice and words together."""
    if turn is None or math.isnan(turn.words_valence.value):
        return "-"
    return f"{turn.words_valence.value:+.2f}  {turn.overall_valence.value:+.2f}"


def _short(text: str, limit: int = MAX_NAME) -> str:
    return shortened(text, limit)


def _span(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
