//! The one bounds-checked reader of accessors.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::bytes::Bytes;
use super::data::Data;
use super::error::{Result, in_order, item, refuse};
use super::limits::{self, Budget};
use super::schema;

/// Elements read at once: enough to make up for the system call, few enough to stay in the cache.
pub const BATCH: usize = 16384;

#[derive(Clone, Copy, PartialEq)]
pub enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

/// What components are read as.
pub trait Scalar: Pod + Default + Send + Sync {
    /// The component type that needs no conversion.
    const STORED: ComponentType;
    fn from_integer(value: i64, unit: Option<f32>) -> Self;
    fn from_float(value: f32) -> Self;
}

impl Scalar for f32 {
    const STORED: ComponentType = ComponentType::F32;

    fn from_integer(value: i64, unit: Option<f32>) -> Self {
        unit.map_or(value as f32, |unit| (value as f32 / unit).max(-1.0))
    }

    fn from_float(value: f32) -> Self {
        value
    }
}

impl Scalar for u32 {
    const STORED: ComponentType = ComponentType::U32;

    fn from_integer(value: i64, _: Option<f32>) -> Self {
        value as u32
    }

    fn from_float(value: f32) -> Self {
        value as u32
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    component: ComponentType,
    /// The integer that stands for 1, where integers are normalized.
    pub unit: Option<f32>,
    pub width: usize,
}

impl Encoding {
    fn new(component_type: usize, normalized: bool, width: usize) -> Result<Self> {
        let (component, unit) = match component_type {
            5120 => (ComponentType::I8, Some(127.0)),
            5121 => (ComponentType::U8, Some(255.0)),
            5122 => (ComponentType::I16, Some(32767.0)),
            5123 => (ComponentType::U16, Some(65535.0)),
            5125 => (ComponentType::U32, Some(u32::MAX as f32)),
            5126 => (ComponentType::F32, None),
            _ => refuse!("{component_type} is not a component type"),
        };
        let unit = unit.filter(|_| normalized);
        Ok(Self {
            component,
            unit,
            width,
        })
    }

    pub fn of(accessor: &schema::Accessor) -> Result<Self> {
        let width = match &*accessor.r#type {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            _ => refuse!("its type is not one of glTF's"),
        };
        Self::new(accessor.component_type.0, accessor.normalized, width)
    }

    fn size(self) -> usize {
        let bytes = match self.component {
            ComponentType::I8 | ComponentType::U8 => 1,
            ComponentType::I16 | ComponentType::U16 => 2,
            ComponentType::U32 | ComponentType::F32 => 4,
        };
        bytes * self.width
    }
}

/// Elements at even steps, all known to lie within their bytes.
struct Column {
    bytes: Bytes,
    stride: usize,
    encoding: Encoding,
}

impl Column {
    fn new(
        data: &Data,
        view: usize,
        offset: usize,
        count: usize,
        encoding: Encoding,
    ) -> Result<Self> {
        // The largest that glTF allows is 252.
        const MAX_STRIDE: usize = 1024;
        let bytes = data.view(view)?;
        let stride = data.document.buffer_views[view]
            .byte_stride
            .map(|stride| stride.0);
        let stride = stride
            .filter(|&stride| stride > 0)
            .unwrap_or(encoding.size());
        if !(encoding.size()..=MAX_STRIDE).contains(&stride) {
            refuse!(
                "buffer view {view} has a stride of {stride}, for elements of {} bytes",
                encoding.size()
            );
        }
        let len = count.checked_sub(1).map_or(0, |steps| {
            steps.saturating_mul(stride).saturating_add(encoding.size())
        });
        match bytes.part(offset, len) {
            Some(bytes) => Ok(Self {
                bytes,
                stride,
                encoding,
            }),
            None => refuse!(
                "its {count} elements do not fit in the {} bytes of buffer view {view}",
                bytes.len()
            ),
        }
    }

    fn read<T: Scalar, const N: usize>(&self, first: usize, out: &mut [[T; N]]) -> Result<()> {
        if out.len() > BATCH {
            let batches = out.par_chunks_mut(BATCH).enumerate();
            return in_order(batches.map(|(i, out)| self.read(first + i * BATCH, out))).map(drop);
        }
        let Some(steps) = out.len().checked_sub(1) else {
            return Ok(());
        };
        let Self {
            stride, encoding, ..
        } = *self;
        if cfg!(target_endian = "little")
            && encoding.component == T::STORED
            && stride == size_of::<[T; N]>()
        {
            return self.bytes.read(
                first * stride,
                bytemuck::cast_slice_mut(out.as_flattened_mut()),
            );
        }
        let mut raw = vec![0; out.len() * stride];
        self.bytes
            .read(first * stride, &mut raw[..steps * stride + encoding.size()])?;
        let whole = |value: i64| T::from_integer(value, encoding.unit);
        match encoding.component {
            ComponentType::I8 => convert(&raw, stride, out, |b| whole(i8::from_le_bytes(b).into())),
            ComponentType::U8 => convert(&raw, stride, out, |b| whole(u8::from_le_bytes(b).into())),
            ComponentType::I16 => {
                convert(&raw, stride, out, |b| whole(i16::from_le_bytes(b).into()))
            }
            ComponentType::U16 => {
                convert(&raw, stride, out, |b| whole(u16::from_le_bytes(b).into()))
            }
            ComponentType::U32 => {
                convert(&raw, stride, out, |b| whole(u32::from_le_bytes(b).into()))
            }
            ComponentType::F32 => {
                convert(&raw, stride, out, |b| T::from_float(f32::from_le_bytes(b)))
            }
        }
        Ok(())
    }
}

