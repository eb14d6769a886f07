"""The readers of corpora that need a licence, on made-up trees in their layouts."""

import math
from collections import Counter

import numpy as np
import pytest
from helpers import silence, write

from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.readers import semaine
from affect_sensing.errors import AffectError

TRANSCRIPT = """\
---recording 3 session 1 turn 1---
500 900 <HELLO>
1000 1500 <THERE>
.
---recording 3 session 1 turn 2---
.
---recording 3 session 1 turn 3---
3000 9000 <WELL>
.
---recording 3 session 1 turn 4---
9500 9900 <BYE>
.
"""
EVALUATION = """\
% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]

[1.0000 - 2.5000]\tSes01F_impro01_M000\tneu\t[3.5000, 1.5000, 2.0000]
C-E2:\tNeutral;\t()
A-E3:\tval 3; act 2; dom  2;\t()
A-E4:\tval 4; act 1; dom ;\t(dom 5, café)
A-M1:\tval 1; act 5; dom  5;\t()

[3.0000 - 4.5000]\tSes01F_impro01_F000\tang\t[1.0000, 5.5000, 5.0000]
A-E3:\tval 1; act 5.5; dom  5;\t()

[5.0000 - 6.0000]\tSes01F_impro01_F001\txxx\t[1.0000, 5.0000, 5.0000]
"""


def put(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)


def trace(folder, name, value, seconds=4):
    """A trace that holds its value for 2 s, and is then 0."""
    lines = (f"{time:.2f} {value * (time < 2)}\n\n" for time in np.arange(50 * seconds) / 50)
    put(folder / f"{name}.txt", "".join(lines))


def session(root, number, raters=3, recording=3):
    folder = root / "Sessions" / str(number)
    write(folder / "2008_User HeadMounted_Poppy.wav", np.zeros(4 * 48_000), 48_000, "PCM_24")
    write(folder / "2008_Operator HeadMounted_Poppy.wav", silence(4))
    put(folder / "session.xml", f'<session recording="{recording}" character="Poppy"/>')
    put(folder / "wordLevel_alignedTranscript_3_Poppy_user", TRANSCRIPT)
    for rater in range(1, raters + 1):
        for code, value in (("A", rater / 10), ("E", 75), ("An", 0.9)):
            trace(folder, f"R{rater}S1TUCPo2D{code}", value)
        trace(folder, f"R{rater}S1TOCPoDV", 0.9)
    return folder


def test_semaines_splits_are_the_papers():
    assert Counter(semaine.SPLITS.values()) == {"train": 36, "dev": 7, "test": 14}
    assert 54 not in semaine.SPLITS


def test_semaine_gives_the_users_turns_by_the_papers_rules(tmp_path, capsys):
    trace(session(tmp_path, 13), "R1S1TUCPoDP", 0.5)
    session(tmp_path, 14, raters=2)
    session(tmp_path, 2)
    corpus = read_corpus(tmp_path)
    first, second = corpus.clips
    assert (corpus.name, first.split, first.session) == ("semaine", "test", "13")
    assert "User" in first.path.name
    assert [(clip.start, clip.end) for clip in corpus.clips] == [(0.5, 1.5), (3, 4)]
    assert sorted(first.labels) == ["activation", "expectation"]
    activation = first.labels["activation"]
    assert (activation.mean, activation.spread) == pytest.approx((0.2, 0.1))
    assert activation.raters == ("R1", "R2", "R3")
    assert [clip.labels["expectation"].mean for clip in (first, second)] == [0.5, -1]
    assert "fewer than 3 raters (1); sessions that the 2012" in capsys.readouterr().err


def test_semaine_copes_with_short_traces_and_no_transcript(tmp_path):
    session(tmp_path, 34, recording=7)
    folder = session(tmp_path, 35, recording=7)
    next(folder.glob("wordLevel*")).unlink()
    trace(folder, "R1S1TUCPo2DA", 0.1, seconds=2)
    put(folder / "R4S1TUCPoDA.txt", "")
    corpus = read_corpus(tmp_path)
    whole = corpus.clips[-1]
    assert (corpus.own_splits, whole.start, whole.end) == ({"train": {"train-7"}}, 0, None)
    assert sorted(whole.labels_between(0, 2)) == ["activation", "expectation"]
    assert sorted(whole.labels_between(2, 4)) == ["expectation"]


