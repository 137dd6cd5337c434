//! Runs the commands in the README and the docs as they are written, and checks their links and anchors.
//!
//! Each picture on a page is made by a command on that page. A stale one fails the test. To make
//! them all anew:
//! `UPDATE_PICTURES=1 cargo test --test manual`.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use kurbo::{BezPath, ParamCurve, Vec2};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The same program, as a fresh clone starts it.
const FROM_SOURCE: &str = "cargo run --release -- ";
/// How the lines start that build or install something, which takes the network and other tools.
const BUILDS: [&str; 4] = [FROM_SOURCE, "cargo install ", "cargo fuzz ", "pip "];
/// And those that are not run here: these tests themselves, and what the wheel's tests run.
const ELSEWHERE: [&str; 2] = ["cargo test", "python "];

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

/// The path and the anchor of each link or picture outside the fenced blocks, within the project.
/// Either may be empty.
fn links(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let prose = page.split("```").step_by(2);
    let rests = prose.flat_map(|text| text.split("](").skip(1));
    let targets = rests.map(|rest| rest.split(')').next().unwrap());
    let ours = targets.filter(|target| !target.contains("://"));
    ours.map(|target| target.split_once('#').unwrap_or((target, "")))
}

/// The anchor of each heading, as GitHub spells it.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    let lines = page.split("```").step_by(2).flat_map(str::lines);
    lines.filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
        words.replace(' ', "-").chars().filter(is_kept).collect()
    })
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

/// A shell in `folder`, which finds the program that is under test first.
fn shell(line: &str, folder: &Path) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_lineart")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-c", line])
        .current_dir(folder)
        .env("PATH", path)
        .env("HOME", folder);
    shell
}

/// The answer to a request for the address that a preview prints.
fn fetch_page(printed: impl Read) -> Option<String> {
    let address = BufReader::new(printed).lines().next()?.ok()?;
    let (host, path) = address.strip_prefix("http://")?.split_once('/')?;
    let request = format!("GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    let (mut stream, mut answer) = (TcpStream::connect(host).ok()?, String::new());
    stream.write_all(request.as_bytes()).ok()?;
    stream.read_to_string(&mut answer).ok()?;
    Some(answer)
}

/// A preview would never end, so it is stopped once it has served its page.
fn run_preview(line: &str, folder: &Path) {
    let words = line.split(" #").next().unwrap().replace(" --no-open", "");
    let mut command = shell(&format!("exec {words} --no-open"), folder);
    let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
    let answer = fetch_page(server.stdout.as_mut().unwrap()).unwrap_or_default();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{line}\n{answer}");
}

fn run(line: &str, folder: &Path) {
    if !line.starts_with("lineart preview") {
        let output = shell(line, folder).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}\n{errors}");
    } else if cfg!(feature = "preview") {
        run_preview(line, folder);
    }
}

/// The steps of a workflow that call `lineart`, for the first job of its matrix.
fn steps(workflow: &str) -> impl Iterator<Item = String> {
    let frames = workflow.split('"').nth(1).unwrap_or_default();
    let lines = workflow.lines().filter_map(|line| line.split_once("run: "));
    let ours = lines.filter(|(_, line)| line.starts_with("lineart "));
    ours.map(move |(_, line)| line.replace("${{ matrix.frames }}", frames))
}

