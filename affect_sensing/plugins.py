"""Everything that a plugin's author imports: the seven protocols and the types that they use.

``create`` makes another plugin by its name, so that one plugin can wrap another.
docs/plugins.md says how to register one.
"""

from affect_sensing.audio.source import Block, Deliver, Source, SourceContext
from affect_sensing.conversation.voices.embedder import Embedder
from affect_sensing.conversation.words.model import TextModel
from affect_sensing.corpora.clips import Clip, CorpusReader
from affect_sensing.corpora.labels import Label
from affect_sensing.corpora.traces import Trace
from affect_sensing.errors import AffectError
from affect_sensing.features.extractor import Extractor
from affect_sensing.model.estimator import Estimator
from affect_sensing.model.folder import Model
from affect_sensing.stream import (
    DIMENSIONS,
    SAMPLE_RATE,
    Cut,
    Dimension,
    Features,
    Floats,
    Marker,
    Reading,
    Segment,
    level_db,
    to_samples,
)
from affect_sensing.support.registry import create
from affect_sensing.turns.detector import Detector

__all__ = [
    "DIMENSIONS",
    "SAMPLE_RATE",
    "AffectError",
    "Block",
    "Clip",
    "CorpusReader",
    "Cut",
    "Deliver",
    "Detector",
    "Dimension",
    "Embedder",
    "Estimator",
    "Extractor",
    "Features",
    "Floats",
    "Label",
    "Marker",
    "Model",
    "Reading",
    "Segment",
    "Source",
    "SourceContext",
    "TextModel",
    "Trace",
    "create",
    "level_db",
    "to_samples",
]
