//! Random scenes on a lattice, so that things coincide, held against rays.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};
use kurbo::{Point, Vec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::engine::page::{FRAME, Page, exact as draw};
use crate::engine::rays::{Camera, Light, Oracle};
use crate::generator::Shape;

/// A box, a wedge or an upright sheet, between two lattice points.
#[derive(Clone, Copy, Debug)]
struct Piece {
    kind: u8,
    low: Vec3,
    high: Vec3,
}

impl Piece {
    fn shape(self) -> Shape {
        let Self { kind, low, high } = self;
        match kind {
            0 => Shape::prism(
                &[[low.x, low.y], [high.x, low.y], [low.x, high.y]],
                low.z,
                high.z,
            ),
            1 => Shape::quad([low, low.with_y(high.y), high, high.with_y(low.y)]),
            _ => Shape::block(low, high),
        }
    }

    /// The edges of a box.
    fn edges(self) -> impl Iterator<Item = [DVec3; 2]> {
        let corner = move |bits: usize| {
            DVec3::from([0, 1, 2].map(|k| {
                f64::from(if bits >> k & 1 == 0 {
                    self.low[k]
                } else {
                    self.high[k]
                })
            }))
        };
        let pairs = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| [bits, bits | axis]));
        pairs
            .filter(|[a, b]| a != b)
            .map(move |pair| pair.map(corner))
    }
}

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    // Some are walls, long enough to end behind an eye or a lamp beside them.
    let sides = || prop::sample::select(vec![1, 2, 3, 1, 2, 3, 9]);
    let piece = (0..5_u8, [-4..3, 0..3, -4..3], (sides(), 1..4, sides())).prop_map(
        |(kind, low, size): (u8, [i32; 3], (i32, i32, i32))| {
            let [low, size] = [low, size.into()].map(|v| Vec3::from(v.map(|c| c as f32 / 2.0)));
            Piece {
                kind,
                low,
                high: low + size,
            }
        },
    );
    prop::collection::vec(piece, 1..9)
}

fn cameras() -> impl Strategy<Value = Camera> {
    let eyes = vec![
        [8.0, 8.0, 8.0],
        [0.0, 0.0, 9.0],
        [0.0, 9.0, 0.0],
        [0.0, 7.0, 7.0],
        [-6.1, 4.3, 7.7],
        [1.9, 2.1, -4.3],
    ];
    (prop::sample::select(eyes), any::<bool>()).prop_map(|(eye, perspective)| Camera {
        eye: eye.into(),
        fov: perspective.then_some(40.0),
    })
}

/// Among the pieces: inside them, beside them and in the planes of their faces.
fn places() -> impl Strategy<Value = Vec3> {
    let place =
        [-10..10, 0..10, -10..10].prop_map(|v: [i32; 3]| Vec3::from(v.map(|c| c as f32 / 4.0)));
    place.prop_filter("a camera looks at the origin", |&place| place != Vec3::ZERO)
}

fn cameras_anywhere() -> impl Strategy<Value = Camera> {
    let fov = (30.0..150.0_f32).prop_map(Some);
    let among = (places(), fov).prop_map(|(eye, fov)| Camera { eye, fov });
    prop_oneof![cameras(), among]
}

fn lights() -> impl Strategy<Value = Light> {
    let suns = [
        [-1.0, 1.0, 1.0],
        [1.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 1.0],
        [-0.7, 0.9, 0.23],
    ]
    .map(|v| Light::Sun(v.into()));
    let lamps =
        [[0.0, 3.0, 0.0], [-2.5, 1.0, 2.5], [0.31, 2.77, 1.13]].map(|v| Light::Lamp(v.into()));
    let among = places().prop_map(Light::Lamp);
    prop_oneof![prop::sample::select([&suns[..], &lamps].concat()), among]
}

fn stage(pieces: &[Piece], camera: Camera, light: Light) -> Oracle {
    let shapes: Vec<Shape> = pieces
        .iter()
        .map(|piece| piece.shape())
        .chain([Shape::floor(6.0)])
        .collect();
    Oracle::new(&shapes, camera, light)
}

/// Pixels that fall on no round number.
pub fn grid() -> impl Iterator<Item = Point> {
    (0..53).flat_map(|x| {
        (0..40)
            .map(move |y| Point::new(f64::from(x) * 14.913 + 3.171, f64::from(y) * 14.737 + 2.593))
    })
}

const AROUND: [(f64, f64); 4] = [(0.21, 0.07), (-0.07, 0.21), (-0.21, -0.07), (0.07, -0.21)];

/// The label at a pixel, if it is the same all round.
fn surely<L: PartialEq>(label: impl Fn(Point) -> L, pixel: Point) -> Option<L> {
    Some(label(pixel)).filter(|own| AROUND.iter().all(|&step| label(pixel + step) == *own))
}

/// The ink is where the label changes, and nowhere else.
pub fn assert_outlines<L: PartialEq>(page: &Page, label: impl Fn(Point) -> L + Copy) {
    for (mut a, step) in grid().flat_map(|pixel| [(pixel, (14.0, 0.31)), (pixel, (0.43, 14.0))]) {
        let (start, mut b) = (label(a), a + step);
        if label(b) == start {
            continue;
        }
        for _ in 0..12 {
            let middle = a.midpoint(b);
            *(if label(middle) == start {
                &mut a
            } else {
                &mut b
            }) = middle;
        }
        assert!(page.distance(a) < 0.3, "no line at {a}");
    }
    for (point, segment) in page
        .samples(20.0)
        .filter(|&(point, _)| FRAME.inset(-1.0).contains(point))
    {
        let across = (segment.p1 - segment.p0).normalize().turn_90();
        // A shape may taper to a hair that is thinner than the page's rounding.
        let fine = (-600..600).map(|k| f64::from(k) * 1e-4);
        let offsets = [-0.3, 0.3, -0.1, 0.1].into_iter().chain(fine);
        let mut labels = offsets.map(|offset| label(point + across * offset));
        let first = labels.next().unwrap();
        assert!(labels.any(|it| it != first), "a false line at {point}");
    }
    assert_eq!(page.inked_twice(), None);
}

