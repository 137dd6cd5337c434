//! Files as people save them, broken files, and files from strangers.

use std::fs;

use base64::Engine;
use lineart::{Diagnostic, ImportOptions, Info, Pose};
use serde_json::json;
use tempfile::TempDir;

use crate::import::samples;
use crate::import::support::*;

/// The triangle as text, with its buffer at `uri`.
fn text(uri: &str) -> String {
    let mut file = triangle();
    file.json["buffers"] = json!([{ "uri": uri, "byteLength": file.buffer.len() }]);
    serde_json::to_string_pretty(&file.json).unwrap()
}

fn embedded() -> String {
    let data = base64::engine::general_purpose::STANDARD.encode(triangle().buffer);
    text(&format!("data:application/octet-stream;base64,{data}"))
}

/// A folder `model`, with the triangle's buffer saved under each of these names.
fn folder_with(names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("model/data")).unwrap();
    for name in names {
        fs::write(folder.path().join("model").join(name), triangle().buffer).unwrap();
    }
    folder
}

fn read_in(folder: &TempDir, uri: &str, options: &ImportOptions) -> Result<Info, Diagnostic> {
    let path = folder.path().join("model/model.gltf");
    fs::write(&path, text(uri)).unwrap();
    read_path(&path, options, &Pose::default())
}

#[test]
fn saved_forms_give_the_same_triangle() {
    let mut legacy_name = embedded()
        .replace("\"mesh\"", "\"name\": \"caf#\", \"mesh\"")
        .into_bytes();
    legacy_name
        .iter_mut()
        .filter(|byte| **byte == b'#')
        .for_each(|byte| *byte = 0xe9);
    let forms = [
        format!("\u{feff}{}", embedded().replace('\n', "\r\n")).into_bytes(),
        embedded()
            .replace("\"count\": 3", "\"count\": 3.0")
            .replace("5126", "5.126e3")
            .into_bytes(),
        embedded().replace("AAAA", "AA\\nAA").into_bytes(),
        format!("\n\n{}\0\0", embedded()).into_bytes(),
        legacy_name,
        [triangle().glb(), vec![0; 13]].concat(),
    ];
    for form in forms {
        assert_bounds(
            &read_bytes(&form, &Pose::default()).unwrap(),
            [0.0; 3],
            [1.0, 1.0, 0.0],
        );
    }
}

#[test]
fn buffer_names_may_be_escaped_raw_backslashed_or_in_another_case() {
    let folder = folder_with(&["my scène.bin", "data/a.bin", "100%25.bin"]);
    for uri in [
        "my%20sc%C3%A8ne.bin",
        "my scène.bin",
        "data\\a.bin",
        "./data/../data/a.bin",
        "DATA/A.BIN",
        "100%25.bin",
    ] {
        assert_eq!(
            read_in(&folder, uri, &ImportOptions::default())
                .unwrap()
                .triangles,
            1,
            "{uri}"
        );
    }
}

#[test]
fn buffer_outside_the_asset_root_is_refused_until_the_root_holds_it() {
    let folder = folder_with(&["../outside.bin"]);
    let absolute = folder.path().join("outside.bin").display().to_string();
    let mut uris = vec![
        "../outside.bin",
        "..%2Foutside.bin",
        "data\\..\\..\\outside.bin",
        &absolute,
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.path().join("model/link.bin")).unwrap();
        std::os::unix::fs::symlink(folder.path(), folder.path().join("model/up")).unwrap();
        uris.extend(["link.bin", "LINK.bin", "up/outside.bin"]);
    }
    let mut wider = ImportOptions::default();
    wider.asset_root = Some(folder.path().to_owned());
    for uri in uris {
        assert_refused(
            read_in(&folder, uri, &ImportOptions::default()),
            "ImportOptions::asset_root",
        );
        assert_eq!(read_in(&folder, uri, &wider).unwrap().triangles, 1, "{uri}");
    }
}

