//! Selection by silhouette and by light: which stretches are inked, and in which layer.

use glam::DVec3;

use super::{Observer, Sighting};
use crate::base::geom::Point;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::trace::brief::{Brief, Lighting};
use crate::trace::tracing::{Rank, Role, Segment, StrokeKey};
use crate::visibility::{Batches, Beside, Contact, Stretch};

pub(in crate::trace) struct LayerChoice<'a> {
    pub observer: &'a Observer<'a>,
    pub brief: &'a Brief,
    pub layers: Layers,
    pub lighting: Lighting,
    /// Whether the stretches know where the light falls.
    pub lit: bool,
}

/// What becomes of a stretch. With no key, it only keeps others from being inked in its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ink {
    rank: Rank,
    key: Option<StrokeKey>,
}

impl Ink {
    fn new(rank: Rank, key: Option<StrokeKey>) -> Option<Self> {
        Some(Self { rank, key })
    }

    /// Adds a segment, or lengthens the last if this is more of it and `on_one_line`.
    pub fn add(self, ends: [Point; 2], depths: [f32; 2], on_one_line: bool, to: &mut Vec<Segment>) {
        let Self { rank, key } = self;
        match to.last_mut() {
            Some(last)
                if on_one_line && (last.ends[1], last.key, last.rank) == (ends[0], key, rank) =>
            {
                (last.ends[1], last.depths[1]) = (ends[1], depths[1])
            }
            _ => to.push(Segment {
                ends,
                depths,
                key,
                rank,
            }),
        }
    }
}

impl<'a> LayerChoice<'a> {
    /// Among the brief's own layers, by its own lighting.
    pub fn new(observer: &'a Observer, brief: &'a Brief, lit: bool) -> Self {
        Self {
            observer,
            brief,
            layers: brief.layers,
            lighting: brief.lighting,
            lit,
        }
    }

    pub fn segments(&self, seen: &Sighting) -> Batches<Segment> {
        let hidden = |stretch: &Stretch| {
            let key = self.key(stretch, Layer::Hidden, None);
            let shows = key
                .object
                .and_then(|it| self.brief.shows_hidden.get(it as usize));
            Ink::new(Rank::Hidden, Some(key)).filter(|_| shows != Some(&false))
        };
        let inner = |stretch: &Stretch| self.ink(stretch, stretch.line.kinds);
        let mut segments = if self.lighting == Lighting::Enclosed {
            vec![self.enclosed(&seen.visible)]
        } else {
            let outlines = || {
                self.has_silhouettes()
                    .then(|| self.silhouettes(&seen.visible))
            };
            let (outlines, inner) = parallel::join(outlines, || self.each(&seen.visible, &inner));
            outlines.into_iter().chain(inner).collect()
        };
        segments.extend(self.each(&seen.hidden, &hidden));
        segments
    }

    fn each(
        &self,
        stretches: &Batches<Stretch>,
        choose: &(dyn Fn(&Stretch) -> Option<Ink> + Sync),
    ) -> Batches<Segment> {
        let segments_of = |stretches: &Vec<Stretch>| {
            let (mut segments, mut last) = (Vec::with_capacity(stretches.len()), None);
            for stretch in stretches {
                let Some(ink) = choose(stretch) else {
                    continue;
                };
                let ends = stretch.ends.map(|end| self.observer.camera.project(end));
                let depths = stretch
                    .ends
                    .map(|end| self.observer.camera.depth(end) as f32);
                let before = last.replace(stretch.line);
                let on_one_line = before.is_some_and(|it| std::ptr::eq(it, stretch.line));
                ink.add(ends, depths, on_one_line, &mut segments);
            }
            segments
        };
        parallel::map(stretches, segments_of)
    }

    pub(super) fn has_silhouettes(&self) -> bool {
        self.brief.inner_only || self.layers.has(Layer::Silhouette)
    }

    /// For a stretch with different groups on its two sides.
    pub(super) fn silhouette(&self, stretch: &Stretch) -> Option<Ink> {
        if self.is_limit(stretch) {
            None
        } else if self.brief.inner_only && !self.is_seam(stretch) {
            Ink::new(Rank::Layer(Layer::Silhouette.rank()), None)
        } else {
            self.ink(stretch, stretch.line.kinds.with(Layer::Silhouette))
        }
    }

