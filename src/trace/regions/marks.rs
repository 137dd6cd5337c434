//! Lit and shaded, for lines that were found on the page and have no face to ask.

use super::Regions;
use crate::base::stroke::{Station, Stroke};

/// In the page's units: how finely a line is followed, and the shortest part that it is cut into.
const STEP: f64 = 0.25;
const SHORTEST: f64 = 1.5;

impl Regions<'_> {
    /// Cuts strokes at the edge of `shade`, and keeps the parts that the lighting asks for.
    pub fn by_light(&self, strokes: Vec<Stroke>) -> Vec<Stroke> {
        let (brief, step) = (self.brief, STEP * self.brief.unit);
        let (shade, mut parts) = (self.shade_zone(step), Vec::new());
        for stroke in &strokes {
            let stations = stroke.stations(step);
            let is_lit = |pair: &[Station]| !shade.contains(pair[0].point.midpoint(pair[1].point));
            let lit: Vec<bool> = stations.windows(2).map(is_lit).collect();
            // Each run is the index of its last station, and whether it is lit.
            let (mut runs, mut end) = (Vec::<(usize, bool)>::new(), 0);
            for run in lit.chunk_by(|a, b| a == b) {
                let (from, to) = (stations[end].point, stations[end + run.len()].point);
                let is_short = from.distance(to) < SHORTEST * brief.unit
                    && run.len() as f64 * STEP < 2.0 * SHORTEST;
                end += run.len();
                match runs.last_mut() {
                    Some(last) if is_short || last.1 == run[0] => last.0 = end,
                    _ => runs.push((end, run[0])),
                }
            }
            let mut start = 0;
            for (end, lit) in runs {
                let run = &stations[std::mem::replace(&mut start, end)..=end];
                let mut part = match run.len() == stations.len() {
                    true => stroke.clone(),
                    false => stroke.part(run),
                };
                part.lit = brief.tells_lighting().then_some(lit);
                parts.extend(brief.lighting.keeps(lit).then_some(part));
            }
        }
        parts
    }
}
