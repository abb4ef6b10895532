"""The command's frame: its sub-commands, the options that they all take, and how errors end it."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from mediaprint.cli.config import parameters_of, read_config
from mediaprint.cli.endings import explain
from mediaprint.cli.option_groups import with_options
from mediaprint.cli.output import printable
from mediaprint.cli.progress import Terminal
from mediaprint.cli.state import state

COMMANDS = {
    "Find copies": ("index", "dedup", "match", "hash", "join"),
    "Review and act": ("review", "mark", "check", "apply", "undo"),
    "Models": ("train", "collisions", "evaluate"),
    "Look after a lake": ("sql", "status", "report", "remove", "compact"),
    "Clusters": ("jars",),
}
EPILOG = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 `check`, `apply` or `undo` met a file that had changed."
_READING = ("pipelines.index.file_fingerprints", "features.gradient", "media.opening")
_COMPARING = (*_READING, "pipelines.lookup.comparing", "verify.stills.pictures", "verify.same.stills")
DECODING_MODULES = {"index": _READING, "dedup": _COMPARING, "match": (*_COMPARING, "pipelines.partial.judging")}
INTERRUPTED = 130
RUNNING = "Running"


def main(arguments: Sequence[str] | None = None) -> None:
    terminal = Terminal()
    log = logging.getLogger("mediaprint")
    log.handlers, log.propagate = [terminal], False
    log.setLevel(logging.INFO)
    for name in ("SQL", "DataFrame"):  # these would print each of Spark's errors again, as JSON
        logging.getLogger(f"{name}QueryContextLogger").disabled = True
    try:
        build_app(_only_command(sys.argv[1:] if arguments is None else arguments))(arguments, prog_name="mediaprint")
    except Exception as error:
        terminal.close()
        if os.environ.get("MEDIAPRINT_TRACEBACK"):
            raise
        print("mediaprint: " + "\n".join(map(printable, explain(error).splitlines())), file=sys.stderr)
        sys.exit(1)
    finally:
        terminal.close()


def console() -> None:
    """The installed command. It ends without tearing down the interpreter, in which the engine's threads may run."""
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")  # Arrow and Sail would spend their time clearing huge pages
    gc.set_threshold(200_000)  # the libraries' imports would set off hundreds of collections
    sys.modules.setdefault("IPython", None)  # type: ignore[arg-type]  # PySpark would load it to size a progress bar
    try:
        main()
        code = 0
    except SystemExit as end:
        code = int(end.code or 0)
    except KeyboardInterrupt:
        code = INTERRUPTED
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    atexit._run_exitfuncs()
    os._exit(code)


def run_job(command: str) -> None:
    """For spark-submit: the script's first argument may be a TOML file of settings."""
    arguments = sys.argv[1:]
    main([command, *["--config"] * ("".join(arguments[:1]).endswith(".toml")), *arguments])


def _only_command(arguments: Sequence[str]) -> str | None:
    """The others need no loading, unless a file of settings must be checked against them."""
    is_known = any(name in names for name in arguments[:1] for names in COMMANDS.values())
    return arguments[0] if is_known and not any(one.startswith("--config") for one in arguments) else None


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, epilog=EPILOG)
    app.callback()(_root)
    for panel, names in COMMANDS.items():
        for name in (name for name in names if only in (None, name)):
            command = getattr(import_module(f"mediaprint.cli.{name}"), name)
            app.command(name, rich_help_panel=panel)(with_options(_shared_options)(command))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mediaprint {import_module('importlib.metadata').version('mediaprint')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find copies of images and videos."""


def _load_config(context: typer.Context, file: str | None) -> None:
    state.spark_settings = {}
    if file:
        commands = context.find_root().command.commands  # type: ignore[attr-defined]
        known = {name: parameters_of(command) for name, command in commands.items()}
        context.default_map, state.spark_settings = read_config(file, context.info_name or "", known)


def _shared_options(
    context: typer.Context,
    config: Annotated[
        str | None,
        typer.Option(help="A TOML file of settings.", is_eager=True, callback=_load_config, rich_help_panel=RUNNING),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.", rich_help_panel=RUNNING)] = False,
    master: Annotated[
        str | None, typer.Option(help="local[N], spark://HOST:PORT or sc://HOST:PORT.", rich_help_panel=RUNNING)
    ] = None,
    conf: Annotated[
        list[str] | None, typer.Option(help="A Spark setting, NAME=VALUE. Repeatable.", rich_help_panel=RUNNING)
    ] = None,
) -> None:
    state.json, state.master = json, master
    for setting in conf or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise typer.BadParameter(f"{setting!r} is not NAME=VALUE.", param_hint="--conf")
        state.spark_settings[name] = value
    if context.info_name in DECODING_MODULES and not state.wants_apache_spark:
        from mediaprint.engine.isolation import warm_up

        warm_up(*(f"mediaprint.{module}" for module in DECODING_MODULES[context.info_name]))
