//! `--strict`: a drawing that lacks something of the model is an error, and is not written.

use glam::Vec3;
use serde_json::json;

use crate::cli::support::{Desk, cube_and_camera};
use crate::generator::{Keys, NodeId, Shape};

#[test]
fn each_loss_exits_1_and_leaves_the_old_drawing() {
    let mut dotted = cube_and_camera([0.0; 3]);
    dotted.object("dots", &Shape::cuboid([1.0; 3]));
    dotted.json["meshes"][1]["primitives"][0]["mode"] = json!(0);
    let desk = Desk::with(&dotted);
    for (flags, cause) in [
        ("cube.glb --layers loose", "blank"),
        ("model.glb", "points"),
    ] {
        desk.write("a.svg", "yesterday");
        for output in ["a.svg", "-"] {
            desk.fails(
                &format!("render {flags} --strict -q -o {output}"),
                1,
                &["--strict", cause],
            );
        }
        assert_eq!(desk.read("a.svg"), b"yesterday");
        desk.ok(&format!("render {flags} -o a.svg"))
            .says(&["note", cause]);
    }
}

#[test]
fn other_notes_stay_notes() {
    let desk = Desk::new();
    let flags = "cube.glb --ground --hatch-angle 5 --time 1";
    desk.ok(&format!("render {flags} --strict")).says(&[
        "default sun",
        "--with hatch",
        "no animation",
    ]);
    assert_eq!(desk.svg("cube.svg").text, desk.draw(flags).text);
}

#[test]
fn a_batch_goes_on_and_a_sequence_stops() {
    let desk = Desk::with(&cube_and_camera([0.0, 0.0, 9.0]));
    let line = "render model.glb cube.glb --strict --out-dir out";
    desk.fails(line, 1, &["model.glb: ", "blank", "drew 1 of 2"]);
    assert_eq!(desk.files("out"), ["cube.svg"]);

    let mut leaving = cube_and_camera([0.0; 3]);
    let path = vec![Vec3::ZERO, Vec3::ZERO, Vec3::X * 100.0];
    leaving.animation("leave", 1.0, &[(NodeId(0), Keys::Translation(path))]);
    let desk = Desk::with(&leaving);
    let line = "render model.glb --animate --fps 4 --strict --out-dir out";
    desk.fails(line, 1, &["frame 4", "blank"]);
    assert_eq!(desk.files("out").len(), 3);
}
