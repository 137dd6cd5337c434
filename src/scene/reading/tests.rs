//! Solids of known faces, meshed as CAD programs do, are read back.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec2, DVec3};
use proptest::prelude::*;

use super::Kind;
use super::facets::BATCH;
use super::joints::{flood, regions, soft_edges};
use crate::scene::{Geometry, Mesh};

/// A kind, with its radius from the axis and that of its profile, where it has them.
type Known = (Kind, [f64; 2]);

/// A stretch of a profile: its points, and the centre and radius of an arc.
struct Stretch(Vec<DVec2>, Option<(DVec2, f64)>);

/// Corners, each with the radius of its fillet. An arc turns by at most `step` at a point.
fn profile(corners: &[(DVec2, f64)], step: f64) -> Vec<Stretch> {
    let (mut stretches, mut at) = (Vec::new(), corners[0].0);
    for three in corners.windows(3) {
        let [(before, _), (corner, radius), (after, _)] = [three[0], three[1], three[2]];
        let (way, onward) = ((corner - before).normalize(), (after - corner).normalize());
        let turn = way.angle_to(onward);
        let start = corner - way * radius * (turn.abs() / 2.0).tan();
        stretches.push(Stretch(vec![at, start], None));
        at = start;
        if radius > 0.0 {
            let (centre, steps) = (
                start + way.perp() * radius * turn.signum(),
                (turn.abs() / step).ceil().max(3.0),
            );
            let point = |k: u32| {
                centre + DVec2::from_angle(turn * f64::from(k) / steps).rotate(start - centre)
            };
            let points = Vec::from_iter([start].into_iter().chain((1..=steps as u32).map(point)));
            at = points[steps as usize];
            stretches.push(Stretch(points, Some((centre, radius))));
        }
    }
    stretches.push(Stretch(vec![at, corners[corners.len() - 1].0], None));
    stretches
}

/// A stepped shaft, with a ball end if its last fillet is as large as it can be.
fn shaft(steps: &[(f64, f64, f64)], has_ball: bool) -> Vec<(DVec2, f64)> {
    let (mut corners, mut at) = (vec![(DVec2::ZERO, 0.0)], DVec2::new(40.0, 0.0));
    corners.push((at, 0.0));
    for &(length, slope, fillet) in steps {
        let fillet = if fillet < 0.4 { 0.0 } else { fillet };
        corners.push((at + DVec2::Y * length, fillet));
        at += DVec2::Y * length
            + DVec2::from_angle(FRAC_PI_2 + if slope > 1.5 { FRAC_PI_2 } else { slope }) * 8.0;
        corners.push((at, fillet / 2.0));
    }
    let end = at + DVec2::Y * (at.x + 20.0);
    corners.extend([
        (end, if has_ball { at.x } else { 0.0 }),
        (end.with_x(0.0), 0.0),
    ]);
    corners
}

/// With `out_of_step`, each ring starts at an angle of its own.
fn turned(profile: &[Stretch], sides: u32, out_of_step: bool) -> (Vec<[DVec3; 3]>, Vec<Known>) {
    let ring = |at: DVec2, k: u32| {
        let phase = if out_of_step {
            (at.x * 7.3 + at.y * 3.1).fract()
        } else {
            0.0
        };
        let angle = TAU * (f64::from(k % sides) + phase) / f64::from(sides);
        (DVec2::from_angle(angle) * if at.x < 1e-9 { 0.0 } else { at.x }).extend(at.y)
    };
    let (mut triangles, mut known) = (Vec::new(), Vec::new());
    for Stretch(points, arc) in profile.iter().filter(|it| it.0[0].distance(it.0[1]) > 1e-9) {
        for (two, k) in points
            .windows(2)
            .flat_map(|two| (0..sides).map(move |k| (two, k)))
        {
            let [a, b, c, d] =
                [(0, k), (0, k + 1), (1, k + 1), (1, k)].map(|(end, k)| ring(two[end], k));
            let is_first_shorter = a.distance(c) <= b.distance(d) + 1e-9;
            triangles.extend(if is_first_shorter {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            });
        }
        let way = (points[1] - points[0]).abs();
        known.push(match *arc {
            Some((centre, radius)) if centre.x.abs() < 1e-9 => (Kind::Sphere, [0.0, radius]),
            Some((centre, radius)) => (Kind::Torus, [centre.x, radius]),
            None if way.y < 1e-9 => (Kind::Plane, [0.0; 2]),
            None if way.x < 1e-9 => (Kind::Cylinder, [points[0].x, 0.0]),
            None => (Kind::Cone, [0.0; 2]),
        });
    }
    (triangles, known)
}

