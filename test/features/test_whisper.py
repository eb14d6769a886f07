import numpy as np
import pytest
import tiny
import torch
from helpers import ROOT, silence
from transformers import WhisperConfig, WhisperFeatureExtractor
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from affect_sensing.features import whisper
from affect_sensing.features.log_mel import log_mel
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.model.folder import load_model
from affect_sensing.stream import SAMPLE_RATE, Speech
from affect_sensing.support.inference import open_network
from affect_sensing.training.encoder.export import build_encoder, write_encoder
from affect_sensing.training.encoder.network import Encoder


@pytest.fixture(scope="module")
def model():
    return load_model("default")


@pytest.fixture(scope="module")
def turn(speech):
    return speech[8 * SAMPLE_RATE : round(15.3 * SAMPLE_RATE)]


def features(extractor, samples, step=1.0):
    segmenter = Segmenter(extractor, SegmentSettings(step=step))
    events = segmenter.push(Speech(samples, 0, 0, 0, end_of_turn=True))[1:]
    return {event.segment.end / SAMPLE_RATE: event.values for event in events}


def test_the_log_mel_front_end_matches_whispers_own(speech):
    reference = WhisperFeatureExtractor()(speech, sampling_rate=SAMPLE_RATE, padding="longest")
    assert log_mel(speech) == pytest.approx(np.array(reference.input_features[0]).T, abs=2e-4)


def test_the_encoder_matches_whispers_own_in_float_and_nearly_in_int8(tmp_path, turn):
    weights, mel = tiny.encoder_weights(layers=3), log_mel(turn[:SAMPLE_RATE])
    sizes = {
        "d_model": 128,
        "encoder_layers": 3,
        "encoder_attention_heads": 2,
        "encoder_ffn_dim": 512,
    }
    reference = WhisperEncoder(WhisperConfig(max_source_positions=50, **sizes)).eval()
    cut = weights | {"embed_positions.weight": weights["embed_positions.weight"][:50]}
    reference.load_state_dict({k: torch.from_numpy(v) for k, v in cut.items()}, strict=False)
    with torch.no_grad():
        states = reference(torch.from_numpy(mel.T)[None], output_hidden_states=True).hidden_states
    expected = torch.cat(states[1:3], dim=-1)[0, 2:].mean(dim=0).numpy()

    (tmp_path / "float.onnx").write_bytes(build_encoder(weights, [1, 2]).SerializeToString())
    write_encoder(weights, [1, 2], tmp_path / "int8.onnx")
    exact, rough = (
        open_network(tmp_path / f"{k}.onnx").run(None, {"mel": mel, "context": np.array([2])})[0][0]
        for k in ("float", "int8")
    )
    assert exact == pytest.approx(expected, abs=1e-3)
    used = {name: array for name, array in weights.items() if not name.startswith("layers.2")}
    with torch.no_grad():
        tuned = Encoder(used, [1, 2])(torch.from_numpy(mel)[None], context=2)[0].numpy()
    assert tuned == pytest.approx(expected, abs=1e-3)
    assert np.linalg.norm(rough - expected) < 0.1 * np.linalg.norm(expected)


@pytest.mark.parametrize("samples", [3 * whisper.FRAME, 4 * whisper.FRAME, SAMPLE_RATE])
def test_a_stride_is_the_same_in_training_and_on_the_robot(tmp_path, turn, samples):
    weights, mel = tiny.encoder_weights(layers=2), log_mel(turn[:samples])
    (tmp_path / "a.onnx").write_bytes(build_encoder(weights, [1, 2], stride=2).SerializeToString())
    run = open_network(tmp_path / "a.onnx").run(None, {"mel": mel, "context": np.array([2])})[0][0]
    with torch.no_grad():
        every, strided = (
            Encoder(weights, [1, 2], stride)(torch.from_numpy(mel)[None], context=2)[0].numpy()
            for stride in (1, 2)
        )
    assert run == pytest.approx(strided, abs=1e-3)
    assert run[:128] == pytest.approx(every[:128], abs=1e-3)
    assert np.allclose(strided, every, atol=1e-4) == (samples == 3 * whisper.FRAME)


def test_each_second_is_encoded_once(model, turn, monkeypatch):
    lengths = []
    monkeypatch.setattr(whisper, "log_mel", lambda x: lengths.append(len(x)) or log_mel(x))
    assert len(features(model.create_extractor(), turn)) == 8
    assert lengths == [16_000, *[16_000 + whisper.CONTEXT] * 6, 4_800 + whisper.CONTEXT]


def test_a_segment_never_depends_on_later_audio(model, turn):
    changed = np.concatenate([turn[: 3 * SAMPLE_RATE], 9 * turn[::-1]])
    before, after = (features(model.create_extractor(), samples) for samples in (turn, changed))
    assert np.array_equal(before[3], after[3])
    assert not np.allclose(before[4], after[4], atol=0.01)


def test_a_sliding_segment_forgets_the_turns_start(model, turn):
    rest = np.tile(turn[SAMPLE_RATE:], 2)
    one, other = (
        features(model.create_extractor(), np.append(start, rest))
        for start in (turn[:SAMPLE_RATE], silence(1))
    )
    assert not np.allclose(one[5], other[5], atol=0.01)
    assert np.array_equal(one[11], other[11])


def test_a_shorter_step_leaves_the_whole_seconds_as_they_were(model, turn):
    whole, quarters = (features(model.create_extractor(), turn, step) for step in (1, 0.25))
    assert all(np.array_equal(values, quarters[end]) for end, values in whole.items())


def test_the_default_model_is_small_and_no_surer_of_what_nobody_rated(model):
    assert sum(path.stat().st_size for path in (ROOT / "models" / "default").iterdir()) < 30e6
    left_out = model.card.scores["emodb left out"]
    weakest = min(left_out[name]["hit_rate"] for name in ("activation", "valence"))
    for name in ("expectation", "power"):
        assert model.card.dimensions[name].calibration.ceiling <= weakest
