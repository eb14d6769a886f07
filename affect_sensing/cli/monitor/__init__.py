"""``affect-sensing monitor``."""

import io
import locale
import sys

import click
from rich.console import Console

from affect_sensing.cli.monitor.views import show_lines, show_screen
from affect_sensing.errors import AffectError
from affect_sensing.ros.arguments import parse_namespace
from affect_sensing.ros.installation import explain


@click.command("monitor")
@click.option("--namespace", default="", help="The nodes' namespace.  [default: none]")
@click.option("--voice", metavar="ID", help="Stay with one voice.  [default: whoever is talking]")
def command(namespace: str, voice: str | None) -> None:
    """Watch the running nodes' estimates, or see why there are none. Ctrl-C stops it."""
    namespace = parse_namespace(namespace)
    try:
        from affect_sensing.ros.watcher import watching
    except ImportError as error:
        raise AffectError(" ".join(explain(error))) from None
    if isinstance(sys.stdout, io.TextIOWrapper):
        # In the C locale, Python writes UTF-8 to a terminal that has said it cannot show it.
        is_utf8 = locale.nl_langinfo(locale.CODESET) == "UTF-8"
        sys.stdout.reconfigure(encoding=None if is_utf8 else "ascii", errors="replace")
    console = Console()
    with watching(namespace, voice) as watcher:
        if sys.stdout.isatty() and console.is_interactive:
            show_screen(watcher.watch, watcher.rounds(), console)
        else:
            show_lines(watcher.watch, watcher.rounds())
