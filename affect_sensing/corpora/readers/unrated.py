"""Plain speech with no labels, in a folder for each speaker."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

from affect_sensing.audio.files import duration_of
from affect_sensing.corpora.clips import LONG_CLIP_SECONDS, Clip
from affect_sensing.corpora.readers.files import CorpusFolder
from affect_sensing.corpora.readers.table_rows import SEXES, SPLITS
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.table import Table
from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable
from affect_sensing.support.names import name_key, tidy

SPEAKERS = "speakers.csv"
LAYOUT = Layout(("speaker", "age", "sex", "split"), [["speaker"]])
MAX_AGE = 130


class Unrated:
    """Plain speech with no labels: a folder for each speaker, and an optional speakers.csv."""

    gives_way = True

    def __init__(self, *, name: str = "", credit: str = "") -> None:
        self.edition, self.credit = printable(name), credit

    def recognises(self, path: Path) -> bool:
        """Only if speakers.csv lies at the top, and names a folder that holds recordings."""
        folder = CorpusFolder(path)
        if not any(file.parent == path for file in folder.called(SPEAKERS)):
            return False
        try:
            listed = {_key(row["speaker"]) for row in _open_table(folder).rows()}
        except (AffectError, OSError):
            return False
        return any(_key(name) in listed for f in folder.audio.paths for name in _folders(f, path))

    def read(self, path: Path) -> list[Clip]:
        folder = CorpusFolder(path)
        facts = _read_facts(_open_table(folder)) if folder.called(SPEAKERS) else {}
        if not folder.audio.paths:
            raise AffectError(f"{path}: there are no recordings here")
        clips = []
        for file in folder.audio.paths:
            if not (names := _folders(file, path)):
                raise AffectError(printable(f"{file}: put it in a folder named for its speaker"))
            speaker = next((name for name in names if _key(name) in facts), names[0])
            if facts and _key(speaker) not in facts:
                cause = f"{SPEAKERS} lists none of its folders, so its speaker is not known"
                raise AffectError(printable(f"{file}: {cause}"))
            # Training takes a clip in pieces only if it knows it to be long.
            end = seconds if (seconds := duration_of(file)) > LONG_CLIP_SECONDS else None
            clips.append(Clip(file, speaker, {}, end=end, **facts.get(_key(speaker), {})))
        spellings = {_key(clip.speaker): printable(clip.speaker) for clip in reversed(clips)}
        return [replace(clip, speaker=spellings[_key(clip.speaker)]) for clip in clips]


def _folders(file: Path, corpus: Path) -> tuple[str, ...]:
    """The names of the folders around a file, from the inside out."""
    return file.relative_to(corpus).parent.parts[::-1]


def _key(name: str) -> str:
    return name_key(unicodedata.normalize("NFKC", tidy(name)))


def _open_table(folder: CorpusFolder) -> Table:
    table = Table(folder.require(SPEAKERS), LAYOUT)
    # A layout finds only the columns of ratings tables by itself.
    ages = [heading for heading in table.other_headings if re.match(r"(?i)\s*age\b", heading)]
    return Table(table.path, replace(LAYOUT, chosen={"age": ages[0]})) if ages else table


def _read_facts(table: Table) -> dict[str, dict[str, Any]]:
    """Each speaker's ``age``, ``sex`` and ``split``, by the key of their name."""
    facts: dict[str, dict[str, Any]] = {}
    for row in table.rows():
        sex, split = (table.name(row, column).lower() for column in ("sex", "split"))
        age = table.number(row, "age")
        own = {"age": age, "sex": SEXES.get(sex, sex), "split": SPLITS.get(split, "")}
        if split and split not in SPLITS:
            table.complain(row, "split", "not train, dev or test")
        if age is not None and (age < 0 or age > MAX_AGE):
            table.complain(row, "age", f"not a number from 0 to {MAX_AGE}")
        if not row["speaker"]:
            table.faults.add(row.line, "the speaker is missing")
        elif facts.setdefault(_key(row["speaker"]), own) != own:
            table.complain(row, "speaker", "who is listed differently above")
    table.faults.raise_any()
    table.show_columns()
    return facts
