from types import SimpleNamespace

import pytest
from helpers import write

pytest.importorskip("torch", reason="the extra 'train' is absent")

from affect_sensing.audio.files import log_warning
from affect_sensing.model.folder import load_model
from affect_sensing.training.dataset import Run, prepare_examples, read_parts
from affect_sensing.training.recipe import Recipe


def test_damage_is_told_again_when_the_features_are_cached(tmp_path, sentence, caplog):
    write(tmp_path / "whole.wav", sentence)
    cut = write(tmp_path / "cut.wav", sentence)
    cut.write_bytes(cut.read_bytes()[:-9000])
    (tmp_path / "a.csv").write_text("file,speaker,valence\nwhole.wav,a,-0.5\ncut.wav,b,0.5\n")
    recipe = Recipe.model_validate({"name": "mine", "corpora": [{"path": "a.csv"}]})
    run = Run(recipe, tmp_path, tmp_path / "cache", SimpleNamespace(map=map))
    for _ in range(2):
        log_warning.cache_clear()  # As in a new process.
        caplog.clear()
        with run.scratch() as folder:
            prepare_examples(run, load_model("default").features, read_parts(run), folder)
        assert caplog.messages == [f"warning: {cut}: the file is cut short"]
