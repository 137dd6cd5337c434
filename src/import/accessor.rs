//! The one bounds-checked reader of accessors.

use std::ops::Range;

use bytemuck::Pod;

use super::bytes::Bytes;
use super::data::Data;
use super::error::{Result, about, in_order, item, refuse};
use super::limits::{self, Budget};
use super::schema;
use super::values::Whole;

/// Elements read at once: enough to make up for the system call, few enough to stay in the cache.
pub const BATCH: usize = 16384;

/// Component types, as the file numbers them.
const I8: usize = 5120;
const U8: usize = 5121;
const I16: usize = 5122;
const U16: usize = 5123;
const U32: usize = 5125;
const F32: usize = 5126;

/// What components are read as.
pub trait Scalar: Pod + Default + Send + Sync {
    /// The component type that needs no conversion.
    const STORED: usize;
    fn from_integer(value: i64, unit: Option<f32>) -> Self;
    fn from_float(value: f32) -> Self;
}

impl Scalar for f32 {
    const STORED: usize = F32;

    fn from_integer(value: i64, unit: Option<f32>) -> Self {
        unit.map_or(value as f32, |unit| (value as f32 / unit).max(-1.0))
    }

    fn from_float(value: f32) -> Self {
        value
    }
}

impl Scalar for u32 {
    const STORED: usize = U32;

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
    component: usize,
    /// The integer that stands for 1, where integers are normalized.
    pub unit: Option<f32>,
    /// In components, and in bytes.
    width: usize,
    size: usize,
}

