//! One primitive of a mesh, plain or compressed with Draco.

use std::iter::zip;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Accessor, BATCH, Encoding, Rows, Scalar};
use super::data::Data;
use super::error::{Result, decode, item, refuse};
use super::limits;
use super::schema::{self, Document};
use super::values::Semantic;
use crate::base::parallel;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// What a primitive draws, by its own account.
#[derive(Clone, Copy)]
pub struct Topology {
    pub mode: Mode,
    /// Its indices, or its vertices where it has none.
    pub corners: usize,
    /// The accessor of its positions.
    pub positions: usize,
}

impl Topology {
    /// A primitive without positions draws nothing.
    pub fn of(document: &Document, json: &schema::Primitive) -> Result<Option<Self>> {
        let Some(positions) = json.attributes.get(Semantic::Position) else {
            return Ok(None);
        };
        let mode = match json.mode.map(|mode| mode.0) {
            Some(0) => Mode::Points,
            Some(1) => Mode::Lines,
            Some(2) => Mode::LineLoop,
            Some(3) => Mode::LineStrip,
            Some(4) | None => Mode::Triangles,
            Some(5) => Mode::TriangleStrip,
            Some(6) => Mode::TriangleFan,
            Some(code) => refuse!("{code} is not a primitive mode"),
        };
        let counted = json.indices.map_or(positions, |indices| indices.0);
        let corners = item(&document.accessors, counted, "accessor")?.count.0;
        Ok(Some(Self {
            mode,
            corners,
            positions,
        }))
    }

    pub fn triangles(self) -> usize {
        match self.mode {
            Mode::Triangles => self.corners / 3,
            Mode::TriangleStrip | Mode::TriangleFan => self.corners.saturating_sub(2),
            _ => 0,
        }
    }

    pub fn lines(self) -> usize {
        match self.mode {
            Mode::Lines => self.corners / 2,
            Mode::LineLoop if self.corners > 2 => self.corners,
            Mode::LineLoop | Mode::LineStrip => self.corners.saturating_sub(1),
            _ => 0,
        }
    }

    pub fn size(self) -> usize {
        self.triangles() + self.lines()
    }

    /// Which of the file's corners becomes corner `k` of the list of triangles or lines.
    fn source(self, k: usize) -> usize {
        match (self.mode, k / 3, k % 3) {
            (Mode::TriangleStrip, i, corner) if i % 2 == 1 => i + [0, 2, 1][corner],
            (Mode::TriangleStrip, i, corner) => i + corner,
            (Mode::TriangleFan, i, corner) => [i + 1, i + 2, 0][corner],
            (Mode::LineStrip | Mode::LineLoop, ..) => k.div_ceil(2) % self.corners,
            _ => k,
        }
    }
}

/// The least and the greatest of some indices.
pub type Span = (u32, u32);

pub fn union(spans: impl IntoIterator<Item = Span>) -> Span {
    let both = |a: Span, b: Span| (a.0.min(b.0), a.1.max(b.1));
    spans.into_iter().fold((u32::MAX, 0), both)
}

pub struct Primitive<'m> {
    /// Its place in its mesh.
    pub index: usize,
    pub json: &'m schema::Primitive,
    pub topology: Topology,
    /// If it has none, that which follows the file's materials.
    pub material: usize,
    vertices: usize,
    indices: Option<Accessor>,
    draco: Option<Box<draco_core::Mesh>>,
}

impl<'m> Primitive<'m> {
    /// `None` where it has neither a triangle nor a line.
    pub fn open(data: &Data, index: usize, json: &'m schema::Primitive) -> Result<Option<Self>> {
        let topology = Topology::of(data.document, json)?;
        let Some(mut topology) = topology.filter(|it| it.mode != Mode::Points) else {
            return Ok(None);
        };
        let (vertices, indices, draco) = if let Some(draco) = json.draco() {
            let mesh = decode_draco(data, draco, topology.corners)?;
            // The stream has the last word: Draco splits vertices and unrolls strips.
            (topology.mode, topology.corners) = (Mode::Triangles, mesh.num_faces() * 3);
            (mesh.num_points(), None, Some(mesh))
        } else {
            let vertices = Accessor::open(data, topology.positions)?.count;
            let indices = json.indices.map(|indices| Accessor::open(data, indices.0));
            (vertices, indices.transpose()?, None)
        };
        let default = data.document.materials.len();
        Ok((topology.size() > 0).then_some(Self {
            index,
            json,
            topology,
            material: json.material.map_or(default, |it| it.0),
            vertices,
            indices,
            draco,
        }))
    }

