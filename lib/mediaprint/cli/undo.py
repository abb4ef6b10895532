from functools import partial
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.apply import finish
from mediaprint.sources.destinations import check_destination


def undo(
    quarantine: Annotated[str, typer.Argument(metavar="DIR", help="What `apply --quarantine` filled.")],
    output: options.Output = None,
) -> None:
    """Put the files of a quarantine back, overwriting nothing. Exits with 3 if any had to stay."""
    from mediaprint.pipelines.apply.operation import undo

    if output:
        check_destination(output, None)
    finish("undo", partial(undo, quarantine), output)
