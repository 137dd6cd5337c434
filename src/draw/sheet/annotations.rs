//! What has to find room among the rest, and so comes last: all that is said of holes, bosses and fillets, and
//! the letters of sections and details.

use super::ink::Ink;
use super::ordinate::placing;
use super::{Picture, Room, Sheet, Sizes};
use crate::base::diagnostic::diagnostic;
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::scene::reading::{Kind, Round};

impl Sheet {
    /// Sizes are given if there are overall ones. `has_trails` if those mark the axes of an explosion.
    pub fn annotate(
        &self,
        ink: &mut Ink,
        mut room: Room,
        rounds: &[Round],
        pictures: &[Picture],
        sizes: Option<&mut Sizes>,
        has_trails: bool,
    ) {
        let is_left = |round: &&Round| pictures.iter().any(|it| !it.has_lost(round));
        let (room, rounds) = (
            &mut room,
            &Vec::from_iter(rounds.iter().filter(is_left).copied()),
        );
        let show = |picture| {
            let picture: &Picture = picture;
            parallel::gather(rounds.len(), 64, |k| {
                picture.show(k, &rounds[k], room, self.mm)
            })
        };
        let shown = parallel::map(pictures, show);
        for (picture, shown) in pictures
            .iter()
            .zip(&shown)
            .filter(|_| self.layers.has(Layer::Centre))
        {
            let mouths = Vec::from_iter(rounds.iter().filter_map(|it| picture.mouth(it, room)));
            ink.centres(picture, shown, &mouths, !has_trails);
        }
        let shown = Vec::from_iter(shown.into_iter().flatten());
        // A view in which nothing is true to shape is a picture, and no one looks for such sizes in it.
        let is_true = |it: &Picture| it.camera.is_square_on();
        let mut sizes = sizes.filter(|_| !shown.is_empty() || pictures.iter().any(is_true));
        let (placed, mut missing) = (placing(&shown, rounds.len()), 0);
        for picture in pictures {
            let own = placed
                .iter()
                .flatten()
                .filter(|it| std::ptr::eq(it.picture, picture));
            let own = Vec::from_iter(own.copied());
            if let Some(sizes) = sizes.as_mut().filter(|_| !own.is_empty()) {
                missing += ink.ordinates(room, sizes, picture, &own);
            }
        }
        (pictures.iter().flat_map(|it| &it.tags)).for_each(|it| ink.tag(room, it));
        for &(circle, letter) in pictures.iter().flat_map(|it| &it.places) {
            ink.name_place(room, circle, letter);
        }
        if sizes.is_none() {
            return;
        }
        missing += ink.callouts(room, rounds, &shown, pictures);
        if missing > 0 {
            ink.notes.push(diagnostic!(Substituted:
                "sizes left out, for want of room or of a view that shows them: {missing}; a larger " Size " or a " Detail " holds more"
            ));
        }
        let is_lost = |(round, placed): &(&Round, &Option<_>)| {
            round.is_hole() && round.kind == Kind::Cylinder && placed.is_none()
        };
        let lost = rounds.iter().zip(&placed).filter(is_lost).count();
        if lost > 0 {
            ink.notes.push(diagnostic!(Substituted:
                "holes that are not placed, since no view shows them end-on: {lost}"
            ));
        }
    }
}
