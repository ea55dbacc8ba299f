"""Options that are declared once, as a dataclass, and reach a command as one argument."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each parameter that is a dataclass, in that parameter's place.

    Groups may hold groups. Fields and parameters of the same name are one option.
    """
    parameters = _flattened(command)

    @wraps(command)
    def call(**values: Any) -> None:
        _call(command, values)

    call.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    call.__annotations__ = {name: found.annotation for name, found in parameters.items()}
    return call


def _flattened(target: Any) -> dict[str, inspect.Parameter]:
    found: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(target).parameters.items():
        if is_dataclass(parameter.annotation):
            found |= _flattened(parameter.annotation)
        else:
            found[name] = parameter.replace(kind=parameter.KEYWORD_ONLY)
    return found


def _call(target: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(found.annotation, values) if is_dataclass(found.annotation) else values[name]
        for name, found in inspect.signature(target).parameters.items()
    }
    return target(**arguments)
