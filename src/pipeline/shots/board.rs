//! What every frame of a drawing shares: the page, the cut, and the place of each view.

use glam::DVec3;
use kurbo::{Circle, Rect};

use crate::base::diagnostic::Diagnostic;
use crate::draw::sheet::{Sheet, Sizes, reach};
use crate::draw::style::Page;
use crate::pipeline::plan::Plan;
use crate::pipeline::rig::{Progress, Rig};
use crate::reshape::{CuttingPlane, Section, Zooms};
use crate::scene::{Scene, View};

pub(in crate::pipeline) struct Storyboard {
    pub plan: Plan,
    pub page: Page,
    pub sheet: Sheet,
    pub sections: Vec<Section>,
    /// Those of a sheet of views. A lone view takes them from each frame.
    pub sizes: Option<Sizes>,
    pub zooms: Zooms,
    /// A model may leave the frames of a sequence for a while, but a still has to show it.
    pub is_still: bool,
    /// One or more.
    panels: Vec<Panel>,
}

/// One view on the page.
pub(in crate::pipeline) struct Panel {
    /// The drawing's, less what this view does without.
    pub plan: Plan,
    pub rig: Rig,
    /// Nothing of it is drawn outside this.
    pub frame: Rect,
    /// Which section it shows, if there is that one.
    pub cut: Option<usize>,
    pub loupe: Option<Loupe>,
    pub beside: Beside,
}

/// Makes a detail of a view.
#[derive(Clone, Copy)]
pub(in crate::pipeline) struct Loupe {
    /// A ball in the world, and the circle that it fills on the page.
    pub centre: DVec3,
    pub radius: f64,
    pub rim: Circle,
}

/// What a sheet draws beside a view.
#[derive(Default)]
pub(in crate::pipeline) struct Beside {
    /// The part of the page that the model fills.
    pub view: Rect,
    /// The axes along which it gives the size.
    pub sizes: Vec<usize>,
    /// What other views show of it, each after its letter: planes, and the centre and radius of a detail.
    pub sections: Vec<(char, Vec<CuttingPlane>)>,
    pub details: Vec<(char, DVec3, f64)>,
    pub has_balloons: bool,
    pub caption: Option<String>,
}

/// A panel in one frame.
pub(in crate::pipeline) struct Shot<'b> {
    pub panel: &'b Panel,
    pub view: View,
}

impl Storyboard {
    pub(super) fn new(
        plan: Plan,
        first: &Scene,
        page: Page,
        sections: Vec<Section>,
        panels: Vec<Panel>,
    ) -> Self {
        Self {
            sheet: plan.sheet(first, page),
            plan,
            page,
            sections,
            sizes: None,
            zooms: Zooms::default(),
            is_still: true,
            panels,
        }
    }

    pub fn shots(&self, scene: &Scene, progress: Progress) -> Result<Vec<Shot<'_>>, Diagnostic> {
        let shot = |panel: &Panel| {
            let mut view = panel.rig.view(scene, progress)?;
            if let (
                Some(Loupe {
                    centre,
                    radius,
                    rim,
                }),
                camera,
            ) = (panel.loupe, &mut view.camera)
            {
                camera.eye += (centre - camera.eye).reject_from_normalized(camera.back);
                (camera.centre, camera.focal, camera.frame) =
                    (rim.center, rim.radius / radius, panel.frame);
            }
            view.camera.frame = view.camera.frame.intersect(panel.frame);
            Ok(view)
        };
        let panels = self.panels.iter();
        (panels.map(|panel| shot(panel).map(|view| Shot { panel, view }))).collect()
    }
}

impl Beside {
    /// What its marks take, before any size.
    pub fn marked(&self) -> f64 {
        if self.sections.is_empty() {
            0.0
        } else {
            reach::CUTTING_PLANE
        }
    }
}