def test_semaines_raters_can_be_normalised(tmp_path):
    session(tmp_path, 19)
    label = read_corpus(tmp_path, None, {"normalise": True}).clips[0].labels["activation"]
    assert label.ratings == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("text", "message"), [("0 0\n0.02 7", "at 0.02 s, 7 is outside"), ("0 low", "not a trace")]
)
def test_a_bad_semaine_trace_is_named(tmp_path, text, message):
    put(session(tmp_path, 19) / "R1S1TUCPo2DA.txt", text)
    with pytest.raises(AffectError, match=rf"R1S1TUCPo2DA\.txt: {message}"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("folder", "subject", "split"),
    [("Annotation/emotional_behaviour", "P16", ""), ("ratings_individual", "dev_1", "dev")],
)
def test_recola_has_six_raters_traces(tmp_path, folder, subject, split):
    write(tmp_path / "audio" / f"{subject}.wav", silence(2))
    for name, sign in (("arousal", 1), ("valence", -1)):
        lines = [
            ";".join(f"{x:.2f}" for x in [step / 25, *(sign * (step >= 25) * np.arange(6) / 10)])
            for step in range(50)
        ]
        text = "\r\n".join(["time;FM1 ;FM2 ; FM3;FF1 ;FF2 ;FF3", *lines])
        put(tmp_path / folder / name / f"{subject}.csv", text)
        put(tmp_path / folder / name / "unheard.csv", text)
    corpus = read_corpus(tmp_path)
    (clip,) = corpus.clips
    assert (corpus.name, clip.speaker, clip.split) == ("recola", subject, split)
    late = clip.labels_between(1, 2)
    assert (late["activation"].mean, late["valence"].mean) == pytest.approx((0.25, -0.25))
    assert late["valence"].raters == ("FF1", "FF2", "FF3", "FM1", "FM2", "FM3")
    assert clip.labels["activation"].mean == pytest.approx(0.125)


def test_iemocap_takes_the_outside_raters_and_the_turns_own_speaker(tmp_path, capsys):
    put(tmp_path / "Session1/dialog/EmoEvaluation/Ses01F_impro01.txt", EVALUATION, "cp1252")
    put(tmp_path / "Session1/dialog/EmoEvaluation/Attribute/Ses01F_impro01_e3_atr.txt", "[x")
    for turn in ("M000", "F000"):
        put(tmp_path / f"Session1/sentences/wav/Ses01F_impro01/Ses01F_impro01_{turn}.wav", "")
    woman, man = read_corpus(tmp_path).clips
    assert (man.speaker, man.sex, woman.speaker) == ("Ses01M", "male", "Ses01F")
    means = {name: label.mean for name, label in man.labels.items()}
    assert means == {"valence": 0.25, "activation": -0.75, "power": -0.5}
    assert (man.labels["valence"].ratings, man.labels["valence"].raters) == ((0, 0.5), ("E3", "E4"))
    assert math.isnan(man.labels["power"].spread)
    assert sorted(woman.labels) == ["power", "valence"]
    assert "outside 1 to 5 (1); turns without audio (1)" in capsys.readouterr().err


