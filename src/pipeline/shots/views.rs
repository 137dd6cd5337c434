//! Lays out several views of a scene on one sheet.

use kurbo::{Circle, Size};

use super::aspects::{Aspect, aspects};
use super::board::{Beside, Loupe, Panel, Storyboard};
use super::details::Detail;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::layer::Layer;
use crate::draw::sheet::scale::{PIXELS_PER_METRE, standard, too_large, with_slack, worded};
use crate::draw::sheet::{Cell, Layout, Scale, Sheet, Sizes};
use crate::pipeline::plan::Plan;
use crate::pipeline::rig::{Progress, RigOptions, Survey, why_unseen};
use crate::pipeline::timeline::Timeline;
use crate::reshape::Section;
use crate::scene::Scene;

/// A detail is at least the first so many times as large as its view, and grows while it is within this share of the page.
const ENLARGED: (f64, f64) = (2.0, 0.3);
/// Between two standard scales: that from 2:1 to 5:1.
const WIDEST_STEP: f64 = 2.5;
/// Of the room that ordinates could use, the shares that they are offered in turn.
const ORDINATE_SHARES: [f64; 6] = [1.0, 0.8, 0.6, 0.45, 0.3, 0.15];

/// Also says whether the views are cut off.
fn lay_out(
    sheet: &Sheet,
    cells: &[Cell],
    asked: &RigOptions,
) -> Result<(Layout, bool), Diagnostic> {
    let given = asked.scale.map(|scale| scale * PIXELS_PER_METRE);
    let fitted = if asked.standard_scale {
        Scale::Standard
    } else {
        Scale::Largest
    };
    if let Some(layout) = sheet.lay_out(cells, given.map_or(fitted, Scale::Given)) {
        return Ok((layout, false));
    }
    let is_empty = cells.iter().all(|cell| cell.size == Size::ZERO);
    if is_empty || given.is_some() && asked.crop {
        let layout = sheet.overflow(cells, given.unwrap_or(PIXELS_PER_METRE));
        return Ok((layout, true));
    }
    Err(match given.and_then(|_| sheet.lay_out(cells, fitted)) {
        Some(fitting) => too_large(&worded(fitting.focal / PIXELS_PER_METRE)),
        None => diagnostic!(Unsuited: "the page has no room for these views; give a larger " Size),
    })
}

/// The layout, whether it is cut off, and how many times as large each view is as its scale says.
fn arrange(
    sheet: &Sheet,
    aspects: &[Aspect],
    mut cells: Vec<Cell>,
    asked: &RigOptions,
) -> Result<(Layout, bool, Vec<f64>), Diagnostic> {
    let is_standard = asked.standard_scale || asked.scale.is_some();
    let enlarge = |cells: &mut [Cell], index: usize, by: f64| {
        let Some(detail) = &aspects[index].detail else {
            return 1.0;
        };
        cells[index].size = Size::new(2.0, 2.0) * detail.radius * by;
        by
    };
    let first = if is_standard { WIDEST_STEP } else { ENLARGED.0 };
    let next = |focal: f64, by: f64| match is_standard {
        true => standard(WIDEST_STEP * by * focal / PIXELS_PER_METRE) * PIXELS_PER_METRE / focal,
        false => standard(WIDEST_STEP * by),
    };
    let least = asked
        .scale
        .map_or(first, |it| next(it * PIXELS_PER_METRE, 1.0));
    let mut times = Vec::from_iter((0..cells.len()).map(|k| enlarge(&mut cells, k, least)));
    let (mut layout, is_cropped) = lay_out(sheet, &cells, asked)?;
    // Ordinates get what room they can without a step down in scale.
    let scale = if is_standard {
        Scale::Given(layout.focal)
    } else {
        Scale::Largest
    };
    let roomier = |share: f64| {
        let cell = |(cell, it): (&Cell, &Aspect)| Cell {
            beside: it.beside(share),
            ..*cell
        };
        let cells = Vec::from_iter(cells.iter().zip(aspects).map(cell));
        Some((sheet.lay_out(&cells, scale)?, cells))
    };
    if aspects.iter().any(|it| it.has_holes)
        && let Some(found) = ORDINATE_SHARES.into_iter().find_map(roomier)
    {
        (layout, cells) = found;
    }
    let (focal, most) = (layout.focal, ENLARGED.1 * sheet.border.size().min_side());
    for index in (0..cells.len()).filter(|&k| aspects[k].detail.is_some() && !is_cropped) {
        let mut by = next(focal, 1.0);
        loop {
            let mut tried = cells.clone();
            enlarge(&mut tried, index, by);
            let is_wanted = by <= times[index] || tried[index].size.width * focal <= most;
            let Some(found) = is_wanted
                .then(|| sheet.lay_out(&tried, Scale::Given(focal)))
                .flatten()
            else {
                break;
            };
            (layout, cells, times[index], by) = (found, tried, by, next(focal, by));
        }
    }
    Ok((layout, is_cropped, times))
}

