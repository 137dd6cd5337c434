//! The caps' area and the volume that is left, against slow and plain calculations.

use std::f32::consts::TAU;

use glam::{DAffine3, DQuat, Vec3, vec3};
use proptest::prelude::*;

use super::*;
use crate::scene::{Material, Node, Part};

fn scene(triangles: &[[Vec3; 3]], to_world: DAffine3) -> Scene {
    let geometry = Geometry {
        positions: triangles.as_flattened().to_vec(),
        triangles: (0..triangles.len() as u32)
            .map(|k| [3 * k, 3 * k + 1, 3 * k + 2])
            .collect(),
        parts: vec![Part {
            first_triangle: 0,
            material: 0,
        }],
        ..Geometry::default()
    };
    Scene {
        nodes: vec![Node {
            name: "solid".into(),
            parent: None,
            to_world,
        }],
        objects: vec![Object::new(0, Arc::new(Mesh::new(geometry)), to_world, 0.0)],
        materials: vec![Material::default()],
        ..Scene::default()
    }
}

fn cut(scene: &Scene, point: DVec3, normals: &[DVec3]) -> Scene {
    let planes = normals.iter().map(|&normal| CuttingPlane { point, normal });
    let section = Section {
        planes: planes.collect(),
        uncut: Vec::new(),
        notes: Vec::new(),
    };
    section.apply(scene)
}

/// One plane, through a point of the diagonal.
fn cut_once(triangles: &[[Vec3; 3]], at: f64, normal: DVec3) -> Scene {
    let whole = scene(triangles, DAffine3::IDENTITY);
    cut(&whole, DVec3::splat(at), &[normal])
}

fn faces(scene: &Scene) -> Vec<[DVec3; 3]> {
    let Object { mesh, to_world, .. } = &scene.objects[0];
    let place = |it: u32| to_world.transform_point3(mesh.geometry.positions[it as usize].into());
    mesh.geometry
        .triangles
        .iter()
        .map(|it| it.map(place))
        .collect()
}

fn area([a, b, c]: &[DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

fn volume(faces: &[[DVec3; 3]], apex: DVec3) -> f64 {
    faces
        .iter()
        .map(|it| area(it).dot(it[0] - apex) / 3.0)
        .sum()
}

/// The volume, from an apex off the planes so that the caps count, and the area of each cap.
fn measure(cut: &Scene, planes: usize) -> (f64, Vec<f64>) {
    let (faces, mut caps) = (faces(cut), vec![0.0; planes]);
    for (triangle, face) in (0..).zip(&faces) {
        let cut = cut.objects[0].mesh.cut.as_ref();
        if let Some(plane) = cut.and_then(|cut| cut.cap(triangle)) {
            caps[plane] += area(face).length();
        }
    }
    (volume(&faces, DVec3::new(1.3, -2.1, 0.7)), caps)
}

/// What lies above all the planes, by Sutherland and Hodgman.
fn above(face: &[DVec3; 3], point: DVec3, normals: &[DVec3]) -> Vec<[DVec3; 3]> {
    let mut ring = face.to_vec();
    for normal in normals {
        let old = std::mem::take(&mut ring);
        for (&a, &b) in old.iter().zip(old.iter().cycle().skip(1)) {
            let [from, to] = [a, b].map(|it| (it - point).dot(*normal));
            ring.extend((from > 0.0).then_some(a));
            ring.extend(((from > 0.0) != (to > 0.0)).then(|| a.lerp(b, from / (from - to))));
        }
    }
    (2..ring.len())
        .map(|k| [ring[0], ring[k - 1], ring[k]])
        .collect()
}

/// A lumpy ring, whose cuts have several loops or a hole.
fn ring(lumps: &[f32]) -> Vec<[Vec3; 3]> {
    let at = |i: usize, j: usize| {
        let (i, j) = (i % 12, j % 6);
        let (around, tube) = (TAU * i as f32 / 12.0, TAU * j as f32 / 6.0);
        let [out, up] = [tube.cos(), tube.sin()].map(|it| it * lumps[i * 6 + j]);
        vec3((1.0 + out) * around.sin(), up, (1.0 + out) * around.cos())
    };
    let quad = |k: usize| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| at(k / 6 + i, k % 6 + j));
        [[a, b, c], [a, c, d]]
    };
    (0..72).flat_map(quad).collect()
}

