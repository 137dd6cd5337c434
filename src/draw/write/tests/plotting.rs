use proptest::prelude::*;

use super::*;
use crate::base::order::Extremes;

fn plot(strokes: Vec<Stroke>) -> Vec<Vec<Point>> {
    subpaths(&draw(strokes, "base = 'plotter'"))
}

fn travel(lines: &[Vec<Point>]) -> f64 {
    let hop = |pair: &[Vec<Point>]| ends(&pair[0])[1].distance(pair[1][0]);
    lines.windows(2).map(hop).sum()
}

/// The travel of a pen that always goes to the nearest end.
fn greedy_travel(mut lines: Vec<Vec<Point>>) -> f64 {
    let mut tour = vec![lines.swap_remove(0)];
    while !lines.is_empty() {
        let pen = ends(&tour[tour.len() - 1])[1];
        let gap = |end: usize| ends(&lines[end / 2])[end % 2].distance(pen);
        let end = (0..2 * lines.len()).least_by(|&end| gap(end)).unwrap();
        let mut next = lines.swap_remove(end / 2);
        if end % 2 == 1 {
            next.reverse();
        }
        tour.push(next);
    }
    travel(&tour)
}

/// Each segment, whichever way it runs.
fn segments(lines: &[Vec<Point>]) -> Vec<[[i64; 2]; 2]> {
    let pairs = lines.iter().flat_map(|line| line.windows(2));
    let whole = |point: Point| [point.x as i64, point.y as i64];
    let pairs = pairs.map(|pair| [whole(pair[0]), whole(pair[1])]);
    let mut segments: Vec<_> = pairs.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    segments.sort_unstable();
    segments
}

#[test]
fn a_plot_has_strokes_only() {
    let shade = area(Layer::Shade, &[(0.0, 0.0), (9.0, 0.0), (0.0, 9.0)]);
    let strokes = vec![circle(Layer::Hidden, 90.0), circle(Layer::Tone, 50.0)];
    let style = Style::built_in("plotter").unwrap();
    let drawing = compose(&traced(strokes, vec![shade]), &style, "a3");
    let text = svg(&drawing);
    assert!(attributes(&text, "fill").iter().all(|it| it == "none"));
    assert!(!text.contains("dasharray") && !text.contains("shade"));
    assert!(drawing.diagnostics()[0].to_string().contains("hatch"));
}

#[test]
fn the_papers_colour_is_no_shape_for_the_pen() {
    let toml = "base = 'plotter'\nbackground = 'navy'";
    let drawing = draw(vec![circle(Layer::Contour, 90.0)], toml);
    let text = svg(&drawing);
    assert!(!text.contains("<rect") && text.contains("background-color:#000080"));
    assert_eq!(subpaths(&drawing).len(), 1);
    assert_eq!(rgb(&png(&drawing), 5, 5), [0, 0, 128]);
}

#[test]
fn hatching_is_drawn_to_and_fro() {
    let rows = (0..50).map(|i| f64::from(i * 17 % 50 * 4));
    let lines = rows.map(|y| line(Layer::Hatch, &[(10.0, y), (500.0, y)]));
    assert_near(travel(&plot(lines.collect())), 49.0 * 4.0, 1e-9);
}

#[test]
fn a_loop_starts_where_the_pen_passes() {
    let above = line(Layer::Contour, &[(400.0, 10.0), (400.0, 290.0)]);
    let lines = plot(vec![above, circle(Layer::Contour, 100.0)]);
    assert_near(travel(&lines), 10.0, 0.5);
}

proptest! {
    #![proptest_config(crate::base::seeded(40))]

    #[test]
    fn ordering_keeps_the_ink_and_leaves_no_ends_touching(
        lines in prop::collection::vec((0..12u8, 0..12u8, 1..3u8, 0..3u8, any::<bool>()), 1..150),
    ) {
        let strokes: Vec<_> = lines.iter().map(|&(x, y, dx, dy, closed)| {
            let points = [(x, y), (x + dx, y + dy), (x, y + 3)];
            let points = points.map(|(x, y)| (10.0 * f64::from(x), 10.0 * f64::from(y)));
            Stroke { closed, ..line(Layer::Contour, &points) }
        }).collect();
        let plotted = plot(strokes.clone());
        prop_assert_eq!(segments(&plotted), segments(&subpaths(&draw(strokes, ""))));
        let open: Vec<_> = plotted.iter().map(|line| ends(line)).filter(|[a, b]| a != b).collect();
        for (i, one) in open.iter().enumerate() {
            prop_assert!(open[..i].iter().flatten().all(|end| !one.contains(end)));
        }
    }

    #[test]
    fn the_tour_beats_going_to_the_nearest_end(
        lines in prop::collection::vec((0.0..900.0, 0.0..900.0, 1.0..30.0, 1.0..30.0), 200..300),
    ) {
        let stroke = |&(x, y, dx, dy): &(f64, f64, f64, f64)| line(Layer::Contour, &[(x, y), (x + dx, y + dy)]);
        let plotted = plot(lines.iter().map(stroke).collect());
        prop_assert!(travel(&plotted) < greedy_travel(plotted));
    }
}
