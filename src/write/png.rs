//! The PNG writer, which renders the SVG.

use std::io::{self, Write};

use resvg::tiny_skia::{Color, Pixmap, Transform};

use super::drawing::Drawing;
use super::svg;

const INCHES_PER_METRE: f64 = 1000.0 / 25.4;

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let too_large = |message| io::Error::new(io::ErrorKind::InvalidInput, message);
    let (width, height) = drawing.page.raster_size().map_err(too_large)?;
    let tree = svg::tree(drawing)?;
    let mut pixmap = Pixmap::new(width, height).ok_or(io::ErrorKind::OutOfMemory)?;
    if drawing.background.is_none() {
        pixmap.fill(Color::WHITE);
    }
    let size = tree.size();
    let scale = Transform::from_scale(width as f32 / size.width(), height as f32 / size.height());
    resvg::render(&tree, scale, &mut pixmap.as_mut());
    // Encoded in memory, since the encoder would hide whether a write failed on a closed pipe.
    out.write_all(&encode(drawing, &pixmap)?)
}

fn encode(drawing: &Drawing, pixmap: &Pixmap) -> io::Result<Vec<u8>> {
    let opaque = drawing
        .background
        .is_none_or(|color| color.alpha == u8::MAX);
    let (color_type, channels) = if opaque {
        (png::ColorType::Rgb, 3)
    } else {
        (png::ColorType::Rgba, 4)
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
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
