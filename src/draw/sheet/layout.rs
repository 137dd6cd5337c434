//! Lays views out in rows and columns, at one scale.

use std::collections::BTreeMap;

use kurbo::{Insets, Rect, Size};

use super::{Projection, Sheet};
use crate::base::geom::Point;
use crate::base::geom::tolerance::EXACT_FIT;
use crate::base::order::sort_by_value;
use crate::draw::sheet::scale::{PIXELS_PER_METRE, standard};
use crate::scene::Side;

/// The least and the greatest room between two views, beside what each takes for itself.
const GAPS: [f64; 2] = [12.0, 45.0];
/// So many of the best ways to place the views so far are carried on to the next.
const MOST_WAYS: usize = 48;

/// A column and a row, counted from the front view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot([i32; 2]);

/// A view that is to be placed.
#[derive(Clone)]
pub(crate) struct Cell {
    /// In metres.
    pub size: Size,
    /// What it takes on each side, in millimetres.
    pub beside: Insets,
    /// With none, it goes wherever that leaves the views largest.
    pub slot: Option<Slot>,
}

/// In pixels to the metre.
#[derive(Clone, Copy)]
pub(crate) enum Scale {
    Given(f64),
    Standard,
    Largest,
}

pub(crate) struct Layout {
    /// Pixels to the metre.
    pub focal: f64,
    /// What each view fills.
    pub views: Vec<Rect>,
    /// How far round each its picture may reach, in pixels.
    pub bleed: f64,
}

/// A row or a column: its largest view, and the most that any takes before and after itself.
#[derive(Clone, Copy, Default)]
struct Band {
    size: f64,
    before: f64,
    after: f64,
}

/// Cells in their slots.
struct Grid {
    slots: Vec<Slot>,
    /// Columns, and rows.
    bands: [BTreeMap<i32, Band>; 2],
}

impl Cell {
    fn insets(&self, mm: f64) -> Insets {
        let Insets { x0, y0, x1, y1 } = self.beside;
        Insets::new(x0 * mm, y0 * mm, x1 * mm, y1 * mm)
    }
}

impl Slot {
    /// A pictorial view has none.
    pub fn of(side: Side, projection: Projection) -> Option<Self> {
        let sign = match projection {
            Projection::Third => 1,
            Projection::First => -1,
        };
        Some(Self(match side {
            Side::Front => [0, 0],
            Side::Right => [sign, 0],
            Side::Left => [-sign, 0],
            Side::Top => [0, -sign],
            Side::Bottom => [0, sign],
            Side::Back => [2, 0],
            Side::Iso => return None,
        }))
    }
}

impl Sheet {
    /// `None` if the views do not fit.
    pub fn lay_out(&self, cells: &[Cell], scale: Scale) -> Option<Layout> {
        let (mut best, obstacles) = (None::<Layout>, self.obstacles());
        let mut areas = Vec::from_iter(self.clear_areas().into_iter().map(|it| (it, true)));
        // Between its views, a grid may have room for what the clear areas keep off.
        areas.extend([(self.room(), true), (self.room(), false)]);
        for grid in grids(cells, self.room(), self.mm) {
            for &(area, is_spread) in &areas {
                let greatest = grid.greatest(area, GAPS[0] * self.mm);
                let focal = match scale {
                    Scale::Given(focal) => focal,
                    Scale::Standard => standard(greatest / PIXELS_PER_METRE) * PIXELS_PER_METRE,
                    Scale::Largest => greatest,
                };
                let least = best.as_ref().map_or(0.0, |it| it.focal * (1.0 + EXACT_FIT));
                if focal > least && focal.is_finite() && focal <= greatest * (1.0 + 2.0 * EXACT_FIT)
                {
                    let layout = grid.place(cells, area, focal, self.mm, is_spread);
                    let mut taken = (layout.views.iter().zip(cells))
                        .map(|(view, it)| *view + it.insets(self.mm));
                    let is_clear =
                        |view: Rect| obstacles.iter().all(|it| !it.inset(-1.0).overlaps(view));
                    if taken.all(is_clear) {
                        best = Some(layout);
                    }
                }
            }
        }
        best
    }

    /// For views that do not fit, about the middle of the page.
    pub fn overflow(&self, cells: &[Cell], focal: f64) -> Layout {
        grids(cells, self.room(), self.mm)[0].place(cells, self.room(), focal, self.mm, true)
    }
}

