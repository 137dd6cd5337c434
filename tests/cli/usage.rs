//! Command lines that are refused, and what the refusal says.

use crate::cli::support::Desk;
use crate::generator::Gltf;

#[test]
fn contradictions_and_bad_values_exit_2_before_anything_is_written() {
    let desk = Desk::new();
    let before = desk.files("");
    for (flags, phrase) in [
        ("--view top --orbit 0,0", "--orbit"),
        ("--camera 0 --eye 1,1,1", "--eye"),
        ("--sun 0,45 --lamp 1,1,1", "--lamp"),
        ("--view iso --fov 30", "--fov"),
        ("--ortho --fov 30", "--fov"),
        ("--fov 180", "between 0 and 180"),
        ("--orbit 0,91", "-90 to 90"),
        ("--sun 10", "2 numbers"),
        ("--eye 1,nan,1", "not a number"),
        ("--target 1,2", "3 numbers"),
        ("--up 0,0,0", "--up"),
        ("--view top --up 0,1,0", "line of sight"),
        ("--eye 1,2,3 --target 1,2,3", "stands on its target"),
        ("--view front --scale 1:10", "--size a4"),
        ("--size a4 --scale 1:10", "orthographic"),
        ("--size a4 --view top --scale 1:0", "1:50"),
        ("--layers contours", "there are silhouette, contour"),
        ("--with hatch --without hatch", "both name hatch"),
        ("--layers crease --without crease", "no layer is left"),
        ("--inner-only --layers silhouette", "--inner-only"),
        ("--crease-angle -1", "0 to 180"),
        ("--shadow-bias -1", "0 or more"),
        ("--line-width 0", "above 0"),
        ("--hatch-levels 9", "1..=8"),
        ("--color bleu", "not a colour"),
        ("--size big", "a4"),
        ("--size 100x100 --margin 50", "no room"),
        ("--size a0 --dpi 9600 -o a.png", "limit"),
        ("-o a.jpg", "svg, png, pdf, json"),
        ("-o a.svg --format png", "contradicts"),
        ("-o a.svg --out-dir d", "--out-dir"),
        ("-o .", "--out-dir"),
        ("orrery.glb -o a.svg", "--out-dir"),
        ("--fps 12", "--animate"),
        ("--animate --fps 0", "above 0"),
        ("--animate --duration 1e9", "at most"),
        ("--turntable 0", "at least 1"),
        ("--turntable 4 --fly-to 0", "--fly-to"),
        ("--turntable 4 -o -", "several files"),
        ("--frames 9..7", "7..9"),
        ("--frames 0..7", "from 1"),
    ] {
        desk.fails(&format!("render cube.glb {flags}"), 2, &[phrase]);
    }
    assert_eq!(desk.files(""), before);
}

#[test]
fn a_name_that_matches_nothing_exits_1_and_lists_what_there_is() {
    let desk = Desk::new();
    for (flag, listed) in [
        ("--camera", r#"0 "wide", 1 "above""#),
        ("--fly-to", r#"0 "wide", 1 "above""#),
        ("--light", r#"0 "daylight""#),
        ("--animation", r#"0 "orbit""#),
        ("--scene", "has 0"),
        ("--only", r#""earth arm""#),
        ("--exclude", r#""moon""#),
        ("--see-through", r#""brass""#),
        ("--silhouette-group", r#""star""#),
        ("--target", r#""mercury""#),
        ("--style", "ink, technical, plotter, sketch, toon"),
    ] {
        desk.fails(
            &format!("render orrery.glb {flag} pluto"),
            1,
            &["pluto", listed],
        );
    }
    desk.fails(
        "render orrery.glb --only star --exclude star",
        1,
        &["nothing to draw"],
    );
}

#[test]
fn errors_and_notes_from_the_library_name_flags() {
    let mut file = Gltf::new();
    file.object("cube", &crate::generator::Shape::cuboid([1.0; 3]));
    file.json["buffers"] = serde_json::json!([{ "uri": "../cube.glb" }]);
    let desk = Desk::new();
    desk.write("in/model.gltf", file.json.to_string());
    for (flags, code, phrase) in [
        ("in/model.gltf", 1, "holds it to --asset-root"),
        ("in/model.gltf --turntable 2", 1, "holds it to --asset-root"),
        (
            "cube.glb --only `Motion::fps`",
            1,
            r#"--only "`Motion::fps`" matches"#,
        ),
        (
            "cube.glb --view top --fov 9",
            2,
            "--fov has no meaning in the orthographic view of --ortho or --view",
        ),
        (
            "cube.glb --ground",
            0,
            "a default sun is used: --sun -35,42",
        ),
    ] {
        let outcome = desk.run(&format!("render {flags}"));
        assert_eq!(outcome.code, Some(code), "{flags}");
        outcome.says(&[phrase]);
    }
}

#[test]
fn a_scene_with_no_geometry_exits_1() {
    let desk = Desk::new();
    Gltf::new().save(desk.path("void.glb"));
    desk.fails("render void.glb", 1, &["void.glb", "nothing to draw"]);
}

#[test]
fn a_flag_with_nothing_to_act_on_gets_a_note() {
    let desk = Desk::new();
    for (flag, cure) in [
        ("--hatch-angle 10", "--with hatch"),
        ("--shadow-bias 1", "--with cast"),
        ("--tone-sun 0,45", "--with tone"),
        ("--dpi 30", "--size a4"),
        ("--ground --layers contour", "--with shadow"),
    ] {
        desk.ok(&format!("render still-life.glb {flag}"))
            .says(&["note"]);
        let cured = desk.ok(&format!(
            "render still-life.glb --size 90x60 -o a.png {flag} {cure}"
        ));
        assert_eq!(cured.err, "");
    }
}

#[test]
fn an_animation_cannot_start_after_its_end() {
    Desk::new().fails(
        "render orrery.glb --animate --time 5",
        1,
        &["past the end", "2.000 s"],
    );
}
