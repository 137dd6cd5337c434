//! Ordinary files that are easy to draw wrongly without a word.

use serde_json::{Value, json};

use crate::cli::support::{Desk, cube_and_camera};
use crate::generator::{Gltf, Node, Shape};

const LIGHTS: &str = "KHR_lights_punctual";

fn cube() -> Gltf {
    let mut file = Gltf::new();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    file
}

fn drawn(file: &Gltf, flags: &str) -> String {
    let svg = Desk::with(file).draw(&format!("model.glb --size 400x300 {flags}"));
    assert!(svg.length() > 0.0, "{flags}");
    svg.text
}

#[test]
fn what_is_scaled_to_nothing_takes_no_part_in_the_framing() {
    let (ball, far) = (Shape::sphere(1.0, 8), [40.0, -9.0, 3.0]);
    let mut files = [cube(), cube(), cube(), cube()];
    for (file, scale) in files.iter_mut().zip([[0.0; 3], [0.0, 5.0, 0.0]]) {
        let mesh = file.mesh(&ball);
        file.add(Node::new("gone").mesh(mesh).at(far).scaled(scale));
    }
    let mesh = files[2].mesh(&ball);
    let group = files[2].add(Node::new("group").at(far).scaled([0.0; 3]));
    files[2].add(Node::new("gone").mesh(mesh).under(group));
    // This is what a joint that is scaled to nothing leaves of its vertices.
    files[3].object("gone", &ball.without_normals().scaled([0.0; 3]).moved(far));
    for flags in ["--view iso", "--ground --sun -40,50"] {
        let bounds = |file| {
            Desk::with(file)
                .draw(&format!("model.glb {flags}"))
                .bounds()
        };
        let cube = cube();
        let kurbo::Rect { x0, y0, x1, y1 } = bounds(&cube);
        for file in &files {
            let svg = Desk::with(file).draw(&format!("model.glb {flags}"));
            crate::cli::support::assert_bounds(&svg, [x0, y0, x1, y1]);
        }
    }
    let alone = "render model.glb --only gone -o -";
    Desk::with(&files[0]).fails(alone, 1, &["blank", "scaled to nothing"]);
}

#[test]
fn a_light_that_is_off_is_passed_over_unless_it_is_named() {
    let mut file = cube();
    file.add(Node::new("off").sun().look([1.0, 2.0, -1.0], [0.0; 3]));
    file.add(Node::new("on").lamp().at([-3.0, 3.0, 3.0]));
    let by_sun = drawn(&file, "--ground");
    file.json["extensions"][LIGHTS]["lights"][0]["intensity"] = json!(0);
    assert_eq!(
        drawn(&file, "--ground"),
        drawn(&file, "--ground --light on")
    );
    assert_ne!(drawn(&file, "--ground"), by_sun);
    assert_eq!(drawn(&file, "--ground --light off"), by_sun);
}

#[test]
fn nodes_that_share_a_camera_or_a_light_each_have_a_number() {
    let mut apart = cube();
    for (name, x) in [("a", -3.0), ("b", 3.0), ("c", 1.0)] {
        let node = Node::new(name).perspective(40.0).lamp();
        apart.add(node.look([x, 3.0, 4.0], [0.0; 3]));
    }
    let mut shared = apart.clone();
    shared.json["nodes"][2]["camera"] = json!(0);
    shared.json["nodes"][2]["extensions"][LIGHTS]["light"] = json!(0);
    let info = Desk::with(&shared).ok("info model.glb --json").out;
    let info: Value = serde_json::from_str(&info).unwrap();
    for (at, (number, name)) in [(0, "a"), (3, "b"), (2, "c")].into_iter().enumerate() {
        for (list, flag) in [("cameras", "--camera"), ("lights", "--ground --light")] {
            let entry = &info[list][at];
            assert_eq!(
                (&entry["index"], &entry["name"]),
                (&json!(number), &json!(name))
            );
            assert_eq!(
                drawn(&shared, &format!("{flag} {number}")),
                drawn(&apart, &format!("{flag} {name}"))
            );
        }
    }
}

#[test]
fn a_cameras_own_scale_is_ignored() {
    let mut file = cube_and_camera([0.5, 0.25, 0.0]);
    let plain = drawn(&file, "--layers crease,contour");
    for scale in [
        [1, 1, -1],
        [1, -1, 1],
        [-2, 2, -2],
        [-1; 3],
        [0; 3],
        [1, 2, 4],
    ] {
        file.json["nodes"][1]["scale"] = json!(scale);
        assert_eq!(drawn(&file, "--layers crease,contour"), plain, "{scale:?}");
    }
}

#[test]
fn a_camera_in_a_mirrored_scene_still_faces_the_model() {
    let mut file = Gltf::new();
    let root = file.add(Node::new("root").scaled([1.0, 1.0, -1.0]));
    let mesh = file.mesh(&Shape::cuboid([1.0; 3]));
    file.add(Node::new("cube").mesh(mesh).under(root));
    let camera = |name, z| {
        Node::new(name)
            .perspective(40.0)
            .at([0.0, 0.0, z])
            .under(root)
    };
    file.add(camera("mirrored", 5.0));
    file.add(camera("righted", -5.0).scaled([1.0, 1.0, -1.0]));
    let desk = Desk::with(&file);
    let [a, b] = [0, 1].map(|n| desk.draw(&format!("model.glb --camera {n}")).length());
    assert!(a > 0.0 && (a - b).abs() < 0.1);
}

#[test]
fn a_wildcard_stands_for_a_character_of_any_script() {
    let mut file = cube();
    file.object("Tür", &Shape::sphere(2.0, 8));
    for pattern in ["T?r", "T[üö]r"] {
        assert_eq!(
            drawn(&file, &format!("--only {pattern}")),
            drawn(&file, "--only Tür")
        );
    }
}

#[test]
fn a_file_that_needs_a_later_reader_is_refused_with_that_version() {
    let mut file = cube();
    for (needed, refused) in [("2.0", false), ("2.1", true), ("2.10", true), ("3.0", true)] {
        file.json["asset"] = json!({ "version": "2.10", "minVersion": needed });
        let desk = Desk::with(&file);
        if refused {
            desk.fails("render model.glb", 1, &[&format!("glTF {needed},")]);
        } else {
            desk.ok("render model.glb");
        }
    }
}
