//! Tells the engine what to find in one scene, and refuses what would make too many marks.

use std::collections::BTreeMap;

use super::plan::Plan;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::layer::Layer;
use crate::draw::style::Page;
use crate::reshape::{Finish, Matches, RuleSet, ways};
use crate::scene::{Object, Scene};
use crate::trace::{Brief, SectionHatching, TooManyMarks};

pub(super) fn brief(
    plan: &Plan,
    scene: &Scene,
    page: &Page,
    notes: &mut Vec<Diagnostic>,
) -> Result<Brief, Diagnostic> {
    let (style, exact) = (&plan.style, plan.finish == Finish::Exact);
    let rules = Matches::new(scene, style.rules.patterns.iter(), notes);
    let sets = rule_sets(scene, &rules);
    let styles = (style.rules).applied(style, sets.iter().flatten().copied().chain([0]));
    let shows_hidden = |set| styles[set].shows(Layer::Hidden);
    let thins_hidden = |set: &RuleSet| styles[set].thins_hidden && !exact;
    let hatching = |object, material| {
        styles[&rules.of(Some(object), Some(material))].section_hatching(page, plan.layers)
    };
    Ok(Brief {
        cuts: cuts(scene, hatching),
        shows_hidden: sets.iter().map(|it| it.iter().any(shows_hidden)).collect(),
        thins_hidden: styles.keys().copied().filter(thins_hidden).collect(),
        rules,
        dots: style.dots(page),
        layers: plan.layers,
        lighting: plan.lighting,
        shading: plan.shading,
        crease_angle: plan.crease_angle,
        exact,
        creases_by_angle: plan.creases_by_angle,
        hidden_tangents: style.hidden_tangents,
        groups: plan.silhouette.assign(scene, notes)?,
        inner_only: plan.silhouette.inner_only,
        shadow_bias: (plan.rig.light.shadow_bias)
            .map(|it| it * scene.file_to_world.x_axis.length()),
        hatch: style.hatching(page),
        section: style.section_hatching(page, plan.layers),
        bands: style.bands(),
        steering: style.steering,
        details: style.details,
        has_kerf: plan.kerf.is_some(),
        weighs: plan.weighs,
        unit: page.grain(),
        seams: plan.seams,
        object_colors: style.asks_for_object_colors(plan.layers),
        by_object: plan.asks_for_objects(),
        by_material: (style.rules.patterns.iter()).any(|it| !it.materials.is_empty()),
        label_lighting: plan.tags_strokes,
    })
}

/// For each object with a cut face, the `hatching` of that face's material, turned from its neighbours'.
fn cuts(
    scene: &Scene,
    hatching: impl Fn(u32, u32) -> SectionHatching,
) -> BTreeMap<u32, SectionHatching> {
    let own = |(index, it): (u32, &Object)| Some((index, hatching(index, it.mesh.cut_material()?)));
    let mut all = BTreeMap::from_iter((0..).zip(&scene.objects).filter_map(own));
    let turned = ways(
        scene,
        all.iter().map(|(&index, it)| (index, it.way)).collect(),
    );
    (all.values_mut().zip(turned.into_values())).for_each(|(it, way)| it.way = way);
    all
}

/// For each object, the sets of rules that its lines can come under; empty if there is no rule.
fn rule_sets(scene: &Scene, rules: &Matches) -> Vec<Vec<RuleSet>> {
    let sets = |(index, object): (u32, &Object)| {
        let parts = object.mesh.geometry.parts.iter();
        let materials = parts.map(|part| Some(part.material)).chain([None]);
        Vec::from_iter(materials.map(|it| rules.of(Some(index), it)))
    };
    let objects = (0..).zip(&scene.objects).take_while(|_| !rules.is_empty());
    objects.map(sets).collect()
}

/// Refuses what would pass the limit on marks, before anything is traced.
pub(super) fn foresee_marks(plan: &Plan, page: &Page) -> Result<(), Diagnostic> {
    if plan.layers.has(Layer::Hatch) {
        TooManyMarks::foresee(plan.style.hatching(page), page.frame())
            .map_err(|excess| too_many_marks(excess, page))?;
    }
    if plan.layers.has(Layer::Dots) {
        TooManyMarks::foresee_spread(plan.style.dots(page).spacing, page.frame()).map_err(|excess| {
            let (limit, spacing) = (TooManyMarks::LIMIT / 1e6, page.worded(excess.least_spacing));
            diagnostic!(Limit: "the dots could pass the limit of {limit} million; in the style's [dots], spacing = {spacing:?} would work")
        })?;
    }
    Ok(())
}

pub(crate) fn too_many_marks(excess: TooManyMarks, page: &Page) -> Diagnostic {
    let limit = TooManyMarks::LIMIT / 1e6;
    let spacing = page.worded(excess.least_spacing);
    diagnostic!(Limit:
        "the hatching would pass the limit of {limit} million strokes; "
        HatchSpacing " {spacing} would work"
    )
}
