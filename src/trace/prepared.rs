//! What drawings of one scene from different views can share.
//!
//! A drawing gets exactly what it would have made for itself, so that a frame comes out the same
//! alone as in its sequence.

use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::base::geom::tolerance;
use crate::scene::forms::FormRule;
use crate::scene::{Latest, Light, Scene, View};
use crate::trace::edges::{Cracks, Creases, Crossings};
use crate::visibility::{Frustum, Placement, ViewOrigin, World};

/// It serves one scene, which it does not borrow, so that the two can be kept side by side.
pub(crate) struct Store {
    placed: OnceLock<(Vec<Placement>, DVec3)>,
    /// By the objects that it has, and the ground's height.
    prepared: Latest<(Vec<bool>, Option<f64>), Prepared>,
}

pub(super) struct Prepared {
    pub world: World,
    cracks: OnceLock<Cracks>,
    creases: Latest<FormRule, Creases>,
    crossings: Latest<Vec<bool>, Crossings>,
}

/// A world of the objects that can matter to a view, and that view in the world's coordinates.
pub(super) struct Staging {
    pub prepared: Arc<Prepared>,
    pub view: View,
    pub frustum: Frustum,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            placed: OnceLock::new(),
            prepared: Latest::new(),
        }
    }
}

impl Store {
    pub(super) fn prepare(&self, scene: &Scene, view: &View, shadows: bool) -> Staging {
        let (placements, origin) = crate::scene::once(&self.placed, || Placement::all(scene));
        let view = about(*origin, view);
        let light = view
            .light
            .as_ref()
            .filter(|_| shadows)
            .map(ViewOrigin::of_light);
        let bottoms = placements
            .iter()
            .map(|place| place.extent.0.y - place.extent.1.y);
        let floor = bottoms.chain(view.ground).fold(f64::INFINITY, f64::min);
        let frustum = Frustum::new(&view.camera).above(floor - tolerance::of(floor.abs()));
        let chosen = placements
            .iter()
            .map(|place| frustum.may_show(place.extent, light.as_ref()))
            .collect();
        // Seen or lit from below, the ground would show nothing and could only hide things.
        let above = |viewpoint: ViewOrigin, height: f64| viewpoint.v.y > height * viewpoint.w;
        let shows = |&height: &f64| {
            light.is_some_and(|light| above(light, height))
                && above(ViewOrigin::of_camera(&view.camera), height)
        };
        let ground = view.ground.filter(shows).filter(|_| !placements.is_empty());
        let prepared = self.prepared.get((chosen, ground), |(chosen, _)| {
            let objects = placements
                .iter()
                .zip(chosen)
                .filter(|(_, chosen)| **chosen)
                .map(|(place, _)| place.clone());
            let world = World::new(
                scene,
                objects
                    .chain(ground.map(|height| Placement::ground(height, placements)))
                    .collect(),
            );
            Prepared {
                world,
                cracks: OnceLock::new(),
                creases: Latest::new(),
                crossings: Latest::new(),
            }
        });
        Staging {
            prepared,
            view,
            frustum,
        }
    }
}

impl Prepared {
    pub fn cracks(&self) -> &Cracks {
        crate::scene::once(&self.cracks, || Cracks::new(&self.world))
    }

    pub fn creases(&self, rule: FormRule) -> Arc<Creases> {
        self.creases.get(rule, |_| Creases::new(&self.world, rule))
    }

    pub fn crossings(&self, among: Vec<bool>) -> Arc<Crossings> {
        self.crossings.get(among, |among| {
            Crossings::new(&self.world, among, among.clone(), None)
        })
    }
}

fn about(origin: DVec3, view: &View) -> View {
    let mut view = view.clone();
    view.camera.eye -= origin;
    view.ground = view.ground.map(|height| height - origin.y);
    if let Some(Light::Lamp { at, .. } | Light::Spot { at, .. }) = &mut view.light {
        *at -= origin;
    }
    view
}
