//! The offset, against plain distances.

use std::f64::consts::TAU;

use kurbo::{BezPath, Line, ParamCurveNearest, Shape, Vec2};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::base::geom::arcs::{Circle, turn};
use crate::base::geom::simplified;
use crate::base::geom::tolerance::MOST_MOVED;

/// From corners that run anticlockwise with y up.
fn part(corners: &[(f64, f64)]) -> Vec<Point> {
    Vec::from_iter(corners.iter().map(|&(x, y)| Point::new(x, -y)))
}

fn moved(rings: &[Vec<Point>], kerf: f64) -> Result<Vec<Vec<Side>>, Narrow> {
    let rings = Vec::from_iter(rings.iter().map(Vec::as_slice));
    offset(&rings, &Circles::default(), kerf)
}

/// A block with this cut into its top, at y = 0, from right to left.
fn notched(notch: &[(f64, f64)]) -> Vec<Point> {
    part(
        &[
            &[(-50.0, 0.0), (-50.0, -90.0), (50.0, -90.0), (50.0, 0.0)],
            notch,
        ]
        .concat(),
    )
}

fn distance(point: Point, ring: &[Point]) -> f64 {
    let each = polyline::sides(ring, true).map(|[a, b]| Line::new(a, b).nearest(point, 0.0));
    each.fold(f64::INFINITY, |least, it| least.min(it.distance_sq.sqrt()))
}

fn is_in(point: Point, ring: &[Point]) -> bool {
    let lines = polyline::sides(ring, true).map(|[a, b]| Line::new(a, b).into());
    BezPath::from_path_segments(lines).contains(point)
}

#[test]
fn a_slot_is_too_narrow_whether_straight_tapered_or_behind_a_funnel() {
    let mirrored = |half: &[(f64, f64)]| {
        let other = half.iter().rev().map(|&(x, y)| (-x, y));
        let mut both = Vec::from_iter(half.iter().copied().chain(other));
        both.dedup();
        notched(&both)
    };
    for (half, width) in [
        (&[(0.4, 0.0), (0.4, -20.0)][..], 0.8),
        (&[(0.4, 0.0), (0.4, -0.5)], 0.8),
        (&[(0.4, 0.0), (0.1, -8.0)], 0.8),
        (&[(5.0, 0.0), (0.3, -10.0), (0.3, -20.0)], 0.6),
        (&[(0.2, 0.0), (9.0, -10.0)], 0.4),
    ] {
        let narrow = moved(&[mirrored(half)], 1.0).unwrap_err();
        assert_eq!(narrow.kind, Waste::Slot);
        assert!(
            (narrow.width - width).abs() < 1e-6 && narrow.at.x.abs() < 0.01,
            "{narrow:?}"
        );
    }
    for (half, deepest) in [
        (&[(0.5, 0.0), (0.5, -20.0)][..], 19.5),
        (&[(2.0, 0.0), (0.0, -60.0)], 45.0),
        (&[(3.0, 0.0), (0.1, -20.0)], 17.2),
        (&[(0.2, 0.0), (0.0, -0.2)], -0.46),
    ] {
        let cut = flattened(&moved(&[mirrored(half)], 1.0).unwrap()[0]);
        let inner = cut.iter().filter(|it| it.x.abs() < 9.0);
        let found = inner.map(|it| it.y).fold(f64::MIN, f64::max);
        assert!((found - deepest).abs() < 0.05, "{found} for {half:?}");
    }
}

#[test]
fn a_cusp_is_a_notch() {
    for radius in [5.0, 45.0] {
        let lobe = |from: (f64, f64), to: (f64, f64)| {
            let side = Side::bulging(from.into(), to.into(), (TAU / 16.0).tan());
            side.steps(100).map(<(f64, f64)>::from)
        };
        let [right, left] = [(radius, 0.0), (-radius, 0.0)];
        let cusp = lobe(right, (0.0, -radius)).chain(lobe((0.0, -radius), left));
        assert!(moved(&[notched(&Vec::from_iter(cusp.chain([left])))], 1.0).is_ok());
    }
}

#[test]
fn a_hole_is_as_wide_as_the_widest_beam_that_it_takes() {
    let hole = part(&[(0.0, 0.0), (0.0, 3.0), (4.0, 0.0)]);
    let narrow = moved(std::slice::from_ref(&hole), 2.5).unwrap_err();
    assert_eq!(narrow.kind, Waste::Hole);
    assert!((narrow.width - 2.0).abs() < 0.01 && narrow.at.distance((1.0, -1.0).into()) < 0.01);
    assert_eq!(moved(&[hole], 2.0).unwrap()[0].len(), 3);
}

#[test]
fn a_corner_is_mitred_unless_that_would_near_a_neighbour() {
    let square = |at: f64| {
        part(&[
            (at, at),
            (at + 9.0, at),
            (at + 9.0, at + 9.0),
            (at, at + 9.0),
        ])
    };
    for (apart, sides) in [(0.75, 5), (0.9, 5), (1.1, 4)] {
        let cuts = moved(&[square(0.0), square(9.0 + apart)], 1.0).unwrap();
        assert_eq!([cuts[0].len(), cuts[1].len()], [sides; 2]);
    }
    let narrow = moved(&[square(0.0), square(9.5)], 1.0).unwrap_err();
    assert_eq!(narrow.kind, Waste::Gap);
    assert!((narrow.width - 0.5f64.sqrt()).abs() < 1e-9);
}

