//! Joins a mesh's primitives into one geometry, reading each array once into its final place.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::accessor::{BATCH, Rows};
use super::data::Data;
use super::error::{Result, in_order, item};
use super::limits;
use super::primitive::Primitive;
use super::values::Semantic;
use crate::base::diagnostic::Diagnostic;
use crate::base::geom::tolerance::UNIT_NORMAL;
use crate::scene::{Geometry, Part};

/// A run of the geometry's vertices, which serves all the primitives with the same attributes.
pub struct Block {
    /// Indices into [`Joined::primitives`].
    pub members: Vec<usize>,
    /// Which of those primitives' vertices it holds.
    pub rows: Rows,
    pub start: usize,
}

impl Block {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.rows.len()
    }
}

/// A mesh as the file gives it: positions may not be finite, nor normals of unit length.
pub struct Joined<'m> {
    pub geometry: Geometry,
    pub primitives: Vec<Primitive<'m>>,
    pub blocks: Vec<Block>,
    /// Once it is painted, why some of its colours are plain.
    pub unread: Vec<Diagnostic>,
}

pub fn join<'m>(data: &Data<'m>, index: usize) -> Result<Joined<'m>> {
    let document = data.document;
    let place = |at: usize| {
        move |cause: Diagnostic| cause.within(format_args!("mesh {index}, primitive {at}"))
    };
    let listed = document.meshes[index].primitives.par_iter().enumerate();
    let primitives =
        in_order(listed.map(|(at, json)| Primitive::open(data, at, json).map_err(place(at))))?;
    let primitives: Vec<_> = primitives.into_iter().flatten().collect();

    let (mut parts, mut triangle_count, mut line_count) = (Vec::<Part>::new(), 0, 0);
    for primitive in &primitives {
        let material = primitive.json.material.map(|material| material.0);
        if let Some(material) = material {
            item(&document.materials, material, "material").map_err(place(primitive.index))?;
        }
        let material = material.unwrap_or(document.materials.len()) as u32;
        if primitive.topology.triangles() > 0
            && parts.last().is_none_or(|last| last.material != material)
        {
            parts.push(Part {
                first_triangle: triangle_count as u32,
                material,
            });
        }
        triangle_count += primitive.topology.triangles();
        line_count += primitive.topology.lines();
        limits::check(
            (triangle_count + line_count) as u64,
            limits::TRIANGLES,
            "triangles and lines in one mesh",
        )?;
    }

    let mut triangles = data.budget.zeroed::<u32, 3>(triangle_count)?;
    let mut lines = data.budget.zeroed::<u32, 2>(line_count)?;
    let of_triangles = split(
        triangles.as_flattened_mut(),
        primitives.iter().map(|p| p.topology.triangles() * 3),
    );
    let of_lines = split(
        lines.as_flattened_mut(),
        primitives.iter().map(|p| p.topology.lines() * 2),
    );
    let either = of_triangles.into_iter().zip(of_lines);
    let mut corners: Vec<_> = either
        .map(|(a, b)| if a.is_empty() { b } else { a })
        .collect();
    let jobs = primitives.par_iter().zip(&mut corners);
    let spans = in_order(jobs.map(|(primitive, out)| {
        primitive
            .read_corners(data, out)
            .map_err(place(primitive.index))
    }))?;
    let blocks = gather(&primitives, &spans, &mut corners);

    let read = |semantic| -> Result<Vec<Vec3>> {
        if !primitives.iter().any(|primitive| primitive.has(semantic)) {
            return Ok(Vec::new());
        }
        let mut values = data
            .budget
            .zeroed::<f32, 3>(blocks.last().map_or(0, |last| last.range().end))?;
        let slices = split(&mut values, blocks.iter().map(|block| block.rows.len()));
        in_order(blocks.par_iter().zip(slices).map(|(block, out)| {
            let primitive = &primitives[block.members[0]];
            primitive
                .read(data, semantic, &block.rows, out)
                .map_err(place(primitive.index))
        }))?;
        // The two have one layout, so this reuses the allocation.
        Ok(values.into_iter().map(Vec3::from_array).collect())
    };
    let geometry = Geometry {
        positions: read(Semantic::Position)?,
        normals: read(Semantic::Normal)?,
        triangles,
        parts,
        lines,
        ..Geometry::default()
    };
    Ok(Joined {
        geometry,
        primitives,
        blocks,
        unread: Vec::new(),
    })
}

/// Cuts a slice into consecutive pieces of the given lengths.
pub fn split<T>(mut all: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths
        .map(|len| {
            all.split_off_mut(..len)
                .expect("the lengths add up to the slice's")
        })
        .collect()
}

