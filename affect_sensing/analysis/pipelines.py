"""Builds the stages from the options of ``Analyzer`` and ``analyze``."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidatorFunctionWrapHandler, field_validator

from affect_sensing.audio.source import Block, CaptureSettings, ChannelSettings
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.voices.stage import OFF, SpeakerSettings
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import MemorySettings
from affect_sensing.pipeline import Chain, Pipeline
from affect_sensing.settings import parse
from affect_sensing.stream import Result
from affect_sensing.turns.taking import TurnSettings

EACH = "each"


class PipelineOptions(
    ChannelSettings, TurnSettings, SpeakerSettings, MemorySettings, ConversationSettings
):
    """The nodes' parameters that also act on a recording."""

    model: str | Path = "default"
    step: float | None = None
    text_model: str | Path = "default"
    text_model_options: dict[str, Any] = {}
    mute_while_speaking: bool = CaptureSettings().mute_while_speaking
    echo_tail: float = CaptureSettings().echo_tail

    @field_validator("channel", mode="wrap")
    @classmethod
    def _may_be_each(cls, channel: object, check: ValidatorFunctionWrapHandler) -> object:
        return channel if channel == EACH else check(channel)

    @property
    def metered_channel(self) -> str:
        """What is checked for clipping, and drawn."""
        return "mix" if self.channel == EACH else self.channel

    def create_pipeline(self, model: Model) -> Chain[Block, Result]:
        if self.speakers != OFF and self.channel == EACH:
            raise AffectError('speakers and channel="each" both say who is talking. Give one')
        create = partial(Pipeline, model, turns=self, memory=self, step=self.step, speakers=self)
        if self.channel != EACH:
            return create(channel=self.channel)
        from affect_sensing.analysis.channels.each import EachChannel  # Few runs need it.

        return EachChannel(create)


def gather_options(
    given: Mapping[str, object], params_file: Path | None, warn: Callable[[str], None]
) -> PipelineOptions:
    """The options that are not None, and otherwise the file's parameters or the defaults."""
    values: dict[str, object] = {}
    if params_file:
        from affect_sensing.analysis.params_file import read_params_file  # It is slow to import.

        found = read_params_file(params_file, warn)
        values = {name: found[name] for name in found.keys() & PipelineOptions.model_fields.keys()}
        values["step"] = found.get("step") or None
        for plugin in ("detector", "text_model"):
            chosen = found.get(plugin, PipelineOptions.model_fields[plugin].default)
            if given.get(plugin) not in (None, chosen):  # They were for another plugin.
                values.pop(f"{plugin}_options", None)
        if given.get("channel") == EACH:
            values.pop("speakers", None)
    values |= {name: value for name, value in given.items() if value is not None}
    return parse(PipelineOptions, values, "options")
