"""The ways of judging breaks. Settings can be checked against these without loading a model."""

from typing import Final, Literal, get_args

Method = Literal["default", "cascade", "svm", "mem"]
METHODS: Final[tuple[Method, ...]] = get_args(Method)
DEFAULT_THRESHOLD: Final = 0.5
