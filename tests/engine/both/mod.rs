//! What is true of the default drawing and of the exact one alike. It is compiled once for each.

mod anywhere;
mod areas;
mod light;
mod paper;
mod silhouettes;
mod thin;

use crate::engine::page::{self, Page};
use crate::generator::Gltf;

fn draw(file: &Gltf, flags: &str) -> Page {
    draw_on(2, file, flags)
}

fn draw_on(threads: usize, file: &Gltf, flags: &str) -> Page {
    let mode = if module_path!().ends_with("exact") {
        "--exact"
    } else {
        ""
    };
    page::draw_on(threads, file, &format!("{mode} {flags}"))
}
