"""Takes a model's figures on the public corpora, all through the streaming pipeline."""

from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scorecard.rows import (
    agreement,
    damage,
    emotions,
    labels,
    memory,
    moods,
    other_sounds,
    plain_speech,
)
from affect_sensing.model.folder import Model
from affect_sensing.support.workers import Workers

ROWS = (
    emotions.contrasts,
    agreement.left_out,
    agreement.crema_d,
    plain_speech.readers,
    plain_speech.meetings,
    memory.change_in_a_turn,
    memory.drift_in_a_turn,
    memory.earlier_turns,
    damage.level,
    damage.faint_talk,
    damage.damage,
    other_sounds.sounds,
    other_sounds.noise,
    labels.acted,
    labels.readers,
    moods.acted,
    moods.plain,
    emotions.typical_values,
)


def take_figures(model: Model, data: ScorecardData, workers: Workers) -> list[Figure]:
    """Every figure, with those of a group together."""
    player = Player(model, workers)
    groups: dict[str, list[Figure]] = {}
    for rows in ROWS:
        for figure in rows(player, data):
            groups.setdefault(figure.test.partition(":")[0], []).append(figure)
    return [figure for group in groups.values() for figure in group]
