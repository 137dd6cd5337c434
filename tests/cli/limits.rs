//! Scenes that are too large for the program, or for the memory that it is allowed.

use crate::cli::support::Desk;
use crate::generator::{Gltf, Node, Shape};

/// So many copies of a shape, in a row along x.
fn row(shape: &Shape, count: usize) -> Gltf {
    let mut file = Gltf::new();
    let mesh = file.mesh(shape);
    for step in 0..count {
        file.add(
            Node::new("copy")
                .mesh(mesh)
                .at([3.0 * step as f32, 0.0, 0.0]),
        );
    }
    file
}

/// A thousand boxes in one mesh, with 12,000 triangles and as many sharp edges.
fn boxes() -> Shape {
    let at = |n: u32| [n % 10, n / 10 % 10, n / 100].map(|it| it as f32 / 5.0);
    let each = (0..1000).map(|n| Shape::cuboid([0.1; 3]).moved(at(n)));
    each.reduce(Shape::join).unwrap()
}

#[test]
fn the_limit_on_edges_counts_those_in_view() {
    let desk = Desk::with(&row(&boxes(), 1000));
    for flags in ["", " --exact --turntable 2", " --views front,top"] {
        let phrases = ["12.0 million sharp", "limit is 10 million", "--only"];
        desk.fails(&format!("render model.glb{flags}"), 1, &phrases);
    }
    let close = "model.glb --eye 1,1,6 --target 1,1,0 --size 200x200";
    assert!(desk.draw(close).length() > 0.0);
}

#[test]
fn smooth_triangles_do_not_count_as_edges() {
    let desk = Desk::with(&row(&Shape::sphere(1.0, 256), 120));
    let info: serde_json::Value =
        serde_json::from_str(&desk.ok("info model.glb --json").out).unwrap();
    assert!(info["triangles"].as_u64().unwrap() * 3 / 2 > 10_000_000);
    assert!(
        desk.draw("model.glb --exact --layers contour,crease")
            .length()
            > 0.0
    );
}

#[cfg(target_os = "linux")]
fn capped(desk: &Desk, mebibytes: u32, line: &str) -> (Option<i32>, String) {
    let script = format!(r#"ulimit -v {} && exec "$0" {line}"#, mebibytes << 10);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_lineart")]);
    shell
        .current_dir(desk.path(""))
        .env("RAYON_NUM_THREADS", "2");
    let output = shell.output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_that_names_the_model_and_loses_nothing() {
    let desk = Desk::with(&row(&boxes(), 800));
    desk.write("out/a.png", "yesterday");
    for (model, flags) in [("model.glb", "--exact"), ("cube.glb", "--size 16000x16000")] {
        let (code, message) = capped(&desk, 400, &format!("render {model} {flags} -o out/a.png"));
        assert_eq!((code, message.lines().count()), (Some(1), 1), "{message}");
        let start = format!("error: {model}: there is not enough memory");
        assert!(message.starts_with(&start), "{message}");
    }
    assert_eq!(desk.read("out/a.png"), b"yesterday");
    assert_eq!(desk.files("out"), ["a.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_batch_goes_on_past_a_model_that_says_it_will_not_fit() {
    let desk = Desk::new();
    desk.write("model.glb", "{ ");
    let file = std::fs::File::options()
        .write(true)
        .open(desk.path("model.glb"));
    file.unwrap().set_len(1 << 30).unwrap();
    let (code, message) = capped(&desk, 400, "render model.glb cube.glb --out-dir out");
    assert_eq!(code, Some(1), "{message}");
    assert!(message.contains("not enough memory to unpack"), "{message}");
    assert_eq!(desk.files("out"), ["cube.svg"]);
}