fn cells() -> impl Iterator<Item = Vec3> {
    (0..27).map(|k| vec3((k % 3) as f32, (k / 3 % 3) as f32, (k / 9) as f32))
}

/// The outside of some unit cubes, each given by its least corner.
fn cubes(solid: &[Vec3]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for (&cell, side) in solid
        .iter()
        .flat_map(|it| (0..6).map(move |side| (it, side)))
    {
        let [out, u, v] = [0, 1, 2].map(|k| Vec3::AXES[(side + k) % 3]);
        let (out, a, u, v) = if side < 3 {
            (out, cell + out, u, v)
        } else {
            (-out, cell, v, u)
        };
        if !solid.contains(&(cell + out)) {
            triangles.extend([[a, a + u, a + u + v], [a, a + u + v, a + v]]);
        }
    }
    triangles
}

fn vector() -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from)
}

proptest! {
    #![proptest_config(crate::base::seeded(256))]

    #[test]
    fn any_planes_leave_the_true_volume_and_caps(
        lumps in prop::collection::vec(0.3..0.6_f32, 72),
        (turn, stretch, point) in (vector(), vector(), vector()),
        ways in prop::collection::vec(vector(), 1..=3),
        through in prop::option::of(0..144_usize),
    ) {
        let normals: Vec<_> = (ways.iter().zip(DVec3::AXES)).map(|(way, axis)| (way + 2.5 * axis).normalize()).collect();
        let turn = DQuat::from_scaled_axis(3.0 * turn);
        let to_world = DAffine3::from_scale_rotation_translation(1.0 + stretch / 2.0, turn, stretch);
        let whole = scene(&ring(&lumps), to_world);
        let all = faces(&whole);
        let point = through.map_or(stretch + point / 2.0, |face| all[face][0]);

        // Seen from a point of all the planes, the caps have no volume. They close what goes, so
        // their areas and its own add up to nothing.
        let gone: Vec<_> = all.iter().flat_map(|it| above(it, point, &normals)).collect();
        let (left, caps) = measure(&cut(&whole, point, &normals), normals.len());
        prop_assert!((left - (volume(&all, point) - volume(&gone, point))).abs() < 1e-4);
        let closing: DVec3 = caps.iter().zip(&normals).map(|(area, normal)| area * normal).sum();
        prop_assert!(closing.distance(gone.iter().map(area).sum()) < 1e-4);
    }

    #[test]
    fn walls_that_abut_in_one_mesh_are_capped_and_their_rooms_are_not(
        walls in prop::collection::vec((0..6_u8, 0..6_u8, 1..6_u8, any::<bool>()), 30),
    ) {
        let (mut taken, mut triangles) = (Vec::new(), Vec::new());
        for (x, y, length, is_level) in walls {
            let (start, way) = (vec3(x.into(), y.into(), 0.0), Vec3::AXES[usize::from(is_level)]);
            let own: Vec<_> = (0..length).map(|k| start + way * f32::from(k)).collect();
            if own.iter().all(|cell| !taken.contains(cell)) {
                let place = |corner| start + corner * (1.0 + way * f32::from(length - 1));
                triangles.extend(cubes(&[Vec3::ZERO]).into_iter().map(|it| it.map(place)));
                taken.extend(own);
            }
        }
        let cut = cut_once(&triangles, 0.25, DVec3::Z);
        prop_assert!((measure(&cut, 1).1[0] - taken.len() as f64).abs() < 1e-5);
    }

    #[test]
    fn boxes_that_overlap_in_one_mesh_are_capped_as_their_union(
        boxes in prop::collection::vec((prop::array::uniform3(0..3_u8), prop::array::uniform3(3..6_u8)), 2..4),
        planes in 1..=2_usize,
        inside_out: bool,
    ) {
        // Each is a little smaller than the last, so that no two share a face.
        let corners = |(k, (least, most)): (u8, &([u8; 3], [u8; 3]))| {
            let [least, most] = [least, most].map(|it| Vec3::from(it.map(f32::from)));
            [least + f32::from(k) / 8.0, most - f32::from(k) / 8.0]
        };
        let boxes: Vec<_> = (0..).zip(&boxes).map(corners).collect();
        let faces = |&[least, most]: &[Vec3; 2]| {
            let [least, most] = if inside_out { [most, least] } else { [least, most] };
            cubes(&[Vec3::ZERO]).into_iter().map(move |it| it.map(|at| least + at * (most - least)))
        };
        let whole = scene(&Vec::from_iter(boxes.iter().flat_map(faces)), DAffine3::IDENTITY);
        let caps = measure(&cut(&whole, DVec3::splat(2.5), &DVec3::AXES[..planes]), planes).1;
        for (axis, cap) in caps.into_iter().enumerate() {
            let middles = (0..1600_u16).map(|k| {
                let [u, v] = [k % 40, k / 40].map(|it| (f32::from(it) + 0.5) / 8.0);
                if axis == 0 { vec3(2.5, u, v) } else { vec3(u, 2.5, v) }
            });
            let goes = |at: &Vec3| (0..planes).all(|k| at[k] >= 2.5);
            let is_solid = |at: &Vec3| boxes.iter().any(|it| at.clamp(it[0], it[1]) == *at);
            let area = middles.filter(goes).filter(is_solid).count() as f64 / 64.0;
            prop_assert!((cap - area).abs() < 1e-4, "{cap} for {area}");
        }
    }

    #[test]
    fn a_solid_in_several_objects_is_cut_as_in_one(
        owners in prop::collection::vec(0..3_usize, 6),
        point in prop::array::uniform3(1..4_u8),
        planes in 1..=3_usize,
    ) {
        // The planes may lie along the borders of the pieces.
        let triangles = cubes(&cells().filter(|it| it.max_element() < 2.0).collect::<Vec<_>>());
        let whole = scene(&triangles, DAffine3::IDENTITY);
        let mut split = Scene { objects: Vec::new(), ..whole.clone() };
        for piece in 0..3 {
            let own = triangles.iter().enumerate().filter(|it| owners[it.0 / 8] == piece);
            split.objects.extend(scene(&Vec::from_iter(own.map(|it| *it.1)), DAffine3::IDENTITY).objects);
        }
        let point = DVec3::from(point.map(f64::from)) / 2.0;
        let [whole, split] = [whole, split].map(|it| cut(&it, point, &DVec3::AXES[..planes]));
        let (mut left, mut caps) = measure(&whole, planes);
        for object in &split.objects {
            let own = measure(&Scene { objects: vec![object.clone()], ..whole.clone() }, planes);
            left -= own.0;
            caps.iter_mut().zip(own.1).for_each(|(cap, own)| *cap -= own);
        }
        prop_assert!(left.abs() < 1e-6 && caps.iter().all(|it| it.abs() < 1e-6) && split.notes.is_empty());
    }

    #[test]
    fn planes_along_faces_cap_just_where_there_is_material_on_both_sides(
        filled in prop::collection::vec(prop::bool::weighted(0.6), 27),
        point in prop::array::uniform3(0..=3_u8),
        signs in prop::collection::vec(prop::sample::select(&[1.0, -1.0][..]), 1..=3),
    ) {
        let solid: Vec<_> = cells().zip(filled).filter_map(|(cell, is)| is.then_some(cell)).collect();
        let point = DVec3::from(point.map(f64::from));
        let normals: Vec<_> = signs.iter().zip(DVec3::AXES).map(|(sign, axis)| sign * axis).collect();
        let goes = |cell: &Vec3| normals.iter().all(|it| it.dot(cell.as_dvec3() + 0.5 - point) > 0.0);
        let (gone, kept): (Vec<Vec3>, Vec<Vec3>) = solid.iter().copied().partition(goes);

        let whole = scene(&cubes(&solid), DAffine3::IDENTITY);
        let (left, caps) = measure(&cut(&whole, point, &normals), normals.len());
        prop_assert!((left - kept.len() as f64).abs() < 1e-6, "{left} for {}", kept.len());
        for (cap, normal) in caps.iter().zip(&normals) {
            let parted = gone.iter().filter(|&&cell| kept.contains(&(cell - normal.as_vec3())));
            prop_assert!((cap - parted.count() as f64).abs() < 1e-6);
        }
    }
}

