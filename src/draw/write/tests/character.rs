use proptest::prelude::*;

use super::*;
use crate::base::order::sort_by_value;

/// From (100, 100) to (500, 100), in this many segments.
fn level_line(segments: u32) -> Stroke {
    let at = |i| (100.0 + 400.0 * f64::from(i) / f64::from(segments), 100.0);
    line(Layer::Contour, &(0..=segments).map(at).collect::<Vec<_>>())
}

/// How much of a column of the image is inked, in pixels.
fn ink_across(image: &Image, x: usize) -> f64 {
    let ink = |y| 1.0 - f64::from(rgb(image, x, y)[0]) / 255.0;
    (50..150).map(ink).sum()
}

fn radii(line: &[Point]) -> impl Iterator<Item = f64> {
    line.iter().map(|point| point.distance(CENTRE))
}

#[test]
fn a_dashed_circle_has_even_dashes() {
    let toml = "plotter = true\n[contour]\ndashes = [10, 5]";
    let mut dashes = inked(circle(Layer::Contour, 100.0), toml);
    // 628.3 px round holds 41.9 repeats.
    assert_eq!(dashes.len(), 42);
    let middle = |dash: &Vec<Point>| (dash[0].midpoint(dash[dash.len() - 1]) - CENTRE).angle();
    sort_by_value(&mut dashes, middle);
    for (i, dash) in dashes.iter().enumerate() {
        assert_near(length(dash), 628.3 / 42.0 * 10.0 / 15.0, 0.03);
        let step = (middle(&dashes[(i + 1) % 42]) - middle(dash)).rem_euclid(TAU);
        assert_near(step, TAU / 42.0, 0.001);
    }
}

#[test]
fn a_loop_that_the_renderer_dashes_holds_whole_repeats() {
    let toml = "[hidden]\ndashes = [10, 5]";
    let drawing = draw(vec![circle(Layer::Hidden, 100.0)], toml);
    let text = svg(&drawing);
    let document = Document::parse(&text).unwrap();
    let path = by_id(&document, "hidden").first_element_child().unwrap();
    let lengths = path.attribute("stroke-dasharray").unwrap().split(' ');
    let period: f64 = lengths.map(|length| length.parse::<f64>().unwrap()).sum();
    assert_near(length(&subpaths(&drawing)[0]) / period, 42.0, 0.005);
}

#[test]
fn an_open_dashed_line_is_inked_at_both_ends() {
    let dashes = inked(level_line(7), "plotter = true\n[contour]\ndashes = [13, 8]");
    let xs = || dashes.iter().flatten().map(|point| point.x);
    assert_eq!(xs().reduce(f64::min), Some(100.0));
    assert_eq!(xs().reduce(f64::max), Some(500.0));
}

#[test]
fn no_character_restarts_at_a_vertex() {
    for keys in [
        "taper = 60",
        "wobble = 4\npressure = 0.5",
        "dashes = [30, 20]\ntaper = 5",
        "motif = 'M0 0 L1 -1 L3 1 L4 0'\nmotif-length = 30",
        "overshoot = 12",
    ] {
        let toml = format!("[contour]\ncolor = 'black'\nwidth = 6\n{keys}");
        let image = |segments| png(&draw_on("1600x200", vec![level_line(segments)], &toml));
        let (whole, cut) = (image(1), image(37));
        let [own, other] = [&whole, &cut].map(|it| it.iter().flatten().flatten());
        let differences = own.zip(other).map(|(a, b)| a.abs_diff(*b));
        assert!(differences.max() < Some(128), "{keys}");
        assert!(ink_across(&whole, 115) > 2.0, "{keys}");
    }
}

#[test]
fn taper_thins_free_ends_but_not_those_that_the_frame_cut() {
    let stroke = line(Layer::Contour, &[(0.0, 100.0), (500.0, 100.0)]);
    let toml = "[contour]\ncolor = 'black'\nwidth = 10\ntaper = 100";
    let image = png(&draw(vec![stroke], toml));
    assert_near(ink_across(&image, 2), 10.0, 0.3);
    assert_near(ink_across(&image, 390), 10.0, 0.3);
    assert_near(ink_across(&image, 498), 1.8, 0.4);
}

#[test]
fn lines_thin_with_depth() {
    let stroke = Stroke {
        depths: vec![2.0, 6.0],
        ..level_line(1)
    };
    let drawing = draw(vec![stroke], "[contour]\nwidth = 10\nthinning = 0.6");
    let widths = &json(&drawing)["strokes"][0]["widths"];
    assert_eq!(*widths, serde_json::json!([10.0, 4.0]));
}

