"""Runs the command in this process as if it had one of its own, which saves its imports."""

import os
import signal
import sys
import tempfile
import warnings
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import CompletedProcess
from unittest.mock import patch

from affect_sensing.cli import main


def start_variables():
    """The environment variables that take effect only in a new process."""
    prefixes = ("PYTHON", "LANG", "LC_", "LD_")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


STARTED_WITH = start_variables()


def run(words, cwd=None):
    """What ``subprocess.run`` would return, except that an unhandled exception is raised."""
    with _captured("stdout", 1) as stdout, _captured("stderr", 2) as stderr, _as_if_new(cwd):
        try:
            main(words)
            code = 0
        except SystemExit as ending:
            code = ending.code or 0
        if not isinstance(code, int):
            print(code, file=sys.stderr)
            code = 1
        return CompletedProcess(words, code, stdout(), stderr())


@contextmanager
def _captured(name, descriptor):
    """Give a function that reads a stream, with what C libraries and workers wrote to it."""
    errors = "backslashreplace" if name == "stderr" else "strict"
    with tempfile.NamedTemporaryFile() as file, ExitStack() as undo:
        saved = os.dup(descriptor)
        undo.callback(os.close, saved)
        undo.callback(os.dup2, saved, descriptor)
        os.dup2(file.fileno(), descriptor)
        stream = os.fdopen(descriptor, "w", 1, "utf-8", errors, closefd=False)
        undo.enter_context(patch.object(sys, name, stream))

        def read():
            stream.flush()
            return Path(file.name).read_text(encoding="utf-8")

        yield read


@contextmanager
def _as_if_new(cwd):
    """Keep the command and the tests from seeing each other's state."""
    with ExitStack() as undo:
        undo.enter_context(patch.dict(os.environ))
        undo.enter_context(patch.object(tempfile, "tempdir", tempfile.tempdir))
        for number in (signal.SIGINT, signal.SIGTERM):
            undo.callback(signal.signal, number, signal.getsignal(number))
        undo.callback(os.chdir, Path.cwd())
        os.chdir(cwd or ".")
        undo.enter_context(warnings.catch_warnings())
        for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        warnings.showwarning = _show_warning
        undo.callback(_clear_caches)
        _clear_caches()
        yield


def _show_warning(message, category, filename, lineno, _file=None, line=None):
    sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))


def _clear_caches():
    """A cache by path would otherwise answer for another folder's file, or a rewritten one."""
    for name, module in list(sys.modules.items()):
        if name.startswith("affect_sensing.") and module:
            for value in list(vars(module).values()):
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()
