//! Small scenes whose lines are worked out on paper.

use super::draw;
use crate::engine::page::{SCALE, assert_near, look_square, sun};
use crate::generator::{Gltf, Node, Shape};

const ISO: [f32; 3] = [9.0; 3];
const FRONT: [f32; 3] = [0.0, 0.0, 9.0];
const TOP: [f32; 3] = [0.0, 9.0, 0.0];

/// The length on the page of a unit along an axis, in an isometric view.
fn iso_unit() -> f64 {
    SCALE * (2.0_f64 / 3.0).sqrt()
}

fn cube_seen_from(eye: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("cube", &Shape::block([0.0; 3], [1.0; 3]));
    look_square(&mut file, eye);
    file
}

#[test]
fn isometric_cube_is_a_closed_hexagon_round_three_creases() {
    let page = draw(&cube_seen_from(ISO), "--with hidden");
    let outline = page.layer("silhouette");
    assert!(outline.strokes.len() == 1 && outline.strokes[0].is_closed());
    assert_eq!(outline.segments().count(), 6);
    assert_near(outline.length(), 6.0 * iso_unit(), 0.1);
    assert_near(page.layer("crease").length(), 3.0 * iso_unit(), 0.1);
    assert_near(page.layer("hidden").length(), 3.0 * iso_unit(), 0.1);
    assert_near(page.length(), 12.0 * iso_unit(), 0.1);
}

#[test]
fn edges_exactly_behind_edges_are_inked_once() {
    let page = draw(&cube_seen_from(FRONT), "--with hidden");
    assert_eq!(page.lengths(), [("silhouette", 4.0 * SCALE)].into());
}

#[test]
fn box_on_floor_keeps_its_bottom_edges() {
    let mut file = cube_seen_from(ISO);
    file.object("floor", &Shape::floor(100.0));
    let page = draw(&file, "--layers contour,crease,intersection");
    assert_near(page.length(), 9.0 * iso_unit(), 0.1);
}

#[test]
fn cube_casts_a_square_under_a_sun_at_45_degrees() {
    let mut file = cube_seen_from(TOP);
    file.object("floor", &Shape::floor(100.0));
    sun(&mut file, [-1.0, 1.0, 0.0]);
    let shadow = draw(&file, "").layer("shadow");
    assert_eq!(shadow.strokes.len(), 1);
    assert_near(shadow.length(), 3.0 * SCALE, 0.1);
    for corner in [
        (500.0, 300.0),
        (600.0, 300.0),
        (600.0, 400.0),
        (500.0, 400.0),
    ] {
        assert_near(shadow.distance(corner.into()), 0.0, 0.01);
    }
}

#[test]
fn shadows_that_overlap_merge_into_one_outline() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(100.0));
    file.object("low", &Shape::floor(1.0).moved([-8.0, 8.0, 0.0]));
    file.object("high", &Shape::floor(1.0).moved([-9.5, 10.0, 0.5]));
    look_square(&mut file, TOP);
    sun(&mut file, [-1.0, 1.0, 0.0]);
    let page = draw(&file, "");
    assert_eq!(page.lengths(), [("shadow", 6.0 * SCALE)].into());
    assert!(page.strokes.len() == 1 && page.strokes[0].is_closed());
}

#[test]
fn bar_through_a_box_is_ringed_where_it_comes_out() {
    let (bar, cube) = (Shape::cuboid([4.0, 0.5, 0.5]), Shape::cuboid([2.0; 3]));
    let (mut apart, mut joined) = (Gltf::new(), Gltf::new());
    apart.object("bar", &bar);
    apart.object("box", &cube);
    joined.object("both", &bar.join(cube));
    for mut file in [apart, joined] {
        look_square(&mut file, ISO);
        let page = draw(&file, "--layers intersection,hidden");
        // The bar hides two sides of the near square, and the box all of the far one.
        assert_near(page.layer("intersection").length(), iso_unit(), 0.1);
        assert_near(page.layer("hidden").length(), 3.0 * iso_unit(), 0.1);
    }
}

#[test]
fn shadow_on_the_far_side_of_a_sheet_does_not_show_through() {
    for (z, shadow) in [(1.0, 4.0 * SCALE), (-1.0, 0.0)] {
        let mut file = Gltf::new();
        let upright = |side: f32| Shape::floor(side).turned([1.0, 0.0, 0.0], 90.0);
        file.object("sheet", &upright(20.0));
        file.object("card", &upright(1.0).moved([-2.0, 0.0, 2.0 * z]));
        look_square(&mut file, FRONT);
        sun(&mut file, [-1.0, 0.0, z]);
        assert_near(draw(&file, "--layers shadow").length(), shadow, 0.1);
    }
}

#[test]
fn seams_between_primitives_draw_only_where_materials_part() {
    let mut file = Gltf::new();
    let [red, blue] = [[200, 0, 0], [0, 0, 200]].map(|color| file.material("paint", color));
    let tiles = [-1.0, 0.0, 1.0].map(|x| Shape::floor(1.0).moved([x, 0.0, 0.0]));
    let mesh = file.painted_mesh(&[(&tiles[0], red), (&tiles[1], red), (&tiles[2], blue)]);
    file.add(Node::new("tiles").mesh(mesh));
    look_square(&mut file, TOP);
    assert_eq!(
        draw(&file, "--without silhouette").lengths(),
        [("border", 8.0 * SCALE), ("material", SCALE)].into()
    );
}

#[test]
fn crease_angles_are_measured_in_the_scene() {
    // A ridge of 8° that is stretched to one of 64°.
    for (height, crease) in [(1.0, 0.0), (9.0, 2.0 * SCALE)] {
        let mut file = Gltf::new();
        let slope = |x: f32| {
            Shape::quad([
                [x, 0.0, -1.0],
                [x, 0.0, 1.0],
                [0.0, 0.07, 1.0],
                [0.0, 0.07, -1.0],
            ])
        };
        let mesh = file.mesh(&slope(-1.0).join(slope(1.0)));
        file.add(Node::new("roof").mesh(mesh).scaled([-1.0, height, 1.0]));
        look_square(&mut file, TOP);
        assert_near(draw(&file, "--layers crease").length(), crease, 0.01);
    }
}
