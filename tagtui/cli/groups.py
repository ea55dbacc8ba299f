"""Options that are declared once, as a dataclass, and reach a command as one argument."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each parameter that is a dataclass, in that parameter's place.

    Groups may hold groups. Fields and parameters of the same name are one option. A group
    that is a context manager is entered for the time of the command.
    """
    parameters = _flattened(command)

    @wraps(command)
    def call(**values: Any) -> None:
        with ExitStack() as stack:
            _call(command, values, stack)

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


def _call(target: Any, values: dict[str, Any], stack: ExitStack) -> Any:
    result = target(
        **{
            name: _call(p.annotation, values, stack) if is_dataclass(p.annotation) else values[name]
            for name, p in inspect.signature(target).parameters.items()
        }
    )
    return stack.enter_context(result) if isinstance(result, AbstractContextManager) else result
