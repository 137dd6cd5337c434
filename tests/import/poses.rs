//! Animations, skins and morph targets.

use serde_json::json;

use crate::generator::{Gltf, Node};
use crate::import::samples;
use crate::import::support::*;

/// The triangle, with x running through the values from 1 s to 3 s.
fn sliding(interpolation: &str, values: &[f32]) -> Gltf {
    let mut file = triangle();
    let values: Vec<_> = values.iter().map(|&x| [x, 0.0, 0.0]).collect();
    animate(
        &mut file,
        json!({ "node": 0, "path": "translation" }),
        interpolation,
        &[1.0, 3.0],
        &values,
    );
    file
}

#[track_caller]
fn assert_slid(file: &Gltf, time: f64, x: f64) {
    assert_bounds(&posed(file, &at(time)), [x, 0.0, 0.0], [x + 1.0, 1.0, 0.0]);
}

#[test]
fn linear_keys_blend_and_hold_at_both_ends() {
    let file = sliding("LINEAR", &[2.0, 10.0]);
    assert_bounds(&read(&file), [0.0; 3], [1.0, 1.0, 0.0]);
    for (time, x) in [(-1.0, 2.0), (1.5, 4.0), (3.0, 10.0), (99.0, 10.0)] {
        assert_slid(&file, time, x);
    }
}

#[test]
fn step_happens_at_the_time_that_was_typed() {
    let mut file = triangle();
    let values = [[0.0; 3], [7.0, 0.0, 0.0]];
    animate(
        &mut file,
        json!({ "node": 0, "path": "translation" }),
        "STEP",
        &[0.0, 0.1],
        &values,
    );
    assert_slid(&file, 0.099, 0.0);
    assert_slid(&file, 0.1, 7.0);
}

#[test]
fn spline_tangents_are_per_second() {
    // x = (t - 1)³ has the slopes 0 and 12 at its ends.
    let file = sliding("CUBICSPLINE", &[99.0, 0.0, 0.0, 12.0, 8.0, 99.0]);
    assert_slid(&file, 1.5, 0.125);
    assert_slid(&file, 2.0, 1.0);
    // x = 3(t - 1) is a straight line.
    assert_slid(
        &sliding("CUBICSPLINE", &[99.0, 0.0, 3.0, 3.0, 6.0, 99.0]),
        1.5,
        1.5,
    );
}

#[test]
fn rotation_takes_the_short_way_at_an_even_pace() {
    let mut file = triangle();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -half, -half]];
    animate(
        &mut file,
        json!({ "node": 0, "path": "rotation" }),
        "LINEAR",
        &[0.0, 3.0],
        &keys,
    );
    let cos30 = 0.75_f64.sqrt();
    assert_bounds(
        &posed(&file, &at(1.0)),
        [-0.5, 0.0, 0.0],
        [cos30, cos30, 0.0],
    );
}

#[test]
fn time_alone_plays_later_animations_only_of_other_nodes() {
    let mut file = sliding("LINEAR", &[2.0, 2.0]);
    root(&mut file, json!({ "children": [0] }));
    animate(
        &mut file,
        json!({ "node": 0, "path": "scale" }),
        "LINEAR",
        &[9.0],
        &[[5.0; 3]],
    );
    animate(
        &mut file,
        json!({ "node": 1, "path": "translation" }),
        "LINEAR",
        &[4.0],
        &[[1.0, 0.0, 0.0]],
    );
    assert_slid(&file, 0.0, 3.0);

    let mut second = at(0.0);
    second.animation = Some("1".into());
    assert_bounds(&posed(&file, &second), [0.0; 3], [5.0, 5.0, 0.0]);
    open(&file.glb(), |model| {
        let model = model.unwrap();
        assert_eq!(model.duration(&at(0.0)).unwrap(), Some(4.0));
        assert_eq!(model.duration(&second).unwrap(), Some(9.0));
    });
}

#[test]
fn moving_camera_does_not_move_geometry_but_a_joint_does() {
    let mut still = triangle();
    let eye = still.add(Node::new("eye").perspective(40.0));
    animate(
        &mut still,
        json!({ "node": eye.0, "path": "translation" }),
        "LINEAR",
        &[0.0],
        &[[1.0; 3]],
    );
    for (file, moves) in [
        (still, false),
        (samples::skinned(), true),
        (samples::morphed(), true),
    ] {
        open(&file.glb(), |model| {
            assert_eq!(model.unwrap().moves_geometry(&at(0.0)).unwrap(), moves)
        });
    }
}

#[test]
fn pointer_animates_visibility() {
    let mut file = triangle();
    let pointer = json!({ "pointer": "/nodes/0/extensions/KHR_node_visibility/visible" });
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": pointer } });
    animate(&mut file, target, "STEP", &[0.0, 1.0], &[[1.0], [0.0]]);
    assert_eq!(
        [0.5, 1.5].map(|time| posed(&file, &at(time)).triangles),
        [1, 0]
    );
}

#[test]
fn morph_weights_come_from_the_animation_else_the_node_else_the_mesh() {
    let mut file = samples::morphed();
    file.json["meshes"][0]["weights"] = json!([0.25, 0]);
    assert_bounds(&read(&file), [0.0, 0.0, 0.25], [1.0, 1.0, 0.25]);
    file.json["nodes"][0]["weights"] = json!([0, 1]);
    assert_bounds(&read(&file), [0.0; 3], [1.0, 3.0, 0.0]);
    assert_bounds(&posed(&file, &at(0.5)), [0.0, 0.0, 0.5], [1.0, 1.5, 0.5]);
}

#[test]
fn skin_follows_its_joints_and_ignores_its_own_node() {
    let mut file = samples::skinned();
    file.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    assert_bounds(&read(&file), [0.0; 3], [1.0, 1.0, 0.0]);
    assert_bounds(&posed(&file, &at(1.0)), [0.0; 3], [1.0, 3.0, 0.0]);
}

#[test]
fn skin_keeps_its_shape_far_from_the_origin() {
    let mut file = samples::skinned();
    let far = 123_456_789.25;
    file.json["nodes"][1]["translation"] = json!([far, far, 0]);
    assert_bounds(
        &posed(&file, &at(0.1)),
        [far, far, 0.0],
        [far + 1.0, far + 1.2, 0.0],
    );
}

#[test]
fn joint_beyond_the_skin_is_refused() {
    let mut file = samples::skinned();
    file.json["skins"][0]["joints"] = json!([1]);
    assert_file_refused(&file, "joint 1");
}
