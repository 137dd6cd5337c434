//! Rounded edges, tangent edges, and creases as the modeller made them.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::{Vec3, vec3};
use kurbo::Point;

use crate::engine::page::{Page, SCALE, assert_near, draw, draw_on, look_square};
use crate::generator::{Gltf, Rim, Shape};

const ISO: [f32; 3] = [9.0; 3];
const TOP: [f32; 3] = [0.0, 9.0, 0.0];
const HALF: [f32; 3] = [1.6, 0.8, 1.1];
const CENTRE: Point = Point::new(400.0, 300.0);

fn seen(shape: &Shape, eye: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("part", shape);
    look_square(&mut file, eye);
    file
}

fn on_page(point: Vec3, eye: [f32; 3]) -> Point {
    let back = Vec3::from(eye).normalize();
    let right = Vec3::Y.cross(back).normalize();
    let [x, y] = [right, right.cross(back)].map(|axis| f64::from(point.dot(axis)) * SCALE);
    CENTRE + (x, y)
}

/// The radius in pixels of each stroke, which must be a whole circle about the page's centre.
fn rings(page: &Page) -> Vec<f64> {
    let mut radii = Vec::new();
    for stroke in &page.strokes {
        let radius = stroke.segments().map(|line| line.length()).sum::<f64>() / TAU;
        assert!(stroke.is_closed());
        for point in &stroke.points {
            assert_near(point.distance(CENTRE), radius, 1.0);
        }
        radii.push(radius);
    }
    radii.sort_by(f64::total_cmp);
    radii
}

#[track_caller]
fn assert_rings(page: &Page, expected: &[f64]) {
    let found = rings(page);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (found, expected) in found.iter().zip(expected) {
        assert_near(*found, expected * SCALE, 1.0);
    }
}

/// A plate with a boss, blended into it and rounded at its rim by 0.1.
fn boss() -> Shape {
    let profile = [
        (2.5, 0.0, 0.0),
        (1.5, 0.0, 0.1),
        (1.5, 1.0, 0.1),
        (0.0, 1.0, 0.0),
    ];
    Shape::machined(
        &profile.map(|(r, y, fillet)| Rim::circle(r, y, fillet)),
        4,
        12,
    )
}

/// A drum whose lid has a chamfer of 20°, from radius 1.5 to 2.
fn chamfered_drum() -> Shape {
    let profile = [(2.0, 0.0), (2.0, 1.0), (1.5, 1.182), (0.0, 1.182)];
    Shape::machined(&profile.map(|(r, y)| Rim::circle(r, y, 0.0)), 1, 12)
}

