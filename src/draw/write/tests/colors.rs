use super::*;
use crate::draw::style::CelRamp;
use crate::trace::Paint;

fn brightness(rgb: [u8; 3]) -> u32 {
    rgb.iter()
        .zip([2, 7, 1])
        .map(|(&channel, weight)| u32::from(channel).pow(2) * weight)
        .sum()
}

#[test]
fn bands_rise_to_the_base_colour_and_the_gleam_passes_it() {
    let cel = CelRamp {
        bands: 4,
        ..CelRamp::default()
    };
    for color in [
        [200, 30, 30],
        [250, 220, 40],
        [20, 90, 200],
        [128; 3],
        [40, 140, 60],
    ] {
        let bands = [0, 1, 2, 3, 4].map(|band| cel.paint(color, band));
        assert_eq!(bands[3], color);
        assert!(
            bands.is_sorted_by(|a, b| brightness(*a) < brightness(*b)),
            "{bands:?}"
        );
    }
}

#[test]
fn neighbouring_fills_leave_no_hairline() {
    let halves = [
        ([0, 0, 120], [(0.0, 0.0), (100.0, 0.0), (100.0, 77.0)]),
        ([0, 120, 0], [(0.0, 0.0), (100.0, 77.0), (0.0, 77.0)]),
    ];
    let areas = halves.map(|(color, points)| Area {
        paint: Some(Paint {
            tint: None,
            color: Some(color),
            band: 2,
        }),
        ..area(Layer::Fill, &points)
    });
    let image = png(&compose(
        Vec::new(),
        areas.into(),
        &Style::default(),
        "100x77",
    ));
    // Neither fill has any red, so all of it is paper that shows through.
    let paper = image.pixels().map(|pixel| pixel[0]).max();
    assert!(paper < Some(12), "{paper:?}");
}

#[test]
fn a_faint_fill_fades_as_a_whole_and_the_ground_is_of_the_papers_colour() {
    let half = |color, x: f64| Area {
        paint: Some(Paint {
            tint: None,
            color,
            band: 2,
        }),
        ..area(
            Layer::Fill,
            &[(x, 0.0), (x + 20.0, 0.0), (x + 20.0, 9.0), (x, 9.0)],
        )
    };
    let areas = vec![
        half(Some([0; 3]), 0.0),
        half(Some([0, 0, 1]), 20.0),
        half(None, 40.0),
    ];
    let style = style("background = 'red'\n[fill]\nopacity = 0.5");
    let image = png(&compose(Vec::new(), areas, &style, "60x9"));
    for x in [10, 19, 20, 30] {
        assert_near(rgb(&image, x, 4)[0].into(), 127.5, 1.0);
    }
    assert_eq!(rgb(&image, 50, 4), [255, 0, 0]);
}

#[test]
fn smoothed_fills_still_meet() {
    // The two lower shapes meet at a bend of the upper one.
    let shapes: [&[_]; 3] = [
        &[
            (0.0, 0.0),
            (200.0, 0.0),
            (200.0, 50.0),
            (150.0, 70.0),
            (100.0, 50.0),
            (50.0, 70.0),
            (0.0, 50.0),
        ],
        &[
            (0.0, 50.0),
            (50.0, 70.0),
            (100.0, 50.0),
            (100.0, 100.0),
            (0.0, 100.0),
        ],
        &[
            (100.0, 50.0),
            (150.0, 70.0),
            (200.0, 50.0),
            (200.0, 100.0),
            (100.0, 100.0),
        ],
    ];
    let colors = [[0, 0, 120], [0, 120, 0], [0, 60, 60]];
    let fill = |(points, color)| Area {
        paint: Some(Paint {
            tint: None,
            color: Some(color),
            band: 2,
        }),
        ..area(Layer::Fill, points)
    };
    let areas = shapes.into_iter().zip(colors).map(fill).collect();
    let image = png(&compose(
        Vec::new(),
        areas,
        &style("[fill]\nsmoothing = 5"),
        "200x100",
    ));
    assert!(image.pixels().all(|pixel| pixel[0] < 12));
    assert_eq!(rgb(&image, 50, 67), colors[1]);
}

#[test]
fn an_outline_is_a_darker_tone_of_its_object() {
    let strokes = [Some(0), Some(1), None].map(|object| Stroke {
        object,
        ..circle(Layer::Contour, 50.0)
    });
    let object_colors = vec![[230, 40, 40], [40, 200, 60]];
    let tracing = Tracing {
        strokes: strokes.into(),
        object_colors,
        ..Tracing::default()
    };
    let style = style("[lines]\ncolor = 'blue'\nobject-color = true");
    assert!(
        style.needs_colors([Layer::Contour]) && !Style::default().needs_colors([Layer::Contour])
    );
    let drawing = alone(&tracing, &style, "a4", Vec::new(), false, false);
    let color = |object| {
        drawing.layers[0]
            .marks
            .iter()
            .find(|mark| mark.object == object)
            .unwrap()
            .color
    };
    assert!(
        matches!(color(Some(0)), [50..=115, 0..=25, 0..=40]),
        "{:?}",
        color(Some(0))
    );
    assert!(
        matches!(color(Some(1)), [0..=25, 50..=100, 0..=50]),
        "{:?}",
        color(Some(1))
    );
    assert_eq!(color(None), [0, 0, 255]);
    assert_eq!(svg(&drawing).matches("<path").count(), 3);
}