#[test]
fn a_crack_is_closed_and_a_missing_wall_is_noted() {
    let mut cracked = cubes(&[Vec3::ZERO]);
    (cracked[..2].as_flattened_mut().iter_mut()).for_each(|corner| corner.x += 0.003);
    for (triangles, cap, notes) in [(&cracked[..], 1.003, 0), (&cracked[2..], 0.0, 1)] {
        let cut = cut_once(triangles, 0.4, DVec3::Y);
        assert!((measure(&cut, 1).1[0] - cap).abs() < 1e-5);
        assert_eq!(cut.notes.len(), notes);
    }
}

#[test]
fn solids_that_overlap_in_one_mesh_are_one_face_and_a_void_is_a_hole() {
    let cube = |least: f32, side: f32| {
        let corners = move |it: [Vec3; 3]| it.map(|corner| corner * side + least);
        cubes(&[Vec3::ZERO]).into_iter().map(corners)
    };
    // A negative side turns a cube inside out.
    for (other, cap) in [((1.0, 2.0), 7.0), ((0.75, 1.0), 4.0), ((1.75, -1.0), 3.0)] {
        let both: Vec<_> = cube(0.0, 2.0).chain(cube(other.0, other.1)).collect();
        let cut = cut_once(&both, 1.4, DVec3::Z);
        assert!((measure(&cut, 1).1[0] - cap).abs() < 1e-5);
    }
}