#[test]
fn a_rounded_edge_gets_one_line_along_its_middle_however_it_is_meshed_and_seen() {
    for (steps, radius, eye) in [
        (2, 0.05, ISO),
        (3, 0.1, [5.0, 3.0, 8.0]),
        (8, 0.15, [7.0, 5.0, 4.0]),
    ] {
        let shape = Shape::rounded_box(HALF, radius, steps);
        let corner = Vec3::from(HALF) - radius;
        let edges = Vec3::AXES.map(|axis| {
            let end = corner + (Vec3::ONE - axis) * radius * FRAC_1_SQRT_2 as f32;
            [end, end - 2.0 * corner * axis].map(|end| on_page(end, eye))
        });
        let (bare, flat) = (
            shape.clone().without_normals(),
            shape.clone().with_flat_normals(),
        );
        for shape in [shape, bare, flat] {
            let page = draw(&seen(&shape, eye), "");
            // Only the facets of a coarse corner may be creases.
            let from_corner = |(point, _): (Point, _)| {
                let each = edges.as_flattened().iter().map(|end| end.distance(point));
                each.fold(f64::INFINITY, f64::min)
            };
            let farthest = page
                .layer("crease")
                .samples(1.0)
                .map(from_corner)
                .fold(0.0, f64::max);
            assert!(
                farthest
                    <= if steps == 2 {
                        2.0 * f64::from(radius) * SCALE
                    } else {
                        0.0
                    },
                "{steps}: {farthest}"
            );
            let bevel = page.layer("bevel");
            for ([from, to], step) in edges.iter().flat_map(|ends| (1..8).map(move |k| (ends, k))) {
                let off = bevel.distance(from.lerp(*to, f64::from(step) / 8.0));
                assert!(
                    off <= 1.0,
                    "{steps} steps, {} normals: {off}",
                    shape.normals.len()
                );
            }
            // The rest lies along the edges at the outline, or turns a corner.
            let signs = (0..8)
                .map(|k| Vec3::from([1, 2, 4].map(|bit| if k & bit == 0 { 1.0 } else { -1.0 })));
            let middles = signs.flat_map(|signs| {
                Vec3::AXES.map(|axis| {
                    let end = (corner + (Vec3::ONE - axis) * radius * FRAC_1_SQRT_2 as f32) * signs;
                    [end, end - 2.0 * end * axis].map(|end| on_page(end, eye))
                })
            });
            let middles: Vec<_> = middles
                .map(|[from, to]| kurbo::Line::new(from, to))
                .collect();
            for (point, _) in bevel.samples(4.0) {
                let is_near = |line: &kurbo::Line| {
                    let at_corner = point.distance(line.p0) < 2.0 * f64::from(radius) * SCALE;
                    at_corner
                        || kurbo::ParamCurveNearest::nearest(line, point, 0.0).distance_sq < 1.5
                };
                assert!(middles.iter().any(is_near), "{steps}: {point}");
            }
        }
    }
}

#[test]
fn a_ridge_and_a_valley_are_whole_rings() {
    let bulge = 0.1 * (1.0 - FRAC_1_SQRT_2);
    for shape in [boss(), boss().without_normals()] {
        let page = draw(&seen(&shape, TOP), "--layers bevel");
        assert_rings(&page, &[1.5 - bulge, 1.5 + bulge]);
    }
}

#[test]
fn balls_rods_and_rings_have_no_edge() {
    let rod = |sides| Shape::lathe(&[[0.05, -2.0], [0.05, 2.0]], sides);
    let shapes = [
        Shape::sphere(2.0, 12),
        Shape::sphere(2.0, 64),
        Shape::torus(2.0, 0.6, 24, 12),
        Shape::torus(2.0, 0.04, 48, 8),
        rod(7),
        rod(32),
    ];
    for shape in shapes {
        let page = draw(&seen(&shape, ISO), "--layers contour,crease,bevel,tangent");
        assert_eq!(page.lengths().into_keys().collect::<Vec<_>>(), ["contour"]);
    }
}

#[test]
fn without_bevel_an_edge_past_the_crease_angle_stays_a_crease() {
    let file = seen(
        &Shape::rounded_box(HALF, 0.05, 2).with_averaged_normals(),
        ISO,
    );
    assert!(draw(&file, "--layers crease").length() > 5.0 * SCALE);
}

#[test]
fn a_shallow_chamfer_is_a_crease_unless_the_angle_is_to_decide() {
    let file = seen(&chamfered_drum(), TOP);
    assert_rings(&draw(&file, "").layer("crease"), &[1.5]);
    assert_rings(&draw(&file, "--without bevel").layer("crease"), &[1.5]);
    for flags in ["--exact", "--crease-angle 40", "--crease-angle 30"] {
        let page = draw(&file, flags);
        assert_eq!(
            page.lengths().into_keys().collect::<Vec<_>>(),
            ["silhouette"]
        );
    }
}

#[test]
fn a_crease_that_wavers_about_the_crease_angle_is_one_stroke() {
    let roof = |u: f32, v: f32| {
        let pitch = (21.0 + 4.0 * (v * 14.0).sin()).to_radians();
        vec3(
            3.0 * u - 1.5,
            -(3.0 * u - 1.5).abs() * pitch.tan(),
            4.0 * v - 2.0,
        )
    };
    let roof = Shape::sheet(roof, [20, 40]).with_averaged_normals();
    let page = draw(&seen(&roof, TOP), "--layers crease");
    assert_eq!(page.strokes.len(), 1);
    assert_near(page.length(), 4.0 * SCALE, 1.0);
}

