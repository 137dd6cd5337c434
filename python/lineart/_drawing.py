"""A model with its flags, which the program draws anew for each format."""

import json
import os
import subprocess
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, cast

from ._flags import flags
from ._models import NAMELESS, FilePath, Model, Source, source, stand_ins
from ._program import Error, Note, failure, notes, program


def render(
    model: Model,
    *,
    add: Model | Sequence[Model] | None = None,
    format: str = "svg",
    **keywords: object,
) -> "Drawing":
    """Draws a model, as `lineart render` does.

    The model is a path, the bytes of a file, or a pair of vertices and triangles, in millimetres
    with z up. `add` is a further one, or a list of them. Keywords are the flags, with `_` for `-`.
    `format` is what it is drawn as now, which matters for flags that only some formats take.
    """
    if {"output", "out_dir"} & keywords.keys():
        raise Error("render() writes no file; call save() on its drawing")
    with _as_error():
        drawing = Drawing(source(model), [source(it) for it in _each(add)], keywords)
    drawing._draw(format)
    return drawing


class Drawing:
    """What `render` returns."""

    def __init__(self, model: Source, added: list[Source], keywords: Mapping[str, object]) -> None:
        self._model, self._added, self._flags = model, added, flags(keywords)
        # Paths among the flags keep their meaning if the caller moves on.
        self._folder = os.getcwd()
        self._drawn: dict[str, bytes] = {}
        self._json: dict[str, Any] | None = None
        self._noted: set[str] = set()

    def save(self, path: FilePath, **keywords: object) -> None:
        """Writes what `-o path` does. Keywords add flags or replace them, for this file alone."""
        if {"add", "output"} & keywords.keys():
            raise Error("save() takes one path, and no model; give add to render()")
        self._run(os.path.join(os.getcwd(), path), keywords, stacklevel=3)

    def to_bytes(self, format: str = "svg") -> bytes:
        """What a file of this format would hold."""
        return self._draw(format)

    @property
    def json(self) -> dict[str, Any]:
        """The whole of the JSON format."""
        self._json = self._json or json.loads(self._draw("json"))
        return self._json

    @property
    def strokes(self) -> list[dict[str, Any]]:
        """As in the JSON format."""
        self._json = self._json or json.loads(self._draw("json"))
        return cast(list[dict[str, Any]], self._json["strokes"])

    def _repr_svg_(self) -> str | None:
        try:
            return self._draw("svg").decode()
        except Error:
            # Its flags suit only another format, as a scale with no page does a DXF.
            return None

    def _draw(self, format: str) -> bytes:
        if format not in self._drawn:
            self._drawn[format] = self._run("-", {"format": format}, stacklevel=4)
        return self._drawn[format]

    def _run(self, output: str, keywords: Mapping[str, object], stacklevel: int) -> bytes:
        """`stacklevel` counts the calls up to the user's, where a note is shown."""
        with _as_error(), stand_ins() as files:
            # Down a pipe, the files that a model names are sought in the caller's folder.
            piped = self._model.path is None
            model = "-" if piped else files.path(self._model)
            paths = {"add": [files.path(it) for it in self._added], "output": output}
            if output != "-":
                files.spare(output, self._folder)
            words = chain(*(self._flags | flags(keywords) | flags(paths)).values())
            done = subprocess.run(
                [program(), "render", *words, "--", model],
                input=self._model.data if piped else b"",
                capture_output=True,
                cwd=self._folder,
                check=False,
            )
        said = files.reworded(done.stderr).replace("standard input: ", f"{NAMELESS}: ")
        if done.returncode != 0:
            raise failure(said, done.returncode)
        for note in notes(said):
            if note not in self._noted:
                self._noted.add(note)
                warnings.warn(note, Note, stacklevel=stacklevel)
        return done.stdout


def _each(add: Model | Sequence[Model] | None) -> Sequence[Model]:
    """A list is several models. So is a tuple of paths, but any other tuple is one mesh."""
    if add is None:
        return []
    are_paths = isinstance(add, tuple) and all(isinstance(it, str | os.PathLike) for it in add)
    return cast(Sequence[Model], add if isinstance(add, list) or are_paths else [add])


@contextmanager
def _as_error() -> Iterator[None]:
    """For a full disk, say, or text that no command line can hold."""
    try:
        yield
    except (OSError, ValueError) as cause:
        raise Error(str(cause)) from cause
