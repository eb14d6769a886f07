import itertools
import math

import numpy as np
import pytest
import yaml
from helpers import ROOT, cli

from affect_sensing.conversation.words.model import load_text_model
from affect_sensing.conversation.words.model_card import read_text_card
from affect_sensing.conversation.words.model_network import SHIPPED_WORDS, plain
from affect_sensing.errors import AffectError
from affect_sensing.training.words.recipe import TextEncoderSettings, TextSource, read_text_recipe
from affect_sensing.training.words.sources import read_lines, read_texts

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

SUBJECTS = ("der tag", "das essen", "der film", "das wetter", "die reise", "das buch")
VERBS = ("ist", "war", "bleibt", "wird")
RATINGS = {"schön": 5, "gut": 4, "lang": 3, "schlecht": 2, "furchtbar": 1}
FOREIGN = ("le", "jour", "est", "beau", "triste")


def write_encoder(folder, kind="bert"):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = sorted({*" ".join([*SUBJECTS, *VERBS, *RATINGS, *FOREIGN]).split()})
    vocabulary = {word: n for n, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    ends = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), num_hidden_layers=3, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_recipe(folder, **changes):
    values = {
        "kind": "text",
        "name": "deutsch",
        "encoder": {"source": "encoder", "layers": 2, "frozen_layers": 1},
        "texts": [{"path": "rated.csv", "scale": "1..5", "passes": 12}],
        "other_languages": ["french.csv"],
        "fitting": {"learning_rate": 0.005, "batch_size": 16},
    }
    (folder / "recipe.yaml").write_text(yaml.safe_dump(values | changes))
    return folder / "recipe.yaml"


def train(folder, output, *options, **changes):
    recipe = write_recipe(folder, **changes)
    return cli("train", recipe, "--output", output, "--cache", folder / "cache", *options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    write_encoder(folder / "encoder")
    lines = itertools.product(SUBJECTS, VERBS, RATINGS)
    rows = [f"{' '.join(line).capitalize()}!;{RATINGS[line[2]]},0" for line in lines]
    (folder / "rated.csv").write_text("\n".join(["Text;Valence (1-5)", *rows]), "utf-8-sig")
    french = map(" ".join, itertools.permutations(FOREIGN, 3))
    (folder / "french.csv").write_text("\n".join(["text", *french]))
    result = train(folder, folder / "model")
    assert result.returncode == 0, result.stderr
    return folder


def test_a_users_encoder_and_table_make_a_model_for_their_language(folder):
    model, card = load_text_model(folder / "model"), read_text_card(folder / "model")
    good, bad = model.valence("Der Film war schön."), model.valence("das buch ist furchtbar")
    assert (good.value, bad.value) == pytest.approx((1, -1), abs=0.25)
    assert good.confidence > 0.5 > 0.3 > model.valence("le jour est beau").confidence
    assert not good.derived
    assert card.scores["rated.csv"]["r"] > 0.9
    assert (card.scores["rated.csv"]["lines"], card.training_data[0]["lines"]) == (12, 108)


def test_an_interrupted_training_resumes_to_the_same_model(folder, tmp_path, monkeypatch):
    from affect_sensing.training.words import tuning

    def interrupted(steps, *_):
        yield from steps[:25]
        raise KeyboardInterrupt

    options = "--cache", tmp_path / "cache"
    with monkeypatch.context() as patch:
        patch.setattr(tuning, "STEPS_BETWEEN_CHECKPOINTS", 10)
        patch.setattr(tuning, "progress", interrupted)
        assert train(folder, tmp_path / "again", *options).returncode
    assert not (tmp_path / "again").exists()
    assert "Fine-tuning: 20 of" in train(folder, tmp_path / "again", *options).stderr
    assert read_text_card(tmp_path / "again") == read_text_card(folder / "model")


def test_nothing_is_replaced_unasked(folder):
    assert "--overwrite" in train(folder, folder / "model").stderr
    assert "is not a text model" in train(folder, folder / "encoder", "--overwrite").stderr
    assert "no folder to write in" in train(folder, folder / "rated.csv" / "model").stderr
    (folder / "model" / "notes.txt").touch()
    assert train(folder, folder / "model", "--overwrite").returncode == 0
    assert (folder / "model" / "notes.txt").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"texts": [{"path": "rated.csv"}]}, "as in scale: 1..5"),
        ({"texts": [{"path": "absent.csv"}]}, "no such table"),
        ({"texts": [{"path": "french.csv", "reader": "xed"}]}, "line 1: not a text, a tab"),
        ({"texts": [{"path": "rated.csv", "scale": "1..5", "passes": 0}]}, "Raise passes"),
        ({"texts": [{"path": "rated.csv", "calibrate": False}]}, "calibrate: true"),
        ({"encoder": {"source": "encoder", "layers": 4}}, "only 3 layers"),
        ({"encoder": {"source": "./absent"}}, "no such folder"),
        ({"encoder": {"source": "model"}}, "cannot use the encoder"),
        ({"fiting": {}}, "Did you mean 'fitting'"),
    ],
)
def test_a_recipes_fault_is_named(folder, tmp_path, changes, message):
    result = train(folder, tmp_path / "model", **changes)
    assert result.returncode
    assert message in result.stderr


