"""Says which libraries or parts of ROS are missing, and how to install them.

It imports no library, as any of them may be the missing one.
"""

import re
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from affect_sensing.errors import AffectError, first_line

# The packages whose module has another name.
MODULES = {
    "pympi-ling": "pympi",
    "python-crfsuite": "pycrfsuite",
    "PyYAML": "yaml",
    "scikit-learn": "sklearn",
    "webrtcvad-wheels": "webrtcvad",
    "webvtt-py": "webvtt",
}
# pip installs these with the package, but a robot needs them only for tables, bags and tiers.
FOR_FILES = ("chardet", "pympi", "python_calamine", "rosbags", "webvtt")
NOTES = {
    "opensmile": "openSMILE's licence is for research only.",
    "torch": "PyTorch's CPU build is enough, and gigabytes smaller.",
}
# Beside these versions of NumPy, openSMILE's newest dependencies install but fail to import.
OPENSMILE_LIMITS = {"1.": ["pyarrow<26"], "1.21.": ["audformat<1.2", "pandas<2.1"]}

ROS_MODULES = r"_?rclpy\w*|rosidl\w+|rpyutils|\w+_(msgs|srvs|interfaces)"
IN_A_CLONE = "In a clone, put scripts/with-env before the command."
GET_ROS = f"{IN_A_CLONE} On a robot, source /opt/ros/DISTRIBUTION/setup.bash and your workspace."
BUILD_MESSAGES = (
    f"{IN_A_CLONE} On a robot, build affect_sensing_msgs with colcon and source "
    "install/setup.bash. colcon finds it only if --base-paths names its folder."
)


@dataclass(frozen=True)
class Requirement:
    """A library that setup.py asks for, and the extra that has it, if any."""

    module: str
    text: str
    """As pip takes it."""
    extra: str | None


def require_packages(purpose: str, *module_names: str) -> None:
    """Fail with one message for all of these modules that are missing."""
    if missing := [name for name in module_names if not find_spec(name)]:
        raise AffectError(describe_missing(purpose, *missing))


def describe_missing(purpose: str, *module_names: str) -> str:
    """One line that names the modules and their extra, and ends with the command for them."""
    declared = requirements()
    extras = [{r.extra for r in declared if r.extra and r.module == name} for name in module_names]
    shared = min(set.intersection(*extras), default=None)
    origin = f", from the extra '{shared}'" if shared else ""
    notes = [NOTES[name] for name in module_names if name in NOTES]
    need = f"{purpose} needs {', '.join(module_names)}{origin}."
    return " ".join([need, *notes, _how_to_install(module_names)])


def explain_import(error: ImportError) -> str:
    """One line on an import that failed, of a library or of a part of ROS, with its remedy."""
    return " ".join(import_advice(error)).rstrip()


def import_advice(error: ImportError) -> tuple[str, str]:
    """What is wrong, and how to mend it. The remedy is empty if the first part says it all."""
    name, declared = (error.name or "").partition(".")[0], requirements()
    if re.fullmatch(ROS_MODULES, name):
        return _ros_advice(name, error)
    if name not in {each.module for each in declared} or find_spec(name):
        return f"{first_line(error)} in {sys.executable}", ""
    basics = [each.module for each in declared if not each.extra and each.module not in FOR_FILES]
    missing = [module for module in basics if not find_spec(module)] if name in basics else [name]
    return describe_missing("affect_sensing", *missing), ""


def _ros_advice(name: str, error: ImportError) -> tuple[str, str]:
    if not find_spec("rclpy"):
        return f"ROS 2 was not found, so there is no {name}.", GET_ROS
    if name == "affect_sensing_msgs":
        return f"The messages, {name}, were not found.", BUILD_MESSAGES
    if name.endswith(("_msgs", "_srvs", "_interfaces")):
        apt_name = f"ros-$ROS_DISTRO-{name.replace('_', '-')}"
        remedy = f"Build it in your workspace, or: sudo apt install {apt_name}"
        return f"The ROS package {name} was not found.", remedy
    return (
        f"ROS 2 does not load: {first_line(error)}.",
        "Use the Python that your ROS 2 was built for, in a terminal that sourced only that one.",
    )


def requirements() -> list[Requirement]:
    """What setup.py declares, which pip and colcon both install with the code."""
    installed = next(iter(distributions(name="affect_sensing")), None)
    found = []
    for line in (installed and installed.requires) or []:
        text, _, marker = line.partition(";")
        package = re.split(r"[^\w.-]", text)[0]
        extra = re.search(r"extra == .(\w+)", marker)
        module = MODULES.get(package, package.replace("-", "_"))
        found.append(Requirement(module, text.strip(), extra[1] if extra else None))
    return found


def _how_to_install(module_names: Sequence[str]) -> str:
    # The command names the libraries, as no index has this project, and it names the interpreter,
    # as a robot's environment is seldom activated.
    is_managed = Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()
    if is_managed and sys.prefix == sys.base_prefix:
        return (
            f"pip may not add to {sys.executable}. "
            "Use the Python of a virtual environment, as in docs/installing.md"
        )
    names, texts = [*module_names], {each.module: each.text for each in requirements()}
    if set(FOR_FILES) & set(names):  # With one alone, pip prints an error about the rest.
        names += [name for name in FOR_FILES if name not in module_names and not find_spec(name)]
    wanted = [texts.get(name, name) for name in names]
    numpy = next((each.version for each in distributions(name="numpy")), "")
    if numpy.startswith("1."):
        wanted.append(f"numpy=={numpy}")  # An upgrade would break a robot's compiled packages.
    for version, limits in OPENSMILE_LIMITS.items():
        if "opensmile" in module_names and numpy.startswith(version):
            wanted += limits
    # uv's environments have no pip.
    pip = [sys.executable, "-m", "pip", "install"]
    command = pip if find_spec("pip") else ["uv", "pip", "install", "--python", sys.executable]
    return f"Install with: {shlex.join([*command, *wanted])}"
