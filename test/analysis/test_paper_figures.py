"""Figures for a paper: their panels, range, size and fonts, with ratings and with groups."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import SAMPLE, blocks, cli, tone, write
from scenes import reading, turn

pytest.importorskip("matplotlib", reason="the extra 'plots' is absent")

from matplotlib.image import imread

from affect_sensing import AffectError, Stretch
from affect_sensing.analysis.groups import Group
from affect_sensing.analysis.plots.comparison import draw_comparison, save_comparison
from affect_sensing.analysis.plots.drawing import draw, save_plot
from affect_sensing.analysis.plots.options import parse_plot_options
from affect_sensing.analysis.plots.outline import Outline
from affect_sensing.analysis.plots.ratings import read_ratings


def outline_of(*options, **named):
    """Ten seconds, loud only in the first, in which valence rises by 0.05 a second."""
    outline = Outline("auto", parse_plot_options(*options, **named))
    for block in blocks(np.concatenate([tone(1, height=0.9), tone(9, height=0.1)])[:, None]):
        outline.add_audio(block)
    for result in turn(0, [reading(valence=0.05 * second) for second in range(1, 11)]):
        outline.add_result(result)
    return outline


def group(name, *valences):
    return Group({"arm": name}, [Stretch(0, 1, reading(valence=value)) for value in valences])


def test_only_the_chosen_panels_and_seconds_are_drawn_and_fitted():
    outline = outline_of("Valence, audio", "0:04..6", fit=True)
    valence, audio = draw(outline, "talk").axes
    assert (valence.get_ylabel(), audio.get_xlim()) == ("valence", (4, 6))
    assert valence.collections[-1].get_offsets()[:, 0].tolist() == [4, 5, 6]
    low, high = valence.get_ylim()
    assert -0.15 < low < 0.15 - 0.2 < 0.3 + 0.2 < high < 0.6
    assert np.nanmax(outline.highs) == pytest.approx(0.1, abs=1e-3)


def test_a_figure_has_the_size_that_was_asked_for_or_says_that_it_cannot(tmp_path):
    save_plot(outline_of("arousal", size="7.62 x 5,08 cm"), "talk", tmp_path / "a.png")
    assert imread(tmp_path / "a.png").shape[:2] == (600, 900)
    with pytest.raises(AffectError, match="does not fit its size"):
        save_plot(outline_of(size="3x3cm"), "talk", tmp_path / "a.png")
    with pytest.raises(AffectError, match=r"starts after the end, at 10\.0 s"):
        draw(outline_of(time_range=(20, 30)), "talk")


@pytest.mark.parametrize(
    "options", [{"size": "8"}, {"size": "900cm"}, {"time_range": "5..2"}, {"dimensions": "joy"}]
)
def test_a_bad_option_is_quoted(options):
    with pytest.raises(AffectError, match=re.escape(repr(*options.values()))):
        parse_plot_options(**options)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_pdf_has_no_type_3_font_and_svg_text_stays_text(tmp_path):
    name, options = "$\\frac{$ <b> 会話", parse_plot_options("valence")
    for suffix in (".pdf", ".svg"):
        save_plot(outline_of("valence"), name, tmp_path / f"a{suffix}", "version 7")
        save_comparison([group(name, 0.1)], options, tmp_path / f"b{suffix}", "version 7")
    for stem in "ab":
        pdf, svg = (tmp_path / f"{stem}.pdf").read_bytes(), tmp_path / f"{stem}.svg"
        assert (b"/Type3" in pdf, b"/FontFile2" in pdf, b"version 7" in pdf) == (False, True, True)
        texts = [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]
        assert {"valence", name} <= {*texts}
        assert "version 7" in svg.read_text("utf-8")


def test_ratings_of_clips_and_traces_are_laid_over_the_estimates(tmp_path):
    talk, options = write(tmp_path / "talk.wav", tone(10)), parse_plot_options("valence", "..8")
    table = tmp_path / "rated.csv"
    table.write_text("file,start,end,rater,valence\ntalk,1,2,a,5\ntalk,1,2,b,4\ntalk,7,9,a,1\n")
    ratings, other = read_ratings(table, "1..5", [talk, Path("other.wav")], options)
    (axes,) = draw(outline_of("valence", "..8"), "talk", ratings).axes
    line = [[1, 0.75], [2, 0.75], [np.nan] * 2, [7, -1], [8, -1]]
    np.testing.assert_equal(axes.lines[1].get_xydata(), line)
    assert not other
    table.write_text("file,time,valence\n" + "".join(f"talk,{t},{t / 5 - 1}\n" for t in range(10)))
    (trace,) = read_ratings(table, None, [talk], options)
    assert trace["valence"][25] == pytest.approx([2.5, 2.6, -0.6])
    with pytest.raises(AffectError, match="rates nothing that is plotted"):
        read_ratings(table, None, [talk], parse_plot_options("power"))


def test_groups_show_each_speaker_and_an_interval():
    groups = [group("calm", 0.1, 0.2, 0.3), group("alone", -0.5)]
    (axes,) = draw_comparison(groups, parse_plot_options("valence")).axes
    assert [text.get_text() for text in axes.get_xticklabels()] == ["calm\nn = 3", "alone\nn = 1"]
    dots, bar, *_ = axes.collections
    assert dots.get_offsets()[:, 1].tolist() == [0.1, 0.2, 0.3]
    assert bar.get_segments()[0][:, 1] == pytest.approx([0.2 - 0.2484, 0.2 + 0.2484], abs=1e-4)


def test_one_command_gives_the_table_of_speakers_and_the_figure_of_groups(tmp_path):
    (tmp_path / "turns.csv").write_text("start,end,speaker,arm\n0,2,Ann,calm\n3,5,Bo,rushed\n")
    words = "--segments", "turns.csv", "--per", "speaker", "--by", "arm", "--output", "people.csv"
    result = cli("analyze", SAMPLE, *words, "--plot", "arms.svg", cwd=tmp_path)
    assert result.stderr.endswith("Wrote people.csv\nWrote arms.svg\n")
    assert ">rushed<" in (tmp_path / "arms.svg").read_text()
    (tmp_path / "people.csv").unlink()
    result = cli("analyze", SAMPLE, *words, "--plot", "--plot-size", "3x3cm", cwd=tmp_path)
    assert (result.returncode, "does not fit its size" in result.stderr) == (1, True)
    assert result.stderr.endswith("Wrote people.csv\n")
