"""The valence of what clips say, alone and together with their voice."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from affect_sensing.conversation.words.combining import overall_valence
from affect_sensing.conversation.words.model import load_text_model
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.scoring import OVERALL, WORDS, Prediction
from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import Dimension
from affect_sensing.support.console import progress


def rate_words(clips: Iterable[Clip], text_model: str) -> dict[str, Dimension]:
    """The valence of each text that the clips have. Without any, the model is not loaded."""
    texts = dict.fromkeys(clip.text for clip in clips if clip.text)
    if not texts:
        return {}
    model = load_text_model(text_model)
    return {text: model.valence(text) for text in progress(texts, "Rating words", len(texts))}


def with_words(
    predictions: Sequence[Prediction], words: Mapping[str, Dimension], weights: WordsWeights | None
) -> list[Prediction]:
    """The predictions with ``WORDS`` and ``OVERALL`` in each reading, if any has rated words."""
    if not any(prediction.clip.text in words for prediction in predictions):
        return list(predictions)

    def extended(prediction: Prediction) -> Prediction:
        if not (reading := prediction.reading):
            return prediction
        said = words.get(prediction.clip.text, Dimension())
        overall = overall_valence(reading["valence"], said, weights)
        return replace(prediction, reading=reading | {WORDS: said, OVERALL: overall})

    return list(map(extended, predictions))
