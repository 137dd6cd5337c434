//! From a `.glb` or `.gltf` file, told apart by content, to its document and binary chunk.

use serde::Deserialize;
use serde_json::error::Category;

use super::bytes::Bytes;
use super::error::{Result, refuse};
use super::limits::NESTING;
use super::schema::{Asset, Document};

const KNOWN: &str = "a glTF, STL, OBJ, 3MF or PLY file";
const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Extensions that are read, or that cannot change a line.
const HARMLESS_EXTENSIONS: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_techniques_webgl",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
];
/// Extensions are named `VENDOR_scope_feature`; these scopes are about looks alone.
const HARMLESS_SCOPES: &[&str] = &["lights", "materials", "packing", "texture"];

pub fn open(file: Bytes) -> Result<(Document, Option<Bytes>)> {
    let head = file.head(4096)?;
    let (json, binary) = if head.starts_with(b"glTF") {
        split_glb(&file)?
    } else {
        check_is_json(&head)?;
        (file, None)
    };
    let document = parse(&json.to_vec()?)?;
    for name in &document.extensions_required {
        let scope = name.split('_').nth(1).unwrap_or_default();
        if !HARMLESS_EXTENSIONS.contains(&name.as_str()) && !HARMLESS_SCOPES.contains(&scope) {
            refuse!("it requires the extension {name}, which is not supported; export it without");
        }
    }
    Ok((document, binary))
}

fn check_is_json(head: &[u8]) -> Result<()> {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let text = text.trim_ascii_start();
    match text {
        [] | [b'{', ..] if !text.starts_with(b"{\0") => Ok(()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
            refuse!("it is UTF-16 text, and glTF is UTF-8; save it as UTF-8")
        }
        _ if text.starts_with(b"version https://git-lfs") => {
            refuse!("it is a Git LFS pointer, not the model; run `git lfs pull`")
        }
        _ if text.starts_with(b"ISO-10303-21") => {
            refuse!(
                "it is STEP, which the Python package reads: run `pip install 'lineart[step]'`, \
                 then `python -m lineart render` on it"
            )
        }
        [b'<', ..] => {
            refuse!("it is not {KNOWN} but HTML or XML; if it is a download, fetch it again")
        }
        [0x1f, 0x8b, ..] => {
            refuse!("it is not {KNOWN} but a gzip archive; unpack it first")
        }
        _ => refuse!("it is not {KNOWN}; export the model as one of those"),
    }
}

/// The JSON chunk and the binary chunk. Padding and unknown chunks after them are ignored.
fn split_glb(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    let part = |start: usize, len: usize| match file.part(start, len) {
        Some(part) => Ok(part),
        None => refuse!(
            "it is truncated: it has {} bytes and needs at least {}; copy or export it again",
            file.len(),
            start.saturating_add(len)
        ),
    };
    let word = |start: usize| {
        let mut word = [0; 4];
        part(start, 4)?.read(0, &mut word).map(|()| word)
    };
    let number = |start| word(start).map(|word| u32::from_le_bytes(word) as usize);

    check_version(&number(4)?.to_string())?;
    let end = number(8)?;
    if &word(GLB_HEADER + 4)? != b"JSON" {
        refuse!("it is damaged: its first chunk is not JSON");
    }
    let json = part(GLB_HEADER + CHUNK_HEADER, number(GLB_HEADER)?)?;
    let next = GLB_HEADER + CHUNK_HEADER + json.len();
    // Some exporters leave the JSON's padding out of its length.
    for start in [next, next.next_multiple_of(4)] {
        if word(start + 4).is_ok_and(|kind| &kind == b"BIN\0") {
            return Ok((json, Some(part(start + CHUNK_HEADER, number(start)?)?)));
        }
    }
    part(0, end)?;
    Ok((json, None))
}

fn check_version(version: &str) -> Result<()> {
    match version.split('.').next() {
        Some("2") => Ok(()),
        Some("1") => {
            refuse!("it is glTF 1, and only glTF 2 is read; convert it, with gltf-pipeline for one")
        }
        _ => refuse!("it is glTF version {version}, and only glTF 2 is read"),
    }
}

fn check_asset(asset: &Asset) -> Result<()> {
    let text = |version: &serde_json::Value| match version {
        serde_json::Value::String(version) => Some(version.trim().to_owned()),
        serde_json::Value::Number(version) => Some(version.to_string()),
        _ => None,
    };
    text(&asset.version).map_or(Ok(()), |version| check_version(&version))?;
    // A later 2.x can be read as 2.0, unless it says otherwise.
    let needed = text(&asset.min_version).unwrap_or_default();
    let mut parts = needed.split('.').map(|part| part.parse().unwrap_or(0_u64));
    if (parts.next(), parts.next().unwrap_or(0)) > (Some(2), 0) {
        refuse!("it needs a reader of glTF {needed}, and only 2.0 is read; export it as glTF 2.0");
    }
    Ok(())
}

fn parse(json: &[u8]) -> Result<Document> {
    // A name in a legacy encoding is no reason to refuse a file.
    let text = encoding_rs::UTF_8.decode_with_bom_removal(json).0;
    let text = text.trim_end_matches(|c: char| c == '\0' || c.is_ascii_whitespace());
    if text.is_empty() {
        refuse!("the file is empty");
    }
    let document: Document = serde_json::from_str(text).or_else(|cause| explain(text, &cause))?;
    match &document.asset {
        Some(asset) => check_asset(asset)?,
        None if document.meshes.is_empty() => {
            refuse!("it is JSON but not glTF: it has no \"asset\"")
        }
        None => {}
    }
    Ok(document)
}

/// Refuses JSON that did not parse, by its likeliest cause.
fn explain(text: &str, cause: &serde_json::Error) -> Result<Document> {
    #[derive(Deserialize)]
    struct Versioned {
        asset: Asset,
    }
    if let Ok(other) = serde_json::from_str::<Versioned>(text) {
        check_asset(&other.asset)?;
    }
    if depth(text) > NESTING {
        refuse!("its JSON is nested over {NESTING} deep, and fails: {cause}");
    }
    match cause.classify() {
        Category::Eof => refuse!("its JSON is truncated ({cause}); copy or export it again"),
        Category::Data => refuse!("its JSON is not valid glTF: {cause}"),
        Category::Syntax | Category::Io => refuse!("its JSON is malformed: {cause}"),
    }
}

fn depth(text: &str) -> usize {
    let (mut depth, mut deepest, mut quoted) = (0_usize, 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
