//! The buffers and images that a file refers to, read only from below the asset root.

use std::fs;
use std::path::{Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::bytes::Bytes;
use super::error::{Result, refusal, refuse, terse, unreadable};
use super::schema::Buffer;
use crate::base::diagnostic::diagnostic;

/// How many of a model's buffer files stay open. Some have thousands, more than a process may hold.
const OPEN_FILES: usize = 4;

pub struct Assets {
    /// What relative names start from.
    folder: PathBuf,
    root: PathBuf,
}

impl Assets {
    pub fn new(model: &Path, root: Option<&Path>) -> Self {
        let folder = model.parent().filter(|folder| *folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        Self {
            folder: folder.to_owned(),
            root: root.unwrap_or(folder).to_owned(),
        }
    }

    /// A buffer that cannot be had is an error only once something needs it: it may hold nothing
    /// but images, or the fallback for compressed data.
    pub fn buffers(&self, buffers: Vec<Buffer>, mut binary: Option<Bytes>) -> Vec<Result<Bytes>> {
        let load = |(index, buffer): (usize, Buffer)| {
            let uri = buffer.uri.as_deref().filter(|uri| !uri.is_empty());
            let name = match uri.filter(|uri| names_a_file(uri)) {
                Some(file) => format!("buffer \"{file}\""),
                None => format!("buffer {index}"),
            };
            let missing = || refusal("it has neither a uri nor a binary chunk");
            let bytes = match uri {
                Some(uri) => self.fetch(uri, index < OPEN_FILES),
                None => binary.take().ok_or_else(missing),
            };
            let bytes = bytes.map_err(|cause| cause.within(&name))?;
            let (len, wanted) = (bytes.len(), buffer.byte_length.0);
            // The length may count padding that was never written.
            if len.next_multiple_of(4) < wanted {
                refuse!(
                    "{name} is truncated: it has {len} bytes of {wanted}; copy or export it again"
                );
            }
            Ok(bytes)
        };
        buffers.into_iter().enumerate().map(load).collect()
    }

    pub fn fetch(&self, uri: &str, keep_open: bool) -> Result<Bytes> {
        if after_scheme(uri, "data:").is_some() {
            return embedded(uri).map(Bytes::in_memory);
        }
        let path = self.resolve(uri)?;
        // Opening a pipe or a device could wait for ever.
        if !fs::metadata(&path).map_err(unreadable)?.is_file() {
            refuse!("it is not a regular file");
        }
        let file = Bytes::open(&path)?;
        Ok(if keep_open { file } else { file.closed(path) })
    }

    /// The real path of a file below the root.
    pub fn resolve(&self, uri: &str) -> Result<PathBuf> {
        let (path, root) = self.locate(uri)?;
        if !path.starts_with(&root) {
            let root = root.display();
            return Err(terse(diagnostic!(Import:
                "it lies outside {root}; to allow it, pass a folder that holds it to " AssetRoot
            )));
        }
        Ok(path)
    }

    /// The real paths, with every link followed, of a file and of the root.
    pub fn locate(&self, uri: &str) -> Result<(PathBuf, PathBuf)> {
        let [decoded, raw] = spellings(uri)?;
        let root = self.root.canonicalize().or_else(|cause| {
            let root = self.root.display();
            refuse!("cannot read the asset root {root}: {cause}")
        })?;
        let exact = |name: &str| self.folder.join(name).canonicalize().ok();
        let found = exact(&decoded).or_else(|| exact(&raw));
        let Some(path) = found.or_else(|| self.in_any_case(&decoded, &root)) else {
            refuse!("there is no such file; keep a model together with the files exported with it");
        };
        Ok((path, root))
    }

    /// Where a file is looked for first, whether or not it is there.
    pub fn expected(&self, uri: &str) -> Result<PathBuf> {
        Ok(self.folder.join(&spellings(uri)?[0]))
    }

    /// Models made where file names ignore case often spell them differently.
    fn in_any_case(&self, name: &str, root: &Path) -> Option<PathBuf> {
        let mut path = self.folder.canonicalize().ok()?;
        for part in name.split('/') {
            path = path.join(part).canonicalize().ok().or_else(|| {
                let entries = fs::read_dir(path.starts_with(root).then_some(&path)?).ok()?;
                let names = entries.flatten().map(|entry| entry.file_name());
                let part = part.to_lowercase();
                let mut alike = names.filter(|it| it.to_string_lossy().to_lowercase() == part);
                let only = alike.next().filter(|_| alike.next().is_none())?;
                path.join(only).canonicalize().ok()
            })?;
        }
        Some(path)
    }
}

/// A file's name with its escapes decoded, and as it is written.
fn spellings(uri: &str) -> Result<[String; 2]> {
    let local = after_scheme(uri, "file://").filter(|path| path.starts_with('/'));
    let raw = local.unwrap_or(uri).replace('\\', "/");
    let decoded = percent_decode_str(&raw).decode_utf8_lossy();
    let decoded = decoded.replace('\\', "/");
    if decoded.contains("://") || decoded.starts_with("//") {
        refuse!(
            "nothing is read from the network; save it beside the model and refer to it by name"
        );
    }
    Ok([decoded, raw])
}

pub fn names_a_file(uri: &str) -> bool {
    !uri.is_empty() && after_scheme(uri, "data:").is_none()
}

fn after_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    let (start, rest) = uri.split_at_checked(scheme.len())?;
    start.eq_ignore_ascii_case(scheme).then_some(rest)
}

fn embedded(uri: &str) -> Result<Vec<u8>> {
    let Ok(url) = DataUrl::process(uri) else {
        refuse!("its data URI has no comma");
    };
    match url.decode_to_vec() {
        Ok((bytes, _)) => Ok(bytes),
        Err(cause) => refuse!("its base64 data is damaged: {cause}"),
    }
}
