//! What a file's animations do at one instant.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter::zip;
use std::ops::Range;

use glam::{DQuat, DVec4};

use super::accessor::Accessor;
use super::data::Data;
use super::error::{Result, about, item, refuse};
use super::schema::{Animation, Document, Keyframes, Target};

/// Something that a channel drives and a drawing depends on. Each has the number of its node,
/// camera or light.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights(usize),
    /// One morph target's weight.
    Weight(usize, usize),
    Visible(usize),
    /// One number of the projection, by its name in the file.
    Camera(usize, &'static str),
    /// One value of a light, by its path in the file.
    Light(usize, &'static str),
}

impl Property {
    fn of(target: &Target) -> Option<Self> {
        let of_node = |node: usize, path: &str| match path {
            "translation" => Some(Self::Translation(node)),
            "rotation" => Some(Self::Rotation(node)),
            "scale" => Some(Self::Scale(node)),
            "weights" => Some(Self::Weights(node)),
            "extensions/KHR_node_visibility/visible" => Some(Self::Visible(node)),
            _ => Some(Self::Weight(
                node,
                path.strip_prefix("weights/")?.parse().ok()?,
            )),
        };
        if target.path != "pointer" {
            return of_node(target.node?.0, &target.path);
        }
        let pointer = &target.extensions.as_ref()?.animation.pointer;
        let below = |list: &str| {
            let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
            Some((index.parse().ok()?, path))
        };
        if let Some((node, path)) = below("/nodes/") {
            return of_node(node, path);
        }
        if let Some((camera, path)) = below("/cameras/") {
            let (_, name) = path.split_once('/')?;
            let mut known = ["yfov", "aspectRatio", "xmag", "ymag", "znear", "zfar"].into_iter();
            return Some(Self::Camera(camera, known.find(|&known| known == name)?));
        }
        let (light, path) = below("/extensions/KHR_lights_punctual/lights/")?;
        let mut known = ["spot/outerConeAngle", "intensity", "color", "range"].into_iter();
        Some(Self::Light(light, known.find(|&known| known == path)?))
    }

    pub fn node(self) -> Option<usize> {
        match self {
            Self::Translation(node) | Self::Rotation(node) | Self::Scale(node) => Some(node),
            Self::Weights(node) | Self::Weight(node, _) | Self::Visible(node) => Some(node),
            Self::Camera(..) | Self::Light(..) => None,
        }
    }
}

pub fn properties(animation: &Animation) -> impl Iterator<Item = Property> {
    let targets = animation.channels.iter().map(|channel| &channel.target);
    targets.filter_map(Property::of)
}

/// The first animation, and each later one that moves only other nodes. Exporters write one
/// animation for each moving object, but also one for each of a character's gaits.
pub fn compatible(document: &Document) -> Vec<usize> {
    let mut taken = HashSet::new();
    let subject = |property: Property| property.node().ok_or(property);
    let mut fits = |animation: &Animation| {
        let fits = properties(animation).all(|property| !taken.contains(&subject(property)));
        if fits {
            taken.extend(properties(animation).map(subject));
        }
        fits
    };
    (0..document.animations.len())
        .filter(|&i| fits(&document.animations[i]))
        .collect()
}

/// The time of an animation's last keyframe.
pub fn duration(data: &Data, index: usize) -> Result<f64> {
    let mut end = 0.0_f32;
    let samplers = &data.document.animations[index].samplers;
    for input in BTreeSet::from_iter(samplers.iter().map(|sampler| sampler.input.0)) {
        let times = Accessor::open(data, input)?;
        let last = times.count.saturating_sub(1);
        let [last] = times.range::<f32, 1>(last..last + 1)?[0];
        if !last.is_finite() {
            refuse!("animation {index} has a time that is not finite");
        }
        end = end.max(last);
    }
    // The shortest decimal that the f32 stands for: 0.1 s is not 0.10000000149 s.
    Ok(end.to_string().parse().unwrap_or(end.into()))
}

/// The values of the animated properties.
#[derive(Default)]
pub struct Instant(HashMap<Property, Vec<f64>>);

impl Instant {
    pub fn new(data: &Data, playing: &[usize], time: f64) -> Result<Self> {
        let (mut values, mut spans) = (HashMap::new(), HashMap::new());
        for &index in playing {
            let animation = &data.document.animations[index];
            let mut play = |property: Property, sampler: usize| {
                if let Some(node) = property.node() {
                    item(&data.document.nodes, node, "node")?;
                }
                let keyframes = item(&animation.samplers, sampler, "sampler")?;
                let span = spans
                    .entry(keyframes.input)
                    .or_insert_with(|| Span::at(data, keyframes.input.0, time));
                values.insert(property, sample(data, keyframes, span.clone()?, property)?);
                Result::Ok(())
            };
            for channel in &animation.channels {
                if let Some(property) = Property::of(&channel.target) {
                    play(property, channel.sampler.0).map_err(about("animation", index))?;
                }
            }
        }
        Ok(Self(values))
    }

    /// Those of a node's morph targets; none where all are zero.
    pub fn weights(&self, node: usize, targets: usize, at_rest: Option<&[f64]>) -> Vec<f64> {
        let given = self.values(Property::Weights(node)).or(at_rest);
        let weight = |target| {
            let own = self.number(Property::Weight(node, target));
            own.or_else(|| given?.get(target).copied()).unwrap_or(0.0)
        };
        let weights = Vec::from_iter((0..targets).map(weight));
        let is_still = weights.iter().all(|&weight| weight == 0.0);
        if is_still { Vec::new() } else { weights }
    }

    fn values(&self, property: Property) -> Option<&[f64]> {
        self.0.get(&property).map(Vec::as_slice)
    }

    pub fn array<const N: usize>(&self, property: Property) -> Option<[f64; N]> {
        self.values(property)?.first_chunk().copied()
    }

    pub fn number(&self, property: Property) -> Option<f64> {
        self.values(property)?.first().copied()
    }
}

/// Where a time falls among the keyframes. Before the first and after the last, they hold.
#[derive(Clone, Copy)]
struct Span {
    keys: usize,
    from: usize,
    to: usize,
    seconds: f64,
    fraction: f64,
}

impl Span {
    fn at(data: &Data, input: usize, time: f64) -> Result<Self> {
        let times = Accessor::open(data, input)?.all::<f32, 1>(&data.budget)?;
        if times.is_empty() {
            refuse!("accessor {input} has no keyframes");
        }
        // Compared as the file stores them, so that a step at 0.1 s has happened at 0.1 s.
        let passed = times.partition_point(|&[key]| key <= time as f32);
        let (from, to) = (passed.saturating_sub(1), passed.min(times.len() - 1));
        let start = f64::from(times[from][0]);
        let seconds = f64::from(times[to][0]) - start;
        Ok(Self {
            keys: times.len(),
            from,
            to,
            seconds,
            fraction: if seconds > 0.0 {
                ((time - start) / seconds).clamp(0.0, 1.0)
            } else {
                0.0
            },
        })
    }
}

/// Interpolates as in appendix C of the glTF specification.
fn sample(data: &Data, keyframes: &Keyframes, span: Span, property: Property) -> Result<Vec<f64>> {
    let (steps, curves) = match keyframes.interpolation.as_deref() {
        Some("LINEAR") | None => (false, false),
        Some("STEP") => (true, false),
        Some("CUBICSPLINE") => (false, true),
        Some(_) => refuse!("its interpolation is not LINEAR, STEP or CUBICSPLINE"),
    };
    let output = Accessor::open(data, keyframes.output.0)?;
    // A spline's keyframe is an in-tangent, a value and an out-tangent.
    let slots = if curves { 3 } else { 1 };
    let elements = match property {
        Property::Weights(_) => (output.count / (span.keys * slots)).max(1),
        _ => 1,
    };
    data.budget.spend(elements, size_of::<f64>())?;
    let read = |key: usize, slot: usize| {
        let first = (key * slots + slot) * elements;
        let rows = first..first + elements;
        match property {
            Property::Rotation(_) => flat::<4>(&output, rows),
            Property::Translation(_) | Property::Scale(_) | Property::Light(_, "color") => {
                flat::<3>(&output, rows)
            }
            _ => flat::<1>(&output, rows),
        }
    };
    let (from, t) = (read(span.from, slots / 2)?, span.fraction);
    if t == 0.0 || steps || matches!(property, Property::Visible(_)) {
        return Ok(from);
    }
    let to = read(span.to, slots / 2)?;
    Ok(if curves {
        let (leaving, arriving) = (read(span.from, 2)?, read(span.to, 0)?);
        let (ease, bend) = (t * t * (3.0 - 2.0 * t), span.seconds * t * (1.0 - t));
        let hermite = |i: usize| {
            from[i] + (to[i] - from[i]) * ease + bend * ((1.0 - t) * leaving[i] - t * arriving[i])
        };
        (0..from.len()).map(hermite).collect()
    } else if let Property::Rotation(_) = property {
        let [from, to] = [from, to].map(|values| rotation(DVec4::from_slice(&values)));
        from.slerp(to, t).to_array().into()
    } else {
        zip(from, to).map(|(a, b)| a + (b - a) * t).collect()
    })
}

fn flat<const N: usize>(accessor: &Accessor, rows: Range<usize>) -> Result<Vec<f64>> {
    let values = accessor.range::<f32, N>(rows)?.into_flattened();
    Ok(values.into_iter().map(f64::from).collect())
}

/// Files round their quaternions, and splines leave the unit sphere.
pub fn rotation(xyzw: DVec4) -> DQuat {
    xyzw.try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
