"""The Berlin EmoDB, with the arousal and valence ratings of Sievers et al."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from statistics import fmean

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label, from_intention, from_raters
from affect_sensing.corpora.readers.files import (
    audio_by_stem,
    files_called,
    published_table,
    require_file,
)
from affect_sensing.corpora.tables.table import Row, Table

RATINGS = "study_5_data.csv"
COLUMNS = {"activation": "arousalRating", "valence": "valenceRating"}
EMOTIONS = {
    "W": "anger",
    "L": "boredom",
    "E": "disgust",
    "A": "fear",
    "F": "happiness",
    "T": "sadness",
    "N": "neutral",
}
NAME = re.compile(rf"(\d\d)[ab]\d\d([{''.join(EMOTIONS)}])[a-z]")
WOMEN = {"08", "09", "13", "14", "16"}


class EmoDb:
    """EmoDB: German actors. Activation and valence are rated; expectation and power are derived."""

    credit = (
        "EmoDB: audio by Burkhardt et al. 2005, CC0. "
        "Ratings by Sievers, Lee, Haslett and Wheatley, BSD"
    )

    def recognises(self, path: Path) -> bool:
        return bool(files_called(path, RATINGS))

    def read(self, path: Path) -> list[Clip]:
        columns = ["subID", "stimFile", "stimType", *COLUMNS.values()]
        rows_by_clip: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        table = published_table(require_file(path, RATINGS), columns)
        for row in table.rows():
            if row["stimType"].lower() == "sounds":
                rows_by_clip[PurePosixPath(row["stimFile"]).stem][row["subID"]].append(row)
        clips = []
        for stem, file in audio_by_stem(path, NAME).items():
            if match := NAME.fullmatch(stem):
                speaker, emotion = match[1], EMOTIONS[match[2]]
                labels = from_intention(emotion) | _rated(table, rows_by_clip[stem])
                sex = "female" if speaker in WOMEN else "male"
                clips.append(Clip(file, speaker, labels, sex, emotion))
        table.faults.raise_any()
        return clips


def _rated(table: Table, rows_by_listener: dict[str, list[Row]]) -> dict[str, Label]:
    # Some listeners rated a clip twice, and must still count once.
    return {
        dimension: from_raters(
            {
                listener: fmean(table.number_within(row, column, 0, 100) for row in rows) / 50 - 1
                for listener, rows in rows_by_listener.items()
            }
        )
        for dimension, column in COLUMNS.items()
        if rows_by_listener
    }
