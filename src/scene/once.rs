//! Work that is done when it is first asked for.

use std::sync::OnceLock;

/// Fills a cell without holding it meanwhile: a thread that waits for rayon takes up other work,
/// which may ask for the same cell.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