#[test]
fn buffer_that_cannot_be_had_is_named() {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("model/short.bin"), [0; 8]).unwrap();
    let cases = [
        ("gone.bin", "\"gone.bin\": there is no such file"),
        ("short.bin", "\"short.bin\" is truncated"),
        ("data", "not a regular file"),
        ("https://example.invalid/a.bin", "network"),
        ("data:;base64,@@@@", "base64"),
    ];
    for (uri, cause) in cases {
        assert_refused(read_in(&folder, uri, &ImportOptions::default()), cause);
    }
}

#[test]
fn foreign_and_truncated_files_are_refused_by_cause() {
    let glb = triangle().glb();
    let utf16: Vec<u8> = format!("\u{feff}{}", embedded())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases: [(&[u8], &str); 12] = [
        (b"", "empty"),
        (
            b"ISO-10303-21;\nHEADER;\n",
            "`pip install 'lineart[step]'`, then `python -m lineart render`",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
        (b"<!DOCTYPE html>", "not a glTF"),
        (b"OFF\n8 6 0\n", "not a glTF"),
        (b"{\"name\": \"package\"}", "not glTF"),
        (b"{\"asset\": {\n\"version\"", "line 2"),
        (
            b"{\"nodes\": {\"a\": {}}, \"asset\": {\"version\": \"1.0\"}}",
            "glTF 1",
        ),
        (b"glTF\x01\0\0\0\0\0\0\0", "glTF 1"),
        (&glb[..10], "truncated"),
        (&glb[..glb.len() - 8], "truncated"),
        (&utf16, "UTF-16"),
    ];
    for (bytes, cause) in cases {
        assert_refused(read_bytes(bytes, &Pose::default()), cause);
    }
}

#[test]
fn broken_references_are_refused_by_number() {
    let cases = [
        ("/nodes/0", json!({ "mesh": 99 }), "mesh 99"),
        (
            "/nodes/0",
            json!({ "children": [0] }),
            "node 0 is its own ancestor",
        ),
        (
            "/nodes",
            json!([{ "children": [2] }, { "children": [2] }, {}]),
            "node 2 is a child of both",
        ),
        (
            "/accessors/0/count",
            json!(6),
            "accessor 0: its 6 elements do not fit",
        ),
        ("/accessors/0/type", json!("VEC2"), "2 components"),
        (
            "/bufferViews/0/byteOffset",
            json!(u64::MAX),
            "buffer view 0 runs past",
        ),
    ];
    for (pointer, value, cause) in cases {
        let mut file = triangle();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_file_refused(&file, cause);
    }
    let mut file = triangle();
    primitive(&mut file)["indices"] =
        json!(accessor(&mut file, UNSIGNED_BYTE, &[[0_u8], [1], [3]]));
    assert_file_refused(&file, "index 3");
}

#[test]
fn only_an_unknown_required_extension_is_refused() {
    let mut file = triangle();
    file.json["extensionsUsed"] = json!(["ACME_mesh_codec"]);
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu", "KHR_materials_sheen"]);
    assert_eq!(read(&file).triangles, 1);
    file.json["extensionsRequired"] = json!(["ACME_mesh_codec"]);
    assert_file_refused(&file, "ACME_mesh_codec");
}

#[test]
fn broken_textures_and_materials_stop_nothing() {
    let cases = [
        ("/images/0", json!({ "uri": "gone.png" })),
        ("/images/0/bufferView", json!(0)),
        ("/images", json!("none")),
        ("/textures/0/source", json!(-1)),
        (
            "/materials/0/pbrMetallicRoughness",
            json!({ "baseColorFactor": "red", "baseColorTexture": { "index": 9 } }),
        ),
        ("/accessors/1/count", json!(1)),
    ];
    for (pointer, value) in cases {
        let mut file = samples::textured();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_eq!(read(&file).triangles, 1, "{pointer}");
    }
}

#[test]
fn control_characters_in_names_are_escaped_for_the_terminal() {
    let name = "a\u{1b}[2J\nb";
    let mut file = triangle();
    file.json["nodes"][0]["name"] = json!(name);
    let info = read(&file);
    assert_eq!(info.objects[0].name, name);
    assert!(info.to_string().contains(r"a\u{1b}[2J\nb"));
    file.json["extensionsRequired"] = json!([name]);
    assert_file_refused(&file, r"a\u{1b}[2J\nb");
}
