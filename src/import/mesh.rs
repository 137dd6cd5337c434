//! Joins a mesh's primitives into one geometry, reading each array once into its final place.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use rayon::slice::ParallelSliceMut;

use super::accessor::{BATCH, Rows};
use super::data::Data;
use super::error::{Result, in_order, item};
use super::limits;
use super::primitive::{Primitive, Span, union};
use super::values::{Semantic, Whole};
use crate::base::diagnostic::Diagnostic;
use crate::base::geom::tolerance::UNIT_NORMAL;
use crate::base::parallel;
use crate::scene::{Geometry, Part};

/// A run of the geometry's vertices, which serves all the primitives with the same attributes.
pub struct Block<'m> {
    pub primitives: Vec<Primitive<'m>>,
    /// Which of their vertices it holds, and where in the geometry.
    pub rows: Rows,
    pub range: Range<usize>,
}

impl Block<'_> {
    /// An attribute of its vertices; zeros if they lack it.
    pub fn values<const N: usize>(&self, data: &Data, semantic: Semantic) -> Result<Vec<[f32; N]>> {
        let mut values = data.budget.zeroed(self.rows.len())?;
        self.primitives[0].read(data, semantic, &self.rows, &mut values)?;
        Ok(values)
    }

    /// From the numbers of its primitives' vertices to those of the geometry's.
    fn renumber(&self, corners: &mut [u32]) {
        let start = self.range.start;
        match &self.rows {
            Rows::Range(rows) if rows.start == start => {}
            Rows::Range(rows) => {
                let shift = start.wrapping_sub(rows.start) as u32;
                for corner in corners {
                    *corner = corner.wrapping_add(shift);
                }
            }
            Rows::Picked(rows) => {
                for corner in corners {
                    *corner = (start + rows.partition_point(|row| row < corner)) as u32;
                }
            }
        }
    }
}

/// The mesh as the file gives it: positions may not be finite, nor normals of unit length.
pub fn join<'m>(data: &Data<'m>, index: usize) -> Result<(Geometry, Vec<Block<'m>>)> {
    let document = data.document;
    let place = |at: usize| {
        move |cause: Diagnostic| cause.within(format_args!("mesh {index}, primitive {at}"))
    };
    let open = |(at, json)| Primitive::open(data, at, json).map_err(place(at));
    let primitives = in_order(document.meshes[index].primitives.iter().enumerate(), open)?;
    let primitives: Vec<_> = primitives.into_iter().flatten().collect();

    let (mut geometry, mut triangles, mut lines) = (Geometry::default(), 0, 0);
    for primitive in &primitives {
        if let Some(Whole(material)) = primitive.json.material {
            item(&document.materials, material, "material").map_err(place(primitive.index))?;
        }
        if primitive.topology.triangles() > 0 {
            geometry.start_part(triangles as u32, primitive.material as u32);
        }
        triangles += primitive.topology.triangles();
        lines += primitive.topology.lines();
        let what = "triangles and lines in one mesh";
        limits::check((triangles + lines) as u64, limits::TRIANGLES, what)?;
    }

    geometry.triangles = data.budget.zeroed(triangles)?;
    geometry.lines = data.budget.zeroed(lines)?;
    let mut triangles = geometry.triangles.as_flattened_mut();
    let mut lines = geometry.lines.as_flattened_mut();
    let with_corners = |primitive: Primitive<'m>| match primitive.topology {
        it if it.triangles() > 0 => (primitive, take(&mut triangles, 3 * it.triangles())),
        it => (primitive, take(&mut lines, 2 * it.lines())),
    };
    let jobs = primitives.into_iter().map(with_corners);
    let blocks = gather(in_order(jobs, |(primitive, corners)| {
        let span = primitive.read_corners(data, corners);
        Ok((span.map_err(place(primitive.index))?, primitive, corners))
    })?);

    let read = |semantic| -> Result<Vec<Vec3>> {
        if !blocks.iter().any(|block| block.primitives[0].has(semantic)) {
            return Ok(Vec::new());
        }
        let mut values = data.budget.zeroed(blocks[blocks.len() - 1].range.end)?;
        let mut rest = &mut values[..];
        let jobs = blocks.iter().map(|it| (it, take(&mut rest, it.rows.len())));
        in_order(jobs, |(block, out)| {
            let primitive = &block.primitives[0];
            let read = primitive.read(data, semantic, &block.rows, out);
            read.map_err(place(primitive.index))
        })?;
        // The two have one layout, so this reuses the allocation.
        Ok(values.into_iter().map(Vec3::from_array).collect())
    };
    geometry.positions = read(Semantic::Position)?;
    geometry.normals = read(Semantic::Normal)?;
    geometry.is_flat_by_default = true;
    Ok((geometry, blocks))
}

