//! Lines that are lighter where they crowd or lie far off, and heavier away from the light.

use kurbo::{Line, ParamCurveNearest, Point};

use crate::engine::page::{assert_near, draw, look_square, styled, sun, weighed};
use crate::generator::{Gltf, Node, Shape};

/// Of the line that passes nearest to a point.
fn width_at(file: &Gltf, layer: &str, [x, y]: [f64; 2]) -> f64 {
    let strokes = weighed(file, "", layer);
    let steps = strokes.iter().flat_map(|it| it.windows(2)).map(|it| {
        let near = Line::new(it[0].0, it[1].0).nearest(Point::new(x, y), 1e-6);
        (near.distance_sq, it[0].1 + near.t * (it[1].1 - it[0].1))
    });
    steps.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

fn ball(light: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("ball", &Shape::sphere(2.0, 64));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    sun(&mut file, light);
    file
}

#[test]
fn an_outline_is_heavier_on_the_shaded_side() {
    let [left, right] = [200.0, 600.0].map(|x| [x, 300.0]);
    for (side, [lit, shaded]) in [(-1.0, [left, right]), (1.0, [right, left])] {
        let file = ball([side, 0.0, 0.3]);
        assert!(width_at(&file, "silhouette", shaded) > 1.5 * width_at(&file, "silhouette", lit));
    }
}

#[test]
fn an_edge_that_would_fill_a_spoke_is_left_out_unless_lines_are_even() {
    let creases = |side: f32, flags: &str| {
        let mut file = Gltf::new();
        file.object("rod", &Shape::cuboid([side, 4.0, side]));
        look_square(&mut file, [6.0, 0.0, 6.0]);
        draw(&file, flags).layer("crease").length()
    };
    assert!(creases(0.012, "") == 0.0 && creases(0.06, "") > 390.0);
    assert!(creases(0.012, "--style technical") > 390.0);
}

#[test]
fn a_small_key_beside_a_long_edge_keeps_its_outline() {
    let mut file = Gltf::new();
    file.object("plate", &Shape::block([-3.0, -2.0, -1.0], [3.0, 2.0, 0.0]));
    file.object("key", &Shape::block([0.0, 1.955, 0.0], [0.2, 1.985, 0.1]));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    assert!(draw(&file, "").distance(Point::new(410.0, 104.5)) < 0.5);
}

#[test]
fn a_page_narrower_than_any_blur_is_drawn() {
    for style in ["ink", "manga", "stipple"] {
        let flags = format!("--style {style} --orbit 30,20 --size 3x4000");
        assert!(!draw(&ball([1.0, 0.0, 0.0]), &flags).strokes.is_empty());
    }
}

#[test]
fn only_ink_has_a_grey_edge_to_its_shade() {
    let is_grey = |style: &str| {
        let flags = format!("--style {style} --layers light-contour");
        let svg = draw(&ball([1.0, 0.0, 0.0]), &flags).svg;
        svg.contains("#7f7f81") || svg.contains("opacity")
    };
    assert!(is_grey("ink"));
    assert!(
        !["technical", "plotter", "engraving", "stipple", "manga"]
            .into_iter()
            .any(is_grey)
    );
}

#[test]
fn the_horizon_of_a_floor_is_light() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(400.0));
    file.object("box", &Shape::block([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0]));
    file.add(
        Node::new("camera")
            .perspective(40.0)
            .look([0.0, 2.0, 7.0], [0.0, 2.0, 0.0]),
    );
    let [horizon, near] =
        [[100.0, 308.0], [400.0, 575.0]].map(|at| width_at(&file, "silhouette", at));
    assert!(horizon < 0.5 * near, "{horizon} and {near}");
}

#[test]
fn crowded_lines_are_lighter_than_a_lone_one() {
    let wire = |x: f32| Shape::polyline(&[[x, -2.0, 0.0], [x, 2.0, 0.0]]);
    let mut file = Gltf::new();
    file.object(
        "wires",
        &(0..40)
            .map(|k| wire(0.025 * k as f32))
            .fold(wire(-2.0), Shape::join),
    );
    look_square(&mut file, [0.0, 0.0, 9.0]);
    let [lone, crowded] = [200.0, 450.0].map(|x| width_at(&file, "loose", [x, 300.0]));
    assert!(crowded < 0.7 * lone, "{crowded} and {lone}");
}

#[test]
fn a_line_that_swells_is_still_one_whole_path() {
    let page = draw(&ball([-1.0, 0.0, 0.3]), "--line-width 3");
    let outline = page.layer("silhouette");
    assert!(outline.strokes.len() == 1 && outline.strokes[0].is_closed());
    assert_near(outline.length(), 400.0 * std::f64::consts::PI, 2.0);
    assert!(page.svg.contains("<polygon"));
}

#[test]
fn lines_are_even_for_pens_and_draughtsmen_and_if_asked() {
    let file = ball([-1.0, 0.0, 0.3]);
    let asked = [
        "--exact",
        "--pen-width 1",
        "--style plotter",
        "--style technical",
    ];
    let pages = asked.map(|it| draw(&file, it));
    for page in pages
        .iter()
        .chain([&styled(&file, "[lines]\nweight = 0", "")])
    {
        let outline = page.layer("silhouette").strokes;
        assert!(outline.len() == 1 && !page.svg.contains("<polygon"));
    }
}
