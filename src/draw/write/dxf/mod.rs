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

use crate::base::parallel;
use crate::draw::marks::{Drawing, Pass};
use space::Space;
use tags::{Handle, Tags};

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    // Each entity has a handle, and the header has to know where they end.
    let mut next = Handle::FIRST_FREE;
    let space = Space::of(drawing);
    let looks = Vec::from_iter(drawing.written().map(|parts| look::looks(parts, space)));
    let tables = tables::tables(space, &looks, &mut next);
    let parts = (looks.iter()).flat_map(|parts| parts.iter().map(|own| [own, &parts[0]]));
    let (parts, passes) = (Vec::from_iter(parts), drawing.passes());
    let count = |pass: &Pass| pass.marks.len() + drawing.layers[pass.layer].patches.len();
    let numbered = passes.iter().map(|pass| (pass, next.take(count(pass))));
    let layers = parallel::map(numbered, |(pass, first)| {
        entities::pass(drawing, pass, parts[pass.layer], first)
    });

    let (mut start, mut end) = (header(space, next), Tags::default());
    start.section("CLASSES").end_section();
    start.append(&tables);
    tables::blocks(&mut start);
    start.section("ENTITIES");
    tables::objects(end.end_section());
    end.add(0, "EOF");
    let mut all = [&start].into_iter().chain(&layers).chain([&end]);
    all.try_for_each(|tags| out.write_all(tags.bytes()))
}

fn header(space: Space, next: Handle) -> Tags {
    const MILLIMETRES: u8 = 4;
    let [least, most] = space.corners();
    let mut tags = Tags::default();
    tags.section("HEADER");
    tags.add(9, "$ACADVER").add(1, "AC1015");
    tags.add(9, "$DWGCODEPAGE").add(3, "ANSI_1252");
    tags.add(9, "$HANDSEED").add(5, next);
    tags.add(9, "$INSUNITS").add(70, MILLIMETRES);
    tags.add(9, "$MEASUREMENT").add(70, 1);
    tags.add(9, "$LWDISPLAY").add(290, 1);
    tags.add(9, "$EXTMIN").place(10, least);
    tags.add(9, "$EXTMAX").place(10, most);
    tags.add(9, "$LIMMIN").point(10, least);
    tags.add(9, "$LIMMAX").point(10, most);
    tags.end_section();
    tags
}
