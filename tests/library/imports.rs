//! Imports point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;

/// From the top down.
const FOLDERS: [&str; 10] = [
    "cli",
    "pipeline",
    "draw",
    "trace",
    "raster",
    "visibility",
    "reshape",
    "import",
    "scene",
    "base",
];

/// From the crate's root.
type Names = Vec<String>;

/// The code of each module, without its comments and tests.
fn modules() -> BTreeMap<Names, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .min_depth(2)
        .into_iter()
        .map(Result::unwrap);
    let module = |file: walkdir::DirEntry| {
        let name = file
            .path()
            .strip_prefix(&root)
            .ok()?
            .to_str()?
            .strip_suffix(".rs")?;
        let names = name
            .split(['/', '\\'])
            .filter(|&it| it != "mod")
            .map(String::from);
        let text = std::fs::read_to_string(file.path()).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code = Vec::from_iter(lines.filter(|it| !it.trim_start().starts_with("//")));
        (!name.contains("tests")).then(|| (names.collect(), code.join("\n")))
    };
    files.filter_map(module).collect()
}

/// Each path in a module's code that starts at the root, at its parent or at one of its children.
fn paths(module: &Names, code: &str) -> Vec<Names> {
    let pattern =
        Regex::new(r"(?:\buse (?:self::)?|\b(crate|super)::)((?:\w+::)*)(\w+|\{[^;]*\};)").unwrap();
    let mut paths = Vec::new();
    for found in pattern.captures_iter(code) {
        for last in found[3].split(',') {
            let last = last.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
            let whole = format!(
                "{}::{}{last}",
                found.get(1).map_or("", |it| it.as_str()),
                &found[2]
            );
            let mut path = module.clone();
            for name in whole.split("::").filter(|it| !it.is_empty()) {
                match name {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    _ => path.push(name.to_owned()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

/// For each file or folder, those beside it that it uses. A name that a `mod.rs` passes on counts as
/// its source's.
fn uses() -> BTreeMap<Names, BTreeSet<Names>> {
    let (modules, mut uses) = (modules(), BTreeMap::<_, BTreeSet<_>>::new());
    let all = BTreeMap::from_iter(modules.iter().map(|(it, code)| (it, paths(it, code))));
    for (&module, paths) in &all {
        for path in paths {
            let shared = module.iter().zip(path).take_while(|(a, b)| a == b).count();
            let Some(used) = path.get(..=shared).filter(|_| shared < module.len()) else {
                continue;
            };
            let mut passed_on = all.get(&used[..shared].to_vec()).into_iter().flatten();
            let source = passed_on.find(|it| {
                it.len() > used.len() && it.starts_with(&used[..shared]) && it.last() == used.last()
            });
            let used = match source {
                Some(source) if !modules.contains_key(used) => &source[..=shared],
                _ => used,
            };
            if modules.contains_key(used) && used != &module[..=shared] {
                uses.entry(module[..=shared].to_vec())
                    .or_default()
                    .insert(used.to_vec());
            }
        }
    }
    uses
}

#[test]
fn no_folder_uses_one_above_it() {
    let row = |names: &Names| FOLDERS.iter().position(|it| *it == names[0]).unwrap();
    let uses = Vec::from_iter(uses().into_iter().filter(|it| it.0.len() == 1));
    assert!(uses.len() >= FOLDERS.len() - 2);
    for (folder, used) in uses {
        assert!(
            used.iter().all(|it| row(it) > row(&folder)),
            "{folder:?} uses {used:?}"
        );
    }
}

#[test]
fn no_imports_run_in_a_circle_at_any_depth() {
    let mut uses = uses();
    assert!(uses.len() > 100);
    // What uses nothing that is left, or is used by nothing that is left, is in no circle.
    loop {
        let before = uses.clone();
        uses.values_mut()
            .for_each(|used| used.retain(|it| before.contains_key(it)));
        uses.retain(|it, used| !used.is_empty() && before.values().any(|all| all.contains(it)));
        if uses == before {
            break;
        }
    }
    let line = |(it, used): (&Names, &BTreeSet<Names>)| {
        let used = Vec::from_iter(used.iter().map(|it| it[it.len() - 1].as_str()));
        format!("{} uses {}\n", it.join("/"), used.join(", "))
    };
    assert!(
        uses.is_empty(),
        "{}",
        String::from_iter(uses.iter().map(line))
    );
}
