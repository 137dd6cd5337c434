//! The PNG writer.

use std::io::{self, Write};

use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Stroke, StrokeDash,
    Transform,
};

use super::path_data::rounded;
use crate::draw::marks::{Brush, Drawing, DrawnLayer, Path, SEAM_WIDTH};
use crate::draw::style::Cap;
use crate::scene::Rgb;

const INCHES_PER_METRE: f64 = 1000.0 / 25.4;

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let too_large = |message| io::Error::new(io::ErrorKind::InvalidInput, message);
    let (width, height) = drawing.page.raster_size().map_err(too_large)?;
    let blank = || Pixmap::new(width, height).ok_or(io::ErrorKind::OutOfMemory);
    let size = drawing.page.size();
    let scale = Transform::from_scale(
        width as f32 / size.width as f32,
        height as f32 / size.height as f32,
    );
    let mut pixmap = blank()?;
    pixmap.fill(match drawing.background {
        Some(paper) => color(paper.rgb, paper.opacity()),
        None => tiny_skia::Color::WHITE,
    });
    for drawn in drawing.layers.iter().filter(|drawn| drawn.shows()) {
        let paint_on = |pixmap: &mut Pixmap, opacity| {
            for path in drawing.paths(drawn) {
                paint(pixmap, drawn, &path, opacity, scale);
            }
        };
        if drawn.fades_whole() {
            let mut whole = blank()?;
            paint_on(&mut whole, 1.0);
            let faded = PixmapPaint {
                opacity: drawn.opacity as f32,
                ..PixmapPaint::default()
            };
            pixmap.draw_pixmap(0, 0, whole.as_ref(), &faded, Transform::identity(), None);
        } else {
            paint_on(&mut pixmap, drawn.opacity);
        }
    }
    // Encoded in memory, since the encoder would hide whether a write failed on a closed pipe.
    out.write_all(&encode(drawing, &pixmap)?)
}

fn color([r, g, b]: Rgb, opacity: f64) -> tiny_skia::Color {
    tiny_skia::Color::from_rgba8(r, g, b, (opacity * 255.0).round() as u8)
}

fn paint(pixmap: &mut Pixmap, drawn: &DrawnLayer, path: &Path, opacity: f64, scale: Transform) {
    let mut builder = PathBuilder::new();
    path.subpaths(|points, closed| {
        for (index, [x, y]) in rounded(points).enumerate() {
            match index {
                0 => builder.move_to(x, y),
                _ => builder.line_to(x, y),
            }
        }
        if closed {
            builder.close();
        }
    });
    let Some(shape) = builder.finish() else {
        return;
    };
    let mut paint = Paint::default();
    paint.set_color(color(path.color, opacity));
    let mut stroke = Stroke {
        width: SEAM_WIDTH as f32,
        line_join: LineJoin::Round,
        ..Stroke::default()
    };
    let brush = path.brush;
    match brush {
        Brush::Line => {
            stroke.width = path.width as f32;
            stroke.line_cap = match drawn.cap {
                Cap::Round => LineCap::Round,
                Cap::Butt => LineCap::Butt,
                Cap::Square => LineCap::Square,
            };
            let dashes = drawn.dashes_of(path).map(|dash| dash as f32);
            stroke.dash = StrokeDash::new(dashes.collect(), 0.0);
        }
        Brush::Outline | Brush::Swelling => {
            pixmap.fill_path(&shape, &paint, FillRule::Winding, scale, None)
        }
        Brush::Tint | Brush::Tile => {
            pixmap.fill_path(&shape, &paint, FillRule::EvenOdd, scale, None)
        }
    }
    if matches!(brush, Brush::Line | Brush::Tile) {
        pixmap.stroke_path(&shape, &paint, &stroke, scale, None);
    }
}

fn encode(drawing: &Drawing, pixmap: &Pixmap) -> io::Result<Vec<u8>> {
    let (color_type, channels) = match drawing.background {
        Some(paper) if paper.alpha < u8::MAX => (png::ColorType::Rgba, 4),
        _ => (png::ColorType::Rgb, 3),
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(color_type);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Up);
    if drawing.page.is_paper() {
        let [xppu, yppu] = [(drawing.page.dpi() * INCHES_PER_METRE).round() as u32; 2];
        let unit = png::Unit::Meter;
        encoder.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu, unit }));
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    let mut row = Vec::new();
    for pixels in pixmap.pixels().chunks(pixmap.width() as usize) {
        row.clear();
        for pixel in pixels {
            let c = pixel.demultiply();
            row.extend_from_slice(&[c.red(), c.green(), c.blue(), c.alpha()]);
            row.truncate(row.len() - 4 + channels);
        }
        stream.write_all(&row)?;
    }
    stream.finish()?;
    writer.finish()?;
    Ok(bytes)
}
