//! The slice against rays, and its filters against cutting every face.

use std::cell::Cell;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::chord::{Plane, after};
use super::findings::{Findings, Goal};
use super::samples::{about, camera, faces, points, solids, viewpoints, world};
use super::side::Sides;
use super::walk::Walker;
use super::*;
use crate::base::geom::{Span, triangle};
use crate::base::layer::Layers;
use crate::scene::{Geometry, Mesh, Object, Part, Scene};

/// Differences in depth and in place that no tolerance of the samples reaches.
const CLEARLY: f64 = 1e-3;

fn loose(ends: [DVec3; 2]) -> Line {
    Line {
        ends,
        faces: [FaceId::NONE; 2],
        tolerance: 1e-7,
        kinds: Layers::NONE,
    }
}

/// How far towards the viewpoint from a point the surface lies that is seen there. A face that
/// holds the viewpoint is not seen. None if the ray passes too near an edge to tell.
fn ray(world: &World, faces: &[FaceId], viewpoint: &ViewOrigin, point: DVec3) -> Option<f64> {
    let (way, reach) = viewpoint.from(point).normalize_and_length();
    let mut nearest = f64::NEG_INFINITY;
    for &face in faces {
        let [a, b, c] = world.body(face).corners(face.index);
        let normal = (b - a).cross(c - a).normalize();
        let height = normal.dot(viewpoint.from(a)).abs();
        let distance = normal.dot(a - point) / normal.dot(way);
        if height < 1e-12 || viewpoint.w != 0.0 && distance > reach {
            continue;
        }
        let hit = point + way * distance;
        let within = |(p, q): (DVec3, DVec3)| (q - p).normalize().cross(hit - p).dot(normal);
        let margin = [(a, b), (b, c), (c, a)]
            .map(within)
            .into_iter()
            .fold(1.0, f64::min);
        if margin > -CLEARLY && margin.min(height) * normal.dot(way).abs() < CLEARLY / 10.0 {
            return None;
        } else if margin > 0.0 {
            nearest = nearest.max(distance);
        }
    }
    Some(nearest)
}

/// Feeds the findings every face's chord, with no tree, filter or early end.
fn cut_every_face(world: &World, faces: &[FaceId], findings: &mut Findings) {
    for &face in faces {
        let (body, own) = (world.body(face), findings.plane.own.contains(&face));
        let axes = after(&findings.plane.axes, &body.place.to_world);
        let corners = body.surface.corners(face.index);
        let tolerance = findings.plane.tolerance_to(body);
        let walls = findings.heeds_walls();
        if let Some(chord) = (findings.plane).chord(&axes, corners, face, tolerance, true, walls)
            && (!own || findings.collects())
        {
            findings.add(chord);
        }
    }
}

fn differ(one: &[Span], other: &[Span]) -> f64 {
    let pairs = one
        .iter()
        .flat_map(|a| other.iter().filter_map(|b| a.overlap(*b)));
    let total = |spans: &[Span]| spans.iter().map(|span| span.length()).sum::<f64>();
    total(one) + total(other) - 2.0 * pairs.map(Span::length).sum::<f64>()
}

/// Every side of every face, as a line.
fn sides(world: &World) -> impl Iterator<Item = Line> {
    faces(world).into_iter().flat_map(|face| {
        let body = world.body(face);
        triangle::sides(body.corners(face.index))
            .map(|ends| body.line(ends, [face.index; 2], Layers::NONE))
    })
}

#[test]
fn what_a_cover_hides_no_slice_sees() {
    let (mut runner, mut hidden) = (TestRunner::new(crate::base::seeded(96)), Cell::new(0));
    let check = |(solids, viewpoint, back): (Vec<_>, _, _)| {
        let (world, origin) = world(&solids);
        let viewpoint = about(origin, viewpoint);
        let (mut bvh, back) = (
            ViewBvh::of_light(&world, viewpoint),
            if viewpoint.w == 0.0 {
                viewpoint.v
            } else {
                back
            },
        );
        bvh.cover = None;
        let (mut slicer, cover) = (
            Slicer::new(&bvh),
            Cover::anyway(&world, &viewpoint, back, None),
        );
        for line in sides(&world).filter(|line| {
            cover
                .as_ref()
                .is_some_and(|it| it.hides(line.ends, world.contact(line)))
        }) {
            hidden.set(hidden.get() + 1);
            prop_assert!(
                slicer
                    .survey(&line, Span::WHOLE, Want::Cover, &mut Vec::new())
                    .is_none_or(|it| it.is_empty())
            );
        }
        Ok(())
    };
    runner
        .run(&(solids(), viewpoints(), points()), check)
        .unwrap();
    assert!(*hidden.get_mut() > 1000, "{hidden:?}");
}

