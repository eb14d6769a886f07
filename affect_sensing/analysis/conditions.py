"""What a study's spreadsheet says of a recording and its speakers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from affect_sensing.analysis.own_columns import Cells, merged, shared
from affect_sensing.support.names import name_key, tidy


@dataclass(frozen=True)
class Conditions:
    """What the table says of one recording."""

    everyone: Cells = field(default_factory=dict)
    by_speaker: Mapping[str, Cells] = field(default_factory=dict)
    """By ``speaker_key``."""
    only_speaker: str = ""
    """Who speaks, where nothing else says so."""

    def of(self, speaker: str | None) -> dict[str, str]:
        """A speaker's cells, or with None those that hold for the whole recording."""
        if speaker is None:
            return merged(self.everyone, shared(self.by_speaker.values()))
        return merged(self.everyone, self.by_speaker.get(speaker_key(speaker), {}))

    def lacks(self, speaker: str) -> bool:
        is_listed = self.everyone or speaker_key(speaker) in self.by_speaker
        return bool(speaker and self.by_speaker and not is_listed)


def speaker_key(name: str) -> str:
    """Equal for Bo Li and bo_li, as RTTM has no spaces."""
    return name_key(tidy(name).replace(" ", "_"))
