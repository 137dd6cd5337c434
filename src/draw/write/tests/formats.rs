use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::json;

use super::*;

const INKSCAPE: &str = "http://www.inkscape.org/namespaces/inkscape";
const TRIANGLE: [(f64, f64); 3] = [(10.0, 10.0), (90.0, 10.0), (10.0, 90.0)];

/// A stroke in each of two layers for each name.
fn named(names: &[&str], grouped: bool) -> Drawing {
    let strokes = [Layer::Contour, Layer::Crease].map(|layer| {
        (0..names.len() as u32).rev().map(move |index| Stroke {
            object: Some(index),
            ..ring(layer, &TRIANGLE)
        })
    });
    let tracing = traced(strokes.into_iter().flatten().collect(), Vec::new());
    alone(&tracing, &style(""), "100x100", names, [false, grouped])
}

fn labels(parent: Node) -> Vec<String> {
    let label = |node: Node| node.attribute((INKSCAPE, "label")).map(str::to_owned);
    parent.children().filter_map(label).collect()
}

#[test]
fn layers_have_fixed_numbers_and_fills_lie_under_strokes() {
    let (areas, lines): (Vec<_>, Vec<_>) = Layer::ALL.iter().partition(|&&layer| layer.is_area());
    let strokes = lines.iter().map(|&layer| line(layer, &TRIANGLE)).collect();
    let areas = areas.iter().map(|&layer| area(layer, &TRIANGLE)).collect();
    let text = svg(&compose(&traced(strokes, areas), &style(""), "100x100"));
    assert_eq!(
        labels(Document::parse(&text).unwrap().root_element()).join(", "),
        "16 fill, 14 shade, 15 cast, 11 hatch, 20 dots, 23 section-fill, 22 section-hatch, \
         13 highlight, 12 tone, 19 texture, 10 hidden, 24 trail, 9 shadow, 8 light-contour, 29 fold, \
         18 tangent, 7 loose, 6 intersection, 5 material, 17 bevel, 4 crease, 3 border, 2 contour, \
         1 silhouette, 21 section, 30 centre, 28 cutting-plane, 25 dimension, 26 balloon, 27 frame"
    );
    assert_eq!(text.matches(r#"inkscape:groupmode="layer""#).count(), 30);
    for banned in ["transform", "style", "clip", "<rect"] {
        assert!(!text.contains(banned), "{banned}");
    }
}

#[test]
fn split_lighting_parts_lines_but_not_shadows() {
    let strokes = [Layer::Contour, Layer::Shadow].map(|layer| {
        [true, false].map(|lit| Stroke {
            lit: Some(lit),
            ..line(layer, &TRIANGLE)
        })
    });
    let tracing = traced(strokes.concat(), Vec::new());
    let style = style("[contour-shaded]\ncolor = 'blue'\n[contour]\ncolor = 'red'");
    let text = svg(&alone(&tracing, &style, "a4", &[], [true, false]));
    let document = Document::parse(&text).unwrap();
    let expected = ["9 shadow", "202 contour-shaded", "102 contour-lit"];
    assert_eq!(labels(document.root_element()), expected);
    let color = |id| by_id(&document, id).attribute("stroke").unwrap();
    assert_eq!(color("contour-lit"), "#ff0000");
    assert_eq!(color("contour-shaded"), "#0000ff");
}

#[test]
fn paper_is_sized_in_millimetres_and_pixels_are_not() {
    for (size, expected) in [
        ("a4", ["210mm", "297mm", "0 0 793.7008 1122.5197"]),
        ("640x480", ["640", "480", "0 0 640 480"]),
    ] {
        let text = svg(&draw_on(size, Vec::new(), ""));
        let document = Document::parse(&text).unwrap();
        let of_root = |key| document.root_element().attribute(key).unwrap();
        assert_eq!(["width", "height", "viewBox"].map(of_root), expected);
    }
}

#[test]
fn line_width_sets_the_contour_and_the_others_in_proportion() {
    let mut style = style("[contour]\nwidth = 2\n[crease]\nwidth = 1");
    style.set_line_width("5".parse().unwrap());
    let strokes = [Layer::Contour, Layer::Crease].map(|layer| line(layer, &TRIANGLE));
    let text = svg(&compose(&traced(strokes.into(), Vec::new()), &style, "a3"));
    let document = Document::parse(&text).unwrap();
    let width = |id| by_id(&document, id).attribute("stroke-width").unwrap();
    assert_eq!(["contour", "crease"].map(width), ["5", "2.5"]);
}

#[test]
fn names_stay_text() {
    let names = [
        r#""/><script>alert(1)</script>"#,
        "a & b's ]]> <!--",
        "椅子 🪑",
        "",
        "x",
        "x",
    ];
    let drawing = named(&[&names[..], &["nul\0\u{1b}[2J\n\u{ffff}"]].concat(), true);
    let text = svg(&drawing);
    let document = Document::parse(&text).unwrap();
    let found = labels(by_id(&document, "crease"));
    assert_eq!(found, [&names[..], &["nul  [2J  "]].concat());
    assert!(!text.contains("<script"));

    let ids = BTreeSet::from_iter(attributes(&text, "id"));
    assert_eq!(ids.len(), 2 + 2 * 7);
    assert_eq!(json(&drawing)["strokes"][0]["object"], names[0]);
    assert_eq!(png(&drawing), png(&named(&["x"; 7], true)));
    assert!(bytes(&drawing, Format::Pdf).starts_with(b"%PDF-"));
}

#[test]
fn objects_are_grouped_only_on_request() {
    assert!(!svg(&named(&["lid", "pot"], false)).contains("lid"));
}

#[test]
fn json_has_the_documented_keys() {
    let stroke = Stroke {
        object: Some(0),
        lit: Some(false),
        ..ring(Layer::Hidden, &TRIANGLE)
    };
    let shade = area(Layer::Shade, &[(0.0, 0.0), (1.234, 0.0), (0.0, 5.0)]);
    let tracing = traced(vec![stroke], vec![shade]);
    let style = style(
        "background = 'white'\nlines = { color = 'red', width = 2, dashes = [3] }\n\
         shade = { color = 'blue', opacity = 0.5 }",
    );
    let drawing = alone(&tracing, &style, "200x100", &["pot"], [false; 2]);
    let expected = json!({
        "version": 1, "width": 200.0, "height": 100.0, "paper": false, "labels": [],
        "frame": [0.0, 0.0, 200.0, 100.0], "background": "#ffffff",
        "layers": [
            { "id": "shade", "number": 14, "opacity": 0.5, "width": null, "dashes": [] },
            { "id": "hidden", "number": 10, "opacity": 1.0, "width": 2.0, "dashes": [3.0, 3.0] },
        ],
        "strokes": [{
            "layer": "hidden", "object": "pot", "object_index": 0, "lighting": "shaded",
            "color": "#ff0000", "closed": true, "points": [[10.0, 10.0], [90.0, 10.0], [10.0, 90.0]],
        }],
        "areas": [{
            "layer": "shade", "object": null, "object_index": null, "color": "#0000ff", "band": null,
            "rings": [[[0.0, 0.0], [1.23, 0.0], [0.0, 5.0]]],
        }],
    });
    assert_eq!(json(&drawing), expected);
}

#[test]
fn a_png_is_on_white_unless_the_style_has_a_background() {
    let image = |background: &str| {
        let toml = format!("{background}\n[lines]\ncolor = 'red'\nwidth = 4");
        let strokes = vec![line(Layer::Contour, &TRIANGLE)];
        png(&draw_on("100x120", strokes, &toml))
    };
    assert_eq!((image("")[0].len(), image("").len()), (100, 120));
    assert_eq!(rgb(&image(""), 50, 10), [255, 0, 0]);
    assert_eq!(rgb(&image(""), 99, 119), [255; 3]);
    assert_eq!(rgb(&image("background = 'navy'"), 99, 119), [0, 0, 128]);
    assert_eq!(image("background = 'none'")[119][99][3], 0);
}

#[test]
fn a_failed_write_keeps_its_kind() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    // Large enough in every format to fail before the last flush.
    let circles = (1..60).map(|i| circle(Layer::Contour, 6.5 * f64::from(i)));
    let drawing = draw_on("800x800", circles.collect(), "");
    for &format in Format::ALL {
        let error = drawing.write(format, Closed).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::BrokenPipe, "{format}");
    }
}