#[test]
fn a_solid_is_capped_however_its_faces_are_wound() {
    let cube = cubes(&[Vec3::ZERO]);
    let flipped = |[a, b, c]: [Vec3; 3]| [c, b, a];
    let inside_out: Vec<_> = cube.iter().copied().map(flipped).collect();
    let mixed = [&cube[..3], &inside_out[3..]].concat();
    for triangles in [
        &inside_out,
        &mixed,
        &[&cube[..], &inside_out].concat(),
        &cube.repeat(2),
    ] {
        let cut = cut_once(triangles, 0.4, DVec3::Y);
        assert!((measure(&cut, 1).1[0] - 1.0).abs() < 1e-5 && cut.notes.is_empty());
    }
}

#[test]
fn a_bore_stays_hollow_though_its_wall_is_wound_the_wrong_way() {
    let ring: Vec<_> = cells()
        .filter(|it| it.z == 0.0 && *it != vec3(1.0, 1.0, 0.0))
        .collect();
    let mut triangles = cubes(&ring);
    let is_inner = |it: &Vec3| (1.0..=2.0).contains(&it.x) && (1.0..=2.0).contains(&it.y);
    (triangles.iter_mut().filter(|it| it.iter().all(is_inner))).for_each(|it| it.reverse());
    let cut = cut_once(&triangles, 0.4, DVec3::Z);
    assert!((measure(&cut, 1).1[0] - 8.0).abs() < 1e-5);
}

#[test]
fn walls_that_meet_but_enclose_no_solid_get_no_cap() {
    let walls = cubes(&[Vec3::ZERO]);
    let mut room = scene(&walls[..2], DAffine3::IDENTITY);
    for wall in walls[2..10].chunks(2) {
        room.objects.extend(scene(wall, DAffine3::IDENTITY).objects);
    }
    let cut = cut(&room, DVec3::splat(0.4), &[DVec3::Z]);
    let mut cuts = cut.objects.iter().flat_map(|it| &it.mesh.cut);
    assert!(cuts.all(|it| it.caps[0].is_empty()) && cut.notes.len() == 1);
}
