"""Online speaker clustering: the only place that keeps voice prints from turn to turn."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from affect_sensing.stream import Floats, to_ns
from affect_sensing.turns.speaker_ids import KEPT_NS

MAX_PEOPLE = 20
MAX_PRINTS = 100

# A short turn's print is noisy. These allowances are shares of the embedder's threshold.
BRIEF_ALLOWANCE = 0.4
# While two people talk, one odd turn is likelier theirs than a third's. Two such turns are not.
DIALOGUE_ALLOWANCE = 0.3
DIALOGUE_NS = to_ns(20)
MAX_ALLOWANCE = 0.7
# After a lull it may well be a new visitor, and among many earlier ones somebody sounds similar.
RETURN_PENALTY = 0.3


@dataclass
class TurnPrint:
    """A weighted mean of a turn's prints of unit length, one for each of its ``seconds``."""

    mean: Floats = field(repr=False)
    seconds: int
    stamp_ns: int
    voice_id: str = ""


class SpeakerClusters:
    """Names each turn after the earlier ones that it resembles, or as somebody new.

    The kept turns are clustered anew each time, so that an early mistake does not grow.
    No id is given twice, as whoever hears it may remember more than this does.
    """

    def __init__(self, forget_after: float, named: int = 0) -> None:
        self._forget_ns = to_ns(forget_after)
        self._turns: list[TurnPrint] = []
        self.named = named
        """How many ids have been given."""

    def __len__(self) -> int:
        """The number of prints that are kept."""
        return len(self._turns)

    def clear(self) -> None:
        self._turns = []

    def expire(self, now_ns: int) -> None:
        """Drop the prints that are too old, or far ahead of a clock that was set back."""
        earliest_ns, latest_ns = now_ns - self._forget_ns, now_ns + KEPT_NS
        self._turns = [turn for turn in self._turns if earliest_ns < turn.stamp_ns < latest_ns]

    def guess(self, mean: Floats, threshold: float) -> str:
        """The known person who is most like this print, or "". Nothing is remembered of it."""
        people = defaultdict(list)
        for turn in self._turns:
            people[turn.voice_id].append((float(turn.mean @ mean), turn.seconds))
        similarities = {
            voice_id: sum(score * seconds for score, seconds in own) / sum(s for _, s in own)
            for voice_id, own in people.items()
        }
        nearest = max(similarities, key=similarities.__getitem__, default="")
        return nearest if nearest and similarities[nearest] >= threshold else ""

    def add(self, turn: TurnPrint, threshold: float) -> str:
        """Remember a turn, and give it its id."""
        self._turns.append(turn)
        turn.voice_id = self._inherited_id(_cluster(self._turns, threshold)) or self._new_id()
        self._keep_limits()
        return turn.voice_id

    def _inherited_id(self, clusters: list[int]) -> str:
        """The newest turn's. Each id goes to the cluster that holds most of its speech."""
        shares: Counter[tuple[int, str]] = Counter()
        for cluster, turn in zip(clusters, self._turns[:-1], strict=False):
            shares[cluster, turn.voice_id] += turn.seconds
        ids: dict[int, str] = {}
        for (cluster, voice_id), _ in shares.most_common():
            if voice_id not in ids.values():
                ids.setdefault(cluster, voice_id)
        return ids.get(clusters[-1], "")

    def _new_id(self) -> str:
        self.named += 1
        return f"speaker_{self.named}"

    def _keep_limits(self) -> None:
        latest_first = list(dict.fromkeys(turn.voice_id for turn in reversed(self._turns)))
        self._turns = [t for t in self._turns if t.voice_id in latest_first[:MAX_PEOPLE]]
        if len(self._turns) > MAX_PRINTS:
            ids = [turn.voice_id for turn in self._turns]
            del self._turns[ids.index(Counter(ids).most_common(1)[0][0])]


def _cluster(turns: list[TurnPrint], threshold: float) -> list[int]:
    """A cluster's number for each turn, by agglomerative clustering with average linkage."""
    means = np.array([turn.mean for turn in turns])
    similarity = np.asarray(means @ means.T, np.float64)
    np.fill_diagonal(similarity, -np.inf)
    seconds = np.array([turn.seconds for turn in turns], np.float64)
    sizes = np.ones(len(turns))
    is_recent = np.array([turns[-1].stamp_ns - turn.stamp_ns < DIALOGUE_NS for turn in turns])
    clusters = np.arange(len(turns))
    while True:
        first, second = _best_pair(similarity)
        if similarity[first, second] < threshold * (1 + RETURN_PENALTY):
            are_alike = similarity >= threshold * (1 - _allowances(seconds, sizes, is_recent))
            first, second = _best_pair(np.where(are_alike, similarity, -np.inf))
            if not are_alike[first, second]:
                return [int(cluster) for cluster in clusters]
        joined = seconds[first] * similarity[first] + seconds[second] * similarity[second]
        seconds[first] += seconds[second]
        sizes[first] += sizes[second]
        similarity[first] = similarity[:, first] = joined / seconds[first]
        similarity[second] = similarity[:, second] = -np.inf
        is_recent[first], is_recent[second] = is_recent[first] or is_recent[second], False
        clusters[clusters == second] = first


def _allowances(
    seconds: NDArray[np.float64], sizes: NDArray[np.float64], is_recent: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The share of the threshold by which each pair of clusters may fall short of it."""
    are_recent = np.outer(is_recent, is_recent)
    allowances = BRIEF_ALLOWANCE * np.add.outer(1 / seconds, 1 / seconds)
    allowances -= RETURN_PENALTY * ~are_recent
    if is_recent.sum() > 2:
        allowances += DIALOGUE_ALLOWANCE * are_recent / np.minimum.outer(sizes, sizes)
    return np.asarray(np.minimum(allowances, MAX_ALLOWANCE))


def _best_pair(scores: NDArray[np.float64]) -> tuple[int, int]:
    return divmod(int(scores.argmax()), len(scores))
