//! Shade, hatching, cast shadows and fills.

use std::collections::BTreeSet;

use glam::Vec3;
use kurbo::Point;

use super::draw;
use crate::engine::page::{FRAME, SCALE, assert_near, look_square, sun};
use crate::engine::still_life::still_life;
use crate::generator::{Gltf, Node, Shape};

const SQUARE: f64 = SCALE * SCALE;

/// From above, with a shadow that falls one unit along x and half a unit along z.
fn cube_on_floor() -> Gltf {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(100.0));
    file.object("cube", &Shape::block([0.0; 3], [1.0; 3]));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [-1.0, 1.0, -0.5]);
    file
}

#[test]
fn cast_has_the_area_that_geometry_predicts_whatever_the_tone_sun() {
    let file = cube_on_floor();
    let page = draw(&file, "--layers cast --shadow-bias 0");
    assert_near(page.area(), 1.5 * SQUARE, 5.0);
    assert_eq!(
        page.svg,
        draw(&file, "--layers cast --shadow-bias 0 --tone-sun 100,20").svg
    );
    assert_near(draw(&file, "--layers shade").area(), 1.5 * SQUARE, 5.0);
}

#[test]
fn shadow_bias_ignores_near_casters() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(100.0));
    file.object(
        "wall",
        &Shape::quad([
            [0.0, 0.0, 0.0],
            [0.0, 2.0, 0.0],
            [0.0, 2.0, 1.0],
            [0.0, 0.0, 1.0],
        ]),
    );
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [-1.0, 1.0, 0.0]);
    let page = draw(
        &file,
        &format!("--layers cast --shadow-bias {}", 0.5 * 2.0_f64.sqrt()),
    );
    assert_near(page.area(), 1.5 * SQUARE, 5.0);
    assert!(!page.covers(Point::new(449.0, 350.0)) && page.covers(Point::new(451.0, 350.0)));
}

#[test]
fn cast_leaves_alone_a_sheet_that_only_faces_away() {
    let mut file = Gltf::new();
    file.object("sheet", &Shape::floor(2.0));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [0.3, -1.0, 0.0]);
    assert_near(draw(&file, "--layers shade").area(), 4.0 * SQUARE, 5.0);
    assert_eq!(draw(&file, "--layers cast").area(), 0.0);
}

#[test]
fn hatch_lines_cross_the_shade_unbroken() {
    let page = draw(
        &cube_on_floor(),
        "--layers hatch --hatch-spacing 5 --hatch-angle 0",
    );
    assert_eq!(page.strokes.len(), 30);
    assert!(page.segments().all(|line| line.p0.y == line.p1.y));
    assert_near(page.length() * 5.0, 1.5 * SQUARE, 30.0);
}

#[test]
fn lighter_hatching_reaches_past_the_shade_and_darker_crosses_it() {
    let file = still_life();
    let shade = draw(&file, "--layers shade").area();
    let page = draw(
        &file,
        "--layers hatch --hatch-spacing 2 --hatch-angle 0 --hatch-levels 2",
    );
    let level = |stroke: &crate::engine::page::Stroke| stroke.points[0].y == stroke.points[1].y;
    assert_near(
        page.only(|stroke| !level(stroke)).length() * 2.0,
        shade,
        shade / 100.0,
    );
    assert!(page.only(level).length() * 2.0 > 1.1 * shade);
}

#[test]
fn shade_on_smooth_surfaces_ends_at_the_enclosed_lines() {
    let file = still_life();
    let (shade, enclosed) = (
        draw(&file, "--layers shade"),
        draw(&file, "--lighting enclosed"),
    );
    let outlines = draw(&file, "--layers silhouette --silhouette scene").and(&enclosed);
    for (point, _) in shade
        .samples(3.0)
        .filter(|&(point, _)| FRAME.inset(-0.1).contains(point))
    {
        assert_near(outlines.distance(point), 0.0, 0.3);
    }
    assert!(
        enclosed
            .layer("light-contour")
            .samples(3.0)
            .all(|(point, _)| shade.distance(point) < 0.3)
    );
}

