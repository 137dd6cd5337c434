//! A plain line of uneven weight. It stays one whole stroke, as light as its lightest part, so that
//! whatever reads paths finds its centre line. Where it is heavier, a filled *swelling* lies over it.

use super::mark::Mark;
use super::track::{Station, Track};
use crate::base::geom::{Point, simplify};
use crate::base::stroke::Stress;

/// Strokes come in so many widths up to their layer's, so that many share a path.
const STEPS: f32 = 8.0;
/// In pixels: a line whose width varies by less is even, and a lesser swelling does not show.
const EVEN: f32 = 0.4;
const SLIGHT: f32 = 0.06;

/// For a line of this width. It is made even if it hardly varies, or unless it `may_swell`.
pub(super) fn settled(stress: Stress, width: f64, may_swell: bool) -> Stress {
    let [least, most] =
        [f32::min, f32::max].map(|pick| stress.0.iter().copied().reduce(pick).unwrap_or(1.0));
    if may_swell && (most - least) * width as f32 > EVEN {
        return stress;
    }
    let even = ((stress.mean() * STEPS).round() / STEPS).max(1.0 / STEPS);
    Stress(Vec::from_iter((even != 1.0).then_some(even)))
}

impl Mark {
    /// The width that it is stroked with, as a share of its layer's.
    pub fn share(&self) -> f64 {
        let least = self.stress.0.iter().copied().reduce(f32::min);
        least.map_or(1.0, |it| ((it * STEPS).round().max(1.0) / STEPS).into())
    }

    pub fn swells(&self) -> bool {
        self.stress.0.len() > 1
    }

    /// At each of its points, for a layer of this width; none if it has that all along.
    pub fn widths_at(&self, width: f64) -> Vec<f64> {
        if self.stress.0.is_empty() {
            return self.widths.iter().map(|&it| it.into()).collect();
        }
        let (length, mut along, mut last) = (self.length(), 0.0, self.points[0]);
        let at = |&point: &Point| {
            along += std::mem::replace(&mut last, point).distance(point);
            width * f64::from(self.stress.at(along / length))
        };
        self.points.iter().map(at).collect()
    }

    /// Shaped marks, for a layer of this width.
    pub(super) fn swellings(&self, width: f64) -> Vec<Self> {
        let points = self
            .points
            .iter()
            .chain(self.points.first().filter(|_| self.closed));
        let Some(track) =
            Track::new(points.map(|&it| (it, 0.0)), self.closed).filter(|_| self.swells())
        else {
            return Vec::new();
        };
        let (length, least) = (track.length(), (self.share() * width) as f32);
        let stations = track.refined(length / (self.stress.0.len() - 1) as f64);
        let stations = Vec::from_iter(
            stations.map(|it| (it, self.stress.at(it.along / length) * width as f32)),
        );
        let swelling = |run: &[(Station, f32)]| {
            let points = Vec::from_iter(run.iter().map(|it| it.0.point));
            let profile = Vec::from_iter(run.iter().map(|it| Point::new(it.0.along, it.1.into())));
            let mut kept = [
                simplify(&points, f64::from(SLIGHT) / 2.0),
                simplify(&profile, SLIGHT.into()),
            ]
            .concat();
            kept.sort_unstable();
            kept.dedup();
            Self {
                points: kept.iter().map(|&k| points[k]).collect(),
                widths: kept.iter().map(|&k| run[k].1).collect(),
                ..Self::default()
            }
        };
        let runs = stations.split(|it| it.1 < least + SLIGHT);
        runs.filter(|run| run.len() > 1).map(swelling).collect()
    }
}
