//! Eyes and lamps among the things that they see, and things far from the origin.

use glam::Vec3;
use kurbo::Point;

use super::draw;
use crate::engine::lattice::{assert_encloses_the_light, assert_outlines};
use crate::engine::page::{FRAME, SCALE, assert_near, assert_same_ink, look_square, sun};
use crate::engine::rays::{Camera, Light, Oracle};
use crate::generator::{Gltf, Node, Shape};

/// Two long walls, with a crate between them and one behind each.
fn corridor() -> Vec<Shape> {
    let walls = [-1.25, 1.0].map(|x| Shape::block([x, -1.0, -7.0], [x + 0.25, 2.0, 7.0]));
    let crates = [-4.0, -0.25, 3.0].map(|x| Shape::block([x, -1.0, -3.0], [x + 0.5, 0.0, -2.5]));
    let floor = Shape::floor(18.0).moved([0.0, -1.0, 0.0]);
    walls.into_iter().chain(crates).chain([floor]).collect()
}

#[test]
fn a_wall_that_ends_behind_the_eye_hides_what_lies_beyond_it() {
    for eye in [[0.1, 0.2, 2.0], [-0.3, 0.1, 3.0], [0.0, 0.4, -1.5]] {
        let camera = Camera {
            eye: eye.into(),
            fov: Some(80.0),
        };
        let oracle = Oracle::new(&corridor(), camera, Light::Sun(Vec3::Y));
        assert_outlines(&draw(&oracle.file, "--layers silhouette"), |pixel| {
            oracle.look(pixel).map(|sight| sight.object)
        });
    }
}

#[test]
fn a_wall_that_ends_behind_a_lamp_shades_what_lies_beyond_it() {
    let camera = Camera {
        eye: Vec3::new(5.0, 19.0, 11.0),
        fov: Some(40.0),
    };
    // The second lamp lies in a wall's face, and so on neither side of it.
    for lamp in [[0.05, 0.7, 2.0], [1.0, 0.5, 1.0]] {
        assert_encloses_the_light(&Oracle::new(&corridor(), camera, Light::Lamp(lamp.into())));
    }
}

#[test]
fn a_floor_seen_edge_on_shows_no_shadow() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(6.0));
    file.object("cube", &Shape::block([0.0, 1.0, 0.0], [1.0, 2.0, 1.0]));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    sun(&mut file, [-1.0, 1.0, 1.0]);
    assert_eq!(draw(&file, "--layers shadow").length(), 0.0);
}

/// A plate with a thin lining, and a ball that sinks into both.
fn site(at: Vec3, marker: bool) -> Gltf {
    let mut file = Gltf::new();
    let lining = Shape::block([-1.0, -0.002, -1.0], [1.0, -0.001, 1.0]);
    let plate = Shape::block([-2.0, -0.25, -2.0], [2.0, 0.0, 2.0]).join(lining);
    for (name, shape) in [("plate", plate), ("ball", Shape::sphere(0.75, 24))] {
        let mesh = file.mesh(&shape);
        file.add(Node::new(name).mesh(mesh).at(at));
    }
    if marker {
        file.object("marker", &Shape::block([0.0, -9.0, 0.0], [1.0, -8.0, 1.0]));
    }
    let eye = Vec3::new(3.0, 4.0, 6.0);
    let camera = Node::new("camera").perspective(40.0).look(eye, Vec3::ZERO);
    file.add(camera.at(at + eye));
    sun(&mut file, [-1.0, 1.0, 0.5]);
    file
}

#[test]
fn a_site_at_map_coordinates_draws_as_it_does_at_the_origin() {
    let home = draw(&site(Vec3::ZERO, false), "");
    for marker in [false, true] {
        assert_same_ink(&home, &draw(&site(Vec3::new(5e5, 100.0, 5e6), marker), ""));
    }
}

