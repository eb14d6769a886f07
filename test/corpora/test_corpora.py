import math

import numpy as np
import pytest
from helpers import DATA, needs_data, write

from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.labels import POINTS, from_intention
from affect_sensing.errors import AffectError

VOTES = (
    '"","A","D","F","H","N","S","fileName","meanAngerResp","meanDisgustResp","meanFearResp",'
    '"meanHappyResp","meanNeutralResp","meanSadResp"\n'
    '"100001",3,0,0,0,1,0,"1001_IEO_ANG_HI",75,-1,-1,-1,90,-1\n'
    '"200001",0,0,0,9,0,0,"1001_IEO_ANG_HI",-1,-1,-1,99,-1,-1\n'
    '"100002",0,0,0,0,0,2,"1040_ITH_SAD_XX",-1,-1,-1,-1,-1,50\n'
    '"100003",0,0,0,0,2,0,"1076_MTI_NEU_XX",-1,-1,-1,-1,50,-1\n'
)


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def crema(tmp_path):
    make(tmp_path, "AudioMP3/1001_IEO_ANG_HI.mp3", "AudioWAV/1001_IEO_ANG_HI.WAV")
    make(tmp_path, "1040_ITH_SAD_X.opus", "1076_MTI_NEU_XX.wav", "._1001_IEO_ANG_HI.wav")
    (tmp_path / "tabulatedVotes.csv").write_text(VOTES)
    return tmp_path


def test_crema_d_uses_the_voice_only_votes(crema):
    angry, sad = read_corpus(crema).clips
    assert (angry.path.name, angry.speaker, angry.emotion) == (
        "1001_IEO_ANG_HI.WAV",
        "1001",
        "anger",
    )
    intensity, power = angry.labels["intensity"], angry.labels["power"]
    assert (intensity.mean, intensity.spread, intensity.derived) == (0.125, 0.75, False)
    voted = (3 * (0.5 + 0.7 * 0.75) * POINTS["anger"][2] + POINTS["neutral"][2]) / 4
    expected = 0.6 * voted + 0.4 * 0.85 * POINTS["anger"][2]
    assert (power.mean, power.derived) == (pytest.approx(expected), True)
    assert sad.path.stem == "1040_ITH_SAD_X"


def test_a_table_saved_on_windows_reads_the_same(crema):
    clean = read_corpus(crema).clips
    (crema / "tabulatedVotes.csv").write_text(VOTES + ",,\n\n", "utf-8-sig", newline="\r\n")
    assert read_corpus(crema).clips == clean
    (crema / "tabulatedVotes.csv").write_text(VOTES.replace(",", ";"), "utf-16")
    assert read_corpus(crema).clips == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",75,", ",175,", "line 2: meanAngerResp is '175'"),
        ('"A",', "", "no header that names .*A and"),
    ],
)
def test_a_bad_table_names_the_cause(crema, old, new, message):
    (crema / "tabulatedVotes.csv").write_text(VOTES.replace(old, new))
    with pytest.raises(AffectError, match=message):
        read_corpus(crema)


def test_emodb_counts_each_listener_once(tmp_path):
    make(tmp_path, "wav/16b03La.flac")
    (tmp_path / "study_5_data.csv").write_text(
        "subID,stimFile,stimType,valenceRating,arousalRating\n"
        "0,L/16b03La.wav,sounds,50,100\n0,L/16b03La.wav,sounds,50,50\n"
        "1,L/16b03La.wav,sounds,0,25\n1,L/16b03La.mp4,videos,99,99\n"
    )
    (clip,) = read_corpus(tmp_path).clips
    assert (clip.speaker, clip.sex, clip.emotion) == ("16", "female", "boredom")
    assert (clip.labels["activation"].mean, clip.labels["valence"].mean) == (0, -0.5)
    assert clip.labels["activation"].spread == pytest.approx(math.sqrt(0.5))
    assert "intensity" not in clip.labels
    assert clip.labels["power"].derived
    assert math.isnan(clip.labels["power"].spread)


@pytest.mark.parametrize(
    ("mark", "reader", "emotion"),
    [
        ("03-01-05-01-03-01-09", "banglaser", "anger"),
        ("03-01-08-01-01-01-09", "ravdess", "happiness"),
    ],
)
def test_corpora_with_like_names_are_told_apart(tmp_path, mark, reader, emotion):
    make(tmp_path, "a/03-01-03-01-01-01-02.wav", f"b/{mark}.wav")
    corpus = read_corpus(tmp_path)
    assert (corpus.name, corpus.clips[0].emotion, corpus.clips[0].speaker) == (
        reader,
        emotion,
        "02",
    )


@pytest.mark.parametrize(
    ("reader", "clips"),
    [
        (
            "indowave",
            {"07-03-02-03": ("07", "male", "surprise"), "10-05-01-01": ("10", "female", "sadness")},
        ),
        (
            "nemo",
            {
                "EB0_anger_12": ("EB0", "female", "anger"),
                "WR0_surprised_4": ("WR0", "male", "surprise"),
            },
        ),
    ],
)
def test_a_files_name_gives_the_speaker_and_the_emotion(tmp_path, reader, clips):
    make(tmp_path, *(f"audio/{stem}.wav" for stem in clips))
    corpus = read_corpus(tmp_path)
    assert corpus.name == reader
    assert {c.path.stem: (c.speaker, c.sex, c.emotion) for c in corpus.clips} == clips
    assert all(clip.labels == from_intention(clip.emotion) for clip in corpus.clips)
    make(tmp_path, "interview.wav")
    with pytest.raises(AffectError, match="no reader recognises"):
        read_corpus(tmp_path)
    assert read_corpus(tmp_path, reader).clips == corpus.clips


def test_meetings_are_cut_into_clips_of_ordinary_talk(tmp_path):
    write(tmp_path / "monday.wav", np.linspace(0, 1, 160_000), subtype="FLOAT")
    marks = "file,speaker,start,end\nmonday.flac,A,1,9\nmonday.flac,B,9,9.2\n"
    (tmp_path / "speech.csv").write_text(marks)
    first, second = read_corpus(tmp_path).clips
    assert [(clip.start, clip.end) for clip in (first, second)] == [(1, 5), (5, 9)]
    assert second.read()[[0, -1]] == pytest.approx([0.5, 0.9], abs=1e-4)
    assert (first.labels["valence"].mean, first.labels["valence"].derived) == (0, True)


def test_an_ambiguous_corpus_is_not_guessed(tmp_path):
    make(tmp_path, "03-01-03-01-01-01-02.wav")
    with pytest.raises(AffectError, match=r"Name a reader\. Choices: banglaser"):
        read_corpus(tmp_path)


@needs_data
@pytest.mark.parametrize(
    ("name", "clips", "speakers"),
    [("crema-d", 6536, 80), ("emodb", 535, 10), ("banglaser", 1466, 34), ("ravdess", 1440, 24)],
)
def test_the_real_corpora_are_read_whole(name, clips, speakers):
    corpus = read_corpus(DATA / name)
    assert (corpus.name, len(corpus.clips), len(corpus.speakers)) == (name, clips, speakers)
    assert {clip.sex for clip in corpus.clips} == {"female", "male"}


@needs_data
def test_emodbs_listeners_hear_anger_as_aroused_and_unpleasant():
    angry = [clip.labels for clip in read_corpus(DATA / "emodb").clips if clip.emotion == "anger"]
    means = [np.mean([labels[name].mean for labels in angry]) for name in ("activation", "valence")]
    assert means == pytest.approx([0.62, -0.42], abs=0.01)
