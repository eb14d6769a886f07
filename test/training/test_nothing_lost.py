"""What train, evaluate and study do about files that are already there, and about a full disk."""

import os
import resource
import shutil
import stat
from contextlib import contextmanager

import pytest
import tiny
from helpers import SAMPLE, cli, json_rows

from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model, shipped_models
from affect_sensing.support.workers import Workers
from affect_sensing.training.saving import save_model

pytestmark = pytest.mark.usefixtures("_in_a_folder")

ADAPT = ["train", "ward-a/recipe.yaml", "--from", "default"]
EVALUATE = ["evaluate", "ward-a/ratings.csv", "--report", "out"]
STUDY = ["study", "svr.yaml", "ward-a/ratings.csv", "--output", "out"]
TRAIN = ["train", "tiny.yaml"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def _in_a_folder(tmp_path, tiny_corpus, cache, monkeypatch):
    """Two wards' ratings of a few clips, and recipes that take a second."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    clips = sorted((tiny_corpus / "wav").glob("*[TNW]a.wav"))
    for ward, sign in (("ward-a", 1), ("ward-b", -1)):
        rows = [f"{c},{c.name[:2]},{sign * 2 * (tiny.PACES[c.name[5]] - 1):.2f}" for c in clips]
        save(tmp_path / ward / "ratings.csv", "\n".join(["file,speaker,valence", *rows]))
        save(tmp_path / ward / "recipe.yaml", "name: mine\ncorpora: [{path: ratings.csv}]")
    save(tmp_path / "svr.yaml", "name: svr\nextractor: loudness\nselection: none\nbaseline: svr")
    quick = {"extractor": "loudness", "fitting": {"networks": 1, "max_epochs": 1}}
    corpora = [{"path": "ward-a/ratings.csv"}]
    tiny.write_recipe(tmp_path / "tiny.yaml", None, corpora=corpora, **quick)
    with tiny.in_one_process():
        yield


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def succeeds(*words):
    result = cli(*words)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def refused(tmp_path, monkeypatch):
    """Check that a command fails before its work and changes nothing, and give its message."""

    def run(*words):
        before = contents(tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(Workers, "map", lambda *_: pytest.fail("the work began"))
            result = cli(*words)
        assert result.returncode == 1
        assert contents(tmp_path) == before
        return result.stderr

    return run


@contextmanager
def disk_full_after(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_second_model_replaces_the_first_only_with_overwrite(tmp_path, refused):
    succeeds(*ADAPT)
    model, second = tmp_path / "mine", ["train", "ward-b/recipe.yaml", "--from", "default"]
    first = load_model(model).card
    assert "--overwrite" in refused(*second)
    succeeds(*second, "--overwrite")
    assert load_model(model).card.checksums != first.checksums


def test_overwriting_a_model_leaves_all_else_in_its_folder(tmp_path):
    succeeds(*ADAPT, "--output", "real")
    model = tmp_path / "real"
    save(model / "notes" / "todo.txt", "mine")
    (model / "data").symlink_to(tmp_path / "ward-a")
    (model / "extractor.onnx").rename(tmp_path / "shared.onnx")
    (model / "extractor.onnx").symlink_to(tmp_path / "shared.onnx")
    (tmp_path / "latest").symlink_to("real")
    model.chmod(0o750)
    succeeds(*TRAIN, "--output", "latest", "--overwrite")
    assert load_model(model).card.name == "tiny"
    files = {"card.yaml", "estimator.onnx", "estimator.safetensors", "notes", "data"}
    assert {path.name for path in model.iterdir()} == files
    assert (model / "notes" / "todo.txt").read_text() == "mine"
    assert (tmp_path / "latest").is_symlink()
    assert (tmp_path / "shared.onnx").is_file()
    assert stat.S_IMODE(model.stat().st_mode) == 0o750


@pytest.mark.parametrize("flag", [[], ["--overwrite"]])
@pytest.mark.parametrize("name", ["card.yaml", "thesis.txt", "estimator.onnx", ""])
def test_what_is_no_model_is_never_replaced(tmp_path, refused, name, flag):
    save(tmp_path / "out" / name, "name: Ana\nphone: 123")
    assert "is not a model" in refused(*TRAIN, "--output", "out", *flag)


def test_a_link_to_nothing_is_not_replaced(tmp_path, refused):
    (tmp_path / "out").symlink_to("unplugged/model")
    assert "is not a model" in refused(*TRAIN, "--output", "out", "--overwrite")


def test_a_users_file_under_the_name_of_a_models_file_is_kept(tmp_path, refused):
    model = shutil.copytree(shipped_models()["opensmile"], tmp_path / "mine")
    save(model / "extractor.onnx", "mine")
    assert "extractor.onnx" in refused(*ADAPT, "--overwrite")


@pytest.mark.parametrize(
    ("words", "name"),
    [(TRAIN, "tiny/card.yaml"), (STUDY, "out/results.csv"), (EVALUATE, "out/report.csv")],
)
def test_a_file_that_appears_during_the_work_is_kept(tmp_path, monkeypatch, words, name):
    def meanwhile(_workers, function, jobs):
        save(tmp_path / name, "mine")
        return map(function, jobs)

    monkeypatch.setattr(Workers, "map", meanwhile)
    assert cli(*words).returncode == 1
    assert [path.read_text() for path in (tmp_path / name).parent.iterdir()] == ["mine"]


@pytest.mark.parametrize("earlier", [True, False])
def test_a_full_disk_leaves_the_earlier_model_or_none(tmp_path, earlier):
    if earlier:
        shutil.copytree(shipped_models()["opensmile"], tmp_path / "out")
    before = contents(tmp_path)
    with disk_full_after(100_000), pytest.raises(AffectError, match="cannot write the model"):
        save_model(shipped_models()["default"], tmp_path / "out", overwrite=True)
    assert contents(tmp_path) == before


def test_a_full_cache_is_named_and_leaves_no_model(tmp_path):
    with disk_full_after(1_000_000):
        result = cli(*ADAPT, "--cache", "small")
    assert "error: small: File too large" in result.stderr
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize("words", [EVALUATE, STUDY])
@pytest.mark.parametrize("failing", [0, 1])
def test_a_full_disk_leaves_both_earlier_files(tmp_path, monkeypatch, words, failing):
    succeeds(*words)
    before = contents(tmp_path / "out")
    name, write = sorted(before)[failing].name, type(tmp_path).write_bytes

    def write_until_full(path, content):
        with disk_full_after(10 if path.name.endswith(name) else resource.RLIM_INFINITY):
            return write(path, content)

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_until_full)
    result = cli(*(word.replace("ward-a", "ward-b") for word in words), "--overwrite")
    assert result.returncode == 1
    assert f"{name}: File too large" in result.stderr
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("words", [EVALUATE, STUDY])
def test_results_replace_only_the_same_results_unedited(tmp_path, refused, words):
    succeeds(*words)
    succeeds(*words)
    other = [word.replace("ward-a", "ward-b") for word in words]
    assert "--overwrite" in refused(*other)
    (table,) = (tmp_path / "out").glob("*.csv")
    first = table.read_bytes()
    table.write_bytes(first + b"my own row\n")
    assert "--overwrite" in refused(*words)
    succeeds(*other, "--overwrite")
    assert b"my own row" not in table.read_bytes()


@pytest.mark.parametrize(
    ("words", "name"), [(STUDY, "results.csv"), (STUDY, "tables.md"), (EVALUATE, "report.csv")]
)
def test_results_never_replace_a_users_file_or_what_a_link_leads_to(tmp_path, refused, words, name):
    save(tmp_path / "mine.txt", "mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).symlink_to(tmp_path / "mine.txt")
    assert "is not from an earlier" in refused(*words)
    assert "is not from an earlier" in refused(*words, "--overwrite")


def test_a_replaced_report_keeps_its_link_and_its_permissions(tmp_path):
    succeeds(*EVALUATE)
    page = (tmp_path / "out" / "report.html").rename(tmp_path / "published.html")
    page.chmod(0o600)
    (tmp_path / "out" / "report.html").symlink_to(page)
    succeeds("evaluate", "ward-b/ratings.csv", "--report", "out", "--overwrite")
    assert (tmp_path / "out" / "report.html").read_bytes() == page.read_bytes()
    assert (tmp_path / "out" / "report.html").is_symlink()
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_name_that_is_both_shipped_and_a_folder_is_refused(tmp_path, monkeypatch):
    (tmp_path / "default").mkdir()
    shipped = load_model("default").folder
    succeeds(*TRAIN, "--output", "default")
    result = cli("analyze", SAMPLE, "--model", "default")
    assert result.returncode == 1
    assert "./default" in result.stderr
    assert str(shipped) in result.stderr
    assert json_rows("analyze", SAMPLE, "--model", "./default")[0]["activation"] is None
    assert load_model(str(shipped)).card.name == "default"
    monkeypatch.chdir(shipped.parent)
    assert load_model("default").card.name == "default"


@pytest.mark.parametrize("words", [TRAIN, ADAPT, STUDY])
@pytest.mark.parametrize("exists", [True, False])
def test_only_its_owner_can_read_the_cache(tmp_path, words, exists):
    cache, umask = tmp_path / "cache", os.umask(0o022)
    if exists:
        save(cache / "features" / f"{'0' * 24}.npz", "from an earlier version")
    try:
        succeeds(*words, "--cache", cache)
    finally:
        os.umask(umask)
    assert list(cache.glob("features/*.npz"))
    assert [path for path in (cache, *cache.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_cache_in_a_shared_folder_closes_only_its_own_parts(tmp_path):
    tmp_path.chmod(0o755)
    succeeds(*TRAIN, "--cache", ".")
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
    assert stat.S_IMODE((tmp_path / "features").stat().st_mode) == 0o700


def test_one_clip_of_one_speaker_is_counted_in_the_singular(tmp_path):
    save(tmp_path / "one.csv", f"file,speaker,valence\n{SAMPLE},Ana,-0.5")
    assert "1 clip of 1 speaker (unseen)" in succeeds("evaluate", "one.csv").stderr


@pytest.mark.parametrize("words", [TRAIN, STUDY])
def test_a_cache_under_a_tilde_that_the_shell_left_is_in_the_home(tmp_path, monkeypatch, words):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    succeeds(*words, "--cache=~/kept")
    assert list(tmp_path.glob("home/kept/features/*.npz"))
    assert not (tmp_path / "~").exists()


def test_data_under_a_tilde_that_the_shell_left_is_in_the_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path.parent))
    succeeds(*TRAIN, f"--data=~/{tmp_path.name}", "--output", "found")
    assert load_model("found").card.training_data[0].clips == 15
