"""Corpora whose only label is the intended emotion, in each file's name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_intention
from affect_sensing.corpora.readers.files import CorpusFolder, audio_by_stem
from affect_sensing.corpora.tables.recordings import SOUND_SUFFIXES

# BanglaSER and RAVDESS name files alike: seven fields, with the emotion third and the speaker last.
NAME = re.compile(r"\d\d-01(?:-\d\d){5}")


class _NamedCorpus:
    emotions: ClassVar[Mapping[str, str]]

    def recognises(self, path: Path) -> bool:
        """Only BanglaSER has a third sentence, and only RAVDESS a sixth emotion."""
        stems = (file.stem for file in CorpusFolder(path).audio.paths)
        names = [stem.split("-") for stem in stems if NAME.fullmatch(stem)]
        signs = {
            BanglaSer: any(fields[4] == "03" for fields in names),
            Ravdess: any(fields[2] >= "06" for fields in names),
        }
        return [reader for reader, is_there in signs.items() if is_there] == [type(self)]

    def read(self, path: Path) -> list[Clip]:
        clips = []
        for stem, file in audio_by_stem(path, NAME).items():
            modality, _, code, *_, speaker = stem.split("-")
            # RAVDESS has each utterance twice more as a video, with another modality than 03.
            is_video = modality != "03" and file.suffix.lower() not in SOUND_SUFFIXES
            if not is_video and (emotion := self.emotions.get(code)):
                clips.append(Clip(file, speaker, from_intention(emotion), _sex(speaker), emotion))
        return clips


class BanglaSer(_NamedCorpus):
    """BanglaSER: Bangla speakers on phones and laptops. Every label is derived."""

    credit = "BanglaSER: Das et al. 2022, doi:10.1016/j.dib.2022.108091. CC BY 4.0"
    emotions: ClassVar = {
        "01": "happiness",
        "02": "sadness",
        "03": "anger",
        "04": "surprise",
        "05": "neutral",
    }


class Ravdess(_NamedCorpus):
    """RAVDESS: English actors. Every label is derived, and its licence is non-commercial."""

    credit = "RAVDESS: Livingstone and Russo 2018. CC BY-NC-SA 4.0"
    emotions: ClassVar = {
        "01": "neutral",
        "02": "calm",
        "03": "happiness",
        "04": "sadness",
        "05": "anger",
        "06": "fear",
        "07": "disgust",
        "08": "surprise",
    }


class IndoWave:
    """IndoWaveSentiment: Indonesian actors. Every label is derived."""

    credit = "IndoWaveSentiment: Bustamin et al. 2024, doi:10.17632/j9ytfdzy27.1. CC BY 4.0"
    emotions: ClassVar = {
        "01": "neutral",
        "02": "happiness",
        "03": "surprise",
        "04": "disgust",
        "05": "sadness",  # The makers call it disappointed.
    }
    # The actor, the emotion, its strength and the take.
    names = re.compile(r"(?:0[1-9]|10)-0[1-5]-0[12]-0[1-3]")

    def recognises(self, path: Path) -> bool:
        return _all_named(path, self.names)

    def read(self, path: Path) -> list[Clip]:
        clips = []
        for stem, file in audio_by_stem(path, self.names).items():
            speaker, code, *_ = stem.split("-")
            emotion = self.emotions[code]
            clips.append(Clip(file, speaker, from_intention(emotion), _sex(speaker), emotion))
        return clips


class Nemo:
    """nEMO: Polish actors. Every label is derived, and its licence is non-commercial."""

    credit = "nEMO: Christop 2024, arXiv:2404.06292. CC BY-NC-SA 4.0"
    sexes: ClassVar = {
        **dict.fromkeys(["EB0", "IC0", "KD0", "MK0"], "female"),
        **dict.fromkeys(["KS0", "MP0", "SM0", "TP0", "WR0"], "male"),
    }
    # The actor, the emotion and the sentence.
    names = re.compile(r"[A-Z]{2}\d_(?:anger|fear|happiness|neutral|sadness|surprised)_\d+")

    def recognises(self, path: Path) -> bool:
        return _all_named(path, self.names)

    def read(self, path: Path) -> list[Clip]:
        clips = []
        for stem, file in audio_by_stem(path, self.names).items():
            speaker, emotion, _ = stem.replace("surprised", "surprise").split("_")
            sex = self.sexes.get(speaker, "")
            clips.append(Clip(file, speaker, from_intention(emotion), sex, emotion))
        return clips


def _sex(speaker: str) -> str:
    """The corpora that number their actors give the men the odd numbers."""
    return "male" if int(speaker) % 2 else "female"


def _all_named(path: Path, names: re.Pattern[str]) -> bool:
    """Whether every recording is named so. One alone could be a date, or another's own scheme."""
    files = CorpusFolder(path).audio.paths
    return bool(files) and all(names.fullmatch(file.stem) for file in files)