#[test]
fn of_equal_rims_in_a_row_only_the_nearest_is_seen() {
    let plate = Arc::new(Mesh::new(Geometry {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Z],
        triangles: vec![[0, 1, 2]],
        parts: vec![Part {
            first_triangle: 0,
            material: 0,
        }],
        ..Geometry::default()
    }));
    let at = |k: u32| DAffine3::from_translation(DVec3::Y * f64::from(k));
    let mut scene = Scene::default();
    scene.materials.push(Default::default());
    scene
        .objects
        .extend((0..20).map(|k| Object::new(0, plate.clone(), at(k), k.into())));
    let world = World::new(&scene, Placement::all(&scene).0);
    let bvh = ViewBvh::of_light(&world, ViewOrigin::direction(DVec3::Y));
    let (mut slicer, lines, mut seen) =
        (Slicer::new(&bvh), Vec::from_iter(sides(&world)), Vec::new());
    slicer.skips_rims = true;
    for line in &lines {
        slicer.survey(line, Span::WHOLE, Want::Beside, &mut seen);
    }
    assert_eq!(
        Vec::from_iter(seen.iter().map(|it| it.line.faces[0].body)),
        [19; 3]
    );
}

proptest! {
    #![proptest_config(crate::base::seeded(256))]

    #[test]
    fn a_slice_sees_what_rays_see(
        solids in solids(),
        viewpoint in viewpoints(),
        lines in prop::collection::vec([points(), points()], 4),
    ) {
        let (world, origin) = world(&solids);
        let (viewpoint, faces) = (about(origin, viewpoint), faces(&world));
        let bvh = ViewBvh::of_light(&world, viewpoint);
        let mut slicer = Slicer::new(&bvh);
        for line in lines.into_iter().map(|ends| loose(ends.map(|end| end - origin))) {
            let [a, b] = line.ends;
            if viewpoint.from(a).cross(b - a).length() < 0.01 {
                continue;
            }
            let mut stretches = Vec::new();
            slicer.survey(&line, Span::WHOLE, Want::Everything, &mut stretches).unwrap();
            let uncovered = slicer.survey(&line, Span::WHOLE, Want::Beside, &mut stretches).unwrap();
            for t in [0.013, 0.21, 0.43, 0.67, 0.979] {
                let ahead = ray(&world, &faces, &viewpoint, line.at(t));
                if let Some(ahead) = ahead.filter(|ahead| ahead.abs() > CLEARLY) {
                    prop_assert_eq!(uncovered.contains(t), ahead < 0.0, "at {}", t);
                }
            }
            for stretch in stretches.iter().step_by(stretches.len() / 12 + 1) {
                let point = stretch.part(Span::new(0.43, 0.43));
                let Some(ahead) = ray(&world, &faces, &viewpoint, point.ends[0]) else { continue };
                let hit = point.ends[0] + viewpoint.from(point.ends[0]).normalize() * ahead;
                for (side, beside) in LineSide::BOTH.into_iter().zip(point.beside.0) {
                    prop_assert_eq!(beside.face.is_some(), ahead.is_finite());
                    let seen = point.seen(side, &viewpoint)[0];
                    prop_assert!(ahead.is_infinite() || seen.distance(hit) < CLEARLY, "{seen} {hit}");
                }
            }
        }
    }

    #[test]
    fn trees_and_filters_lose_no_chord(
        solids in solids(),
        viewpoint in viewpoints(),
        edges in prop::collection::vec((any::<Index>(), 0..3_usize), 4),
    ) {
        let (world, origin) = world(&solids);
        let (viewpoint, faces) = (about(origin, viewpoint), faces(&world));
        let bvh = ViewBvh::of_light(&world, viewpoint);
        let mut walker = Walker::default();
        for (face, side) in edges {
            let face = *face.get(&faces);
            let (corners, place) = (world.body(face).corners(face.index), &world.body(face).place);
            let ends = [corners[side], corners[(side + 1) % 3]];
            let line = world.line_on(face, ends, place.tolerance, Layers::NONE);
            let Some(plane) = Plane::new(&line, place.contact, &viewpoint) else { continue };
            let normal = world.normal(face, &viewpoint);
            let [left, right] = [Sides::new(true, false), Sides::new(false, true)];
            let goals = [(Sides::BOTH, None, false), (left, normal, false), (right, normal, false), (Sides::BOTH, None, true)];
            for (sides, surface, behind) in goals {
                let [mut quick, mut plain] = [(); 2].map(|()| {
                    let mut findings = Findings::default();
                    findings.plane = plane;
                    findings.start(sides, surface);
                    if behind {
                        findings.collect(Goal::Behind, true);
                    }
                    findings
                });
                walker.walk(&bvh, &mut quick);
                cut_every_face(&world, &faces, &mut plain);
                quick.conclude();
                plain.conclude();
                // Remnants within the gap go or stay by the order in which chords are found.
                let slack = 1e-9 + 4.0 * plane.gap;
                prop_assert!(differ(&quick.uncovered, &plain.uncovered) <= slack, "{sides:?} {surface:?}");
                for chord in plain.chords.iter().filter(|chord| chord.span.length() > slack) {
                    prop_assert!(quick.chords.iter().any(|found| found.face == chord.face));
                }
            }
        }
    }

    #[test]
    fn a_rim_is_skipped_only_where_a_nearer_face_ends_along_it(
        solids in solids(),
        viewpoint in viewpoints(),
        first in 0..16_usize,
    ) {
        let (world, origin) = world(&solids);
        let bvh = ViewBvh::of_light(&world, about(origin, viewpoint));
        let (mut plain, mut quick) = (Slicer::new(&bvh), Slicer::new(&bvh));
        quick.skips_rims = true;
        for line in sides(&world).skip(first).step_by(16).take(40) {
            let mut stretches = Vec::new();
            let all = plain.survey(&line, Span::WHOLE, Want::Beside, &mut stretches);
            let Some((all, kept)) = all.zip(quick.survey(&line, Span::WHOLE, Want::Cover, &mut Vec::new())) else { continue };
            prop_assert!(kept.iter().all(|it| it.length() < CLEARLY || all.contains(it.at(0.5))));
            let along = |at: DVec3| at.distance(line.ends[0]) / line.ends[1].distance(line.ends[0]);
            for stretch in stretches.iter().filter(|it| it.ends[0].distance(it.ends[1]) > CLEARLY) {
                let is_behind_a_rim = stretch.beside.0.iter().any(|it| it.depths[0] + it.depths[1] > 0.0);
                prop_assert!(is_behind_a_rim || kept.contains(along(stretch.ends[0].midpoint(stretch.ends[1]))));
            }
        }
    }

    #[test]
    fn a_box_may_show_if_a_point_of_it_or_of_its_shadow_does(
        [eye, back, centre, half] in [points(), points(), points(), points()],
        light in prop::option::of(viewpoints()),
        focal in 20.0..900.0,
        perspective in any::<bool>(),
    ) {
        let camera = camera(eye, back, focal, perspective);
        let (frustum, half) = (Frustum::new(&camera).above(-5.0), half.abs() / 4.0);
        let is_seen = |point: DVec3| {
            (camera.near..camera.far).contains(&camera.depth(point))
                && camera.frame.contains(camera.project(point))
                && point.y > -5.0
        };
        let inside = (0..27).map(|k| DVec3::from([k % 3, k / 3 % 3, k / 9].map(f64::from)) - 1.0);
        let shows = inside.map(|step| centre + half * step * 0.999).any(|point| {
            let away = light.map_or(DVec3::ZERO, |light| -light.from(point).normalize_or_zero());
            (0..60).any(|step| is_seen(point + away * f64::from(step) / 4.0))
        });
        prop_assert!(!shows || frustum.may_show((centre, half), light.as_ref()));
    }
}
