import json
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import COMMAND, SAMPLE, cli, silence, wait_until, write
from recorder import audio, record

from affect_sensing.analysis.batch import BatchAnalysis
from affect_sensing.analysis.files_and_bags import recordings_under
from affect_sensing.analysis.jobs import AnalysisJob, Runner
from affect_sensing.analysis.pipelines import PipelineOptions
from affect_sensing.support import console as progress
from affect_sensing.support import workers


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sentence, speech):
    folder = tmp_path_factory.mktemp("recordings")
    write(folder / "a long one.WAV", speech)
    for name in ("b.flac", "sub/a.wav", ".hidden/a.wav"):
        write(folder / name, sentence)
    (folder / "broken.wav").write_text("No sound. " * 99)
    (folder / "notes.txt").touch()
    (folder / "sub" / "metadata.yaml").write_text("speaker: Al")
    (folder / "sub" / "loop").symlink_to(folder)
    record(folder / "sub" / "bag", audio(sentence, layout="AudioStamped"), "SQLITE3", "FILE")
    (record(folder / "unfinished", audio(sentence, layout="Audio")) / "metadata.yaml").unlink()
    return folder


def test_a_folder_is_searched_in_a_fixed_order(folder):
    assert [str(path.relative_to(folder)) for path in recordings_under(folder)[0]] == [
        "a long one.WAV",
        "b.flac",
        "broken.wav",
        "sub/a.wav",
        "sub/bag",
        "unfinished/unfinished.mcap",
    ]


def test_the_output_does_not_depend_on_the_jobs(folder):
    one, three = (cli("analyze", ".", "--format", "jsonl", "--jobs", n, cwd=folder) for n in (1, 3))
    assert one.stdout == three.stdout
    assert len({json.loads(line)["file"] for line in one.stdout.splitlines()}) == 5
    for result in (one, three):
        assert result.returncode == 1
        assert result.stderr.startswith(
            "Found 6 recordings in .\nSkipped 2 other files in .: 1 .txt, 1 .yaml\n"
        )
        assert "\nerror: broken.wav: not readable" in result.stderr


def test_one_recording_starts_no_workers_and_shows_its_own_progress(monkeypatch):
    monkeypatch.delattr(workers, "Workers")
    work = BatchAnalysis([AnalysisJob(str(SAMPLE))], Runner(PipelineOptions()), 8)
    shares = [work.share_done() for _ in work.results()]
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.3 < work.share_done() == 1


def test_a_few_short_clips_start_no_workers(tmp_path, monkeypatch):
    monkeypatch.delattr(workers, "Workers")
    jobs = [AnalysisJob(str(write(tmp_path / f"{name}.wav", silence(1)))) for name in "abc"]
    found = BatchAnalysis(jobs, Runner(PipelineOptions()), None).results()
    assert list(found) == [(job, None) for job in jobs]


def test_a_pipe_is_read_by_the_process_that_has_it(tmp_path, sentence):
    path = write(tmp_path / "a.wav", sentence)
    words = [*COMMAND, "analyze", "--per", "file", "--format", "csv", "--jobs", "2", path]
    script = ["bash", "-c", '"$@" <(cat a.wav)', "bash", *words]
    _, plain, piped = subprocess.check_output(script, cwd=tmp_path, text=True).splitlines()
    assert plain.split(",")[1:] == piped.split(",")[1:]


def test_memory_does_not_grow_with_the_length(tmp_path):
    peaks = []
    for seconds in (5, 120):
        path = write(tmp_path / "a.wav", silence(seconds))
        work = BatchAnalysis([AnalysisJob(str(path))], Runner(PipelineOptions()), 1)
        tracemalloc.start()
        assert [result for _, result in work.results()] == [None]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 500_000


def running_in_group(group):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own_group = file.read_text().rpartition(")")[2].split()[:3]
            found += [file.parent.name] * (state != "Z" and int(own_group) == group)
    return found


@pytest.mark.parametrize(
    ("stop", "send", "jobs"),
    [(signal.SIGINT, os.killpg, 2), (signal.SIGTERM, os.kill, 2), (signal.SIGINT, os.kill, 1)],
)
def test_a_signal_stops_it_quietly_and_leaves_nothing(tmp_path, folder, stop, send, jobs):
    bags = [folder / "sub" / "bag"] * 2000
    words = [*COMMAND, "analyze", "--format", "jsonl", "--jobs", str(jobs), *bags]
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "start_new_session": True}
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as run:
        run.stdout.readline()
        assert len(running_in_group(run.pid)) >= jobs
        send(run.pid, stop)
        rows, errors = run.communicate(timeout=90)
    assert len(rows.splitlines()) < len(bags)  # It did not finish them first.
    assert run.returncode == 128 + stop
    assert [line for line in errors.splitlines() if not line.startswith(b"Analysing")] == []
    wait_until(lambda: not running_in_group(run.pid), "the workers to go")
    assert list(tmp_path.iterdir()) == []


def test_a_stop_while_an_unpacked_bag_is_removed_leaves_nothing(tmp_path, folder, monkeypatch):
    remove = shutil.rmtree

    def stop_instead(*_arguments, **_options):
        monkeypatch.setattr(shutil, "rmtree", remove)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(shutil, "rmtree", stop_instead)
    assert cli("analyze", folder / "sub" / "bag").returncode == 130
    assert list(tmp_path.iterdir()) == []


def test_a_log_gets_progress_as_lines(monkeypatch):
    lines = []
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress, "say", lines.append)
    with progress.watching("Analysing", lambda: 0.25):
        assert wait_until(lambda: lines, "a line")[0] == "Analysing: 25%"


def test_a_terminal_gets_a_bar_and_the_rows_stay_on_stdout(tmp_path):
    ours, theirs = pty.openpty()
    words = [*COMMAND, "analyze", "--format", "jsonl", "--jobs", "1", *[SAMPLE] * 2000]
    rows, shown = tmp_path / "rows", b""
    options = {"stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
    with rows.open("w") as file, subprocess.Popen(words, stdout=file, **options) as run:
        os.close(theirs)
        while b"Analysing 2,000 recordings" not in shown or not rows.stat().st_size:
            shown += os.read(ours, 4096)
        run.terminate()
    os.close(ours)
    assert b"valence" not in shown
    assert json.loads(rows.read_text().splitlines()[0])["file"] == str(SAMPLE)
