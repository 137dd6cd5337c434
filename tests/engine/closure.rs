//! Shapes close in the drawing that users get: outlines have no loose end, and fills stop at them.

use std::f64::consts::PI;

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;

use crate::engine::bucket::assert_bounds;
use crate::engine::lattice::{assert_outlines, few_cases};
use crate::engine::page::{SCALE, assert_near, assert_same_ink, draw, exact, look_square, sun};
use crate::generator::{Gltf, Shape};

/// From -1 to 1, and the same for the same place.
pub fn noise(at: Vec3, seed: u32) -> f32 {
    let mix = |hash: u32, bits: u32| (hash ^ bits ^ hash >> 15).wrapping_mul(0x9e37_79b9);
    let bits = (at + Vec3::ZERO).to_array().map(f32::to_bits);
    (mix(bits.into_iter().fold(seed, mix), 0) >> 16) as f32 / 32768.0 - 1.0
}

/// Two patches of a pipe that are cut into different facets, and miss by `gap`.
fn cracked_pipe(gap: f32) -> Shape {
    let patch = |from: f32, rows| {
        let point = |u: f32, v: f32| vec3(from + u, (4.0 * v).sin(), (4.0 * v).cos());
        Shape::sheet(point, [1, rows])
    };
    patch(-1.0, 30).join(patch(gap, 41))
}

/// Round things as exporters leave them: coarse, rough, cracked, or with normals astray.
fn things() -> impl Strategy<Value = Shape> {
    let shape = |(kind, sides, flaw, seed): (u8, u32, u8, u32)| {
        let mut shape = match kind {
            0 => Shape::sphere(1.0, sides),
            1 => Shape::torus(0.9, 0.3, sides, 8),
            2 => Shape::cylinder(0.6, 1.5, sides),
            3 => cracked_pipe(0.002),
            _ => Shape::cuboid([1.5, 0.4, 1.0]),
        };
        let jolt = |at: Vec3| Vec3::from([0, 1, 2].map(|k| noise(at, seed ^ k)));
        for (at, normal) in shape.positions.iter_mut().zip(&mut shape.normals) {
            match flaw {
                0 => *at += 0.03 * jolt(*at),
                1 => *normal = (*normal + jolt(*at)).normalize(),
                _ => {}
            }
        }
        if flaw == 2 {
            shape.without_normals()
        } else {
            shape
        }
    };
    let shapes = (0..5_u8, 6..24_u32, 0..5_u8, any::<u32>()).prop_map(shape);
    let place = |(shape, at, turn): (Shape, [f32; 3], [f32; 2])| {
        shape
            .turned(Vec3::X, turn[0])
            .turned(Vec3::Y, turn[1])
            .moved(at)
    };
    (
        shapes,
        [-3.0..3.0_f32, -1.0..1.0, -1.0..1.0],
        [0.0..360.0_f32, 0.0..360.0],
    )
        .prop_map(place)
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn the_default_drawings_shapes_close(
        things in prop::collection::vec(things().no_shrink(), 1..4),
        is_one in any::<bool>(),
        light in [-1.0..1.0_f32, 0.1..1.0, -0.3..1.0],
    ) {
        let mut file = Gltf::new();
        if is_one {
            file.object("all", &things.into_iter().reduce(Shape::join).unwrap());
        } else {
            things.iter().for_each(|shape| _ = file.object("thing", shape));
        }
        look_square(&mut file, [1.0, 3.0, 9.0]);
        sun(&mut file, light);
        let page = draw(&file, "--layers silhouette,shade,fill");
        let (shade, fill) = (page.layer("shade"), page.layer("fill"));
        assert_bounds(&page.layer("silhouette"), |pixel| fill.covers(pixel));
        let is_lit = |pixel| fill.covers(pixel) && !shade.covers(pixel);
        assert_bounds(&draw(&file, "--lighting enclosed"), is_lit);
    }

    /// A CAD program's rounding leaves the walls of a part a hair from edge-on, each its own way.
    #[test]
    fn a_plate_whose_walls_are_nearly_edge_on_has_a_whole_outline(
        cuts in prop::collection::btree_set(-29..30, 0..6),
        rounding in 1e-6..2e-5_f32,
        seed in any::<u32>(),
    ) {
        let xs = [-30].into_iter().chain(cuts).chain([30]);
        let underside: Vec<_> = xs.map(|x| [x as f32 / 10.0, -0.1]).collect();
        let mut plate = Shape::wall(&underside, 0.1, -1.0, 1.0).without_normals();
        plate.positions.iter_mut().for_each(|at| at.y += rounding * noise(*at, seed));
        let mut file = Gltf::new();
        file.object("plate", &plate);
        look_square(&mut file, [0.0, 0.0, 9.0]);
        for page in [draw, exact].map(|draw| draw(&file, "--layers silhouette")) {
            assert_outlines(&page, |it| (it.x - 400.0).abs() < 300.0 && (it.y - 300.0).abs() < 10.0);
            assert_near(page.length(), 12.4 * SCALE, 0.1);
            prop_assert!(page.strokes.len() == 1 && page.strokes[0].is_closed());
        }
    }
}

