import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from helpers import tone, write
from sound_server import SoundServer

# PortAudio reads the sound server's variables as it loads, so this needs a process of its own.
RECORD = """
import sys, threading, time
from affect_sensing.audio.channels import to_mono
from affect_sensing.audio.source import CaptureSettings, SourceContext
from affect_sensing.live.microphone import Microphone

def deliver(block):
    if hasattr(block, "samples") and len(heard) < 20 and block.samples.any():
        heard.append(to_mono(block.samples, sys.argv[1]))
        if len(heard) == 20:
            sys.stdout.buffer.write(b"".join(samples.tobytes() for samples in heard[4:]))
            done.set()

heard, done = [], threading.Event()
microphone = Microphone(SourceContext(CaptureSettings(channel=sys.argv[1]), time.time_ns, print))
threading.Thread(target=microphone.run, args=[deliver], daemon=True).start()
done.wait(30)
microphone.close()
"""
SURROUND = "front-left,front-right,rear-left,rear-right,front-center,lfe"
AUXILIARY = "aux0,aux1,aux2,aux3,aux4,aux5"
FOUR = "front-left,front-center,front-right,rear-center"


@pytest.fixture
def record(tmp_path):
    server, players = SoundServer(), []

    def record(channel_map, channel):
        """Channel n hears a tone of 500 (n + 1) Hz."""
        server.start(channel_map, 16_000)
        tones = [tone(40, 500 * (n + 1), 0.1) for n in range(channel_map.count(",") + 1)]
        players.append(server.start_playing_unmixed(write(tmp_path / "a.wav", np.array(tones).T)))
        words, environment = [sys.executable, "-c", RECORD, channel], server.environment
        return subprocess.run(words, env=os.environ | environment, capture_output=True, check=False)

    yield record
    for player in players:
        player.kill()
        player.wait()
    server.close()


@pytest.mark.parametrize(
    ("channel_map", "channel", "expected"),
    [
        (SURROUND, "auto", [1, 0, 0, 0, 0, 0]),
        (AUXILIARY, "4", [0, 0, 0, 0, 1, 0]),
        (FOUR, "1", [0, 1, 0, 0, 0, 0]),
        (FOUR, "mix", [0.25, 0.25, 0.25, 0.25, 0, 0]),
        ("front-left,front-right", "1", [0, 1, 0, 0, 0, 0]),
    ],
)
def test_an_array_behind_pulseaudio_gives_the_chosen_channel(
    record, channel_map, channel, expected
):
    result = record(channel_map, channel)
    assert result.returncode == 0, result.stderr
    # Window by window, as a busy machine may drop some audio.
    spectra = np.abs(np.fft.rfft(np.frombuffer(result.stdout, np.float32).reshape(-1, 512)))
    assert np.median(spectra, axis=0)[16:97:16] / 25.6 == pytest.approx(expected, abs=0.02)


def test_a_channel_that_the_sound_servers_source_lacks_is_refused(record):
    assert b"no channel 3. Choices: auto, mix, 0, 1\n" in record("left,right", "3").stderr


FAIL_TO_START = """
import time, sounddevice
from affect_sensing.audio.source import CaptureSettings, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.live.microphone import Microphone

def start(stream):
    streams.append(stream)
    raise sounddevice.PortAudioError("busy")

streams, sounddevice.InputStream.start = [], start
try:
    Microphone(SourceContext(CaptureSettings(), time.time_ns, print))
except AffectError as error:
    for _ in range(300):
        time.sleep(0 if streams[0].closed else 0.01)
    print(streams[0].closed, error)
"""


def test_a_microphone_that_opens_but_does_not_start_is_released():
    with closing(SoundServer()) as server:
        server.start()
        words = [sys.executable, "-c", FAIL_TO_START]
        said = subprocess.check_output(words, env=os.environ | server.environment, text=True)
    assert said.startswith("True cannot open the microphone")
