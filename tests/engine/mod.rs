//! What the engine draws, held against answers worked out on paper and against plain rays.

mod bucket;
#[path = "both/mod.rs"]
mod by_default;
mod closure;
mod darkness;
#[allow(clippy::duplicate_mod)]
#[path = "both/mod.rs"]
mod exact;
mod folds;
mod forms;
mod lattice;
mod materials;
mod page;
mod rays;
mod round;
mod seams;
mod still_life;
mod textures;
mod untidied;
mod weight;
