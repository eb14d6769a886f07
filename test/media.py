"""Writes compressed audio and video files with PyAV."""

import io
from fractions import Fraction

import av
import numpy as np
import soxr

# For each suffix, FFmpeg's muxer and encoder.
CODECS = {
    "aac": ("adts", "aac"),
    "aiff": ("aiff", "pcm_s16be"),
    "flac": ("flac", "flac"),
    "m4a": ("mp4", "aac"),
    "mkv": ("matroska", "flac"),
    "mov": ("mov", "pcm_s16le"),
    "mp3": ("mp3", "libmp3lame"),
    "mp4": ("mp4", "aac"),
    "opus": ("ogg", "libopus"),
    "wav": ("wav", "pcm_s16le"),
    "webm": ("webm", "libopus"),
    "wma": ("asf", "wmav2"),
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encode(suffix, *tracks, rate=16_000, layout="mono", delay=0, picture=None, piped=False):
    """A file's bytes. ``tracks`` are 16 kHz audio, and ``picture`` is "video" or "cover"."""
    muxer, codec = (CODECS | {"ac3": ("ac3", "ac3"), "ts": ("mpegts", "aac")})[suffix]
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", format=muxer) as container:
        if picture:
            video = container.add_stream("mjpeg", rate=1, width=16, height=16, pix_fmt="yuvj420p")
            if picture == "cover":
                video.disposition = av.stream.Disposition.attached_pic.value
        streams = [
            container.add_stream(codec, rate, layout=layout, bit_rate=64_000) for _ in tracks
        ]
        if picture:
            container.mux(video.encode(av.VideoFrame(16, 16, "yuvj420p")) + video.encode())
        for stream, samples in zip(streams, tracks, strict=True):
            planes = soxr.resample(samples, 16_000, rate).T
            planes = np.ascontiguousarray(
                np.broadcast_to(planes, (stream.channels, planes.shape[-1]))
            )
            frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
            frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), delay * rate
            container.mux(stream.encode(frame) + stream.encode())
    return file.getvalue()
