"""Corpora whose only label is the intended emotion, in each file's name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_intention
from affect_sensing.corpora.readers.files import CorpusFolder, audio_by_stem
from affect_sensing.corpora.tables.recordings import SOUND_SUFFIXES

# Both corpora name files alike: seven fields, with the emotion third and the speaker last.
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
                sex = "male" if int(speaker) % 2 else "female"
                clips.append(Clip(file, speaker, from_intention(emotion), sex, emotion))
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