#[test]
fn every_style_gives_the_same_bytes_on_any_number_of_threads() {
    let written = |name, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build().unwrap().install(|| {
            let layers = [Layer::Silhouette, Layer::Hidden, Layer::Tone];
            let circles = (1..90).map(|i| circle(layers[i % 3], 2.0 * i as f64));
            let drawing = draw_on("600x600", circles.collect(), &format!("base = '{name}'"));
            [Format::Svg, Format::Json, Format::Pdf].map(|format| bytes(&drawing, format))
        })
    };
    for name in Style::NAMES {
        assert!(written(name, 1) == written(name, 3), "{name}");
    }
}

#[test]
fn a_pdf_of_more_than_200_inches_has_a_larger_unit() {
    let pdf = |size| {
        let drawing = draw_on(size, Vec::new(), "");
        String::from_utf8_lossy(&bytes(&drawing, Format::Pdf)).into_owned()
    };
    let (longest, longer) = (pdf("200x10in"), pdf("10x500in"));
    assert!(longest.contains("/MediaBox [0 0 14400 720]") && !longest.contains("UserUnit"));
    assert!(longer.contains("/MediaBox [0 0 240 12000]") && longer.contains("/UserUnit 3"));
}

#[test]
fn figures_share_a_pages_layers_and_each_keeps_to_its_frame() {
    let level = |x: f64| line(Layer::Contour, &[(x + 1.0, 50.0), (x + 99.0, 50.0)]);
    let tracings = [0.0, 100.0].map(|x| (x, traced(vec![level(x)], Vec::new())));
    let figures = tracings.each_ref().map(|(x, tracing)| Figure {
        tracing,
        frame: kurbo::Rect::new(*x, 0.0, x + 100.0, 100.0),
    });
    let style = style("[lines]\novershoot = 10");
    let drawing = Drawing::compose(&figures, &style, &page("200x100"), Vec::new(), false, false);
    assert_eq!(drawing.layers.len(), 1);
    let span = |line: Vec<Point>| ends(&line).map(|end| end.x);
    let spans = Vec::from_iter(subpaths(&drawing).into_iter().map(span));
    assert_eq!(spans, [[0.0, 100.0], [100.0, 200.0]]);
}

#[test]
fn a_png_has_the_dashes_and_a_line_of_no_width_leaves_no_ink() {
    let mut style = style("[hidden]\ncolor = 'black'\nwidth = 4\ncap = 'butt'\ndashes = [10, 10]");
    let inked = |style: &Style| {
        let level = line(Layer::Hidden, &[(0.0, 10.0), (100.0, 10.0)]);
        let image = png(&compose(&traced(vec![level], Vec::new()), style, "100x20"));
        [5, 15, 25].map(|x| rgb(&image, x, 10)[0])
    };
    assert_eq!(inked(&style), [0, 255, 0]);
    style.set_line_width("0".parse().unwrap());
    assert_eq!(inked(&style), [255; 3]);
}
