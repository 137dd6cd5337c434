//! Finds and decodes images. Nothing that goes wrong here stops a drawing.

use std::sync::Arc;

use super::assets::{Assets, names_a_file};
use super::bytes::Bytes;
use super::codecs;
use super::data::Data;
use super::error::{Result, item, refusal, refuse};
use crate::scene::{Bitmap, Image};

enum Source {
    Bytes(Bytes),
    Uri(String),
}

/// The first of these images of the file that can be decoded, once it is needed.
pub fn lazy(data: &Data, assets: &Arc<Assets>, choices: &[usize]) -> Image {
    let source = |&index: &usize| {
        let json = item(&data.document.images, index, "image")?;
        match (json.buffer_view, &json.uri) {
            (Some(view), _) => data.view(view.0).map(Source::Bytes),
            (None, Some(uri)) => Ok(Source::Uri(uri.clone())),
            (None, None) => refuse!("it has no data"),
        }
    };
    let sources: Vec<Result<Source>> = choices.iter().map(source).collect();
    let last = choices[choices.len() - 1];
    let name = match (sources.last(), data.document.images.get(last)) {
        (Some(Ok(Source::Uri(uri))), _) if names_a_file(uri) => format!("\"{uri}\""),
        (_, Some(json)) if !json.name.is_empty() => format!("{last} \"{}\"", *json.name),
        _ => last.to_string(),
    };
    let assets = assets.clone();
    let decoder = move || {
        let load = |source: &Result<Source>| match source.as_ref().map_err(Clone::clone)? {
            Source::Bytes(bytes) => bitmap(bytes),
            Source::Uri(uri) => bitmap(&assets.fetch(uri, true)?),
        };
        let (last, better) = sources.split_last().expect("there is a choice");
        let found = better.iter().find_map(|source| load(source).ok());
        found.map_or_else(|| load(last), Ok)
    };
    Image::new(refusal(name).to_string(), Box::new(decoder))
}

/// What `adapt` makes of the image in a file, once it is needed.
pub fn in_file(
    assets: &Arc<Assets>,
    name: &str,
    adapt: impl Fn(Bitmap) -> Bitmap + Send + Sync + 'static,
) -> Image {
    let (assets, file) = (assets.clone(), name.to_owned());
    let decoder = move || {
        assets
            .fetch(&file, true)
            .and_then(|it| bitmap(&it))
            .map(&adapt)
    };
    Image::new(
        refusal(format_args!("\"{name}\"")).to_string(),
        Box::new(decoder),
    )
}

/// For a texture that does not exist, or names no image.
pub fn absent(texture: usize) -> Image {
    let decoder = || Err(refusal("the file does not have it"));
    Image::new(format!("of texture {texture}"), Box::new(decoder))
}

fn bitmap(bytes: &Bytes) -> Result<Bitmap> {
    codecs::bitmap(&bytes.to_vec()?)
}
