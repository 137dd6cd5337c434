//! What a section leaves on a mesh.

use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Cut {
    /// For each of the section's planes, the triangles that close the solids in it. They come last
    /// in the mesh, and an open surface has none.
    pub caps: Vec<Range<u32>>,
    /// For each position, a bit for each plane that it lies on.
    pub planes: Vec<u8>,
    /// Twice the caps' area over their perimeter, in the world. For a strip, that is its width.
    pub thickness: f64,
    /// Which of the [`WAYS`](Self::WAYS) to hatch it has. Parts that touch differ in this.
    pub way: u8,
}

impl Cut {
    /// In degrees from the style's direction, the best first. Any two lie 30° apart or more.
    pub const WAYS: [f64; 6] = [0.0, 90.0, 30.0, 120.0, 60.0, 150.0];

    /// The plane whose cap a triangle belongs to.
    pub fn cap(&self, triangle: u32) -> Option<usize> {
        self.caps.iter().position(|cap| cap.contains(&triangle))
    }
}
