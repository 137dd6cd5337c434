//! `info`, `style`, `completions` and `--help`.

use lineart::{Layer, Style};
use serde_json::{Value, json};

use crate::cli::support::Desk;

#[test]
fn info_gives_counts_bounds_and_the_names_that_flags_take() {
    let desk = Desk::new();
    let info: Value = serde_json::from_str(&desk.ok("info cube.glb --json").out).unwrap();
    assert_eq!(info["triangles"], 12);
    assert_eq!(info["bounds"], json!([[-0.5, -0.5, -0.5], [0.5, 0.5, 0.5]]));
    let text = desk.ok("info orrery.glb").out;
    for name in ["earth arm", "brass", "above", "daylight", "orbit: 2 s"] {
        assert!(text.contains(name), "{name}");
    }
    assert_ne!(desk.ok("info orrery.glb --time 0.5").out, text);
    desk.fails("info gone.glb", 1, &["gone.glb"]);
}

#[test]
fn a_printed_style_draws_as_the_built_in_one() {
    let desk = Desk::new();
    for name in Style::NAMES {
        desk.write("own.toml", desk.ok(&format!("style {name}")).out);
        let [own, built_in] =
            ["own.toml", name].map(|style| desk.draw(&format!("cube.glb --style {style}")));
        assert!(own.length() > 0.0 && own.text == built_in.text, "{name}");
    }
    desk.fails("style oil", 2, &["sketch"]);
}

#[test]
fn completions_know_the_flags_and_their_values() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = desk.ok(&format!("completions {shell}")).out;
        assert!(
            script.contains("silhouette-group") && script.contains("enclosed"),
            "{shell}"
        );
    }
}

#[test]
fn short_help_fits_one_screen_and_the_long_one_agrees_with_the_manual() {
    let help = Desk::new().ok("render --help").out;
    let short = Desk::new().ok("render -h").out;
    assert!(
        short.lines().count() <= 24 && short.contains("--style") && short.contains("--help"),
        "{short}"
    );
    assert!(
        help.lines()
            .chain(short.lines())
            .all(|line| line.len() <= 100)
    );
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md")).unwrap();
    let flags = |text: &str| -> std::collections::BTreeSet<String> {
        let words = text.split(|c: char| c != '-' && !c.is_ascii_lowercase());
        words
            .filter(|word| word.starts_with("--") && !word.ends_with('-'))
            .map(str::to_owned)
            .collect()
    };
    assert_eq!(
        flags(&format!("{help} --json --port --no-open")),
        flags(&manual)
    );
    assert!(Layer::ALL.iter().all(|layer| help.contains(layer.id())));
}

#[test]
fn the_man_page_has_every_flag() {
    let desk = Desk::new();
    let page = desk.ok("man").out.replace("\\-", "-");
    assert!(page.contains(".TH lineart 1") && page.contains("--json"));
    let help = desk.ok("render --help").out;
    let flags = help
        .lines()
        .filter_map(|line| line.split_whitespace().find(|it| it.starts_with("--")));
    for flag in flags
        .map(|it| it.trim_end_matches([',', ']']))
        .filter(|&it| it != "--help")
    {
        assert!(page.contains(flag), "{flag}");
    }
}
