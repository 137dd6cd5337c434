//! The `fold` layer, on surfaces whose folds are known.

use glam::Vec3;
use kurbo::Point;

use crate::engine::closure::noise;
use crate::engine::page::{
    FRAME, Page, SCALE, assert_near, draw, draw_on, look_square, styled, sun, weighed,
};
use crate::generator::{Gltf, Shape};

const FRONT: [f32; 3] = [0.0, 0.0, 9.0];

/// Four units square, and gently uneven so that no shape fits it.
fn relief(height: impl Fn(f32, f32) -> f32) -> Shape {
    let place = |u: f32, v: f32| {
        let (x, y) = (4.0 * u - 2.0, 4.0 * v - 2.0);
        Vec3::new(
            x,
            y,
            height(x, y) + 0.03 * (x + 0.4).sin() * (0.8 * y).cos(),
        )
    };
    Shape::sheet(place, [240, 120])
}

fn seen(shape: &Shape, from: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("thing", shape);
    look_square(&mut file, from);
    file
}

fn course(y: f32) -> f32 {
    0.3 * (1.5 * y).sin()
}

/// Along [`course`], with sides of this slope that meet over this width. It dies away towards its ends.
fn valley(slope: f32, width: f32) -> Shape {
    relief(|x, y| {
        let off = x - course(y);
        -slope * (-(off.hypot(width) - width) / 0.3).exp() * 0.3 * (-(y / 1.3).powi(4)).exp()
    })
}

fn folds(file: &Gltf, flags: &str) -> Page {
    draw(file, flags).layer("fold")
}

#[test]
fn a_valley_of_any_breadth_is_one_long_stroke_along_its_floor() {
    for width in [0.01, 0.03, 0.08] {
        let page = folds(&seen(&valley(0.6, width), FRONT), "");
        assert_eq!(page.strokes.len(), 1, "{width}");
        assert!(
            (220.0..400.0).contains(&page.length()),
            "{width}: {}",
            page.length()
        );
        for (point, _) in page.samples(4.0) {
            let at = (point - FRAME.center()) / SCALE;
            assert_near(at.x * SCALE, f64::from(course(-at.y as f32)) * SCALE, 2.5);
        }
    }
}

#[test]
fn a_broad_valley_is_whole_at_any_slant_while_it_deepens() {
    for degrees in [0.0, 20.0, 45.0] {
        let valley = relief(|x, y| {
            let depth = 0.3 * (1.2 + (4.0 * y).sin() * 0.6) * (-(y / 1.3).powi(4)).exp();
            -depth * (-(x.hypot(0.08) - 0.08) / 0.5).exp()
        });
        let page = folds(&seen(&valley.turned(Vec3::Z, degrees), FRONT), "");
        let floor = page.only(|it| {
            it.segments()
                .any(|it| it.p0.distance(FRAME.center()) < 40.0)
        });
        assert!(
            floor.strokes.len() == 1 && floor.length() > 200.0,
            "{degrees}: {}",
            floor.length()
        );
    }
}

#[test]
fn a_fold_swells_where_it_is_deep_and_tapers_to_its_ends() {
    let strokes = weighed(&seen(&valley(0.6, 0.03), FRONT), "--line-width 3", "fold");
    let widths = Vec::from_iter(strokes[0].iter().map(|it| it.1));
    let most = widths.iter().copied().fold(0.0, f64::max);
    assert!(widths[widths.len() / 2] > 0.9 * most, "{widths:?}");
    assert!(
        widths[0].max(widths[widths.len() - 1]) < 0.4 * most,
        "{widths:?}"
    );
}

#[test]
fn detail_brings_out_a_faint_fold() {
    let file = seen(&valley(0.04, 0.03), FRONT);
    assert!(folds(&file, "").strokes.is_empty());
    assert!(
        styled(&file, "[fold]\ndetail = 5", "")
            .layer("fold")
            .length()
            > 150.0
    );
}

#[test]
fn what_turns_evenly_and_what_is_machined_have_no_fold() {
    let egg = Shape::sphere(1.0, 64).scaled([1.5, 2.2, 1.1]);
    let grooved = Shape::lathe(
        &[
            [0.0, -2.0],
            [1.5, -2.0],
            [1.5, -0.1],
            [1.47, 0.0],
            [1.5, 0.1],
            [1.5, 2.0],
            [0.0, 2.0],
        ],
        64,
    );
    for shape in [egg, grooved, Shape::torus(1.5, 0.6, 64, 32)] {
        assert!(folds(&seen(&shape, [1.0, 5.0, 9.0]), "").strokes.is_empty());
    }
}