    /// For a stretch with light on just one side. It is drawn whatever its kind.
    pub(super) fn edge_of_light(&self, stretch: &Stretch) -> Option<Ink> {
        if self.is_limit(stretch) {
            return None;
        }
        let (mut kinds, [a, b]) = (stretch.line.kinds, stretch.line.faces);
        if self.parts_groups(stretch) && !self.is_seam(stretch) {
            if self.brief.inner_only {
                return Ink::new(Rank::Layer(Layer::Silhouette.rank()), None);
            }
            kinds = kinds.with(Layer::Silhouette);
        }
        let seam = match stretch.beside.0.iter().any(Beside::is_behind) {
            _ if a != b => Layer::Intersection,
            true => Layer::Border,
            false => Layer::Shadow,
        };
        let layer = (kinds & self.layers)
            .first()
            .or(kinds.first())
            .unwrap_or(seam);
        let is_labelled = layer != Layer::Shadow && self.brief.label_lighting;
        self.firm(stretch, layer, is_labelled.then(|| self.is_lit(stretch).0))
    }

    /// Shapes end at the frame, the horizon and the near and far planes, but nothing is inked there.
    fn is_limit(&self, stretch: &Stretch) -> bool {
        let (line, camera) = (stretch.line, self.observer.camera);
        let lies_in = |limit: f64| {
            let height = |end: &DVec3| (camera.depth(*end) - limit).abs();
            line.ends
                .iter()
                .all(|end| height(end) <= line.tolerance.into())
        };
        line.kinds.is_empty()
            && (self.observer.world.object(line.faces[0]).is_none()
                || lies_in(camera.near)
                || lies_in(camera.far))
    }

    /// For a stretch that could go in any of these layers.
    pub(super) fn ink(&self, stretch: &Stretch, mut kinds: Layers) -> Option<Ink> {
        if self.is_seam(stretch) {
            kinds = kinds & Layers::of(&[Layer::Material]);
            if kinds.is_empty() {
                return Ink::new(Rank::Unwanted, None);
            }
        }
        let layer = (kinds & self.layers).first()?;
        if !self.lit
            || layer.is_whole()
            || self.lighting == Lighting::All && !self.brief.label_lighting
        {
            return self.firm(stretch, layer, None);
        }
        let (lit, sure) = self.is_lit(stretch);
        let key = self.key(stretch, layer, self.brief.tells_lighting().then_some(lit));
        match (self.lighting.keeps(lit), sure) {
            (true, true) => Ink::new(Rank::Layer(layer.rank()), Some(key)),
            (false, true) => Ink::new(Rank::Unwanted, None),
            (true, false) => Ink::new(Rank::FacesUnseen(layer.rank()), Some(key)),
            (false, false) => None,
        }
    }

    fn is_seam(&self, stretch: &Stretch) -> bool {
        self.observer.is_seam(stretch, self.brief)
    }

    /// With the rank of its layer.
    fn firm(&self, stretch: &Stretch, layer: Layer, lit: Option<bool>) -> Option<Ink> {
        let key = self.key(stretch, layer, lit);
        Ink::new(Rank::Layer(layer.rank()), Some(key))
    }

    /// Whether the camera sees a lit face of the stretch, and whether it sees any face of it.
    fn is_lit(&self, stretch: &Stretch) -> (bool, bool) {
        if self.observer.world.is_faceless(stretch.line) {
            return (stretch.reached, true);
        }
        let sides = &stretch.beside.0;
        let sure = sides.iter().any(|it| it.contact == Contact::Own);
        let counts = if sure {
            Contact::Own
        } else {
            Contact::Touching
        };
        (sides.iter().any(|it| it.contact == counts && it.lit), sure)
    }

    fn key(&self, stretch: &Stretch, layer: Layer, lit: Option<bool>) -> StrokeKey {
        let (world, faces) = (self.observer.world, stretch.line.faces.into_iter());
        let objects = faces.clone().filter(|_| self.brief.by_object);
        let object = objects.filter_map(|face| world.object(face)).max();
        let faces = faces.filter(|face| self.brief.by_material && face.is_some());
        let owner = |face| Some((world.object(face)?, world.material(face)));
        let material = faces.filter_map(owner).max().map(|(_, material)| material);
        let role = match layer {
            Layer::Hidden => Role::Plain,
            _ if layer == Layer::Silhouette || self.lighting == Lighting::Enclosed => Role::Outline,
            Layer::Contour if self.observer.is_faint(stretch, self.brief) => Role::Faint,
            _ => Role::Plain,
        };
        StrokeKey {
            layer,
            lit,
            object,
            material,
            role,
        }
    }
}
