"""MSP-Podcast, with its consensus, its workers' ratings and its own splits."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Literal

from affect_sensing.corpora.clips import OWN_SPLITS, Clip
from affect_sensing.corpora.readers.files import CorpusFolder
from affect_sensing.corpora.scales import Scale
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import unknown

# Older releases misspell it.
CONSENSUS = ("labels_consensus.csv", "labels_concensus.csv")
DETAILS = "labels_detailed.csv"
SCALE = Scale(1, 7)
# In the order of a worker's ratings.
COLUMNS = {"activation": "EmoAct", "valence": "EmoVal", "power": "EmoDom"}
SPLITS = {"train": "train", "development": "dev", "validation": "dev"}
SPLITS |= dict.fromkeys(["test", "test1", "test2", "test3"], "test")
# In no split. pandas saves NA again as an empty cell.
SPLITS |= dict.fromkeys(["na", ""], "")
# From the end, as the free text before it can hold semicolons.
RATING = re.compile(r";\s*".join(rf"{code}:\s*(\d+(?:\.\d+)?)" for code in "AVD") + r"[;\s]*$")

Workers = dict[str, list[float]]


class MspPodcast:
    """MSP-Podcast: English podcasts. Activation, power and valence are rated for each clip."""

    credit = "MSP-Podcast: Lotfian and Busso 2019. Under its own licence agreement"

    def __init__(self, *, test_set: Literal["all", "test1", "test2"] = "all") -> None:
        self._test_set = test_set

    def recognises(self, path: Path) -> bool:
        return bool(CorpusFolder(path).called(*CONSENSUS))

    def read(self, path: Path) -> list[Clip]:
        folder = CorpusFolder(path)
        ratings = _read_details(folder) if folder.called(DETAILS) else {}
        columns = ["FileName", *COLUMNS.values(), "SpkrID", "Gender", "Split_Set"]
        table = folder.table(*CONSENSUS, headings=columns)
        clips = []
        for row in table.rows():
            stem, part = Path(row["FileName"]).stem, row["Split_Set"].lower()
            if part not in SPLITS:
                table.faults.add(row.line, unknown("Split_Set", part, filter(None, SPLITS)))
            elif (file := folder.audio.find_best(stem)) is None:
                folder.left_out["clips without audio"] += 1
            elif SPLITS[part] != "test" or self._test_set in ("all", part):
                clips.append(_clip(file, table, row, SPLITS[part], ratings.pop(stem, {})))
        table.faults.raise_any()
        kept = _speakers_apart(clips)
        folder.left_out["clips whose speaker is also in a later split"] += len(clips) - len(kept)
        folder.tell_left_out()
        return kept


def _read_details(folder: CorpusFolder) -> dict[str, Workers]:
    ratings: dict[str, Workers] = defaultdict(dict)
    stems = {path.stem for path in folder.audio.paths}
    table = folder.table(DETAILS, headings=["FileName", "EmoDetail"])
    for row in table.rows():
        stem, detail = row["FileName"].rpartition(".")[0], row["EmoDetail"]
        if stem in stems:
            match = RATING.search(detail)
            values = [float(value) for value in match.groups()] if match else []
            if values and all(value in SCALE for value in values):
                ratings[stem][sys.intern(detail.partition(";")[0].strip())] = values
            else:
                folder.left_out[f"workers' ratings that are not three numbers from {SCALE}"] += 1
    folder.left_out["workers' ratings with an unquoted comma"] += table.faults.count
    return ratings


def _clip(file: Path, table: Table, row: Row, split: str, workers: Workers) -> Clip:
    labels = {}
    for index, (dimension, column) in enumerate(COLUMNS.items()):
        ratings = {worker: values[index] for worker, values in workers.items()}
        mean = table.number_within(row, column, SCALE.lowest, SCALE.highest)
        labels[dimension] = SCALE.label(mean, ratings)
    anonymous = row["SpkrID"].lower() in ("", "unknown")
    speaker = f"unknown-{split or 'na'}" if anonymous else row["SpkrID"]
    sex = row["Gender"].lower() if row["Gender"].lower() in ("female", "male") else ""
    return Clip(file, speaker, labels, sex, split=split, anonymous=anonymous)


def _speakers_apart(clips: list[Clip]) -> list[Clip]:
    """Keep each speaker in one split: test before dev, and dev before train.

    A clip in no split counts as one for training, so it never adds to dev or test.
    """
    ordered = sorted(clips, key=lambda clip: OWN_SPLITS.index(clip.split or "train"))
    latest = {clip.speaker: clip.split or "train" for clip in ordered}
    return [clip for clip in ordered if (clip.split or "train") == latest[clip.speaker]]
