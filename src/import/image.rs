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

impl Source {
    fn bitmap(&self, assets: &Assets) -> Result<Bitmap> {
        codecs::bitmap(&match self {
            Self::Bytes(bytes) => bytes.to_vec()?,
            Self::Uri(uri) => assets.fetch(uri, true)?.to_vec()?,
        })
    }
}

/// The first of these images of the file that can be decoded, once it is needed.
pub fn lazy(data: &Data, assets: Arc<Assets>, choices: &[usize]) -> Arc<Image> {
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
    named(name, move || {
        let load = |source: &Result<Source>| source.as_ref().map_err(Clone::clone)?.bitmap(&assets);
        let (last, better) = sources.split_last().expect("there is a choice");
        let found = better.iter().find_map(|source| load(source).ok());
        found.map_or_else(|| load(last), Ok)
    })
}

/// What `adapt` makes of the image in a file, once it is needed.
pub fn in_file(
    assets: Arc<Assets>,
    name: &str,
    adapt: impl Fn(Bitmap) -> Bitmap + Send + Sync + 'static,
) -> Arc<Image> {
    let source = Source::Uri(name.to_owned());
    let decoder = move || source.bitmap(&assets).map(&adapt);
    named(format!("\"{name}\""), decoder)
}

/// For a texture that does not exist, or names no image.
pub fn absent(texture: usize) -> Arc<Image> {
    let decoder = || refuse!("the file does not have it");
    named(format!("of texture {texture}"), decoder)
}

/// The name is made as fit for a terminal as a message is.
pub fn named(
    name: String,
    decoder: impl Fn() -> Result<Bitmap> + Send + Sync + 'static,
) -> Arc<Image> {
    Arc::new(Image::new(refusal(name).to_string(), Box::new(decoder)))
}