/// Does what the blocks of a page say, in their order, and counts the commands.
fn run_commands(page: &str, folder: &Path) -> usize {
    let mut count = 0;
    for (language, text) in blocks(page) {
        let (first, rest) = text.split_once('\n').unwrap();
        let lines: Vec<String> = match language {
            "sh" => {
                let script = text.replace("\\\n", "").replace(FROM_SOURCE, "lineart ");
                let others = || BUILDS.iter().chain(&ELSEWHERE);
                let is_run = |line: &&str| !others().any(|it| line.starts_with(it));
                script.lines().filter(is_run).map(str::to_owned).collect()
            }
            "yaml" => steps(text).collect(),
            "console" => {
                let line = format!("{} 2>&1", first.strip_prefix("$ ").unwrap());
                let output = shell(&line, folder).output().unwrap();
                assert_eq!(String::from_utf8_lossy(&output.stdout), rest, "{line}");
                continue;
            }
            "toml" => {
                if let Some(name) = first.strip_prefix("# ").filter(|it| it.ends_with(".toml")) {
                    fs::write(folder.join(name), text).unwrap();
                }
                continue;
            }
            // The wheel's tests have Python.
            "python" | "text" => continue,
            _ => panic!("nothing runs a block of {language:?}:\n{text}"),
        };
        for line in &lines {
            run(line, folder);
        }
        count += lines.len();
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
fn an_anchor_is_a_heading_outside_the_blocks() {
    let page = "# A part's `u`, cut-out\n```toml\n# a.toml\n```\n## 3MF\n[a](#3mf) [b](b.md)";
    assert!(anchors(page).eq(["a-parts-u-cut-out", "3mf"]));
    assert!(links(page).eq([("", "3mf"), ("b.md", "")]));
}

#[test]
fn every_link_and_anchor_leads_somewhere() {
    let mut broken = Vec::new();
    for path in pages()
        .into_iter()
        .chain([Path::new(ROOT).join("CHANGELOG.md")])
    {
        for (link, anchor) in links(&fs::read_to_string(&path).unwrap()) {
            let target = match link {
                "" => path.clone(),
                _ => path.with_file_name(link),
            };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}#{anchor}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let is_listed = links(&readme).any(|(link, _)| Path::new(ROOT).join(link) == *page);
        assert!(is_listed, "{}", page.display());
    }
}

#[test]
fn the_commands_run_and_make_every_picture() {
    let pictures = Path::new(ROOT).join("docs/pictures");
    let (mut commands, mut drawn, mut stale) = (0, BTreeSet::new(), Vec::new());
    for path in pages() {
        let (page, folder) = (fs::read_to_string(&path).unwrap(), readers_folder());
        commands += run_commands(&page, folder.path());
        // The README, whose links start with `docs/`, only shows the pictures of other pages again.
        for name in links(&page).filter_map(|(link, _)| link.strip_prefix("pictures/")) {
            let (made, kept) = (folder.path().join(name), pictures.join(name));
            assert!(
                made.exists(),
                "no command in {} makes {name}",
                path.display()
            );
            if env::var_os("UPDATE_PICTURES").is_some() {
                fs::copy(&made, &kept).unwrap();
            }
            if !is_same_picture(&made, &kept) {
                stale.push(name.to_owned());
            }
            drawn.insert(kept);
        }
    }
    assert!(commands > 0);
    assert!(
        stale.is_empty(),
        "{stale:?} are stale; run this test with UPDATE_PICTURES=1"
    );
    for picture in fs::read_dir(pictures).unwrap() {
        let picture = picture.unwrap().path();
        assert!(drawn.contains(&picture), "no page draws {picture:?}");
    }
}

/// The commands of a page that build, in blocks or in its prose. Those that make a wheel come first.
fn builds(name: &str) -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join(name)).unwrap();
    let spans = page
        .split("```")
        .step_by(2)
        .flat_map(|it| it.split('`').skip(1).step_by(2));
    let scripts = blocks(&page).filter(|it| it.0 == "sh");
    let lines = scripts.flat_map(|it| it.1.lines()).chain(spans);
    let builds = lines.filter(|line| BUILDS.iter().any(|it| line.starts_with(it)));
    builds.map(str::to_owned).collect()
}

#[test]
#[ignore = "builds the program anew, with git, pip and the network"]
fn each_way_to_install_works_in_a_fresh_clone() {
    let home = TempDir::new().unwrap();
    let run = |script: &str| {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(home.path())
            .env("ROOT", ROOT)
            .env("CARGO_INSTALL_ROOT", home.path().join("env"))
            .env("CARGO_TARGET_DIR", home.path().join("target"))
            // It is the way that is tried here, and optimising would take minutes.
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}\n{errors}");
    };
    run(
        r#"git init -q origin; cd origin; git --work-tree="$ROOT" add -A
        git -c user.name=test -c user.email= commit -qm test; git clone -q . ../clone"#,
    );
    let url = format!("file://{}/origin", home.path().display());
    let start = "python3 -m venv --clear env; . env/bin/activate; cd clone";
    let draw = "render fixtures/cube.glb -o ../cube.svg";
    let mut lines = [builds("README.md"), builds("docs/install.md")].concat();
    assert!(lines.len() > 5);
    let mut seen = BTreeSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    for line in lines {
        let takes_wheel = line.contains(".whl") || line.contains("--find-links");
        let folder = if takes_wheel { "dist" } else { "." };
        let proof = match line.split(' ').nth(1) {
            Some("install") if line.contains("[step]") => {
                format!("python -m lineart {draw}; python -c 'import cascadio'")
            }
            Some("install") => format!("../env/bin/lineart {draw}"),
            Some("wheel") => "ls dist/lineart-*.whl".to_owned(),
            _ => "test -s out.svg".to_owned(),
        };
        run(&format!(
            "{start}; (cd {folder}; {}); {proof}",
            line.replace("URL", &url)
        ));
    }
    // The fuzzer takes its first input and no more, since what it might find is not seeded.
    run(&format!(
        "{start}; {} -runs=0",
        builds("docs/developing.md").join("; ")
    ));
}
