import json
import os
import sys
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.state import state


def review(
    lake: options.LakePath,
    port: Annotated[int, typer.Option(help="By default, any free one.", min=0, max=65535, show_default=False)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Look through all groups and matches on a local web page, and give verdicts."""
    from mediaprint.review.server import start_review

    with start_review(lake, port=port) as server, suppress(KeyboardInterrupt):
        print(json.dumps({"command": "review", "url": server.url}) if state.json else server.url, flush=True)
        print("Each verdict is saved at once. Ctrl-C stops the page.", file=sys.stderr)
        if browser and sys.stdout.isatty() and _has_screen():
            webbrowser.open(server.one_time_url)
        server.wait()


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
