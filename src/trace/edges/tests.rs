//! The searches for lines, against trying every face and every pair.

use std::collections::BTreeSet;

use glam::DVec3;
use proptest::prelude::*;
use proptest::strategy::ValueTree;

use super::facing::facings;
use super::meet::meet;
use super::pairs::Search;
use super::{Creases, Crossings, EdgeQuery, mesh_edges};
use crate::base::geom::Span;
use crate::base::geom::lanes::PORTABLE;
use crate::base::layer::{Kind, Layers};
use crate::scene::forms::FormRule;
use crate::visibility::samples::{
    Solid, about, camera, faces, points, solids, used, viewpoints, world,
};
use crate::visibility::{Cover, Frustum, Line, Slicer, ViewBvh, ViewOrigin, Want};

#[test]
fn a_surface_meets_itself_where_its_faces_do() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let solids = prop::collection::vec(solids(), 4).new_tree(&mut runner);
    let (world, _) = world(&solids.unwrap().current().concat());
    let mut crossings = 0;
    for body in &world.bodies {
        let surface = &*body.surface;
        let meets = |&[a, b]: &[u32; 2]| {
            let [own, other] = [a, b].map(|face| surface.faces()[face as usize].vertices);
            let shared = own.iter().filter(|vertex| other.contains(vertex)).count();
            let corners = [a, b].map(|face| surface.corners(face).map(|p| p.as_dvec3()));
            shared < 2 && meet([a, b], &corners, surface.tolerance, shared > 0).is_some()
        };
        let pairs = used(body).flat_map(|b| used(body).map(move |a| [a, b]));
        let plain: BTreeSet<_> = pairs.filter(|[a, b]| a < b).filter(meets).collect();
        let found = Search::within(surface, None)
            .into_iter()
            .map(|found| found.faces);
        let found: BTreeSet<_> = found.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        assert_eq!(found, plain);
        crossings += plain.len();
    }
    assert!(crossings > 0);
}

/// The bits of all that a camera sees of the edges and the intersections of some solids.
fn seen(solids: &[Solid], eye: DVec3, perspective: bool) -> Vec<impl PartialEq + Send + use<>> {
    let ((world, _), camera) = (world(solids), camera(eye, eye, 200.0, perspective));
    let rule = FormRule {
        fold: false,
        angle: 0.7,
        by_angle: true,
        bevel: false,
        tangent: false,
    };
    let (creases, all) = (Creases::new(&world, rule), vec![true; world.bodies.len()]);
    let query = EdgeQuery {
        kinds: Layers::of_kind(Kind::Edge),
        frustum: &Frustum::new(&camera),
        eye: &ViewOrigin::of_camera(&camera),
        light: None,
        creases: Some(&creases),
    };
    let mut lines = mesh_edges(&world, &query);
    lines.extend(Crossings::new(&world, &all, all.clone(), None).lines(
        &world,
        true,
        Some(&creases),
    ));
    let (bvh, mut stretches) = (ViewBvh::of_camera(&world, &camera), Vec::new());
    let mut slicer = Slicer::new(&bvh);
    for line in lines.iter().flatten() {
        slicer.survey(line, Span::WHOLE, Want::Beside, &mut stretches);
    }
    let each = stretches.iter();
    Vec::from_iter(each.map(|it| (it.ends, it.line.kinds, it.beside.0.map(|it| it.face))))
}

#[test]
fn plain_arithmetic_sees_the_same_bits_as_the_widest_instructions() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let pools = [false, true].map(|portable| {
        let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| PORTABLE.set(portable));
        pool.build().unwrap()
    });
    let mut stretches = 0;
    for perspective in [false, true].repeat(8) {
        let (solids, eye) = (solids(), points())
            .new_tree(&mut runner)
            .unwrap()
            .current();
        let [widest, plain] = pools
            .each_ref()
            .map(|it| it.install(|| seen(&solids, eye, perspective)));
        assert!(widest == plain);
        stretches += plain.len();
    }
    assert!(stretches > 2000, "{stretches}");
}

proptest! {
    #![proptest_config(crate::base::seeded(256))]

    #[test]
    fn two_bodies_meet_where_their_faces_do(solids in solids()) {
        let (world, _) = world(&solids[..solids.len().min(2)]);
        if let [first, second] = &world.bodies[..] {
            let tolerance = first.place.contact.min(second.place.contact);
            let found = Search::between(first, second, [None; 2]);
            let found: BTreeSet<_> = found.iter().map(|crossing| crossing.faces).collect();
            for (a, b) in used(first).flat_map(|a| used(second).map(move |b| (a, b))) {
                let meeting = meet([a, b], &[first.corners(a), second.corners(b)], tolerance, false);
                // Tips that are a few tolerances long may count as meeting, or not.
                let clear = meeting.as_ref().is_some_and(|m| m.ends[0].distance(m.ends[1]) > 1e-3);
                prop_assert!(if found.contains(&[a, b]) { meeting.is_some() } else { !clear }, "{a} {b}");
            }
        }
    }

    #[test]
    fn a_cover_leaves_out_no_crossing_that_shows(solids in solids(), [eye, aim] in [points(), points()], perspective: bool) {
        let (world, origin) = world(&solids);
        let camera = camera(eye - origin, eye - aim, 200.0, perspective);
        let (bvh, all) = (ViewBvh::of_camera(&world, &camera), vec![true; world.bodies.len()]);
        let (mut slicer, frustum) = (Slicer::new(&bvh), Frustum::new(&camera));
        let mut shown = |cover: Option<&Cover>| {
            let lines = Crossings::new(&world, &all, all.clone(), cover).lines(&world, true, None).concat();
            let shows = |line: &&Line| {
                let uncovered = frustum.clip(line.ends).and_then(|it| slicer.survey(line, it, Want::Cover, &mut Vec::new()));
                uncovered.is_some_and(|it| !it.is_empty())
            };
            BTreeSet::from_iter(lines.iter().filter(shows).map(|it| it.faces))
        };
        let cover = Cover::anyway(&world, &bvh.viewpoint, camera.back, Some(&camera));
        prop_assert_eq!(shown(cover.as_ref()), shown(None));
    }

    #[test]
    fn faces_are_turned_in_f32_as_in_f64(solids in solids(), viewpoint in viewpoints()) {
        let (world, origin) = world(&solids);
        let viewpoint = about(origin, viewpoint);
        let of = |body| facings(body, [Some(&viewpoint), None]).concat();
        let facings: Vec<_> = world.bodies.iter().map(of).collect();
        for face in faces(&world) {
            let (body, facing) = (world.body(face), facings[face.body as usize][face.index as usize]);
            let [a, b, c] = body.corners(face.index);
            // The samples' scales are uneven by up to 72, and the test in `f32` is in a mesh's space.
            let [loosely, strictly] = [200.0, 0.005]
                .map(|factor| viewpoint.normal_of([a, b, c], body.place.tolerance * factor));
            if let Some(normal) = loosely {
                prop_assert_eq!(facing.0, if normal.dot((b - a).cross(c - a)) > 0.0 { 1 } else { 2 });
            }
            prop_assert!(strictly.is_some() || facing.0 == 0);
        }
    }
}
