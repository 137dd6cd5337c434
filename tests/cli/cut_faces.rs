//! How rules hatch the cut faces of a section.

use std::collections::BTreeSet;

use crate::cli::sheet::Sheet;
use crate::cli::support::Desk;
use crate::generator::{Gltf, Shape};

/// Three blocks in a row that touch, cut and seen at true size. Two are of steel.
fn cut(rules: &str) -> Sheet {
    let mut file = Gltf::new();
    let [steel, rubber] = ["steel", "rubber"].map(|it| file.material(it, [128; 3]));
    for (name, [from, to], material) in [
        ("left", [0.0, 0.06], steel),
        ("middle", [0.06, 0.1], steel),
        ("seal", [0.1, 0.13], rubber),
    ] {
        let block = Shape::block([from, 0.0, 0.0], [to, 0.04, 0.04]);
        file.painted_object(name, &block, material);
    }
    let desk = Desk::with(&file);
    desk.write("s.toml", format!("base = 'drafting'\n[[rule]]\n{rules}"));
    let flags = "--view front --section z --size a4 --scale 1:1 --style s.toml";
    Sheet::of(&desk, &format!("model.glb {flags}"))
}

/// Anticlockwise, in whole degrees.
fn angles(sheet: &Sheet, part: &str) -> Vec<i32> {
    let lines = sheet.strokes("section-hatch", part).into_iter();
    let ways = lines.map(|it| it[1] - it[0]).filter(|it| it.length() > 5.0);
    let degrees = ways.map(|it| (-it.angle().to_degrees().round() as i32).rem_euclid(180));
    Vec::from_iter(BTreeSet::from_iter(degrees))
}

#[test]
fn a_material_has_its_own_angle_and_spacing_and_its_lines_are_staggered_where_parts_touch() {
    let sheet = cut("materials = 'steel'\nsection-hatch = { angle = 0, spacing = '8mm' }");
    let heights = |part| {
        assert_eq!(angles(&sheet, part), [0]);
        Vec::from_iter(
            sheet
                .strokes("section-hatch", part)
                .iter()
                .map(|it| it[0].y),
        )
    };
    let (left, middle) = (heights("left"), heights("middle"));
    assert_eq!((left.len(), middle.len()), (5, 5));
    assert!(((left[0] - middle[0]).rem_euclid(8.0) - 4.0).abs() < 0.05);
    assert_eq!(angles(&sheet, "seal"), [45]);
}

#[test]
fn a_face_with_no_rule_turns_away_from_a_smaller_one_that_has() {
    let sheet = cut("objects = 'middle'\nsection-hatch.angle = 45");
    let found = ["left", "middle", "seal"].map(|it| angles(&sheet, it));
    assert_eq!(found, [[135], [45], [135]]);
}

#[test]
fn a_material_is_crossed_solid_or_plain() {
    for (pattern, directions, fill) in [
        ("crossed", 2, "#ffffff"),
        ("solid", 0, "#000000"),
        ("none", 0, "#ffffff"),
    ] {
        let sheet = cut(&format!(
            "materials = 'rubber'\nsection-hatch.pattern = '{pattern}'"
        ));
        let counts = ["middle", "seal"].map(|it| angles(&sheet, it).len());
        assert_eq!(counts, [1, directions], "{pattern}");
        let areas = sheet.all("areas", "section-fill");
        assert_eq!(
            areas.iter().find(|it| it["object"] == "seal").unwrap()["color"],
            fill
        );
    }
    let sheet = cut("materials = 'rubber'\nsection-hatch.show = false");
    assert_eq!(
        ["middle", "seal"].map(|it| angles(&sheet, it).len()),
        [1, 0]
    );
}
