"""How values look on the page: the templates' filters."""

from __future__ import annotations

import base64
import io
import re
from datetime import datetime
from typing import TYPE_CHECKING

from mediaprint.wording import counted, number, percent, rounded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Control codes, and the marks that reorder text and so can disguise a file's name.
INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def clock(seconds: float, places: int = 0) -> str:
    minutes, rest = divmod(round(max(seconds, 0), places), 60)
    hours, minutes = divmod(int(minutes), 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{rest:0{2 + places + bool(places)}.{places}f}"


def visible(text: str) -> str:
    return INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def run_time(run_id: str) -> str:
    return f"{datetime.strptime(run_id[:13], '%Y%m%dT%H%M'):%d %B %Y, %H:%M} UTC".lstrip("0")


def data_uri(data: bytes, media_type: str = "image/webp") -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def figure_uri(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return data_uri(file.getvalue(), "image/svg+xml")


FILTERS = {
    format.__name__: format
    for format in (number, rounded, percent, counted, clock, visible, run_time, data_uri, figure_uri)
}
