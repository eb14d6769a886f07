"""The Berlin EmoDB, with the arousal and valence ratings of Sievers et al."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from statistics import fmean

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_intention, from_raters
from affect_sensing.corpora.readers.files import CorpusFolder, audio_by_stem
from affect_sensing.corpora.tables.table import Row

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
# The speaker, the sentence, the emotion and the take, as in 16b03La.
NAME = rf"\d\d[ab]\d\d[{''.join(EMOTIONS)}][a-z]"
WOMEN = {"08", "09", "13", "14", "16"}


class EmoDb:
    """EmoDB: German actors. Activation and valence are rated; expectation and power are derived."""

    credit = (
        "EmoDB: audio by Burkhardt et al. 2005, CC0. "
        "Ratings by Sievers, Lee, Haslett and Wheatley, BSD"
    )

    def recognises(self, path: Path) -> bool:
        return bool(CorpusFolder(path).called(RATINGS))

    def read(self, path: Path) -> list[Clip]:
        columns = ["subID", "stimFile", "stimType", *COLUMNS.values()]
        table = CorpusFolder(path).table(RATINGS, headings=columns)
        by_clip: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in table.rows():
            if row["stimType"].lower() == "sounds":
                by_clip[PurePosixPath(row["stimFile"]).stem][row["subID"]].append(row)
        clips = []
        for stem, file in audio_by_stem(path, NAME).items():
            speaker, emotion = stem[:2], EMOTIONS[stem[5]]
            labels = from_intention(emotion)
            for dimension, column in COLUMNS.items():
                # Some listeners rated a clip twice, and must still count once.
                if ratings := {
                    listener: fmean(table.number_within(row, column, 0, 100) for row in rows)
                    for listener, rows in by_clip[stem].items()
                }:
                    labels[dimension] = from_raters({who: r / 50 - 1 for who, r in ratings.items()})
            sex = "female" if speaker in WOMEN else "male"
            clips.append(Clip(file, speaker, labels, sex, emotion))
        table.faults.raise_any()
        return clips