    pub fn has(&self, semantic: Semantic) -> bool {
        self.json.attributes.get(semantic).is_some()
    }

    /// Writes the corners of its triangles or lines, and returns their span.
    pub fn read_corners(&self, data: &Data, out: &mut [u32]) -> Result<Span> {
        let listed = matches!(self.topology.mode, Mode::Triangles | Mode::Lines);
        let each = |out: &mut [u32], vertex: &(dyn Fn(usize) -> u32 + Sync)| {
            parallel::each(out.chunks_mut(BATCH).enumerate(), |(batch, out)| {
                for (k, slot) in (batch * BATCH..).zip(out) {
                    *slot = vertex(self.topology.source(k));
                }
            });
        };
        match (&self.draco, &self.indices) {
            (Some(mesh), _) => each(out, &|k| mesh.faces()[k / 3][k % 3].0),
            (None, None) => each(out, &|k| k as u32),
            (None, Some(indices)) if listed => {
                indices.read(&Rows::Range(0..out.len()), out.as_chunks_mut::<1>().0)?;
            }
            (None, Some(indices)) => {
                let indices = indices.all::<u32, 1>(&data.budget)?;
                each(out, &|k| indices[k][0]);
            }
        }
        let span = |batch: &[u32]| union(batch.iter().map(|&it| (it, it)));
        let (least, greatest) = union(parallel::map(out.chunks(4 * BATCH), span));
        let vertices = self.vertices;
        if greatest as usize >= vertices {
            refuse!("it uses index {greatest}, but has only {vertices} vertices");
        }
        Ok((least, greatest))
    }

    /// Fills `out` with an attribute of some of its vertices, if it has that attribute.
    pub fn read<const N: usize>(
        &self,
        data: &Data,
        semantic: Semantic,
        rows: &Rows,
        out: &mut [[f32; N]],
    ) -> Result<()> {
        let Some(accessor) = self.json.attributes.get(semantic) else {
            return Ok(());
        };
        let id = self.json.draco().and_then(|it| it.attributes.get(semantic));
        let (Some(mesh), Some(id)) = (&self.draco, id) else {
            return Accessor::open(data, accessor)?.read(rows, out);
        };
        let find = |id| mesh.attribute_by_unique_id(id);
        let Some(attribute) = id.try_into().ok().and_then(find) else {
            refuse!("its Draco data has no attribute {id}");
        };
        let encoding = Encoding::of(item(&data.document.accessors, accessor, "accessor")?)?;
        data.budget.spend(rows.end(), size_of::<[f32; N]>())?;
        let values = attribute.read_f32s(rows.end(), N);
        let values = values.as_chunks::<N>().0;
        match rows {
            Rows::Range(range) => out.copy_from_slice(&values[range.clone()]),
            Rows::Picked(rows) => {
                zip(&mut *out, rows).for_each(|(it, &row)| *it = values[row as usize])
            }
        }
        if encoding.unit.is_some() && attribute.data_type() != DataType::Float32 {
            for value in out.as_flattened_mut() {
                *value = f32::from_integer(*value as i64, encoding.unit);
            }
        }
        Ok(())
    }
}

/// The scene's limits were checked against the `corners` that the accessors claim, so the stream is
/// held to that claim, loosely enough for exporters that count vertices or a strip instead.
fn decode_draco(
    data: &Data,
    draco: &schema::Draco,
    corners: usize,
) -> Result<Box<draco_core::Mesh>> {
    const SPARE_FACES: u64 = 1024;
    const BYTES_PER_FACE: u64 = 1024;
    let stream = data.view(draco.buffer_view.0)?.to_vec()?;
    let faces = (corners as u64).saturating_mul(2).min(limits::TRIANGLES) + SPARE_FACES;
    let limits = DecodeLimits::default()
        .with_max_faces(faces)
        .with_max_decoded_bytes(limits::DECODED_BYTES.min(faces * BYTES_PER_FACE));
    let mut mesh = Box::new(draco_core::Mesh::new());
    let mut stream = DecoderBuffer::new(&stream).with_limits(limits);
    decode("Draco", || {
        MeshDecoder::new().decode(&mut stream, &mut mesh)
    })?;
    data.budget.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
    Ok(mesh)
}
