"""Two files with one name are never taken for each other."""

import shutil

import pytest
from helpers import tone, write
from media import encode

from affect_sensing.analysis.marked_turns import Boundary
from affect_sensing.analysis.tables.segments import read_boundaries
from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.tables.recordings import AudioIndex
from affect_sensing.errors import AffectError

ACTED = "03-01-08-01-01-01-09"


def test_each_row_of_a_meeting_gets_its_own_audio(tmp_path):
    paths = [write(tmp_path / name / "talk.wav", tone(2, ord(name))) for name in "ab"]
    marks = tmp_path / "speech.csv"
    marks.write_text("file,speaker,start,end\na/talk.wav,A,0,1\nb/talk.wav,B,0,1\n")
    assert [clip.path for clip in read_corpus(tmp_path).clips] == paths
    marks.write_text("file,speaker,start,end\ntalk.wav,A,0,1\n")
    with pytest.raises(AffectError, match=r"line 2: 'talk.wav' could be .*a/talk.wav or .*b/talk"):
        read_corpus(tmp_path)


def test_a_corpus_may_hold_a_file_twice_but_not_two_files_of_one_name(tmp_path):
    first = write(tmp_path / "a" / f"{ACTED}.wav", tone(1))
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    for index, name in enumerate("ab"):
        write(tmp_path / name / "unrelated.wav", tone(1 + index))
    assert [clip.path for clip in read_corpus(tmp_path).clips] == [first]
    write(tmp_path / "b" / f"{ACTED}.wav", tone(1, 300))
    with pytest.raises(AffectError, match=f"'{ACTED}' could be"):
        read_corpus(tmp_path)


def test_ravdess_videos_are_not_more_clips(tmp_path):
    audio = write(tmp_path / f"{ACTED}.wav", tone(1))
    for modality in ("01", "02"):
        (tmp_path / f"{modality}{ACTED[2:]}.mp4").touch()
    assert [clip.path for clip in read_corpus(tmp_path).clips] == [audio]


def test_two_tables_of_one_name_are_not_guessed(tmp_path):
    for name in "ab":
        write(tmp_path / name / f"{name}.wav", tone(2))
        (tmp_path / name / "speech.csv").write_text(f"file,speaker,start,end\n{name},A,0,1\n")
    with pytest.raises(AffectError, match=r"'speech.csv' could be .*a/speech.csv or .*b/speech"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("files", "name", "found"),
    [
        (["talk.mp4", "talk.wav"], "talk", "talk.wav"),
        (["a/talk.mp4", "a/talk.wav"], "talk.mp4", "a/talk.mp4"),
        (["a/talk.m4a"], "talk.wav", "a/talk.m4a"),
        (["a/talk.mp3", "a/talk.wav"], "a\\TALK.mp3", "a/talk.mp3"),
        (["a/talk.mp4", "b/talk.wav"], "talk", None),
        (["talk.mp3", "talk.wav"], "talk", None),
    ],
)
def test_a_name_with_files_in_two_formats(tmp_path, files, name, found):
    index = AudioIndex(tmp_path / file for file in files)
    if found:
        assert index.find(name) == tmp_path / found
    else:
        with pytest.raises(AffectError, match="could be"):
            index.find(name)


def test_a_given_file_does_not_take_the_rows_of_its_namesake(tmp_path):
    talk = str(write(tmp_path / "audio" / "talk.wav", tone(5)))
    write(tmp_path / "audio" / "talk.flac", tone(5, 300))
    (tmp_path / "turns.csv").write_text("file,start,end\ntalk.wav,1,2\ntalk.flac,3,4\n")
    assert read_boundaries(tmp_path / "turns.csv", [talk]) == {talk: [Boundary(1, 2)]}


def test_a_table_reads_a_phones_recording_beside_a_namesake(tmp_path):
    write(tmp_path / "talk.wav", tone(1))
    (tmp_path / "talk.m4a").write_bytes(encode("m4a", tone(3)))
    (tmp_path / "ratings.csv").write_text("file,valence\ntalk.m4a,-1\ntalk,1\n")
    lengths = [len(clip.read()) / 16_000 for clip in read_corpus(tmp_path).clips]
    assert lengths == pytest.approx([3, 1], abs=0.15)
