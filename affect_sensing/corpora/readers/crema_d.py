"""CREMA-D, with the votes of the listeners who had the voice alone."""

from pathlib import Path

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_votes
from affect_sensing.corpora.readers.files import audio_by_stem, find_file, read_rows, require_file

VOTES = "tabulatedVotes.csv"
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
        return find_file(path, VOTES) is not None

    def read(self, path: Path) -> list[Clip]:
        audio = audio_by_stem(path)
        sexes = _sexes(path)
        columns = ["fileName", *(name for _, *names in EMOTIONS.values() for name in names)]
        clips = []
        for row in read_rows(require_file(path, VOTES), columns):
            stem = row["fileName"]
            file = audio.get(stem) or audio.get(MISSPELT.get(stem, stem))
            voice_alone = row.first.startswith("1")
            if not voice_alone or stem in FAULTY or file is None:
                continue
            votes = {
                emotion: (count, row.number(levels, 0, 100))
                for emotion, (_, counts, levels) in EMOTIONS.items()
                if (count := round(row.number(counts, 0, MAX_VOTES)))
            }
            speaker = stem.partition("_")[0]
            acted = next((name for name, (code, *_) in EMOTIONS.items() if f"_{code}_" in stem), "")
            if votes and acted:
                labels = from_votes(votes, acted)
                clips.append(Clip(file, speaker, labels, sexes.get(speaker, ""), acted))
        return clips


def _sexes(folder: Path) -> dict[str, str]:
    table = find_file(folder, "VideoDemographics.csv")
    rows = read_rows(table, ["ActorID", "Sex"]) if table else []
    return {row["ActorID"]: row["Sex"].lower() for row in rows}