/// Ways to give the free cells a slot, first those that suit the room and leave few slots empty.
fn grids(cells: &[Cell], room: Rect, mm: f64) -> Vec<Grid> {
    let mut ways: Vec<Vec<Option<Slot>>> = vec![cells.iter().map(|cell| cell.slot).collect()];
    for free in (0..cells.len()).filter(|&index| cells[index].slot.is_none()) {
        for slots in std::mem::take(&mut ways) {
            // The rows or columns that there are, and one more after them.
            let [columns, rows] = [0, 1].map(|axis| {
                let mut used: Vec<i32> = slots.iter().flatten().map(|slot| slot.0[axis]).collect();
                used.sort_unstable();
                used.dedup();
                used.push(used.last().map_or(0, |last| last + 1));
                used
            });
            for column in columns {
                let all = rows.iter().map(|&row| Some(Slot([column, row])));
                for slot in all.filter(|slot| !slots.contains(slot)) {
                    ways.push([&slots[..free], &[slot], &slots[free + 1..]].concat());
                }
            }
        }
        sort_by_value(&mut ways, |slots| {
            let grid = Grid::new(cells, slots, mm);
            let slots = grid.bands[0].len() * grid.bands[1].len();
            -(grid.greatest(room, GAPS[0] * mm) / (slots as f64).powf(0.25))
        });
        ways.truncate(MOST_WAYS);
    }
    ways.iter()
        .map(|slots| Grid::new(cells, slots, mm))
        .collect()
}

impl Grid {
    fn new(cells: &[Cell], slots: &[Option<Slot>], mm: f64) -> Self {
        let mut bands: [BTreeMap<i32, Band>; 2] = Default::default();
        for (Cell { size, beside, .. }, slot) in cells.iter().zip(slots) {
            let Some(slot) = slot else { continue };
            let own = [
                (size.width, beside.x0, beside.x1),
                (size.height, beside.y0, beside.y1),
            ];
            for (axis, (size, before, after)) in own.into_iter().enumerate() {
                let band = bands[axis].entry(slot.0[axis]).or_default();
                band.size = band.size.max(size);
                band.before = band.before.max(before * mm);
                band.after = band.after.max(after * mm);
            }
        }
        Self {
            slots: slots.iter().flatten().copied().collect(),
            bands,
        }
    }

    /// Along an axis: the length of the views in metres, and of all else in pixels.
    fn length(&self, axis: usize, gap: f64) -> (f64, f64) {
        let add = |(size, rest), it: &Band| (size + it.size, rest + it.before + it.after + gap);
        self.bands[axis].values().fold((0.0, -gap), add)
    }

    fn greatest(&self, area: Rect, gap: f64) -> f64 {
        let [across, down] = [(0, area.width()), (1, area.height())].map(|(axis, room)| {
            let (size, rest) = self.length(axis, gap);
            (room - rest) / size
        });
        across.min(down)
    }

    /// Spread about the middle of the area, or else close together in its upper left.
    fn place(&self, cells: &[Cell], area: Rect, focal: f64, mm: f64, is_spread: bool) -> Layout {
        let [least, most] = GAPS.map(|gap| gap * mm);
        let ranges = [(0, area.x0, area.width()), (1, area.y0, area.height())];
        let [xs, ys] = ranges.map(|(axis, start, room)| {
            let ((size, rest), count) = (self.length(axis, 0.0), self.bands[axis].len() as f64);
            let spare = room - size * focal - rest;
            let (mut at, mut gap) = (start, least);
            if is_spread {
                gap = (spare / (count + 1.0)).clamp(least, most);
                at += (spare - gap * (count - 1.0)) / 2.0;
            }
            let middle = |(&index, band): (&i32, &Band)| {
                let middle = at + band.before + band.size * focal / 2.0;
                at += band.before + band.size * focal + band.after + gap;
                (index, middle)
            };
            BTreeMap::from_iter(self.bands[axis].iter().map(middle))
        });
        let view = |(cell, Slot([column, row])): (&Cell, &Slot)| {
            Rect::from_center_size(Point::new(xs[column], ys[row]), cell.size * focal)
        };
        Layout {
            focal,
            views: cells.iter().zip(&self.slots).map(view).collect(),
            bleed: least / 2.0,
        }
    }
}
