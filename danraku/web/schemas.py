"""The library's own types, in a form from which pydantic can write the OpenAPI document."""

from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

import typing_extensions


@cache
def described(kind: Any) -> Any:
    """Before Python 3.12, pydantic refuses the standard library's TypedDict."""
    if is_typeddict(kind):
        make: Any = typing_extensions.TypedDict
        return make(kind.__name__, {name: described(each) for name, each in get_type_hints(kind).items()})
    origin: Any = Union if get_origin(kind) is UnionType else get_origin(kind)
    if origin in (Union, list, tuple, dict):
        return origin[tuple(map(described, get_args(kind)))]
    return kind
