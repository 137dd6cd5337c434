//! Sizes that are unlikely for a thing that is drafted, and so put its file's unit in doubt.

use glam::DVec3;

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::Scene;

/// In metres. Millimetres that are read as metres make a part longer than the second, and metres or
/// inches that are read as millimetres make it shorter than the first.
const LIKELY: (f64, f64) = (0.005, 10.0);

pub(crate) fn doubt_unit(scene: &Scene) -> Option<Diagnostic> {
    let scene = Some(scene).filter(|it| it.is_unit_assumed)?;
    let ranges = DVec3::AXES.into_iter().filter_map(|axis| scene.range(axis));
    let longest = ranges.map(|[from, to]| to - from).reduce(f64::max)?;
    let (unit, length) = match scene.file_to_world.x_axis.x < 1.0 {
        true if longest < LIKELY.0 => ("millimetres", format!("{:.3} mm", longest * 1000.0)),
        true if longest > LIKELY.1 => ("millimetres", format!("{longest:.1} m")),
        false if longest > LIKELY.1 => ("metres", format!("{longest:.1} m")),
        _ => return None,
    };
    Some(diagnostic!(Substituted:
        "the file was taken to be in {unit}, so the model is {length} long; if it is not, give " Units
    ))
}
