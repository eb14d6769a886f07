"""Our stages, the baseline, wav2vec2 and the floor, in one process and without ROS."""

import math
from collections.abc import Iterator
from statistics import median

import peers
import signals
from floor import Floor
from ours import STAGES, Ours
from timing import Table, cpu_ms

from affect_sensing.model.folder import shipped_models

ROUNDS = 12
PACED_SECONDS = 20


def tables(scale: float) -> Iterator[Table]:
    baseline, floor = peers.is10(), Floor()
    # Each with the seconds of speech that it takes in a round. The peers' first call needs five.
    subjects = {name: (Ours(name), 30) for name in sorted(shipped_models())} | {
        "default, 1 s chunks": (Ours("default", chunk=1), 30),
        "default, 0.25 s step": (Ours("default", step=0.25), 15),
        "floor": (floor, 30),
        "IS10": (baseline, 8),
        "wav2vec2": (peers.wav2vec2(), 5),
    }
    reference = signals.speech(7)
    rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in subjects}
    for _ in range(1 + math.ceil(ROUNDS * scale)):
        # Each is timed next to the baseline, as a shared machine's speed drifts.
        for name, (subject, seconds) in subjects.items():
            cost = cpu_ms(subject(signals.speech(seconds)))
            rounds[name].append((cost, cpu_ms(baseline(reference)) / cost))
    flat_out = []
    for name, (subject, _) in subjects.items():
        costs, ratios = zip(*rounds[name][1:], strict=True)  # The first round only warms up.
        spread = f"{min(ratios):.3g} to {max(ratios):.3g}"
        flat_out.append([name, f"{median(ratios):.3g}", spread, *_costs(subject, median(costs))])
    millions = floor.multiply_adds / 1e6
    yield (
        f"Flat out, for a second of speech. The floor is {millions:.0f} million multiply-adds",
        ["", "times less than IS10", "over the rounds", "ms", *STAGES],
        flat_out,
    )

    speech = signals.speech(5 + PACED_SECONDS * scale)
    paced = {name: cpu_ms(subject(speech), paced=True) for name, (subject, _) in subjects.items()}
    yield (
        "Paced at real time",
        ["", "times less than IS10", "ms", *STAGES],
        [
            [name, f"{paced['IS10'] / paced[name]:.3g}", *_costs(subject, paced[name])]
            for name, (subject, _) in subjects.items()
        ],
    )


def _costs(subject: object, total: float) -> list[str]:
    shares = subject.shares() if isinstance(subject, Ours) else []
    return [f"{total:.1f}", *(f"{total * share:.1f}" for share in shares)]
