//! Damaged models give a scene or a one-line error, and never a panic.

use std::sync::LazyLock;

use lineart::{Diagnostic, Pose};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::generator::{Gltf, Node, Shape};
use crate::import::support::*;
use crate::import::{ply, samples, threemf};

static MODELS: LazyLock<Vec<Gltf>> = LazyLock::new(|| {
    let mut staged = Gltf::new();
    let paint = staged.material("paint", [200, 30, 30]);
    let cube = staged.painted_object("cube", &Shape::cuboid([1.0; 3]), paint);
    staged.object(
        "wire",
        &Shape::polyline(&[[0.0; 3], [1.0; 3], [2.0, 0.0, 0.0]]),
    );
    staged.add(
        Node::new("eye")
            .under(cube)
            .perspective(40.0)
            .at([0.0, 0.0, 5.0]),
    );
    staged.add(Node::new("spot").spot(30.0));
    animate(
        &mut staged,
        json!({ "node": 0, "path": "rotation" }),
        "CUBICSPLINE",
        &[0.0, 1.0],
        &[[0.5; 4]; 6],
    );
    vec![
        staged,
        samples::draco(),
        samples::meshopt("KHR_meshopt_compression", 1),
        samples::sparse(),
        samples::instanced(),
        samples::morphed(),
        samples::skinned(),
        samples::textured(),
    ]
});

/// Binary STL, binary PLY, 3MF, and then as text STL, OBJ and PLY.
static PLAIN: LazyLock<[Vec<u8>; 6]> = LazyLock::new(|| {
    let drum = Shape::cylinder(1.0, 2.0, 12);
    [
        drum.binary_stl(),
        ply::binary(false),
        threemf::packed(threemf::everything(), &[]),
        drum.text_stl("drum").into(),
        crate::import::plain::EVERYTHING.into(),
        ply::text().into(),
    ]
});

/// Under a name that leaves it to be told by its content, and under its own.
fn check_plain(model: usize, bytes: &[u8]) {
    check(bytes);
    let name = ["a.stl", "a.ply", "a.3mf", "a.stl", "a.obj", "a.ply"][model];
    assert_sound(crate::import::plain::read_as(name, bytes, &[]));
}

const ODD_WORDS: &[&str] = &[
    "",
    "0",
    "-1",
    "-99",
    "4294967296",
    "-9223372036854775808",
    "1e38",
    "-3e38",
    "1e-44",
    "1e99",
    "nan",
    "1/",
    "/1",
    "1/1/1/1",
    "1//1",
    "\\\n",
    "\n",
    "\0",
    "#",
    "f",
    "l",
    "v",
    "vn",
    "g",
    "solid",
    "endsolid",
    "facet",
    "é",
];

const ODD_VALUES: &[&str] = &[
    "",
    "0",
    "1",
    "2",
    "3",
    "7",
    "20",
    "21",
    "-1",
    "4294967295",
    "nan",
    "1e39",
    "1 1",
    "#é23456",
    "\n<",
    "1e308 0 0 0 1 0 0 0 1 0 0 0",
];

fn check(bytes: &[u8]) {
    for pose in [Pose::default(), at(0.4)] {
        assert_sound(read_bytes(bytes, &pose));
    }
}

fn assert_sound(read: Result<lineart::Info, lineart::Diagnostic>) {
    match read {
        Ok(info) => assert!(
            info.bounds
                .iter()
                .flatten()
                .flatten()
                .all(|x| x.is_finite())
        ),
        Err(error) => assert_clear(&error),
    }
}

/// On one line, and not for a panic that was caught in the reader of OBJ.
fn assert_clear(error: &Diagnostic) {
    let message = error.to_string();
    assert!(!message.contains(char::is_control) && !message.contains("OBJ data is damaged"));
}

/// The JSON pointer of every value below this one.
fn pointers(value: &Value, path: &str, all: &mut Vec<String>) {
    let below: Vec<(String, &Value)> = match value {
        Value::Array(list) => list
            .iter()
            .enumerate()
            .map(|(i, item)| (i.to_string(), item))
            .collect(),
        Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    for (key, item) in below {
        let path = format!("{path}/{key}");
        pointers(item, &path, all);
        all.push(path);
    }
}

fn replacement() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        -1,
        0.5,
        255,
        65536,
        5120,
        5123,
        5125,
        5126,
        u32::MAX,
        u64::MAX,
        1e38,
        -1e308,
        "",
        "\n",
        "SCALAR",
        "VEC4",
        "MAT4",
        "STEP",
        "CUBICSPLINE",
        "weights",
        [],
        [0],
        [0, 0, 0],
        {}
    ]);
    prop_oneof![
        (0..8).prop_map(|small| json!(small)),
        select(odd.as_array().unwrap().clone())
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_json(model: Index, edits in vec((any::<Index>(), replacement()), 1..4)) {
        let mut file = model.get(&MODELS).clone();
        for (place, value) in edits {
            let mut all = Vec::new();
            pointers(&file.json, "", &mut all);
            *file.json.pointer_mut(place.get::<String>(&all)).unwrap() = value;
        }
        check(&file.glb());
    }

    #[test]
    fn damaged_buffer(model: Index, edits in vec(any::<(Index, u8)>(), 1..6)) {
        let mut file = model.get(&MODELS).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut file.buffer) = byte;
        }
        check(&file.glb());
    }

    #[test]
    fn damaged_plain_file(model in 0..6_usize, edits in vec(any::<(Index, u8)>(), 1..6), end: Option<Index>) {
        let mut bytes = PLAIN[model].clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        check_plain(model, &bytes[..end.map_or(bytes.len(), |end| end.index(bytes.len()))]);
    }

    #[test]
    fn damaged_words(model in 3..6_usize, edits in vec((any::<Index>(), select(ODD_WORDS)), 1..4)) {
        let mut words: Vec<_> = str::from_utf8(&PLAIN[model]).unwrap().split(' ').collect();
        for (place, word) in edits {
            *place.get_mut(&mut words) = word;
        }
        check_plain(model, words.join(" ").as_bytes());
    }

    #[test]
    fn damaged_3mf_values(edits in vec((any::<Index>(), select(ODD_VALUES)), 1..4)) {
        let model = threemf::everything();
        let mut pieces: Vec<_> = model.split('"').collect();
        for (place, value) in edits {
            let place = 2 * place.index(pieces.len() / 2) + 1;
            pieces[place] = value;
        }
        assert_sound(threemf::read(&pieces.join("\""), &[]));
    }

    #[test]
    fn damaged_file(model: Index, edit: (Index, u8), end: Option<Index>) {
        let mut bytes = model.get(&MODELS).glb();
        *edit.0.get_mut(&mut bytes) = edit.1;
        check(&bytes[..end.map_or(bytes.len(), |end| end.index(bytes.len()))]);
    }
}
