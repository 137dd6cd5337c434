//! Each flag for the scene, the light, the lines and the look reaches the drawing.

use crate::cli::support::Desk;
use crate::generator::{Gltf, Node, Shape};

#[test]
fn hatching_past_the_limit_is_refused_with_a_spacing_that_works() {
    let desk = Desk::new();
    desk.write("a.svg", "kept");
    // The page alone tells of the first, and only the model's shade of the second.
    for spacing in [0.25, 0.4] {
        let hatch = format!("--with hatch --hatch-spacing {spacing} --hatch-levels 8");
        let line = format!("render lighthouse.glb {hatch} --size 65000x65000 -o a.svg");
        desk.fails(&line, 1, &["limit of 2 million", "px would work"]);
    }
    assert_eq!(desk.read("a.svg"), b"kept");
}

#[test]
fn a_built_in_style_keeps_within_the_limit_on_any_paper() {
    let svg = Desk::new().draw("cube.glb --style stipple --size a0 --zoom 0.05");
    assert!(svg.layers().contains(&"dots"));
}

#[test]
fn layer_flags_choose_the_layers() {
    let desk = Desk::new();
    for (flags, layers) in [
        ("", &["crease", "silhouette"][..]),
        (" --without silhouette", &["contour", "crease"]),
        (
            " --layers contour --with hidden,crease",
            &["contour", "crease", "hidden"],
        ),
        (" --inner-only", &["crease"]),
        (" --crease-angle 91", &["silhouette"]),
        (
            " --layers crease --lighting split --sun -10,0",
            &["crease-lit", "crease-shaded"],
        ),
    ] {
        assert_eq!(
            desk.draw(&format!("cube.glb{flags}")).layers(),
            layers,
            "{flags}"
        );
    }
}

#[test]
fn each_of_these_flags_gives_a_drawing_of_its_own() {
    let desk = Desk::new();
    let mut seen = std::collections::HashMap::new();
    for flags in [
        "--light sun",
        "--light lamp",
        "--light 2",
        "--sun -40,50",
        "--lamp -1,4,2",
        "--ground",
        "--shading flat",
        "--lighting lit",
        "--lighting shaded",
        "--lighting enclosed",
        "--silhouette scene",
        "--silhouette-group ball,vase",
        "--silhouette-group {ball,vase},arch",
        "--see-through ball",
        "--with hatch",
        "--with hatch --hatch-spacing 2mm",
        "--with hatch --hatch-angle -30",
        "--with hatch --hatch-levels 3",
        "--with cast",
        "--with cast --shadow-bias 1.5",
        "--with fill",
        "--with fill --tone-sun 80,10",
        "--ortho",
        "--fov 40",
        "--margin 20",
        "--line-width 1mm",
        "--color navy",
        "--background ivory",
        "--group-by object",
        "--style technical",
    ] {
        let svg = desk.draw(&format!("still-life.glb --size 600x400 {flags}"));
        assert_eq!(seen.insert(svg.text, flags), None, "{flags}");
    }
}

#[test]
fn an_option_that_needs_a_light_gets_the_sun_that_the_note_gives() {
    let desk = Desk::new();
    for flags in [
        "--ground",
        "--with hatch",
        "--with shadow",
        "--lighting lit",
        "--style toon",
    ] {
        let outcome = desk.ok(&format!("render cube.glb {flags} -o -"));
        outcome.says(&["default sun"]);
        let sun = outcome.err.trim_end().rsplit(": ").next().unwrap();
        let repeated = desk.ok(&format!("render cube.glb {flags} {sun} -o -"));
        assert_eq!((repeated.out, &*repeated.err), (outcome.out, ""), "{flags}");
    }
    assert_eq!(desk.ok("render cube.glb").err, "");
}

#[test]
fn patterns_take_descendants_globs_and_names_as_they_stand() {
    let mut file = Gltf::new();
    let cube = file.mesh(&Shape::cuboid([1.0; 3]));
    let frame = file.add(Node::new("frame"));
    for name in ["bolt[M6]", "bolt[M8]", "nut"] {
        file.add(Node::new(name).under(frame).mesh(cube));
    }
    file.add(Node::new("lid").mesh(cube));
    let desk = Desk::with(&file);
    for (flags, names) in [
        ("--only frame", "bolt[M6] bolt[M8] nut"),
        ("--only frame --exclude bolt*", "nut"),
        ("--only bolt[M8] --only l?d", "bolt[M8] lid"),
        ("--exclude {frame,nothing}", "lid"),
    ] {
        let info = desk.ok(&format!("info model.glb --json {flags}")).out;
        let info: serde_json::Value = serde_json::from_str(&info).unwrap();
        let objects = info["objects"].as_array().unwrap().iter();
        let found: Vec<_> = objects
            .map(|object| object["name"].as_str().unwrap())
            .collect();
        assert_eq!(found.join(" "), names, "{flags}");
    }
}

#[test]
fn glass_hides_nothing_unless_it_is_to_be_solid() {
    let mut file = Gltf::new();
    let glass = file.glass("pane");
    file.painted_object("case", &Shape::cuboid([2.0; 3]), glass);
    file.object("wire", &Shape::polyline(&[[0.0; 3], [0.0, 0.5, 0.0]]));
    let desk = Desk::with(&file);
    for flags in ["--exact", "--solid pane", "--solid case"] {
        assert!(
            !desk
                .draw(&format!("model.glb {flags}"))
                .layers()
                .contains(&"loose"),
            "{flags}"
        );
    }
    for flags in [
        "--strict",
        "--exact --see-through pane",
        "--exact --see-through case",
        "--exclude case",
    ] {
        assert_eq!(desk.ok(&format!("render model.glb {flags}")).err, "");
        assert!(desk.svg("model.svg").layers().contains(&"loose"), "{flags}");
    }
}

#[test]
fn flags_override_a_style_file_and_a_fault_in_one_has_its_line() {
    let desk = Desk::new();
    desk.write("red.toml", "layers = ['crease']\n[lines]\ncolor = 'red'\n");
    let own = desk.draw("cube.glb --style red.toml");
    assert!(own.layers() == ["crease"] && own.text.contains("#ff0000"));
    let overridden = desk.draw("cube.glb --style red.toml --color blue --with silhouette");
    assert!(overridden.layers().len() == 2 && !overridden.text.contains("#ff0000"));

    desk.write("bad.toml", "[lines]\ncolour = 'red'\n");
    desk.fails(
        "render cube.glb --style bad.toml",
        1,
        &["bad.toml", "line 2", "colour"],
    );
    desk.fails("render cube.glb --style gone.toml", 1, &["gone.toml"]);
}
