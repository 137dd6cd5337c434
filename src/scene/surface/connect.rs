//! Finds the faces that share each edge.
//!
//! Faces come in the tree's order, so a run of them is a compact patch. Most edges are matched
//! within their run, in a table that fits the cache; only those between runs are sorted.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use rayon::prelude::*;

use super::{Face, used};
use crate::base::parallel;
use crate::scene::Geometry;

/// Faces in a run.
const RUN: usize = 2048;

/// One face's use of an edge: the side that runs from its corner `side` to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge(u32);

impl Edge {
    #[inline(always)]
    pub fn new(face: u32, side: usize) -> Self {
        Self(face << 2 | side as u32)
    }

    /// The three of a face.
    #[inline(always)]
    pub fn all(face: u32) -> [Self; 3] {
        [Self::new(face, 0), Self::new(face, 1), Self::new(face, 2)]
    }

    #[inline(always)]
    pub fn face(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    pub fn side(self) -> usize {
        (self.0 as usize & 3).min(2)
    }
}

/// What lies across each side of a face.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub next: [Edge; 3],
    flags: [u8; 4],
}

/// One face only.
const BORDER: u8 = 1;
/// Three faces or more.
const MANY: u8 = 2;
/// Two faces, wound opposite ways.
const FLIPPED: u8 = 4;
/// Faces of different materials.
const MATERIAL: u8 = 8;

impl Links {
    fn alone(face: u32, used: bool) -> Self {
        let flag = if used { BORDER } else { 0 };
        Self {
            next: Edge::all(face),
            flags: [flag, flag, flag, 0],
        }
    }

    /// Whether every side has one neighbour, wound alike and of the same material. An unused face
    /// is its own neighbour.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.flags == [0; 4]
    }

    #[inline(always)]
    pub fn is_pair(&self, side: usize) -> bool {
        self.flags[side] & (BORDER | MANY) == 0
    }

    pub fn is_border(&self, side: usize) -> bool {
        self.flags[side] & BORDER != 0
    }

    pub fn is_many(&self, side: usize) -> bool {
        self.flags[side] & MANY != 0
    }

    pub fn is_flipped(&self, side: usize) -> bool {
        self.flags[side] & FLIPPED != 0
    }

    pub fn parts_materials(&self, side: usize) -> bool {
        self.flags[side] & MATERIAL != 0
    }

    /// Whether this use stands for the whole edge. Rings run downwards, so just one use, the
    /// lowest, does not.
    #[inline(always)]
    pub fn leads(&self, face: u32, side: usize) -> bool {
        self.next[side].face() >= face
    }
}

/// Links the faces, and marks as unused those that repeat an earlier one.
pub(super) fn connect(faces: &mut [Face], geometry: &Geometry) -> Vec<Links> {
    let shared = shared_vertices(faces, geometry.positions.len());
    let alone = |index: usize| Links::alone(index as u32, faces[index].is_used());
    let mut links = parallel::tabulate(faces.len(), RUN, alone);

    let runs = faces.chunks(RUN).zip(links.chunks_mut(RUN)).enumerate();
    let mut seams = parallel::flat_map(runs, |(run, (faces, links))| {
        link_run(faces, links, (run * RUN) as u32, &shared)
    });
    seams.par_sort_unstable();
    for uses in seams.chunk_by(|a, b| a.0 == b.0) {
        for &(_, edge) in &uses[1..] {
            join(faces, &mut links, 0, uses[0].1, edge);
        }
    }

    drop_repeats(faces, &mut links);
    let parts = &geometry.parts;
    if parts.iter().any(|part| part.material != parts[0].material) {
        mark_materials(faces, &mut links, geometry);
    }
    links
}

/// Which vertices more than one run uses; empty if there is just one run.
fn shared_vertices(faces: &[Face], count: usize) -> Vec<AtomicBool> {
    if faces.len() <= RUN {
        return Vec::new();
    }
    fn each_use(faces: &[Face], visit: impl Fn(u32, usize) + Sync) {
        parallel::each((0..).zip(faces.chunks(RUN)), |(run, faces)| {
            let vertices = used(faces).flat_map(|(_, face)| face.vertices);
            vertices.for_each(|vertex| visit(run, vertex as usize));
        });
    }
    // Whichever run writes last, any other user of the vertex then finds a stranger there.
    let user: Vec<_> = (0..count).map(|_| AtomicU32::new(0)).collect();
    let shared: Vec<_> = (0..count).map(|_| AtomicBool::new(false)).collect();
    each_use(faces, |run, vertex| user[vertex].store(run, Relaxed));
    each_use(faces, |run, vertex| {
        if user[vertex].load(Relaxed) != run {
            shared[vertex].store(true, Relaxed);
        }
    });
    shared
}

