import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from step_files import TRIANGLES, bracket, corners


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Each test runs beside two models, with nothing on PATH, and must leave no temporary file."""
    work, temporary = tmp_path / "work", tmp_path / "temporary"
    work.mkdir()
    temporary.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    points = ["vertex {} {} {}\n".format(*it) for it in corners(40, 20, 10)]
    loops = ("".join(points[it] for it in face) for face in TRIANGLES)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{it}endloop\nendfacet\n" for it in loops)
    Path("block.stl").write_text(f"solid\n{facets}endsolid\n")
    Path("bracket.step").write_text(bracket())
    yield
    assert not list(temporary.iterdir())
