//! What every run promises: exit codes, clean streams, whole files and the same bytes.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::cli::support::{Desk, cube_and_camera, fixture};
use crate::generator::{Gltf, Node, Shape};

#[test]
fn a_plain_run_writes_the_inputs_name_here_and_says_nothing() {
    let desk = Desk::new();
    desk.write("deep/harbour.v2.glb", fixture("lighthouse"));
    let outcome = desk.ok("render deep/harbour.v2.glb");
    assert_eq!((&*outcome.out, &*outcome.err), ("", ""));
    let svg = desk.svg("harbour.v2.svg");
    assert!(svg.text.contains(r#"viewBox="0 0 1600 1067""#));
    for layer in [
        "silhouette",
        "contour",
        "crease",
        "material",
        "loose",
        "light-contour",
        "shadow",
    ] {
        assert!(svg.layers().contains(&layer), "{layer}");
    }
    assert_eq!(desk.draw("lighthouse.glb").text, svg.text);
}

#[test]
fn the_extension_or_the_flag_picks_the_format() {
    let desk = Desk::new();
    for (flags, name, start) in [
        ("-o a.PNG", "a.PNG", &b"\x89PNG"[..]),
        ("-o a.pdf", "a.pdf", b"%PDF"),
        ("-o a.json", "a.json", b"{"),
        ("-o bare", "bare", b"<?xml"),
        ("-o a.dat --format pdf", "a.dat", b"%PDF"),
        ("--format png", "cube.png", b"\x89PNG"),
    ] {
        desk.ok(&format!("render cube.glb --size 80x60 {flags}"));
        assert!(desk.read(name).starts_with(start), "{flags}");
    }
}

#[test]
fn a_bad_input_gets_one_line_and_leaves_the_old_drawing() {
    let desk = Desk::new();
    desk.write("cut.glb", &fixture("lighthouse")[..50_000]);
    desk.write("page.glb", "<html></html>");
    desk.write("out/kept.svg", "yesterday");
    for name in ["missing.glb", "cut.glb", "page.glb"] {
        let outcome = desk.fails(&format!("render {name} -o out/kept.svg"), 1, &[name]);
        assert_eq!(outcome.err.lines().count(), 1, "{}", outcome.err);
        assert_eq!(desk.read("out/kept.svg"), b"yesterday");
        assert_eq!(desk.files("out"), ["kept.svg"]);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let desk = Desk::new();
    desk.fails(
        "render cube.glb -o nowhere/a.svg",
        1,
        &["no folder nowhere"],
    );
    desk.fails(
        "render cube.glb --out-dir orrery.glb",
        1,
        &["cannot write orrery.glb"],
    );
}

#[cfg(unix)]
#[test]
fn a_replaced_drawing_keeps_its_permissions_and_the_link_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = Desk::new();
    let mode = |name| fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
    desk.write("real.svg", "yesterday");
    fs::set_permissions(desk.path("real.svg"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.svg", desk.path("link.svg")).unwrap();
    desk.ok("render cube.glb -o link.svg");
    desk.ok("render cube.glb -o new.svg");
    assert!(desk.path("link.svg").is_symlink());
    assert_eq!(desk.read("real.svg"), desk.read("new.svg"));
    assert_eq!(
        (mode("real.svg"), mode("new.svg")),
        (0o640, mode("cube.glb"))
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_only_whole_drawings() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    let desk = Desk::new();
    for round in 0..8 {
        let line = format!("render cube.glb --turntable 100000 --out-dir {round}");
        let mut child = desk.command(&line).spawn().unwrap();
        while !desk.path(&format!("{round}/cube-0003.svg")).exists() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        let kill = format!("kill -INT {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(2));
        for name in desk.files(&round.to_string()) {
            let text = desk.read(&format!("{round}/{name}"));
            assert!(
                name.starts_with("cube-") && text.ends_with(b"</svg>\n"),
                "{name}"
            );
        }
    }
}

/// The signal is sent as soon as a temporary file is seen, and so mostly while it is there.
#[cfg(target_os = "linux")]
#[test]
fn a_hang_up_leaves_no_temporary_file_and_nohup_still_holds() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    let desk = Desk::new();
    let run = |setup: &str, disposition: &str, frames: u32, folder: &str| {
        let script = format!(
            "{setup} mkdir {folder}
            env --{disposition}-signal=HUP,XFSZ \"$0\" render cube.glb --turntable {frames} --out-dir {folder} &
            until set -- {folder}/.lineart-*; [ -e $1 -o -e {folder}/cube-0050.svg ] || ! kill -0 $!; do :; done
            kill -HUP $!; wait $!"
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_lineart")]);
        let status = shell.current_dir(desk.path("")).output().unwrap().status;
        assert_eq!(status.signal(), None);
        let files = desk.files(folder);
        assert!(
            files.iter().all(|name| name.starts_with("cube-")),
            "{files:?}"
        );
        (status.code().unwrap(), files.len())
    };
    for round in 0..4 {
        assert_eq!(run("", "default", 100_000, &round.to_string()).0, 128 + 1);
    }
    assert_eq!(run("", "ignore", 100, "kept"), (0, 100));
    // Here the signal comes from the very write.
    assert_eq!(run("ulimit -c 0; ulimit -f 0;", "default", 1, "full").1, 0);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    for line in [
        "render cube.glb -o -",
        "info cube.glb",
        "info cube.glb --json",
        "style ink",
        "completions bash",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = desk.command(line).stdout(closed).output().unwrap();
        assert_eq!(
            (output.status.code(), &*output.stderr),
            (Some(0), &b""[..]),
            "{line}"
        );
    }
    let (_, closed) = std::io::pipe().unwrap();
    let mut noisy = desk.command("render cube.glb --ground --stats");
    assert!(
        noisy
            .stdout(Stdio::null())
            .stderr(closed)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn one_thread_and_two_give_the_same_bytes() {
    let desk = Desk::new();
    for flags in [
        "lighthouse.glb",
        "lighthouse.glb --style toon --with highlight,cast --size 600x400",
        "lighthouse.glb --style plotter --with hatch,hidden --orbit 200,30 --ground",
        "still-life.glb --style sketch --light lamp --lighting split --group-by object",
        "still-life.glb --lighting enclosed --format json",
        "still-life.glb --style technical --format pdf",
        "orrery.glb --time 0.3 --format png --size 300x200",
    ] {
        let [one, two] = ["1", "2"].map(|threads| {
            let mut command = desk.command(&format!("render {flags} -o -"));
            command
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .stdout
        });
        assert!(one.len() > 1000 && one == two, "{flags}");
    }
}

#[test]
fn an_empty_view_is_an_error_that_says_why_but_a_blank_frame_is_a_note() {
    let lens = |property, value| {
        let mut file = cube_and_camera([0.0; 3]);
        file.json["cameras"][0]["perspective"][property] = serde_json::json!(value);
        file
    };
    for (file, why) in [
        (cube_and_camera([0.0, 0.0, 9.0]), "faces away"),
        (
            cube_and_camera([5.0, 0.0, 0.0]),
            "outside the camera's frame",
        ),
        (lens("zfar", 2.0), "far plane"),
        (lens("znear", 9.0), "near plane"),
    ] {
        let desk = Desk::with(&file);
        desk.fails(
            "render model.glb",
            1,
            &["model.glb: the page is blank", why],
        );
        assert!(!desk.path("model.svg").exists());
        let outcome = desk.ok("render model.glb --turntable 1");
        outcome.says(&["note: model.glb: the page is blank", why]);
        assert_eq!(desk.svg("model-0001.svg").layers(), [""; 0]);
    }
}

#[test]
fn names_stay_text_in_the_drawing_and_on_the_terminal() {
    let name = "</g><script>&\"\u{1b}[2J\u{7}\r\n\u{9b}\u{202e}";
    let mut file = Gltf::new();
    let paint = file.material(name, [200; 3]);
    file.painted_object(name, &Shape::cuboid([1.0; 3]), paint);
    file.add(
        Node::new(name)
            .perspective(40.0)
            .look([2.0, 3.0, 5.0], [0.0; 3]),
    );
    file.add(Node::new(name).sun());
    let desk = Desk::with(&file);
    let is_plain =
        |text: &str| !text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}');

    desk.write("s.toml", "[[rule]]\nobjects = [\"<script>\\u001b\"]");
    let drawn = desk.ok("render model.glb --group-by object --style s.toml -o -");
    assert!(drawn.out.contains("&lt;script&gt;&amp;&quot;") && !drawn.out.contains("<script"));
    assert!(!drawn.out.contains(['\u{1b}', '\u{7}']));
    drawn.says(&["<script>"]);
    assert!(is_plain(&drawn.err));
    for flag in ["--only", "--see-through", "--camera", "--light", "--target"] {
        let outcome = desk.fails(&format!("render model.glb {flag} none"), 1, &["<script>"]);
        assert!(
            is_plain(&outcome.err) && outcome.err.lines().count() == 1,
            "{flag}"
        );
    }
    let info = desk.ok("info model.glb").out;
    assert!(info.contains("<script>") && is_plain(&info));
    assert!(is_plain(
        &desk.fails("render \u{1b}[2J.glb", 1, &["[2J.glb"]).err
    ));
    let json: serde_json::Value =
        serde_json::from_str(&desk.ok("info model.glb --json").out).unwrap();
    assert_eq!(json["objects"][0]["name"], name);
}

#[test]
fn stats_list_the_stages_that_ran_and_quiet_drops_the_notes() {
    let desk = Desk::new();
    let lit = desk.ok("render cube.glb --ground --stats --quiet");
    lit.says(&[
        "12 triangles",
        "light buffer",
        "shadow cast",
        "camera pass",
        "write",
        "total",
    ]);
    assert!(!lit.err.contains("note") && lit.out.is_empty());
    let unlit = desk.ok("render still-life.glb --layers contour --stats");
    assert!(unlit.err.contains("camera pass") && !unlit.err.contains("light buffer"));
}

#[test]
fn no_drawing_overwrites_a_texture_or_the_style() {
    let mut model = cube_and_camera([0.0; 3]);
    model.json["images"] = json!([{ "uri": "cube.png" }, { "uri": "f-0002.png" }]);
    let desk = Desk::with(&model);
    for name in ["cube.png", "f-0002.png", "mine.toml"] {
        desk.write(name, "# kept");
    }
    for flags in [
        "-o cube.png",
        "cube.glb --format png",
        "--turntable 2 --size 40x30 -o f.png",
        "--style mine.toml -o mine.toml --format svg",
    ] {
        desk.fails(
            &format!("render model.glb {flags}"),
            2,
            &["would overwrite"],
        );
    }
    for name in ["cube.png", "f-0002.png", "mine.toml"] {
        assert_eq!(desk.read(name), b"# kept");
    }
}
