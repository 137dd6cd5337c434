//! Accents, fractions, and letters from a font of the user's.

use kurbo::{Point, Rect};
use serde_json::Value;

use crate::cli::support::Desk;

/// A TrueType font of 1000 units to the em, whose one letter is a box of 800 by 700.
fn font(letter: char) -> Vec<u8> {
    let words = |words: &[i32]| -> Vec<u8> {
        let each = words.iter().map(|&word| word as u16);
        each.flat_map(u16::to_be_bytes).collect()
    };
    let (high, low) = (letter as i32 >> 16, letter as i32);
    let head = [1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000];
    // One contour with its bounds and last point, no hints, four corners, and the steps in x and y.
    let glyph = [
        &[1, 100, 0, 900, 700, 3, 0, 0x0101, 0x0101][..],
        &[100, 0, 800, 0, 0, 700, 0, -700],
    ];
    // One table of format 12, with one group of one character.
    let map = [
        &[0, 1, 3, 10, 0, 12][..],
        &[12, 0, 0, 28, 0, 0, 0, 1, high, low, high, low, 0, 1],
    ];
    let tables = [
        (b"cmap", map.concat()),
        (b"glyf", glyph.concat()),
        (b"head", [&head[..], &[0; 17]].concat()),
        (b"hhea", [&[1][..], &[0; 16], &[2]].concat()),
        (b"hmtx", vec![1000, 0, 1000, 100]),
        (b"loca", vec![0, 0, glyph.concat().len() as i32]),
        (b"maxp", [&[1, 0, 2, 4, 1][..], &[0; 11]].concat()),
    ];
    let (mut file, mut data) = (words(&[1, 0, tables.len() as i32, 64, 2, 48]), Vec::new());
    for (tag, table) in &tables {
        let start = 12 + 16 * tables.len() + data.len();
        file.extend(*tag);
        file.extend(words(&[0, 0, 0, start as i32, 0, 2 * table.len() as i32]));
        data.extend(words(table));
        data.resize(data.len().next_multiple_of(4), 0);
    }
    [file, data].concat()
}

/// The bounds of each stroke of the title, in heights of its capitals from the start of its baseline.
fn title(desk: &Desk, text: &str, flags: &str) -> Vec<Rect> {
    let line = format!("render cube.glb --layers frame --format json -o - --title {text}{flags}");
    let json: Value = serde_json::from_str(&desk.ok(&line).out).unwrap();
    let label = &json["labels"][1];
    assert_eq!(label["text"], text);
    let point = |pair: &Value| Point::new(pair[0].as_f64().unwrap(), pair[1].as_f64().unwrap());
    let (middle, height) = (point(&label["at"]), label["height"].as_f64().unwrap());
    let bounds = |stroke: &Value| {
        let points = stroke["points"].as_array().unwrap().iter().map(point);
        let placed = points.map(|it| ((it - middle) / height).to_point() - (0.0, 0.5));
        let dots = placed.map(|it| Rect::from_points(it, it));
        dots.reduce(|a, b| a.union(b)).unwrap()
    };
    let strokes = json["strokes"].as_array().unwrap();
    // The border and the block take six strokes, and the heading TITLE eight. A rule ends the cell.
    let own = strokes[14..].iter().map(bounds);
    own.take_while(|it| it.height() < 3.0).collect()
}

#[test]
fn accents_are_composed_and_none_is_lost() {
    let desk = Desk::new();
    let title = |text| title(&desk, text, "");
    assert_eq!(title("Cafe\u{301}"), title("Café"));
    assert_eq!(title("Vie\u{302}\u{323}t"), title("Việt"));
    for (bare, accented, above, below) in [
        ("e", "é", 1, 0),
        ("e", "ế", 2, 0),
        ("e", "ệ", 1, 1),
        ("i", "ị", 0, 1),
        ("a", "ả", 1, 0),
        ("d", "ď", 1, 0),
        ("Α", "Ά", 1, 0),
        ("x", "x\u{304}", 1, 0),
    ] {
        let (bare, all) = (title(bare), title(accented));
        let ink = bare.iter().fold(bare[0], |all, it| all.union(*it));
        let over = all.iter().filter(|it| it.y1 < ink.y0).count();
        let under = all.iter().filter(|it| it.y0 > ink.y1).count();
        assert_eq!([over, under], [above, below], "{accented}");
        assert_eq!(all.len(), bare.len() + above + below, "{accented}");
        assert!(all.iter().all(|it| it.y1 < 0.4), "{accented}");
    }
}

