//! Lit and shaded: what the camera sees beside each stretch goes back to the light.

use super::light_buffer::as_line;
use super::refine::refine;
use super::{Illumination, Sighting};
use crate::base::geom::{Span, Spans};
use crate::base::layer::Layer;
use crate::trace::edges::Field;
use crate::trace::needs::LitSides;
use crate::visibility::{
    Batches, Beside, Contact, Line, LineSide, Slicer, Stretch, ViewOrigin, Want, World,
};

impl Sighting<'_> {
    /// With the visible stretches cut where the light ends, and told where it falls.
    pub fn lit_by(mut self, lit: &Illumination, sides: LitSides) -> Self {
        light_surfaces(lit, &mut self.visible, sides);
        light_lines(lit, &mut self.visible);
        self
    }
}

/// Sets `lit` on each side where the light falls on what is seen there.
pub(crate) fn light_surfaces(
    lit: &Illumination,
    stretches: &mut Batches<Stretch>,
    sides: LitSides,
) {
    let find = |slicer: &mut Slicer, stretch: &Stretch, side: LineSide, spans: &mut Spans| {
        let beside = &stretch.beside[side];
        let matters = sides == LitSides::Both
            || beside.contact != Contact::Apart && !stretch.line.kinds.has(Layer::Shadow);
        if !beside.face.is_some() || !matters {
            return None;
        }
        // With the eye and the light on one side of the face, they agree on left and right.
        let normal = lit.world.lit_normal(beside.face, &lit.eye, &lit.light)?;
        let line = on_surface(lit.world, &lit.eye, stretch, side);
        let possible = lit
            .falls_on(beside.face, line.ends, side)?
            .overlap(lit.in_beam(line.ends, side)?)?;
        let exposed = slicer.exposed(&line, side, normal)?;
        for span in exposed.iter().filter_map(|span| span.overlap(possible)) {
            spans.push(stretch.over(side, &lit.eye, span), 0.0);
        }
        Some(())
    };
    refine(stretches, &lit.bvh, find, |stretch, side| {
        stretch.beside[side].lit = true
    });
}

/// Sets `reached` where the light falls on lines that have no face to show: loose and see-through ones.
fn light_lines(lit: &Illumination, stretches: &mut Batches<Stretch>) {
    let find = |slicer: &mut Slicer, stretch: &Stretch, side: LineSide, spans: &mut Spans| {
        if side == LineSide::Left && lit.world.is_faceless(stretch.line) {
            let (line, part) = (as_line(stretch), lit.in_beam(stretch.ends, side)?);
            for span in slicer
                .survey(&line, part, Want::Cover, &mut Vec::new())?
                .iter()
            {
                spans.push(Span::new(part.at(span.from), part.at(span.to)), 0.0);
            }
        }
        Some(())
    };
    refine(stretches, &lit.bvh, find, |it, _| it.reached = true);
}

/// Calls `raise` on each lit side where the field passes `level`.
pub(crate) fn grade(
    lit: &Illumination,
    field: &Field,
    level: f64,
    stretches: &mut Batches<Stretch>,
    raise: impl Fn(&mut Beside) + Sync,
) {
    let find = |_: &mut Slicer, stretch: &Stretch, side: LineSide, spans: &mut Spans| {
        let face = Some(&stretch.beside[side]).filter(|it| it.lit)?.face;
        let span = field.above(face, &lit.eye, stretch.seen(side, &lit.eye), side, level)?;
        spans.push(stretch.over(side, &lit.eye, span), 0.0);
        Some(())
    };
    let mark = |stretch: &mut Stretch, side| raise(&mut stretch.beside[side]);
    refine(stretches, &lit.bvh, find, mark);
}

/// What a viewpoint sees on one side of a stretch, as a line on that face.
pub(super) fn on_surface(
    world: &World,
    eye: &ViewOrigin,
    stretch: &Stretch,
    side: LineSide,
) -> Line {
    let (face, line) = (stretch.beside[side].face, stretch.line);
    // A shadow on a wide floor is as sure as its caster, and far surer than the floor's own edges.
    let doubt = match line.faces.iter().all(|own| own.body == face.body) {
        true => line.tolerance.into(),
        false => world.contact(line),
    };
    world.line_on(face, stretch.seen(side, eye), doubt, line.kinds)
}
