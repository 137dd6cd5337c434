//! Outlines are round where the normals say so, and nowhere else.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::engine::page::{
    FRAME, Page, SCALE, assert_near, assert_same_ink, draw, draw_on, look_square, sun,
};
use crate::generator::{Gltf, Node, Shape};

const OUTLINES: &str = "--layers silhouette,contour,crease,border,intersection";
const OBLIQUE: [f32; 3] = [3.0, 4.0, 8.0];
const ABOVE: [f32; 3] = [0.0, 9.0, 0.0];

fn scene(shapes: &[Shape], from: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    for shape in shapes {
        file.object("shape", shape);
    }
    look_square(&mut file, from);
    file
}

/// In pixels: how far the ink strays from the nearest of some circles about the page's centre.
fn off_round(page: &Page, radii: &[f64]) -> f64 {
    assert!(page.length() > 100.0, "next to nothing is drawn");
    let off = |(point, _): (kurbo::Point, _)| {
        let each = radii
            .iter()
            .map(|r| (point.distance(FRAME.center()) - r * SCALE).abs());
        each.fold(f64::INFINITY, f64::min)
    };
    page.samples(1.0).map(off).fold(0.0, f64::max)
}

/// How many triangles the scene has once it is rounded, if it is.
fn refined(file: &Gltf) -> Option<usize> {
    let log = draw(file, "--layers border --stats").log;
    let row = log
        .lines()
        .find(|row| row.trim_start().starts_with("reshape"))?;
    let count = row.split_whitespace().rev().nth(1).unwrap();
    Some(count.replace(',', "").parse().unwrap())
}

#[test]
fn a_coarse_ball_is_a_circle_unless_the_drawing_is_exact() {
    let file = scene(&[Shape::sphere(2.5, 16)], OBLIQUE);
    assert_near(off_round(&draw(&file, OUTLINES), &[2.5]), 0.0, 0.7);
    assert!(off_round(&draw(&file, &format!("{OUTLINES} --exact")), &[2.5]) > 4.0);
}

#[test]
fn a_drum_has_a_round_rim_and_flat_lids_however_it_is_shaded() {
    let drum = Shape::cylinder(2.0, 2.0, 12).moved([0.0, -1.0, 0.0]);
    for drum in [drum.clone(), drum.with_averaged_normals()] {
        let [top, side] = [ABOVE, [1.0, 0.0, 9.0]]
            .map(|from| draw(&scene(std::slice::from_ref(&drum), from), OUTLINES));
        assert_near(off_round(&top, &[2.0]), 0.0, 0.4);
        assert_near(side.length(), 12.0 * SCALE, 2.0);
    }
}

#[test]
fn a_hole_grows_round_through_the_slivers_of_its_plate() {
    let plate = [
        [1.5, 0.0],
        [1.52, 0.0],
        [2.5, 0.0],
        [2.5, 0.3],
        [1.52, 0.3],
        [1.5, 0.3],
        [1.5, 0.0],
    ];
    let mut ring = Shape::lathe(&plate, 12);
    // Out of step with the hole, the next ring of vertices leaves only slivers round it.
    for at in ring
        .positions
        .iter_mut()
        .filter(|at| (at.x.hypot(at.z) - 1.52).abs() < 1e-3)
    {
        let turn = if at.y > 0.0 { TAU / 24.0 } else { -TAU / 24.0 };
        *at = glam::Quat::from_rotation_y(turn) * *at * vec3(1.023, 1.0, 1.023);
    }
    let page = draw(&scene(&[ring], ABOVE), OUTLINES);
    assert_near(off_round(&page, &[1.5, 2.5]), 0.0, 0.4);
}

#[test]
fn flat_faces_do_not_swell_with_the_normals_of_their_bevels() {
    let profile = [
        [0.0, -1.0],
        [1.95, -1.0],
        [2.0, -0.95],
        [2.0, 0.95],
        [1.95, 1.0],
        [0.0, 1.0],
    ];
    let file = scene(
        &[Shape::lathe(&profile, 64).with_averaged_normals()],
        [0.0, 0.0, 9.0],
    );
    let [round, exact] =
        ["", "--exact"].map(|flag| draw(&file, &format!("--layers silhouette {flag}")));
    let moved = round.samples(2.0).map(|(point, _)| exact.distance(point));
    assert_near(moved.fold(0.0, f64::max), 0.0, 1.6);
}

