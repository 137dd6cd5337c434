"""Finds the program, and reads what it says."""

import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path


class Error(Exception):
    """A drawing could not be made or saved. The message is the program's."""


class Note(UserWarning):
    """Something that the program says about a drawing that it made."""


@cache
def program() -> Path:
    """The one that came in this package's wheel. PATH may lead to another, or to none."""
    name = "lineart.exe" if sys.platform == "win32" else "lineart"
    site = Path(__file__).parent.parent
    # `pip install --target` moves the program here, and leaves the record as it was.
    places = [site / "bin" / name]
    for installed in metadata.distributions(name="lineart", path=[str(site)]):
        places += [site / file for file in installed.files or () if file.name == name]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise Error(f"the lineart program was not installed with {site / 'lineart'}; install it again")


def notes(said: str) -> list[str]:
    return [line.removeprefix("note: ") for line in said.splitlines()]


def failure(said: str, code: int) -> Error:
    """Without the notes, and without the advice on usage that is meant for a terminal."""
    message = re.split(r"^(?:Usage:|For more information)", said, flags=re.MULTILINE)[0]
    message = re.sub(r"^(?:note: .*\n|error: )", "", message, flags=re.MULTILINE).strip()
    return Error(message or f"lineart ended with code {code}")
