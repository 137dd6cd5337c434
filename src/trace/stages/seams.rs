//! What the surfaces on its two sides say of a line: whether it tells of the object or of its mesh.

use crate::geom::tolerance::HAIRLINE;
use crate::layer::{Layer, Layers};
use crate::trace::plan::{Plan, Seams};
use crate::view::Camera;
use crate::visibility::{Contact, LineSide, Stretch, ViewOrigin, World};

/// The cosine within which two faces are flush (1.5°), and within which a patch carries on from
/// the border of another (10°).
const FLUSH: [f64; 2] = [0.99966, 0.985];
/// In the page's units: a border may stand this far off the patch that it lies on.
const STEP: f64 = HAIRLINE / 4.0;
/// A contour is faint if it stands less than this, in the page's units, above a surface that is
/// itself within this cosine of turning away.
const FAINT: (f64, f64) = (1.5, 0.4);

const OUTLINES: Layers = Layers::of(&[Layer::Contour, Layer::Border, Layer::Intersection]);
const SIDES: [LineSide; 2] = [LineSide::Left, LineSide::Right];

pub(super) struct Surroundings<'a> {
    pub world: &'a World,
    pub camera: &'a Camera,
    pub plan: &'a Plan,
}

impl Surroundings<'_> {
    /// Whether the surface simply carries on across a stretch.
    pub fn is_seam(&self, stretch: &Stretch) -> bool {
        let (world, line) = (self.world, stretch.line);
        let [a, b] = stretch.beside.0.map(|beside| beside.face);
        let is_own = a != b && line.faces.contains(&a) && line.faces.contains(&b);
        if self.plan.seams == Seams::All
            || !line
                .kinds
                .meets(OUTLINES.with(Layer::Crease).with(Layer::Section))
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
                || is_border && is_one && self.height(stretch, side).is_some_and(|it| it.0 < STEP)
        };
        let eye = ViewOrigin::of_camera(self.camera);
        let cosine = || Some(world.normal(a, &eye)?.dot(world.normal(b, &eye)?));
        (is_one || self.plan.seams == Seams::None)
            && SIDES.into_iter().all(holds)
            && cosine().is_some_and(|cosine| cosine > FLUSH[usize::from(is_border && is_one)])
    }

    /// Nothing lies behind an edge that has a face on either side, unless they fail to meet.
    pub fn shows_through_crack(&self, stretch: &Stretch) -> bool {
        let is_behind = |side: LineSide| {
            let beside = &stretch.beside[side];
            let depth = beside.depths[0] + beside.depths[1];
            beside.contact == Contact::Apart && (!beside.face.is_some() || depth < 0.0)
        };
        self.plan.seams != Seams::All
            && !stretch.line.kinds.meets(OUTLINES)
            && SIDES.into_iter().any(is_behind)
    }

    /// Whether a contour is a mere ripple in a surface that is about to turn away.
    pub fn is_faint(&self, stretch: &Stretch) -> bool {
        let is_low = |side: LineSide| {
            stretch.beside[side].face.body == stretch.line.faces[0].body
                && self
                    .height(stretch, side)
                    .is_none_or(|it| it.0 < FAINT.0 && it.1 < FAINT.1)
        };
        let mut behind = SIDES
            .into_iter()
            .filter(|&it| stretch.beside[it].contact != Contact::Own);
        !self.plan.exact && !stretch.line.kinds.has(Layer::Crease) && behind.all(is_low)
    }

    /// How far a stretch lies off the plane of the face on one side, in the page's units, and the
    /// cosine at which that face is seen; nothing if it is seen edge-on.
    fn height(&self, stretch: &Stretch, side: LineSide) -> Option<(f64, f64)> {
        let (face, eye) = (
            stretch.beside[side].face,
            ViewOrigin::of_camera(self.camera),
        );
        let (normal, middle) = (
            self.world.normal(face, &eye)?,
            stretch.ends[0].midpoint(stretch.ends[1]),
        );
        let height = (middle - self.world.body(face).corners(face.index)[0]).dot(normal);
        Some((
            height.abs() / (self.camera.pixel_at(middle) * self.plan.unit),
            normal.dot(eye.from(middle).normalize()),
        ))
    }
}
