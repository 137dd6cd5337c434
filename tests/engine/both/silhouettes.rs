//! Silhouettes, their groups, and seeing through things.

use glam::Vec3;

use super::draw;
use crate::engine::page::{SCALE, assert_near, assert_same_ink, look_square};
use crate::engine::rays::{Camera, Light, Oracle};
use crate::generator::{Gltf, Node, Shape};

#[test]
fn groups_that_cut_into_each_other_each_keep_a_whole_outline() {
    let mut file = Gltf::new();
    let upright = Shape::floor(2.0).turned([1.0, 0.0, 0.0], 90.0);
    file.object("one", &upright.clone().turned([0.0, 1.0, 0.0], 60.0));
    file.object("other", &upright.turned([0.0, 1.0, 0.0], -60.0));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    assert_near(
        draw(&file, "--layers silhouette").length(),
        8.0 * SCALE,
        0.1,
    );
    assert_near(
        draw(&file, "--layers silhouette --silhouette scene").length(),
        6.0 * SCALE,
        0.1,
    );
}

#[test]
fn a_thousand_groups_each_get_one_outline() {
    let (mut file, mut flags) = (Gltf::new(), String::from("--layers silhouette"));
    let tile = file.mesh(&Shape::floor(0.0625));
    // Each group is two tiles side by side, and the groups pave a rectangle of 25 by 40.
    for index in 0..2000 {
        let at = [
            (index % 50) as f32 / 16.0 - 1.5,
            0.0,
            (index / 50) as f32 / 16.0 - 1.25,
        ];
        file.add(
            Node::new(&format!("tile-{}-{}", index / 2, index % 2))
                .mesh(tile)
                .at(at),
        );
    }
    flags.extend((0..1000).map(|group| format!(" --silhouette-group tile-{group}-*")));
    look_square(&mut file, [0.0, 9.0, 0.0]);
    assert_near(
        draw(&file, &flags).length(),
        (26.0 * 40.0 + 41.0 * 50.0) * SCALE / 16.0,
        1.0,
    );
}

#[test]
fn a_heap_keeps_its_lines_when_the_buried_are_left_out() {
    let place = |k: u16| Vec3::new(0.618, 0.755, 0.570).map(|step| (step * f32::from(k)).fract());
    let cubes = (0..120).map(|k| Shape::block(place(k) * 0.5 - 1.2, place(k) * 0.5 + 0.7));
    // Its tip comes out of the heap facing the camera, so no contour of it is seen.
    let spike = Shape::lathe(&[[1.4, 0.0], [0.0, 1.35]], 5)
        .turned([1.0, 0.0, 0.0], 90.0)
        .scaled([0.4, 0.4, 1.0]);
    let shapes: Vec<Shape> = cubes.chain([spike]).collect();
    for eye in [[0.3, 0.2, 7.0], [4.1, 3.3, 5.2]] {
        let camera = Camera {
            eye: eye.into(),
            fov: Some(40.0),
        };
        let oracle = Oracle::new(&shapes, camera, Light::Sun(Vec3::Y));
        let page = draw(&oracle.file, "--layers silhouette,intersection");
        let whole = draw(&oracle.file, "--layers silhouette,intersection,hidden");
        assert_same_ink(&page, &whole.only(|stroke| stroke.layer != "hidden"));
    }
}
