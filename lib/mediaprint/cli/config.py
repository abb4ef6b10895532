"""Settings from a TOML file: top-level ones for every command that has them, a table per command, and [spark]."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mediaprint.errors import MediaprintError

Parameters = dict[str, Any]  # a setting's name to the command's parameter


def read_config(file: str, command: str, commands: dict[str, Parameters]) -> tuple[dict[str, Any], dict[str, str]]:
    """The command's defaults and the Spark settings. Every name in the file is checked, whichever command runs."""
    try:
        config = tomllib.loads(Path(file).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise MediaprintError(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise MediaprintError(f"{file} is not valid TOML: {error}") from None
    spark = dict(_spark_settings(config.pop("spark", {}), ""))
    tables = {name: config.pop(name) for name in list(config) if name in commands and isinstance(config[name], dict)}
    everywhere = {name: parameter for parameters in commands.values() for name, parameter in parameters.items()}
    shared = _checked(config, everywhere, file, "", suggestions=list(commands))
    own = {name: _checked(table, commands[name], file, f"[{name}] ") for name, table in tables.items()}
    parameters = commands[command]
    settings = {name: value for name, value in (shared | own.get(command, {})).items() if name in parameters}
    return {
        parameters[name].name: _fitted(name, value, parameters[name], file) for name, value in settings.items()
    }, spark


def parameters_of(command: Any) -> Parameters:
    """A setting is named like its option without the dashes, or like its argument."""
    return {_spelt(max(parameter.opts, key=len).lstrip("-")): parameter for parameter in command.params}


def _spelt(name: str) -> str:
    return name.replace("-", "_")


def _checked(table: dict[str, Any], known: Parameters, file: str, where: str, suggestions: Any = ()) -> dict[str, Any]:
    for name in table:
        if _spelt(name) not in known:
            close = get_close_matches(_spelt(name).lower(), [*known, *suggestions], n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise MediaprintError(f"{file}: there is no setting {where}{name!r}.{hint}")
    return {_spelt(name): value for name, value in table.items()}


def _fitted(name: str, value: Any, parameter: Any, file: str) -> Any:
    """As text, so that the command line's own checks apply."""
    if parameter.multiple or parameter.nargs == -1:
        return [str(item) for item in (value if isinstance(value, list) else [value])]
    if isinstance(value, list | dict):
        raise MediaprintError(f"{file}: {name!r} takes one value.")
    return value if isinstance(value, bool) and getattr(parameter, "is_flag", False) else str(value)


def _spark_settings(value: Any, key: str) -> Any:
    """TOML reads an unquoted dotted name as nested tables."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _spark_settings(inner, f"{key}.{name}" if key else name)
    else:
        yield f"spark.{key.removeprefix('spark.')}", str(value).lower() if isinstance(value, bool) else str(value)
