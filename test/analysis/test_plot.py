import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import SAMPLE, blocks, cli, silence, tone, write
from scenes import ANGRY, PLAIN, RULE, said, turn

pytest.importorskip("matplotlib", reason="the extra 'plots' is absent")

from affect_sensing import AffectError
from affect_sensing.analysis.conversations import Conversation
from affect_sensing.analysis.plots.drawing import MOST_DOTS, draw, save_plot
from affect_sensing.analysis.plots.figures import DERIVED
from affect_sensing.analysis.plots.outline import COLUMNS, Outline
from affect_sensing.analysis.plots.targets import plot_targets
from affect_sensing.analysis.stretches import per_estimate
from affect_sensing.audio.source import Block
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import DIMENSIONS, Dimension, Estimate, Segment, TurnEnd


def texts(axes):
    return [text.get_text() for text in axes.texts]


def names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def test_the_plot_shows_the_estimates(pipeline, speech):
    outline = Outline("auto")
    for block in blocks(speech[:, None]):
        outline.add_audio(block)
    rows = list(per_estimate(map(outline.add_result, pipeline.run(blocks(speech)))))
    waveform, _, *panels = draw(outline, "talk").axes
    assert texts(waveform) == ["turn 0", "turn 1", "turn 2", "turn 3"]
    assert (np.nanmin(outline.lows), np.nanmax(outline.highs)) == (speech.min(), speech.max())
    for axes, name in zip(panels, DIMENSIONS, strict=True):
        own = [row.reading[name] for row in rows]
        _, band, dots = axes.collections
        assert dots.get_offsets().tolist() == [[row.end, row.reading[name].value] for row in rows]
        assert len(band.get_paths()) == 4
        top = max(path.vertices[:, 1].max() for path in band.get_paths())
        assert top == pytest.approx(max(each.value + each.spread for each in own))
        darkness = -dots.get_facecolors()[:, 0]
        assert np.corrcoef(darkness, [each.confidence for each in own])[0, 1] > 0.9
        assert axes.get_ylabel() == name + "*" * own[0].derived
        assert (axes.lines[0].get_color() == DERIVED) == own[0].derived


def outline_of(seconds, *results):
    outline, card = (
        Outline("auto"),
        SimpleNamespace(labels=LabelRule.model_validate(RULE), words=None),
    )
    outline.duration = seconds
    settings = ConversationSettings(upset_valence_below=-0.5, upset_seconds=2)
    for result in Conversation(card, settings).run(results):
        outline.add_result(result)
    return outline


def test_each_speaker_has_a_row_with_their_labels_and_moods(tmp_path):
    odd = "$\\frac{$<b>\x1b"
    ann = [said("ann", 0), *turn(0, [ANGRY] * 3, turn_id=0), *turn(4, [PLAIN] * 3, turn_id=1)]
    # The last turn is taken for Ann's until its id comes.
    outline = outline_of(12, *ann, *turn(8, [PLAIN] * 2, turn_id=2), said(odd, 8))
    figure = draw(outline, "desk")
    speakers = figure.axes[1]
    assert names(speakers) == ["ann", r"$\frac..b>\x1b"]
    assert texts(speakers) == ["angry", "neutral", "neutral"]
    boxes = [bars.get_paths()[0].get_extents() for bars in speakers.collections]
    bars = [(int(box.y0), box.x0, box.x1) for box in boxes]
    assert bars == [(0, 0, 3), (0, 4, 7), (1, 8, 10), (0, 2, 6)]
    assert texts(figure.legends[0])[:3] == ["angry", "neutral", "mood: upset"]
    save_plot(outline, "desk", tmp_path / "desk.svg")
    assert "mood: upset" in (tmp_path / "desk.svg").read_text()


def test_those_who_spoke_least_share_a_row():
    turns = [turn(9 * n, [PLAIN] * (1 + (n > 92)), f"p{n}", turn_id=n) for n in range(100)]
    outline = outline_of(900, *(result for each in turns for result in each))
    assert names(draw(outline, "day").axes[1]) == [*(f"p{n}" for n in range(93, 100)), "93 others"]


def test_hours_are_averaged_and_what_was_not_learned_is_said():
    outline = Outline("auto")
    reading = dict.fromkeys(DIMENSIONS, Dimension()) | {"valence": Dimension(0.5, 0.1, 0.9)}
    for turn_id, second in enumerate(range(0, 36_000, 30)):
        outline.add_audio(Block(tone(0.1)[:, None], 16_000, second * 10**9))
        end_ns = second * 10**9 + 10**8
        outline.add_result(Estimate(Segment(end_ns, turn_id, 0, 0, 1600, True, -20), reading))
        outline.add_result(TurnEnd(end_ns, turn_id, 0.1, reading))
    *_, power, valence = draw(outline, "day").axes
    assert len(outline.highs) == COLUMNS
    assert valence.collections[-1].get_offsets()[:, 1].tolist() == [0.5] * MOST_DOTS
    assert valence.get_xlabel().startswith("hours")
    assert "not learned by this model" in texts(power)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("suffix", [".png", ".svg", ".PDF"])
