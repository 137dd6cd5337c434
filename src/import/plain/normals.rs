//! Works out the normals that a file left out, so that what was round is drawn round.
//!
//! A plain average would bend a flat face towards the fillet beside it, and smooth a shallow
//! chamfer away. So normals part at creases, and a face sets those along its rim.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3, Vec3A};
use rayon::slice::ParallelSliceMut;

use super::joints::{Faces, Joint};
use crate::base::geom::tolerance::COPLANAR;
use crate::base::geom::{Bounds, Partition};
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Surface};

/// The cosine (22°) by which the faces round a vertex all lean away from the tip of a cone.
const TIP: f32 = 0.927;
/// A flat face has this many times the area of the facets round it.
const BROAD: f32 = 2.5;

/// Gives normals to the triangles that have none.
pub fn infer(geometry: &mut Geometry) {
    let has_none = |&it: &u32| {
        geometry
            .normals
            .get(it as usize)
            .is_none_or(|it| *it == Vec3::ZERO)
    };
    if !geometry.triangles.as_flattened().iter().any(has_none) {
        return;
    }
    let bounds = Bounds::around(geometry.positions.iter().map(|&it| it.into()));
    let surface = Surface::new(geometry, bounds);
    let (wedges, normals, patches) = wedges(&Faces::new(&surface));

    // Corners share a vertex where they agree in everything.
    let (mut made, mut sources) = (Geometry::default(), Vec::new());
    let mut numbers = HashMap::new();
    let mut plain = vec![u32::MAX; wedges.len()];
    let mut add = |source: u32, normal: Vec3| {
        sources.push(source as usize);
        made.normals.push(normal);
        sources.len() as u32 - 1
    };
    let mut face_of = vec![None; geometry.triangles.len()];
    for (face, it) in surface
        .faces()
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_used())
    {
        face_of[it.source as usize] = Some(face);
    }
    let given = |vertex: u32| {
        geometry
            .normals
            .get(vertex as usize)
            .copied()
            .unwrap_or_default()
    };
    // Within each material, a patch is written in one go.
    let mut order: Vec<usize> = (0..face_of.len()).collect();
    for (_, run) in geometry.runs() {
        order[run.start as usize..run.end as usize]
            .sort_by_cached_key(|&it| face_of[it].map_or(0, |face| patches[face] + 1));
    }
    for (triangle, face) in order
        .into_iter()
        .map(|it| (geometry.triangles[it], face_of[it]))
    {
        made.triangles.push([0, 1, 2].map(|k| {
            let vertex = triangle[k];
            let corner = face.filter(|_| has_none(&vertex)).map(|face| 3 * face + k);
            match corner.map(|corner| wedges[corner] as usize) {
                Some(wedge) if geometry.attributes.is_empty() => {
                    if plain[wedge] == u32::MAX {
                        plain[wedge] = add(vertex, normals[wedge]);
                    }
                    plain[wedge]
                }
                wedge => *numbers.entry((vertex, wedge)).or_insert_with(|| {
                    add(vertex, wedge.map_or(given(vertex), |wedge| normals[wedge]))
                }),
            }
        }));
    }
    for end in geometry.lines.as_flattened_mut() {
        *end = add(*end, Vec3::ZERO);
    }
    fn pick<T: Copy>(list: &mut Vec<T>, sources: &[usize]) {
        if !list.is_empty() {
            *list = sources.iter().map(|&source| list[source]).collect();
        }
    }
    pick(&mut geometry.positions, &sources);
    pick(&mut geometry.attributes.colors, &sources);
    for (_, uvs) in &mut geometry.attributes.uvs {
        pick(uvs, &sources);
    }
    (geometry.triangles, geometry.normals) = (made.triangles, made.normals);
}

