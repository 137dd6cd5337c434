//! `--add`, and folders of every format.

use serde_json::{Value, json};

use crate::cli::support::Desk;
use crate::generator::{Gltf, Shape};
use crate::import::threemf;

fn objects(desk: &Desk, line: &str, key: &str) -> Value {
    let info: Value = serde_json::from_str(&desk.ok(&format!("info {line} --json")).out).unwrap();
    let each = info["objects"].as_array().unwrap().iter();
    each.map(|it| it[key].clone()).collect()
}

/// A base and a lid, whose solids have one name.
fn parts() -> Desk {
    let desk = Desk::new();
    let solid = |least, most| Shape::block(least, most).text_stl("OpenSCAD_Model");
    desk.write("base.stl", solid([0.0; 3], [60.0, 40.0, 10.0]));
    desk.write("lid.stl", solid([0.0, 0.0, 10.0], [60.0, 40.0, 12.0]));
    desk
}

#[test]
fn each_file_keeps_its_unit_and_its_up_axis() {
    let desk = parts();
    desk.write(
        "post.obj",
        Shape::block([0.0; 3], [0.25, 0.5, 0.125]).obj("Cube"),
    );
    let bounds = objects(&desk, "base.stl --add post.obj", "bounds");
    assert_eq!(bounds[1], json!([[0.0, -125.0, 0.0], [250.0, 0.0, 500.0]]));
    let bounds = objects(
        &desk,
        "base.stl --add post.obj --units in --up-axis z",
        "bounds",
    );
    assert_eq!(bounds[1], json!([[0.0, 0.0, 0.0], [0.25, 0.5, 0.125]]));
}

#[test]
fn objects_are_named_by_their_files_and_still_answer_to_their_own_names() {
    let desk = parts();
    let mut pair = Gltf::new();
    pair.object("Cube", &Shape::cuboid([1.0; 3]));
    pair.object("", &Shape::cuboid([2.0; 3]));
    desk.write("a.glb", pair.glb());
    desk.write("b.glb", pair.glb());
    desk.write("old/lid.stl", desk.read("lid.stl"));
    desk.write("lid.obj", Shape::cuboid([1.0; 3]).obj("top"));
    for (line, names) in [
        ("base.stl --add lid.stl", json!(["base", "lid"])),
        ("base.stl --add lid.stl --only lid", json!(["lid"])),
        ("base.stl --add lid.obj --only OpenSCAD*", json!(["base"])),
        ("lid.stl --add lid.obj", json!(["lid.stl", "lid.obj"])),
        ("lid.stl --add old/lid.stl", json!(["lid", "old/lid"])),
        ("lid.stl --add lid.stl", json!(["lid 1", "lid 2"])),
        ("base.stl --add a.glb", json!(["base", "Cube", "a"])),
        ("a.glb --add b.glb --only b", json!(["b/Cube", "b"])),
        ("a.glb --add b.glb --only Cube", json!(["a/Cube", "b/Cube"])),
    ] {
        assert_eq!(objects(&desk, line, "name"), names, "{line}");
    }
}

#[test]
fn joined_files_are_drawn_as_one_file_of_them_all_would_be() {
    let (desk, mut all) = (Desk::new(), Gltf::new());
    for (index, color) in [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
        .into_iter()
        .enumerate()
    {
        let (mut own, name) = (Gltf::new(), format!("part{index}"));
        let shape = Shape::cuboid([1.0; 3]).moved([2.0 * index as f32, 0.0, 0.0]);
        for file in [&mut own, &mut all] {
            let paint = file.material(&name, color);
            file.painted_object(&name, &shape, paint);
        }
        desk.write(&format!("{name}.glb"), own.glb());
        desk.write(
            &format!("{name}.obj"),
            format!("mtllib a.mtl\nusemtl {name}\n{}", shape.obj(&name)),
        );
    }
    desk.write("all.glb", all.glb());
    desk.write("a.mtl", "newmtl part1\nKd 0 1 0");
    let draw = |files| {
        desk.draw(&format!("{files} --view front --layers fill,silhouette"))
            .text
    };
    assert!(draw("part0.glb --add part1.obj --add part2.glb") == draw("all.glb"));
}

#[test]
fn an_added_file_brings_its_camera_and_its_animation() {
    let desk = parts();
    desk.ok("render base.stl --add orrery.glb --frames 1..2 --size 200x200 --out-dir film");
    assert!(desk.read("film/base-0001.svg") != desk.read("film/base-0002.svg"));
    let cameras = |line| {
        let info: Value = serde_json::from_str(&desk.ok(line).out).unwrap();
        Vec::from_iter(
            info["cameras"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["index"].as_u64().unwrap()),
        )
    };
    let own = cameras("info orrery.glb --json").len() as u64;
    let both = cameras("info orrery.glb --add orrery.glb --json");
    assert!(own > 0 && both == Vec::from_iter(0..2 * own));
}

#[test]
fn an_added_file_is_never_overwritten_and_is_named_in_its_errors_and_notes() {
    let desk = parts();
    desk.write("base.svg", desk.read("lid.stl"));
    desk.write(
        "a.obj",
        format!(
            "mtllib paint.svg\np 1\n{}",
            Shape::cuboid([1.0; 3]).obj("a")
        ),
    );
    desk.write("paint.svg", "newmtl a");
    desk.fails(
        "render base.stl --add base.svg",
        2,
        &["base.svg is an input"],
    );
    desk.fails(
        "render base.stl --add a.obj -o paint.svg",
        2,
        &["is an input"],
    );
    desk.ok("info base.stl --add a.obj")
        .says(&["a: skipped 1 point"]);
    desk.fails(
        "render base.stl --add gone.stl -o -",
        1,
        &["--add gone.stl: cannot read it"],
    );
    desk.fails("render base.stl --add -", 2, &["one file"]);
    desk.fails("render base.stl lid.stl -o a.svg", 2, &["--add"]);
}

#[test]
fn a_folder_means_3mf_and_ply_too() {
    let desk = Desk::new();
    desk.write("in/a.3MF", threemf::packed(threemf::everything(), &[]));
    desk.write("in/b.ply", crate::import::ply::text());
    desk.ok("render in --out-dir all");
    assert_eq!(desk.files("all"), ["a.svg", "b.svg"]);
    desk.ok("render in --inputs 3mf --out-dir some");
    assert_eq!(desk.files("some"), ["a.svg"]);
}