@pytest.mark.parametrize(("kind", "small"), [("bert", True), ("roberta", False)])
def test_the_exported_network_agrees_with_the_encoder(tmp_path, kind, small):
    from affect_sensing.support.inference import open_network
    from affect_sensing.training.words.encoder import load_encoder
    from affect_sensing.training.words.export import build_network
    from affect_sensing.training.words.tuning import Head

    settings = TextEncoderSettings(source="tiny", small_table=small)
    encoder = load_encoder(settings, write_encoder(tmp_path, kind))
    random = np.random.default_rng(0)
    head = Head(random.normal(0, 0.08, 32).astype(np.float32), 0.1)
    (tmp_path / "n.onnx").write_bytes(build_network(encoder, head, None).SerializeToString())
    network = open_network(tmp_path / "n.onnx")
    for length in (3, 9, 64):
        tokens = random.integers(3, 20, length)
        with torch.no_grad():
            states = encoder.network(torch.tensor(tokens)[None]).last_hidden_state[0].numpy()
        expected = states.mean(axis=0) @ head.weights + head.offset
        assert np.ravel(network.run(None, {"tokens": tokens})) == pytest.approx(
            [expected, 1], abs=0.02
        )


@pytest.mark.parametrize(("small", "error"), [(True, 0.11), (False, 0.01)])
def test_the_table_of_tokens_is_rounded_closely(small, error):
    from affect_sensing.training.words.encoder import TokenTable

    vectors = np.random.default_rng(0).normal(3, 1, (200, 64)).astype(np.float32)
    assert (
        math.sqrt(((TokenTable.of(vectors, small=small).vectors() - vectors) ** 2).mean()) < error
    )


@pytest.mark.parametrize(
    ("reader", "content", "expected"),
    [
        ("goemotions", 'So "good"\t17,18\tid\nOkay.\t27\tid\n', {"so good": 0.59, "okay": 0}),
        ("xed", "Go away !\t1, 3\n\t\t\n9\tIt's here.\t\t\n", {"go away": -0.4, "it's here": 0}),
        ("brighter", "id,text,anger,fear,joy,sadness\n1,Alas,0,1,0,3\n", {"alas": -0.75}),
        (
            "table",
            "text,valence\nFine,0.5\nfine!,0\n[noise],1\nBad,-1\nNo,\n",
            {"fine": 0.25, "bad": -1},
        ),
    ],
)
def test_each_reader(tmp_path, reader, content, expected):
    (tmp_path / "a.csv").write_text(content)
    lines = read_lines(tmp_path / "a.csv", TextSource(path="", reader=reader))
    assert dict(lines) == pytest.approx(expected)


def test_a_rating_outside_the_scale_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.csv").write_text("text,valence\nfine,4\nbad,0\n")
    with pytest.raises(AffectError, match="line 3: valence is '0', outside the scale of 1 to 5"):
        read_lines(tmp_path / "a.csv", TextSource(path="", scale="1..5"))


def test_the_committed_recipe_made_the_shipped_model():
    recipe, card = read_text_recipe(ROOT / "recipes" / "words.yaml"), read_text_card(SHIPPED_WORDS)
    assert recipe.model_dump(include=set(card.recipe)) == card.recipe
    assert not any("emobank" in source.path for source in recipe.texts)


def test_no_test_sentence_is_a_training_line():
    tests = ROOT / "benchmarks" / "words"
    asked = {*map(plain, (tests / "requests.txt").read_text().splitlines())}
    asked |= {*read_texts(tests / "negations.csv")}
    taught = {text for path in ROOT.glob("recipes/words/*.csv") for text in read_texts(path)}
    assert len(asked) == 150
    assert len(taught) > 2000
    assert not asked & taught
