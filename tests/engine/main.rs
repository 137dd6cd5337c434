//! What the engine draws, held against answers worked out on paper and against plain rays.

#[path = "../../fixtures/generator/mod.rs"]
mod generator;

mod anywhere;
mod areas;
mod bucket;
mod closure;
mod darkness;
mod forms;
mod lattice;
mod light;
mod materials;
mod page;
mod paper;
mod rays;
mod round;
mod seams;
mod silhouettes;
mod textures;
mod thin;
