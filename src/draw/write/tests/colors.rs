use super::*;
use crate::draw::style::CelRamp;
use crate::trace::Paint;

fn brightness(rgb: [u8; 3]) -> u32 {
    let [r, g, b] = rgb.map(|channel| u32::from(channel).pow(2));
    2 * r + 7 * g + b
}

/// In the brightest band.
fn fill(color: Option<[u8; 3]>, points: &[(f64, f64)]) -> Area {
    let (tint, band) = (None, 2);
    Area {
        paint: Some(Paint { color, band, tint }),
        ..area(Layer::Fill, points)
    }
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
        let rises = bands.map(brightness).is_sorted_by(|a, b| a < b);
        assert!(rises, "{bands:?}");
    }
}

#[test]
fn neighbouring_fills_leave_no_hairline() {
    let halves = [
        ([0, 0, 120], [(0.0, 0.0), (100.0, 0.0), (100.0, 77.0)]),
        ([0, 120, 0], [(0.0, 0.0), (100.0, 77.0), (0.0, 77.0)]),
    ];
    let areas = halves.map(|(color, points)| fill(Some(color), &points));
    let image = png(&fill_on("100x77", areas.into(), ""));
    // Neither fill has any red, so all of it is paper that shows through.
    let paper = image.iter().flatten().map(|pixel| pixel[0]).max();
    assert!(paper < Some(12), "{paper:?}");
}

#[test]
fn a_faint_fill_fades_as_a_whole_and_the_ground_is_of_the_papers_colour() {
    let boxed = |x: f64| [(x, 0.0), (x + 20.0, 0.0), (x + 20.0, 9.0), (x, 9.0)];
    let colors = [(Some([0; 3]), 0.0), (Some([0, 0, 1]), 20.0), (None, 40.0)];
    let areas = colors.map(|(color, x)| fill(color, &boxed(x)));
    let toml = "background = 'red'\n[fill]\nopacity = 0.5";
    let image = png(&fill_on("60x9", areas.into(), toml));
    for x in [10, 19, 20, 30] {
        assert_near(rgb(&image, x, 4)[0].into(), 127.5, 1.0);
    }
    assert_eq!(rgb(&image, 50, 4), [255, 0, 0]);
}

#[test]
fn smoothed_fills_still_meet() {
    // The two lower shapes meet at a bend of the upper one.
    let left = [(0.0, 50.0), (50.0, 70.0), (100.0, 50.0)];
    let right = left.map(|(x, y)| (x + 100.0, y));
    let border = left.iter().chain(&right[1..]).rev().copied();
    let shapes = [
        Vec::from_iter([(0.0, 0.0), (200.0, 0.0)].into_iter().chain(border)),
        [&left[..], &[(100.0, 100.0), (0.0, 100.0)]].concat(),
        [&right[..], &[(200.0, 100.0), (100.0, 100.0)]].concat(),
    ];
    let colors = [[0, 0, 120], [0, 120, 0], [0, 60, 60]];
    let areas = [0, 1, 2].map(|k| fill(Some(colors[k]), &shapes[k]));
    let image = png(&fill_on("200x100", areas.into(), "[fill]\nsmoothing = 5"));
    assert!(image.iter().flatten().all(|pixel| pixel[0] < 12));
    assert_eq!(rgb(&image, 50, 67), colors[1]);
}

#[test]
fn an_outline_is_a_darker_tone_of_its_object() {
    let strokes = [Some(0), Some(1), None].map(|object| Stroke {
        object,
        ..circle(Layer::Contour, 50.0)
    });
    let mut tracing = traced(strokes.into(), Vec::new());
    tracing.object_colors = vec![[230, 40, 40], [40, 200, 60]];
    let style = style("[lines]\ncolor = 'blue'\nobject-color = true");
    assert!(style.needs_colors([Layer::Contour]));
    assert!(!Style::default().needs_colors([Layer::Contour]));
    let drawing = compose(&tracing, &style, "a4");
    let marks = &drawing.layers[0].marks;
    let color = |object| marks.iter().find(|it| it.object == object).unwrap().color;
    let [red, green] = [Some(0), Some(1)].map(color);
    assert!(matches!(red, [50..=115, 0..=25, 0..=40]), "{red:?}");
    assert!(matches!(green, [0..=25, 50..=100, 0..=50]), "{green:?}");
    assert_eq!(color(None), [0, 0, 255]);
    assert_eq!(svg(&drawing).matches("<path").count(), 3);
}
