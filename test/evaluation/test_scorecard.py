import math

import pytest
from helpers import DATA, ROOT, cli, needs_data

from affect_sensing.evaluation.scorecard.figures import Scorecard
from affect_sensing.model.folder import load_model
from affect_sensing.support.workers import Workers


@pytest.fixture(scope="module")
def figures():
    with Workers() as workers:
        return {f.test: f for f in Scorecard(load_model("default"), DATA, workers).figures()}


@needs_data
@pytest.mark.timeout(1200)
def test_the_manual_gives_the_default_models_true_figures(figures):
    lines = (ROOT / "docs" / "models.md").read_text().splitlines()
    rows = {
        cells[1]: cells[3]
        for line in lines
        if len(cells := [c.strip() for c in line.split("|")]) > 5
    }
    for test, figure in figures.items():
        if math.isfinite(figure.value):
            # Another processor rounds differently, which can move a turn's edge by a frame.
            assert float(rows[test].split()[0]) == pytest.approx(figure.value, abs=0.03, rel=0.1), (
                test
            )


@needs_data
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("condition", ["short", "room and noise", "overlapped", "singing"])
def test_confidence_falls_for_harder_speech(figures, condition):
    assert figures[f"Mean confidence: {condition}"].value < figures["Mean confidence: clean"].value


def test_missing_data_is_named(tmp_path):
    result = cli("scorecard", tmp_path)
    assert result.returncode == 1
    assert "noise lacks: boat, city" in result.stderr