#[test]
fn the_facets_of_a_small_pin_are_no_creases() {
    let pin = Shape::cylinder(0.04, 0.5, 14).scaled([1.0, 1.0, 0.6]);
    let part = Shape::floor(4.0).join(pin).with_flat_normals();
    let page = draw(&seen(&part, [0.0, 0.0, 9.0]), "--layers crease");
    assert!(page.length() < 0.3 * SCALE, "{}", page.length());
}

#[test]
fn flat_shading_marks_no_crease_and_no_tangent_edge() {
    let ball = Shape::sphere(2.0, 24).with_flat_normals();
    let page = draw(&seen(&ball, ISO), "--with tangent");
    assert_eq!(
        page.lengths().into_keys().collect::<Vec<_>>(),
        ["silhouette"]
    );
}

#[test]
fn tangent_edges_part_the_faces_and_not_the_patches_of_one_face() {
    let page = draw(&seen(&boss(), TOP), "--style technical");
    assert_rings(&page.layer("tangent"), &[1.4, 1.6]);
    assert_eq!(page.layer("bevel").length(), 0.0);
}

#[test]
fn covered_bevels_are_dashed_and_covered_tangent_edges_if_the_style_asks() {
    let mut file = seen(&boss(), TOP);
    file.object("cover", &Shape::floor(20.0).moved([0.0, 2.0, 0.0]));
    assert_eq!(rings(&draw(&file, "--layers bevel,hidden")).len(), 2);
    assert_eq!(draw(&file, "--layers tangent,hidden").length(), 0.0);

    let folder = tempfile::tempdir().unwrap();
    let style = folder.path().join("style.toml");
    let text = "layers = ['tangent', 'hidden']\nhidden.tangents = true";
    std::fs::write(&style, text).unwrap();
    let page = draw(&file, &format!("--style {}", style.display()));
    assert_rings(&page.layer("hidden"), &[1.4, 1.5, 1.6]);
}

#[test]
fn exact_draws_these_layers_only_where_they_are_named() {
    let file = seen(&boss(), TOP);
    for (style, layer) in [("ink", "bevel"), ("technical", "tangent")] {
        let count = |flags: &str| {
            let page = draw(&file, &format!("--style {style} {flags}"));
            page.layer(layer).strokes.len()
        };
        assert_eq!([count(""), count("--exact")], [2, 0]);
        assert_eq!(count(&format!("--exact --with {layer}")), 2);
    }
}

#[test]
fn normals_that_are_zero_or_inside_out_still_give_the_lines() {
    for normal in [|_| Vec3::ZERO, |normal: Vec3| -normal] {
        let mut shape = boss();
        shape.normals.iter_mut().for_each(|n| *n = normal(*n));
        let page = draw(&seen(&shape, TOP), "--layers crease,bevel");
        assert_eq!(rings(&page).len(), 2);
    }
}

#[test]
fn a_crumpled_sheet_has_no_bevel() {
    let height = |u: f32, v: f32| (9.0 * u + 2.0 * (7.0 * v).sin()).sin().abs().powf(0.8);
    let sheet = Shape::sheet(
        |u, v| vec3(5.0 * u - 2.5, 0.5 * height(u, v), 2.5 - 5.0 * v),
        [90; 2],
    );
    assert_eq!(draw(&seen(&sheet, TOP), "--layers bevel").length(), 0.0);
}

#[test]
fn many_parts_in_one_mesh_are_read_alike_on_any_number_of_threads() {
    let part = |k: u32| {
        boss()
            .without_normals()
            .moved([5.5 * (k % 4) as f32, 0.0, 5.5 * (k / 4) as f32])
    };
    let mut file = Gltf::new();
    file.object("parts", &(0..16).map(part).collect());
    let one = draw_on(1, &file, "--with tangent");
    assert!(one.layer("bevel").strokes.len() >= 32 && one.layer("tangent").strokes.len() >= 32);
    assert!(one.svg == draw_on(4, &file, "--with tangent").svg);
}