def test_any_name_is_drawn_and_an_earlier_plot_is_replaced(tmp_path, suffix):
    (target,) = plot_targets(tmp_path / "new" / f"plot{suffix}", [SAMPLE])
    save_plot(Outline("auto"), "$\\frac{$ <b> 会話 \x1b \udcff.wav", target)
    assert suffix[1:].lower().encode() in target.read_bytes()[:200].lower()
    assert plot_targets(target, [SAMPLE]) == [target]


def test_a_drawing_that_was_touched_up_is_replaced_only_when_asked(tmp_path):
    save_plot(Outline("auto"), "talk.wav", target := tmp_path / "plot.svg")
    target.write_text(target.read_text().replace("valence", "Pleasantness"))
    with pytest.raises(AffectError, match="has been edited"):
        plot_targets(target, [SAMPLE])
    assert plot_targets(target, [SAMPLE], overwrite=True) == [target]


def test_several_recordings_get_a_plot_each(tmp_path):
    def named(*recordings):
        targets = plot_targets(tmp_path / "plots", [tmp_path / name for name in recordings])
        return [str(target.relative_to(tmp_path / "plots")) for target in targets]

    assert named("in/a/x.wav", "in/b/../c/x.wav") == ["a/x.png", "c/x.png"]
    assert named("x.wav", "x.flac") == ["x.wav.png", "x.flac.png"]
    assert named("x" * 251 + ".wav") == ["x" * 251 + ".png"]
    with pytest.raises(AffectError, match="give --plot a folder"):
        plot_targets(tmp_path / "one.png", [SAMPLE, tmp_path / "x.wav"])


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("talk.wav", "takes a folder, or a name that ends in .png"),
        ("link.png", "is being analysed"),
        ("photo.png", "is not from an earlier plot"),
        ("talk.wav/plot.png", "not a folder"),
    ],
)
def test_no_other_file_is_replaced(tmp_path, place, message):
    talk = write(tmp_path / "talk.wav", silence(0.1))
    (tmp_path / "link.png").symlink_to(talk)
    (tmp_path / "photo.png").write_text("A holiday")
    with pytest.raises(AffectError, match=message):
        plot_targets(tmp_path / place, [talk])


def test_the_command_plots_a_folder_and_still_prints_its_rows(tmp_path, sentence):
    write(tmp_path / "in" / "quiet.wav", silence(1))
    write(tmp_path / "in" / "day 1" / "talk.wav", sentence)
    (tmp_path / "in" / "broken.wav").touch()
    result = cli("analyze", "in", "--per", "file", "--format", "csv", "--plot", cwd=tmp_path)
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 3)
    assert result.stderr.endswith("Wrote 2 plots in .\n")
    assert set(tmp_path.rglob("*.png")) == {tmp_path / "quiet.png", tmp_path / "day 1" / "talk.png"}


def test_the_command_plots_the_speakers_of_a_file(tmp_path, sentence):
    write(tmp_path / "desk.wav", sentence)
    (tmp_path / "desk.rttm").write_text("SPEAKER desk 1 0 3 <NA> <NA> visitor_7 <NA> <NA>\n")
    result = cli("analyze", "desk.wav", "--speakers", "desk.rttm", "--plot", "a.svg", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "visitor_7" in (tmp_path / "a.svg").read_text()


def test_overlapping_turns_of_a_table_are_plotted(tmp_path):
    (tmp_path / "turns.csv").write_text("start,end\n1,4\n2,3\n")
    result = cli("analyze", SAMPLE, "--segments", "turns.csv", "--plot", "a.svg", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "turn 1" in (tmp_path / "a.svg").read_text()


def test_without_matplotlib_the_install_command_is_named(tmp_path):
    code = "import sys; sys.modules['matplotlib'] = None; import affect_sensing.cli as c; c.main()"
    words = [sys.executable, "-c", code, "analyze", SAMPLE, "--plot"]
    result = subprocess.run(words, capture_output=True, text=True, check=False, cwd=tmp_path)
    assert (result.returncode, result.stdout, [*tmp_path.iterdir()]) == (1, "", [])
    assert "install" in result.stderr
    assert "matplotlib" in result.stderr
