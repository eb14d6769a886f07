"""The options that the papers compare, against independent calculations or known answers."""

import re
import shutil
from itertools import combinations

import numpy as np
import pytest
import tiny
import torch
import yaml
from helpers import SAMPLE, cli, json_rows
from made_up_examples import make_examples, save_examples, study_trainer
from safetensors.torch import load_file
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.studies.recipe import StudyNetworkSettings, StudyRecipe
from affect_sensing.studies.trainer import FloatingSearch, StudyGraph, StudyNetwork
from affect_sensing.training.examples import DAMAGES, OUTPUTS, Examples
from affect_sensing.training.fitting.epochs import NetworkFit, fitting_device
from affect_sensing.training.fitting.network import AffectNetwork
from affect_sensing.training.fitting.selection import FeatureSearch
from affect_sensing.training.recipe import NetworkSettings, read_recipe
from affect_sensing.training.standardising import Standardiser

TARGETS = slice(DAMAGES.start)
ZEROS = np.zeros((1, 3), np.float32)
UNCHANGED = Standardiser(np.arange(3), ZEROS[0], ZEROS[0] + 1, ZEROS[:0])
PAPER = {"loss": "squared", "averaged_epochs": 0, "input_noise": 0, "clips_in_sequence": 1}


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with tiny.in_one_process():
        yield


@pytest.fixture
def random():
    torch.manual_seed(0)
    return np.random.default_rng(0)


def make_fit(folder, random, lengths, columns=(0, 4), **settings):
    """The last take is the dev set, and the others train."""
    values, targets = (random.normal(size=(sum(lengths), width)) for width in (3, OUTPUTS))
    targets[1, 4] = np.nan
    save_examples(make_examples(values, targets, lengths), folder)
    takes, checkpoint = np.arange(len(lengths)), folder / "checkpoint"
    trainer = study_trainer(network={"cells": [4]}, fitting=PAPER | settings)
    return NetworkFit(folder, takes[:-1], takes[-1:], UNCHANGED, trainer, 0, checkpoint, columns)


def after_an_epoch(fit):
    fit.run_epoch()
    saved = load_file(fit.checkpoint)
    network = StudyNetwork(3, fit.trainer.recipe.network)
    network.load_state_dict({name: saved[f"latest.{name}"] for name in network.state_dict()})
    return network


def flat(tensors):
    return torch.cat([tensor.detach().ravel() for tensor in tensors]).numpy()


def gradient(network, fit):
    """Of the squared error over all training segments, a take at a time and with no padding."""
    examples, errors = Examples.open(fit.examples), []
    for take in fit.train:
        rows = slice(examples.first[take], examples.last[take] + 1)
        outputs = network.output(network.layers[0](torch.tensor(examples.values[rows]))[0])
        errors.append((outputs - torch.tensor(examples.targets[rows]))[:, fit.columns])
    errors = torch.cat(errors)
    loss = errors[~errors.isnan()].square().sum() / len(errors)
    return flat(torch.autograd.grad(loss, list(network.parameters())))


@pytest.mark.parametrize(
    ("name", "one_way", "each_way"),
    [("T1", [140, 40], [70, 20]), ("T2", [100, 20], [50, 10]), ("t3", [40, 20], [20, 10])],
)
def test_topologies_are_those_of_table_viii(name, one_way, each_way):
    layers = StudyNetwork(3, StudyNetworkSettings(cells=name)).layers
    assert [layer.hidden_size for layer in layers] == one_way
    layers = StudyNetwork(3, StudyNetworkSettings(cells=name, bidirectional=True)).layers
    assert [layer[1].hidden_size for layer in layers] == each_way


@pytest.mark.parametrize(("kind", "reference"), [("lstm", torch.nn.LSTM), ("rnn", torch.nn.RNN)])
def test_a_padded_bidirectional_batch_equals_torchs_own_layer(random, kind, reference):
    network = StudyNetwork(3, StudyNetworkSettings(kind=kind, cells=[8], bidirectional=True))
    (layer,), own = network.layers, reference(3, 4, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in layer[1].state_dict().items()}
    own.load_state_dict(layer[0].state_dict() | backward)
    lengths, inputs = [2, 5, 1], torch.randn(8, 3)
    expected = torch.cat([network.output(own(each)[0]) for each in inputs.split(lengths)])
    present = torch.arange(5) < torch.tensor(lengths)[:, None]
    assert torch.allclose(network(inputs, present)[:, TARGETS], expected[:, TARGETS], atol=1e-6)


@pytest.mark.parametrize("kind", ["rnn", "feedforward"])
def test_the_plain_networks_follow_their_equations(random, kind):
    network = StudyNetwork(3, StudyNetworkSettings(kind=kind, cells=[4]))
    *layer, output, bias = (parameter.detach().numpy() for parameter in network.parameters())
    inputs, hidden, expected = torch.randn(6, 3), np.zeros(4), []
    for row in inputs.numpy():
        rest = layer[1] @ hidden + layer[2] + layer[3] if kind == "rnn" else layer[1]
        hidden = np.tanh(layer[0] @ row + rest)
        expected.append(output @ hidden + bias)
    found = network(inputs, torch.ones(1, 6, dtype=torch.bool)).detach().numpy()
    assert found[:, TARGETS] == pytest.approx(np.array(expected)[:, TARGETS], abs=1e-6)


