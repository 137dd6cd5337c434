//! Every test but the manual's, as one program, so that the generator is built and linked once.

#[path = "../fixtures/generator/mod.rs"]
mod generator;
#[path = "../fixtures/scenes/mod.rs"]
mod scenes;

mod cli;
mod engine;
mod import;
mod library;
