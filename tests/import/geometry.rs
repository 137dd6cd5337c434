//! Every form that geometry takes.

use lineart::Pose;
use serde_json::json;

use crate::generator::{Gltf, Node, Shape};
use crate::import::samples;
use crate::import::support::*;

#[test]
fn compressed_squares_match_the_plain_one() {
    let meshopt = [
        ("EXT_meshopt_compression", 0),
        ("KHR_meshopt_compression", 1),
    ];
    let meshopt = meshopt.map(|(name, version)| samples::meshopt(name, version));
    for file in meshopt.into_iter().chain([samples::draco()]) {
        let info = read(&file);
        assert_eq!(info.triangles, 2);
        assert_bounds(&info, [0.0; 3], [2.0, 3.0, 0.5]);
    }
}

#[test]
fn damaged_compressed_data_is_named() {
    for (mut file, format) in [
        (samples::draco(), "Draco"),
        (samples::meshopt("EXT_meshopt_compression", 0), "meshopt"),
    ] {
        file.buffer[0] = 0;
        assert_file_refused(&file, format);
    }
}

#[test]
fn sparse_values_replace_the_base() {
    assert_bounds(&read(&samples::sparse()), [0.0; 3], [1.0, 5.0, 1.0]);
}

#[test]
fn sparse_accessor_without_a_view_starts_from_zeros() {
    let mut file = samples::sparse();
    file.json["accessors"][0]
        .as_object_mut()
        .unwrap()
        .remove("bufferView");
    assert_bounds(&read(&file), [0.0; 3], [0.0, 5.0, 1.0]);
}

#[test]
fn quantized_interleaved_positions_are_scaled_only_when_normalized() {
    let mut file = Gltf::new();
    let rows = [[-128_i8, 0, 0, 99], [127, 0, 0, 99], [0, 127, 0, 99]];
    accessor(&mut file, BYTE, &rows);
    file.json["accessors"][0]["type"] = json!("VEC3");
    file.json["bufferViews"][0]["byteStride"] = json!(4);
    place(&mut file, json!([{ "attributes": { "POSITION": 0 } }]));
    assert_bounds(&read(&file), [-128.0, 0.0, 0.0], [127.0, 127.0, 0.0]);
    file.json["accessors"][0]["normalized"] = json!(true);
    assert_bounds(&read(&file), [-1.0, 0.0, 0.0], [1.0, 1.0, 0.0]);
}

#[test]
fn each_mode_makes_its_own_number_of_triangles_and_lines() {
    let mut file = mesh_of(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|x| [x, x * x, 0.0]));
    let expected = [(0, 0), (0, 3), (0, 7), (0, 6), (2, 0), (5, 0), (5, 0)];
    for (mode, expected) in expected.into_iter().enumerate() {
        primitive(&mut file)["mode"] = json!(mode);
        let info = read(&file);
        assert_eq!((info.triangles, info.lines), expected, "mode {mode}");
        assert_eq!(
            info.notes.iter().any(|note| note.contains("7 points")),
            mode == 0
        );
    }
}

#[test]
fn mesh_takes_only_its_own_vertices_from_a_long_shared_list() {
    let positions: Vec<_> = (0..60_000)
        .map(|i| [i as f32, (i % 7) as f32, 0.0])
        .collect();
    let mut file = mesh_of(&positions);
    assert_bounds(&read(&file), [0.0; 3], [59_999.0, 6.0, 0.0]);
    primitive(&mut file)["indices"] = json!(accessor(
        &mut file,
        UNSIGNED_SHORT,
        &[[50_002_u16], [15], [17]]
    ));
    assert_bounds(&read(&file), [15.0, 1.0, 0.0], [50_002.0, 3.0, 0.0]);
}

#[test]
fn triangles_that_are_not_finite_are_skipped_with_a_note() {
    let mut positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].repeat(3);
    positions[0] = [f32::NAN, 9.0, 9.0];
    positions[8] = [9.0, f32::INFINITY, 9.0];
    let info = read(&mesh_of(&positions));
    assert_eq!(info.triangles, 1);
    assert_bounds(&info, [0.0; 3], [1.0, 1.0, 0.0]);
    assert!(info.notes[0].contains("2 triangles"), "{:?}", info.notes);
}

#[test]
fn instances_lie_within_their_node() {
    let mut file = samples::instanced();
    file.json["nodes"][0]["scale"] = json!([3, 1, 1]);
    let info = read(&file);
    assert_eq!((info.triangles, info.objects[0].instances), (2, 2));
    assert_bounds(&info, [0.0; 3], [30.0, 2.0, 0.0]);
}

#[test]
fn hidden_node_hides_its_meshes_and_lights_but_not_its_cameras() {
    let mut file = triangle();
    let group = file.add(Node::new("group"));
    let cube = file.mesh(&Shape::cuboid([1.0; 3]));
    file.add(Node::new("cube").under(group).mesh(cube));
    file.add(Node::new("sun").under(group).sun());
    file.add(Node::new("eye").under(group).perspective(40.0));
    let counts = |file: &Gltf| {
        let info = read(file);
        (info.triangles, info.lights.len(), info.cameras.len())
    };
    assert_eq!(counts(&file), (13, 1, 1));
    file.json["nodes"][group.0]["extensions"] =
        json!({ "KHR_node_visibility": { "visible": false } });
    assert_eq!(counts(&file), (1, 0, 1));
}

#[test]
fn scene_is_chosen_by_the_file_by_name_or_by_number() {
    let mut file = triangle();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    file.json["scenes"] =
        json!([{ "name": "flat", "nodes": [0] }, { "name": "solid", "nodes": [1] }]);
    file.json["scene"] = json!(1);
    let choose = |name: &str| {
        let mut pose = Pose::default();
        pose.scene = Some(name.into());
        read_bytes(&file.glb(), &pose)
    };
    assert_eq!(read(&file).triangles, 12);
    assert_eq!(choose("flat").unwrap().triangles, 1);
    assert_eq!(choose("0").unwrap().triangles, 1);
    assert_refused(choose("2"), r#"0 "flat", 1 "solid""#);
}

#[test]
fn file_without_scenes_shows_all_its_nodes() {
    let mut file = triangle();
    file.json["scenes"] = json!([]);
    assert_eq!(read(&file).triangles, 1);
}

#[test]
fn child_that_is_also_listed_as_a_root_is_drawn_once_under_its_parent() {
    let mut file = triangle();
    root(
        &mut file,
        json!({ "children": [0], "translation": [5, 0, 0] }),
    );
    let info = read(&file);
    assert_eq!(info.triangles, 1);
    assert_bounds(&info, [5.0, 0.0, 0.0], [6.0, 1.0, 0.0]);
}

#[test]
fn impossible_camera_is_skipped_with_a_note() {
    let mut file = triangle();
    file.add(Node::new("eye").perspective(0.0));
    let info = read(&file);
    assert!(info.cameras.is_empty());
    assert!(info.notes[0].contains("camera"));
}