#[test]
fn fills_cover_the_outline_once_in_their_materials_colours() {
    let mut file = Gltf::new();
    let [red, blue] = [[200, 30, 30], [30, 30, 200]].map(|color| file.material("paint", color));
    file.painted_object("ball", &Shape::sphere(1.5, 32).moved([-0.8, 0.0, 0.0]), red);
    file.painted_object(
        "ring",
        &Shape::torus(1.5, 0.4, 32, 16).moved([0.8, 0.0, 0.0]),
        blue,
    );
    look_square(&mut file, [1.0, 5.0, 7.0]);
    sun(&mut file, [-1.0, 1.0, 0.5]);
    let outline = draw(&file, "--layers silhouette --silhouette scene").area();
    for flags in ["--layers fill", "--layers fill --tone-sun 70,10"] {
        let page = draw(&file, flags);
        let colors: BTreeSet<_> = page
            .strokes
            .iter()
            .map(|stroke| stroke.fill.clone())
            .collect();
        assert_eq!(colors.len(), 6, "three bands of two colours");
        let sum: f64 = colors
            .iter()
            .map(|color| page.only(|stroke| stroke.fill == *color).area())
            .sum();
        assert_near(sum, outline, outline / 1000.0);
        assert_near(page.area(), outline, outline / 1000.0);
    }
}

#[test]
fn areas_close_along_the_near_and_far_planes() {
    // Two dark slopes, side by side, that run from behind the camera to beyond its reach.
    let mut file = Gltf::new();
    let strip = |x: f32| {
        Shape::quad([
            [x, 12.0, -3.0],
            [x + 0.5, 12.0, -3.0],
            [x + 0.5, 0.0, 3.0],
            [x, 0.0, 3.0],
        ])
    };
    file.object(
        "wide",
        &strip(0.0).scaled([4.0, 1.0, 1.0]).moved([-2.1, 0.0, 0.0]),
    );
    file.object("narrow", &strip(0.0));
    file.add(
        Node::new("camera")
            .orthographic(4.0, 3.0)
            .lens("znear", 1.0)
            .lens("zfar", 3.0)
            .look([0.0, 9.0, 0.0], [0.0; 3]),
    );
    sun(&mut file, [0.0, -1.0, 0.0]);
    assert_near(draw(&file, "--layers shade").area(), 2.5 * SQUARE, 5.0);
}

#[test]
fn a_flat_top_stays_lit_up_to_a_bevel_that_lends_it_normals() {
    let mut top = Shape::sheet(|u, v| Vec3::new(3.0 * u - 2.0, 0.0, 1.0 - 2.0 * v), [3, 1]);
    for (position, normal) in top.positions.iter().zip(&mut top.normals) {
        *normal = Vec3::new(position.x.max(0.0), 1.0, 0.0).normalize();
    }
    let mut file = Gltf::new();
    file.object("top", &top);
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [-1.0, 0.3, 0.0]);
    assert_eq!(draw(&file, "--layers shade").area(), 0.0);
}

#[test]
fn a_gradient_does_not_show_the_diagonals_of_quads() {
    let mut strip = Shape::sheet(|u, v| Vec3::new(4.0 * u - 2.0, 0.0, -v), [4, 1]);
    let ramp = |position: &Vec3| Vec3::new(0.5 + position.x / 4.0, 0.1, 0.5 - position.x / 4.0);
    strip.normals = strip.positions.iter().map(ramp).collect();
    let mut file = Gltf::new();
    file.object("strip", &strip);
    let attributes = &mut file.json["meshes"][0]["primitives"][0]["attributes"];
    attributes["COLOR_0"] = attributes
        .as_object_mut()
        .unwrap()
        .remove("NORMAL")
        .unwrap();
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [0.0, 1.0, 0.0]);
    let page = draw(&file, "--layers fill");
    assert!(page.strokes.len() > 1);
    // The bands are traced from samples under a pixel apart.
    assert!(
        page.segments()
            .all(|line| (line.p0.x - line.p1.x).abs() < 1.0 || (line.p0.y - line.p1.y).abs() < 1.0)
    );
}

#[test]
fn fill_paints_the_shadow_on_the_ground_and_no_more_of_it() {
    let mut file = Gltf::new();
    file.object("cube", &Shape::block([0.0; 3], [1.0; 3]));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [-1.0, 1.0, -0.5]);
    assert_near(
        draw(&file, "--layers fill --ground").area(),
        2.5 * SQUARE,
        5.0,
    );
}
