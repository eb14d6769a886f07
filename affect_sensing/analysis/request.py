"""What a user asks of ``analyze`` or ``Analyzer.analyze``, and which wishes go together."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from affect_sensing.analysis.columns import COLUMNS
from affect_sensing.conversation.voices.stage import OFF
from affect_sensing.errors import AffectError, unknown

TIER_SUFFIXES = {"textgrid": ".TextGrid", "eaf": ".eaf"}
SUFFIXES = {"csv": ".csv", "jsonl": ".jsonl", **TIER_SUFFIXES}
"""The formats in which results can be saved."""
PLACES = ("segments", "conditions", "transcript", "output", "plot", "ratings")
"""The fields of a request that name a file or a folder."""


def as_path(path: str | os.PathLike[str] | None) -> Path | None:
    return Path(os.path.expanduser(path)) if path else None  # noqa: PTH111


class UsageError(AffectError):
    """Options that do not go together."""


@dataclass(frozen=True)
class Request:
    """As the arguments of ``Analyzer.analyze``. ``per`` and ``output_format`` may be left open."""

    paths: Sequence[str] = ()
    per: str | None = None
    by: Sequence[str] = ()
    speakers: str | os.PathLike[str] | None = None
    segments: Path | None = None
    conditions: Path | None = None
    transcript: Path | None = None
    transcript_topic: str | None = None
    topic: str | None = None
    audio_format: str | None = None
    mute: bool = True
    output: Path | None = None
    output_format: str | None = None
    overwrite: bool = False
    plot: Path | None = None
    plot_dimensions: str | Sequence[str] | None = None
    plot_range: str | Sequence[float] | None = None
    plot_size: str | None = None
    plot_fit: bool = False
    ratings: Path | None = None
    scale: str | dict[str, str] | None = None

    @classmethod
    def of(cls, paths: Iterable[str | os.PathLike[str]], arguments: Mapping[str, Any]) -> "Request":
        """From those of a call's arguments that are named as the fields. It expands ~."""
        given = {each.name: arguments[each.name] for each in fields(cls) if each.name in arguments}
        given["paths"] = [os.path.expanduser(path) for path in paths]  # noqa: PTH111
        for name in (*PLACES, "speakers"):
            if not isinstance(value := given.get(name), str | os.PathLike | None):
                raise AffectError(f"{name} should be a path, not {type(value).__name__}")
        given |= {name: as_path(given[name]) for name in PLACES if name in given}
        if isinstance(given.get("by"), str):
            given["by"] = [given["by"]]
        return cls(**given)

    @property
    def form(self) -> str:
        """The format, which the output's suffix gives if the user did not."""
        suffix = self.output.suffix.lower() if self.output else ""
        by_suffix = (name for name, own in SUFFIXES.items() if own.lower() == suffix)
        return self.output_format or next(by_suffix, "table")

    @property
    def unit(self) -> str:
        """What a row stands for."""
        usual = "turn" if self.form in TIER_SUFFIXES else "group" if self.by else "estimate"
        return self.per or usual

    @property
    def inputs(self) -> list[Path]:
        """The files, other than recordings, that no output may replace."""
        return [*filter(None, (self.segments, self.conditions, self.transcript, self.ratings))]

    def check(self) -> None:
        if self.unit not in COLUMNS:
            raise AffectError(unknown("per", str(self.unit), COLUMNS))
        if self.form not in ("table", *SUFFIXES):
            raise AffectError(unknown("format", str(self.form), SUFFIXES))
        if fault := next((text for is_so, text in self._faults() if is_so), None):
            raise UsageError(fault)

    def _faults(self) -> list[tuple[object, str]]:
        suffix = self.output.suffix.lower() if self.output else ""
        looks = self.plot_dimensions or self.plot_size or self.plot_fit
        hint = " They go before --plot, which takes the next word as its place." * bool(self.plot)
        return [
            (
                not (self.paths or self.segments),
                f"Give audio files, bags or folders, or --segments.{hint}",
            ),
            (
                self.transcript and self.transcript_topic not in (None, OFF),
                "--transcript and --transcript-topic both give words, so give one.",
            ),
            (
                self.output and self.output_format == "table",
                "--format table is for the screen. With --output, choose csv or another format.",
            ),
            (
                suffix in (".xlsx", ".xls", ".ods"),
                "Tables are written as CSV, which opens in Excel: give --output a .csv name.",
            ),
            (
                self.output and self.form == "table",
                f"--output needs --format, or a name that ends in {', '.join(SUFFIXES.values())}.",
            ),
            (
                suffix in {each.lower() for name, each in SUFFIXES.items() if name != self.form},
                f"--format {self.form} does not go with an --output that ends in {suffix}.",
            ),
            (
                self.form in TIER_SUFFIXES and self.unit not in ("estimate", "turn", "mood"),
                f"--format {self.form} marks times, so it takes --per turn, estimate or mood.",
            ),
            (
                self.by and self.unit not in ("speaker", "group"),
                "--by goes with --per group or --per speaker, in a table.",
            ),
            (self.unit == "group" and not self.by, "--per group needs --by and a column's name."),
            (
                (looks or self.plot_range or self.ratings) and not self.plot,
                "--ratings and the options that start with --plot- are for a figure. Add --plot.",
            ),
            (
                self.by and (self.plot_range or self.ratings),
                "With --by, the figure compares groups, so it takes no --plot-range or --ratings.",
            ),
            (self.scale and not self.ratings, "--scale is that of --ratings, so give both."),
        ]
