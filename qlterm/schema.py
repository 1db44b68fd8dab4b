"""Check data from outside against annotated types. msgspec decides what fits; the words for a misfit are ours."""

from collections.abc import Mapping
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import inspect

from qlterm.errors import QltermError, suggestion

Form = TypeVar("Form", bound="Keys")
NOUNS: dict[type, str] = {
    inspect.StrType: "text",
    inspect.FloatType: "a number",
    inspect.IntType: "a whole number",
    inspect.BoolType: "true or false",
    inspect.ListType: "a list",
}


class Keys(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in a file. A subclass lists its keys, each with its type and any default."""


@cache
def between(low: float, high: float) -> Any:
    """The type of the numbers in a range."""
    return Annotated[float, msgspec.Meta(ge=low, le=high)]


def fits(value: Any, kind: Any) -> bool:
    """Whether a value is of that type. NumPy's numbers count as Python's, and true is no number."""
    if isinstance(value, Real) and not isinstance(value, bool):
        value = int(value) if isinstance(value, Integral) else float(value)
    try:
        msgspec.convert(value, kind)
    except (msgspec.ValidationError, OverflowError):
        return False
    return True


def check_range(name: str, value: Any, low: float, high: float) -> None:
    if not fits(value, between(low, high)):
        raise QltermError(f"{name} must be between {low:,} and {high:,}, not {value}.")


@cache
def _fields(form: type[Keys]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(form)}


def read_keys(data: Mapping[str, Any], form: type[Form]) -> Form:
    """Refuse a key that is unknown, missing, of the wrong type or out of range, and say which."""
    fields = _fields(form)
    for key, value in data.items():
        if key not in fields:
            raise QltermError(f"{key} is not a known key. {suggestion(key, fields)}")
        if not fits(value, fields[key].type):
            raise QltermError(f"{key} must be {_wanted(fields[key].type, value)}, not {value!r:.40}.")
    for key, field in fields.items():
        if field.required and key not in data:
            raise QltermError(f"{key} is missing.")
    return msgspec.convert(data, form)


def _wanted(kind: Any, value: Any) -> str:
    """What a value that does not fit should have been."""
    wanted = inspect.type_info(kind)
    if isinstance(wanted, inspect.UnionType):  # of one type and None
        wanted = wanted.types[0]
    if isinstance(wanted, inspect.FloatType) and wanted.ge is not None and fits(value, float):
        return f"between {wanted.ge:,.0f} and {wanted.le:,.0f}"
    return NOUNS.get(type(wanted), "a table")
