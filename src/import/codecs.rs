//! PNG, JPEG, WebP and KTX2, told apart by content. Of an animation, only the still image is read.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::error::{Result, decode, refuse};
use super::limits;
use crate::scene::Bitmap;

/// The most that a decoder may hold. Only an image of 16 bits reaches it within the texels' limit.
const MOST_BYTES: usize = 512 << 20;
const TOO_LARGE: &str = "Memory limit exceeded";

pub fn bitmap(file: &[u8]) -> Result<Bitmap> {
    if file.starts_with(b"\x89PNG\r\n\x1a\n") {
        png(file)
    } else if file.starts_with(b"\xff\xd8\xff") {
        jpeg(file)
    } else if file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WEBP") {
        webp(file)
    } else if file.starts_with(b"\xabKTX 20\xbb") {
        ktx2(file)
    } else {
        refuse!("it is not PNG, JPEG, WebP or KTX2, which are the formats that are read")
    }
}

fn png(file: &[u8]) -> Result<Bitmap> {
    let fault = |cause| match cause {
        png::DecodingError::IoError(cause) => cause.to_string(),
        png::DecodingError::Format(_) => format!("Format error decoding Png: {cause}"),
        png::DecodingError::Parameter(_) => format!("The parameter is malformed: {cause}"),
        png::DecodingError::LimitsExceeded => TOO_LARGE.to_owned(),
    };
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_limits(png::Limits { bytes: MOST_BYTES });
    // A palette, a transparent colour and depths under 8 bits all become plain channels.
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decode("image", || decoder.read_info().map_err(fault))?;
    let (size, (color, bits)) = (reader.info().size(), reader.output_color_type());
    let read = |out: &mut [u8]| reader.next_frame(out).map(drop).map_err(fault);
    unpack(size, color.samples(), bits as usize / 8, read)
}

fn jpeg(file: &[u8]) -> Result<Bitmap> {
    let fault = |cause| match cause {
        DecodeErrors::Unsupported(kind) => {
            format!("The decoder for Jpeg does not support the format features {kind:?}")
        }
        DecodeErrors::LargeDimensions(_) => "Image size exceeds limit".to_owned(),
        _ => format!("Format error decoding Jpeg: {cause}"),
    };
    let options = DecoderOptions::default().set_strict_mode(false);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let open = |options| JpegDecoder::new_with_options(ZCursor::new(file), options);
    let mut header = open(options);
    decode("image", || header.decode_headers().map_err(fault))?;
    let (width, height) = header.dimensions().unwrap_or_default();
    // The decoder turns the other spaces, such as CMYK, into RGB.
    let space = match header.input_colorspace() {
        Some(own @ (ColorSpace::Luma | ColorSpace::LumaA | ColorSpace::RGBA)) => own,
        _ => ColorSpace::RGB,
    };
    let mut decoder = open(options.jpeg_set_out_colorspace(space));
    let read = |out: &mut [u8]| decoder.decode_into(out).map_err(fault);
    let size = (width as u32, height as u32);
    unpack(size, space.num_components(), 1, read)
}

fn webp(file: &[u8]) -> Result<Bitmap> {
    let fault = |cause| match cause {
        image_webp::DecodingError::IoError(cause) => cause.to_string(),
        _ => format!("Format error decoding WebP: {cause}"),
    };
    let open = || image_webp::WebPDecoder::new(Cursor::new(file)).map_err(fault);
    let mut decoder = decode("image", open)?;
    let (size, channels) = (decoder.dimensions(), 3 + usize::from(decoder.has_alpha()));
    let read = |out: &mut [u8]| decoder.read_image(out).map_err(fault);
    unpack(size, channels, 1, read)
}

fn ktx2(file: &[u8]) -> Result<Bitmap> {
    /// Where the header has the start, the length and the unpacked length of the largest level.
    const LEVEL: usize = 80;
    let word = |k: usize| {
        Some(u64::from_le_bytes(
            *file.get(LEVEL + 8 * k..)?.first_chunk()?,
        ))
    };
    let end = word(0).zip(word(1)).map(|it| it.0.saturating_add(it.1));
    if end.is_none_or(|end| end > file.len() as u64) {
        refuse!("its KTX2 data is truncated");
    }
    // The transcoder makes room for that much unasked.
    limits::check(
        word(2).unwrap_or(0),
        MOST_BYTES as u64,
        "bytes once it is unpacked",
    )?;
    let fault = |cause| match cause {
        basisu::Error::InvalidData => "it is damaged, or is KTX2 without Basis Universal",
        basisu::Error::Unsupported { .. } => "it is KTX2 of a high dynamic range",
        basisu::Error::VideoRequiresState => "it is a KTX2 video",
        _ => "its KTX2 blocks are damaged",
    };
    let texture = decode("image", || Transcoder::new(file).map_err(fault))?;
    unpack(texture.base_dimensions(), 4, 1, |out| {
        let read = texture.transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, out);
        read.map_err(|cause| fault(cause).to_owned())
    })
}

/// Holds an image against the limits, and makes RGBA of the samples that `read` gives, which have
/// `depth` bytes each.
fn unpack(
    (width, height): (u32, u32),
    channels: usize,
    depth: usize,
    read: impl FnOnce(&mut [u8]) -> std::result::Result<(), String>,
) -> Result<Bitmap> {
    let texels = u64::from(width) * u64::from(height);
    if texels == 0 {
        refuse!("it is empty");
    }
    limits::check(texels, limits::TEXELS, "texels")?;
    limits::Budget::default().spend(texels as usize, 8)?;
    let len = texels as usize * channels * depth;
    if len > MOST_BYTES {
        refuse!("its image data cannot be decoded ({TOO_LARGE})");
    }
    let mut samples = vec![0; len];
    decode("image", || read(&mut samples))?;
    if depth == 2 {
        let rounded = |wide| ((u32::from(u16::from_be_bytes(wide)) + 128) / 257) as u8;
        samples = convert(&samples, rounded);
    }
    Ok(Bitmap {
        width: width as usize,
        height: height as usize,
        texels: match channels {
            1 => convert(&samples, |[grey]| [grey, grey, grey, u8::MAX]),
            2 => convert(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
            3 => convert(&samples, |[r, g, b]| [r, g, b, u8::MAX]),
            _ => samples.as_chunks().0.to_vec(),
        },
    })
}

fn convert<const N: usize, T>(bytes: &[u8], each: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(each).collect()
}
