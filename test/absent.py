"""Hides installed packages from a command, and from the processes that it starts."""

import os


def without(folder, *modules):
    """The environment in which these modules cannot be found."""
    hiding = f"import sys\nsys.modules.update(dict.fromkeys({modules!r}))\n"
    (folder / "sitecustomize.py").write_text(hiding)
    paths = [str(folder), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
