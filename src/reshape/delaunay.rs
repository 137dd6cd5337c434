//! The constrained Delaunay triangulation that fills cut-outs, rounded plates and caps.

use spade::handles::{FaceHandle, InnerTag};
use spade::{CdtEdge, ConstrainedDelaunayTriangulation, Point2};

/// Each kind of vertex would compile a copy of it, so vertices carry no data.
pub(super) type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>>;
type Face<'d> = FaceHandle<'d, InnerTag, Point2<f64>, (), CdtEdge<()>, ()>;

/// The faces that the `next` lead to across no constraint, less those that were `reached` before.
pub(super) fn flood<'d>(mut next: Vec<Face<'d>>, reached: &mut [bool]) -> Vec<Face<'d>> {
    let mut region = Vec::new();
    while let Some(face) = next.pop() {
        if !std::mem::replace(&mut reached[face.index()], true) {
            let edges = face.adjacent_edges().into_iter();
            let open = edges.filter(|edge| !edge.is_constraint_edge());
            next.extend(open.filter_map(|edge| edge.rev().face().as_inner()));
            region.push(face);
        }
    }
    region
}
