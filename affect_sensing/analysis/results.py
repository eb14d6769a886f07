"""Carries out a request: the rows of all recordings, and the files that are written from them."""

import codecs
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from affect_sensing.analysis.batch import BatchAnalysis, Notice
from affect_sensing.analysis.columns import columns_for
from affect_sensing.analysis.jobs import AnalysisJob, Runner, Tiers
from affect_sensing.analysis.own_columns import Cells
from affect_sensing.analysis.planning import Plan
from affect_sensing.analysis.request import TIER_SUFFIXES, Request
from affect_sensing.analysis.stretches import Stretch
from affect_sensing.errors import AffectError, some_of
from affect_sensing.support.files import replacing
from affect_sensing.support.rows import Row, write_csv, write_jsonl

if TYPE_CHECKING:
    from affect_sensing.analysis.groups import Group
    from affect_sensing.analysis.plots.options import PlotJob

Found = tuple[AnalysisJob, Stretch | None]
"""None stands for a recording without speech, or without a mood if those were asked for."""


class Results:
    """The work is done as they are read, once. ``tell`` gets the lines for the user."""

    def __init__(
        self,
        request: Request,
        runner: Runner,
        workers: int | None,
        tell: Callable[[Notice], None],
    ) -> None:
        self._request, self._tell, self.origin = request, tell, runner.origin
        self._plan = plan = Plan(request, runner.options, lambda t: tell(Notice(t)), self._warn)
        self.batch = BatchAnalysis(plan.jobs, runner, workers)
        self.by = plan.by
        self.columns = columns_for(request.unit, plan.has_speakers, [*plan.values], plan.by)
        self.failed: set[str] = set()
        """The recordings that had a fault, and the figure of the groups if it had one."""
        self._groups: list[Group] = []

    def stretches(self) -> Generator[Found, None, None]:
        """Each stretch with its recording's job. Closing it stops the work."""
        totals = []
        with closing(self.batch.results()) as results:
            for job, result in results:
                if isinstance(result, Notice):
                    self.failed |= {job.name} if result.kind == "error" else set()
                    self._tell(result)
                elif isinstance(result, Tiers):
                    with _opened(job.tiers_target) as file:
                        file.write(result.text)
                else:
                    if result and self.by:
                        totals.append((job, result))
                    yield job, result
        if self._request.unit == "group" or self._plan.comparison:
            self._groups = self._find_groups(totals)
        if self._plan.comparison:
            self._compare(self._plan.comparison)

    def rows(self, stretches: Iterable[Found]) -> Iterator[Row]:
        """The rows of the table. A cell that is not known may be missing."""
        per, origin, blank = self._request.unit, asdict(self.origin), set[str]()
        unassigned: dict[str, None] = {}
        for job, stretch in stretches:
            if stretch and per != "group":
                yield {"file": job.name, **stretch.as_row(), **origin}
            elif per in ("file", "speaker"):
                nothing: Row = {"speaking_time": 0.0, "turns": 0, **_known(job.conditions.of(None))}
                yield {"file": job.name, **nothing, **origin}
            if stretch and per == "speaker" and self._plan.has_speakers and not stretch.speaker:
                unassigned[job.name] = None
            if stretch and per == "speaker" and not self.by:
                own = (turn.cells for turn in job.turns if turn.speaker == stretch.speaker)
                blank |= {n for cells in own for n in cells if cells[n] and not stretch.columns[n]}
        if unassigned:
            text = "A row without a speaker holds the speech that was assigned to nobody"
            self._tell(Notice(f"{text}: {some_of(unassigned, 3)}"))
        if blank:
            names = some_of(sorted(blank), 5)
            self._tell(
                Notice(f"Left empty where a speaker's turns differ: {names}. See --by", "advice")
            )
        yield from ({**group.as_row(), **origin} for group in self._groups if per == "group")

    def write(self, rows: Iterable[Row]) -> None:
        """Write the rows in the format that was asked for, to the output or else to stdout."""
        if self._request.form in TIER_SUFFIXES:
            for _ in rows:  # Each recording's tiers are written as it ends.
                pass
            return
        write = write_csv if self._request.form == "csv" else write_jsonl
        with _opened(self._request.output, for_excel=self._request.form == "csv") as file:
            write(file, self.columns, rows)
            if self._request.output and self.failed >= {job.name for job in self._plan.jobs}:
                raise AffectError(
                    f"no recording was read, so {self._request.output} is not written"
                )

    def written(self) -> list[str]:
        """Once all is read, a description of each file or folder that has been written."""
        request, jobs = self._request, [j for j in self._plan.jobs if j.name not in self.failed]
        tiers = {job.tiers_target for job in jobs if job.tiers_target}
        table = {request.output} if request.output and request.form not in TIER_SUFFIXES else set()
        plots = {job.plot.target for job in jobs if job.plot}
        if (figure := self._plan.comparison) and str(figure.target) not in self.failed:
            plots.add(figure.target)
        return [
            str(*paths) if len(paths) == 1 else f"{len(paths):,} {noun} in {place}"
            for paths, noun, place in (
                (tiers | table, "files", request.output),
                (plots, "plots", request.plot),
            )
            if paths
        ]

    def _find_groups(self, totals: Iterable[tuple[AnalysisJob, Stretch]]) -> "list[Group]":
        from affect_sensing.analysis.groups import Speaking, find_groups  # Few runs need them.

        if not self._plan.has_speakers:
            self._warn(
                "each whole recording counts as one speaker's, as nothing says who speaks. "
                "To count people, add --speakers"
            )
        speaking = [Speaking(job.name, job.conditions, total) for job, total in totals]
        groups = find_groups(speaking, self.by, self._plan.values, self._warn)
        if speaking and not groups and self._request.unit == "group":
            raise AffectError(
                f"no speaker has a value of {' and '.join(self.by)}, so there are no groups. "
                "Check that your table names the speakers as the recordings' marks do"
            )
        return groups

    def _compare(self, plot: "PlotJob") -> None:
        from affect_sensing.analysis.plots.comparison import save_comparison  # It is an extra.

        try:
            save_comparison(self._groups, plot.options, plot.target, str(self.origin))
        except AffectError as error:  # The table is still worth having.
            self.failed.add(str(plot.target))
            self._tell(Notice(f"{plot.target}: {error}", "error"))

    def _warn(self, text: str) -> None:
        self._tell(Notice(text, "warning"))


def _known(cells: Cells) -> Cells:
    return {name: text for name, text in cells.items() if text}


@contextmanager
def _opened(path: Path | None, *, for_excel: bool = False) -> Iterator[TextIO]:
    """A file that is written whole or not at all, or else stdout."""
    if not path:
        yield sys.stdout
        return
    with replacing(path) as scratch:
        with scratch.open("w", encoding="utf-8") as file:
            yield file
        # Excel garbles other letters without this mark, but some programs read it as text.
        if for_excel and not (content := scratch.read_bytes()).isascii():
            scratch.write_bytes(codecs.BOM_UTF8 + content)
