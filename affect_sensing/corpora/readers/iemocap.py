"""IEMOCAP's turns, with the ratings of its outside raters."""

import re
from pathlib import Path

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.corpora.readers.files import CorpusFolder
from affect_sensing.corpora.scales import Scale
from affect_sensing.errors import AffectError

FOLDER = "EmoEvaluation"
EVALUATIONS = "Ses*.txt"
SCALE = Scale(1, 5)
# In the order of the published means.
CODES = {"valence": "val", "activation": "act", "power": "dom"}
BAD_LABELS = f"labels that are missing or outside {SCALE}"
SEXES = {"F": "female", "M": "male"}
NUMBER = r"\d+(?:\.\d+)?"
MEAN = rf"\s*({NUMBER}|(?i:nan))?\s*"
TURN = re.compile(
    rf"\[.*?\]\s+(?P<stem>(?P<session>Ses\d\d)\w+_(?P<sex>[FM])\d+)\s+\S+\s+\[{MEAN},{MEAN},{MEAN}\]"
)
OUTSIDE_RATING = re.compile(r"^A-(E\d+):([^(\n]*)", re.MULTILINE)


class Iemocap:
    """IEMOCAP: English actors in pairs. Activation, power and valence are rated for each turn."""

    credit = "IEMOCAP: Busso et al. 2008. Under its own licence agreement"

    def recognises(self, path: Path) -> bool:
        return any(file.match(f"{FOLDER}/{EVALUATIONS}") for file in CorpusFolder(path).files)

    def read(self, path: Path) -> list[Clip]:
        folder = CorpusFolder(path)
        files = [file for file in folder.files if file.parent.name == FOLDER]
        unread = [file for file in files if not file.match(EVALUATIONS)]
        folder.tell_unread(unread, f"the name is not {EVALUATIONS}")
        clips, rated_in = {}, dict[str, Path]()
        for file in (file for file in files if file not in unread):
            # Raters' comments can be in any encoding, and are not used.
            for block in re.split(r"(?m)^(?=\[)", file.read_text("latin-1"))[1:]:
                if not (turn := TURN.match(block)):
                    raise AffectError(f"{file}: {block.splitlines()[0]!r} is no turn with 3 means")
                earlier = rated_in.setdefault(turn["stem"], file)
                if earlier != file and earlier.read_bytes() != file.read_bytes():
                    raise AffectError(f"{turn['stem']} is rated in {earlier} and in {file}")
                if (recording := folder.audio.find_best(turn["stem"])) is None:
                    folder.left_out["turns without audio"] += 1
                    continue
                labels = _labels(turn, block)
                folder.left_out[BAD_LABELS] += len(CODES) - len(labels)
                # The letter in the dialog's name is not the speaker's.
                speaker, sex = turn["session"] + turn["sex"], SEXES[turn["sex"]]
                if labels:
                    clips[recording] = Clip(recording, speaker, labels, sex, session=earlier.stem)
        folder.tell_left_out()
        return list(clips.values())


def _labels(turn: re.Match[str], block: str) -> dict[str, Label]:
    """The published mean, which other studies use too, with the outside raters' spread."""
    labels = {}
    for (dimension, code), mean in zip(CODES.items(), turn.groups("nan")[-3:], strict=True):
        ratings = {
            rater: float(rating[1])
            for rater, said in OUTSIDE_RATING.findall(block)
            if (rating := re.search(rf"{code}\s+({NUMBER})", said))
        }
        if all(value in SCALE for value in (float(mean), *ratings.values())):
            labels[dimension] = SCALE.label(float(mean), ratings)
    return labels
