//! Lines across which a surface carries on are not drawn, and strokes are whole.

use glam::{Vec3, vec3};

use crate::engine::page::{FRAME, SCALE, assert_near, assert_same_ink, draw, exact, look_square};
use crate::generator::{Gltf, Shape};

const OBLIQUE: [f32; 3] = [3.0, 4.0, 8.0];

fn scene(shapes: &[Shape], from: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    shapes
        .iter()
        .for_each(|shape| _ = file.object("part", shape));
    look_square(&mut file, from);
    file
}

fn panel(from: f32, to: f32, rows: u32) -> Shape {
    let point = |u: f32, v: f32| {
        vec3(
            from + (to - from) * u,
            2.0 * (v - 0.5).sin(),
            2.0 * (v - 0.5).cos(),
        )
    };
    Shape::sheet(point, [1, rows]).without_normals()
}

#[test]
fn patches_that_miss_by_a_hair_are_one_surface_and_a_slot_stays() {
    let whole = draw(&scene(&[panel(-2.0, 2.0, 30)], OBLIQUE), "");
    let parted = |gap| scene(&[panel(-2.0, 0.0, 30).join(panel(gap, 2.0, 41))], OBLIQUE);
    for gap in [0.0, 1e-4, -1e-4, 2e-3] {
        assert_same_ink(&draw(&parted(gap), ""), &whole);
        assert!(draw(&parted(gap), "--seams all").length() > whole.length() + SCALE);
    }
    assert!(draw(&parted(0.03), "").length() > whole.length() + 3.0 * SCALE);
}

#[test]
fn patches_that_meet_at_an_angle_make_a_crease() {
    let wall = Shape::quad([
        [-2.0, -1.0, 0.0],
        [2.0, -1.0, 0.0],
        [2.0, 1.0, 0.0],
        [-2.0, 1.0, 0.0],
    ]);
    let top = Shape::sheet(|u, v| vec3(4.0 * u - 2.0, 1.0001, -2.0 * v), [3, 1]);
    let page = draw(&scene(&[wall.join(top)], [0.0, 5.0, 8.0]), "");
    assert_eq!(
        page.lengths().into_keys().collect::<Vec<_>>(),
        ["crease", "silhouette"]
    );
    assert_near(page.layer("crease").length(), 4.0 * SCALE, 1.0);
}

#[test]
fn a_strip_thinner_than_the_pen_is_no_crack() {
    let wire = Shape::quad([
        [-2.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [2.0, 0.002, 0.0],
        [-2.0, 0.002, 0.0],
    ]);
    assert!(draw(&scene(&[wire], OBLIQUE), "").length() > 3.0 * SCALE);
}

#[test]
fn flush_walls_are_one_within_an_object_and_on_request_between_them() {
    let parts = [
        Shape::block([-2.0, -1.0, 0.0], [0.0, 1.0, 0.5]),
        Shape::block([0.0, -1.0, 0.0], [2.0, 1.0, 0.5]),
    ];
    let whole = draw(
        &scene(&[Shape::block([-2.0, -1.0, 0.0], [2.0, 1.0, 0.5])], OBLIQUE),
        "",
    );
    assert!(draw(&scene(&parts, OBLIQUE), "").length() > whole.length() + SCALE);
    assert_same_ink(&draw(&scene(&parts, OBLIQUE), "--seams none"), &whole);
    let [left, right] = parts;
    assert_same_ink(&draw(&scene(&[left.join(right)], OBLIQUE), ""), &whole);
}

#[test]
fn a_pin_that_fits_its_bore_does_not_cut_through_it() {
    let plate = Shape::lathe(
        &[[1.0, 0.0], [2.5, 0.0], [2.5, 1.0], [1.0, 1.0], [1.0, 0.0]],
        24,
    );
    let pin = Shape::cylinder(1.0, 3.0, 20)
        .turned(Vec3::Y, 7.0)
        .moved([0.0, -1.0, 0.0]);
    let (file, flags) = (
        scene(&[plate, pin], [0.0, 0.0, 9.0]),
        "--layers intersection,hidden",
    );
    let upright = |page: crate::engine::page::Page| {
        page.segments()
            .map(|it| (it.p1.y - it.p0.y).abs())
            .sum::<f64>()
    };
    assert!(upright(exact(&file, flags)) > 10.0 * SCALE);
    assert_near(upright(draw(&file, flags)), 0.0, 1.0);
}

#[test]
fn a_rough_ball_has_one_outline_and_keeps_its_rivet() {
    let mut ball = Shape::sphere(2.5, 220);
    for at in &mut ball.positions {
        *at *= 1.0
            + 0.001 * at.x.hypot(at.z) * ((at.dot(vec3(91.3, 57.7, 133.1)).sin() * 437.5).fract());
    }
    let rivet = Shape::sphere(0.02, 8).moved([0.0, 0.0, 2.51]);
    let file = scene(&[ball.join(rivet)], [0.0, 0.0, 9.0]);
    let page = draw(&file, "");
    let (tidy, rough) = (page.strokes.len(), exact(&file, "").strokes.len());
    assert!(tidy * 10 < rough, "{tidy} of {rough}: {:?}", page.lengths());
    assert_eq!(page.layer("silhouette").strokes.len(), 1);
    assert_near(page.distance(FRAME.center()), 2.0, 0.5);
}

#[test]
fn hidden_lines_are_thinned_only_where_they_crowd() {
    let hidden = |count: u32, pitch: f32| {
        let wire = |k: u32| {
            Shape::polyline(&[
                [k as f32 * pitch - 1.0, -1.0, -1.0 - 0.01 * k as f32],
                [k as f32 * pitch - 1.0, 1.0, -1.0],
            ])
        };
        let shapes: Vec<_> = (0..count)
            .map(wire)
            .chain([Shape::cuboid([5.0, 4.0, 0.1])])
            .collect();
        draw(&scene(&shapes, [0.0, 0.0, 9.0]), "--layers loose,hidden")
            .layer("hidden")
            .strokes
            .len()
    };
    assert_eq!([hidden(2, 0.012), hidden(20, 0.1)], [2, 20]);
    assert!(
        (25..=50).contains(&hidden(100, 0.012)),
        "{}",
        hidden(100, 0.012)
    );
}
