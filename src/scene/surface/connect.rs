//! Finds the faces that share each edge.
//!
//! Faces come in the tree's order, so a run of them is a compact patch. Most edges are matched
//! within their run, in a table that fits the cache; only those between runs are sorted.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::Face;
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
            next: [0, 1, 2].map(|side| Edge::new(face, side)),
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
    let alone = |(index, face): (usize, &Face)| Links::alone(index as u32, face.is_used());
    let mut links: Vec<Links> = faces
        .par_iter()
        .enumerate()
        .with_min_len(RUN)
        .map(alone)
        .collect();

    let runs = faces
        .par_chunks(RUN)
        .zip(links.par_chunks_mut(RUN))
        .enumerate();
    let link_run = |(run, (faces, links))| {
        Linker {
            faces,
            links,
            first: (run * RUN) as u32,
        }
        .within(&shared)
    };
    let mut seams = runs.map(link_run).collect::<Vec<_>>().concat();
    seams.par_sort_unstable();
    let mut linker = Linker {
        faces,
        links: &mut links,
        first: 0,
    };
    for uses in seams.chunk_by(|a, b| a.0 == b.0) {
        uses[1..]
            .iter()
            .for_each(|&(_, edge)| linker.join(uses[0].1, edge));
    }

    drop_repeats(faces, &mut links);
    if geometry
        .parts
        .windows(2)
        .any(|pair| pair[0].material != pair[1].material)
    {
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
        faces.par_chunks(RUN).enumerate().for_each(|(run, faces)| {
            for face in faces.iter().filter(|face| face.is_used()) {
                face.vertices
                    .iter()
                    .for_each(|&vertex| visit(run as u32, vertex as usize));
            }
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

/// Joins edges among the faces from number `first` on.
struct Linker<'a> {
    faces: &'a [Face],
    links: &'a mut [Links],
    first: u32,
}

impl Linker<'_> {
    /// Matches the edges that no other run can have, and returns the rest with their keys.
    fn within(mut self, shared: &[AtomicBool]) -> Vec<(u64, Edge)> {
        const FREE: u16 = u16::MAX;
        let size = (self.faces.len() * 8).next_power_of_two();
        let shift = 64 - size.trailing_zeros();
        let (mut table, mut keys) = (vec![FREE; size], vec![0; self.faces.len() * 4]);
        let mut seams = Vec::new();
        for (index, face) in self
            .faces
            .iter()
            .enumerate()
            .filter(|(_, face)| face.is_used())
        {
            let on_seam = face.vertices.map(|v| {
                shared
                    .get(v as usize)
                    .is_some_and(|flag| flag.load(Relaxed))
            });
            for (side, end) in [(0, 1), (1, 2), (2, 0)] {
                let (a, b) = (face.vertices[side], face.vertices[end]);
                let key = u64::from(a.min(b)) << 32 | u64::from(a.max(b));
                let edge = Edge::new(self.first + index as u32, side);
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
                    self.join(Edge(self.first * 4 + u32::from(table[slot])), edge);
                }
            }
        }
        seams
    }

    /// Adds `edge` to the ring of `lead`. Uses must come in ascending order.
    #[inline(always)]
    fn join(&mut self, lead: Edge, edge: Edge) {
        let at = |edge: Edge| (edge.face() - self.first) as usize;
        let start = |edge: Edge| self.faces[at(edge)].vertices[edge.side()];
        let last = self.links[at(lead)].next[lead.side()];
        let flag = if last != lead {
            self.links[at(last)].flags[last.side()] = MANY;
            MANY
        } else if start(lead) == start(edge) {
            FLIPPED
        } else {
            0
        };
        for (from, to) in [(lead, edge), (edge, last)] {
            let links = &mut self.links[at(from)];
            (links.next[from.side()], links.flags[from.side()]) = (to, flag);
        }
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
    let suspect = |&index: &usize| {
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
    let mut suspects: Vec<_> = (0..faces.len())
        .into_par_iter()
        .with_min_len(8 * RUN)
        .filter(suspect)
        .map(describe)
        .collect();
    suspects.par_sort_unstable();
    let repeats: Vec<usize> = suspects
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| pair[1].2)
        .collect();
    repeats
        .iter()
        .for_each(|&index| faces[index] = Face::UNUSED);

    let mut uses = Vec::new();
    for edge in repeats
        .iter()
        .flat_map(|&index| (0..3).map(move |side| Edge::new(index as u32, side)))
    {
        uses.clear();
        uses.extend(ring(links, edge));
        for &edge in &uses {
            let face = edge.face() as usize;
            links[face].next[edge.side()] = edge;
            links[face].flags[edge.side()] = if faces[face].is_used() { BORDER } else { 0 };
        }
        uses.retain(|edge| faces[edge.face() as usize].is_used());
        uses.sort_unstable();
        let mut linker = Linker {
            faces,
            links,
            first: 0,
        };
        uses.iter()
            .skip(1)
            .for_each(|&edge| linker.join(uses[0], edge));
    }
}

/// Flags the leading use of each edge between materials.
fn mark_materials(faces: &[Face], links: &mut [Links], geometry: &Geometry) {
    let materials: Vec<u32> = faces
        .par_iter()
        .with_min_len(RUN)
        .map(|face| geometry.material(face.source))
        .collect();
    let edges = (0..faces.len() as u32).into_par_iter().with_min_len(RUN);
    let edges = edges.flat_map_iter(|face| (0..3).map(move |side| Edge::new(face, side)));
    let between = |&edge: &Edge| {
        let own = materials[edge.face() as usize];
        links[edge.face() as usize].leads(edge.face(), edge.side())
            && ring(links, edge).any(|other| materials[other.face() as usize] != own)
    };
    for edge in edges.filter(between).collect::<Vec<_>>() {
        links[edge.face() as usize].flags[edge.side()] |= MATERIAL;
    }
}