/// Spokes of these lengths round the origin, each tip rounded by a share of the room that it has.
fn star(spokes: &[(f64, f64)]) -> (Vec<Point>, Vec<Circle>) {
    let count = spokes.len();
    let tip = |k: usize| Vec2::from_angle(-TAU * k as f64 / count as f64) * spokes[k % count].0;
    let (mut ring, mut circles) = (Vec::new(), Vec::new());
    for k in 1..=count {
        let (at, back, on) = (tip(k).to_point(), tip(k - 1) - tip(k), tip(k + 1) - tip(k));
        let (room, sweep) = (back.hypot().min(on.hypot()), turn(-back, on));
        let reach = spokes[k % count].1 * room;
        let from = at + back.normalize() * reach;
        let to = at + on.normalize() * reach;
        let side = Side::bulging(from, to, (sweep / 4.0).tan());
        if let Some(arc) = side.arc.filter(|_| reach > 0.0) {
            ring.extend(side.steps(24));
            circles.push(Circle {
                centre: arc.centre,
                radius: Some(arc.radius),
                sag: MOST_MOVED,
            });
        }
        ring.push(to);
    }
    (ring, circles)
}

/// A free form, as the tracer gives one: far out on the page, rounded and simplified.
fn blob(waves: &[(u8, f64, f64)]) -> Vec<Point> {
    let at = |k: u32| {
        let angle = -TAU * f64::from(k % 900) / 900.0;
        let wave = |it: &(u8, f64, f64)| (angle * f64::from(it.0) + it.2).sin() * it.1;
        let out = Vec2::from_angle(angle) * (60.0 + waves.iter().map(wave).sum::<f64>());
        let [x, y] = [out.x, out.y].map(|it| f64::from(it as f32 + 9000.0));
        Point::new(x, y)
    };
    simplified(&Vec::from_iter((0..=900).map(at)), MOST_MOVED).split_off(1)
}

fn shapes() -> impl Strategy<Value = (Vec<Point>, Vec<Circle>)> {
    let spokes = vec((20.0..100.0, prop_oneof![Just(0.0), 0.01..0.45]), 3..14);
    let waves = vec((2..24u8, 0.0..6.0, 0.0..TAU), 1..4);
    prop_oneof![
        spokes.prop_map(|it| star(&it)),
        waves.prop_map(|it| (blob(&it), Vec::new()))
    ]
}

proptest! {
    #![proptest_config(crate::base::seeded(128))]

    #[test]
    fn the_beam_touches_the_material_everywhere_that_it_can_and_enters_it_nowhere(
        (mut ring, circles) in shapes(),
        is_hole: bool,
        kerf in 0.1..8.0,
    ) {
        if is_hole {
            ring.reverse();
        }
        // Arcs are fitted to within this, and the plain ring has only their chords.
        let (by, slack) = (kerf / 2.0, 0.13);
        let cut = match offset(&[&ring], &Circles::new(circles), kerf) {
            Ok(cuts) => flattened(&cuts[0]),
            Err(narrow) => {
                prop_assert!(narrow.width < kerf && is_in(narrow.at, &ring) == is_hole, "{narrow:?}");
                prop_assert!(distance(narrow.at, &ring) < narrow.width / 2.0 + slack, "{narrow:?}");
                return Ok(());
            }
        };
        for at in polyline::walk(&cut, true, 1.0) {
            let found = distance(at, &ring);
            prop_assert!((by - slack..MITRE_LIMIT * by).contains(&found), "{found} at {at}");
            prop_assert!(found < slack || is_in(at, &ring) == is_hole, "{found} at {at}");
        }
        for [a, b] in polyline::sides(&ring, true) {
            let beam = a.midpoint(b) + (b - a).normalize().turn_90() * by;
            let has_room = distance(beam, &ring) > by - 1e-9;
            prop_assert!(!has_room || distance(beam, &cut) < slack + by / 50.0, "{beam} is missed");
        }
    }

    #[test]
    fn a_gap_is_refused_just_where_plain_distances_find_it_narrow(
        radii in [10.0..30.0, 10.0..30.0],
        corners in [3..7u8, 3..7],
        angle in 0.0..TAU,
        gap in 0.0..3.0,
    ) {
        let centres = [Point::ORIGIN, Point::new(radii[0] + radii[1] + gap, 0.0)];
        let rings = [0, 1].map(|k: usize| {
            let corner = |n| Vec2::from_angle(angle - TAU * f64::from(n) / f64::from(corners[k]));
            Vec::from_iter((0..corners[k]).map(|n| centres[k] + corner(n) * radii[k]))
        });
        let apart = |k: usize| rings[k].iter().map(|&at| distance(at, &rings[1 - k])).fold(99.0, f64::min);
        let apart = apart(0).min(apart(1));
        let narrow = moved(&rings, apart + 0.03).unwrap_err();
        prop_assert!((narrow.width - apart).abs() < 1e-9);
        for (k, cut) in moved(&rings, apart).unwrap().iter().enumerate() {
            for at in polyline::walk(&flattened(cut), true, 0.5) {
                prop_assert!(distance(at, &rings[1 - k]) > apart / 2.0 * 0.995 - 0.03);
            }
        }
    }
}
