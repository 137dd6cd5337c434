//! What follows from the reading of a surface, for a part that comes as STL.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use serde_json::{Value, json};

use super::support::Desk;
use crate::generator::{Gltf, Rim, Shape};
use crate::import::support::{floats, primitive};

fn with_part(part: Shape) -> Desk {
    let desk = Desk::new();
    desk.write("part.stl", part.turned(Vec3::X, 90.0).binary_stl());
    desk
}

fn json(desk: &Desk, line: &str) -> Value {
    serde_json::from_str(&desk.ok(line).out).unwrap()
}

fn drawing(desk: &Desk, flags: &str) -> Value {
    json(desk, &format!("render --format json -o - {}", flags.trim()))
}

/// A cone between two cylinders, with a fillet at the top. No vertex lies on an axis.
fn shaft() -> Shape {
    let profile = [
        (0.0, 0.0, 0.0),
        (10.0, 0.0, 0.0),
        (10.0, 30.0, 0.0),
        (7.0, 38.0, 0.0),
        (7.0, 60.0, 2.0),
        (0.0, 60.0, 0.0),
    ];
    Shape::machined(
        &profile.map(|(r, y, fillet)| Rim::circle(r, y, fillet)),
        4,
        6,
    )
    .turned(Vec3::Y, 7.0)
}

#[test]
fn info_counts_the_faces_by_kind() {
    let info = json(&with_part(shaft()), "info part.stl --json");
    let counts =
        json!({ "plane": 2, "cylinder": 2, "cone": 1, "sphere": 0, "torus": 1, "free_form": 0 });
    assert_eq!(info["objects"][0]["faces"], counts);
}

#[test]
fn a_diameter_has_one_figure_in_every_view_and_at_every_scale() {
    let desk = with_part(shaft());
    for flags in [
        "--views front,top,right",
        "--view iso --scale 1:5",
        "--view iso --faceted",
        "--view iso --exact",
    ] {
        let sheet = drawing(
            &desk,
            &format!("part.stl --with dimension --size a3 {flags}"),
        );
        let mut texts = Vec::from_iter(
            sheet["labels"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["text"].as_str()),
        );
        texts.sort_unstable();
        // A sheet has the neck and its fillets too.
        texts.retain(|it| !matches!(it, Some("R2" | "Ø14")) || !flags.contains("views"));
        assert_eq!(texts, ["60", "Ø20"].map(Some), "{flags}");
    }
}

#[test]
fn faceted_keeps_the_polygon_and_the_shallow_edges() {
    let desk = with_part(shaft());
    let corners = |flag: &str| {
        let top = drawing(
            &desk,
            &format!("part.stl --view top --layers silhouette {flag}"),
        );
        top["strokes"][0]["points"].as_array().unwrap().len()
    };
    assert!(corners("--faceted") == 24 && corners("") >= 72);
    let creases = |flag: &str| {
        let front = drawing(
            &desk,
            &format!("part.stl --view front --layers silhouette,crease {flag}"),
        );
        front["strokes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["layer"] == "crease")
            .count()
    };
    assert_eq!(["", "--faceted", "--exact"].map(creases), [2, 2, 0]);
    let circles = |flag: &str| {
        let line =
            format!("render part.stl --view top --layers silhouette --format dxf -o - {flag}");
        desk.ok(line.trim()).out.matches("\nCIRCLE\n").count()
    };
    assert_eq!(["", "--faceted"].map(circles), [1, 0]);
}

#[test]
fn a_flat_on_a_shaft_is_a_plane_though_its_corners_lie_on_the_cylinder() {
    let mut rod = Shape::cylinder(10.0, 40.0, 48);
    // The corners within 22.5° of the x axis move to the flat's nearer edge, and their facets go.
    let (sine, cosine) = (TAU / 16.0).sin_cos();
    for at in rod
        .positions
        .iter_mut()
        .filter(|at| at.x > 10.0 * cosine - 0.01)
    {
        *at = vec3(10.0 * cosine, at.y, (10.0 * sine).copysign(at.z));
    }
    let faces = &json(&with_part(rod), "info part.stl --json")["objects"][0]["faces"];
    assert_eq!(
        [&faces["plane"], &faces["cylinder"], &faces["free_form"]],
        [3, 1, 0]
    );
}

#[test]
fn a_bevel_stays_whole_on_a_mesh_that_is_bent_out_of_its_shapes() {
    let (part, mut file) = (Shape::rounded_box([1.6, 0.8, 1.1], 0.1, 4), Gltf::new());
    file.object("part", &part);
    let twist = |at: &Vec3| [0.0, 0.05 * at.x * at.z, 0.0];
    let target = floats(&mut file, &Vec::from_iter(part.positions.iter().map(twist)));
    primitive(&mut file)["targets"] = json!([{ "POSITION": target }]);
    let lengths = [0.0, 1.0].map(|weight| {
        file.json["meshes"][0]["weights"] = json!([weight]);
        let desk = Desk::new();
        desk.write("part.glb", file.glb());
        desk.draw("part.glb --view top --scale 1:20 --size a3 --layers bevel")
            .length()
    });
    assert!(
        lengths[0] > 1000.0 && (lengths[1] / lengths[0] - 1.0).abs() < 0.02,
        "{lengths:?}"
    );
}