#[test]
fn normals_that_are_flat_or_unsound_leave_the_facets() {
    let ball = Shape::sphere(2.5, 16);
    let with = |change: fn(Vec3) -> Vec3| Shape {
        normals: ball.normals.iter().copied().map(change).collect(),
        ..ball.clone()
    };
    let faceted = draw(&scene(&[ball.clone().without_normals()], OBLIQUE), OUTLINES);
    assert!(off_round(&faceted, &[2.5]) > 4.0);
    for shape in [
        ball.clone().with_flat_normals(),
        with(|_| Vec3::ZERO),
        with(|_| Vec3::NAN),
        with(|normal| normal * f32::INFINITY),
        with(|normal| -normal),
    ] {
        assert_same_ink(
            &draw(&scene(&[shape], OBLIQUE), "--layers silhouette"),
            &faceted,
        );
    }
}

#[test]
fn stray_normals_raise_no_spike() {
    for seed in 1..6_u32 {
        let mut ball = Shape::sphere(2.0, 16);
        for (index, normal) in (0_u32..).zip(&mut ball.normals) {
            let noise = |k: u32| ((index * 3 + k) as f32 * 12.9898 * seed as f32).sin();
            *normal = match (index * 7 + seed) % 6 {
                0 => vec3(noise(0), noise(1), noise(2)),
                1 if seed % 2 == 0 => Vec3::NAN,
                _ => *normal,
            };
        }
        let page = draw(&scene(&[ball], OBLIQUE), "--layers silhouette");
        assert_near(off_round(&page, &[2.0]), 0.0, 12.0);
    }
}

#[test]
fn a_drum_that_lies_on_a_facet_stays_on_its_floor() {
    let drum = Shape::cylinder(2.0, 1.0, 12)
        .turned(Vec3::Y, 15.0)
        .turned(Vec3::X, 90.0);
    let height = 2.0 * (TAU / 24.0).cos();
    let floor = Shape::floor(7.0).moved([0.0, -height, 0.0]);
    let page = draw(&scene(&[drum, floor], [0.0, 0.0, 9.0]), OUTLINES);
    let lowest = page
        .samples(1.0)
        .map(|(point, _)| point.y)
        .fold(0.0, f64::max);
    assert_near(lowest, FRAME.center().y + f64::from(height) * SCALE, 0.1);
    assert_near(page.distance(FRAME.center() - (0.0, 2.0 * SCALE)), 0.0, 0.4);
}

#[test]
fn a_label_is_not_swallowed_by_its_bottle() {
    let bottle = Shape::cylinder(2.0, 2.0, 12)
        .turned(Vec3::Y, 15.0)
        .moved([0.0, -1.0, 0.0]);
    let z = 2.0 * (TAU / 24.0).cos() + 0.005;
    let label = Shape::quad([
        [-0.3, -0.5, z],
        [0.3, -0.5, z],
        [0.3, 0.5, z],
        [-0.3, 0.5, z],
    ]);
    let page = draw(&scene(&[bottle, label], [0.0, 0.0, 9.0]), OUTLINES);
    for corner in [(-30.0, -50.0), (30.0, 50.0), (0.0, 50.0), (30.0, 0.0)] {
        assert_near(page.distance(FRAME.center() + corner), 0.0, 0.1);
    }
}

#[test]
fn shade_follows_the_round_outline() {
    let mut file = scene(&[Shape::sphere(2.5, 16)], OBLIQUE);
    sun(&mut file, OBLIQUE.map(|x| -x));
    assert_near(off_round(&draw(&file, "--layers shade"), &[2.5]), 0.0, 0.7);
}

#[test]
fn a_mesh_is_refined_only_as_far_as_the_page_needs() {
    let count = |radius, sides| refined(&scene(&[Shape::sphere(radius, sides)], OBLIQUE));
    assert!(count(2.5, 16).unwrap() > 3 * count(0.4, 16).unwrap());
    assert_eq!([count(0.03, 16), count(2.5, 200)], [None; 2]);
}

#[test]
fn a_crowd_is_refined_within_a_bound_and_alike_on_any_threads() {
    let mut file = Gltf::new();
    let ball = file.mesh(&Shape::sphere(1.0, 8));
    for index in 0..200 {
        file.add(
            Node::new("ball")
                .mesh(ball)
                .at([0.0, 0.0, -3.0 * index as f32]),
        );
    }
    look_square(&mut file, [0.0, 0.0, 9.0]);
    assert!((20_000..=150_000).contains(&refined(&file).unwrap()));

    let file = scene(
        &[Shape::torus(2.0, 0.6, 12, 8), Shape::sphere(1.5, 12)],
        OBLIQUE,
    );
    assert!(draw_on(1, &file, OUTLINES).svg == draw_on(3, &file, OUTLINES).svg);
}
