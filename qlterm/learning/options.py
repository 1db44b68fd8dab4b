"""Check the settings that a user gave."""

import secrets
from typing import Any

from qlterm.errors import QltermError, suggestion
from qlterm.learning.catalog import known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.prediction import LEARNED, Given
from qlterm.learning.settings import MOST, SPELLED, Options, Setting, spelled_option
from qlterm.schema import between, fits

ELSEWHERE = {"learning_rate": "alpha", "lr": "alpha", "discount": "gamma", "method": "algorithm"}  # others' names


def python_name(option: str) -> str:
    """Of an option as the command line spells it."""
    return {spelled: name for name, spelled in SPELLED.items()}.get(option, option.replace("-", "_"))


def checked(options: Options) -> dict[str, Any]:
    """The options that are not None, each as its proper type. Text is read as a person would type it."""
    known = known_settings()
    options = {python_name(name) if name in SPELLED.values() else name: value for name, value in options.items()}
    for name in options:
        if name not in known:
            raise QltermError(f"{name} is not a setting. {suggestion(ELSEWHERE.get(name, name), known)}")
    given = {name: _check(name, known[name], value) for name, value in options.items() if value is not None}
    if given.get("epsilon_min", 0) > given.get("epsilon", 1):
        raise QltermError(f"epsilon-min ({given['epsilon_min']}) cannot exceed epsilon ({given['epsilon']}).")
    return given


def seeded(options: Options) -> dict[str, Any]:
    """Checked options, with a seed drawn if none was given."""
    return {"seed": secrets.randbelow(1_000_000)} | checked(options)


def changed(options: Options, changes: Options) -> dict[str, Any]:
    """A fixed policy does not outlast a change to a method that learns its own."""
    method = METHODS.get(checked(changes).get("algorithm", ""))
    lapsed = (
        {"policy": None} if method and ("policy" not in method.settings or options.get("policy") == LEARNED) else {}
    )
    return {**options, **lapsed, **changes}


def _check(name: str, setting: Setting, value: Any) -> Any:
    spelled = spelled_option(name)
    if isinstance(value, Given) or (isinstance(value, str) and value in setting.choices):
        return value
    if setting.choices:
        if (choice := str(value).strip().lower().replace("_", "-")) not in setting.choices:
            raise QltermError(f"{value} is not a choice for {spelled}. {suggestion(choice, setting.choices)}")
        return choice
    number = _number(value) if isinstance(value, str) else value
    if not fits(number, between(setting.low, setting.high)):
        high = "up" if setting.high == MOST else f"to {setting.high:,.13g}"
        raise QltermError(f"{spelled} must be a number from {setting.low:,.13g} {high}, not {value}.")
    if setting.kind is int and number % 1:
        raise QltermError(f"{spelled} must be a whole number, not {value}.")
    return setting.kind(number)


def _number(text: str) -> Any:
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        return None
