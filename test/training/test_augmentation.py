"""The changed copies of clips, the damage that they report, and the turns that they are put in."""

import numpy as np
import pytest
from helpers import SAMPLE, silence, tone, write

from affect_sensing.corpora.clips import Clip
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.acoustics import devoice, overdrive, trim_silence
from affect_sensing.stream import SAMPLE_RATE, rms
from affect_sensing.training.augmentation import Surroundings, augment
from affect_sensing.training.dataset import Run
from affect_sensing.training.recipe import RECORDINGS, AugmentationSettings, Recipe
from affect_sensing.training.takes import augmented_takes

CHANCES = AugmentationSettings.model_fields.keys() - {"copies", *RECORDINGS}
AROUND = Surroundings(music=[SAMPLE], sounds=[SAMPLE], talkers=[Clip(SAMPLE, "", {}, end=9)])


def only(**chances):
    return AugmentationSettings(copies=1, music=["any"], **dict.fromkeys(CHANCES, 0) | chances)


def test_augmentation_repeats_for_a_seed(speech):
    always = only(**dict.fromkeys(CHANCES, 1))
    first, again, other = (
        augment(speech[:30_000], always, np.random.default_rng(seed), AROUND)[0]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:20_000], other[:20_000])


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ("noise", "noise"),
        ("room", "reverberation"),
        ("band_limit", "narrow_band"),
        ("clipping", "clipping"),
        ("high_voice", "high_voice"),
        ("whispering", "whispering"),
        ("overlap", "other_talk"),
        ("faint_talk", "other_talk"),
        ("with_music", "music"),
    ],
)
def test_each_change_reports_its_own_damage_alone(speech, change, kind):
    clean = speech[8 * SAMPLE_RATE : 9 * SAMPLE_RATE]
    random = np.random.default_rng(0)
    copies = [augment(clean, only(**{change: 1}), random, AROUND) for _ in range(3)]
    assert not any(np.array_equal(changed, clean) for changed, _ in copies)
    assert {name for _, damage in copies for name in damage if damage[name]} == {kind}
    assert all(0 <= damage[kind] <= 1 for _, damage in copies)


def test_a_whisper_keeps_the_level_and_loses_the_pitch():
    voice = np.float32(0.1) * (np.arange(SAMPLE_RATE) % 100 == 0)
    whisper = devoice(voice, np.random.default_rng(0))
    assert rms(whisper) == pytest.approx(rms(voice), rel=0.01)
    assert abs(np.corrcoef(whisper[100:], whisper[:-100])[0, 1]) < 0.1


def test_overdriving_flattens_the_peaks():
    assert overdrive(tone(1), 20).max() == pytest.approx(0.1 * tone(1).max(), rel=1e-3)


def test_trimming_keeps_the_sound_and_drops_silence_and_clicks():
    padded = np.concatenate([silence(1), tone(1), silence(2)])
    padded[100] = 1
    assert len(trim_silence(padded)) / SAMPLE_RATE == pytest.approx(1.24, abs=0.03)
    assert len(trim_silence(silence(1))) == SAMPLE_RATE


def test_long_turns_hold_each_clip_once_and_label_a_segment_by_what_was_just_heard(tmp_path):
    clips = []
    for index in range(24):
        write(tmp_path / f"{index}.wav", np.sin(np.arange(2 * SAMPLE_RATE)) * (index + 1) / 50)
        clips.append(Clip(tmp_path / f"{index}.wav", "a", {}, emotion="xyz"[index % 3]))
    takes = list(
        augmented_takes(clips, only(long_turn=1, speed=1), np.random.default_rng(0), AROUND)
    )
    assert sorted(index for take in takes for index in take.clips) == list(range(24))
    assert {len({index % 3 for index in take.clips}) for take in takes} == {1, 2}
    for take in takes:
        for start in take.starts:
            clip, _, second = take.locate(start, start + 1)
            heard = take.samples[round((start + 0.5) * SAMPLE_RATE) :][:1000]
            assert heard.max() == pytest.approx((clip + 1) / 50, abs=0.005)
            assert second == pytest.approx(take.speed)


def test_recordings_are_listed_by_name_or_by_pattern(tmp_path):
    folder = tmp_path / "my [data]"
    for name in ("1-dog", "2-dog", "5-dog", "fan [old]"):
        write(folder / "s" / f"{name}.wav", tone(0.1))

    def found(*names):
        settings = {"copies": 1, "sounds": names}
        recipe = Recipe(name="x", corpora=[{"path": ""}], augmentation=settings)
        return [path.stem for path in Run(recipe, folder, folder, None).surroundings().sounds]

    assert found("s/[1-4]*", "s/fan [old].wav") == ["1-dog", "2-dog", "fan [old]"]
    with pytest.raises(AffectError, match=r"cat\*"):
        found("s/cat*")