#[test]
fn light_ends_on_a_tube_in_one_upright_line() {
    for (sides, azimuth) in [(18, -50), (36, -47), (36, -55), (126, -40)] {
        let mut file = Gltf::new();
        file.object("tube", &Shape::lathe(&[[2.0, -2.0], [2.0, 2.0]], sides));
        look_square(&mut file, [0.0, 0.0, 9.0]);
        for shading in ["smooth", "flat"] {
            let flags = format!("--layers light-contour --sun {azimuth},45 --shading {shading}");
            let page = draw(&file, &flags);
            let ink = page.samples(5.0).map(|(point, _)| point);
            let across: Vec<f64> = ink
                .filter(|p| (p.y - 300.0).abs() < 195.0)
                .map(|p| p.x)
                .collect();
            assert!(across.len() > 70, "{sides} sides, {flags}");
            assert!(
                across.iter().all(|x| (x - across[0]).abs() < 0.1),
                "{sides} sides, {flags}"
            );
        }
    }
}

#[test]
fn an_edge_mended_with_a_sliver_is_lit_by_the_face_beyond_it() {
    // A roof and a wall, whose top has a vertex that the roof lacks.
    let roof = [[-2, 0, 0], [2, 0, 0], [0, 0, -2]];
    let wall = [[0, 0, 0], [0, -2, 0]];
    let corners = roof.iter().chain(&wall);
    let shape = Shape {
        positions: corners.map(|p| p.map(|c| c as f32).into()).collect(),
        triangles: vec![[0, 1, 2], [0, 3, 1], [0, 4, 3], [3, 4, 1]],
        ..Shape::default()
    };
    let mut file = Gltf::new();
    file.object("eaves", &shape);
    look_square(&mut file, [0.0, 6.0, 6.0]);
    sun(&mut file, [0.0, 1.0, -1.0]);
    let eaves = |lighting| draw(&file, &format!("--layers crease --lighting {lighting}")).length();
    assert_near(eaves("lit"), 4.0 * SCALE, 0.1);
    assert_eq!(eaves("shaded"), 0.0);
}

#[test]
fn cast_owes_nothing_to_how_far_the_floor_reaches() {
    let area = |floor: f32, joined: bool| {
        let (ball, floor) = (Shape::sphere(1.0, 24).moved(Vec3::Y), Shape::floor(floor));
        let mut file = Gltf::new();
        if joined {
            file.object("both", &ball.join(floor));
        } else {
            file.object("ball", &ball);
            file.object("floor", &floor);
        }
        look_square(&mut file, [0.0, 9.0, 0.0]);
        sun(&mut file, [-1.0, 1.0, 0.0]);
        draw(&file, "--layers cast").area()
    };
    let small = area(16.0, false);
    assert!(small > 2.0 * SCALE * SCALE);
    for joined in [false, true] {
        assert_near(area(2000.0, joined), small, small / 100.0);
    }
}

#[test]
fn a_lamp_lights_nothing_beyond_its_range() {
    let mut file = Gltf::new();
    file.object(
        "floor",
        &Shape::sheet(|u, v| Vec3::new(u - 0.5, 0.0, v - 0.5) * 20.0, [7, 9]),
    );
    // Its shadow would fall across the rim.
    file.object("tile", &Shape::floor(0.5).moved([1.0, 0.75, 0.0]));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    file.add(Node::new("lamp").lamp().range(2.5).at([0.0, 1.5, 0.0]));
    let page = draw(&file, "--lighting enclosed");
    assert_eq!(page.loose_ends(), []);
    let on_rim = |degrees: i32| {
        FRAME.center() + kurbo::Vec2::from_angle(f64::from(degrees).to_radians()) * 2.0 * SCALE
    };
    assert!((16..345).all(|degrees| page.distance(on_rim(degrees)) < 0.06));
    assert!(page.distance(on_rim(0)) > 40.0);
    let ink = draw(&file, "--layers shadow");
    assert!(
        ink.samples(3.0)
            .all(|(p, _)| p.distance(FRAME.center()) < 2.001 * SCALE)
    );
    let shade = draw(&file, "--layers shade");
    assert!(shade.covers(Point::new(400.0, 99.0)) && !shade.covers(Point::new(400.0, 101.0)));
}