/// The same profile, closed along the axis, as a bar.
fn extruded(profile: &[Stretch], length: f64) -> (Vec<[DVec3; 3]>, Vec<Known>) {
    let ring = Vec::from_iter(
        profile
            .iter()
            .flat_map(|it| &it.0[..it.0.len() - 1])
            .chain(profile.last().and_then(|it| it.0.last())),
    );
    let (mut triangles, mut lid) = (Vec::new(), Vec::<usize>::new());
    for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let [a, b, c, d] = [
            from.extend(0.0),
            to.extend(0.0),
            to.extend(length),
            from.extend(length),
        ];
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    earcut::Earcut::new().earcut(ring.iter().map(|it| it.to_array()), &[], &mut lid);
    for &[a, b, c] in lid.as_chunks().0 {
        triangles.extend([
            [c, b, a].map(|k| ring[k].extend(0.0)),
            [a, b, c].map(|k| ring[k].extend(length)),
        ]);
    }
    let kind = |it: &Stretch| {
        it.1.map_or((Kind::Plane, [0.0; 2]), |arc| {
            (Kind::Cylinder, [arc.1, 0.0])
        })
    };
    (
        triangles,
        profile
            .iter()
            .map(kind)
            .chain([(Kind::Plane, [0.0; 2]); 3])
            .collect(),
    )
}

fn mesh(triangles: &[[DVec3; 3]], place: impl Fn(DVec3) -> DVec3) -> Mesh {
    Mesh::new(Geometry {
        positions: triangles
            .as_flattened()
            .iter()
            .map(|&it| place(it).as_vec3())
            .collect(),
        triangles: (0..triangles.len() as u32)
            .map(|k| [3 * k, 3 * k + 1, 3 * k + 2])
            .collect(),
        ..Geometry::default()
    })
}

fn assert_read_as(mesh: &Mesh, mut missing: Vec<Known>) {
    let mut wrong = Vec::new();
    for face in mesh.read().faces() {
        let found = face.shape.map(|it| {
            (
                it.kind,
                [
                    if it.kind == Kind::Cone {
                        0.0
                    } else {
                        it.radius
                    },
                    it.tube,
                ],
            )
        });
        let is_it = |it: &Known| {
            found.is_some_and(|(kind, radii)| {
                it.0 == kind && (0..2).all(|k| (it.1[k] - radii[k]).abs() < 0.005)
            })
        };
        match missing.iter().position(is_it) {
            Some(index) => _ = missing.swap_remove(index),
            None => wrong.push(found),
        }
    }
    assert!(
        wrong.is_empty() && missing.is_empty(),
        "read {wrong:?} for {missing:?}"
    );
}

fn steps() -> impl Strategy<Value = Vec<(f64, f64, f64)>> {
    prop::collection::vec((12.0..30.0, 0.3..2.2, 0.0..2.5), 0..4)
}

fn places() -> impl Strategy<Value = (DQuat, DVec3)> {
    let vectors = |reach: f64| prop::array::uniform3(-reach..reach).prop_map(DVec3::from);
    (
        vectors(2.0).prop_map(DQuat::from_scaled_axis),
        vectors(100.0),
    )
}

#[test]
fn a_very_fine_part_is_read_back_alike_on_any_number_of_threads() {
    let (triangles, known) = turned(
        &profile(&shaft(&[(20.0, 2.0, 2.4)], true), 0.03),
        240,
        false,
    );
    let [one, four] = [1, 4].map(|threads| {
        let mesh = mesh(&triangles, |at| DQuat::from_rotation_x(0.7) * at);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| assert_read_as(&mesh, known.clone()));
        mesh.read().reading.numbers.clone()
    });
    assert!(one == four);
}

#[test]
fn a_very_fine_ball_is_found_beside_the_slivers_of_its_shaft() {
    let (triangles, known) = turned(&profile(&shaft(&[], true), 0.012), 480, false);
    assert_read_as(
        &mesh(&triangles, |at| DQuat::from_rotation_x(0.7) * at),
        known,
    );
}

#[test]
fn regions_are_what_a_flood_over_soft_edges_reaches() {
    let steps = [(20.0, 2.0, 0.0), (14.0, 2.1, 1.0), (25.0, 1.9, 0.0)];
    let (triangles, _) = turned(&profile(&shaft(&steps, true), 0.05), 150, false);
    let mesh = mesh(&triangles, |at| at);
    let facets = &mesh.read().facets;
    let soft = soft_edges(facets);
    let (list, ends) = regions(facets, &soft);
    assert!(list.len() > 2 * BATCH && ends.len() > 1, "{ends:?}");
    let used = facets.surface.faces().iter().filter(|it| it.is_used());
    assert_eq!(list.len(), used.count());
    let mut is_met = vec![false; facets.normals.len()];
    for (start, end) in [0].iter().chain(&ends).zip(&ends) {
        let mut own = list[*start as usize..*end as usize].to_vec();
        let mut enter = |facet: u32| !std::mem::replace(&mut is_met[facet as usize], true);
        let mut reached = Vec::from_iter(enter(own[0]).then_some(own[0]));
        flood(facets, &soft, &mut reached, 0, enter);
        own.sort_unstable();
        reached.sort_unstable();
        assert!(own == reached);
    }
}

