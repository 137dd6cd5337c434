//! Scenes of any size, each hard in its own way. A size is about a count of triangles or objects.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::generator::{Gltf, Node, Shape};

/// A name, the larger of the two sizes to draw, and the scene at a size.
pub type Case = (&'static str, u32, fn(u32) -> Gltf);

pub const ALL: [Case; 11] = [
    ("knot", 1_000_000, knot),
    ("rings", 300, rings),
    ("instances", 30_000, instances),
    ("thin triangles", 200_000, thin_triangles),
    ("fan", 100_000, fan),
    ("huge floor", 1_000_000, huge_floor),
    ("boxes in one place", 1_000, boxes_in_one_place),
    ("nested boxes", 1_000, nested_boxes),
    ("shifted boxes", 1_000, shifted_boxes),
    ("turned boxes", 200, turned_boxes),
    ("close-up", 30_000, close_up),
];

/// Numbers from 0 to 1, the same on every run.
fn random() -> impl FnMut() -> f32 {
    let mut state = 1_u64;
    move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32
    }
}

fn staged(mut file: Gltf, floor: f32, eye: [f32; 3]) -> Gltf {
    file.object("floor", &Shape::floor(floor));
    file.add(
        Node::new("camera")
            .perspective(38.0)
            .look(eye, [0.0, 1.0, 0.0]),
    );
    file.add(Node::new("sun").sun().look([-1.0, 1.3, 0.6], [0.0; 3]));
    file
}

fn on_floor(shape: Shape, floor: f32) -> Gltf {
    let mut file = Gltf::new();
    file.object("model", &shape.without_normals());
    staged(file, floor, [4.0, 5.0, 7.0])
}

fn knot_of(triangles: u32) -> Shape {
    let sides = (triangles / 24).isqrt();
    Shape::knot(1.3, 0.35, 12 * sides, sides).moved([0.0, 1.6, 0.0])
}

fn knot(triangles: u32) -> Gltf {
    on_floor(knot_of(triangles), 12.0)
}

fn huge_floor(triangles: u32) -> Gltf {
    on_floor(knot_of(triangles), triangles as f32)
}

/// Thrown through one another, as densely at every size.
fn rings(count: u32) -> Gltf {
    let (mut file, mut random, side) = (Gltf::new(), random(), (count as f32).sqrt() * 0.6);
    let ring = file.mesh(&Shape::torus(0.8, 0.16, 40, 20).without_normals());
    for _ in 0..count {
        let at = [
            (random() - 0.5) * side,
            0.3 + random() * 3.7,
            (random() - 0.5) * side,
        ];
        file.add(
            Node::new("ring")
                .mesh(ring)
                .at(at)
                .turned([random(), random(), random()], random() * 360.0),
        );
    }
    staged(file, 2.0 * side, [side, 4.0 + side, 1.5 * side])
}

/// Buildings of three storeys, each one standing on the last, and the side of their square.
fn town(count: u32) -> (Gltf, f32) {
    let (mut file, mut random, side) = (Gltf::new(), random(), (count / 3).isqrt());
    let cube = file.mesh(&Shape::block([-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]).without_normals());
    for lot in 0..side * side {
        let [x, z] = [lot % side, lot / side].map(|k| k as f32 - side as f32 / 2.0);
        let (mut base, mut width) = (0.0, 0.55 + 0.3 * random());
        for tallest in [32.0, 12.0, 6.0] {
            let height = (random() * tallest).ceil().max(1.0) / 16.0;
            file.add(
                Node::new("storey")
                    .mesh(cube)
                    .at([x, base, z])
                    .scaled([width, height, width]),
            );
            (base, width) = (base + height, width * 0.7);
        }
    }
    (file, side as f32)
}

fn instances(count: u32) -> Gltf {
    let (file, side) = town(count);
    staged(file, 1.1 * side, [0.55 * side, 0.7 * side, 0.9 * side])
}

fn close_up(count: u32) -> Gltf {
    let (file, side) = town(count);
    staged(file, 1.1 * side, [3.0, 5.0, 4.0])
}

/// A pipe whose every triangle runs its whole length, at a slant to the axes.
fn thin_triangles(triangles: u32) -> Gltf {
    let pipe = Shape::lathe(
        &[
            [0.6, -2.0],
            [0.6, 2.0],
            [0.5, 2.0],
            [0.5, -2.0],
            [0.6, -2.0],
        ],
        triangles / 8,
    );
    on_floor(
        pipe.turned([1.0, 0.0, 0.7], 55.0).moved([0.0, 1.0, 0.0]),
        12.0,
    )
}

/// A cone that stands clear of the floor.
fn fan(triangles: u32) -> Gltf {
    let rim = (0..triangles).map(|k| (k as f32 / triangles as f32 * TAU).sin_cos());
    let rim = rim.map(|(sin, cos)| Vec3::new(2.0 * cos, 0.5, 2.0 * sin));
    let cone = Shape {
        positions: rim.chain([Vec3::Y * 1.5]).collect(),
        triangles: (0..triangles)
            .map(|k| [triangles, (k + 1) % triangles, k])
            .collect(),
        ..Shape::default()
    };
    on_floor(cone, 12.0)
}

fn boxes(count: u32, mut place: impl FnMut(Node, f32) -> Node) -> Gltf {
    let mut file = Gltf::new();
    let cube = file.mesh(&Shape::block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]).without_normals());
    for k in 0..count {
        file.add(place(Node::new("box").mesh(cube), k as f32 / count as f32));
    }
    staged(file, 12.0, [4.0, 5.0, 7.0])
}

fn boxes_in_one_place(count: u32) -> Gltf {
    boxes(count, |node, _| node)
}

fn nested_boxes(count: u32) -> Gltf {
    boxes(count, |node, share| node.scaled([1.0 - share / 2.0; 3]))
}

fn shifted_boxes(count: u32) -> Gltf {
    let mut random = random();
    boxes(count, |node, _| {
        node.at([random(), random(), random()].map(|share| share / 5.0))
    })
}

/// Every one of them shows, and cuts through every other.
fn turned_boxes(count: u32) -> Gltf {
    boxes(count, |node, share| {
        node.at([0.0, share / 100.0, 0.0])
            .turned([0.0, 1.0, 0.0], 90.0 * share)
    })
}
