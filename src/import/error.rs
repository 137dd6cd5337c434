//! Why a file, or a part of it, could not be read.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::diagnostic::{Diagnostic, Phrase, diagnostic, printable};
use crate::base::parallel;
use crate::scene::Scene;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// Why a model could not be opened or posed. The caller names the model.
pub(super) fn refusal(message: impl Display) -> Diagnostic {
    terse(diagnostic!(Import: "{message}"))
}

/// As one short line that is safe for a terminal: a message may quote the file, where one string
/// can be megabytes long.
pub(super) fn terse(mut diagnostic: Diagnostic) -> Diagnostic {
    const KEPT_AT_EACH_END: usize = 400;
    for phrase in &mut diagnostic.phrases {
        let Phrase::Text(text) = phrase else { continue };
        let head = text.char_indices().nth(KEPT_AT_EACH_END);
        let tail = text.char_indices().nth_back(KEPT_AT_EACH_END);
        if let (Some((head, _)), Some((tail, _))) = (head, tail)
            && head < tail
        {
            text.replace_range(head..tail, "...");
        }
        *text = printable(text);
    }
    diagnostic
}

impl Diagnostic {
    /// Says which part of the file the error is about.
    pub(super) fn within(self, part: impl Display) -> Self {
        refusal(format_args!("{part}: ")).and(&self)
    }
}

/// The same for an entry of one of the file's lists.
pub(super) fn about(kind: &'static str, index: usize) -> impl Fn(Diagnostic) -> Diagnostic {
    move |cause| cause.within(format_args!("{kind} {index}"))
}

pub(super) fn unreadable(cause: std::io::Error) -> Diagnostic {
    refusal(format_args!("cannot read it: {cause}"))
}

impl Scene {
    /// Notes how many things were left out, if any.
    pub(super) fn skip(&mut self, count: u64, [one, many]: [&str; 2], why: &str) {
        let what = if count == 1 { one } else { many };
        let note = || diagnostic!(Skipped: "skipped {count} {what}: {why}");
        self.notes.extend((count > 0).then(note));
    }

    pub(super) fn skip_not_finite(&mut self, count: u64) {
        let what = ["triangle or line", "triangles or lines"];
        self.skip(count, what, "the coordinates are not finite");
    }
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::import::error::refusal(format_args!($($message)*)))
    };
}
pub(super) use refuse;

/// Follows a reference into one of the file's lists.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let count = list.len();
    match list.get(index) {
        Some(found) => Ok(found),
        None => refuse!("{kind} {index} does not exist (the file has {count})"),
    }
}

/// Runs another crate's decoder on bytes that may be damaged.
pub(super) fn decode<T, E: Display>(
    format: &str,
    decoder: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decoder)) {
        Ok(Ok(decoded)) => Ok(decoded),
        Ok(Err(cause)) => refuse!("its {format} data cannot be decoded ({cause})"),
        Err(_) => refuse!("its {format} data is damaged, and stopped the decoder"),
    }
}

/// Runs jobs in parallel and reports the first failure in their order, whichever came first in time.
pub(super) fn in_order<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    parallel::map(items, work).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoder_panic_becomes_an_error() {
        let result = decode("Draco", || -> std::result::Result<(), String> { panic!() });
        let message = result.unwrap_err().to_string();
        assert!(message.contains("Draco data is damaged"));
    }
}
