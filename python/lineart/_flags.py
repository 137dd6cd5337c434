"""Spells keywords as flags, by the shape of each value. Only the program knows the flags."""

import os
from collections.abc import Iterable, Mapping
from numbers import Number


def flags(keywords: Mapping[str, object]) -> list[str]:
    """Each value is joined to its flag by `=`, so that none can be taken for a flag."""
    words = []
    for keyword, given in keywords.items():
        flag = "--" + keyword.removesuffix("_").replace("_", "-")
        value = _plain(given)
        if value is True:
            words.append(flag)
        elif isinstance(value, list) and not (value and all(isinstance(x, Number) for x in value)):
            words += [f"{flag}={_text(item)}" for item in value]
        elif value is not None and value is not False:
            words.append(f"{flag}={_text(value)}")
    return words


def _plain(value: object) -> object:
    """With lists for every kind of sequence, and Python's own types for numpy's."""
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


def _text(value: object) -> str:
    return ",".join(map(_text, value)) if isinstance(value, list) else str(value)
