"""Calibrates a new model on the speech that its networks never saw."""

from collections.abc import Mapping

import numpy as np

from affect_sensing.model.card import LearnedDimension
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.stream import DIMENSIONS
from affect_sensing.training.calibration import UNCHECKED_CEILING, Outcomes, calibrate, cue_table
from affect_sensing.training.ensemble import Ensemble
from affect_sensing.training.examples import in_pieces
from affect_sensing.training.fitting import predict
from affect_sensing.training.network import DISTURBANCE, MEANS, SPREADS


def learned_dimensions(
    final: Ensemble, left_out: Mapping[str, Ensemble]
) -> dict[str, LearnedDimension]:
    """Calibrate each dimension on the hardest honest test there is for it.

    Listeners' ratings come before derived labels, and left-out corpora before dev speakers.
    """
    at_home = _observe(final, "dev speakers")
    abroad = [_observe(ensemble, f"{title} left out") for title, ensemble in left_out.items()]
    evidence = {}
    for name in final.learned(MEANS):
        tests = (
            [seen[name, rated] for seen in places if (name, rated) in seen]
            for rated in (True, False)
            for places in (abroad, [at_home])
        )
        evidence[name] = next(filter(None, tests), [])
    # Nobody can check a derived dimension, so it may be no surer than the weakest rated one.
    checked = [o for seen in abroad or [at_home] for o in seen.values() if o.rated]
    ceiling = min((float(outcomes.hits.mean()) for outcomes in checked), default=UNCHECKED_CEILING)
    rated, spreads = final.rated(), final.learned(SPREADS)
    return {
        name: LearnedDimension(
            derived=name not in rated,
            has_spread=name in spreads,
            calibration=calibrate(
                tests,
                has_spread=name in spreads,
                ceiling=1.0 if any(outcomes.rated for outcomes in tests) else ceiling,
            ),
        )
        for name, tests in evidence.items()
    }


def _observe(ensemble: Ensemble, origin: str) -> dict[tuple[str, bool], Outcomes]:
    """The outcomes on the ensemble's unseen takes, by dimension and by whether they are rated."""
    examples, takes, inputs = ensemble.examples, ensemble.unseen, ensemble.fits[0].inputs
    if not len(takes):
        return {}
    each = np.stack([predict(fit.best_network(), inputs, examples, takes) for fit in ensemble.fits])
    outputs = each.mean(axis=0)
    values, disagreements = np.clip(outputs[:, MEANS], -1, 1), each[..., MEANS].std(axis=0)
    spreads, disturbances = (
        np.clip(outputs[:, SPREADS], 0, 1),
        np.clip(outputs[:, DISTURBANCE], 0, 1),
    )
    rows, owners = examples.rows(takes)
    novelty = np.concatenate(
        [np.mean(inputs.apply(examples.values[p]) ** 2, axis=1) for p in in_pieces(rows)]
    )
    seen = {}
    for name in ensemble.learned(MEANS):
        column = DIMENSIONS.index(name)
        errors = np.abs(values[:, column] - examples.targets[rows, column])
        for rated in (True, False):
            known = np.flatnonzero(np.isfinite(errors) & (examples.rated[owners, column] == rated))
            if len(known):
                table = cue_table(
                    value=values[known, column],
                    spread=spreads[known, column],
                    disagreement=disagreements[known, column],
                    disturbance=disturbances[known],
                    novelty=novelty[known],
                    duration=examples.durations[rows[known]],
                )
                seen[name, rated] = Outcomes(table, errors[known] <= TOLERANCE, rated, origin)
    return seen