/// For each corner of each face, its *wedge*: one of the corners at that vertex that smooth edges
/// join it to. Then each wedge's normal, and each face's patch.
fn wedges(faces: &Faces) -> (Vec<u32>, Vec<Vec3>, Vec<u32>) {
    let (surface, count) = (faces.surface, faces.normals.len());
    let mut facets = Facets::new(faces);
    let joints = faces.joints(|face| facets.areas[facets.of(face)]);
    let joint = |edge: Edge| joints[edge.face() as usize][edge.side()];
    let smooth = || {
        faces
            .edges()
            .filter(|&it| !matches!(joint(it), Joint::Crease | Joint::Sharp))
    };

    let mut wedges = Partition::new(3 * count);
    for edge in smooth() {
        let other = surface.next(edge);
        let corner = |edge: Edge, end: usize| 3 * edge.face() + ((edge.side() + end) % 3) as u32;
        for (end, vertex) in faces.ends(edge).into_iter().enumerate() {
            let theirs = usize::from(faces.ends(other)[1] == vertex);
            wedges.join(corner(edge, end), corner(other, theirs));
            if joint(edge) == Joint::Tangent {
                facets.add_tangent(vertex, edge.face(), other.face());
            }
        }
    }
    let mut wedges = wedges.into_groups();
    let used = |&corner: &u32| surface.faces()[corner as usize / 3].is_used();
    let mut corners: Vec<u32> = (0..3 * count as u32).filter(used).collect();
    corners.par_sort_unstable_by_key(|&corner| (wedges[corner as usize], corner));
    let alike = |a: &u32, b: &u32| wedges[*a as usize] == wedges[*b as usize];
    let normal_of = |wedge: &[u32]| mean(faces, &facets.heard(surface, wedge), wedge);
    let all = Vec::from_iter(corners.chunk_by(alike));
    let found = parallel::tabulate(all.len(), 1024, |k| normal_of(all[k]));
    let mut normals = vec![Vec3::ZERO; 3 * count];
    for (wedge, normal) in all.into_iter().zip(found) {
        for &corner in wedge {
            normals[corner as usize] = normal.unwrap_or(faces.normals[corner as usize / 3]).into();
            if normal.is_none() {
                wedges[corner as usize] = corner;
            }
        }
    }

    // As in a file from CAD, each face of the part gets vertices of its own. Tangent edges are
    // found between such patches.
    let is_flat = |face: u32| {
        let own = Vec3::from(faces.normals[face as usize]);
        facets.leading[facets.of(face)]
            && normals[3 * face as usize..][..3]
                .iter()
                .all(|it| it.cross(own).length() <= COPLANAR)
    };
    let mut patches = Partition::new(count);
    for edge in smooth() {
        let other = surface.next(edge);
        let is_tangent = [edge, other].map(joint).contains(&Joint::Tangent);
        if !is_tangent && is_flat(edge.face()) == is_flat(other.face()) {
            patches.join(edge.face(), other.face());
        }
    }
    let (patches, mut parted) = (patches.into_groups(), HashMap::new());
    for (corner, wedge) in (0..).zip(&mut wedges) {
        let patch = patches[corner as usize / 3];
        if patch != patches[*wedge as usize / 3] {
            *wedge = *parted.entry((*wedge, patch)).or_insert(corner);
        }
    }
    (wedges, normals, patches)
}

/// Faces that lie together in one plane, each numbered by its first.
struct Facets {
    numbers: Vec<u32>,
    areas: Vec<f32>,
    members: Vec<u32>,
    /// Whether a fillet starts anywhere along it.
    leading: Vec<bool>,
    /// By vertex and facet: where a fillet starts from it, and where it is the fillet.
    leads: HashSet<(u32, usize)>,
    follows: HashSet<(u32, usize)>,
}

impl Facets {
    fn new(faces: &Faces) -> Self {
        let numbers = faces.facets();
        let (mut areas, mut members) = (vec![0.0; numbers.len()], vec![0; numbers.len()]);
        for (face, &facet) in (0..).zip(&numbers) {
            areas[facet as usize] += faces.area(face).length();
            members[facet as usize] += 1;
        }
        Self {
            leading: vec![false; numbers.len()],
            numbers,
            areas,
            members,
            leads: HashSet::new(),
            follows: HashSet::new(),
        }
    }

    fn of(&self, face: u32) -> usize {
        self.numbers[face as usize] as usize
    }

    fn add_tangent(&mut self, vertex: u32, face: u32, fillet: u32) {
        let own = self.of(face);
        self.leading[own] = true;
        self.leads.insert((vertex, own));
        self.follows.insert((vertex, self.of(fillet)));
    }

    /// The corners of a wedge that have a say in its normal. Where a fillet meets a face, the face
    /// says which way both of them look.
    fn heard(&self, surface: &Surface, wedge: &[u32]) -> Vec<u32> {
        let vertex = surface.faces()[wedge[0] as usize / 3].vertices[wedge[0] as usize % 3];
        let each = || wedge.iter().map(|&corner| self.of(corner / 3));
        let broadest = each().most_by(|&facet| self.areas[facet]);
        let plane = broadest.filter(|&own| {
            self.members[own] > 2
                && each().all(|it| it == own || self.areas[own] > BROAD * self.areas[it])
        });
        let rank = |facet: usize| match self.leading[facet] {
            true if Some(facet) == plane => 3,
            true if self.leads.contains(&(vertex, facet)) => {
                1 + u8::from(!self.follows.contains(&(vertex, facet)))
            }
            _ => 0,
        };
        let top = each().map(rank).max();
        wedge
            .iter()
            .copied()
            .filter(|&corner| Some(rank(self.of(corner / 3))) == top)
            .collect()
    }
}

/// Of the normals at the `heard` corners, with the weights that are exact on a sphere (Max, 1999).
/// `None` at the tip of a cone, where each face keeps its own.
fn mean(faces: &Faces, heard: &[u32], wedge: &[u32]) -> Option<Vec3A> {
    let normal = |corner: u32| faces.normals[corner as usize / 3];
    let is_turned = |&it: &u32| faces.surface.links[it as usize / 3].is_flipped(it as usize % 3);
    let mixed = wedge.iter().any(is_turned);
    let weighted = |&corner: &u32| {
        let points = faces.corners(corner / 3);
        let [at, a, b] = [0, 1, 2].map(|k| points[(corner as usize + k) % 3].as_dvec3());
        let (a, b) = (a - at, b - at);
        let sign = if mixed {
            normal(corner).dot(normal(wedge[0])).signum()
        } else {
            1.0
        };
        (normal(corner) * sign).as_dvec3() * a.cross(b).length()
            / (a.length_squared() * b.length_squared())
    };
    let mean = heard
        .iter()
        .map(weighted)
        .sum::<DVec3>()
        .try_normalize()?
        .as_vec3a();
    wedge
        .iter()
        .any(|&it| normal(it).dot(mean).abs() > TIP)
        .then_some(mean)
}
