//! What a scene holds beyond the figures in [`Info`]. The other tests are in `tests/import`.

mod colors;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec3;
use serde_json::{Value, json};

use super::*;
use crate::scene::Lens;

const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", STANDARD.encode(bytes))
}

/// A model with an accessor for each list of floats, in elements of the given width.
fn open(mut document: Value, arrays: &[(usize, &[f32])], colors: bool) -> Model {
    let each = |make: &dyn Fn(usize, usize, &[f32]) -> Value| -> Value {
        let each = arrays.iter().enumerate();
        each.map(|(i, it)| make(i, it.0, it.1)).collect()
    };
    let types = ["SCALAR", "VEC2", "VEC3", "VEC4"];
    document["buffers"] =
        each(&|_, _, values| json!({ "uri": data_uri(bytemuck::cast_slice(values)) }));
    document["bufferViews"] =
        each(&|i, _, values| json!({ "buffer": i, "byteLength": values.len() * 4 }));
    document["accessors"] = each(
        &|i, width, values| json!({ "bufferView": i, "componentType": 5126, "type": types[width - 1], "count": values.len() / width }),
    );
    let options = ImportOptions {
        colors,
        ..Default::default()
    };
    Model::read(document.to_string().as_bytes(), &options).unwrap()
}

fn scene_at(model: &Model, time: Option<f64>) -> Scene {
    let pose = Pose {
        time,
        ..Pose::default()
    };
    model.scene(&pose).unwrap()
}

fn one_mesh(primitives: Value) -> Value {
    json!({ "asset": {}, "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": primitives }] })
}

fn first_mesh(model: &Model) -> Arc<crate::scene::Mesh> {
    scene_at(model, None).objects.remove(0).mesh
}

#[test]
fn strips_fans_and_loops_share_one_list_of_vertices() {
    let primitives = [5, 6, 2].map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode }));
    let model = open(one_mesh(json!(primitives)), &[(3, &[0.0; 12])], false);
    let mesh = first_mesh(&model);
    assert_eq!(mesh.geometry.positions.len(), 4);
    assert_eq!(
        mesh.geometry.triangles,
        [[0, 1, 2], [1, 3, 2], [1, 2, 0], [2, 3, 0]]
    );
    assert_eq!(mesh.geometry.lines, [[0, 1], [1, 2], [2, 3], [3, 0]]);
}

#[test]
fn skipped_triangles_leave_the_materials_in_step() {
    let primitives =
        [0, 1, 2].map(|i| json!({ "attributes": { "POSITION": i % 2 }, "material": i }));
    let mut document = one_mesh(json!(primitives));
    document["materials"] = json!([{}, {}, {}]);
    let model = open(document, &[(3, &CORNERS), (3, &[f32::NAN; 9])], false);
    let geometry = &first_mesh(&model).geometry;
    let parts = geometry.parts.iter();
    let parts: Vec<_> = parts.map(|it| (it.first_triangle, it.material)).collect();
    assert_eq!(parts, [(0, 0), (1, 2)]);
    assert!(geometry.positions.iter().all(|it| it.is_finite()));
}

#[test]
fn rigid_mesh_is_shared_between_instances_and_scenes() {
    let mut document = one_mesh(json!([{ "attributes": { "POSITION": 0 } }]));
    document["nodes"] = json!([
        { "mesh": 0, "children": [1], "translation": [100, 0, 0], "scale": [2, 2, 2] },
        { "mesh": 0, "translation": [3, 4, 0] },
    ]);
    let model = open(document, &[(3, &CORNERS)], false);
    let child = &scene_at(&model, None).objects[1];
    assert!(Arc::ptr_eq(&first_mesh(&model), &child.mesh));
    assert_eq!(child.own_offset, 10.0);
}

#[test]
fn skin_turns_normals() {
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "JOINTS_0": 2, "WEIGHTS_0": 3 });
    let mut document = one_mesh(json!([{ "attributes": attributes }]));
    document["nodes"] =
        json!([{ "mesh": 0, "skin": 0 }, { "rotation": [0, 1, 0, 1], "scale": [2, 3, 4] }]);
    document["skins"] = json!([{ "joints": [1] }]);
    let arrays: [(_, &[_]); _] = [
        (3, &CORNERS),
        (3, &[0.0, 0.0, 1.0].repeat(3)),
        (4, &[0.0; 12]),
        (4, &[0.25; 12]),
    ];
    let mesh = first_mesh(&open(document, &arrays, false));
    assert!(mesh.geometry.normals[2].abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn animated_camera_moves_and_zooms() {
    let zoom = json!({ "KHR_animation_pointer": { "pointer": "/cameras/0/perspective/yfov" } });
    let document = json!({
        "asset": {},
        "nodes": [{ "camera": 0 }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 2, "znear": 0.1 } }],
        "animations": [{
            "samplers": [{ "input": 0, "output": 0 }, { "input": 0, "output": 1 }],
            "channels": [
                { "sampler": 0, "target": { "path": "pointer", "extensions": zoom } },
                { "sampler": 1, "target": { "path": "translation", "node": 0 } },
            ],
        }],
    });
    let model = open(document, &[(1, &[0.0, 1.0]), (3, &CORNERS[..6])], false);
    let scene = scene_at(&model, Some(0.5));
    assert!(matches!(
        scene.cameras[0].lens,
        Lens::Perspective { yfov: 0.5, .. }
    ));
    assert_eq!(scene.nodes[0].to_world.translation.x, 0.5);
}

#[test]
fn lights_have_a_range_and_can_be_animated_off() {
    let lights = json!([
        { "type": "point", "range": 4 },
        { "type": "spot", "range": 2.5, "color": [0, 0, 0] },
        { "type": "point", "range": 0, "intensity": 0 },
        { "type": "directional", "range": 3 },
    ]);
    let pointer = json!({ "pointer": "/extensions/KHR_lights_punctual/lights/0/intensity" });
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": pointer } });
    let nodes =
        [0, 1, 2, 3].map(|i| json!({ "extensions": { "KHR_lights_punctual": { "light": i } } }));
    let document = json!({
        "asset": {},
        "nodes": nodes,
        "extensions": { "KHR_lights_punctual": { "lights": lights } },
        "animations": [{ "samplers": [{ "input": 0, "output": 0 }], "channels": [{ "sampler": 0, "target": target }] }],
    });
    let model = open(document, &[(1, &[0.0, 1.0])], false);
    let lights = |time| scene_at(&model, time).lights;
    let found: Vec<_> = lights(None).iter().map(|it| (it.range, it.is_on)).collect();
    let endless = f64::INFINITY;
    assert_eq!(
        found,
        [(4.0, true), (2.5, false), (endless, false), (endless, true)]
    );
    assert!(!lights(Some(0.0))[0].is_on && lights(Some(0.5))[0].is_on);
}