#[test]
fn a_hairline_crack_lets_no_line_of_light_through() {
    let enclosed = |pipe: Shape| {
        let mut file = Gltf::new();
        file.object("pipe", &pipe.without_normals().moved([0.0, 1.5, 0.0]));
        file.object("floor", &Shape::floor(40.0));
        look_square(&mut file, [2.0, 6.0, 9.0]);
        sun(&mut file, [0.05, 1.0, 0.4]);
        draw(&file, "--lighting enclosed")
    };
    let (tight, cracked) = (enclosed(cracked_pipe(0.0)), enclosed(cracked_pipe(0.003)));
    assert_eq!(cracked.loose_ends(), []);
    assert_near(cracked.length(), tight.length(), 0.02 * tight.length());
}

#[test]
fn normals_that_were_not_turned_with_their_mesh_do_not_turn_the_light() {
    let enclosed = |turn: Quat| {
        let (mut ball, mut file) = (Shape::sphere(2.0, 48), Gltf::new());
        ball.normals.iter_mut().for_each(|it| *it = turn * *it);
        file.object("ball", &ball);
        look_square(&mut file, [0.0, 0.0, 9.0]);
        sun(&mut file, [-1.0, 1.0, 0.5]);
        draw(&file, "--lighting enclosed")
    };
    let astray = Quat::from_rotation_x(90_f32.to_radians());
    assert_same_ink(&enclosed(astray), &enclosed(Quat::IDENTITY));
}

/// Along a bore, the facets of one step cross those of the next by about a tolerance.
#[test]
fn a_hole_whose_rims_cross_by_a_hair_stays_round() {
    for (sides, share) in [(500, 0.2), (600, 0.3), (700, 0.3), (700, 0.5)] {
        let ring = |radius, [low, high]: [f32; 2]| {
            let profile = [
                [0.2, low],
                [radius, low],
                [radius, high],
                [0.2, high],
                [0.2, low],
            ];
            Shape::lathe(&profile, sides)
        };
        let behind = ring(1.5, [-1.0, -0.75]).turned(Vec3::Y, 360.0 * share / sides as f32);
        let steps = ring(2.0, [0.0, 0.5]).join(behind);
        let mut file = Gltf::new();
        file.object("steps", &steps.without_normals().turned(Vec3::X, 90.0));
        look_square(&mut file, [0.0, 0.0, 9.0]);
        for page in [draw, exact].map(|draw| draw(&file, "--layers silhouette")) {
            assert!(page.strokes.len() == 2 && page.strokes.iter().all(|it| it.is_closed()));
            assert_near(page.length(), 4.4 * PI * SCALE, 0.5);
        }
    }
}

/// Two blocks stand one behind the other, and their walls miss being in line by a hair.
#[test]
fn a_cut_does_not_follow_a_slit_between_two_walls() {
    let block =
        |[left, right]: [f32; 2], z: f32| Shape::block([left, -1.0, z], [right, 1.0, z + 1.0]);
    let mut file = Gltf::new();
    file.object(
        "part",
        &block([-1.0, 0.0], 0.0).join(block([1e-4, 1.0], -2.0)),
    );
    look_square(&mut file, [0.0, 0.0, 9.0]);
    for draw in [draw, exact] {
        assert_near(
            draw(&file, "--layers silhouette").length(),
            8.0 * SCALE,
            0.1,
        );
        assert_near(draw(&file, "").length(), 10.0 * SCALE, 0.1);
    }
}

/// CAD programs cut the two rims of a wall into different facets, so its faces lean by a hair.
#[test]
fn a_rod_whose_facets_are_twisted_has_a_round_outline() {
    for (sides, length) in [(150, 4.0), (300, 4.0), (300, 0.5), (500, 2.0)] {
        let mut rod = Shape::cylinder(0.3, length, sides).without_normals();
        for at in rod.positions.iter_mut().filter(|at| at.y < length / 4.0) {
            let turn = (1.0 + 0.9 * noise(*at, 0)) * 3.0 / sides as f32;
            *at = Quat::from_rotation_y(turn) * *at;
        }
        let mut file = Gltf::new();
        file.object("rod", &rod.turned(Vec3::X, 90.0));
        look_square(&mut file, [0.0, 0.0, 9.0]);
        for page in [draw, exact].map(|draw| draw(&file, "--layers silhouette")) {
            assert!(page.strokes.len() == 1 && page.strokes[0].is_closed());
            assert_near(page.length(), 0.6 * PI * SCALE, 0.2);
        }
    }
}

#[test]
fn a_rim_behind_one_that_has_no_ink_is_still_drawn() {
    let mut file = Gltf::new();
    file.object("box", &Shape::block([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0]));
    file.object("lid", &Shape::floor(2.0).moved([0.0, 2.0, 0.0]));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    for layers in ["crease", "contour,crease", "contour,border", "silhouette"] {
        assert_near(
            draw(&file, &format!("--layers {layers}")).length(),
            8.0 * SCALE,
            1.0,
        );
    }
}
