"""Gives the program a file for each model, whatever form it came in."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._program import Error
from ._step import is_step, is_step_file, meshed
from ._threemf import IN_PLACE, ThreeMf

FilePath = str | os.PathLike[str]
Model = FilePath | bytes | bytearray | memoryview | tuple[Iterable[Any], Iterable[Any]]

NAMELESS = "model"


@dataclass(frozen=True)
class Source:
    # As the user wrote it.
    path: str | None
    # What the program reads, if not that file.
    data: bytes | None


def source(model: Model) -> Source:
    if isinstance(model, str | os.PathLike):
        # To the program, `-` alone is standard input.
        path = "./-" if os.fspath(model) == "-" else os.fspath(model)
        if os.path.isdir(path):
            raise Error(f"{path}: it is a folder, and a drawing is of one model")
        return Source(path, meshed(Path(path).read_bytes(), path) if is_step_file(path) else None)
    if isinstance(model, bytes | bytearray | memoryview):
        data = bytes(model)
        return Source(None, meshed(data, NAMELESS) if is_step(data) else data)
    try:
        vertices, faces = model
        file = ThreeMf()
        return Source(None, file.pack([(file.mesh(NAMELESS, vertices, faces), IN_PLACE)]))
    except (TypeError, ValueError) as cause:
        raise Error(
            "a model is a path, bytes, or a pair of vertices and faces, with three numbers for "
            f"each vertex and three indices for each face: {cause}"
        ) from cause


class StandIns:
    """Temporary files under the models' own names, which titles and outputs then take."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._paths: dict[Source, str] = {}

    def path(self, source: Source) -> str:
        if source.data is None:
            return source.path or ""
        if source not in self._paths:
            given = Path(source.path or NAMELESS)
            # The program tells namesakes apart by their folders.
            folder = Path(self._folder, str(len(self._paths)), given.parent.name.strip("."))
            folder.mkdir(parents=True)
            (folder / given.name).write_bytes(source.data)
            self._paths[source] = str(folder / given.name)
        return self._paths[source]

    def spare(self, output: str, folder: str) -> None:
        """The program guards the files that it reads, but has not seen those that these replace."""
        for model in self._paths:
            pair = [os.path.join(folder, path) for path in (model.path, output) if path]
            if len(pair) == 2 and all(map(os.path.exists, pair)) and os.path.samefile(*pair):
                raise Error(f"{output} is the model {model.path}; choose another name")

    def reworded(self, said: bytes) -> str:
        text = said.decode(errors="replace")
        for model, path in self._paths.items():
            text = text.replace(path, model.path or NAMELESS)
        return text


@contextmanager
def stand_ins() -> Iterator[StandIns]:
    with TemporaryDirectory(prefix="lineart-") as folder:
        yield StandIns(folder)
