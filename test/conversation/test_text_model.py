import math
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from helpers import DATA, ROOT, needs_data
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.conversation.words.model import MAX_CHARACTERS, load_text_model, spoken_words
from affect_sensing.conversation.words.model_network import SHIPPED_WORDS, plain
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import shipped_models
from affect_sensing.stream import Dimension
from affect_sensing.support import registry

SAD = "my husband died last week"


@pytest.fixture(scope="module")
def model():
    return load_text_model()


def test_sad_news_warm_thanks_and_a_request(model):
    sad, thanks = model.valence(SAD), model.valence("Thank you, that was so kind of you!")
    assert sad.value < -0.35
    assert thanks.value > 0.35
    assert abs(model.valence("Bring me the newspaper.").value) < 0.2
    assert 0.5 < sad.confidence < 1
    assert sad.derived


@pytest.mark.parametrize(
    "text",
    [
        "My husband died last week.",
        "MY HUSBAND DIED LAST WEEK",
        " [BLANK_AUDIO] My husband (sighs) died, <unk> *coughs* last\nweek…",
        "<|0.00|>\u201cMy husband %HESITATION died\x00 last week\u201d \ud83d",
    ],
)
def test_a_recognisers_style_changes_nothing(model, text):
    assert model.valence(text).value == model.valence(SAD).value


@pytest.mark.parametrize(
    "text",
    ["", " \n", "[BLANK_AUDIO]", "(upbeat music)", "<unk> <unk>", "♪♪", "...", "[" * 9999],
    ids=lambda text: text[:14],
)
def test_text_without_words_has_no_value(model, text):
    result = model.valence(text)
    assert math.isnan(result.value)
    assert result.confidence == 0


def test_a_long_text_is_read_to_its_end_and_a_huge_one_not_at_all(model):
    filler = "the bus stops at the corner of the street " * 7
    assert model.valence(filler + "I hate this awful place " * 14).value < -0.1
    assert spoken_words("a" * MAX_CHARACTERS)
    assert math.isnan(model.valence("so sad " * 150_000).value)


def test_plain_text_keeps_apostrophes_accents_and_vowel_signs():
    assert plain("\u2018I\u2019m well-known\u2019, Zoë!") == "i'm well known zoë"
    assert plain("मैं खुश हूँ।") == "मैं खुश हूँ"


@given(st.text(max_size=40))
def test_any_text_gives_a_value_in_range_or_none(model, text):
    result = model.valence(text)
    assert math.isnan(result.value) or abs(result.value) <= 1
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize(
    "text", ["Mein Mann ist letzte Woche gestorben", "Мой муж умер", "我很难过"]
)
def test_another_language_has_no_confidence(model, text):
    assert model.valence(text).confidence < 0.3


def test_threads_share_a_model(model):
    texts = [SAD, "what a lovely day", "open the door"] * 4
    with ThreadPoolExecutor(4) as pool:
        together = [each.value for each in pool.map(model.valence, texts)]
    assert together == [model.valence(text).value for text in texts]


def test_the_shipped_model_is_small_and_is_no_voice_model():
    assert sum(path.stat().st_size for path in SHIPPED_WORDS.iterdir()) <= 25e6
    assert "words" not in shipped_models()


def test_nothing_is_loaded_until_it_is_asked_for_and_torch_never():
    code = (
        "import sys; from affect_sensing.conversation.words.model import load_text_model\n"
        "assert 'tokenizers' not in sys.modules\n"
        "load_text_model().valence('hello')\n"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_faults_of_a_name_or_a_folder_are_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(SHIPPED_WORDS, tmp_path / "default")
    (folder / "tokenizer.json").write_text("{}")
    for choice, message in {
        "defualt": "Did you mean 'default'",
        "": "unknown text model",
        "default": "ambiguous",
        "./default": "tokenizer.json is damaged",
        shipped_models()["default"]: "is not a text model",
    }.items():
        with pytest.raises(AffectError, match=message):
            load_text_model(choice)


class Scripted:
    def __init__(self, *, value: float = 0.5):
        self.value = value

    def valence(self, text):
        if text != "good day":
            raise ValueError(text)
        return Dimension(self.value, confidence=0.7)


def test_a_plugin_gets_clean_text_and_its_faults_never_quote_it(monkeypatch):
    monkeypatch.setattr(registry, "names", lambda kind: ["mine"])
    monkeypatch.setattr(registry, "load", lambda kind, name: Scripted)
    model = load_text_model("mine", {"value": "-0.25"})
    assert model.valence("[noise] good  day").value == -0.25
    with pytest.raises(AffectError) as caught:
        model.valence("a secret")
    assert str(caught.value) == "the text model 'mine' failed with ValueError"
    with pytest.raises(AffectError, match="outside -1 to 1"):
        load_text_model("mine", {"value": 3}).valence("good day")


@needs_data
def test_the_shipped_model_keeps_its_figures():
    if not (DATA / "text").is_dir():
        pytest.skip("the rated text is absent from AFFECT_SENSING_DATA")
    tests = "emobank", "goemotions", "requests", "negations", "languages"
    command = [sys.executable, ROOT / "benchmarks" / "words" / "figures.py", DATA, "--only", *tests]
    figures = yaml.safe_load(subprocess.run(command, capture_output=True, check=True).stdout)
    assert figures["emobank, r"] >= 0.72
    assert abs(figures["emobank, confidence"] - figures["emobank, hit_rate"]) <= 0.08
    assert figures["emobank, r lost to word errors"] <= 0.06
    assert figures["goemotions, AUC"] >= 0.96
    assert figures["requests, within 0.2 of zero"] >= 0.95
    assert figures["requests, confidence over 0.3"] >= 0.95
    assert figures["negations, right sign"] >= 0.9
    assert figures["languages, BRIGHTER over 0.3"] <= 0.05
    assert figures["languages, unseen over 0.3"] <= 0.05
    assert figures["memory, MB added"] <= 60
