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
    /// That of its caps.
    pub area: f64,
    /// The objects whose caps touch its own, and so are hatched another way.
    pub neighbours: Vec<u32>,
}

impl Cut {
    /// The plane whose cap a triangle belongs to.
    pub fn cap(&self, triangle: u32) -> Option<usize> {
        self.caps.iter().position(|cap| cap.contains(&triangle))
    }
}