def test_rprop_steps_by_the_signs_of_the_whole_gradient(tmp_path, random):
    lengths = [3, 1, 4, 2, 5, 2]
    fit = make_fit(tmp_path, random, lengths, optimiser="rprop", batch_size=2, learning_rate=0.1)
    networks = [after_an_epoch(fit) for _ in range(8)]
    weights = [flat(network.parameters()) for network in networks]
    signs = [np.sign(gradient(network, fit)) for network in networks]
    seen = set()
    for epoch in range(1, 7):
        before, now = weights[epoch] - weights[epoch - 1], weights[epoch + 1] - weights[epoch]
        kept = signs[epoch] == signs[epoch - 1]
        moved = before != 0
        assert now[moved & kept] == pytest.approx(1.2 * before[moved & kept], abs=1e-5)
        assert not now[moved & ~kept].any()
        assert np.array_equal(np.sign(now[~moved]), -signs[epoch][~moved])
        seen |= set(kept[moved])
    assert seen == {True, False}


def test_plain_backpropagation_is_gradient_descent_with_momentum(tmp_path, random):
    fit = make_fit(tmp_path, random, [6, 2], optimiser="bptt", batch_size=1, learning_rate=0.05)
    networks = [after_an_epoch(fit) for _ in range(3)]
    first, second, third = (flat(network.parameters()) for network in networks)
    slope = gradient(networks[1], fit)
    slope /= max(1, np.linalg.norm(slope))
    assert third - second == pytest.approx(0.9 * (second - first) - 0.05 * slope, abs=1e-6)


@pytest.mark.parametrize(
    ("targets", "columns"),
    [
        ({"dimensions": ["power"], "spread": False}, [3]),
        ({"dimensions": ["power"]}, [3, 8]),
        ({"spread": False}, [0, 1, 2, 3, 4]),
        ({}, list(range(10))),
    ],
)
def test_only_the_asked_targets_are_learned(tmp_path, random, targets, columns):
    asked = study_trainer(targets=targets).target_columns()
    fit = make_fit(tmp_path, random, [4, 3], asked, optimiser="bptt")
    before, after = (after_an_epoch(fit).output.bias for _ in range(2))
    assert np.flatnonzero(before != after).tolist() == columns


def test_stopping_on_correlation_keeps_the_best_correlated_epoch(tmp_path, random):
    fit = make_fit(tmp_path, random, [9, 9], optimiser="rprop", stop_on="correlation")
    examples, each = Examples.open(tmp_path), []
    for _ in range(6):
        said = fit.predict(after_an_epoch(fit), examples, fit.dev)
        each.append(
            np.mean([np.corrcoef(said[:, c], examples.targets[9:, c])[0, 1] for c in (0, 4)])
        )
    assert fit.progress().best_epoch == np.argmax(each) + 1
    assert fit.progress().best_loss == pytest.approx(1 - max(each), abs=1e-5)


def test_normalisations_match_scikit_learns(random):
    values = random.gamma(2, size=(400, 3)).astype(np.float32) * [1, 1e9, 0]
    values[0, 0] = 80
    to_range = MinMaxScaler((-1, 1))
    standard = StandardScaler().fit_transform(values)
    expected = {
        "mvs_all": standard,
        "nrm_all": to_range.fit_transform(values),
        "m+n_all": to_range.fit(standard.clip(-5, 5)).transform(standard),
    }
    for method, columns in expected.items():
        centre, scale = study_trainer(normalisation=method).mean_and_scale(values)
        assert (values - centre) * scale == pytest.approx(columns * [1, 1, 0], abs=1e-4)
    assert expected["m+n_all"][0, 0] > 2


def test_floating_search_drops_a_first_choice_that_later_ones_replace(random):
    first, second, third, noise = random.normal(size=(4, 5000))
    target = first + second + third
    values = np.float32(np.column_stack([target + 1.9 * noise, first, second, third, noise]))
    links = np.abs(np.corrcoef(values.T, target))

    def merit(subset):
        return links[-1, subset].sum() / np.sqrt(links[np.ix_(subset, subset)].sum())

    subsets = [list(subset) for size in range(1, 6) for subset in combinations(range(5), size)]
    assert sorted(FloatingSearch(values, target).run()) == max(subsets, key=merit)
    assert merit(FeatureSearch(values, target).run()) < merit([1, 2, 3])


