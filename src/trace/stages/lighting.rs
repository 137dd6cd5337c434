//! Lit and shaded: what the camera sees beside each stretch goes back to the light.

use super::Illumination;
use super::refine::refine;
use crate::base::geom::{Span, Spans};
use crate::base::layer::Layer;
use crate::trace::edges::Field;
use crate::visibility::{
    Batches, Beside, Contact, Line, LineSide, Slicer, Stretch, ViewOrigin, Want, World,
};

/// Which sides of the stretches matter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LitSides {
    /// Those on which a face holds the line.
    Touching,
    Both,
}

/// Sets `lit` on each side where the light falls on what is seen there.
pub(crate) fn light_surfaces<'l>(
    lit: &Illumination,
    mut stretches: Batches<Stretch<'l>>,
    sides: LitSides,
) -> Batches<Stretch<'l>> {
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
        for span in slicer
            .exposed(&line, side, normal)?
            .iter()
            .filter_map(|span| span.overlap(possible))
        {
            spans.push(stretch.over(side, &lit.eye, span), 0.0);
        }
        Some(())
    };
    let slicer = || Slicer::new(&lit.bvh);
    refine(
        &mut stretches,
        slicer,
        |slicer, stretch, side, spans| _ = find(slicer, stretch, side, spans),
        |stretch, side| stretch.beside[side].lit = true,
    );
    stretches
}

/// Sets `reached` where the light falls on lines that have no face to show: loose and see-through ones.
pub(crate) fn light_lines<'l>(
    lit: &Illumination,
    mut stretches: Batches<Stretch<'l>>,
) -> Batches<Stretch<'l>> {
    let find = |slicer: &mut Slicer, stretch: &Stretch, side: LineSide, spans: &mut Spans| {
        if side == LineSide::Left && lit.world.is_faceless(stretch.line) {
            let line = Line {
                ends: stretch.ends,
                ..*stretch.line
            };
            let Some(part) = lit.in_beam(line.ends, side) else {
                return;
            };
            if let Some(reached) = slicer.survey(&line, part, Want::Cover, &mut Vec::new()) {
                reached.iter().for_each(|span| {
                    spans.push(Span::new(part.at(span.from), part.at(span.to)), 0.0)
                });
            }
        }
    };
    refine(
        &mut stretches,
        || Slicer::new(&lit.bvh),
        find,
        |stretch, _| stretch.reached = true,
    );
    stretches
}

/// Calls `raise` on each lit side where the field passes `level`.
pub(crate) fn grade(
    lit: &Illumination,
    field: &Field,
    level: f64,
    stretches: &mut Batches<Stretch>,
    raise: impl Fn(&mut Beside) + Sync,
) {
    let find = |(): &mut (), stretch: &Stretch, side: LineSide, spans: &mut Spans| {
        let beside = &stretch.beside[side];
        if beside.lit
            && let Some(span) = field.above(
                beside.face,
                &lit.eye,
                stretch.seen(side, &lit.eye),
                side,
                level,
            )
        {
            spans.push(stretch.over(side, &lit.eye, span), 0.0);
        }
    };
    refine(
        stretches,
        || (),
        find,
        |stretch, side| raise(&mut stretch.beside[side]),
    );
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
