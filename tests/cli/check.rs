//! `--check`.

use crate::cli::support::{Desk, fixture};

/// Runs a check, which must leave everything as it was, and gives its lines about stale files.
#[track_caller]
fn stale(desk: &Desk, line: &str) -> Vec<String> {
    let state = || {
        let entries = walkdir::WalkDir::new(desk.path("")).sort_by_file_name();
        let entries = entries.into_iter().map(Result::unwrap);
        Vec::from_iter(
            entries.map(|it| (it.metadata().unwrap().modified().unwrap(), it.into_path())),
        )
    };
    let (before, outcome) = (state(), desk.run(&format!("render {line} --check -q")));
    assert_eq!(state(), before);
    let lines = outcome
        .err
        .lines()
        .filter_map(|it| it.strip_prefix("stale: "));
    let lines = Vec::from_iter(lines.map(|it| it.replace('\\', "/")));
    assert_eq!(
        outcome.code,
        Some((!lines.is_empty()).into()),
        "{}",
        outcome.err
    );
    lines
}

#[test]
fn a_still_is_stale_if_it_is_missing_or_would_change() {
    let desk = Desk::new();
    assert_eq!(
        stale(&desk, "cube.glb -o new/a.svg"),
        ["new/a.svg is missing"]
    );
    for format in ["svg", "png", "pdf", "dxf", "json"] {
        let line = format!("cube.glb --size 200x200 --format {format}");
        assert_eq!(stale(&desk, &line), [format!("cube.{format} is missing")]);
        desk.ok(&format!("render {line}"));
        assert_eq!(stale(&desk, &line), [""; 0]);
        assert_eq!(
            stale(&desk, &format!("{line} --zoom 0.5")),
            [format!("cube.{format} would change")]
        );
    }
    desk.write("cube.svg", "<svg/>");
    assert_eq!(stale(&desk, "cube.glb"), ["cube.svg would change"]);
    desk.fails("render cube.glb --check -o -", 2, &["standard output"]);
}

#[test]
fn what_does_not_change_the_drawing_does_not_make_it_stale() {
    let desk = Desk::new();
    for name in ["a.svg", "a.dxf", "a.json"] {
        desk.ok(&format!("render cube.glb -o {name}"));
        let text = String::from_utf8(desk.read(name)).unwrap();
        desk.write("moved/cube.glb", fixture("cube"));
        desk.write(name, format!("\u{feff}{text}\n").replace('\n', "\r\n"));
        assert_eq!(
            stale(&desk, &format!("moved/cube.glb -o {name} --stats")),
            [""; 0]
        );
    }
}

#[test]
fn each_stale_drawing_of_a_folder_is_named() {
    let (desk, line) = (Desk::new(), "in --out-dir out --size 200x200");
    for name in ["in/a.glb", "in/b.glb"] {
        desk.write(name, fixture("cube"));
    }
    assert_eq!(stale(&desk, line).len(), 2);
    desk.ok(&format!("render {line}"));
    desk.write("in/b.glb", fixture("orrery"));
    desk.write("in/new/c.glb", fixture("cube"));
    assert_eq!(
        stale(&desk, line),
        ["out/b.svg would change", "out/new/c.svg is missing"]
    );
    desk.fails(&format!("render {line} --check"), 1, &["2 of 3 are stale"]);
}

#[test]
fn frames_are_checked_and_so_are_those_past_the_end() {
    let desk = Desk::new();
    desk.ok("render cube.glb --turntable 4 --orbit 10,20 --out-dir f");
    let check = |flags| {
        stale(
            &desk,
            &format!("cube.glb --orbit 10,20 --out-dir f {flags}"),
        )
    };
    assert_eq!(check("--turntable 4"), [""; 0]);
    let shorter = check("--turntable 3");
    assert_eq!(
        shorter.last().unwrap(),
        "f/cube-0004.svg is past the last frame"
    );
    assert!(shorter.contains(&"f/cube-0002.svg would change".into()));
    std::fs::remove_file(desk.path("f/cube-0003.svg")).unwrap();
    assert_eq!(check("--turntable 4"), ["f/cube-0003.svg is missing"]);
    assert_eq!(check("--turntable 4 --frames 1..2"), [""; 0]);
}
