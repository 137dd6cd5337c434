import json
import os
import sys
from pathlib import Path

import pytest

import lineart
from step_files import TRIANGLES, Step, bracket, corners
from support import SHEET, command, labels, module, sizes


@pytest.mark.parametrize(("prefix", "mm"), [("MILLI", 1), ("CENTI", 10)])
def test_parts_have_their_names_and_places_in_millimetres(prefix: str, mm: int) -> None:
    Path("part.stp").write_text(bracket(prefix))
    info = json.loads(module("info", "--json", "part.stp").stdout)
    assert (info["units"], info["up_axis"]) == ("mm", "z")
    bounds = {it["name"]: [x / mm for end in it["bounds"] for x in end] for it in info["objects"]}
    assert bounds == {
        "base": pytest.approx([0, 0, 0, 40, 20, 5], abs=1e-4),
        "post & <pin>": pytest.approx([4, 2, 5, 10, 6, 30], abs=1e-4),
    }


def test_turned_and_moved_copies_keep_their_colour_and_a_body_takes_its_holders_name() -> None:
    step = Step("MILLI")
    body = step.block("SOLID", 1, 2, 3, color=(1.0, 0.2, 0.0))
    frames = [step.frame((0, 0, 0), x=(0, 1, 0)), step.frame((5, 0, 0))]
    step.assemble("pair", dict.fromkeys(frames, body))
    info = json.loads(module("info", "--json", "-", piped=step.text().encode()).stdout)
    assert [it["name"] for it in info["objects"]] == ["pair", "pair"]
    bounds = [x for it in info["objects"] for end in it["bounds"] for x in end]
    assert bounds == pytest.approx([-2, 0, 0, 0, 1, 3, 5, 0, 0, 6, 2, 3], abs=1e-4)
    assert "#ff3300" in str(info["materials"])


def test_a_sheet_has_the_sizes_of_the_mesh_and_the_name_of_the_file() -> None:
    os.rename("bracket.step", "my part.step")
    step = lineart.render("my part.step", only="base", **SHEET)
    mesh = lineart.render((corners(40, 20, 5), TRIANGLES), **SHEET)
    assert sizes(step) == sizes(mesh) != []
    assert "my part" in labels(step)


def test_it_joins_a_model_of_another_unit() -> None:
    Path("floor.obj").write_text("v 0 0 0\nv 0.05 0 0\nv 0 0 -0.01\nf 1 2 3\n")
    forms: list[str | list[bytes]] = ["bracket.step", [bracket().encode()]]
    for add in forms:
        drawing = lineart.render("floor.obj", add=add, size="a4", **SHEET)
        assert sorted(map(float, sizes(drawing)[:3])) == [20, 30, 50]


def test_the_module_names_outputs_as_the_program_does() -> None:
    assert module("render", "--ortho", "bracket.step").returncode == 0
    expected = lineart.render("bracket.step", ortho=True).to_bytes()
    assert Path("bracket.svg").read_bytes() == expected
    assert module("render", "--ortho", "-o", "-", "--", "bracket.step").stdout == expected
    assert module("render", "-", "--ortho", piped=bracket().encode()).stdout == expected
    module("render", "bracket.step", "block.stl", "--out-dir", "out", "--format=pdf")
    assert sorted(os.listdir("out")) == ["block.pdf", "bracket.pdf"]


def test_the_module_meshes_added_files_and_leaves_other_values() -> None:
    line = [
        "render",
        "block.stl",
        "--style=drafting",
        "--with=dimension",
        "--views=front",
        "--format=json",
        "-o-",
    ]
    for add in [["--add", "bracket.step"], ["--add=bracket.step"]]:
        drawn = json.loads(module(*line, *add, "--title", "bracket.step").stdout)
        assert {"bracket.step", "30"} <= {it["text"] for it in drawn["labels"]}


@pytest.mark.parametrize("output", ["-o bracket.step", "-qobracket.step", "--output=bracket.step"])
def test_the_module_spares_the_model(output: str) -> None:
    done = module("render", "bracket.step", "--format=svg", *output.split())
    assert (done.returncode, Path("bracket.step").read_text()) == (1, bracket())


def test_messages_name_the_users_file() -> None:
    with pytest.raises(lineart.Error, match=r"^bracket\.step: .*nut"):
        lineart.render("bracket.step", only="nut")
    assert module("info", "bracket.step", "--only=nut").stderr.startswith(b"error: bracket.step: ")
    assert module("render", "bracket.step", "--view=aside").returncode == 2


def test_a_damaged_file_is_an_error() -> None:
    Path("cut.step").write_text(bracket()[:900])
    with pytest.raises(lineart.Error, match=r"^cut\.step: .*damaged"):
        lineart.render("cut.step")
    done = module("render", "cut.step", "-o-")
    assert (done.returncode, done.stdout) == (1, b"")


def test_a_batch_goes_on_past_a_damaged_file() -> None:
    Path("cut.step").write_text(bracket()[:900])
    done = module("render", "cut.step", "bracket.step", "block.stl", "--out-dir", "out")
    assert (done.returncode, sorted(os.listdir("out"))) == (1, ["block.svg", "bracket.svg"])
    assert done.stderr.decode().splitlines() == [
        "error: cut.step: cannot read it as STEP: it is damaged, or holds no shape",
        "error: drew 2 of 3; 1 failed",
    ]


def test_the_preview_says_that_it_reads_none() -> None:
    assert b"preview does not read STEP" in module("preview", "bracket.step", "--no-open").stderr


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(lineart.Error, match=r"pip install 'lineart\[step\]'"):
        lineart.render("bracket.step")
    assert b"pip install 'lineart[step]'" in command("render", "bracket.step").stderr
