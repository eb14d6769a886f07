"""Corpora whose only label is the intended emotion, in each file's name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_intention
from affect_sensing.corpora.readers.files import audio_by_stem
from affect_sensing.corpora.tables.recordings import SOUND_SUFFIXES, AudioIndex

# Both corpora name files alike: seven fields, with the emotion third and the speaker last.
NAME = re.compile(r"\d\d-01-(\d\d)-\d\d-(\d\d)-\d\d-(\d\d)")


class _NamedCorpus:
    emotions: ClassVar[Mapping[str, str]]

    def read(self, path: Path) -> list[Clip]:
        clips = []
        for stem, file in audio_by_stem(path, NAME).items():
            match = NAME.fullmatch(stem)
            # RAVDESS has each utterance twice more as a video, with 01 or 02 in place of 03.
            is_video = not stem.startswith("03") and file.suffix.lower() not in SOUND_SUFFIXES
            if match and not is_video and (emotion := self.emotions.get(match[1])):
                speaker = match[3]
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

    def recognises(self, path: Path) -> bool:
        return _marks(path) == {"third sentence"}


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

    def recognises(self, path: Path) -> bool:
        return _marks(path) == {"sixth emotion"}


def _marks(folder: Path) -> set[str]:
    """What tells them apart: only BanglaSER has a third sentence, only RAVDESS a sixth emotion."""
    names = [match for p in AudioIndex.under(folder).paths if (match := NAME.fullmatch(p.stem))]
    marks = {
        "third sentence": any(name[2] == "03" for name in names),
        "sixth emotion": any(name[1] >= "06" for name in names),
    }
    return {mark for mark, present in marks.items() if present}