pub fn assert_encloses_the_light(oracle: &Oracle) -> Page {
    let page = draw(&oracle.file, "--lighting enclosed");
    let is_lit = |pixel| oracle.look(pixel).is_some_and(|sight| sight.lit);
    assert_outlines(&page, is_lit);
    // The two sides of a hair are inked as one, which ends with light, or shade, all round it.
    for end in page.loose_ends() {
        let around = |k: u32| end + Vec2::from_angle(f64::from(k) * TAU / 12.0) * 0.4;
        let lit = (0..12).filter(|&k| is_lit(around(k))).count();
        assert!(lit <= 1 || lit >= 11, "a loose end at {end}");
    }
    page
}

#[test]
fn a_wedge_that_touches_a_sheet_is_ranked_by_its_true_tilt() {
    let pieces = [
        (1, [-1.5, 0.0, -1.5], [0.0, 0.5, -1.0]),
        (0, [-1.5, 0.5, -1.0], [0.0, 1.0, -0.5]),
    ]
    .map(|(kind, low, high)| Piece {
        kind,
        low: low.into(),
        high: high.into(),
    });
    let camera = Camera {
        eye: [0.0, 9.0, 0.0].into(),
        fov: Some(40.0),
    };
    assert_encloses_the_light(&stage(
        &pieces,
        camera,
        Light::Sun(Vec3::new(1.0, 1.0, 0.0)),
    ));
}

/// Each case runs the program, so there are few unless more are asked for.
pub fn few_cases() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        cases: std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap()),
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn edges_are_inked_where_rays_reach_them(pieces in pieces(), camera in cameras()) {
        let boxes: Vec<Piece> = pieces.into_iter().map(|piece| Piece { kind: 2, ..piece }).collect();
        let oracle = stage(&boxes, camera, Light::Sun(Vec3::Y));
        let page = draw(&oracle.file, "--layers crease,hidden");
        let (visible, mut reached) = (page.layer("crease"), Vec::new());
        for [a, b] in boxes.iter().flat_map(|piece| piece.edges()) {
            let along = oracle.project(b) - oracle.project(a);
            let across: Vec2 = along.normalize().turn_90() * 0.002;
            let seen = |t: f64| {
                let point = a.lerp(b, t);
                [across, -across].iter().any(|&step| oracle.uncovered(point, oracle.project(point) + step))
            };
            for t in [0.13, 0.41, 0.59, 0.87] {
                let pixel = oracle.project(a.lerp(b, t));
                if along.length() > 1.0 && FRAME.contains(pixel) {
                    prop_assert!(page.distance(pixel) < 0.3, "no line, visible or hidden, at {pixel}");
                    let sure = [t - 0.06, t, t + 0.06].into_iter().all(seen);
                    prop_assert!(!sure || visible.distance(pixel) < 0.3, "no visible line at {pixel}");
                }
            }
            let steps = along.length().ceil() as u32;
            let samples = (0..=steps).map(|k| f64::from(k) / f64::from(steps.max(1)));
            reached.extend(samples.filter(|&t| seen(t)).map(|t| oracle.project(a.lerp(b, t))));
        }
        for (point, _) in visible.samples(20.0).filter(|(_, segment)| segment.length() > 3.0) {
            prop_assert!(reached.iter().any(|pixel| pixel.distance(point) < 2.0), "a covered line at {point}");
        }
        prop_assert_eq!(page.inked_twice(), None);
    }

    #[test]
    fn silhouettes_part_the_objects_that_rays_see(pieces in pieces(), camera in cameras_anywhere()) {
        let oracle = stage(&pieces, camera, Light::Sun(Vec3::Y));
        assert_outlines(&draw(&oracle.file, "--layers silhouette"), |pixel| oracle.look(pixel).map(|sight| sight.object));
    }

    #[test]
    fn enclosed_lines_part_light_from_dark(pieces in pieces(), camera in cameras_anywhere(), light in lights()) {
        assert_encloses_the_light(&stage(&pieces, camera, light));
    }

    #[test]
    fn areas_cover_what_rays_see(pieces in pieces(), camera in cameras_anywhere(), light in lights()) {
        let oracle = stage(&pieces, camera, light);
        let page = draw(&oracle.file, "--layers shade,fill");
        let (shade, fill) = (page.layer("shade"), page.layer("fill"));
        for pixel in grid() {
            if let Some(lit) = surely(|pixel| oracle.look(pixel).map(|sight| sight.lit), pixel) {
                prop_assert_eq!(shade.covers(pixel), lit == Some(false), "shade at {}", pixel);
                // Two colours each round their common border, so a point right on it is in neither or both.
                let is_filled = AROUND.iter().any(|&step| fill.covers(pixel + Vec2::from(step) / 3.0));
                prop_assert_eq!(is_filled, lit.is_some(), "fill at {}", pixel);
            }
        }
    }
}
