"""The scene of docs/robots.md, run from the page's own commands."""

import re
import shlex
import sys

from helpers import ROOT, wait_until


def scene_commands():
    page = (ROOT / "docs" / "robots.md").read_text(encoding="utf-8")
    (block,) = (text for text in re.findall(r"(?s)```sh\n(.*?)```", page) if "two_visitors" in text)
    lines = block.replace("\\\n", " ").splitlines()
    return [
        [word.replace("src/affect_sensing", str(ROOT)) for word in shlex.split(line)]
        for line in lines
    ]


def test_each_turn_gets_its_visitors_prompt_and_a_mood_starts_and_ends(graph):
    *examples, launch = scene_commands()
    behaviour, dialogue, _ = started = [
        graph.start(*words[1:], command=[sys.executable]) for words in examples
    ]
    for process in started:
        graph.wait_for_listening(process)
    # The wheels have no ros2 launch, and the scripts' launcher takes the same arguments.
    nodes = graph.run(*(word for word in launch if ":=" in word))
    assert nodes.returncode == 0, nodes.log()
    wait_until(lambda: dialogue.printed().count("Words:") == 4, "four prompts")
    assert re.findall(r"Speaker: (.*)", dialogue.printed()) == ['"visitor_1"', '"visitor_2"'] * 2
    wait_until(lambda: "No longer upset: voice 'visitor_2'" in behaviour.log(), "the mood's end")
    assert "Someone sounds upset: voice 'visitor_2'" in behaviour.log()
