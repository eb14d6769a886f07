"""What a corpus holds, as in tables I to V of Eyben et al. 2012."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from affect_sensing.corpora.agreement import correlation, rater_correlations
from affect_sensing.corpora.clips import OWN_SPLITS, Clip, Corpus
from affect_sensing.corpora.labels import Label
from affect_sensing.stream import DIMENSIONS

# A whole conversation's mean says little, so its traces are summed up over such windows.
WINDOW_SECONDS = 5.0
# Beyond this many raters, only the mean over their pairs is given.
MAX_LISTED_RATERS = 12
NORMAL_975 = 1.96


def summarise(corpus: Corpus) -> dict[str, Any]:
    """The figures of ``affect-sensing corpus --format json``, with NaN for what is undefined."""
    clips = corpus.clips
    timed = [(clip, clip.duration() / 3600) for clip in clips]
    units = [
        unit.labels
        for clip in clips
        for unit in (clip.pieces(WINDOW_SECONDS) if clip.traces and clip.is_long else [clip])
    ]
    names = (*DIMENSIONS, *corpus.own_ratings)
    columns = {name: labels for name in names if (labels := _best_labels(units, name))}
    splits = {name: [pair for pair in timed if pair[0].split == name] for name in OWN_SPLITS}
    sexes = {clip.speaker: clip.sex for clip in clips if clip.sex and not clip.anonymous}
    return {
        "name": corpus.name,
        "credit": corpus.credit,
        **_size(timed),
        "sessions": len({clip.session for clip in clips if clip.session}),
        "sexes": dict(sorted(Counter(sexes.values()).items())),
        "traced": any(clip.traces for clip in clips),
        "splits": {name: _size(own) for name, own in splits.items() if own},
        "dimensions": {name: _dimension(list(labels.values())) for name, labels in columns.items()},
        "between_dimensions": [
            _between_dimensions(columns, first, second)
            for first, second in combinations(columns, 2)
        ],
    }


def _size(clips: Sequence[tuple[Clip, float]]) -> dict[str, Any]:
    return {
        "recordings": len({path.resolve() for path in {clip.path for clip, _ in clips}}),
        "clips": len(clips),
        "hours": sum(hours for _, hours in clips),
        "speakers": len({clip.speaker for clip, _ in clips if not clip.anonymous}),
    }


def _best_labels(units: Sequence[Mapping[str, Label]], dimension: str) -> dict[int, Label]:
    """By unit. Derived labels count only where nothing is rated."""
    labels = {index: unit[dimension] for index, unit in enumerate(units) if dimension in unit}
    return {index: label for index, label in labels.items() if not label.derived} or labels


def _dimension(labels: Sequence[Label]) -> dict[str, Any]:
    raters = sorted({rater for label in labels for rater in label.raters})
    total, count, listed = 0.0, 0, []
    for first, others, shared, r in rater_correlations(labels, raters):
        total, count = total + float(r.sum()), count + len(r)
        if len(raters) <= MAX_LISTED_RATERS:
            for other, pair_r, size in zip(others, r.tolist(), shared.tolist(), strict=True):
                pair = [raters[first], raters[other]]
                listed.append({"raters": pair, **_correlation(pair_r, size)})
    sizes = [len(label.ratings) for label in labels if label.ratings]
    return {
        "derived": labels[0].derived,
        "labels": len(labels),
        **_statistics([label.mean for label in labels]),
        "spread": _statistics([label.spread for label in labels if math.isfinite(label.spread)]),
        "raters": len(raters),
        "ratings_per_label": _statistics(sizes)["mean"],
        "rater_r": total / count if count else math.nan,
        "rater_pairs": listed,
    }


def _statistics(values: ArrayLike) -> dict[str, float]:
    array = np.asarray(values, float)
    if not array.size:
        return dict.fromkeys(("min", "max", "mean", "std"), math.nan)
    return {
        "min": float(array.min()),
        "max": float(array.max()),
        "mean": float(array.mean()),
        "std": float(array.std(ddof=1)) if array.size > 1 else math.nan,
    }


def _between_dimensions(
    columns: Mapping[str, Mapping[int, Label]], first: str, second: str
) -> dict[str, Any]:
    shared = [index for index in columns[first] if index in columns[second]]
    r = correlation(*([columns[name][index].mean for index in shared] for name in (first, second)))
    return {"dimensions": [first, second], **_correlation(r, len(shared))}


def _correlation(r: float, count: int) -> dict[str, Any]:
    """Significance is two-tailed at p = 0.05, by Fisher's transformation."""
    significant = count > 3 and abs(r) > math.tanh(NORMAL_975 / math.sqrt(count - 3))
    return {"r": r, "labels": count, "significant": significant}
