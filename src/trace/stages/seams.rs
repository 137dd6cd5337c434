//! What the surfaces on its two sides say of a line: whether it tells of the object or of its mesh.

use super::Observer;
use crate::base::geom::tolerance::HAIRLINE;
use crate::base::layer::Layer;
use crate::trace::boundary::ENDS_SURFACE;
use crate::trace::brief::{Brief, Seams};
use crate::visibility::{Contact, LineSide, Stretch};

/// The cosine within which two faces are flush (1.5°), and within which a patch carries on from
/// the border of another (10°).
const FLUSH: [f64; 2] = [0.99966, 0.985];
/// In the page's units: a border may stand this far off the patch that it lies on.
const STEP: f64 = HAIRLINE / 4.0;
/// A contour is faint if it stands less than this, in the page's units, above its own surface.
const FAINT: f64 = 1.5;
/// A rough face tilts by this much, so the same share of the depth that is hidden is allowed for, up
/// to this depth.
const ROUGH: (f64, f64) = (0.3, 25.0);

impl Observer<'_> {
    /// Whether the surface simply carries on across a stretch.
    pub fn is_seam(&self, stretch: &Stretch, brief: &Brief) -> bool {
        let (world, line) = (self.world, stretch.line);
        let [a, b] = stretch.beside.0.map(|beside| beside.face);
        // An edge between just two faces is a line for a reason of its own, however slight.
        let is_own =
            a != b && line.faces.contains(&a) && line.faces.contains(&b) && a.is_some() && {
                let links = &world.body(a).surface.links[a.index as usize];
                !(0..3).any(|side| links.is_many(side))
            };
        if brief.seams == Seams::All
            || !line
                .kinds
                .meets(ENDS_SURFACE.with(Layer::Crease).with(Layer::Section))
            || is_own && !line.kinds.has(Layer::Intersection)
            || world.object(a).is_none()
            || world.object(b).is_none()
            || world.is_faceless(line)
        {
            return false;
        }
        let is_one = a.body == b.body && world.material(a) == world.material(b);
        let is_border = line.kinds.has(Layer::Border);
        let holds = |side: LineSide| {
            stretch.beside[side].contact != Contact::Apart
                || is_border
                    && is_one
                    && self
                        .height(stretch, side, brief.unit)
                        .is_some_and(|it| it < STEP)
        };
        let cosine = || Some(world.normal(a, &self.eye)?.dot(world.normal(b, &self.eye)?));
        (is_one || brief.seams == Seams::None)
            && LineSide::BOTH.into_iter().all(holds)
            && cosine().is_some_and(|cosine| cosine > FLUSH[usize::from(is_border && is_one)])
    }

    /// Whether a contour is a mere ripple in its surface.
    pub fn is_faint(&self, stretch: &Stretch, brief: &Brief) -> bool {
        let is_low = |side: LineSide| {
            let from = stretch.ends[0];
            let depth = from.distance(stretch.seen(side, &self.eye)[0])
                / (self.camera.pixel_at(from) * brief.unit);
            stretch.beside[side].face.body == stretch.line.faces[0].body
                && depth < 3.0 * ROUGH.1
                && (self.height(stretch, side, brief.unit))
                    .is_none_or(|it| it < FAINT + ROUGH.0 * depth.min(ROUGH.1))
        };
        let is_own = |side| stretch.beside[side].contact == Contact::Own;
        !brief.exact
            && !stretch.line.kinds.has(Layer::Crease)
            && LineSide::BOTH
                .into_iter()
                .all(|side| is_own(side) || is_low(side))
    }

    /// How far a stretch lies off the plane of the face on one side, in the page's units; nothing
    /// if that is seen edge-on.
    fn height(&self, stretch: &Stretch, side: LineSide, unit: f64) -> Option<f64> {
        let (face, [a, b]) = (stretch.beside[side].face, stretch.ends);
        let (middle, normal) = (a.midpoint(b), self.world.normal(face, &self.eye)?);
        let height = (middle - self.world.body(face).corners(face.index)[0]).dot(normal);
        Some(height.abs() / (self.camera.pixel_at(middle) * unit))
    }
}
