//! Imports point one way.

use std::path::Path;

/// From the top down. Those that share a row may use each other.
const ORDER: &[&[&str]] = &[
    &["main", "cli"],
    &[
        "lib", "options", "render", "sequence", "views", "setup", "workload",
    ],
    &["write"],
    &["sheet"],
    &["draw"],
    &["style"],
    &["trace"],
    &["raster"],
    &["stroke"],
    &["edges"],
    &["visibility"],
    &["view"],
    &["reshape"],
    &["import"],
    &["scene"],
    &["geom"],
    &["layer", "diagnostic", "memory"],
];

fn row(module: &str) -> usize {
    let row = ORDER.iter().position(|row| row.contains(&module));
    row.unwrap_or_else(|| panic!("{module} has no place in the order"))
}

#[test]
fn no_module_uses_one_above_it() {
    let (root, mut uses) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for file in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&root).unwrap();
        let name = path.to_string_lossy();
        if !name.ends_with(".rs") || name.contains("tests") {
            continue;
        }
        let own = row(name.split(['/', '\\', '.']).next().unwrap());
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        for line in code.filter(|line| !line.trim_start().starts_with("//")) {
            for used in line.split("crate::").skip(1) {
                let module = used
                    .split(|c: char| !c.is_ascii_lowercase())
                    .next()
                    .unwrap();
                assert!(
                    module.is_empty() || row(module) >= own,
                    "{name} uses {module}"
                );
                uses += 1;
            }
        }
    }
    assert!(uses > 100);
}
