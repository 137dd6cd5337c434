//! How near two things must be to count as one, in the scene and on the page.

const EPSILON: f64 = f32::EPSILON as f64;

/// The share of an object's size that rounding is never allowed to stand for, however far out the
/// object lies: a fifth of a pixel if it fills the default page.
const COARSEST: f64 = 1.0 / 8192.0;

/// What rounding can do to numbers that reach `magnitude`. Files hold `f32`, so contact is never
/// exact, and a few roundings pass between the artist's intent and the file.
pub(crate) fn of(magnitude: f64) -> f64 {
    4.0 * EPSILON * magnitude
}

/// The tolerance of an object of this size, whose numbers reach `magnitude`.
pub(crate) fn of_object(size: f64, magnitude: f64) -> f64 {
    of(magnitude).min(COARSEST * size)
}

/// The share of a line that the tolerance between two objects can close as a gap.
pub(crate) const WIDEST_GAP: f64 = 0.01;

/// In radians: a camera's directions that are closer than this are parallel, as far as `f32` input
/// can tell.
pub(crate) const PARALLEL_AXES: f64 = 1e-6;

/// In degrees: a field of view this close to 0 or 180 leaves no precision in the picture.
pub(crate) const NARROWEST_FOV: f64 = 0.001;

/// In pixels: a page is a whole number of them, so thinner bars are rounding and not a letterbox.
pub(crate) const THINNEST_BARS: f64 = 1.0;

/// A share of its squared length: how far rounding can take a normal that was of unit length.
pub(crate) const UNIT_NORMAL: f32 = 8.0 * f32::EPSILON;

/// A share of the scale: a model's coordinates are `f32`, so an exact fit may miss by their rounding.
pub(crate) const EXACT_FIT: f64 = EPSILON;

/// A bound on the error of a dot product in `f32` whose terms add up to `magnitude`. Filters are
/// widened by it, so that they never lose what `f64` would find.
pub(crate) const FILTER_ERROR: f32 = 3.0 * f32::EPSILON;

/// The sine of the steepest angle at which a face can count as edge-on, however thin it is.
pub(crate) const STEEPEST_GRAZE: f64 = 0.01;

/// The cosine (18°) within which an edge-on face runs along a line, rather than across it.
pub(crate) const ALONG: f64 = 0.95;

/// Along a grazing ray, a tolerance stretches; but never to more than this many times itself.
pub(crate) const LONGEST_STRETCH: f64 = 1000.0;

/// The sine of the angle below which two faces in contact lie flush, and no line parts them.
pub(crate) const FLUSH: f64 = 1e-3;

/// The rim of a spot light or of a lamp's range is drawn with this many sides, which stray from it
/// by 0.02 px where it is 2,000 px across.
pub(crate) const RIM_SIDES: usize = 512;

/// The share of its distance from the light within which a point is on such a rim: well above the
/// rounding of `f64`, and far below anything seen.
pub(crate) const ON_RIM: f64 = 1e-9;

/// The share of a tolerance that is only the rounding of `f64`.
pub(crate) const SLIGHT: f64 = 1e-6;

/// How many tolerances behind a line a face can lie, at a grazing angle, and still be looked at
/// as one that may touch it.
pub(crate) const TOUCHING_DEPTH: f64 = 32.0;

/// A transform that flattens an object by more than this ratio has no inverse worth using.
pub(crate) const FLATTEST: f64 = 1e-7;

/// The share of its tolerance by which a line on the near or far plane lies inside it, clear of
/// rounding.
pub(crate) const CLIP_INSET: f64 = 1.0 / 16384.0;

/// Axes that differ by less than this share, in length or from square, leave angles as they are.
pub(crate) const EVEN_SCALE: f64 = 1e-5;

/// The cosine of the least angle that rounding cannot put between two faces in one plane.
pub(crate) const LEAST_BEND: f32 = 1.0 - 1e-6;

/// A segment whose N·L is this near a level runs along it, since the values are `f32`.
pub(crate) const ON_LEVEL: f64 = 1e-7;

/// The least cosine between a face's normal and a direction that puts it on one side, well clear of
/// rounding.
pub(crate) const LEAST_TURN: f32 = 0.02;

/// The error, in radians, of a direction worked out from `f32` corners.
pub(crate) const WAY_ERROR: f32 = 1e-6;

/// Normals closer than this cosine (about 2°) are one: exporters round the two sides of a seam apart.
pub(crate) const SAME_NORMAL: f32 = 0.9994;

// As meshes are rounded.

/// In pixels: how far a refined mesh may lie from the curved surface. The thinnest line covers that.
pub(crate) const OFF_ROUND: f32 = 0.25;

/// In pixels: faces this close touch, since no line could part them.
pub(crate) const TOUCHING: f32 = COINCIDENT as f32;

/// The share of a mesh's size by which its surface may move onto a fitted shape, where the file has
/// no normals. A facet that would have to move farther is too wide to be one.
pub(crate) const MOST_SAG: f64 = 0.003;