/// Among the faces from number `first` on, matches the edges that no other run can have. It returns
/// the rest with their keys.
fn link_run(
    faces: &[Face],
    links: &mut [Links],
    first: u32,
    shared: &[AtomicBool],
) -> Vec<(u64, Edge)> {
    const FREE: u16 = u16::MAX;
    let size = (faces.len() * 8).next_power_of_two();
    let shift = 64 - size.trailing_zeros();
    let (mut table, mut keys) = (vec![FREE; size], vec![0; faces.len() * 4]);
    let is_shared = |v: u32| shared.get(v as usize).is_some_and(|it| it.load(Relaxed));
    let mut seams = Vec::new();
    for (index, face) in used(faces) {
        let on_seam = face.vertices.map(is_shared);
        for (side, end) in [(0, 1), (1, 2), (2, 0)] {
            let (a, b) = (face.vertices[side], face.vertices[end]);
            let key = u64::from(a.min(b)) << 32 | u64::from(a.max(b));
            let edge = Edge::new(first + index as u32, side);
            if on_seam[side] & on_seam[end] {
                seams.push((key, edge));
                continue;
            }
            let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize;
            while table[slot] != FREE && keys[table[slot] as usize] != key {
                slot = (slot + 1) & (size - 1);
            }
            if table[slot] == FREE {
                table[slot] = (index * 4 + side) as u16;
                keys[index * 4 + side] = key;
            } else {
                let lead = Edge(first * 4 + u32::from(table[slot]));
                join(faces, links, first, lead, edge);
            }
        }
    }
    seams
}

/// Adds `edge` to the ring of `lead`, among the faces from number `first` on. Uses must come in
/// ascending order.
#[inline(always)]
fn join(faces: &[Face], links: &mut [Links], first: u32, lead: Edge, edge: Edge) {
    let at = |edge: Edge| (edge.face() - first) as usize;
    let start = |edge: Edge| faces[at(edge)].vertices[edge.side()];
    let last = links[at(lead)].next[lead.side()];
    let flag = if last != lead {
        links[at(last)].flags[last.side()] = MANY;
        MANY
    } else if start(lead) == start(edge) {
        FLIPPED
    } else {
        0
    };
    for (from, to) in [(lead, edge), (edge, last)] {
        let links = &mut links[at(from)];
        (links.next[from.side()], links.flags[from.side()]) = (to, flag);
    }
}

fn ring(links: &[Links], start: Edge) -> impl Iterator<Item = Edge> {
    let next = move |edge: &Edge| {
        Some(links[edge.face() as usize].next[edge.side()]).filter(|&next| next != start)
    };
    std::iter::successors(Some(start), next)
}

fn drop_repeats(faces: &mut [Face], links: &mut [Links]) {
    // A repeated face has on each side either its double alone, or a crowd.
    let is_suspect = |index: usize| {
        let own = &links[index];
        let doubled =
            own.next[0].face() == own.next[1].face() && own.next[0].face() != index as u32;
        doubled || !own.is_plain() && (0..3).any(|side| own.is_many(side))
    };
    let describe = |index: usize| {
        let mut vertices = faces[index].vertices;
        vertices.sort_unstable();
        (vertices, faces[index].source, index)
    };
    let suspect = |index| is_suspect(index).then(|| describe(index));
    let mut suspects = parallel::gather(faces.len(), 8 * RUN, suspect);
    suspects.par_sort_unstable();
    let alike = suspects.chunk_by(|a, b| a.0 == b.0);
    let repeats = Vec::from_iter(alike.flat_map(|it| &it[1..]).map(|it| it.2));
    for &index in &repeats {
        faces[index] = Face::UNUSED;
    }

    let mut uses = Vec::new();
    for edge in repeats.iter().flat_map(|&index| Edge::all(index as u32)) {
        uses.clear();
        uses.extend(ring(links, edge));
        for &edge in &uses {
            let face = edge.face() as usize;
            links[face].next[edge.side()] = edge;
            links[face].flags[edge.side()] = if faces[face].is_used() { BORDER } else { 0 };
        }
        uses.retain(|edge| faces[edge.face() as usize].is_used());
        uses.sort_unstable();
        for &edge in uses.iter().skip(1) {
            join(faces, links, 0, uses[0], edge);
        }
    }
}

/// Flags the leading use of each edge between materials.
fn mark_materials(faces: &[Face], links: &mut [Links], geometry: &Geometry) {
    let material = |face: usize| geometry.material(faces[face].source);
    let materials = parallel::tabulate(faces.len(), RUN, material);
    let between = |&edge: &Edge| {
        let own = materials[edge.face() as usize];
        links[edge.face() as usize].leads(edge.face(), edge.side())
            && ring(links, edge).any(|other| materials[other.face() as usize] != own)
    };
    let found = |face: usize| Edge::all(face as u32).into_iter().filter(between);
    for edge in parallel::gather(faces.len(), RUN, found) {
        links[edge.face() as usize].flags[edge.side()] |= MATERIAL;
    }
}