def test_selection_serves_the_targets_or_all_dimensions_and_follows_a_trace(random):
    values = random.normal(size=(3000, 8))
    # Two long takes: their last segments alone could not tell which features matter.
    examples = make_examples(
        values, np.pad(values[:, 1:6], ((0, 0), (0, OUTPUTS - 5))), [1500, 1500]
    )
    only = {"targets": {"dimensions": ["power"]}}
    for changes, columns in (({}, [4]), ({"select_for": "all"}, [1, 2, 3, 4, 5])):
        inputs = study_trainer(**only, **changes).choose_inputs(examples, np.arange(2))
        assert inputs.columns.tolist() == columns


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"network": {"bidirectional": True}}, "reads backwards"),
        ({"normalisation": "nrm_spk"}, "all of a speaker's speech"),
        ({"extractor": "frames"}, "not one a frame"),
        ({"baseline": "crf"}, "a baseline"),
    ],
)
def test_training_refuses_what_cannot_run_live_before_any_work(tmp_path, settings, reason):
    path = tiny.write_recipe(tmp_path / "r.yaml", "absent", **settings)
    result = cli("train", path, "--cache", "cache", cwd=tmp_path)
    assert re.search(f"cannot run live: .*{reason}.*affect-sensing study", result.stderr)
    assert list(tmp_path.iterdir()) == [path]


def test_the_only_corpus_cannot_be_left_out(tmp_path):
    path = tiny.write_recipe(tmp_path / "r.yaml", "", corpora=[{"path": "", "leave_out": True}])
    result = cli("train", path, "--cache", "cache", cwd=tmp_path)
    assert "leave_out needs another corpus" in result.stderr


def test_a_bidirectional_model_is_neither_written_nor_run(tmp_path):
    networks = [StudyNetwork(3, StudyNetworkSettings(bidirectional=True))]
    with pytest.raises(AffectError, match="reads backwards"):
        StudyGraph(networks).write(UNCHANGED, 3, tmp_path)
    folder = shutil.copytree(load_model("opensmile").folder, tmp_path / "model")
    card = yaml.safe_load((folder / "card.yaml").read_text())
    card["recipe"]["network"]["bidirectional"] = True
    (folder / "card.yaml").write_text(yaml.safe_dump(card))
    with pytest.raises(AffectError, match="cannot run live: a bidirectional network also reads"):
        Pipeline(load_model(folder))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("network: {cells: T4}", "unknown topology 'T4'"),
        ("network: {cells: [5], bidirectional: true}", "even numbers of cells"),
        ("network: {kind: feedforward, bidirectional: true}", "both feedforward and"),
        ("fitting: {optimiser: rprop, weight_decay: 0.1}", "which rprop does not use"),
        ("baseline: {kind: svm, level: 7}", "Choices: complexity, kind, levels"),
        (
            "extractor: set_a\nencoder: {layers: [1]}",
            "r.yaml: encoder is for the extractor whisper",
        ),
        ("augmentation: {noises: [room.wav]}", "augmentation changes only copies"),
    ],
)
def test_options_that_do_not_fit_together_are_refused(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(f"name: x\ncorpora: [{{path: a}}]\n{text}")
    with pytest.raises(AffectError, match=message):
        read_recipe(tmp_path / "r.yaml", StudyRecipe)


def test_a_model_with_the_papers_options_runs_and_reports_only_its_target(tmp_path, tiny_corpus):
    changes = {
        "targets": {"dimensions": ["activation"], "spread": False},
        "normalisation": "nrm_all",
        "selection": "floating",
        "network": {"kind": "rnn", "cells": [6]},
        "fitting": {**PAPER, "networks": 1, "optimiser": "rprop", "max_epochs": 15},
    }
    path = tiny.write_recipe(tmp_path / "recipe.yaml", tiny_corpus, **changes)
    assert (
        cli("train", path, "--output", tmp_path / "model", "--cache", tmp_path / "c").returncode
        == 0
    )
    (scores,) = load_model(tmp_path / "model").card.scores.values()
    assert scores["activation"]["r"] > 0.7
    row = json_rows("analyze", SAMPLE, "--model", tmp_path / "model")[0]
    assert row["activation"] is not None
    assert (row["activation_spread"], row["valence"]) == (None, None)


def test_the_shipped_weights_still_load():
    model = load_model("default")
    weights = load_file(model.folder / "estimator.safetensors")
    network = AffectNetwork(
        len(weights["inputs.columns"]), NetworkSettings(**model.card.recipe["network"])
    )
    assert {name: value.shape for name, value in network.state_dict().items()} == {
        name: value.shape[1:]
        for name, value in weights.items()
        if not name.startswith(("inputs.", "scale."))
    }


@pytest.mark.parametrize("found", [True, False])
def test_fitting_takes_the_gpu_if_there_is_one(monkeypatch, found):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: found)
    with fitting_device() as device:
        assert device.type == ("cuda" if found else "cpu")
    with pytest.raises(AffectError, match="fewer --jobs"), fitting_device():
        raise torch.cuda.OutOfMemoryError


def test_a_network_makes_its_tensors_where_its_weights_are(tmp_path, random):
    """With another default device, a tensor that is made without one would not mix with them."""
    fit = make_fit(tmp_path, random, [3, 2, 4])
    network = StudyNetwork(3, StudyNetworkSettings(cells=[4], bidirectional=True, projection=2))
    arguments = network, Examples.open(tmp_path), fit.train
    expected = fit.predict(*arguments)
    with torch.device("meta"):
        assert np.array_equal(fit.predict(*arguments), expected)