fn convert<T, const N: usize, const SIZE: usize>(
    raw: &[u8],
    stride: usize,
    out: &mut [[T; N]],
    value: impl Fn([u8; SIZE]) -> T,
) {
    let fill = |out: &mut [T], raw: &[u8]| {
        for (slot, bytes) in out.iter_mut().zip(raw.as_chunks().0) {
            *slot = value(*bytes);
        }
    };
    // With no gaps it is one flat loop, which the compiler vectorises.
    if stride == N * SIZE {
        fill(out.as_flattened_mut(), raw);
    } else {
        for (element, raw) in out.iter_mut().zip(raw.chunks_exact(stride)) {
            fill(element, &raw[..N * SIZE]);
        }
    }
}

/// Which elements of an accessor are wanted.
pub enum Rows {
    Range(Range<usize>),
    /// In rising order.
    Picked(Vec<u32>),
}

impl Rows {
    pub fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::Picked(rows) => rows.len(),
        }
    }

    /// One past the last.
    pub fn end(&self) -> usize {
        match self {
            Self::Range(range) => range.end,
            Self::Picked(rows) => rows.last().map_or(0, |&last| last as usize + 1),
        }
    }
}

pub struct Accessor {
    index: usize,
    pub count: usize,
    pub encoding: Encoding,
    /// With none, every element is zero.
    base: Option<Column>,
    /// The elements that are replaced, in rising order, and their values.
    sparse: Option<(Vec<[u32; 1]>, Column)>,
}

impl Accessor {
    pub fn open(data: &Data, index: usize) -> Result<Self> {
        let json = item(&data.document.accessors, index, "accessor")?;
        Self::check(data, index, json)
            .map_err(|cause| cause.within(format_args!("accessor {index}")))
    }

    fn check(data: &Data, index: usize, json: &schema::Accessor) -> Result<Self> {
        let (count, encoding) = (json.count.0, Encoding::of(json)?);
        let base = json
            .buffer_view
            .map(|view| Column::new(data, view.0, json.byte_offset.0, count, encoding));
        if base.is_none() {
            limits::check(
                count as u64,
                limits::UNBACKED_ELEMENTS as u64,
                "elements but no buffer view",
            )?;
        }
        let sparse = json.sparse.as_ref().map(|sparse| {
            let column = |part: &schema::SparsePart, encoding| {
                Column::new(
                    data,
                    part.buffer_view.0,
                    part.byte_offset.0,
                    sparse.count.0,
                    encoding,
                )
            };
            let indices = column(
                &sparse.indices,
                Encoding::new(sparse.indices.component_type.0, false, 1)?,
            )?;
            let mut rows = data.budget.zeroed::<u32, 1>(sparse.count.0)?;
            indices.read(0, &mut rows)?;
            if !rows.is_sorted() || rows.last().is_some_and(|&[last]| last as usize >= count) {
                refuse!("its sparse indices must rise, and stay below {count}");
            }
            Ok((rows, column(&sparse.values, encoding)?))
        });
        Ok(Self {
            index,
            count,
            encoding,
            base: base.transpose()?,
            sparse: sparse.transpose()?,
        })
    }

    /// The first `N` components of every element.
    pub fn all<T: Scalar, const N: usize>(&self, budget: &Budget) -> Result<Vec<[T; N]>> {
        let mut out = budget.zeroed(self.count)?;
        self.read(&Rows::Range(0..self.count), &mut out)?;
        Ok(out)
    }

    /// Fills `out` with the first `N` components of each of the rows.
    pub fn read<T: Scalar, const N: usize>(&self, rows: &Rows, out: &mut [[T; N]]) -> Result<()> {
        // Picked rows are fetched in runs of at most this many, with the unwanted ones between.
        const WINDOW: u32 = 512;
        let Self {
            index,
            count,
            encoding,
            ..
        } = *self;
        if encoding.width < N {
            refuse!(
                "accessor {index} has {} components in each element, where {N} are needed",
                encoding.width
            );
        }
        if rows.end() > count {
            refuse!(
                "accessor {index} has {count} elements, where {} are needed",
                rows.end()
            );
        }
        let picked = match rows {
            Rows::Range(range) => return self.read_from(range.start, out),
            Rows::Picked(picked) => picked,
        };
        let (mut slots, mut window) = (out.iter_mut(), Vec::new());
        for run in picked.chunk_by(|a, b| a / WINDOW == b / WINDOW) {
            window.resize(
                (run[run.len() - 1] - run[0]) as usize + 1,
                [T::default(); N],
            );
            self.read_from(run[0] as usize, &mut window)?;
            for (row, slot) in run.iter().zip(&mut slots) {
                *slot = window[(row - run[0]) as usize];
            }
        }
        Ok(())
    }

    fn read_from<T: Scalar, const N: usize>(&self, first: usize, out: &mut [[T; N]]) -> Result<()> {
        match &self.base {
            Some(base) => base.read(first, out)?,
            None => out.fill([T::default(); N]),
        }
        if let Some((rows, values)) = &self.sparse {
            let [start, end] = [first, first + out.len()]
                .map(|bound| rows.partition_point(|&[row]| (row as usize) < bound));
            let mut replacements = vec![[T::default(); N]; end - start];
            values.read(start, &mut replacements)?;
            for (&[row], value) in rows[start..end].iter().zip(replacements) {
                out[row as usize - first] = value;
            }
        }
        Ok(())
    }
}
