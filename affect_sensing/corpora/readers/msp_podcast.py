"""MSP-Podcast, with its consensus, its workers' ratings and its own splits."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from affect_sensing.corpora.clips import OWN_SPLITS, Clip
from affect_sensing.corpora.labels import Label, from_raters
from affect_sensing.corpora.readers.files import (
    Row,
    audio_by_stem,
    find_file,
    read_rows,
    require_file,
    tell_left_out,
)
from affect_sensing.corpora.scales import Scale
from affect_sensing.errors import AffectError, unknown

CONSENSUS = "labels_consensus.csv"
DETAILS = "labels_detailed.csv"
SCALE = Scale(1, 7)
# In the order of a worker's ratings.
COLUMNS = {"activation": "EmoAct", "valence": "EmoVal", "power": "EmoDom"}
SPLITS = {"train": "train", "development": "dev", "validation": "dev"}
SPLITS |= dict.fromkeys(["test", "test1", "test2", "test3"], "test")
# From the end, as the free text before it can hold semicolons.
RATING = re.compile(r";\s*".join(rf"{code}:\s*(\d+(?:\.\d+)?)" for code in "AVD") + r"[;\s]*$")

Workers = dict[str, list[float]]


class MspPodcast:
    """MSP-Podcast: English podcasts. Activation, power and valence are rated for each clip."""

    credit = "MSP-Podcast: Lotfian and Busso 2019. Under its own licence agreement"

    def __init__(self, *, test_set: Literal["all", "test1", "test2"] = "all") -> None:
        self._test_set = test_set

    def recognises(self, path: Path) -> bool:
        return find_file(path, CONSENSUS) is not None

    def read(self, path: Path) -> list[Clip]:
        audio = audio_by_stem(path)
        left_out: Counter[str] = Counter()
        ratings = _read_details(find_file(path, DETAILS), audio, left_out)
        columns = ["FileName", *COLUMNS.values(), "SpkrID", "Gender", "Split_Set"]
        clips = []
        for row in read_rows(require_file(path, CONSENSUS), columns):
            stem, part = Path(row["FileName"]).stem, row["Split_Set"].lower()
            if part not in SPLITS:
                raise AffectError(f"{row.place}: {unknown('Split_Set', part, SPLITS)}")
            if stem not in audio:
                left_out["clips without audio"] += 1
            elif SPLITS[part] != "test" or self._test_set in ("all", part):
                clips.append(_clip(audio[stem], row, SPLITS[part], ratings.pop(stem, {})))
        kept = _speakers_apart(clips)
        left_out["clips whose speaker is also in a later split"] += len(clips) - len(kept)
        tell_left_out(path, left_out)
        return kept


def _read_details(
    file: Path | None, stems: Container[str], left_out: Counter[str]
) -> dict[str, Workers]:
    ratings: dict[str, Workers] = defaultdict(dict)
    for row in read_rows(file, ["FileName", "EmoDetail"]) if file else ():
        stem, detail = row["FileName"].rpartition(".")[0], row["EmoDetail"]
        if stem in stems:
            match = RATING.search(detail)
            values = [float(value) for value in match.groups()] if match else []
            if values and all(value in SCALE for value in values):
                ratings[stem][sys.intern(detail.partition(";")[0].strip())] = values
            else:
                left_out[f"workers' ratings that are not three numbers from {SCALE}"] += 1
    return ratings


def _clip(file: Path, row: Row, split: str, workers: Workers) -> Clip:
    labels = {}
    for index, (dimension, column) in enumerate(COLUMNS.items()):
        ratings = {worker: SCALE.apply(values[index]) for worker, values in workers.items()}
        mean = SCALE.apply(row.number(column, SCALE.lowest, SCALE.highest))
        labels[dimension] = replace(from_raters(ratings), mean=mean) if ratings else Label(mean)
    anonymous = row["SpkrID"].lower() in ("", "unknown")
    speaker = f"unknown-{split}" if anonymous else row["SpkrID"]
    sex = row["Gender"].lower() if row["Gender"].lower() in ("female", "male") else ""
    return Clip(file, speaker, labels, sex, split=split, anonymous=anonymous)


def _speakers_apart(clips: Iterable[Clip]) -> list[Clip]:
    """Keep each speaker in one split: test before dev, and dev before train."""
    ordered = sorted(clips, key=lambda clip: OWN_SPLITS.index(clip.split))
    latest = {clip.speaker: clip.split for clip in ordered}
    return [clip for clip in ordered if clip.split == latest[clip.speaker]]
