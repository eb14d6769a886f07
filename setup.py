"""Builds the package, for colcon and for pip."""

import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "affect_sensing"
NODES = [
    "affect_nodes",
    "audio_capture",
    "turn_detector",
    "feature_extractor",
    "affect_estimator",
    "affect_interpreter",
]
PLOTS = ["jinja2", "matplotlib"]
TRAINING = [
    "huggingface_hub",
    "onnx",
    "pyroomacoustics",
    "python-crfsuite",
    "safetensors",
    "scikit-learn",
    "scipy",
    "torch",
    "transformers>=5,<6",
]
# pip builds a wheel, and colcon does not. Only colcon's install is a ROS package.
IS_WHEEL = bool({"bdist_wheel", "dist_info", "editable_wheel"}.intersection(sys.argv))


def console_scripts() -> list[str]:
    """The commands. A wheel's land on the PATH, so it leaves out the generic names."""
    command = "affect-sensing = affect_sensing.cli:main"
    if IS_WHEEL:
        return [command]
    nodes = [f"{node} = affect_sensing.ros.main:{node}" for node in NODES]
    return [command, "train = affect_sensing.cli:train_main", *nodes]


def shared(folder: str) -> tuple[str, list[str]]:
    """The data_files entry that installs a folder's files where ROS looks for them."""
    files = sorted(str(path) for path in Path(folder).glob("*") if path.is_file())
    return f"share/{NAME}/{folder}", files


def data_files() -> list[tuple[str, list[str]]]:
    if IS_WHEEL:
        return [shared("samples")]
    return [
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["LICENSE", "NOTICE", "package.xml"]),
        *map(shared, ["config", "launch", "samples"]),
    ]


# A zip file, or git on Windows, turns the link into text. The install would then have no model.
if not Path(NAME, "models").is_dir():
    sys.exit(f"{NAME}/models should be a link to ../models. Install from a git clone.")

setup(
    name=NAME,
    version="0.1.0",
    description="Live affect from speech for ROS 2: five dimensions, each with a confidence",
    maintainer="Affectsensing maintainers",
    maintainer_email="maintainers@users.noreply.affectsensing.example",
    # Not license_expression, which needs setuptools 77. ROS's Ubuntu releases have 59 and 68.
    license="Apache-2.0 AND MIT AND LicenseRef-research-only",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        "": ["*.conf", "*.html", "*.LICENSE", "*.onnx"],
        NAME: ["py.typed", "models/*.LICENSE", "models/*.md", "models/*/*"],
    },
    data_files=data_files(),
    zip_safe=False,
    install_requires=[
        "av",
        "chardet>=7.8",
        "click",
        "numpy",
        "onnxruntime>=1.17",
        "pydantic>=2.6",
        "pympi-ling>=1.71",
        "python-calamine",
        "PyYAML",
        "rich",
        "rosbags>=0.11.1",
        "sounddevice>=0.4.6,<0.6",
        "soundfile",
        "soxr",
        "webvtt-py>=0.6",
        "tokenizers>=0.21,<1",
    ],
    extras_require={
        "opensmile": ["opensmile~=2.6.0"],
        "plots": PLOTS,
        "train": [*TRAINING, *PLOTS],
        "webrtc": ["webrtcvad-wheels"],
    },
    entry_points={
        "console_scripts": console_scripts(),
        "affect_sensing.sources": [
            "file = affect_sensing.live.file_source:FileSource",
            "microphone = affect_sensing.live.microphone:Microphone",
            "topic = affect_sensing.ros.inputs.topic_source:TopicSource",
            "voices = affect_sensing.ros.inputs.voices_source:VoicesSource",
        ],
        "affect_sensing.detectors": [
            "energy = affect_sensing.turns.energy:Energy",
            "silero = affect_sensing.turns.silero:Silero",
            "webrtc = affect_sensing.turns.webrtc:WebRtc",
        ],
        "affect_sensing.embedders": [
            "ge2e = affect_sensing.conversation.voices.ge2e:Ge2e",
        ],
        "affect_sensing.extractors": [
            "egemaps = affect_sensing.features.standard_sets:EGeMaps",
            "frames = affect_sensing.studies.frames:Frames",
            "hierarchical = affect_sensing.features.hierarchical:Hierarchical",
            "loudness = affect_sensing.features.loudness:Loudness",
            "set_a = affect_sensing.features.set_a:SetA",
            "set_b = affect_sensing.features.standard_sets:SetB",
            "whisper = affect_sensing.features.whisper:Whisper",
        ],
        "affect_sensing.estimators": [
            "lstm = affect_sensing.model.lstm:Lstm",
        ],
        "affect_sensing.text_models": [
            "default = affect_sensing.conversation.words.model_network:TextNetwork",
        ],
        "affect_sensing.corpora": [
            "banglaser = affect_sensing.corpora.readers.intended:BanglaSer",
            "crema-d = affect_sensing.corpora.readers.crema_d:CremaD",
            "emodb = affect_sensing.corpora.readers.emodb:EmoDb",
            "iemocap = affect_sensing.corpora.readers.iemocap:Iemocap",
            "indowave = affect_sensing.corpora.readers.intended:IndoWave",
            "meetings = affect_sensing.corpora.readers.meetings:Meetings",
            "msp-podcast = affect_sensing.corpora.readers.msp_podcast:MspPodcast",
            "nemo = affect_sensing.corpora.readers.intended:Nemo",
            "ravdess = affect_sensing.corpora.readers.intended:Ravdess",
            "recola = affect_sensing.corpora.readers.recola:Recola",
            "semaine = affect_sensing.corpora.readers.semaine:Semaine",
            "table = affect_sensing.corpora.readers.table:RatingsTable",
            "unrated = affect_sensing.corpora.readers.unrated:Unrated",
        ],
    },
)
