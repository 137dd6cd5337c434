//! Fitted curves stay with their strokes.

use kurbo::{Line, ParamCurve, ParamCurveNearest, PathSeg};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::base::geom::arcs::{Circles, arcs_and_lines};

const SAG: f64 = 0.28;

fn fitted(stroke: Stroke) -> (String, Vec<PathSeg>) {
    let mut drawing = draw(vec![stroke], "base = 'technical'");
    (drawing.curves, drawing.sag) = (true, SAG);
    let data = attributes(&svg(&drawing), "d").remove(0);
    let segments = BezPath::from_svg(&data).unwrap().segments().collect();
    (data, segments)
}

fn gap(point: Point, path: &[PathSeg]) -> f64 {
    let each = path.iter().map(|it| it.nearest(point, 1e-4).distance_sq);
    each.fold(f64::INFINITY, f64::min).sqrt()
}

/// Stretches of steady bending, with a corner after some.
fn winding() -> impl Strategy<Value = Vec<(f64, f64)>> {
    let stretch = (
        1..20_usize,
        0.5..12.0,
        -0.15..0.15,
        prop_oneof![Just(0.0), -2.5..2.5],
    );
    vec(stretch, 1..5).prop_map(|stretches: Vec<(usize, f64, f64, f64)>| {
        let (mut points, mut heading) = (vec![Point::new(800.0, 600.0)], 0.0);
        for (steps, step, bend, corner) in stretches {
            for _ in 0..steps {
                points.push(points[points.len() - 1] + Vec2::from_angle(heading) * step * 0.5);
                heading += bend;
            }
            heading += corner;
        }
        points.into_iter().map(Into::into).collect()
    })
}

#[test]
fn a_circle_is_four_arcs_and_a_small_hexagon_six_lines() {
    let commands = |stroke| fitted(stroke).0.replace(|c: char| !c.is_alphabetic(), "");
    assert_eq!(commands(circle(Layer::Contour, 100.0)), "MAAAAZ");
    let corner = |k: u8| Vec2::from_angle(TAU * f64::from(k) / 6.0) * 1.5 + Vec2::new(50.0, 50.0);
    let hexagon: Vec<_> = (0..6).map(|k| corner(k).into()).collect();
    assert_eq!(commands(ring(Layer::Contour, &hexagon)), "MLLLLLZ");
}

#[test]
fn a_long_straight_into_a_hook_is_not_overshot() {
    let (mut end, mut heading) = (Point::new(800.0, 600.0), 0.0);
    let mut points = vec![end.into()];
    for (steps, step, bend) in [
        (17, 2.7783805015, 2.967145e-07),
        (19, 1.3290470598, 0.1240618702),
    ] {
        for _ in 0..steps {
            end += Vec2::from_angle(heading) * step;
            heading += bend;
            points.push(end.into());
        }
    }
    let (data, curves) = fitted(line(Layer::Contour, &points));
    let steps = Vec::from_iter(points.windows(2).map(|it| Line::new(it[0], it[1]).into()));
    for curve in curves {
        let near = |k: u8| gap(curve.eval(f64::from(k) / 64.0), &steps) < SAG;
        assert!((0..64).all(near), "{data}");
    }
}

proptest! {
    #![proptest_config(crate::base::seeded(256))]

    #[test]
    fn curves_pass_through_the_points_and_stay_near_the_steps(points in winding(), closed: bool) {
        let stroke = Stroke { closed: closed && points.len() > 2, ..line(Layer::Contour, &points) };
        let plain = &inked(stroke.clone(), "base = 'technical'")[0];
        let steps: Vec<_> = plain.windows(2).map(|it| Line::new(it[0], it[1]).into()).collect();
        let (_, curves) = fitted(stroke);
        for &point in plain {
            prop_assert!(gap(point, &curves) < 0.1, "{}", gap(point, &curves));
        }
        for point in curves.iter().flat_map(|it| (0..8).map(|k| it.eval(f64::from(k) / 8.0))) {
            prop_assert!(gap(point, &steps) < SAG + 0.1);
        }
    }

    #[test]
    fn arcs_pass_through_the_points_that_they_stand_for(points in winding()) {
        let (points, mut start) = (line(Layer::Contour, &points).points, 0);
        for (end, arc) in arcs_and_lines(&points, &Circles::default()) {
            prop_assert!(arc.is_some() || end == start + 1);
            if let Some(arc) = arc {
                let angle = (points[start] - arc.centre).atan2() + arc.sweep;
                prop_assert!(points[end].distance(arc.centre + Vec2::from_angle(angle) * arc.radius) < 1e-6);
                let off = |it: &Point| (it.distance(arc.centre) - arc.radius).abs();
                prop_assert!(points[start..end].iter().all(|it| off(it) <= 0.05));
            }
            start = end;
        }
        prop_assert_eq!(start, points.len() - 1);
    }
}