#[test]
fn folds_obey_the_light_and_exact_has_none() {
    let mut file = seen(&valley(0.6, 0.03), FRONT);
    // Out of the frame, it shades the upper half.
    file.object("eaves", &Shape::block([-3.0, 4.0, 4.0], [3.0, 8.0, 4.1]));
    sun(&mut file, [0.0, 1.0, 1.0]);
    let [lit, shaded] = ["lit", "shaded"].map(|it| folds(&file, &format!("--lighting {it}")));
    let heights =
        |page: &Page| Vec::from_iter(page.samples(4.0).map(|it| it.0.y - FRAME.center().y));
    assert!(lit.length() > 80.0 && heights(&lit).iter().all(|&y| y > -40.0));
    assert!(shaded.length() > 80.0 && heights(&shaded).iter().all(|&y| y < 40.0));
    assert!(folds(&file, "--exact").strokes.is_empty());
}

#[test]
fn the_steep_edges_of_a_rough_scan_are_no_creases() {
    let mut scan = valley(0.6, 0.03).without_normals();
    scan.positions
        .iter_mut()
        .for_each(|it| it.z += 0.005 * noise(*it, 1));
    let file = seen(&scan, FRONT);
    let page = draw(&file, "");
    assert!(draw(&file, "--exact").layer("crease").length() > 500.0);
    assert!(page.layer("crease").strokes.is_empty());
    assert!(page.layer("fold").distance(Point::new(400.0, 300.0)) < 3.0);
}

#[test]
fn a_short_valley_closes_up_to_the_long_ones_at_its_ends() {
    let groove = |off: f32| -0.03 * (-off.abs() / 0.04).exp();
    let rung = |x: f32, y: f32| groove(x) * (-(y / 0.24).powi(8)).exp();
    let ladder = relief(|x, y| groove(y.abs() - 0.3).min(rung(x, y)));
    let page = folds(&seen(&ladder, FRONT), "");
    for y in 270..=330 {
        assert!(page.distance(Point::new(400.0, y.into())) < 1.5, "{y}");
    }
}

#[test]
fn a_coarse_scan_shows_a_fold_that_is_too_faint_for_a_clean_model() {
    let drawn = |roughness: f32| {
        let place = |u: f32, v: f32| {
            let flat = Vec3::new(4.0 * u - 2.0, 4.0 * v - 2.0, 0.0);
            let fold = 0.07 * (flat.x - course(flat.y)).abs()
                + 0.1 * (flat.x + 0.4).sin() * (0.8 * flat.y).cos();
            flat.with_z(fold + roughness * f32::from(flat.y > 1.4) * noise(flat, 1))
        };
        let file = seen(&Shape::sheet(place, [56, 56]).without_normals(), FRONT);
        folds(&file, "").distance(FRAME.center())
    };
    assert!(
        drawn(0.0) > 20.0 && drawn(0.03) < 6.0,
        "{} {}",
        drawn(0.0),
        drawn(0.03)
    );
}

#[test]
fn a_coarse_model_keeps_its_creases() {
    let place = |u: f32, v: f32| Vec3::new(4.0 * u - 2.0, 4.0 * v - 2.0, 0.0);
    let mut crag = Shape::sheet(place, [12, 12]).without_normals();
    crag.positions
        .iter_mut()
        .for_each(|it| it.z += 0.09 * noise(*it, 1));
    let file = seen(&crag, FRONT);
    let [with, without] = ["", "--without fold"].map(|it| draw(&file, it).layer("crease").length());
    assert!(without > 500.0);
    assert_near(with, without, 1.0);
}

#[test]
fn folds_hold_still_through_a_small_turn_and_on_any_threads() {
    let cloth = relief(|x, y| 0.09 * (7.0 * x + 2.0 * (2.0 * y).sin()).sin() * (1.3 * y + x).cos());
    let frames =
        Vec::from_iter((0..4).map(|k| folds(&seen(&cloth, [3.0 + 0.01 * k as f32, 2.0, 9.0]), "")));
    assert!(frames[0].length() > 1500.0);
    for pair in frames.windows(2) {
        let new = pair[1]
            .samples(2.0)
            .filter(|it| pair[0].distance(it.0) > 1.5)
            .count();
        assert!(2.0 * (new as f64) < 0.02 * pair[1].length(), "{new}");
    }
    let file = seen(&cloth, FRONT);
    assert!(draw_on(1, &file, "").svg == draw_on(3, &file, "").svg);
}
