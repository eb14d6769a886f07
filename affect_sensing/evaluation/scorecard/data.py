"""The speakers, rooms, noises and sounds of each split."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from affect_sensing.corpora.clips import Clip, read_corpus
from affect_sensing.corpora.readers.files import audio_by_stem
from affect_sensing.corpora.readers.meetings import read_marks
from affect_sensing.errors import AffectError

Item = TypeVar("Item")

FOLDERS = ("crema-d", "ravdess", "nemo", "readers", "meetings", "noise", "rooms", "sounds")
TEST_ACTORS = ("1010", "1019", "1029", "1035", "1048", "1054", "1067", "1074", "1086")
DEV_ACTORS = ("1004", "1011", "1021", "1031", "1041", "1047", "1061", "1062", "1077", "1082")
SPEAKERS = {
    "test": {
        "crema-d": TEST_ACTORS,
        "ravdess": tuple(f"{number:02}" for number in range(13, 25)),
        "nemo": ("KD0", "MK0", "SM0", "WR0"),
    },
    "dev": {
        "crema-d": DEV_ACTORS,
        "ravdess": tuple(f"{number:02}" for number in range(1, 13)),
        "nemo": ("EB0", "IC0", "KS0", "MP0", "TP0"),
    },
}
TEST_MEETINGS = ("dev00", "dev01", "trn04", "trn07", "trn08", "tst00", "tst01")
TEST_ROOMS = ("meeting", "office")
TEST_FOLD = "5"
NOISES = {"test": ("rain", "train", "wind"), "dev": ("boat", "city", "fireplace")}
MUSIC = {"test": ("music-song",), "dev": ("music-jazz", "music-strings")}
SOUNDS = {"sneezes": "person-sneeze", "cries": "baby-cry", "barks": "dog-bark"}
ADULT_AGE = 16


class ScorecardData:
    """What the split ``test`` or ``dev`` plays. ``dev`` holds nothing that is kept for testing.

    Everything is looked for at once, so that a gap shows before the slow work.
    """

    def __init__(self, folder: Path, split: str = "test") -> None:
        if missing := [name for name in FOLDERS if not (folder / name).is_dir()]:
            raise AffectError(f"{folder} lacks the folders: {', '.join(missing)}")
        self.folder, self.split, self.is_test = folder, split, split == "test"

        self.clips: dict[str, list[Clip]] = {}
        """The clips of the split's speakers, by corpus."""
        self.all_clips: dict[str, list[Clip]] = {}
        """Every speaker's clips, by corpus. The dev split has none."""
        for name, speakers in SPEAKERS[split].items():
            clips = read_corpus(folder / name, name).clips
            if missing := sorted(set(speakers) - {clip.speaker for clip in clips}):
                raise AffectError(f"{folder / name} lacks the speakers: {', '.join(missing)}")
            self.clips[name] = [clip for clip in clips if clip.speaker in speakers]
            if self.is_test:
                self.all_clips[name] = clips

        # The readers have no test speakers.
        readers = read_corpus(folder / "readers", "unrated").clips
        unseen = [clip for clip in readers if clip.split == "dev" and clip.age is not None]
        self._some(unseen, "readers", "dev speakers of a known age")
        self.readers = {
            group: [clip for clip in unseen if ((clip.age or 0) >= ADULT_AGE) == is_adult]
            for group, is_adult in (("children", False), ("adults", True))
        }

        marks = read_marks(folder / "meetings")
        marks = [mark for mark in marks if (mark.path.stem in TEST_MEETINGS) == self.is_test]
        self.meetings = self._some(marks, "meetings", f"excerpts for the {split} split")

        rooms = [
            path
            for stem, path in sorted(audio_by_stem(folder / "rooms").items())
            if any(name in stem for name in TEST_ROOMS) == self.is_test
        ]
        self.rooms = self._some(rooms, "rooms", f"rooms for the {split} split")
        self.sounds = {title: self._sounds(kind) for title, kind in SOUNDS.items()}

        self.noises, self.music = self._noises(*NOISES[split]), self._noises(*MUSIC[split])
        self.voiceless_noises = sorted({*self.noises, *self._noises(*NOISES["dev"])})
        self.voiced_noises = {"Café talk": self._noises("coffee-shop")[0]}
        if self.is_test:
            self.voiced_noises["Singing"] = self._noises("music-song")[0]

    def _noises(self, *names: str) -> list[Path]:
        found = audio_by_stem(self.folder / "noise")
        if missing := [name for name in names if name not in found]:
            raise AffectError(f"{self.folder / 'noise'} lacks: {', '.join(missing)}")
        return [found[name] for name in names]

    def _sounds(self, kind: str) -> list[Path]:
        folder = self.folder / "sounds" / kind
        found = sorted(audio_by_stem(folder).values()) if folder.is_dir() else []
        chosen = [path for path in found if path.name.startswith(TEST_FOLD) == self.is_test]
        return self._some(chosen, f"sounds/{kind}", f"sounds for the {self.split} split")

    def _some(self, items: list[Item], folder: str, what: str) -> list[Item]:
        if not items:
            raise AffectError(f"{self.folder / folder} lacks {what}")
        return items


def lasting(clips: Sequence[Clip], seconds: float, skip: int) -> list[Clip]:
    """Clips in order, from the one at ``skip`` and round again, until they fill the time.

    Each is taken to have a second's pause.
    """
    chosen: list[Clip] = []
    while seconds > 0 and clips:
        chosen.append(clips[(skip + len(chosen)) % len(clips)])
        seconds -= chosen[-1].duration() + 1
    return chosen
