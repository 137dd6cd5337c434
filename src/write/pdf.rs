//! The PDF writer, which restates the SVG's paths. The `svg2pdf` crate would do that too, but it
//! lists resources in the order of a hash map, so its bytes differ from run to run.

use std::collections::BTreeSet;
use std::io::{self, Write};

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, TextStr};
use resvg::usvg::tiny_skia_path::PathSegment;
use resvg::usvg::{FillRule, Group, LineCap, Node, Opacity, Paint, Path};

use super::drawing::Drawing;
use super::length::PX_PER_INCH;
use super::svg;

const POINTS_PER_PX: f32 = 72.0 / PX_PER_INCH as f32;
/// Readers take no side of more units than this, so a longer page gets a larger unit.
const MAX_UNITS: f32 = 14_400.0;
const DEFLATE_LEVEL: u8 = 3;

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let tree = svg::tree(drawing)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let (mut painter, mut content) = (Painter::default(), Content::new());
    let user_unit = (width.max(height) * POINTS_PER_PX / MAX_UNITS).ceil();
    let scale = POINTS_PER_PX / user_unit;
    content.transform([scale, 0.0, 0.0, -scale, 0.0, height * scale]);
    content.set_line_join(LineJoinStyle::RoundJoin);
    painter.group(tree.root(), &mut content);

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

    let mut named = pdf
        .indirect(resources)
        .start::<pdf_writer::writers::Resources>();
    let mut states = named.ext_g_states();
    for &alpha in &painter.alphas {
        let mut state = states.insert(Name(alpha_name(alpha).as_bytes())).dict();
        let opacity = f32::from(alpha) / 255.0;
        state.pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
    }
    states.finish();
    let mut forms = named.x_objects();
    for index in 0..painter.forms.len() {
        forms.pair(Name(form_name(index).as_bytes()), form_id(index));
    }
    forms.finish();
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
    /// The groups that fade as a whole, deflated.
    forms: Vec<Vec<u8>>,
}

impl Painter {
    fn group(&mut self, group: &Group, content: &mut Content) {
        let t = group.transform();
        content
            .save_state()
            .transform([t.sx, t.ky, t.kx, t.sy, t.tx, t.ty]);
        if group.opacity() == Opacity::ONE {
            self.children(group, content);
        } else {
            let mut form = Content::new();
            self.children(group, &mut form);
            self.set_opacity(group.opacity(), content);
            content.x_object(Name(form_name(self.forms.len()).as_bytes()));
            self.forms.push(deflated(form));
        }
        content.restore_state();
    }

    fn children(&mut self, group: &Group, content: &mut Content) {
        for node in group.children() {
            match node {
                Node::Group(group) => self.group(group, content),
                Node::Path(path) => self.path(path, content),
                Node::Image(_) | Node::Text(_) => unreachable!("a drawing has only paths"),
            }
        }
    }

    fn path(&mut self, path: &Path, content: &mut Content) {
        content.save_state();
        // No path of ours has a fill and a stroke of different opacities.
        let stroke_opacity = path.stroke().map(|stroke| stroke.opacity());
        let opacity = path.fill().map(|fill| fill.opacity()).or(stroke_opacity);
        self.set_opacity(opacity.unwrap_or(Opacity::ONE), content);
        if let Some(fill) = path.fill() {
            let [r, g, b] = rgb(fill.paint());
            content.set_fill_rgb(r, g, b);
        }
        if let Some(stroke) = path.stroke() {
            let [r, g, b] = rgb(stroke.paint());
            content
                .set_stroke_rgb(r, g, b)
                .set_line_width(stroke.width().get());
            content.set_line_cap(match stroke.linecap() {
                LineCap::Butt => LineCapStyle::ButtCap,
                LineCap::Round => LineCapStyle::RoundCap,
                LineCap::Square => LineCapStyle::ProjectingSquareCap,
            });
            if let Some(dashes) = stroke.dasharray() {
                content.set_dash_pattern(dashes.iter().copied(), 0.0);
            }
        }
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(to) => content.move_to(to.x, to.y),
                PathSegment::LineTo(to) => content.line_to(to.x, to.y),
                PathSegment::Close => content.close_path(),
                PathSegment::QuadTo(..) | PathSegment::CubicTo(..) => {
                    unreachable!("a drawing has no curves")
                }
            };
        }
        match (path.fill().map(|fill| fill.rule()), path.stroke()) {
            (Some(FillRule::EvenOdd), Some(_)) => content.fill_even_odd_and_stroke(),
            (Some(FillRule::EvenOdd), None) => content.fill_even_odd(),
            (Some(FillRule::NonZero), Some(_)) => content.fill_nonzero_and_stroke(),
            (Some(FillRule::NonZero), None) => content.fill_nonzero(),
            (None, Some(_)) => content.stroke(),
            (None, None) => content.end_path(),
        };
        content.restore_state();
    }

    fn set_opacity(&mut self, opacity: Opacity, content: &mut Content) {
        if opacity != Opacity::ONE {
            self.alphas.insert(opacity.to_u8());
            content.set_parameters(Name(alpha_name(opacity.to_u8()).as_bytes()));
        }
    }
}

fn rgb(paint: &Paint) -> [f32; 3] {
    let Paint::Color(color) = paint else {
        unreachable!("a drawing has only flat colours")
    };
    [color.red, color.green, color.blue].map(|byte| f32::from(byte) / 255.0)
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
