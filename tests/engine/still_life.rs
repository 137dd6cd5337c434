//! A scene with something of everything.

use crate::engine::page::sun;
use crate::generator::{Gltf, Node, Shape};

/// Hard and smooth things that rest on, pierce and shade one another.
pub fn still_life() -> Gltf {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(9.0));
    file.object("crate", &Shape::block([0.5, 0.0, -1.5], [2.0, 1.5, 0.0]));
    file.object("ball", &Shape::sphere(0.8, 32).moved([-0.4, 0.8, 1.0]));
    file.object(
        "ring",
        &Shape::torus(1.0, 0.3, 40, 20)
            .turned([1.0, 0.0, 0.3], 70.0)
            .moved([-1.5, 1.2, -0.8]),
    );
    file.object(
        "rod",
        &Shape::cylinder(0.15, 3.5, 16)
            .turned([0.2, 0.0, 1.0], -65.0)
            .moved([-1.0, 0.2, -0.5]),
    );
    file.add(
        Node::new("camera")
            .perspective(35.0)
            .look([3.0, 4.5, 8.0], [0.0, 0.6, 0.0]),
    );
    sun(&mut file, [-1.0, 1.0, 0.5]);
    file
}
