"""Turns a request for figures into jobs."""

from collections.abc import Sequence
from pathlib import Path

from affect_sensing.analysis.files_and_bags import is_bag
from affect_sensing.analysis.plots.options import PlotJob, parse_plot_options
from affect_sensing.analysis.plots.targets import plot_targets
from affect_sensing.analysis.request import Request, UsageError
from affect_sensing.support.packages import require_packages


def plan_plots(
    request: Request, place: Path, recordings: Sequence[Path], inputs: Sequence[Path]
) -> list[PlotJob]:
    """A figure for each recording, or the one that compares groups."""
    options = parse_plot_options(
        request.plot_dimensions, request.plot_range, request.plot_size, request.plot_fit
    )
    if is_bag(place):
        raise UsageError("--plot takes the next word as its place, and that is a bag.")
    require_packages("--plot", "matplotlib")
    if request.by and not options.dimensions:
        raise UsageError("With --by, --plot-dimensions needs one of the five dimensions.")
    drawn = [Path("groups")] if request.by else recordings
    targets = plot_targets(place, drawn, inputs, overwrite=request.overwrite)
    if not request.ratings:
        return [PlotJob(target, options) for target in targets]
    from affect_sensing.analysis.plots.ratings import read_ratings  # It loads the corpora.

    ratings = read_ratings(request.ratings, request.scale, recordings, options)
    return [PlotJob(target, options, own) for target, own in zip(targets, ratings, strict=True)]
