//! Selection by light, smooth shading, and spot lights.

use glam::Vec3;
use kurbo::Point;

use super::{draw, draw_on};
use crate::engine::page::{FRAME, SCALE, assert_near, assert_same_ink, look_square, sun};
use crate::engine::still_life::still_life;
use crate::generator::{Gltf, Node, Shape};

#[test]
fn contour_seen_from_its_dark_face_is_shaded() {
    let mut file = Gltf::new();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    look_square(&mut file, [9.0; 3]);
    // Only the top and two faces that the camera cannot see are lit.
    sun(&mut file, [-1.0, 1.0, -1.0]);
    let unit = SCALE * (2.0_f64 / 3.0).sqrt();
    assert_near(draw(&file, "--lighting lit").length(), 4.0 * unit, 0.1);
    assert_near(draw(&file, "--lighting shaded").length(), 5.0 * unit, 0.1);
}

#[test]
fn light_ends_on_a_smooth_sphere_in_one_calm_stroke() {
    const RADIUS: f32 = 2.5;
    let facet = f64::from(RADIUS) * SCALE * std::f64::consts::TAU / 32.0;
    let mut file = Gltf::new();
    file.object("ball", &Shape::sphere(RADIUS, 32));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    for (azimuth, elevation) in [
        (30.0, 0.0),
        (0.0, 30.0),
        (-40.0, 50.0),
        (75.0, 20.0),
        (-100.0, -35.0),
        (150.0, 0.0),
        (180.0, 30.0),
        (20.0, 85.0_f32),
    ] {
        let page = draw(
            &file,
            &format!("--layers contour,light-contour --sun {azimuth},{elevation}"),
        )
        .layer("light-contour");
        assert_eq!(page.strokes.len(), 1, "{azimuth},{elevation}");
        let points = &page.strokes[0].points;

        let (a, e) = (f32::to_radians(azimuth), elevation.to_radians());
        let (x, y) =
            Vec3::new(a.sin() * e.cos(), e.sin(), a.cos() * e.cos()).any_orthonormal_pair();
        let circle = (0..720)
            .map(|k| (k as f32 / 2.0).to_radians())
            .map(|t| (x * t.cos() + y * t.sin()) * RADIUS);
        let circle: Vec<Point> = circle
            .filter(|p| p.z >= 0.0)
            .map(|p| FRAME.center() + (f64::from(p.x) * SCALE, f64::from(-p.y) * SCALE))
            .collect();
        assert!(
            points
                .iter()
                .all(|point| circle.iter().any(|on| on.distance(*point) < 2.0 * facet))
        );

        let chord = points[0].distance(points[points.len() - 1]);
        let arc = hull_perimeter(points) - chord;
        assert!(
            page.length() < 1.03 * arc,
            "{azimuth},{elevation}: {} against {arc}",
            page.length()
        );
    }
    let sawtooth = draw(
        &file,
        "--layers contour,light-contour --sun -40,50 --shading flat",
    )
    .layer("light-contour");
    assert!(sawtooth.length() > 1.1 * draw(&file, "--layers light-contour --sun -40,50").length());
}

/// By Cauchy's formula: π times the mean width.
fn hull_perimeter(points: &[Point]) -> f64 {
    let width = |degrees: u32| {
        let heights = points.iter().map(|point| {
            point
                .to_vec2()
                .dot(kurbo::Vec2::from_angle(f64::from(degrees).to_radians()))
        });
        heights.clone().fold(f64::MIN, f64::max) - heights.fold(f64::MAX, f64::min)
    };
    (0..180).map(width).sum::<f64>().to_radians()
}

#[test]
fn smooth_shading_leaves_flat_faces_as_they_are() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(6.0).with_flat_normals());
    file.object("prism", &Shape::cylinder(1.0, 1.5, 7).with_flat_normals());
    look_square(&mut file, [5.0, 6.0, 7.0]);
    sun(&mut file, [-1.0, 0.15, 0.3]);
    let [smooth, flat] =
        ["smooth", "flat"].map(|shading| draw(&file, &format!("--with shade --shading {shading}")));
    assert_same_ink(&smooth, &flat);
}

#[test]
fn spot_light_draws_the_ellipse_that_geometry_predicts() {
    let (at, half_angle) = (Vec3::new(-2.0, 3.0, 0.0), 22.0_f32);
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(100.0));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    file.add(Node::new("spot").spot(half_angle).look(at, [0.0; 3]));
    let (tilt, half_angle) = ((2.0_f64 / 3.0).atan(), f64::from(half_angle).to_radians());
    let [near, far] = [tilt - half_angle, tilt + half_angle].map(|angle| 3.0 * angle.tan() - 2.0);
    let major = (far - near) / 2.0;
    let minor = major * (1.0 - (tilt.sin() / half_angle.cos()).powi(2)).sqrt();

    for flags in ["", "--lighting enclosed"] {
        let page = draw(&file, flags);
        assert!(
            page.strokes.len() == 1
                && page.strokes[0].is_closed()
                && page.strokes[0].layer == "shadow"
        );
        for (sin, cos) in (0..360).map(|degrees| f64::from(degrees).to_radians().sin_cos()) {
            let point =
                FRAME.center() + ((near + major + major * cos) * SCALE, minor * sin * SCALE);
            assert_near(page.distance(point), 0.0, 0.06);
        }
    }
    let ellipse = std::f64::consts::PI * major * minor * SCALE * SCALE;
    assert_near(
        draw(&file, "--layers shade").area(),
        FRAME.area() - ellipse,
        50.0,
    );
}

#[test]
fn light_stages_run_only_for_light_layers() {
    let ran = |flags: &str| {
        let log = draw(&still_life(), &format!("--stats {flags}")).log;
        ["light buffer", "shadow cast", "lighting", "camera pass"].map(|stage| log.contains(stage))
    };
    assert_eq!(
        ran("--without light-contour,shadow"),
        [false, false, false, true]
    );
    assert_eq!(ran("--without shadow"), [true, false, false, true]);
    assert_eq!(
        ran("--layers contour --lighting lit"),
        [false, false, true, true]
    );
    assert_eq!(ran("--lighting enclosed"), [true; 4]);
}

#[test]
fn bytes_are_the_same_on_any_number_of_threads() {
    let mut file = still_life();
    file.object(
        "knot",
        &Shape::knot(1.3, 0.45, 400, 40).moved([1.0, 1.5, 1.0]),
    );
    let flags = "--with hidden,hatch,shade,cast,fill --lighting split --hatch-levels 3";
    let [one, two, five] = [1, 2, 5].map(|threads| draw_on(threads, &file, flags).svg);
    assert!(one == two && one == five);
}

#[test]
fn light_does_not_end_on_what_is_see_through() {
    let flags = "--only ball --layers light-contour";
    assert!(draw(&still_life(), flags).length() > 50.0);
    assert_eq!(
        draw(&still_life(), &format!("{flags} --see-through ball")).length(),
        0.0
    );
}

#[test]
fn the_lit_area_does_not_hang_on_how_far_the_floor_reaches() {
    let on_floor = |side: f32| {
        let mut file = Gltf::new();
        file.object("floor", &Shape::floor(side));
        file.object("ball", &Shape::sphere(0.5, 96).moved([0.0, 1.0, 0.0]));
        look_square(&mut file, [0.0, 9.0, 0.0]);
        sun(&mut file, [-1.0, 1.0, 0.3]);
        draw(&file, "--layers contour,shadow --lighting enclosed")
    };
    assert_same_ink(&on_floor(65_536.0), &on_floor(20.0));
}
