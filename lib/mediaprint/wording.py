"""Numbers as people read them."""

import math

NOTHING = "–"


def number(value: float | None, places: int = 0) -> str:
    return NOTHING if value is None or math.isnan(value) else f"{value:,.{places}f}"


def rounded(value: float) -> str:
    """To two digits."""
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 9.95 else f"{value:.2g}"


def percent(value: float | None, places: int = 1) -> str:
    return NOTHING if value is None or math.isnan(value) else f"{value:.{places}%}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
