//! The committed fixtures are what the generator makes.

use serde_json::Value;

use crate::scenes;

use crate::cli::support::fixture;

/// Sines differ in their last bit from one system's maths library to the next.
const ROUNDING: f64 = 1e-4;

fn chunks(glb: &[u8]) -> (Value, &[[u8; 4]]) {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let (json, rest) = glb[20..].split_at(length);
    (serde_json::from_slice(json).unwrap(), rest.as_chunks().0)
}

fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < ROUNDING
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| alike(a, b))
        }
        _ => a == b,
    }
}

/// Whether each word of the binary chunk, after its header, is a float.
fn floats(json: &Value, words: usize) -> Vec<bool> {
    let mut floats = vec![false; words];
    for accessor in json["accessors"].as_array().unwrap() {
        let view = &json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize / 4);
        floats[2 + start..][..length].fill(accessor["componentType"] == 5126);
    }
    floats
}

#[test]
fn the_fixtures_match_the_generator() {
    for (name, build) in scenes::ALL {
        let (made, committed) = (build().glb(), fixture(name));
        let ((json, words), (committed_json, committed_words)) =
            (chunks(&made), chunks(&committed));
        let stale = format!("{name}.glb is stale; run `cargo run --example fixtures`");
        assert!(alike(&json, &committed_json), "{stale}");
        assert_eq!(words.len(), committed_words.len(), "{stale}");
        for ((&a, &b), is_float) in words
            .iter()
            .zip(committed_words)
            .zip(floats(&json, words.len()))
        {
            let apart = f64::from(f32::from_le_bytes(a) - f32::from_le_bytes(b)).abs();
            assert!(a == b || is_float && apart < ROUNDING, "{stale}");
        }
    }
}

#[test]
fn the_panel_matches_the_generator() {
    let committed = include_bytes!("../../fixtures/panel.stl");
    let numbers = |stl: &[u8]| -> Vec<f32> {
        let words = stl[84..].chunks(50).flat_map(|facet| facet.as_chunks().0);
        words.map(|&word| f32::from_le_bytes(word)).collect()
    };
    let (made, committed) = (
        numbers(&scenes::panel::build().binary_stl()),
        numbers(committed),
    );
    assert_eq!(made.len(), committed.len());
    assert!(
        made.iter()
            .zip(committed)
            .all(|(a, b)| (a - b).abs() < 1e-3)
    );
}
