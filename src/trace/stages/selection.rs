//! Selection by silhouette and by light: which stretches are inked, and in which layer.

use rayon::prelude::*;

use super::Sighting;
use super::seams::Surroundings;
use crate::layer::{Layer, Layers};
use crate::trace::plan::{Lighting, Plan};
use crate::trace::tracing::{Rank, Segment, StrokeKey};
use crate::view::Camera;
use crate::visibility::{Batches, Contact, LineSide, Stretch, World};

pub(crate) struct LayerChoice<'a> {
    pub world: &'a World,
    pub camera: &'a Camera,
    pub plan: &'a Plan,
    /// The plan's layers and lighting, less what there is no light for.
    pub layers: Layers,
    pub lighting: Lighting,
    /// Whether the stretches know where the light falls.
    pub lit: bool,
}

impl LayerChoice<'_> {
    pub fn segments(&self, seen: &Sighting) -> Batches<Segment> {
        let visible = seen
            .visible
            .par_iter()
            .map(|stretches| self.segments_of(stretches, |stretch| self.visible(stretch)));
        let hidden = |stretch: &Stretch| {
            let key = self.key(stretch, Layer::Hidden, None);
            let shows = key
                .object
                .and_then(|it| self.plan.shows_hidden.get(it as usize));
            (shows != Some(&false)).then_some((Some(key), Rank::Hidden))
        };
        visible
            .chain(
                seen.hidden
                    .par_iter()
                    .map(|stretches| self.segments_of(stretches, hidden)),
            )
            .collect()
    }

    fn segments_of(
        &self,
        stretches: &[Stretch],
        choose: impl Fn(&Stretch) -> Option<(Option<StrokeKey>, Rank)>,
    ) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::with_capacity(stretches.len());
        let mut last: Option<&Stretch> = None;
        for stretch in stretches {
            let Some((key, rank)) = choose(stretch) else {
                continue;
            };
            let ends = stretch.ends.map(|end| self.camera.project(end));
            let depths = stretch.ends.map(|end| self.camera.depth(end) as f32);
            let runs_on = last.replace(stretch).is_some_and(|last| {
                std::ptr::eq(last.line, stretch.line) && last.ends[1] == stretch.ends[0]
            });
            match segments.last_mut() {
                Some(segment) if runs_on && (segment.key, segment.rank) == (key, rank) => {
                    (segment.ends[1], segment.depths[1]) = (ends[1], depths[1])
                }
                _ => segments.push(Segment {
                    ends,
                    depths,
                    key,
                    rank,
                }),
            }
        }
        segments
    }

    /// With no key, a stretch only keeps others from being inked in its place.
    fn visible(&self, stretch: &Stretch) -> Option<(Option<StrokeKey>, Rank)> {
        let mut kinds = stretch.line.kinds;
        if kinds.is_empty() {
            return None;
        }
        if self.surroundings().is_seam(stretch) {
            kinds = kinds & Layers::of(&[Layer::Material]);
            if kinds.is_empty() && self.lighting != Lighting::Enclosed {
                return Some((None, Rank::Unwanted));
            }
        } else if self.is_silhouette(stretch) {
            if self.plan.inner_only {
                return Some((None, Rank::Layer(Layer::Silhouette.rank())));
            }
            kinds = kinds.with(Layer::Silhouette);
        }
        let selected = (kinds & self.layers).first();
        if self.lighting == Lighting::Enclosed {
            let layer = selected.or(stretch.line.kinds.first())?;
            let lit = (layer != Layer::Shadow && self.plan.label_lighting)
                .then(|| self.is_lit(stretch).0);
            return (stretch.beside[LineSide::Left].lit != stretch.beside[LineSide::Right].lit)
                .then(|| {
                    (
                        Some(self.key(stretch, layer, lit)),
                        Rank::Layer(layer.rank()),
                    )
                });
        }
        let layer = selected?;
        if !self.lit
            || layer.is_whole()
            || self.lighting == Lighting::All && !self.plan.label_lighting
        {
            return Some((
                Some(self.key(stretch, layer, None)),
                Rank::Layer(layer.rank()),
            ));
        }
        let (lit, sure) = self.is_lit(stretch);
        let kept = !matches!(
            (self.lighting, lit),
            (Lighting::Lit, false) | (Lighting::Shaded, true)
        );
        let key = self.key(
            stretch,
            layer,
            (self.lighting == Lighting::Split || self.plan.label_lighting).then_some(lit),
        );
        match (kept, sure) {
            (true, true) => Some((Some(key), Rank::Layer(layer.rank()))),
            (false, true) => Some((None, Rank::Unwanted)),
            (true, false) => Some((Some(key), Rank::FacesUnseen(layer.rank()))),
            (false, false) => None,
        }
    }

    fn is_silhouette(&self, stretch: &Stretch) -> bool {
        let group = |side: LineSide| {
            self.world
                .object(stretch.beside[side].face)
                .map(|object| self.plan.groups[object as usize])
        };
        (self.plan.inner_only || self.layers.has(Layer::Silhouette))
            && !stretch.line.kinds.has(Layer::Shadow)
            && !self.world.is_faceless(stretch.line)
            && group(LineSide::Left) != group(LineSide::Right)
            && !self.surroundings().shows_through_crack(stretch)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            world: self.world,
            camera: self.camera,
            plan: self.plan,
        }
    }

    /// Whether the camera sees a lit face of the stretch, and whether it sees any face of it.
    fn is_lit(&self, stretch: &Stretch) -> (bool, bool) {
        if self.world.is_faceless(stretch.line) {
            return (stretch.reached, true);
        }
        let sure = stretch
            .beside
            .0
            .iter()
            .any(|beside| beside.contact == Contact::Own);
        let counts = if sure {
            Contact::Own
        } else {
            Contact::Touching
        };
        (
            stretch
                .beside
                .0
                .iter()
                .any(|beside| beside.contact == counts && beside.lit),
            sure,
        )
    }

    fn key(&self, stretch: &Stretch, layer: Layer, lit: Option<bool>) -> StrokeKey {
        let object = stretch
            .line
            .faces
            .iter()
            .filter(|_| self.plan.by_object)
            .filter_map(|&face| self.world.object(face))
            .max();
        let faces = stretch
            .line
            .faces
            .iter()
            .filter(|face| self.plan.by_material && face.is_some());
        let owner = |&face| Some((self.world.object(face)?, self.world.material(face)));
        let material = faces.filter_map(owner).max().map(|(_, material)| material);
        StrokeKey {
            layer,
            lit,
            object,
            material,
            is_faint: layer == Layer::Contour && self.surroundings().is_faint(stretch),
        }
    }
}