def test_msp_podcast_keeps_its_splits_and_its_workers(tmp_path):
    clips = [("7", "Train"), ("Unknown", "Train"), ("Unknown", "Test1"), ("8", "Development")]
    clips += [("9", "Test2"), ("9", "Train")]
    rows = ["FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set"]
    for index, (speaker, split) in enumerate(clips):
        put(tmp_path / "Audios" / f"MSP_{index}.wav", "")
        rows.append(f"MSP_{index}.wav,N,5.5,1,4,{speaker},Female,{split}")
    put(tmp_path / "Labels/labels_consensus.csv", "\n".join(rows))
    put(
        tmp_path / "Labels/labels_detailed.csv",
        "FileName,EmoDetail\nMSP_0.wav,WORKER1; Sad; Sad; A:4.0; V:1.0; D:4.0;\n"
        'MSP_0.wav,"WORKER2; Other-odd; A:1; yes,no; Sad; A:7.0; V:1.0; D:4.0;"\n',
    )
    corpus = read_corpus(tmp_path)
    assert (corpus.name, len(corpus.clips)) == ("msp-podcast", 5)
    assert corpus.own_splits == {
        "train": {"7", "unknown-train"},
        "dev": {"8"},
        "test": {"9", "unknown-test"},
    }
    labels = corpus.clips[0].labels
    assert [labels[name].mean for name in ("activation", "valence", "power")] == [0.5, -1, 0]
    assert labels["activation"].ratings == (0, 1)
    assert read_corpus(tmp_path, None, {"test_set": "test2"}).own_splits["test"] == {"9"}


def test_an_older_msp_podcast_has_clips_outside_its_splits(tmp_path):
    rows = ["FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set"]
    for index, (speaker, split) in enumerate(
        [("1", "Train"), ("1", "NA"), ("2", "NA"), ("3", "Test1"), ("3", "NA")]
    ):
        put(tmp_path / "Audios" / f"MSP_{index}.wav", "")
        rows.append(f"MSP_{index}.wav,N,5.5,1,4,{speaker},Female,{split}")
    put(tmp_path / "Labels/labels_concensus.csv", "\n".join(rows))
    clips = [(clip.speaker, clip.split) for clip in read_corpus(tmp_path).clips]
    assert clips == [("1", "train"), ("1", ""), ("2", ""), ("3", "test")]


@pytest.mark.parametrize(
    "name", ["R4S1TUCXxDA", "R4S1TUCPoDA (1)", "r4s1tucpoda", "R4S1TUCPoDX", "R1S1TUCPoDA", "mine"]
)
def test_a_semaine_trace_that_is_not_read_is_named(tmp_path, capsys, name):
    trace(session(tmp_path, 19), name, 0.5)
    assert read_corpus(tmp_path).clips[0].labels["activation"].mean == pytest.approx(0.2)
    said = capsys.readouterr().err
    assert f"19/{name}.txt" in said
    assert said.count(".txt") == 1


def test_recola_names_what_it_does_not_read_and_refuses_two_ratings_of_a_subject(tmp_path, capsys):
    write(tmp_path / "P16.wav", silence(1))
    text, others = "time;FM1\n0;0.5\n0.04;0.5", ["arousal/P17.txt", "liking/P16.csv", "P18.csv"]
    for name in ["arousal/P16.csv", "arousal/P19.csv", *others]:
        put(tmp_path / "emotional_behaviour" / name, text)
    assert len(read_corpus(tmp_path).clips) == 1
    said = capsys.readouterr().err
    assert [name for name in [*others, "P19.csv"] if name not in said] == []
    put(tmp_path / "ratings_individual/arousal/P16.csv", text.replace("0.5", "0"))
    with pytest.raises(AffectError, match=r"'P16.csv' could be"):
        read_corpus(tmp_path)


def test_iemocap_names_what_it_does_not_read_and_refuses_two_ratings_of_a_turn(tmp_path, capsys):
    folder = tmp_path / "Session1/dialog/EmoEvaluation"
    put(tmp_path / "Ses01F_impro01_M000.wav", "")
    for name in ("Ses01F_impro01.txt", "impro02.txt"):
        put(folder / name, EVALUATION)
    read_corpus(tmp_path)
    assert "EmoEvaluation/impro02.txt" in capsys.readouterr().err
    put(folder / "Ses01F_impro01 (1).txt", EVALUATION.replace("3.5000", "1.0000"))
    with pytest.raises(AffectError, match="Ses01F_impro01_M000 is rated in"):
        read_corpus(tmp_path)
