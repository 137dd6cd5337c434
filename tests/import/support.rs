//! Writes models by hand and reads them back.

use std::path::Path;

use lineart::{Diagnostic, ImportOptions, Info, Model, Pose};
use serde_json::{Value, json};

use crate::generator::Gltf;

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

pub fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

pub fn view(file: &mut Gltf, bytes: &[u8]) -> usize {
    let view = json!({ "buffer": 0, "byteOffset": file.buffer.len(), "byteLength": bytes.len() });
    file.buffer.extend(bytes);
    file.buffer.resize(file.buffer.len().next_multiple_of(4), 0);
    push(&mut file.json["bufferViews"], view)
}

pub fn accessor<T: bytemuck::Pod, const N: usize>(
    file: &mut Gltf,
    component: u32,
    rows: &[[T; N]],
) -> usize {
    let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"]
        .get(N - 1)
        .unwrap_or(&"MAT4");
    let view = view(file, bytemuck::cast_slice(rows.as_flattened()));
    let accessor = json!({ "bufferView": view, "componentType": component, "type": kind, "count": rows.len() });
    push(&mut file.json["accessors"], accessor)
}

pub fn floats<const N: usize>(file: &mut Gltf, rows: &[[f32; N]]) -> usize {
    accessor(file, FLOAT, rows)
}

/// Adds a root node with a mesh of these primitives.
pub fn place(file: &mut Gltf, primitives: Value) -> usize {
    let mesh = push(
        &mut file.json["meshes"],
        json!({ "primitives": primitives }),
    );
    root(file, json!({ "mesh": mesh }))
}

pub fn root(file: &mut Gltf, node: Value) -> usize {
    let node = push(&mut file.json["nodes"], node);
    push(&mut file.json["scenes"][0]["nodes"], json!(node));
    node
}

/// Node 0 holds mesh 0, whose positions are accessor 0.
pub fn mesh_of(positions: &[[f32; 3]]) -> Gltf {
    let mut file = Gltf::new();
    let positions = floats(&mut file, positions);
    place(
        &mut file,
        json!([{ "attributes": { "POSITION": positions } }]),
    );
    file
}

/// It spans the unit square in x and y.
pub fn triangle() -> Gltf {
    mesh_of(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
}

pub fn primitive(file: &mut Gltf) -> &mut Value {
    &mut file.json["meshes"][0]["primitives"][0]
}

/// Adds an animation of one channel.
pub fn animate<const N: usize>(
    file: &mut Gltf,
    target: Value,
    interpolation: &str,
    times: &[f32],
    values: &[[f32; N]],
) {
    let (input, output) = (floats(file, times.as_chunks::<1>().0), floats(file, values));
    let animation = json!({
        "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": target }],
    });
    push(&mut file.json["animations"], animation);
}

pub fn at(time: f64) -> Pose {
    let mut pose = Pose::default();
    pose.time = Some(time);
    pose
}

pub fn read_path(path: &Path, options: &ImportOptions, pose: &Pose) -> Result<Info, Diagnostic> {
    let model = Model::open(path, options)?;
    Ok(model.info(&model.scene(pose)?))
}

pub fn open(bytes: &[u8], then: impl FnOnce(Result<Model, Diagnostic>)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, bytes).unwrap();
    let mut options = ImportOptions::default();
    options.colors = true;
    then(Model::open(&path, &options));
}

pub fn read_bytes(bytes: &[u8], pose: &Pose) -> Result<Info, Diagnostic> {
    let mut result = None;
    open(bytes, |model| {
        result = Some(model.and_then(|model| Ok(model.info(&model.scene(pose)?))))
    });
    result.unwrap()
}

#[track_caller]
pub fn posed(file: &Gltf, pose: &Pose) -> Info {
    read_bytes(&file.glb(), pose).unwrap()
}

#[track_caller]
pub fn read(file: &Gltf) -> Info {
    posed(file, &Pose::default())
}

pub fn names(info: &Info) -> Vec<&str> {
    info.objects.iter().map(|it| &*it.name).collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Info, Diagnostic>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(cause),
        "{message:?} does not mention {cause:?}"
    );
}

#[track_caller]
pub fn assert_file_refused(file: &Gltf, cause: &str) {
    assert_refused(read_bytes(&file.glb(), &Pose::default()), cause);
}

#[track_caller]
pub fn assert_bounds(info: &Info, least: [f64; 3], greatest: [f64; 3]) {
    let (found, expected) = (info.bounds.unwrap(), [least, greatest]);
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        pairs.all(|(a, b)| (a - b).abs() < 1e-5),
        "{found:?} is not {expected:?}"
    );
}

/// A PNG whose left half is red, and whose right half is blue.
pub fn two_colors() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 16, 1);
    encoder.set_color(png::ColorType::Rgb);
    let texels = [[255, 0, 0].repeat(8), [0, 0, 255].repeat(8)].concat();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&texels).unwrap();
    drop(writer);
    file
}