#[test]
fn wobble_is_bounded_and_follows_the_seed() {
    let toml = |seed| format!("seed = {seed}\n[contour]\nwobble = 3");
    let wobbled = |seed| inked(level_line(1), &toml(seed));
    assert_eq!(wobbled(1), wobbled(1));
    assert_ne!(wobbled(1), wobbled(2));
    let points = wobbled(1).concat();
    let strays = points.iter().map(|point| (point.y - 100.0).abs());
    assert!((1.0..=3.0).contains(&strays.fold(0.0, f64::max)));
}

#[test]
fn corners_overshoot_and_curves_do_not() {
    let square = [
        (100.0, 100.0),
        (300.0, 100.0),
        (300.0, 300.0),
        (100.0, 300.0),
    ];
    let overshot = |stroke| inked(stroke, "[contour]\novershoot = 10");
    let sides = overshot(ring(Layer::Contour, &square));
    assert_eq!(sides.len(), 4);
    for side in &sides {
        assert_near(length(side), 214.0, 6.0);
    }
    let round = overshot(circle(Layer::Contour, 100.0));
    assert_eq!(round.len(), 1);
    assert_near(length(&round[0]), 628.3, 0.2);
}

#[test]
fn a_motif_bends_round_a_circle_and_closes() {
    let toml = "[contour]\nmotif = 'M0 0 L1 -1 L3 1 L4 0'\nmotif-length = 20";
    let lines = inked(circle(Layer::Contour, 100.0), toml);
    assert_eq!(lines.len(), 1);
    assert_eq!(lines[0].first(), lines[0].last());
    for peak in [105.0, 95.0] {
        let peaks = radii(&lines[0]).filter(|radius| (radius - peak).abs() < 0.1);
        assert_eq!(peaks.count(), 31);
    }
}

#[test]
fn smoothing_rounds_facets_and_keeps_corners() {
    let smoothed = |sides: u32, depth| {
        let corners = (0..sides).map(|i| TAU * f64::from(i) / f64::from(sides));
        let stroke = polygon(Layer::Contour, 200.0, corners);
        let lines = inked(stroke, &format!("[lines]\nsmoothing = {depth}"));
        radii(&lines[0]).fold(0.0, f64::max)
    };
    // The middles of a 16-gon's sides lie 196.16 px out.
    assert_near(smoothed(16, 10), 196.2, 0.1);
    assert_near(smoothed(16, 1), 199.0, 0.1);
    assert_near(smoothed(4, 10), 200.0, 0.01);
}

#[test]
fn min_length_drops_crumbs() {
    let crumb = line(Layer::Contour, &[(10.0, 10.0), (14.0, 10.0)]);
    let drawing = draw(vec![crumb, level_line(1)], "[lines]\nmin-length = 5");
    assert_eq!(subpaths(&drawing).len(), 1);
}

#[test]
fn technical_keeps_the_hidden_lines_of_a_hole_through_thin_plate() {
    let side = line(Layer::Hidden, &[(10.0, 10.0), (10.0, 12.0)]);
    assert_eq!(inked(side, "base = 'technical'").len(), 1);
}

proptest! {
    #![proptest_config(crate::base::seeded(200))]

    /// On a lattice that reaches the frame, lines repeat their points and turn right round.
    #[test]
    fn any_character_on_any_line_stays_in_the_frame(
        points in prop::collection::vec((0..5u8, 0..5u8), 2..8),
        (closed, plotter, motif) in any::<(bool, bool, bool)>(),
        sizes in prop::array::uniform8(prop::sample::select(&[0.0, 0.01, 3.0, 65536.0])),
        passes in 1..3,
    ) {
        let [width, taper, wobble, wavelength, overshoot, dash, gap, repeat] = sizes;
        let [width, wavelength, gap, repeat] = [width, wavelength, gap, repeat].map(|n: f64| n.max(0.01));
        let motif = if motif { "M0 0 Q1 2 2 0 M3 0" } else { "" };
        let toml = format!(
            "plotter = {plotter}\n[contour]\nwidth = {width}\ntaper = {taper}\nwobble = {wobble}\n\
             wavelength = {wavelength}\novershoot = {overshoot}\ndashes = [{dash}, {gap}]\n\
             passes = {passes}\nmotif = '{motif}'\nmotif-length = {repeat}"
        );
        let points: Vec<_> = points.iter().map(|&(x, y)| (f64::from(10 * x), f64::from(10 * y))).collect();
        let stroke = Stroke { closed, ..line(Layer::Contour, &points) };
        let drawing = draw_on("40x40", vec![stroke], &toml);
        for point in subpaths(&drawing).concat() {
            prop_assert!((0.0..=40.0).contains(&point.x) && (0.0..=40.0).contains(&point.y));
        }
    }
}
