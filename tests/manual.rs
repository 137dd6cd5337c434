//! Runs the commands in the README and the docs as they are written, and checks their links.
//!
//! Each picture on a page is made by a command on that page. A stale one fails the test. To make
//! them all anew:
//! `UPDATE_PICTURES=1 cargo test --test manual`.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kurbo::{BezPath, ParamCurve, Vec2};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The same program, as a fresh clone starts it.
const FROM_SOURCE: &str = "cargo run --release -- ";

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let paths = docs.map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([Path::new(ROOT).join("README.md")]).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap())
}

/// What each link or picture outside the fenced blocks points at, within the project.
fn links(page: &str) -> impl Iterator<Item = &str> {
    let prose = page.split("```").step_by(2);
    let targets = prose.flat_map(|text| text.split("](").skip(1));
    let paths = targets.map(|rest| rest.split([')', '#']).next().unwrap());
    paths.filter(|path| !path.is_empty() && !path.contains("://"))
}

/// Holds the fixtures, and a model under each name that stands for the reader's own.
fn readers_folder() -> TempDir {
    let (folder, fixtures) = (TempDir::new().unwrap(), Path::new(ROOT).join("fixtures"));
    std::os::unix::fs::symlink(&fixtures, folder.path().join("fixtures")).unwrap();
    fs::create_dir(folder.path().join("models")).unwrap();
    for name in ["scene.glb", "model.glb", "models/a.glb", "models/b.glb"] {
        fs::copy(fixtures.join("orrery.glb"), folder.path().join(name)).unwrap();
    }
    folder
}

/// Runs the lines that call `lineart` or `cat` and no program that may be missing, and counts them. A
/// preview would never end.
fn run_commands(page: &str, folder: &Path) -> usize {
    let programs = Path::new(env!("CARGO_BIN_EXE_lineart")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut count = 0;
    for (language, text) in blocks(page) {
        let title = text.lines().next().and_then(|line| line.strip_prefix("# "));
        if let ("toml", Some(name)) = (language, title.filter(|name| name.ends_with(".toml"))) {
            fs::write(folder.join(name), text).unwrap();
        }
        let script = text.replace("\\\n", "").replace(FROM_SOURCE, "lineart ");
        let ours = |line: &&str| {
            (line.starts_with("lineart ") || line.starts_with("cat "))
                && !line.contains(" | ")
                && !line.starts_with("lineart preview")
        };
        for line in script.lines().filter(|_| language == "sh").filter(ours) {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", line])
                .current_dir(folder)
                .env("PATH", &path)
                .env("HOME", folder);
            let output = shell.output().unwrap();
            assert!(
                output.status.success(),
                "{line}\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    count
}

/// For each look in an SVG, the length of its paths and their first moment. Neither the order of the
/// strokes nor a point that rounds away can change these.
fn ink(svg: &str) -> BTreeMap<String, (f64, Vec2)> {
    let mut ink = BTreeMap::<_, (f64, Vec2)>::new();
    let document = roxmltree::Document::parse(svg).unwrap();
    for node in document.descendants().filter(|node| node.is_element()) {
        // The dashes of a loop follow its length, to the last digit.
        let varies =
            |name: &str| name == "d" || name == "stroke-dasharray" && node.has_tag_name("path");
        let attributes = node.ancestors().flat_map(|node| node.attributes());
        let look = attributes.filter(|attribute| !varies(attribute.name()));
        let look = look.map(|attribute| format!("{}={} ", attribute.name(), attribute.value()));
        let (length, moment) = ink.entry(look.collect()).or_default();
        let path = BezPath::from_svg(node.attribute("d").unwrap_or_default()).unwrap();
        for segment in path.segments() {
            let step = segment.start().distance(segment.end());
            *length += step;
            *moment += segment.eval(0.5).to_vec2() * step;
        }
    }
    ink
}

/// Platforms round a few coordinates the other way, by a hundredth of a pixel.
fn is_same_ink(a: &str, b: &str) -> bool {
    let (a, b) = (ink(a), ink(b));
    let near = |(a, b): (&(f64, Vec2), &(f64, Vec2))| {
        let shift = a.1 / a.0.max(1.0) - b.1 / b.0.max(1.0);
        (a.0 - b.0).abs() < 1.0 && shift.length() < 0.05
    };
    a.keys().eq(b.keys()) && a.values().zip(b.values()).all(near)
}

fn is_same_picture(made: &Path, kept: &Path) -> bool {
    let (made, kept) = (fs::read(made).unwrap(), fs::read(kept).unwrap_or_default());
    let texts = str::from_utf8(&made).ok().zip(str::from_utf8(&kept).ok());
    made == kept || texts.is_some_and(|(made, kept)| !kept.is_empty() && is_same_ink(made, kept))
}

#[test]
fn a_last_digit_does_not_make_a_picture_stale_but_a_line_or_a_look_does() {
    let svg = r#"<svg><g stroke="red"><path d="M0 0L90 0M5 5L5 70"/></g></svg>"#;
    assert!(is_same_ink(svg, &svg.replace("90", "90.01")));
    for (old, new) in [("red", "tan"), ("70", "73"), ("M5 5L5", "M6 5L6")] {
        assert!(!is_same_ink(svg, &svg.replace(old, new)), "{new}");
    }
}

#[test]
fn the_commands_run_and_make_the_pictures_and_the_links_lead_somewhere() {
    let (mut commands, mut stale) = (0, Vec::new());
    let gallery = fs::read_to_string(Path::new(ROOT).join("docs/gallery.md")).unwrap();
    for path in pages() {
        let (page, folder) = (fs::read_to_string(&path).unwrap(), readers_folder());
        commands += run_commands(&page, folder.path());
        for link in links(&page) {
            let target = path.with_file_name(link);
            // The README may show the gallery's pictures again.
            let is_borrowed =
                path.ends_with("README.md") && gallery.contains(link.trim_start_matches("docs/"));
            if target.parent().unwrap().ends_with("pictures") && !is_borrowed {
                let made = folder.path().join(target.file_name().unwrap());
                assert!(
                    made.exists(),
                    "no command in {} makes {link}",
                    path.display()
                );
                if env::var_os("UPDATE_PICTURES").is_some() {
                    fs::copy(&made, &target).unwrap();
                }
                if !is_same_picture(&made, &target) {
                    stale.push(link.to_owned());
                }
            }
            assert!(
                target.exists(),
                "{} links to the missing {link}",
                path.display()
            );
        }
    }
    assert!(commands > 0);
    assert!(
        stale.is_empty(),
        "{stale:?} are stale; run this test with UPDATE_PICTURES=1"
    );
}
