import json
import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import lineart
from step_files import TRIANGLES, corners
from support import SHEET, command, labels, sizes


@pytest.mark.parametrize("format", ["svg", "png", "pdf", "dxf", "json"])
def test_a_saved_file_is_the_commands(format: str) -> None:
    drawing = lineart.render("block.stl", view="top")
    drawing.save(f"ours.{format}")
    command("render", "block.stl", "--view", "top", "-o", f"theirs.{format}")
    theirs = Path(f"theirs.{format}").read_bytes()
    assert Path(f"ours.{format}").read_bytes() == drawing.to_bytes(format) == theirs


@pytest.mark.parametrize(
    ("keywords", "line"),
    [
        ({"ortho": True, "exact": False, "fov": None, "only": []}, "--ortho"),
        ({"orbit": (-30, -1e-7), "zoom": 0.5}, "--orbit -30,-1e-7 --zoom 0.5"),
        ({"eye": np.array([-90, 50, 70]), "ortho": np.True_}, "--eye -90,50,70 --ortho"),
        ({"with_": ["hidden", "hatch"], "sun": [9, 40]}, "--with hidden,hatch --sun 9,40"),
        ({"section": ["x=30", "y"], "up_axis": "y"}, "--section x=30 --section y --up-axis y"),
        ({"section": [(9, 9, 9, -1, 0, 0)]}, "--section 9,9,9,-1,0,0"),
    ],
)
def test_keywords_are_flags(keywords: dict[str, Any], line: str) -> None:
    theirs = json.loads(
        command("render", "block.stl", "--format=json", "-o-", *line.split()).stdout
    )
    assert lineart.render("block.stl", **keywords).strokes == theirs["strokes"]


@pytest.mark.parametrize("text", ["--help", "-o x.svg", "$(id); 'a'"])
def test_text_stays_text(text: str) -> None:
    shutil.copy("block.stl", text)
    assert text in labels(lineart.render(text, title=text, **SHEET))


def test_a_mesh_is_in_millimetres_with_z_up_and_is_called_model() -> None:
    def sheet(model: Any) -> lineart.Drawing:
        return lineart.render(model, size="a4", **SHEET)

    file, points = sheet(Path("block.stl")), corners(40, 20, 10)
    assert sorted(sizes(file)) == ["10", "20", "40"]
    arrays = (np.array(points, np.float32), np.array(TRIANGLES, np.uint32))
    for model in [(points, TRIANGLES), arrays, Path("block.stl").read_bytes()]:
        drawing = sheet(model)
        assert sizes(drawing) == sizes(file)
        assert set(labels(drawing)) - set(labels(file)) == {"model"}


def test_a_notebook_gets_svg() -> None:
    shown = lineart.render("block.stl")._repr_svg_()
    assert shown is not None
    assert shown.encode() == command("render", "block.stl", "-o-").stdout


def test_flags_that_only_one_format_takes() -> None:
    with pytest.raises(lineart.Error, match="scale"):
        lineart.render("block.stl", view="top", scale="1:2")
    drawing = lineart.render("block.stl", view="top", scale="1:2", format="dxf")
    assert drawing._repr_svg_() is None
    drawing.save("half.dxf")
    assert b"AC1015" in Path("half.dxf").read_bytes()


def test_save_takes_flags_and_is_relative_to_where_it_is_called() -> None:
    drawing = lineart.render("block.stl")
    os.mkdir("frames")
    os.chdir("frames")
    drawing.save("f%d.svg", turntable=2)
    assert sorted(os.listdir()) == ["f1.svg", "f2.svg"]


def test_a_keyword_of_save_replaces_that_of_render_for_one_file() -> None:
    drawing = lineart.render("block.stl", ortho=True, with_="hidden")
    drawing.save("plain.svg", ortho=False, with_=None)
    assert Path("plain.svg").read_bytes() == lineart.render("block.stl").to_bytes()
    drawing.save("own.svg")
    assert Path("own.svg").read_bytes() == drawing.to_bytes() != Path("plain.svg").read_bytes()


def test_save_refuses_a_further_model() -> None:
    with pytest.raises(lineart.Error, match="give add to render"):
        lineart.render("block.stl").save("both.svg", add="bracket.step")


def test_a_note_is_one_warning_at_the_callers_line() -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        lineart.render("block.stl", time=1).save("block.pdf")
    [note] = caught
    assert (note.category, note.filename) == (lineart.Note, __file__)
    assert str(note.message).startswith("block.stl: the file has no animation")


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        ("missing.stl", {}, "^missing.stl: "),
        (".", {}, "it is a folder"),
        (b"rubbish", {}, "^model: it is not a glTF"),
        ("block.stl", {"colour": "red"}, "^unexpected argument '--colour'(?!(.|\n)*Usage)"),
        ("block.stl", {"title": "a\0"}, "null byte"),
        ("block.stl", {"output": "a.svg"}, "save"),
        ((corners(1, 1, 1), [(0, 1, 8)]), {}, "^model: .*vert"),
        ((corners(1, 1, 1), [(0, 1, 2, 3)]), {}, "three indices"),
        (None, {}, "a model is a path"),
    ],
)
def test_a_failure_is_an_error(model: Any, keywords: dict[str, Any], message: str) -> None:
    with pytest.raises(lineart.Error, match=message):
        lineart.render(model, **keywords)


@pytest.mark.parametrize("model", ["block.stl", "bracket.step"])
def test_saving_spares_the_model(model: str) -> None:
    before = Path(model).read_bytes()
    os.symlink(model, "link.svg")
    for drawing in [
        lineart.render(model),
        lineart.render((corners(1, 1, 1), TRIANGLES), add=model),
    ]:
        with pytest.raises(lineart.Error, match=r"link\.svg"):
            drawing.save("link.svg")
    assert Path(model).read_bytes() == before


def test_the_program_is_found_in_a_target_folder() -> None:
    shutil.copytree(Path(lineart.__file__).parent, "target/lineart")
    line = [sys.executable, "-S", "-m", "lineart", "--version"]
    without = subprocess.run(line, cwd="target", capture_output=True)
    assert b"was not installed" in without.stderr
    os.mkdir("target/bin")
    os.symlink(Path(sys.executable).with_name("lineart"), "target/bin/lineart")
    assert subprocess.check_output(line, cwd="target") == command("--version").stdout


def test_the_manuals_code_runs() -> None:
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL)), {})
    for line in re.findall(r"^python (-m lineart [^#\n]*)", page, flags=re.MULTILINE):
        subprocess.run([sys.executable, *line.split()], check=True)
    assert {"bracket.pdf", "wedge.dxf", "drawings"} <= set(os.listdir())