#[test]
fn a_mesh_with_no_extent_has_no_face() {
    assert_read_as(&mesh(&[[DVec3::ZERO; 3]], |at| at), Vec::new());
    assert_read_as(&mesh(&[], |at| at), Vec::new());
}

proptest! {
    #![proptest_config(crate::base::seeded(64))]

    #[test]
    fn a_turned_part_is_read_back(
        steps in steps(), has_ball: bool, sides in 20..90_u32, step in 0.1..0.45, out_of_step: bool, (turn, shift) in places(),
    ) {
        // Rings that lie closer than their chords sag would cut through each other.
let steps = Vec::from_iter(steps.iter().map(|&(length, slope, fillet)| (length, slope, if out_of_step { 0.0 } else { fillet })));
let (triangles, known) = turned(&profile(&shaft(&steps, has_ball), step), sides, out_of_step);
        assert_read_as(&mesh(&triangles, |at| turn * at + shift), known);
    }

    #[test]
    fn a_bar_is_read_back(steps in steps(), length in 2.0..80.0, step in 0.1..0.45, (turn, shift) in places()) {
        let (triangles, known) = extruded(&profile(&shaft(&steps, false), step), length);
        assert_read_as(&mesh(&triangles, |at| turn * at + shift), known);
    }

    #[test]
    fn six_digits_are_enough(steps in steps(), sides in 20..60_u32, (turn, shift) in places()) {
        let steps = Vec::from_iter(steps.iter().map(|&(length, slope, fillet)| (length, slope + 0.7, fillet.round() * 1.5)));
let (triangles, known) = turned(&profile(&shaft(&steps, false), 0.3), sides, false);
        let written = |at: DVec3| (turn * at + shift).map(|it: f64| format!("{it:.5e}").parse().unwrap());
        assert_read_as(&mesh(&triangles, written), known);
    }

    #[test]
    fn one_pass_gives_the_normals_that_a_walk_round_each_corner_does(
        steps in steps(), sides in 20..60_u32, noise in 0.02..0.3_f64, flipped in 2..400_usize,
    ) {
        let (mut triangles, _) = turned(&profile(&shaft(&steps, true), 0.3), sides, false);
        triangles.iter_mut().step_by(flipped).for_each(|it| it.swap(0, 1));
        let mesh = mesh(&triangles, |at| at + noise * (at * 37.7).map(f64::sin));
        let read = mesh.read();
        for (facet, _) in (0..).zip(mesh.surface().faces()).filter(|it| it.1.is_used() && read.face(it.0).shape.is_none()) {
            for corner in 0..3 {
                prop_assert!(read.normal(facet, corner).distance(read.of_fan(facet, corner, None)) < 1e-4);
            }
        }
    }

    #[test]
    fn noise_makes_no_round_face(steps in steps(), sides in 20..60_u32, noise in 0.02..0.5_f64, (turn, shift) in places()) {
        let (triangles, _) = turned(&profile(&shaft(&steps, true), 0.3), sides, false);
        let scatter = |at: DVec3| (DVec3::new(12.9, 78.2, 37.7) * at.dot(DVec3::new(1.3, 2.7, 4.1))).map(f64::sin);
        let mesh = mesh(&triangles, |at| turn * at + shift + scatter(at) * noise);
        prop_assert!(mesh.read().faces().iter().all(|face| face.kind() <= Some(Kind::Plane)));
    }

    #[test]
    fn a_turned_spline_is_one_free_form_face(sides in 20..60_u32, rings in 24..80_u32, waves in 4.0..9.0_f64, (turn, shift) in places()) {
        let point = |k: u32| {
            let t = f64::from(k) / f64::from(rings);
            DVec2::new(30.0 + 8.0 * (t * waves).sin(), 100.0 * t)
        };
        let (triangles, _) = turned(&[Stretch((0..=rings).map(point).collect(), None)], sides, false);
        let kinds = Vec::from_iter(mesh(&triangles, |at| turn * at + shift).read().faces().iter().map(|it| it.kind()));
        prop_assert_eq!(kinds, [None]);
    }
}
