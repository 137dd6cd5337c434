//! Several inputs, and folders of them.

use crate::cli::support::{Desk, fixture};

#[test]
fn a_folder_is_mirrored_and_a_file_keeps_just_its_name() {
    let desk = Desk::new();
    for name in [
        "in/a.glb",
        "in/a.gltf",
        "in/b.GLB",
        "in/deep/a.glb",
        "in/x.glb/c.1.glb",
        "far/d.glb",
    ] {
        desk.write(name, fixture("cube"));
    }
    desk.write("in/notes.txt", "not a model");
    desk.write("in/._a.glb", "attributes");
    let outcome = desk.ok("render in far/d.glb ./far/d.glb --out-dir new/out");
    assert_eq!(outcome.err, "drew 6 of 6\n");
    let expected = [
        "a.glb.svg",
        "a.gltf.svg",
        "b.svg",
        "d.svg",
        "deep/a.svg",
        "x.glb/c.1.svg",
    ];
    assert_eq!(desk.files("new/out"), expected);
    assert_eq!(
        desk.svg("new/out/deep/a.svg").text,
        desk.draw("cube.glb").text
    );
}

#[test]
fn a_bad_file_does_not_stop_the_rest() {
    let desk = Desk::new();
    desk.write("bad.glb", "");
    desk.write("empty/notes.txt", "");
    let line = "render bad.glb cube.glb gone.glb empty orrery.glb --out-dir out --format json -q";
    desk.fails(
        line,
        1,
        &["bad.glb:", "gone.glb:", "empty:", "drew 2 of 5; 3 failed"],
    );
    assert_eq!(desk.files("out"), ["cube.json", "orrery.json"]);
}

#[test]
fn step_files_in_a_folder_are_not_passed_over_in_silence() {
    let desk = Desk::new();
    desk.write("in/a.glb", desk.read("cube.glb"));
    desk.write("in/b.STEP", "ISO-10303-21;");
    let line = "render in --out-dir out";
    desk.ok(line)
        .says(&["b.STEP: 1", "python -m lineart", "drew 1 of 1"]);
    assert!(
        !desk
            .ok(&format!("{line} --inputs gltf"))
            .err
            .contains("STEP")
    );
}

#[test]
fn two_inputs_of_one_name_are_refused_before_anything_is_drawn() {
    let desk = Desk::new();
    for name in ["x/a.glb", "y/a.glb", "z/a.gltf"] {
        desk.write(name, fixture("cube"));
    }
    for inputs in ["cube.glb x/a.glb y/a.glb", "x y", "x/a.glb z/a.gltf"] {
        desk.fails(
            &format!("render {inputs} --out-dir out"),
            2,
            &["a.glb and", "a.svg"],
        );
        assert!(!desk.path("out").exists());
    }
}

#[test]
fn no_output_overwrites_an_input() {
    let desk = Desk::new();
    desk.write("model.json", fixture("cube"));
    desk.write("cube-0002.svg", fixture("cube"));
    for flags in [
        "model.json --format json",
        "cube.glb -o ./cube.glb --format svg",
        "cube.glb model.json --out-dir . --format json",
    ] {
        desk.fails(&format!("render {flags}"), 2, &["is an input"]);
    }
    desk.fails(
        "render cube.glb cube-0002.svg --turntable 2",
        1,
        &["is an input"],
    );
    for name in ["model.json", "cube.glb", "cube-0002.svg"] {
        assert_eq!(desk.read(name), fixture("cube"));
    }
}

#[test]
fn a_pattern_that_misses_one_file_is_only_a_note() {
    let desk = Desk::new();
    let outcome =
        desk.ok("render cube.glb orrery.glb --exclude moon --silhouette-group star --out-dir out");
    outcome.says(&[
        r#"note: cube.glb: --exclude "moon""#,
        "note: cube.glb: --silhouette-group",
        "drew 2 of 2",
    ]);
    assert!(!outcome.err.contains("orrery"));
    let line = "render cube.glb orrery.glb --out-dir moons --only moon";
    desk.ok(line)
        .says(&["cube.glb: no object is selected", "drew 1 of 2"]);
    assert_eq!(desk.files("moons"), ["orrery.svg"]);
    desk.fails(&format!("{line} --strict"), 1, &["1 failed"]);
    desk.fails(&format!("{line} --exclude moon"), 1, &["no object in any"]);
}

#[test]
fn a_pattern_that_misses_every_file_is_an_error_before_anything_is_drawn() {
    let desk = Desk::new();
    for flag in [
        "--only",
        "--exclude",
        "--see-through",
        "--solid",
        "--section x --uncut",
        "--silhouette-group",
    ] {
        let line =
            format!("render cube.glb orrery.glb --out-dir out -q --exclude moon {flag} Moon");
        let name = flag.rsplit(' ').next().unwrap();
        let outcome = desk.fails(&line, 1, &[&format!(r#"{name} "Moon""#)]);
        assert!(!outcome.err.contains("moon") && !desk.path("out").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_among_the_inputs_is_read_once() {
    let desk = Desk::new();
    let mut command = assert_cmd::Command::from_std(
        desk.command("render /dev/stdin cube.glb --exclude moon --out-dir out"),
    );
    command.write_stdin(fixture("orrery")).assert().success();
    assert_eq!(
        desk.svg("out/stdin.svg").text,
        desk.draw("orrery.glb --exclude moon").text
    );
}

#[test]
fn a_name_matches_however_its_accents_are_saved_and_a_model_without_it_gets_no_frames() {
    let desk = Desk::new();
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    desk.write(
        "in/a.obj",
        format!("o pie\u{300}ce b\ng pie\u{300}ce b\n{triangle}"),
    );
    desk.write("in/b.obj", triangle);
    desk.ok("render in --only pièce --turntable 2 --out-dir out");
    assert_eq!(desk.files("out"), ["a-0001.svg", "a-0002.svg"]);
}
