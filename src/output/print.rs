//! PNG and PDF. Both are made from the SVG, so that all three show one picture.

use std::io::{self, Write};

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use super::drawing::Drawing;
use super::length::PX_PER_INCH;
use super::svg;

const INCHES_PER_METRE: f64 = 1000.0 / 25.4;

fn tree(drawing: &Drawing) -> io::Result<Tree> {
    let mut text = Vec::new();
    svg::write(drawing, &mut text)?;
    Tree::from_data(&text, &Options::default()).map_err(io::Error::other)
}

pub(super) fn png(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let too_large = |message| io::Error::new(io::ErrorKind::InvalidInput, message);
    let (width, height) = drawing.page.raster_size().map_err(too_large)?;
    let tree = tree(drawing)?;
    let mut pixmap = Pixmap::new(width, height).ok_or(io::ErrorKind::OutOfMemory)?;
    if drawing.background.is_none() {
        pixmap.fill(Color::WHITE);
    }
    let size = tree.size();
    let scale = Transform::from_scale(width as f32 / size.width(), height as f32 / size.height());
    resvg::render(&tree, scale, &mut pixmap.as_mut());

    let opaque = drawing
        .background
        .is_none_or(|color| color.alpha == u8::MAX);
    let (color_type, channels) = if opaque {
        (png::ColorType::Rgb, 3)
    } else {
        (png::ColorType::Rgba, 4)
    };
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(color_type);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Up);
    if drawing.page.is_paper() {
        let dots = (drawing.page.dpi() * INCHES_PER_METRE).round() as u32;
        let unit = png::Unit::Meter;
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu: dots,
            yppu: dots,
            unit,
        }));
    }
    let mut writer = encoder.write_header().map_err(io_error)?;
    let mut stream = writer.stream_writer_with_size(1 << 16).map_err(io_error)?;
    let mut row = Vec::new();
    for pixels in pixmap.pixels().chunks(width as usize) {
        row.clear();
        for pixel in pixels {
            let c = pixel.demultiply();
            row.extend_from_slice(&[c.red(), c.green(), c.blue(), c.alpha()]);
            row.truncate(row.len() - 4 + channels);
        }
        stream.write_all(&row)?;
    }
    stream.finish().map_err(io_error)?;
    writer.finish().map_err(io_error)
}

/// Keeps the kind of a failed write, by which a closed pipe is told from a full disk.
fn io_error(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

pub(super) fn pdf(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let page = svg2pdf::PageOptions {
        dpi: PX_PER_INCH as f32,
    };
    let pdf = svg2pdf::to_pdf(&tree(drawing)?, svg2pdf::ConversionOptions::default(), page);
    out.write_all(&pdf.map_err(|error| io::Error::other(error.to_string()))?)
}
