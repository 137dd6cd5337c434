//! Times the whole program and each of its stages, on generated scenes at two sizes.
//!
//! `cargo bench` runs them all, and `cargo bench -- knot fan` those that it names.

#[path = "../../fixtures/generator/mod.rs"]
mod generator;
mod scenes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 5;
const LINES: &str = "--layers contour,border,crease,intersection,light-contour,shadow";
/// What the knot is also drawn with, to compare against `LINES`.
const MODES: [&str; 6] = [
    "",
    "--lighting enclosed",
    "--with hatch",
    "--style technical",
    "--style sketch",
    "--style toon",
];

struct Run {
    milliseconds: f64,
    bytes: usize,
    stats: String,
}

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, size, build) in scenes::ALL {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.contains(word.as_str())) {
            continue;
        }
        let [small, large] = [size / 10, size].map(|size| {
            let path =
                PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{size}.glb"));
            build(size).save(&path);
            path
        });
        let (tenth, whole) = (fastest(&small, LINES), fastest(&large, LINES));
        println!(
            "{name}, {size}: {:.1} ms. Against a tenth the size, {:.1}x the time and {:.1}x the drawing\n{}",
            whole.milliseconds,
            whole.milliseconds / tenth.milliseconds,
            whole.bytes as f64 / tenth.bytes as f64,
            whole.stats,
        );
        for flags in MODES.iter().filter(|_| name == "knot") {
            let ratio = fastest(&large, flags).milliseconds / whole.milliseconds;
            println!("  {ratio:.2}x that time with [{flags}]");
        }
    }
}

fn fastest(scene: &Path, flags: &str) -> Run {
    let run = |_| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lineart"));
        command
            .arg("render")
            .arg(scene)
            .args(["-o", "-", "--stats"])
            .args(flags.split_whitespace());
        let start = Instant::now();
        let output = command.output().expect("the program starts");
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{log}");
        let stats = log
            .split_once('\n')
            .map_or("", |(_, table)| table)
            .to_owned();
        Run {
            milliseconds,
            bytes: output.stdout.len(),
            stats,
        }
    };
    (0..ROUNDS)
        .map(run)
        .min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds))
        .expect("there are rounds")
}
