//! The DXF writer: AutoCAD 2000 text, in millimetres.
//!
//! It is written here because the `dxf` crate would bring `chrono`, `uuid` and every codec of
//! `image` with it, for three kinds of entity.

mod entities;
mod look;
mod space;
mod tables;
mod tags;

use std::io::{self, Write};

use rayon::prelude::*;

use crate::draw::marks::Drawing;
use space::Space;
use tags::{Handle, Tags};

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    // Each entity has a handle, and the header has to know where they end.
    let mut next = Handle::FIRST_FREE;
    let looks = look::looks(drawing);
    let tables = tables::tables(drawing, &looks, &mut next);
    let firsts = drawing
        .layers
        .iter()
        .map(|it| next.take(it.marks.len() + it.patches.len()));
    let firsts: Vec<_> = firsts.collect();
    let layers = drawing.layers.par_iter().zip(&looks).zip(firsts);
    let layers: Vec<_> = layers
        .map(|((drawn, look), first)| {
            entities::layer(drawing, drawn, [look, &looks[look.usual]], first)
        })
        .collect();

    let (mut start, mut end) = (header(drawing, next), Tags::default());
    start.section("CLASSES").end_section();
    start.append(&tables);
    tables::blocks(&mut start);
    start.section("ENTITIES");
    tables::objects(end.end_section());
    end.add(0, "EOF");
    let mut all = [&start].into_iter().chain(&layers).chain([&end]);
    all.try_for_each(|tags| out.write_all(tags.bytes()))
}

fn header(drawing: &Drawing, next: Handle) -> Tags {
    const MILLIMETRES: u8 = 4;
    let [least, most] = Space::of(drawing).corners();
    let mut tags = Tags::default();
    tags.section("HEADER");
    tags.add(9, "$ACADVER").add(1, "AC1015");
    tags.add(9, "$DWGCODEPAGE").add(3, "ANSI_1252");
    tags.add(9, "$HANDSEED").add(5, next);
    tags.add(9, "$INSUNITS").add(70, MILLIMETRES);
    tags.add(9, "$MEASUREMENT").add(70, 1);
    tags.add(9, "$LWDISPLAY").add(290, 1);
    tags.add(9, "$EXTMIN").point(10, least).add(30, 0);
    tags.add(9, "$EXTMAX").point(10, most).add(30, 0);
    tags.add(9, "$LIMMIN").point(10, least);
    tags.add(9, "$LIMMAX").point(10, most);
    tags.end_section();
    tags
}
