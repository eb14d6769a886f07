"""A private PulseAudio server, whose virtual microphone hears what is played to it."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers import wait_until

ALSA = "pcm.!default { type pulse }\npcm.virtual_microphone { type pulse }\n"


class SoundServer:
    def __init__(self):
        if not (shutil.which("pulseaudio") and shutil.which("paplay")):
            pytest.skip(
                "no sound server: install pulseaudio, pulseaudio-utils and libasound2-plugins"
            )
        # A socket's path must be short, and pytest's folders are not.
        self.folder = Path(tempfile.mkdtemp(prefix="pulse"))
        (self.folder / "alsa.conf").write_text(ALSA)
        self.socket = self.folder / "socket"
        self.environment = {
            "PULSE_SERVER": f"unix:{self.socket}",
            "PULSE_COOKIE": str(self.folder / "cookie"),
            "ALSA_CONFIG_PATH": str(self.folder / "alsa.conf"),
        }
        self.process = None

    def start(self, channel_map="front-left,front-right", rate=48_000):
        modules = [
            f"module-native-protocol-unix socket={self.socket} auth-anonymous=1",
            f"module-null-sink sink_name=room rate={rate} norewinds=1 channel_map={channel_map}",
        ]
        private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self.folder))
        self.process = subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={name}" for name in modules)],
            env=os.environ | private,
            stderr=subprocess.DEVNULL,
        )
        wait_until(
            lambda: self._command("pactl", "get-source-mute", "room.monitor") == 0, "PulseAudio"
        )

    def play(self, path):
        assert self._command("paplay", "--device=room", path) == 0

    def start_playing_unmixed(self, path):
        words = ["paplay", "--device=room", "--no-remap", path]
        return subprocess.Popen(words, env=os.environ | self.environment)

    def is_recording(self):
        words = ["pactl", "list", "short", "source-outputs"]
        return bool(subprocess.check_output(words, env=os.environ | self.environment).strip())

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.socket.unlink(missing_ok=True)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _command(self, *words):
        environment = os.environ | self.environment
        return subprocess.run(words, env=environment, capture_output=True, check=False).returncode