/// Chooses the vertices to read, and renumbers the corners to match. Exporters often give many
/// primitives, or many meshes, one long list of vertices, of which each uses a few.
fn gather(
    primitives: &[Primitive],
    spans: &[(u32, u32)],
    corners: &mut [&mut [u32]],
) -> Vec<Block> {
    let (mut groups, mut group_of) = (Vec::<Vec<usize>>::new(), Vec::new());
    let mut seen = HashMap::new();
    for (i, Primitive { json, .. }) in primitives.iter().enumerate() {
        let key = (&json.attributes, &json.targets, json.draco().map(|_| i));
        let group = *seen.entry(key).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(i);
        group_of.push(group);
    }

    let mut start = 0;
    let mut block = |members: Vec<usize>| {
        let (least, greatest, uses) =
            members
                .iter()
                .fold((u32::MAX, 0, 0), |(least, greatest, uses), &i| {
                    (
                        least.min(spans[i].0),
                        greatest.max(spans[i].1),
                        uses + corners[i].len(),
                    )
                });
        let rows = if ((greatest - least) as usize) < uses {
            Rows::Range(least as usize..greatest as usize + 1)
        } else {
            let mut used: Vec<u32> = members
                .iter()
                .flat_map(|&i| corners[i].iter().copied())
                .collect();
            used.par_sort_unstable();
            used.dedup();
            Rows::Picked(used)
        };
        let block = Block {
            members,
            rows,
            start,
        };
        start = block.range().end;
        block
    };
    let blocks: Vec<_> = groups.into_iter().map(&mut block).collect();

    corners
        .par_iter_mut()
        .zip(group_of)
        .for_each(|(corners, group)| {
            let Block { rows, start, .. } = &blocks[group];
            corners
                .par_chunks_mut(4 * BATCH)
                .for_each(|batch| match rows {
                    Rows::Range(range) if range.start == *start => {}
                    Rows::Range(range) => {
                        let shift = start.wrapping_sub(range.start) as u32;
                        batch
                            .iter_mut()
                            .for_each(|corner| *corner = corner.wrapping_add(shift));
                    }
                    Rows::Picked(used) => {
                        for corner in batch {
                            *corner = (start + used.partition_point(|row| row < corner)) as u32;
                        }
                    }
                });
        });
    blocks
}

/// Makes the geometry what [`Geometry`] promises, and says how many triangles and lines it lost
/// for having a corner that is not finite.
pub fn tidy(geometry: &mut Geometry) -> usize {
    let lost = make_finite(geometry);
    super::contradicted::mend(geometry);
    lost
}

fn make_finite(geometry: &mut Geometry) -> usize {
    let Geometry {
        positions,
        normals,
        triangles,
        parts,
        lines,
        ..
    } = geometry;
    normals.par_chunks_mut(BATCH).for_each(|batch| {
        // Most are of unit length already, to within their rounding.
        for normal in batch {
            let is_unit = (normal.length_squared() - 1.0).abs() <= UNIT_NORMAL;
            if !is_unit {
                *normal = normal.normalize_or_zero();
            }
        }
    });
    // No early exit within a batch, so that the loop is vectorised.
    let all_finite = |batch: &[Vec3]| {
        batch.iter().fold(true, |all, p| {
            all & p.x.is_finite() & p.y.is_finite() & p.z.is_finite()
        })
    };
    if positions.par_chunks(BATCH).all(all_finite) {
        return 0;
    }

    let before = triangles.len() + lines.len();
    let finite = |corners: &[u32]| corners.iter().all(|&i| positions[i as usize].is_finite());
    lines.retain(|line| finite(line));
    let (mut kept, old_parts) = (0, std::mem::take(parts));
    for (i, part) in old_parts.iter().enumerate() {
        let end = old_parts
            .get(i + 1)
            .map_or(triangles.len(), |next| next.first_triangle as usize);
        let first_triangle = kept as u32;
        for triangle in part.first_triangle as usize..end {
            if finite(&triangles[triangle]) {
                triangles[kept] = triangles[triangle];
                kept += 1;
            }
        }
        if kept as u32 > first_triangle {
            parts.push(Part {
                first_triangle,
                ..*part
            });
        }
    }
    triangles.truncate(kept);
    // The vertices that are now unused must not widen the mesh's bounds.
    let inside = positions
        .iter()
        .copied()
        .find(|p| p.is_finite())
        .unwrap_or_default();
    positions
        .iter_mut()
        .filter(|p| !p.is_finite())
        .for_each(|p| *p = inside);
    before - triangles.len() - lines.len()
}
