"""Files whose index lies gigabytes from their start."""

import os

import numpy as np
import pytest
from helpers import tone
from media import encode

from affect_sensing.audio.files import read_mono

LARGE = 2**31 + 2**20


def write_joined(path, gaps):
    """An MP4 for each gap, which is the size of a hole before its index. Holes take no room."""
    with path.open("wb") as file:
        for number, gap in enumerate(gaps):
            data = encode("m4a", tone(1, 200 + 100 * number))
            index = data.rindex(b"moov") - 4
            file.write(data[:index] + gap.to_bytes(4, "big") + b"free")
            file.seek(gap - 8, os.SEEK_CUR)
            file.write(data[index:])
    return path


@pytest.mark.parametrize("gaps", [[LARGE], [LARGE, 8], [8, LARGE], [LARGE, LARGE, 8]], ids=str)
def test_an_mp4_of_over_two_gigabytes_is_read_alone_or_joined(tmp_path, gaps):
    large = write_joined(tmp_path / "large.mp4", gaps)
    small = write_joined(tmp_path / "small.mp4", [8] * len(gaps))
    found = read_mono(large, warn=pytest.fail)
    assert len(found) >= 16_000 * len(gaps)
    assert np.array_equal(found, read_mono(small))
    last = len(gaps) - 0.5
    assert np.array_equal(read_mono(large, last), read_mono(small, last))