/// The sine of the angle within which two faces lie in one plane (about 0.1°), as quantised
/// positions leave them.
pub(crate) const COPLANAR: f32 = 0.002;

// As solids are cut.

/// The share of an object's size up to which a gap in the outline of its cut is closed.
pub(crate) const WIDEST_CRACK: f64 = 0.01;

/// The share of an outline's length that such gaps may make up. With more, it is a row of sheets.
pub(crate) const MOST_BRIDGED: f64 = 0.1;

/// The share of a cut's size within which two of its faces touch, and are hatched different ways.
pub(crate) const NEIGHBOURING: f64 = 1.0 / 256.0;

/// The sine of the angle within which a camera sees a cutting plane edge-on.
pub(crate) const EDGE_ON_PLANE: f64 = 1e-6;

// On the page, as lines are traced.

/// Lines nearer than this, in pixels, are one line: no pen or screen parts them.
pub(crate) const COINCIDENT: f64 = 0.05;

/// The sine of the widest angle at which two segments run along each other rather than cross.
pub(crate) const WIDEST_ANGLE: f32 = 0.03;

/// The same two for a tidied drawing, where the first is in the page's units: rims that were cut
/// into different facets lie so far apart, and still within the thinnest line.
pub(crate) const ONE_RIM: (f64, f32) = (0.3, 0.15);

/// In the page's units: a narrower crack is a seam, since any pen would fill it.
pub(crate) const HAIRLINE: f64 = 0.7;

/// A stroke shorter than this, in pixels, would only be a speck.
pub(crate) const SHORTEST_STROKE: f64 = 0.25;

/// How far simplifying may move a line, in pixels. Rounding to 0.01 px comes on top.
pub(crate) const MOST_MOVED: f64 = 0.03;

/// Pieces of boundary nearer than this, in pixels, are one. Between two of them is a slit.
pub(crate) const SAME_BOUNDARY: f64 = COINCIDENT / 2.0;

/// In pixels: a face that sticks out from behind a rim by less, at its middle, is not seen beside it.
/// Both rims may then bound a shape, and are still one at their ends.
pub(crate) const SLIVER: f64 = 0.3 * SAME_BOUNDARY;

/// A ring with less area than this, in square pixels, would only be a speck.
pub(crate) const LEAST_AREA: f64 = 0.02;

// On the page, as strokes are drawn.

/// Points nearer than this, in pixels, have no direction between them worth following.
pub(crate) const SAME_PLACE: f64 = 1e-6;

/// In pixels: a little over 0.05 mm, a gap that the finest pen fills anyway.
pub(crate) const PEN_GAP: f64 = 0.21;

/// In pixels: a smaller gain may be mere rounding, and moves could then go round in circles.
pub(crate) const LEAST_TRAVEL_GAIN: f64 = 0.01;

/// In pixels: how far the chords of a round cap or join may fall inside it unseen.
pub(crate) const CAP_SAG: f64 = 0.06;

/// In pixels: how far the pieces of a rounded corner may stray from its curve unseen.
pub(crate) const CORNER_SAG: f64 = 0.08;

/// Steps to the pixel: rings meet at points that round to the same one, which no eye can part.
pub(crate) const RING_GRID: f64 = 16.0;

/// An end this near the frame, in pixels, was cut by it. The line goes on unseen, so it is no end.
pub(crate) const ON_FRAME: f64 = 0.02;

/// In pixels: a shorter hatch line would only be a speck.
pub(crate) const SHORTEST_HATCH: f64 = 0.25;

/// In pixels: a narrower gap does not break a hatch line, since no eye would see it.
pub(crate) const NARROWEST_HATCH_GAP: f64 = 0.05;

/// In pixels: two lines of a motif that end this near are one, since no file can part them.
pub(crate) const MOTIF_JOINT: f64 = 0.005;

/// In linear sRGB: a colour this far outside the gamut is in it, since rounding to bytes hides that.
pub(crate) const GAMUT_SLACK: f32 = 1e-4;

// On the page, as curves are fitted.

/// In pixels: how far an arc may pass from the points of its stroke.
pub(crate) const OFF_ARC: f64 = 0.05;

/// In pixels: the same for a Bézier curve. Rounding to 0.01 px comes on top.
pub(crate) const OFF_CURVE: f64 = 0.09;

/// In radians: a stroke that turns by more (50°) has a corner, so the least hexagon stays one.
pub(crate) const COARSEST_STEP: f64 = 0.87;

// On the page, as cuts are moved by the kerf.

/// In pixels: a stroke and a ring that came from one boundary, each merged and simplified, lie this near.
pub(crate) const ON_OUTLINE: f64 = COINCIDENT + 2.0 * MOST_MOVED;

/// In pixels: how far the steps of a cut lie inside its arcs, which is the least that a file holds.
pub(crate) const CUT_SAG: f64 = 0.01;

/// In pixels: a quarter of a micrometre on paper, and above the rounding of a model's numbers.
pub(crate) const SAME_CUT: f64 = 1e-3;
