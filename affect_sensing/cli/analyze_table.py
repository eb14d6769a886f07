"""Shows the results of ``analyze`` to a person at a terminal."""

import math
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from affect_sensing.analysis.columns import MEASURES
from affect_sensing.analysis.results import Found, Results
from affect_sensing.analysis.stretches import Stretch
from affect_sensing.cli.output import write_table
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support import display
from affect_sensing.support.escaping import printable

LEGENDS = {
    "speaker": "Mean from -1 to 1, then the standard deviation over turns.",
    "group": "Mean over speakers from -1 to 1, then its 95% interval.",
}


def show_results(results: Results, stretches: Iterable[Found], per: str) -> None:
    heading = f"By {results.origin}."
    if per in LEGENDS:
        rows = list(results.rows(stretches))
        print(f"{heading}\n{LEGENDS[per]} * is derived: no listener rated it.")
        _show_totals(rows, results.columns, per)
    else:
        _show_stretches(stretches, heading, "no mood" if per == "mood" else "no speech")


def _show_totals(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], per: str) -> None:
    names = columns[: columns.index("start") if per == "speaker" else columns.index("speakers") + 1]
    has_words = any(not math.isnan(row.get("words_valence", math.nan)) for row in rows)
    shown = MEASURES if has_words else DIMENSIONS
    stars = ("*" * any(row.get(f"{name}_derived") for row in rows) for name in shown)
    write_table(
        [*names, "seconds", "turns", *map(str.__add__, shown, stars)],
        [
            [
                *(str(row.get(name, "-")) for name in names),
                f"{row['speaking_time']:.1f}",
                str(row["turns"]),
                *(_total(row, name) for name in shown),
            ]
            for row in rows
        ],
    )


def _total(row: Mapping[str, Any], name: str) -> str:
    mean, deviation = row.get(name, math.nan), row.get(f"{name}_sd", math.nan)
    if math.isnan(deviation):
        return "-" if math.isnan(mean) else f"{mean:+.2f}"
    if f"{name}_low" in row:
        return f"{mean:+.2f} ({row[f'{name}_low']:+.2f}, {row[f'{name}_high']:+.2f})"
    return f"{mean:+.2f} ({deviation:.2f})"


def _show_stretches(stretches: Iterable[Found], heading: str, nothing: str) -> None:
    shown, speaker, cells = None, "", ""
    for job, stretch in stretches:
        if stretch is None:
            print(f"{printable(job.name)}: {nothing}")
            continue
        if job.name != shown:
            print(f"{display.LEGEND}\n{heading}" if shown is None else "")
            print(f"{printable(job.name)}\n{display.heading(stretch.reading)}")
            shown, speaker, cells = job.name, "", ""
        own = ", ".join(f"{name}: {text}" for name, text in stretch.columns.items() if text)
        if stretch.speaker != speaker:
            print(f"{printable(stretch.speaker) or 'Somebody unknown'}:")
        if own and own != cells:
            print(textwrap.fill(printable(f"({own})"), 80))
        speaker, cells = stretch.speaker, own
        _show_stretch(stretch)


def _show_stretch(stretch: Stretch) -> None:
    turn = str(stretch.turn_id) if stretch.turn_id is not None else "" if stretch.mood else "all"
    print(display.line(turn, stretch.start, stretch.end, stretch.reading))
    words = f"Sounds {stretch.mood}." if stretch.mood else stretch.description
    if words:
        print(textwrap.indent(textwrap.fill(words, 76), "    "))
    said, overall = stretch.words_valence, stretch.overall_valence
    if said and overall and not math.isnan(said.value):
        print(f"    {display.words_line(said, overall)}")
    sys.stdout.flush()
