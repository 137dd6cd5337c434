//! Small files that ask for much.

use lineart::Pose;
use serde_json::json;

use crate::generator::{Gltf, Shape};
use crate::import::samples;
use crate::import::support::*;

fn zeros(file: &mut Gltf, count: u64) -> usize {
    push(
        &mut file.json["accessors"],
        json!({ "componentType": FLOAT, "type": "VEC3", "count": count }),
    )
}

fn instanced(mut file: Gltf, count: u64) -> Gltf {
    let attributes = json!({ "TRANSLATION": zeros(&mut file, count) });
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file
}

fn greedy_files() -> Vec<(Gltf, &'static str)> {
    let with = |mut file: Gltf, pointer: &str, count: u64| {
        *file.json.pointer_mut(pointer).unwrap() = json!(count);
        file
    };
    let mut unbacked = Gltf::new();
    let positions = zeros(&mut unbacked, 15_000_000);
    for _ in 0..30 {
        place(
            &mut unbacked,
            json!([{ "attributes": { "POSITION": positions } }]),
        );
    }
    let mut sphere = Gltf::new();
    sphere.object("sphere", &Shape::sphere(1.0, 32));
    let meshopt = || samples::meshopt("EXT_meshopt_compression", 0);
    let packed_count = "/bufferViews/0/extensions/EXT_meshopt_compression/count";
    vec![
        (
            with(triangle(), "/accessors/0/count", 6_000_000_000),
            "limit is 60000000",
        ),
        (
            with(triangle(), "/accessors/0/count", 150_000_000),
            "do not fit",
        ),
        (
            with(
                samples::sparse(),
                "/accessors/0/sparse/count",
                4_000_000_000,
            ),
            "do not fit",
        ),
        (
            with(samples::draco(), "/accessors/1/count", 6_000_000_000),
            "limit is 60000000",
        ),
        (with(meshopt(), packed_count, 4_000_000_000), "16 GiB"),
        (unbacked, "no buffer view"),
        (instanced(triangle(), 4_000_000_000), "limit is 1000000"),
        (instanced(sphere, 1_000_000), "limit is 60000000"),
    ]
}

#[test]
fn claims_of_billions_are_refused() {
    for (file, cause) in greedy_files() {
        assert_file_refused(&file, cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn claims_of_billions_are_refused_within_a_gibibyte() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("greedy.glb");
    let mut packed = samples::meshopt("EXT_meshopt_compression", 0);
    packed.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] =
        json!(500_000_000);
    let within_limits = (packed, "not enough memory to unpack");
    for (file, cause) in greedy_files().into_iter().chain([within_limits]) {
        file.save(&path);
        let output = std::process::Command::new("sh")
            .args([
                "-c",
                r#"ulimit -v 1048576 && exec "$0" info "$1""#,
                env!("CARGO_BIN_EXE_lineart"),
            ])
            .arg(&path)
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn fifty_million_triangles_pass() {
    let mut file = Gltf::new();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    let primitives = vec![primitive(&mut file).clone(); 1000];
    file.json["meshes"][0]["primitives"] = json!(primitives);
    open(&instanced(file, 5000).glb(), |model| {
        assert_eq!(
            model
                .unwrap()
                .scene(&Pose::default())
                .err()
                .map(|error| error.to_string()),
            None
        );
    });
}

#[test]
fn chain_of_a_hundred_thousand_nodes_is_read() {
    let mut file = triangle();
    for child in 0..100_000 {
        push(
            &mut file.json["nodes"],
            json!({ "children": [child], "translation": [1, 0, 0] }),
        );
    }
    file.json["scenes"][0]["nodes"] = json!([100_000]);
    assert_bounds(&read(&file), [100_000.0, 0.0, 0.0], [100_001.0, 1.0, 0.0]);
}

#[test]
fn deeply_nested_json_does_not_overflow_the_stack() {
    for key in ["extras", "materials"] {
        let text = format!(
            r#"{{"asset":{{"version":"2.0"}},"{key}":{}"#,
            "[".repeat(1_000_000)
        );
        assert_refused(
            read_bytes(text.as_bytes(), &Pose::default()),
            "nested over 128 deep",
        );
    }
}
