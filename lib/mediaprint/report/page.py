"""Writing the report: one HTML file that holds everything it shows, and runs no script."""

from collections.abc import Mapping
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.sources.destinations import refuse_overwrite
from mediaprint.storage.store import canonical, find, write_bytes


def check_page_path(path: object) -> None:
    """The ending keeps a slip of the hand from overwriting a picture or a plan."""
    if not str(path).lower().endswith((".html", ".htm")):
        raise MediaprintError(f"A report's name ends in .html, and {path} does not.")
    if (entry := find(canonical(path))) and entry.size is None:
        raise MediaprintError(f"{path} is a folder: name a file for the report.")
    refuse_overwrite(path)


def write_page(path: object, content: Mapping[str, Any]) -> int:
    """Returns the page's size in bytes."""
    page = rendered("page.html", content).encode(errors="backslashreplace")
    write_bytes(canonical(path), page)
    return len(page)


def rendered(template: str, content: Mapping[str, Any]) -> str:
    from jinja2 import Environment, PackageLoader

    from mediaprint.report.formats import FILTERS

    loader = PackageLoader("mediaprint.report")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(FILTERS)
    return environment.get_template(template).render(content)
