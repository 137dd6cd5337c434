//! The PDF writer.

use std::collections::BTreeSet;
use std::io::{self, Write};

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::writers::Resources;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, TextStr};

use super::curves::{self, Piece};
use super::path_data::rounded;
use crate::base::geom::Point;
use crate::draw::marks::{Brush, Drawing, DrawnLayer, SEAM_WIDTH};
use crate::draw::style::{Cap, PX_PER_INCH};
use crate::scene::Rgb;

const POINTS_PER_PX: f32 = 72.0 / PX_PER_INCH as f32;
/// Readers take no side of more units than this, so a longer page gets a larger unit.
const MAX_UNITS: f32 = 14_400.0;
const DEFLATE_LEVEL: u8 = 3;

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let size = drawing.page.size();
    let (width, height) = (size.width as f32, size.height as f32);
    let (mut painter, mut content) = (Painter::default(), Content::new());
    let user_unit = (width.max(height) * POINTS_PER_PX / MAX_UNITS).ceil();
    let scale = POINTS_PER_PX / user_unit;
    content.transform([scale, 0.0, 0.0, -scale, 0.0, height * scale]);
    if let Some(paper) = drawing.paper() {
        content.save_state();
        painter.set_opacity(paper.opacity(), &mut content);
        set_color(paper.rgb, &mut content);
        content.rect(0.0, 0.0, width, height).fill_nonzero();
        content.restore_state();
    }
    for drawn in drawing.layers.iter().filter(|drawn| drawn.shows()) {
        painter.layer(drawing, drawn, &mut content);
    }

    let mut pdf = Pdf::new();
    let [catalog, info, pages, page, contents, resources] = [1, 2, 3, 4, 5, 6].map(Ref::new);
    let form_id = |index: usize| Ref::new(resources.get() + 1 + index as i32);
    pdf.catalog(catalog).pages(pages);
    pdf.document_info(info).producer(TextStr("lineart"));
    pdf.pages(pages).kids([page]).count(1);
    let mut leaf = pdf.page(page);
    leaf.parent(pages)
        .media_box(Rect::new(0.0, 0.0, width * scale, height * scale))
        .contents(contents)
        .pair(Name(b"Resources"), resources);
    if user_unit > 1.0 {
        leaf.user_unit(user_unit);
    }
    leaf.finish();
    pdf.stream(contents, &deflated(content))
        .filter(Filter::FlateDecode);

    let mut named: Resources = pdf.indirect(resources).start();
    let mut states = named.ext_g_states();
    for &alpha in &painter.alphas {
        let mut state = states.insert(Name(alpha_name(alpha).as_bytes())).dict();
        let opacity = f32::from(alpha) / 255.0;
        state.pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
    }
    states.finish();
    let names = Vec::from_iter((0..painter.forms.len()).map(form_name));
    let names = names.iter().map(|name| Name(name.as_bytes()));
    named.x_objects().pairs(names.zip((0..).map(form_id)));
    named.finish();

    for (index, data) in painter.forms.iter().enumerate() {
        let mut form = pdf.form_xobject(form_id(index), data);
        form.bbox(Rect::new(0.0, 0.0, width, height))
            .group()
            .transparency();
        form.filter(Filter::FlateDecode)
            .pair(Name(b"Resources"), resources);
    }
    out.write_all(&pdf.finish())
}

/// Collects the resources that the content refers to.
#[derive(Default)]
struct Painter {
    alphas: BTreeSet<u8>,
    /// The layers that fade as a whole, deflated.
    forms: Vec<Vec<u8>>,
}

impl Painter {
    fn layer(&mut self, drawing: &Drawing, drawn: &DrawnLayer, content: &mut Content) {
        content.save_state();
        self.set_opacity(drawn.opacity, content);
        if drawn.fades_whole() {
            let mut form = Content::new();
            paint(drawing, drawn, &mut form);
            content.x_object(Name(form_name(self.forms.len()).as_bytes()));
            self.forms.push(deflated(form));
        } else {
            paint(drawing, drawn, content);
        }
        content.restore_state();
    }

    fn set_opacity(&mut self, opacity: f64, content: &mut Content) {
        let alpha = (opacity * 255.0).round() as u8;
        if alpha < u8::MAX {
            self.alphas.insert(alpha);
            content.set_parameters(Name(alpha_name(alpha).as_bytes()));
        }
    }
}

fn paint(drawing: &Drawing, drawn: &DrawnLayer, content: &mut Content) {
    content
        .set_line_join(LineJoinStyle::RoundJoin)
        .set_line_cap(match drawn.cap {
            Cap::Butt => LineCapStyle::ButtCap,
            Cap::Round => LineCapStyle::RoundCap,
            Cap::Square => LineCapStyle::ProjectingSquareCap,
        });
    for path in drawing.paths(drawn) {
        let brush = path.brush;
        set_color(path.color, content);
        content.set_line_width(if brush == Brush::Line {
            path.width
        } else {
            SEAM_WIDTH
        } as f32);
        if !drawn.dashes.is_empty() {
            content.set_dash_pattern(drawn.dashes_of(&path).map(|dash| dash as f32), 0.0);
        }
        path.subpaths(|points, closed| {
            match drawing.curves {
                true => add_curves(&curves::fit(points, closed, drawing), content),
                false => add_lines(points, content),
            }
            if closed {
                content.close_path();
            }
        });
        match brush {
            Brush::Line => content.stroke(),
            Brush::Outline | Brush::Swelling => content.fill_nonzero(),
            Brush::Tint => content.fill_even_odd(),
            Brush::Tile => content.fill_even_odd_and_stroke(),
        };
    }
}

fn add_lines(points: &[Point], content: &mut Content) {
    for (index, [x, y]) in rounded(points).enumerate() {
        match index {
            0 => content.move_to(x, y),
            _ => content.line_to(x, y),
        };
    }
}

fn add_curves(pieces: &[Piece], content: &mut Content) {
    let round = |px: f64| (px * 100.0).round() as f32 / 100.0;
    let cubic = |content: &mut Content, points: [Point; 3]| {
        let ([x1, x2, x3], [y1, y2, y3]) =
            (points.map(|it| round(it.x)), points.map(|it| round(it.y)));
        content.cubic_to(x1, y1, x2, y2, x3, y3);
    };
    for &piece in pieces {
        match piece {
            Piece::Move(to) => _ = content.move_to(round(to.x), round(to.y)),
            Piece::Line(to) => _ = content.line_to(round(to.x), round(to.y)),
            Piece::Cubic(points) => cubic(content, points),
            Piece::Arc(arc, to) => curves::arc_as_cubics(arc, to).for_each(|it| cubic(content, it)),
        }
    }
}

fn set_color(rgb: Rgb, content: &mut Content) {
    let [r, g, b] = rgb.map(|byte| f32::from(byte) / 255.0);
    content.set_fill_rgb(r, g, b).set_stroke_rgb(r, g, b);
}

fn alpha_name(alpha: u8) -> String {
    format!("alpha{alpha}")
}

fn form_name(index: usize) -> String {
    format!("group{index}")
}

fn deflated(content: Content) -> Vec<u8> {
    compress_to_vec_zlib(&content.finish(), DEFLATE_LEVEL)
}
