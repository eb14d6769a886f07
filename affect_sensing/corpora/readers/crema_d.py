"""CREMA-D, with the votes of the listeners who had the voice alone."""

from pathlib import Path

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_votes
from affect_sensing.corpora.readers.files import CorpusFolder

VOTES = "tabulatedVotes.csv"
ACTORS = "VideoDemographics.csv"
# The first column has no heading. Its number starts with 1 where listeners had the voice alone.
ROW_ID = ""
# Each emotion's code in file names, its column of votes and its column of mean levels.
EMOTIONS = {
    "anger": ("ANG", "A", "meanAngerResp"),
    "disgust": ("DIS", "D", "meanDisgustResp"),
    "fear": ("FEA", "F", "meanFearResp"),
    "happiness": ("HAP", "H", "meanHappyResp"),
    "neutral": ("NEU", "N", "meanNeutralResp"),
    "sadness": ("SAD", "S", "meanSadResp"),
}
FAULTY = {"1076_MTI_NEU_XX", "1076_MTI_SAD_XX", "1064_TIE_SAD_XX", "1064_IEO_DIS_MD"}
MISSPELT = {"1040_ITH_SAD_XX": "1040_ITH_SAD_X"}
MAX_VOTES = 1000


class CremaD:
    """CREMA-D: English actors. Intensity is rated, and the rest is derived from the votes."""

    credit = "CREMA-D: Cao et al. 2014. Open Database License 1.0"

    def recognises(self, path: Path) -> bool:
        return bool(CorpusFolder(path).called(VOTES))

    def read(self, path: Path) -> list[Clip]:
        folder = CorpusFolder(path)
        has_actors = folder.called(ACTORS)
        actors = folder.table(ACTORS, headings=["ActorID", "Sex"]).rows() if has_actors else ()
        sexes = {row["ActorID"]: row["Sex"].lower() for row in actors}
        columns = ["fileName", *(name for _, *names in EMOTIONS.values() for name in names)]
        table = folder.table(VOTES, headings=[ROW_ID, *columns])
        clips = []
        for row in table.rows():
            stem = row["fileName"]
            if not row[ROW_ID].startswith("1") or stem in FAULTY:
                continue
            file = folder.audio.find_best(stem) or folder.audio.find_best(MISSPELT.get(stem, stem))
            if file is None:
                continue
            votes = {
                emotion: (count, table.number_within(row, levels, 0, 100))
                for emotion, (_, counts, levels) in EMOTIONS.items()
                if (count := round(table.number_within(row, counts, 0, MAX_VOTES)))
            }
            speaker = stem.partition("_")[0]
            acted = next((name for name, (code, *_) in EMOTIONS.items() if f"_{code}_" in stem), "")
            if votes and acted:
                labels = from_votes(votes, acted)
                clips.append(Clip(file, speaker, labels, sexes.get(speaker, ""), acted))
        table.faults.raise_any()
        return clips
