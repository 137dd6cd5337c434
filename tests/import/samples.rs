//! Small models in the rarer forms, which are both read and damaged.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::json;

use crate::generator::Gltf;
use crate::import::support::*;

/// Two triangles.
const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [2.0, 0.0, 0.0],
    [2.0, 3.0, 0.0],
    [0.0, 3.0, 0.5],
];
const CORNERS: [u8; 6] = [0, 1, 2, 0, 2, 3];

/// The square in the plainest form of the Draco 2.2 bitstream: sequential, with raw values.
pub fn draco() -> Gltf {
    let mut stream = b"DRACO\x02\x02\x01\0\0\0".to_vec();
    // Faces, points, and indices that are not entropy coded.
    stream.extend([2, 4, 1]);
    stream.extend(CORNERS);
    // One decoder of one attribute: a position of three floats with the id 7, stored as it is.
    stream.extend([1, 1, 0, 9, 3, 0, 7, 0]);
    stream.extend(bytemuck::cast_slice(SQUARE.as_flattened()));

    let mut file = Gltf::new();
    let view = view(&mut file, &stream);
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file.json["accessors"] = json!([
        { "componentType": FLOAT, "type": "VEC3", "count": 4 },
        { "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": 6 },
    ]);
    let extensions = json!({ "KHR_draco_mesh_compression": { "bufferView": view, "attributes": { "POSITION": 7 } } });
    place(
        &mut file,
        json!([{ "attributes": { "POSITION": 0 }, "indices": 1, "extensions": extensions }]),
    );
    file
}

/// The square with filtered positions, and a fallback buffer that does not exist.
pub fn meshopt(extension: &str, version: u8) -> Gltf {
    let (mut filtered, mode) = ([0; 12], vertexfilter::ExpMode::Separate);
    vertexfilter::encode_filter_exp(&mut filtered, 12, 16, SQUARE.as_flattened(), mode);
    let (mut vertices, mut indices) = (vec![0; 4096], vec![0; 4096]);
    let (filtered, version) = (bytemuck::cast_slice(&filtered), version.into());
    let length =
        vertexcodec::encode_vertex_buffer_level(&mut vertices, filtered, 4, 12, 2, version);
    vertices.truncate(length);
    let length = indexcodec::encode_index_buffer(&mut indices, &CORNERS.map(u32::from));
    indices.truncate(length);

    let mut file = Gltf::new();
    for (bytes, mode, filter, count, stride) in [
        (vertices, "ATTRIBUTES", "EXPONENTIAL", 4, 12),
        (indices, "TRIANGLES", "NONE", 6, 2),
    ] {
        let index = view(&mut file, &bytes);
        let mut packed = file.json["bufferViews"][index].take();
        (packed["mode"], packed["filter"]) = (json!(mode), json!(filter));
        (packed["count"], packed["byteStride"]) = (json!(count), json!(stride));
        file.json["bufferViews"][index] = json!({ "buffer": 1, "byteLength": count * stride, "extensions": { extension: packed } });
    }
    file.json["extensionsRequired"] = json!([extension]);
    file.json["accessors"] = json!([
        { "bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": 4 },
        { "bufferView": 1, "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": 6 },
    ]);
    place(
        &mut file,
        json!([{ "attributes": { "POSITION": 0 }, "indices": 1 }]),
    );
    file
}

/// The triangle, with its third vertex replaced by (0, 5, 1).
pub fn sparse() -> Gltf {
    let mut file = triangle();
    let indices = view(&mut file, &[2]);
    let values = view(&mut file, bytemuck::cast_slice(&[0.0_f32, 5.0, 1.0]));
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": indices, "componentType": UNSIGNED_BYTE },
        "values": { "bufferView": values },
    });
    file
}

/// The triangle twice: as it is, and doubled, turned a quarter about z and moved 10 along x.
pub fn instanced() -> Gltf {
    let mut file = triangle();
    let translation = floats(&mut file, &[[0.0; 3], [10.0, 0.0, 0.0]]);
    let rotation = accessor(
        &mut file,
        SHORT,
        &[[0, 0, 0, i16::MAX], [0, 0, 23170, 23170]],
    );
    file.json["accessors"][rotation]["normalized"] = json!(true);
    let scale = floats(&mut file, &[[1.0; 3], [2.0; 3]]);
    let attributes = json!({ "TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale });
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file
}

/// The triangle with two targets: one moves it 1 along z, the other lifts its tip by 2.
pub fn morphed() -> Gltf {
    let mut file = triangle();
    let shift = floats(&mut file, &[[0.0, 0.0, 1.0]; 3]);
    let lift = floats(&mut file, &[[0.0; 3], [0.0; 3], [0.0, 2.0, 0.0]]);
    primitive(&mut file)["targets"] = json!([{ "POSITION": shift }, { "POSITION": lift }]);
    animate(
        &mut file,
        json!({ "node": 0, "path": "weights" }),
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0], [0.0], [1.0], [0.5]],
    );
    file
}

/// The triangle's base follows node 1, and its tip follows nodes 1 and 2 equally. Node 2 is bound
/// at a height of 1, and rises by 4 in a second.
pub fn skinned() -> Gltf {
    let mut file = triangle();
    let joints = accessor(&mut file, UNSIGNED_BYTE, &[[0_u8, 1, 0, 0]; 3]);
    let weights = accessor(
        &mut file,
        UNSIGNED_BYTE,
        &[[255_u8, 0, 0, 0], [255, 0, 0, 0], [127, 127, 0, 0]],
    );
    file.json["accessors"][weights]["normalized"] = json!(true);
    primitive(&mut file)["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    let unbind =
        [0.0, -1.0].map(|y| glam::Mat4::from_translation(glam::Vec3::Y * y).to_cols_array());
    file.json["skins"] =
        json!([{ "joints": [1, 2], "inverseBindMatrices": floats(&mut file, &unbind) }]);
    file.json["nodes"][0]["skin"] = json!(0);
    root(&mut file, json!({ "children": [2] }));
    push(&mut file.json["nodes"], json!({ "translation": [0, 1, 0] }));
    animate(
        &mut file,
        json!({ "node": 2, "path": "translation" }),
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0, 1.0, 0.0], [0.0, 5.0, 0.0]],
    );
    file
}

/// The triangle with a texture and vertex colours.
pub fn textured() -> Gltf {
    let png = crate::generator::png(2, |x, y| [x as u8 * 200, y as u8 * 200, 50]);
    let mut file = triangle();
    let places = floats(&mut file, &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let tints = floats(&mut file, &[[1.0, 0.5, 0.5]; 3]);
    *primitive(&mut file) = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": places, "COLOR_0": tints }, "material": 0 });
    file.json["images"] = json!([{ "bufferView": view(&mut file, &png) }]);
    file.json["textures"] = json!([{ "source": 0 }]);
    file.json["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    file
}