#[test]
fn turned_letters_and_indices_stand_at_their_height() {
    let desk = Desk::new();
    // The top and the foot of each, in capitals above the baseline.
    for (letter, top, foot) in [
        ("Э", 1.0, 0.0),
        ("ə", 0.67, 0.0),
        ("¿", 0.67, -0.33),
        ("²", 1.29, 0.62),
        ("₂", 0.38, -0.29),
        ("“", 1.0, 0.8),
    ] {
        let ink = title(&desk, letter, "")
            .into_iter()
            .reduce(|a, b| a.union(b));
        let Rect { y0, y1, .. } = ink.unwrap();
        let is_placed = (y0 + top).abs() < 0.1 && (y1 + foot).abs() < 0.1;
        assert!(is_placed, "{letter}: {y0} {y1}");
    }
}

#[test]
fn a_fraction_has_both_its_figures_and_a_sign_is_spelt_out() {
    let desk = Desk::new();
    let title = |text| title(&desk, text, "");
    for (fraction, above, below) in [("½", "1", "2"), ("¾", "3", "4"), ("⅝", "5", "8")] {
        let (all, above, below) = (title(fraction), title(above).len(), title(below).len());
        assert_eq!(all.len(), above + 1 + below, "{fraction}");
        assert!(all[..above].iter().all(|it| it.y1 < -0.3));
        assert!(all[above + 1..].iter().all(|it| it.y0 > -0.7));
    }
    assert_eq!(title("20℃…"), title("20°C..."));
}

#[test]
fn other_letters_come_from_the_font_and_one_that_no_font_has_is_an_error() {
    let desk = Desk::new();
    desk.write("looks/box.ttf", font('歯'));
    desk.write("looks/own.toml", "font = 'box.ttf'");
    for flags in [" --font looks/box.ttf", " --style looks/own.toml"] {
        let [letter, first, second] = title(&desk, "I歯歯", flags)[..] else {
            panic!("{flags}")
        };
        let found = [first.y0, first.y1, first.width(), second.x0 - first.x0];
        let expected = [-1.0, 0.0, 8.0 / 7.0, 10.0 / 7.0];
        let mut pairs = found.iter().zip(expected);
        assert!(pairs.all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
        assert!(letter.x1 < first.x0);
    }
    let line = "render cube.glb --with frame --title 歯車";
    desk.fails(line, 1, &["\"歯\" (U+6B6F)", "--font"]);
    desk.fails(&format!("{line} --font looks/box.ttf"), 1, &["\"車\" ("]);
    assert!(!desk.path("cube.svg").exists());
    let onto = "render cube.glb --with frame --style looks/own.toml --format svg -o looks/box.ttf";
    desk.fails(onto, 2, &["is an input"]);

    desk.write("bet.ttf", font('ב'));
    desk.ok("render cube.glb --with frame --title בב --font bet.ttf")
        .says(&["left to right"]);
}

#[test]
fn a_file_that_is_no_font_or_a_damaged_one_is_an_error() {
    let (desk, whole) = (Desk::new(), font('歯'));
    let line = "render cube.glb --layers frame --title 歯 -o - --font";
    desk.fails(&format!("{line} gone.ttf"), 1, &["gone.ttf"]);
    desk.fails(&format!("{line} cube.glb"), 1, &["not a TrueType"]);
    for at in (0..whole.len()).step_by(7) {
        let mut damaged = whole.clone();
        damaged[at] = 0xff;
        desk.write("damaged.ttf", damaged);
        let outcome = desk.run(&format!("{line} damaged.ttf"));
        assert!(matches!(outcome.code, Some(0 | 1)), "{at}: {}", outcome.err);
    }
}