fn take<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    rest.split_off_mut(..len).expect("there is room for all")
}

/// Chooses the vertices to read, and renumbers the corners to match. Exporters often give many
/// primitives, or many meshes, one long list of vertices, of which each uses a few.
fn gather<'m>(members: Vec<(Span, Primitive<'m>, &mut [u32])>) -> Vec<Block<'m>> {
    let (mut groups, mut seen) = (Vec::new(), HashMap::new());
    for member in members {
        let Primitive { json, index, .. } = member.1;
        let key = (&json.attributes, &json.targets, json.draco().map(|_| index));
        let group = *seen.entry(key).or_insert_with(|| {
            groups.push(Vec::with_capacity(1));
            groups.len() - 1
        });
        groups[group].push(member);
    }

    let (mut blocks, mut batches) = (Vec::<Block>::new(), Vec::new());
    for group in groups {
        let (least, greatest) = union(group.iter().map(|it| it.0));
        let (primitives, corners): (_, Vec<_>) = group.into_iter().map(|it| (it.1, it.2)).unzip();
        let uses: usize = corners.iter().map(|it| it.len()).sum();
        let rows = if ((greatest - least) as usize) < uses {
            Rows::Range(least as usize..greatest as usize + 1)
        } else {
            let mut used = corners.concat();
            used.par_sort_unstable();
            used.dedup();
            Rows::Picked(used)
        };
        let own = corners.into_iter().flat_map(|it| it.chunks_mut(4 * BATCH));
        batches.extend(own.map(|batch| (blocks.len(), batch)));
        let start = blocks.last().map_or(0, |last| last.range.end);
        let range = start..start + rows.len();
        blocks.push(Block {
            primitives,
            rows,
            range,
        });
    }
    parallel::each(batches, |(block, batch)| blocks[block].renumber(batch));
    blocks
}

/// Counts its materials from `first`, in a scene where those of other files come before.
pub fn shift_materials(geometry: &mut Geometry, first: u32) {
    (geometry.parts.iter_mut()).for_each(|part| part.material += first);
}

/// Makes the geometry what [`Geometry`] promises, and says how many triangles and lines it lost
/// for having a corner that is not finite.
pub fn tidy(geometry: &mut Geometry) -> usize {
    let lost = make_finite(geometry);
    super::contradicted::mend(geometry);
    lost
}

fn make_finite(geometry: &mut Geometry) -> usize {
    parallel::each(geometry.normals.chunks_mut(BATCH), |batch| {
        // Most are of unit length already, to within their rounding.
        for normal in batch {
            let is_unit = (normal.length_squared() - 1.0).abs() <= UNIT_NORMAL;
            if !is_unit {
                *normal = normal.normalize_or_zero();
            }
        }
    });
    // No early exit within a batch, so that the loop is vectorised.
    let is_finite = |p: &Vec3| p.x.is_finite() & p.y.is_finite() & p.z.is_finite();
    let all_finite = |batch: &[Vec3]| batch.iter().fold(true, |all, p| all & is_finite(p));
    if !parallel::map(geometry.positions.chunks(BATCH), all_finite).contains(&false) {
        return 0;
    }

    let (before, runs) = (geometry.size(), Vec::from_iter(geometry.runs()));
    let (positions, triangles) = (&mut geometry.positions, &mut geometry.triangles);
    let finite = |corners: &[u32]| corners.iter().all(|&i| positions[i as usize].is_finite());
    geometry.lines.retain(|line| finite(line));
    geometry.parts.clear();
    let mut first_triangle = 0;
    for (material, run) in runs {
        let kept = run.filter(|&it| finite(&triangles[it as usize])).count() as u32;
        geometry.parts.extend((kept > 0).then_some(Part {
            first_triangle,
            material,
        }));
        first_triangle += kept;
    }
    triangles.retain(|triangle| finite(triangle));
    // The vertices that are now unused must not widen the mesh's bounds.
    let inside = positions.iter().copied().find(is_finite);
    for position in positions.iter_mut().filter(|it| !it.is_finite()) {
        *position = inside.unwrap_or_default();
    }
    before - geometry.size()
}
