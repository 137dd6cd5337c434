//! Buffer views, with meshopt compression undone.

use std::sync::OnceLock;

use super::bytes::Bytes;
use super::error::{Result, about, item, refuse};
use super::limits::Budget;
use super::meshopt;
use super::schema::{Document, Meshopt};
use super::values::Whole;

/// Reads a model's binary data. What it unpacks lives as long as it does, which is for one scene.
pub struct Data<'m> {
    pub document: &'m Document,
    pub budget: Budget,
    buffers: &'m [Result<Bytes>],
    unpacked: Vec<OnceLock<Result<Bytes>>>,
}

impl<'m> Data<'m> {
    pub fn new(document: &'m Document, buffers: &'m [Result<Bytes>]) -> Self {
        Self {
            document,
            budget: Budget::default(),
            buffers,
            unpacked: vec![OnceLock::new(); document.buffer_views.len()],
        }
    }

    pub fn view(&self, index: usize) -> Result<Bytes> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let range = |Whole(buffer), Whole(start), Whole(len)| {
            let bytes = item(self.buffers, buffer, "buffer")?.clone()?;
            match bytes.part(start, len) {
                Some(part) => Ok(part),
                None => refuse!("buffer view {index} runs past the end of buffer {buffer}"),
            }
        };
        let Some(packed) = view.meshopt() else {
            return range(view.buffer, view.byte_offset, view.byte_length);
        };
        let unpack = || {
            let source = range(packed.buffer, packed.byte_offset, packed.byte_length)?;
            self.unpack(packed, &source)
                .map_err(about("buffer view", index))
        };
        self.unpacked[index].get_or_init(unpack).clone()
    }

    fn unpack(&self, packed: &Meshopt, source: &Bytes) -> Result<Bytes> {
        // It is held twice for a moment.
        (self.budget).spend(packed.count.0.saturating_mul(2), packed.byte_stride.0)?;
        meshopt::unpack(packed, &source.to_vec()?).map(Bytes::in_memory)
    }
}
