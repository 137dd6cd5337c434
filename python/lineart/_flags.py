"""Spells keywords as flags, by the shape of each value. Only the program knows the flags."""

import os
from collections.abc import Iterable, Mapping
from numbers import Number


def flags(keywords: Mapping[str, object]) -> dict[str, list[str]]:
    """The words of each flag."""
    named = (("--" + key.removesuffix("_").replace("_", "-"), it) for key, it in keywords.items())
    return {flag: _words(flag, _plain(value)) for flag, value in named}


def _words(flag: str, value: object) -> list[str]:
    """A value is joined to its flag by `=`, so that none can be taken for a flag."""
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, list) and not (value and all(isinstance(x, Number) for x in value)):
        return [f"{flag}={_text(item)}" for item in value]
    return [f"{flag}={_text(value)}"]


def _plain(value: object) -> object:
    """With lists for every kind of sequence, and Python's own types for numpy's."""
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


def _text(value: object) -> str:
    return ",".join(map(_text, value)) if isinstance(value, list) else str(value)
