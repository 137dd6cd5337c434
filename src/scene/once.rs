//! Work that is done when it is first asked for.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Fills a cell without holding it meanwhile: a thread that waits for rayon takes up other work,
/// which may ask for the same cell.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

/// The last value that was made, and what it was made for.
pub(crate) struct Latest<K, V>(Mutex<Option<(K, Arc<V>)>>);

impl<K: PartialEq, V> Latest<K, V> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// The lock is not held while making: a thread that waits for rayon takes up other work.
    pub fn get(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = lock().as_ref().filter(|(known, _)| *known == key) {
            return value.clone();
        }
        let value = Arc::new(make(&key));
        *lock() = Some((key, value.clone()));
        value
    }
}
