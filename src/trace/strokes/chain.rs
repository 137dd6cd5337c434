//! Joins segments into the longest strokes that they form.

use kurbo::Vec2;

use crate::base::geom::tolerance::{COINCIDENT, MOST_MOVED, SHORTEST_STROKE};
use crate::base::geom::{Joints, Junctions, Meeting, Point, simplify};
use crate::base::order::{Extremes, sort_by_value};
use crate::base::stroke::{Stress, Stroke};
use crate::trace::tracing::{Segment, StrokeKey};

/// More ends than this at one junction are paired with those opposite, in the order of their angles.
const CROWD: usize = 12;

pub(super) fn chain(key: StrokeKey, segments: &[Segment]) -> Vec<Stroke> {
    let ((links, joints), mut strokes) = (pair_ends(segments), Vec::new());
    joints.chains(|entries, closed| {
        let ends = || {
            entries[..1]
                .iter()
                .copied()
                .chain(entries.iter().map(|end| end ^ 1))
        };
        let points = Vec::from_iter(ends().map(|end| links[end / 2].ends[end % 2]));
        let depths = Vec::from_iter(ends().map(|end| links[end / 2].depths[end % 2]));
        let mut kept = simplify(&points, MOST_MOVED);
        let step = |pair: &[usize]| (points[pair[1]] - points[pair[0]]).hypot2().sqrt();
        if kept.windows(2).map(step).sum::<f64>() >= SHORTEST_STROKE {
            if closed {
                kept.pop();
                drop_straight_start(&points, &mut kept);
            }
            strokes.push(Stroke {
                layer: key.layer,
                lit: key.lit,
                object: key.object,
                material: key.material,
                points: kept.iter().map(|&k| points[k]).collect(),
                depths: kept.iter().map(|&k| depths[k]).collect(),
                weights: Vec::new(),
                stress: Stress::default(),
                closed: closed && kept.len() > 2,
            });
        }
    });
    strokes
}

/// A loop starts anywhere, perhaps in the middle of a straight side.
fn drop_straight_start(points: &[Point], kept: &mut Vec<usize>) {
    if let [_, second, _, .., last] = kept[..]
        && simplify(&[&points[last..], &points[..=second]].concat(), MOST_MOVED).len() == 2
    {
        kept.remove(0);
    }
}

/// The segments that are long enough to leave their junctions, and which runs on into which.
fn pair_ends(segments: &[Segment]) -> (Vec<&Segment>, Joints) {
    let mut junctions = Junctions::new(COINCIDENT * 1.01, segments.len() * 3 / 2);
    let placed = segments
        .iter()
        .map(|it| (it, it.ends.map(|end| junctions.at(end))));
    let (links, places): (Vec<&Segment>, Vec<[u32; 2]>) =
        placed.filter(|(_, at)| at[0] != at[1]).unzip();
    let meeting = Meeting::new(junctions.points.len(), places.as_flattened(), 1);
    let (mut joints, mut ends) = (Joints::new(links.len()), Vec::new());
    let heading = |end: usize| {
        let along = links[end / 2].ends[1 - end % 2] - links[end / 2].ends[end % 2];
        (end, along / along.hypot2().sqrt())
    };
    for junction in 0..junctions.points.len() {
        let mut met = meeting.at(junction);
        match (met.next(), met.next(), met.next()) {
            (Some(first), Some(second), None) => joints.join(first, second),
            (.., Some(_)) => {
                ends.clear();
                ends.extend(meeting.at(junction).map(heading));
                pair_straightest(&mut ends, &mut joints);
            }
            _ => {}
        }
    }
    (links, joints)
}

fn pair_straightest(ends: &mut Vec<(usize, Vec2)>, joints: &mut Joints) {
    if ends.len() > CROWD {
        sort_by_value(ends, |end| end.1.atan2());
        let (some, others) = ends.split_at(ends.len() / 2);
        return some
            .iter()
            .zip(others)
            .for_each(|(a, b)| joints.join(a.0, b.0));
    }
    loop {
        let pairs = (1..ends.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let cosine = |&(i, j): &(usize, usize)| ends[i].1.dot(ends[j].1);
        let Some((i, j)) = pairs.least_by(cosine) else {
            return;
        };
        joints.join(ends.swap_remove(j).0, ends.swap_remove(i).0);
    }
}
