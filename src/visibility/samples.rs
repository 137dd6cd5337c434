//! Random worlds and viewpoints, for holding each shortcut against the plain way.

use std::f32::consts::TAU;

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot, Vec3};
use proptest::prelude::*;

use super::{Body, FaceId, Placement, ViewOrigin, World};
use crate::scene::{Camera, Geometry, Mesh, Object, Scene};

/// A wall, a tube of slivers, a cone, a flat fan or a crumpled sheet, of any proportions.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    kind: u8,
    to_world: DAffine3,
}

/// Anywhere among the solids, half the time on a lattice so that things coincide.
pub(crate) fn points() -> impl Strategy<Value = DVec3> {
    let snap = |(point, snaps): ([f64; 3], bool)| {
        let point = DVec3::from(point);
        if snaps { point.round() } else { point }
    };
    ([-4.0..4.0, -4.0..4.0, -4.0..4.0], any::<bool>()).prop_map(snap)
}

pub(crate) fn solids() -> impl Strategy<Value = Vec<Solid>> {
    let half = || prop::sample::select(vec![0.125, 0.5, 1.0, 2.0, 9.0]);
    let turns = prop::option::of([0.0..7.0, 0.0..7.0, 0.0..7.0]);
    let solid = (0..7_u8, [half(), half(), half()], turns, points());
    let solid = solid.prop_map(|(kind, halves, turns, at)| {
        let [a, b, c] = turns.unwrap_or_default();
        let turn = DQuat::from_euler(EulerRot::XYZ, a, b, c);
        let to_world = DAffine3::from_scale_rotation_translation(halves.into(), turn, at);
        Solid { kind, to_world }
    });
    prop::collection::vec(solid, 1..12)
}

pub(crate) fn viewpoints() -> impl Strategy<Value = ViewOrigin> {
    (points(), 0..3).prop_map(|(v, kind)| match kind {
        0 => ViewOrigin::direction(v.normalize_or(DVec3::Y)),
        _ => ViewOrigin::point(v),
    })
}

pub(crate) fn camera(eye: DVec3, back: DVec3, focal: f64, perspective: bool) -> Camera {
    let axes = DMat3::from_quat(DQuat::from_rotation_arc(
        DVec3::Z,
        back.normalize_or(DVec3::X),
    ));
    Camera {
        eye,
        right: axes.x_axis,
        up: axes.y_axis,
        back: axes.z_axis,
        perspective,
        focal,
        centre: (200.0, 150.0).into(),
        frame: kurbo::Rect::new(0.0, 0.0, 400.0, 300.0),
        near: 0.01,
        far: 9.0,
    }
}

/// The same viewpoint in a world that is placed about `origin`.
pub(crate) fn about(origin: DVec3, ViewOrigin { v, w }: ViewOrigin) -> ViewOrigin {
    let v = v - origin * w;
    ViewOrigin { v, w }
}

fn grid([columns, rows]: [u32; 2], place: impl Fn(u32, u32) -> Vec3) -> Geometry {
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |c| row * (columns + 1) + c));
    let halves = |i, below| [[i, i + 1, below + 1], [i, below + 1, below]];
    let places = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    Geometry {
        positions: places.map(|(column, row)| place(column, row)).collect(),
        triangles: cells.flat_map(|i| halves(i, i + columns + 1)).collect(),
        ..Geometry::default()
    }
}

fn geometry(kind: u8) -> Geometry {
    let round = |step: u32, radius: f32, y: f32| {
        let (sin, cos) = ((step % 150) as f32 * TAU / 150.0).sin_cos();
        Vec3::new(radius * cos + y * 0.6, y, radius * sin + y * 0.4)
    };
    match kind {
        0 => grid([150, 1], |step, row| round(step, 0.3, row as f32)),
        1 => grid([150, 1], |step, row| round(step, row as f32, row as f32)),
        3 => grid([150, 1], |step, row| round(step, row as f32, 0.0)),
        2 => grid([24, 9], |column, row| {
            let (u, v) = (column as f32 / 12.0 - 1.0, row as f32 / 4.5 - 1.0);
            let (sin, cos) = (7.0 * u).sin_cos();
            Vec3::new(u + 0.5 * sin, v, cos * (0.5 + 0.2 * v))
        }),
        // Four sides and an end.
        _ => grid([4, 2], |column, row| {
            let [x, z] = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]][column as usize % 4];
            [Vec3::new(x, 1.0, z), Vec3::new(x, -1.0, z), Vec3::NEG_Y][row as usize]
        }),
    }
}

/// The world, and the origin that it is placed about.
pub(crate) fn world(solids: &[Solid]) -> (World, DVec3) {
    let object = |solid: &Solid| {
        let (mesh, to_world) = (Mesh::new(geometry(solid.kind)), solid.to_world);
        Object::new(0, mesh.into(), to_world, to_world.translation.length())
    };
    let scene = Scene {
        objects: solids.iter().map(object).collect(),
        ..Scene::default()
    };
    let (placements, origin) = Placement::all(&scene);
    (World::new(&scene, placements), origin)
}

pub(crate) fn used(body: &Body) -> impl Iterator<Item = u32> {
    let faces = body.surface.faces();
    (0..faces.len() as u32).filter(|&face| faces[face as usize].is_used())
}

pub(crate) fn faces(world: &World) -> Vec<FaceId> {
    let bodies = world.bodies.iter();
    Vec::from_iter(bodies.flat_map(|body| used(body).map(|face| body.face(face))))
}
