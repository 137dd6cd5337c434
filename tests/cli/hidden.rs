//! Hidden lines in a crowd.

use serde_json::Value;

use crate::cli::support::Desk;
use crate::generator::{Gltf, Shape};

const WIRES: usize = 50;

/// Of two combs behind a wall, whose teeth lie by turns: how many of each are drawn, and whether a
/// note says that some are not.
fn drawn(style: &str) -> ([usize; 2], bool) {
    let mut file = Gltf::new();
    file.object("wall", &Shape::cuboid([5.0, 4.0, 0.1]));
    for (name, x, z) in [("near", 0.0, -1.0), ("far", 0.006, -2.0)] {
        let wire = |k| Shape::polyline(&[-1.0, 1.0].map(|y| [x + k as f32 * 0.012, y, z]));
        file.object(name, &(0..WIRES).map(wire).reduce(Shape::join).unwrap());
    }
    let desk = Desk::with(&file);
    desk.write("own.toml", style);
    let outcome = desk.ok("render model.glb --view front --style own.toml --format json -o -");
    let json: Value = serde_json::from_str(&outcome.out).unwrap();
    let count = |name: &str| {
        let strokes = json["strokes"].as_array().unwrap().iter();
        (strokes.filter(|it| it["layer"] == "hidden" && it["object"] == name)).count()
    };
    let is_noted = outcome.err.contains("crowded = \"keep\"");
    (["near", "far"].map(count), is_noted)
}

#[test]
fn crowded_hidden_lines_are_all_kept_or_else_a_note_says_so() {
    let (counts, is_noted) = drawn("base = 'technical'");
    assert!(counts[1] < WIRES / 2 && is_noted, "{counts:?}");
    for style in [
        "base = 'drafting'",
        "base = 'technical'\nexact = true",
        "base = 'technical'\nhidden.crowded = 'keep'",
    ] {
        assert_eq!(drawn(style), ([WIRES; 2], false), "{style}");
    }
}

#[test]
fn a_rule_keeps_the_hidden_lines_that_it_asks_for_and_nearer_ones_give_way() {
    let rule = |base, key| {
        drawn(&format!(
            "base = '{base}'\n[[rule]]\nobjects = 'far'\n{key}"
        ))
    };
    assert_eq!(rule("ink", "hidden.show = true"), ([0, WIRES], false));
    for key in ["hidden.color = 'red'", "lines.color = 'red'"] {
        let ([near, far], is_noted) = rule("technical", key);
        assert!(near < WIRES / 2 && far == WIRES && is_noted, "{key}");
    }
    let ([near, far], is_noted) = rule("drafting", "hidden.crowded = 'thin'");
    assert!(near == WIRES && far < WIRES / 2 && is_noted);
}