pub(super) fn storyboard(plan: Plan, timeline: &Timeline) -> Result<Storyboard, Diagnostic> {
    let (scene, mut page) = (&timeline.first.scene, plan.page(None)?);
    let section = Section::new(&plan.section, scene, &timeline.assembled.scene, |_| false)?;
    let sections = section.map_or(Vec::new(), |it| it.parted(plan.sheet.separate_sections));
    let sizes = plan.is_sized().then(|| Sizes::of(scene)).flatten();
    let details = plan.sheet.details.iter().map(|&it| Detail::new(scene, it));
    let aspects = aspects(
        &plan,
        scene,
        &sections,
        details.collect::<Result<_, _>>()?,
        sizes.is_some(),
    );
    let boxed = sizes.as_ref().map(|sizes| sizes.boxed(scene));
    let framed = |it: &Aspect| -> &Scene {
        boxed
            .as_ref()
            .filter(|_| !it.beside.sizes.is_empty())
            .unwrap_or(scene)
    };
    let cells: Vec<Cell> = aspects.iter().map(|it| it.cell(framed(it))).collect();
    let mut sheet = plan.sheet(scene, page);
    let (mut layout, is_cropped, mut times) = arrange(&sheet, &aspects, cells.clone(), &plan.rig)?;
    if let Some(scale) = plan.true_scale {
        page = page.at_true_size(layout.focal / (scale * PIXELS_PER_METRE));
        sheet = plan.sheet(scene, page);
        (layout, _, times) = arrange(&sheet, &aspects, cells, &plan.rig)?;
    }

    let (count, mut panels) = (
        aspects.iter().filter(|it| it.detail.is_none()).count(),
        Vec::new(),
    );
    for ((aspect, &view), times) in aspects.into_iter().zip(&layout.views).zip(times) {
        let own = aspect.plan(&plan, count, layout.focal);
        let mut survey = Survey::new(own.rig.clone(), vec![view.inset(layout.bleed)]);
        survey.add(scene, framed(&aspect), Progress::default())?;
        let rig = survey.finish()?;
        let border = match is_cropped {
            true => sheet.border,
            false => sheet.border.union(with_slack(view, 1.0)),
        };
        let loupe = aspect
            .detail
            .as_ref()
            .map(|&Detail { centre, radius, .. }| Loupe {
                centre,
                radius,
                rim: Circle::new(view.center(), view.width() / 2.0),
            });
        let caption = |letter: char| match (loupe, page.is_measured()) {
            (None, _) => format!("{letter}-{letter}"),
            (_, true) => format!(
                "{letter} ({})",
                worded(times * layout.focal / page.density() / PIXELS_PER_METRE)
            ),
            (_, false) => format!("{letter} (×{times})"),
        };
        panels.push(Panel {
            plan: own,
            frame: rig.frame.intersect(border),
            rig,
            cut: aspect.cut,
            loupe,
            beside: Beside {
                view,
                caption: aspect
                    .letter
                    .filter(|_| plan.layers.has(Layer::CuttingPlane))
                    .map(caption),
                ..aspect.beside
            },
        });
    }
    panels.retain(|panel| panel.frame.size().min_side() >= 1.0);
    let mut board = Storyboard::new(plan, scene, page, sections, panels);
    board.sizes = sizes;
    let shots = board.shots(scene, Progress::default())?;
    let mut views = shots.iter().filter(|it| it.panel.loupe.is_none());
    if views.all(|shot| why_unseen(scene, &shot.view.camera).is_some()) {
        return Err(diagnostic!(Blank: "the page is blank: no view has any of the model"));
    }
    Ok(board)
}
