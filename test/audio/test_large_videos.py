"""Files whose index lies gigabytes from their start."""

import av
import numpy as np

from affect_sensing.audio.files import read_mono


def test_an_mp4_of_over_two_gigabytes_is_read(tmp_path):
    small, large, gap = tmp_path / "small.mp4", tmp_path / "large.mp4", 2**31 + 2**20
    with av.open(str(small), "w") as file:
        sound = file.add_stream("aac", 16_000, layout="mono")
        tone = np.sin(np.arange(16_000, dtype=np.float32) / 5)[None] / 4
        frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        frame.rate, frame.pts = 16_000, 0
        file.mux([*sound.encode(frame), *sound.encode()])
    data = small.read_bytes()
    index = data.rindex(b"moov") - 4
    with large.open("wb") as file:
        file.write(data[:index] + gap.to_bytes(4, "big") + b"free")
        file.seek(index + gap)  # A hole, which takes no room on the disk.
        file.write(data[index:])
    assert np.array_equal(read_mono(large), read_mono(small))
