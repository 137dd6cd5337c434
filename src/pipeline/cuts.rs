//! Allows for the kerf in each view, and says where it does not fit.

use glam::DVec3;

use super::circles::circles;
use super::shots::{Shot, Storyboard};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::arcs::Circles;
use crate::base::geom::sides::Loops;
use crate::base::geom::tolerance::COINCIDENT;
use crate::base::geom::{Narrow, Point, Waste};
use crate::draw::marks::allow_for_kerf;
use crate::draw::style::{PX_PER_MM, Page};
use crate::reshape::Finish;
use crate::scene::{Camera, Scene};
use crate::trace::Tracing;

/// Moves the closed cuts of the tracings, and gives their sides. `scene` is whole.
pub(super) fn move_cuts(
    Storyboard { plan, page, .. }: &Storyboard,
    scene: &Scene,
    shots: &[Shot],
    tracings: &mut [Tracing],
    notes: &mut Vec<Diagnostic>,
) -> Result<Loops, Diagnostic> {
    let (mut loops, mut open) = (Loops::default(), 0);
    let Some(kerf) = plan.kerf.map(|it| it * page.density()) else {
        return Ok(loops);
    };
    let mut cuts = Vec::new();
    for (shot, tracing) in shots.iter().zip(tracings) {
        let camera = &shot.view.camera;
        // A sheet's pictures and details only show the part.
        if shots.len() > 1 && (!camera.is_square_on() || shot.panel.loupe.is_some()) {
            continue;
        }
        let known = (plan.finish == Finish::Rounded).then(|| circles(scene, camera));
        let known = Circles::new(known.unwrap_or_default());
        let moved = allow_for_kerf(tracing, kerf, &known, &mut loops);
        let moved =
            moved.map_err(|it| too_narrow(it, kerf, &place(it.at, page, scene, camera), page))?;
        cuts.extend(moved.cuts);
        open += moved.open;
    }
    // Only a DXF at true size has coordinates beyond its page.
    let sheet = page.size().to_rect();
    if !page.is_true_size() && cuts.iter().any(|&it| !sheet.contains_rect(it)) {
        return Err(diagnostic!(CutOff: Kerf " moves a cut off the page; give a larger " Size));
    }
    if open > 0 {
        notes.push(diagnostic!(NoEffect:
            Kerf " moves only closed cuts; outlines that are cut off or drawn in part stay where they are: {open}"
        ));
    } else if cuts.is_empty() {
        notes.push(diagnostic!(NoEffect:
            Kerf " moves nothing: no outline is drawn. It needs the silhouette layer, and glass needs " Solid
        ));
    }
    Ok(loops)
}

fn too_narrow(narrow: Narrow, kerf: f64, place: &str, page: &Page) -> Diagnostic {
    let what = match narrow.kind {
        Waste::Gap if narrow.width < COINCIDENT => {
            return diagnostic!(Unsuited:
                "two parts touch at {place}, which leaves no waste for " Kerf
                "; move them apart, or cut them as one with " Silhouette " scene"
            );
        }
        Waste::Gap => "the gap between two parts",
        Waste::Slot => "a slot",
        Waste::Hole => "a hole",
    };
    let [width, kerf] = [narrow.width, kerf].map(|px| length(px, page));
    diagnostic!(Unsuited: "{what} at {place} is {width} wide, narrower than " Kerf " {kerf}")
}

/// In the model's own numbers where two of those tell it, and as a DXF measures unless that is the same.
fn place(at: Point, page: &Page, scene: &Scene, camera: &Camera) -> String {
    let to_file = scene.file_to_world.inverse();
    let back = to_file.transform_vector3(camera.back).normalize();
    let own = to_file.transform_point3(camera.unproject(at, camera.depth(DVec3::ZERO)));
    let pixel = to_file.transform_vector3(camera.right).length() / camera.focal;
    let across = (0..3).filter(|&axis| back[axis].abs() < 0.5);
    let own =
        across.map(|axis| format!("{} = {}", ["x", "y", "z"][axis], number(own[axis], pixel)));
    let own = Vec::from_iter(own).join(", ");
    let from = |origin: Point, name: &str| {
        let [x, y] = [at.x - origin.x, origin.y - at.y].map(|px| length(px, page));
        format!("{x}, {y} from {name}")
    };
    let on_page = from((0.0, page.size().height).into(), "the page's bottom left");
    match (camera.is_square_on(), page.is_true_size()) {
        (true, true) => format!("{own} in the model"),
        (true, false) => format!("{own} in the model ({on_page})"),
        (false, true) => from(camera.project(DVec3::ZERO), "the model's origin"),
        (false, false) => on_page,
    }
}

fn length(px: f64, page: &Page) -> String {
    match page.is_measured() {
        true => number(px / page.density() / PX_PER_MM, 1.0 / PX_PER_MM) + "mm",
        false => number(px, 1.0) + "px",
    }
}

/// To about a hundredth of a pixel, which is so long in the number's unit.
fn number(value: f64, pixel: f64) -> String {
    let scale = 10f64.powf((2.0 - pixel.log10()).ceil().max(0.0));
    ((value * scale).round() / scale + 0.0).to_string()
}