impl Encoding {
    fn new(component: usize, normalized: bool, width: usize) -> Result<Self> {
        let (bytes, unit) = match component {
            I8 => (1, Some(127.0)),
            U8 => (1, Some(255.0)),
            I16 => (2, Some(32767.0)),
            U16 => (2, Some(65535.0)),
            U32 => (4, Some(u32::MAX as f32)),
            F32 => (4, None),
            _ => refuse!("{component} is not a component type"),
        };
        Ok(Self {
            component,
            unit: unit.filter(|_| normalized),
            width,
            size: bytes * width,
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
}

/// Elements at even steps, all known to lie within their bytes.
struct Column {
    bytes: Bytes,
    stride: usize,
    encoding: Encoding,
}

impl Column {
    /// From an offset within a buffer view.
    fn new(data: &Data, at: [Whole; 2], count: usize, encoding: Encoding) -> Result<Self> {
        // The largest that glTF allows is 252.
        const MAX_STRIDE: usize = 1024;
        let ([Whole(view), Whole(offset)], size) = (at, encoding.size);
        let whole = data.view(view)?;
        let stride = match data.document.buffer_views[view].byte_stride {
            None | Some(Whole(0)) => size,
            Some(Whole(stride)) => stride,
        };
        if !(size..=MAX_STRIDE).contains(&stride) {
            refuse!("buffer view {view} has a stride of {stride}, for elements of {size} bytes");
        }
        let end = |steps: usize| steps.saturating_mul(stride).saturating_add(size);
        let Some(bytes) = whole.part(offset, count.checked_sub(1).map_or(0, end)) else {
            let len = whole.len();
            refuse!("its {count} elements do not fit in the {len} bytes of buffer view {view}");
        };
        Ok(Self {
            bytes,
            stride,
            encoding,
        })
    }

    fn read<T: Scalar, const N: usize>(&self, first: usize, out: &mut [[T; N]]) -> Result<()> {
        if out.len() > BATCH {
            let batches = out.chunks_mut(BATCH).enumerate();
            return in_order(batches, |(i, out)| self.read(first + i * BATCH, out)).map(drop);
        }
        let Some(steps) = out.len().checked_sub(1) else {
            return Ok(());
        };
        let (stride, encoding) = (self.stride, self.encoding);
        let fill = |bytes: &mut [u8]| self.bytes.read(first * stride, bytes);
        let is_as_stored = encoding.component == T::STORED && stride == size_of::<[T; N]>();
        if is_as_stored && cfg!(target_endian = "little") {
            return fill(bytemuck::cast_slice_mut(out.as_flattened_mut()));
        }
        let mut raw = vec![0; out.len() * stride];
        fill(&mut raw[..steps * stride + encoding.size])?;
        let whole = |value: i64| T::from_integer(value, encoding.unit);
        match encoding.component {
            I8 => convert(&raw, stride, out, |b| whole(i8::from_le_bytes(b).into())),
            U8 => convert(&raw, stride, out, |b| whole(u8::from_le_bytes(b).into())),
            I16 => convert(&raw, stride, out, |b| whole(i16::from_le_bytes(b).into())),
            U16 => convert(&raw, stride, out, |b| whole(u16::from_le_bytes(b).into())),
            U32 => convert(&raw, stride, out, |b| whole(u32::from_le_bytes(b).into())),
            _ => convert(&raw, stride, out, |b| T::from_float(f32::from_le_bytes(b))),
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
    encoding: Encoding,
    /// With none, every element is zero.
    base: Option<Column>,
    /// The elements that are replaced, in rising order, and their values.
    sparse: Option<(Vec<[u32; 1]>, Column)>,
}

impl Accessor {
    pub fn open(data: &Data, index: usize) -> Result<Self> {
        let json = item(&data.document.accessors, index, "accessor")?;
        Self::check(data, index, json).map_err(about("accessor", index))
    }

    fn check(data: &Data, index: usize, json: &schema::Accessor) -> Result<Self> {
        let (count, encoding) = (json.count.0, Encoding::of(json)?);
        if json.buffer_view.is_none() {
            let what = "elements but no buffer view";
            limits::check(count as u64, limits::UNBACKED_ELEMENTS, what)?;
        }
        let base = |view| Column::new(data, [view, json.byte_offset], count, encoding);
        let sparse = |sparse: &schema::Sparse| {
            let column = |part: &schema::SparsePart, encoding| {
                let at = [part.buffer_view, part.byte_offset];
                Column::new(data, at, sparse.count.0, encoding)
            };
            let of_indices = Encoding::new(sparse.indices.component_type.0, false, 1)?;
            let indices = column(&sparse.indices, of_indices)?;
            let mut rows = data.budget.zeroed::<u32, 1>(sparse.count.0)?;
            indices.read(0, &mut rows)?;
            if !rows.is_sorted() || rows.last().is_some_and(|&[last]| last as usize >= count) {
                refuse!("its sparse indices must rise, and stay below {count}");
            }
            Ok((rows, column(&sparse.values, encoding)?))
        };
        Ok(Self {
            index,
            count,
            encoding,
            base: json.buffer_view.map(base).transpose()?,
            sparse: json.sparse.as_deref().map(sparse).transpose()?,
        })
    }

    /// The first `N` components of every element.
    pub fn all<T: Scalar, const N: usize>(&self, budget: &Budget) -> Result<Vec<[T; N]>> {
        budget.spend(self.count, size_of::<[T; N]>())?;
        self.range(0..self.count)
    }

    /// The same for some of them, which no budget counts.
    pub fn range<T: Scalar, const N: usize>(&self, rows: Range<usize>) -> Result<Vec<[T; N]>> {
        let mut out = vec![[T::default(); N]; rows.len()];
        self.read(&Rows::Range(rows), &mut out).map(|()| out)
    }

    /// Fills `out` with the first `N` components of each of the rows.
    pub fn read<T: Scalar, const N: usize>(&self, rows: &Rows, out: &mut [[T; N]]) -> Result<()> {
        // Picked rows are fetched in runs of at most this many, with the unwanted ones between.
        const WINDOW: u32 = 512;
        let &Self { index, count, .. } = self;
        let (width, needed) = (self.encoding.width, rows.end());
        if width < N {
            refuse!(
                "accessor {index} has {width} components in each element, where {N} are needed"
            );
        }
        if needed > count {
            refuse!("accessor {index} has {count} elements, where {needed} are needed");
        }
        let picked = match rows {
            Rows::Range(range) => return self.read_from(range.start, out),
            Rows::Picked(picked) => picked,
        };
        let (mut slots, mut window) = (out.iter_mut(), Vec::new());
        for run in picked.chunk_by(|a, b| a / WINDOW == b / WINDOW) {
            let len = (run[run.len() - 1] - run[0]) as usize + 1;
            window.resize(len, [T::default(); N]);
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
