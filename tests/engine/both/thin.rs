//! Long, thin triangles, which the engine bounds in a way of their own.

use glam::Vec3;

use super::draw;
use crate::engine::lattice::{assert_encloses_the_light, assert_outlines};
use crate::engine::page::{SCALE, assert_near, assert_same_ink, look_square};
use crate::engine::rays::{Camera, Light, Oracle};
use crate::generator::{Gltf, Shape};

/// Two tubes that cut through each other, at a slant to every axis.
fn tubes() -> [Shape; 2] {
    let tube = Shape::lathe(&[[0.3, -2.0], [0.3, 2.0]], 160).without_normals();
    [
        tube.clone().turned([1.0, 0.0, 0.7], 55.0),
        tube.turned([0.2, 0.3, -1.0], 70.0).moved([0.1, 0.0, 0.2]),
    ]
}

#[test]
fn tubes_hide_cut_and_shade_each_other_as_rays_say() {
    let camera = Camera {
        eye: Vec3::new(2.3, 4.1, 6.7),
        fov: Some(40.0),
    };
    let oracle = Oracle::new(&tubes(), camera, Light::Lamp(Vec3::new(0.9, 1.3, 1.1)));
    assert_outlines(&draw(&oracle.file, "--layers silhouette"), |pixel| {
        oracle.look(pixel).map(|sight| sight.object)
    });
    assert_encloses_the_light(&oracle);
}

#[test]
fn tubes_cut_each_other_alike_as_one_mesh_and_as_two() {
    let cuts = |shapes: &[Shape]| {
        let mut file = Gltf::new();
        shapes
            .iter()
            .for_each(|shape| _ = file.object("tube", shape));
        look_square(&mut file, [2.0, 4.0, 7.0]);
        draw(&file, "--layers intersection --see-through tube")
    };
    assert_same_ink(&cuts(&tubes()), &cuts(&[tubes().into_iter().collect()]));
}

#[test]
fn fans_with_one_hub_cut_each_other_along_two_rays() {
    let cone = Shape::lathe(&[[0.0, 0.0], [1.0, 2.0]], 1500).without_normals();
    let mut file = Gltf::new();
    file.object(
        "cones",
        &[-15.0, 15.0]
            .map(|lean| cone.clone().turned([0.0, 0.0, 1.0], lean))
            .into_iter()
            .collect(),
    );
    look_square(&mut file, [9.0, 0.0, 0.0]);
    let page = draw(&file, "--layers intersection --see-through cones");
    assert_near(page.length(), 2.0 * 5.0_f64.sqrt() * SCALE, 0.5);
}
