//! How much a file may ask for. `docs/input.md` lists the same figures.

use std::sync::atomic::{AtomicU64, Ordering};

use super::error::{Result, refuse};
use crate::base::memory::Memory;

/// Of a file that is held in memory whole, or of an entry of an archive. A `.glb` cannot be longer.
pub const FILE_BYTES: u64 = 4 << 30;
/// All that is unpacked for one scene; 50 million unwelded triangles with normals take 4.2 GB.
pub const DECODED_BYTES: u64 = 16 << 30;
/// Triangles and line segments after instancing. So many take 8 GB to draw, if none is a copy.
pub const TRIANGLES: u64 = 60_000_000;
/// Meshes placed in the scene, with each GPU instance counted. Each in view takes 3.5 kB or more.
pub const OBJECTS: u64 = 1_000_000;
/// Elements of an accessor that has no buffer view, and so costs the file nothing to claim.
pub const UNBACKED_ELEMENTS: u64 = 1 << 24;
/// Of one image: a square of 11,585, which takes 512 MiB once it is decoded.
pub const TEXELS: u64 = 1 << 27;
/// Of one face in OBJ or PLY. Cutting it into triangles can take the square of that in time.
pub const POLYGON_CORNERS: u64 = 65_536;
/// No exporter nests its JSON or XML nearly this deep.
pub const NESTING: usize = 128;
/// An archive may unpack to so many bytes, or so many times its size. A mesh packs about ten times.
pub const UNPACKED: (u64, u64) = (128 << 20, 200);
/// The bytes of one tag or text of XML, which is all that is held of it at once.
pub const XML_PIECE: u64 = 64 << 20;
/// What is kept of a name in 3MF, where each use of an object has a copy of it.
pub const NAME_LETTERS: usize = 1000;

pub fn check(count: u64, limit: u64, what: &str) -> Result<()> {
    if count > limit {
        refuse!("it has {count} {what}, and the limit is {limit}");
    }
    Ok(())
}

/// A trial, since an allocation that fails in earnest ends the process.
fn is_granted(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|it| trial.try_reserve_exact(it).is_ok());
    std::hint::black_box(&trial);
    is_granted
}

/// Counts the bytes that are unpacked for one scene.
#[derive(Default)]
pub struct Budget(AtomicU64);

impl Budget {
    /// Call before making room for `count` items of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        // Smaller needs are not worth asking the system about.
        const LARGE: u64 = 64 << 20;
        let bytes = (count as u64).saturating_mul(size as u64);
        if bytes > DECODED_BYTES
            || self.0.fetch_add(bytes, Ordering::Relaxed) + bytes > DECODED_BYTES
        {
            let gib = DECODED_BYTES >> 30;
            refuse!("it unpacks to more than the limit of {gib} GiB");
        }
        let is_short = |it: Memory| bytes > it.left.min(it.addressable);
        if bytes > LARGE && (Memory::now().is_some_and(is_short) || !is_granted(bytes)) {
            let mib = bytes >> 20;
            refuse!("there is not enough memory to unpack {mib} MiB of it");
        }
        Ok(())
    }

    /// Zeroed pages cost nothing until they are written, which then happens on every core.
    pub fn zeroed<T: Clone + Default, const N: usize>(&self, count: usize) -> Result<Vec<[T; N]>> {
        self.spend(count, size_of::<[T; N]>())?;
        Ok(vec![std::array::from_fn(|_| T::default()); count])
    }
}
