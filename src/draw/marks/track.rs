//! A line measured by arc length, on which every part of a stroke's character is laid out.

use kurbo::Vec2;

use crate::base::geom::Point;
use crate::base::geom::tolerance::SAME_PLACE;

#[derive(Clone, Copy)]
pub(super) struct Station {
    pub point: Point,
    /// The arc length from the start.
    pub along: f64,
    /// A share of the pen's width.
    pub weight: f64,
}

/// Two or more stations, no two in one place. A closed track ends with its first point again.
#[derive(Clone)]
pub(super) struct Track {
    pub stations: Vec<Station>,
    pub closed: bool,
}

impl Track {
    /// Measures a line of points and weights, which for a loop must end with its first. Gives
    /// nothing if it has no length.
    pub fn new(points: impl IntoIterator<Item = (Point, f64)>, closed: bool) -> Option<Self> {
        let points = points.into_iter();
        let mut stations: Vec<Station> = Vec::with_capacity(points.size_hint().0);
        for (point, weight) in points {
            let along = match stations.last() {
                None => 0.0,
                Some(last) => match last.point.distance(point) {
                    step if step > SAME_PLACE => last.along + step,
                    _ => continue,
                },
            };
            stations.push(Station {
                point,
                along,
                weight,
            });
        }
        (stations.len() > 1).then_some(Self { stations, closed })
    }

    pub fn length(&self) -> f64 {
        self.stations[self.stations.len() - 1].along
    }

    pub fn ends(&self) -> [Station; 2] {
        [self.stations[0], self.stations[self.stations.len() - 1]]
    }

    /// A loop goes on round, and an open track stops at its ends.
    pub fn at(&self, along: f64) -> Station {
        let length = self.length();
        let place = if self.closed {
            along.rem_euclid(length)
        } else {
            along.clamp(0.0, length)
        };
        let after = self
            .stations
            .partition_point(|station| station.along <= place);
        let after = after.clamp(1, self.stations.len() - 1);
        let (a, b) = (self.stations[after - 1], self.stations[after]);
        Station {
            along,
            ..a.towards(b, (place - a.along) / (b.along - a.along))
        }
    }

    /// The unit direction from one place to another, or zero where they coincide.
    pub fn heading(&self, from: f64, to: f64) -> Vec2 {
        let chord = self.at(to).point - self.at(from).point;
        chord / chord.length().max(SAME_PLACE)
    }

    /// The stations strictly between two places.
    pub fn inside(&self, from: f64, to: f64) -> &[Station] {
        let first = self
            .stations
            .partition_point(|station| station.along <= from);
        let end = self.stations.partition_point(|station| station.along < to);
        &self.stations[first..end.max(first)]
    }

    /// The points and weights from one place to another. On a loop, `to` may be up to a lap on.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (Point, f64)> {
        let lap = if self.closed {
            self.inside(0.0, to - self.length())
        } else {
            &[]
        };
        let inside = self.inside(from, to).iter().chain(lap).copied();
        let stations = [self.at(from)]
            .into_iter()
            .chain(inside)
            .chain([self.at(to)]);
        stations.map(|station| (station.point, station.weight))
    }

    /// Its stations, with more between them so that none is over `step` from the next.
    pub fn refined(&self, step: f64) -> impl Iterator<Item = Station> {
        let pieces = self.stations.windows(2).flat_map(move |pair| {
            let (a, b) = (pair[0], pair[1]);
            let count = ((b.along - a.along) / step).ceil().max(1.0);
            (0..count as usize).map(move |i| a.towards(b, i as f64 / count))
        });
        pieces.chain([self.ends()[1]])
    }
}

impl Station {
    fn towards(self, other: Self, share: f64) -> Self {
        Self {
            point: self.point.lerp(other.point, share),
            along: self.along + (other.along - self.along) * share,
            weight: self.weight + (other.weight - self.weight) * share,
        }
    }
}
