//! The order of a cutter: a part drops once its outline is cut, so what lies inside that goes first.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use super::drawing::{Drawing, DrawnLayer};
use super::mark::Mark;
use super::order::{toured, turn_loops};
use crate::base::geom::sides::Loops;
use crate::base::geom::{Point, nesting};
use crate::base::order::sort_by_key;
use crate::base::parallel;

/// Marks of one layer that are cut one after another.
pub(crate) struct Pass<'d> {
    /// Its index in the drawing.
    pub layer: usize,
    pub marks: Vec<Cow<'d, Mark>>,
}

impl Drawing {
    /// With any, it is a cutter's file in every format, and so is ordered as a plotter's has been.
    pub(crate) fn set_cuts(&mut self, cuts: Loops) {
        let (grouped, needs_order) = (self.grouped, !self.plotted && !cuts.is_empty());
        self.cuts = cuts;
        parallel::each(
            self.layers
                .iter_mut()
                .filter(|it| needs_order && has_loops(it)),
            |drawn| {
                drawn.marks = inside_first(std::mem::take(&mut drawn.marks), grouped, &toured);
            },
        );
    }

    /// For a format in which layers may take turns. A layer of areas has one pass, with no marks.
    pub(crate) fn passes(&self) -> Vec<Pass<'_>> {
        let ordered = parallel::map(&self.layers, |drawn| {
            if self.plotted || !self.cuts.is_empty() || !has_loops(drawn) {
                return Vec::from_iter(drawn.marks.iter().map(Cow::Borrowed));
            }
            let marks = inside_first(drawn.marks.clone(), false, &toured);
            marks.into_iter().map(Cow::Owned).collect()
        });
        let mut all = Vec::new();
        for (layer, marks) in ordered.into_iter().enumerate() {
            all.extend(marks.is_empty().then_some((layer, None)));
            all.extend(marks.into_iter().map(|mark| (layer, Some(mark))));
        }
        let lines = all
            .iter()
            .map(|it| it.1.as_deref().map_or((&[][..], false), line));
        let turns = turns(&Vec::from_iter(lines));
        let mut passes = Vec::<Pass>::new();
        for (layer, mark) in in_turn(all, turns) {
            match passes.last_mut() {
                Some(pass) if pass.layer == layer => pass.marks.extend(mark),
                _ => passes.push(Pass {
                    layer,
                    marks: Vec::from_iter(mark),
                }),
            }
        }
        passes
    }
}

/// Has `tour` order the marks that hold no others, and puts each outline after the last that it holds.
/// The pen has to cross it then anyway. If they are `grouped`, each object's marks stay together.
pub(super) fn inside_first(
    marks: Vec<Mark>,
    grouped: bool,
    tour: &dyn Fn(Vec<Mark>) -> Vec<Mark>,
) -> Vec<Mark> {
    let group = |it: &Mark| it.object.filter(|_| grouped);
    let (mut holds, mut depths) = (vec![false; marks.len()], vec![0; marks.len()]);
    nesting(&lines(&marks), |own, inside| {
        holds[own] = !inside.is_empty();
        inside.iter().for_each(|&it| depths[it] += 1);
    });
    let mut outermost = HashMap::new();
    for (mark, &depth) in marks.iter().zip(&depths) {
        let least = outermost.entry(group(mark)).or_insert(depth);
        *least = depth.min(*least);
    }
    let (mut outlines, mut rest) = (Vec::new(), Vec::new());
    for (mark, holds) in marks.into_iter().zip(holds) {
        if holds { &mut outlines } else { &mut rest }.push(mark);
    }
    let is_nested = !outlines.is_empty();
    outlines.extend(tour(rest));
    let turns = turns(&lines(&outlines));
    let mut marks = in_turn(outlines, turns);
    if grouped {
        sort_by_key(&mut marks, |it| (Reverse(outermost[&group(it)]), group(it)));
    }
    if is_nested {
        turn_loops(&mut marks);
    }
    marks
}

fn has_loops(drawn: &DrawnLayer) -> bool {
    drawn.marks.iter().any(|it| it.closed)
}

fn line(mark: &Mark) -> (&[Point], bool) {
    (&mark.points, mark.closed)
}

fn lines(marks: &[Mark]) -> Vec<(&[Point], bool)> {
    marks.iter().map(line).collect()
}

/// Keys that keep lines in their order, but for a loop that has to wait for what it holds.
fn turns(lines: &[(&[Point], bool)]) -> Vec<(usize, usize)> {
    let mut turns = Vec::from_iter((0..lines.len()).map(|k| (k, 0)));
    nesting(lines, |own, inside| {
        let after = inside.iter().map(|&it| (turns[it].0, turns[it].1 + 1));
        turns[own] = after.fold(turns[own], Ord::max);
    });
    turns
}

fn in_turn<T>(items: Vec<T>, turns: Vec<(usize, usize)>) -> Vec<T> {
    let mut items = Vec::from_iter(turns.into_iter().zip(items));
    sort_by_key(&mut items, |it| it.0);
    items.into_iter().map(|it| it.1).collect()
}
