//! What keeps the machine's other users out: the first part of every path that is served.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use constant_time_eq::constant_time_eq;

pub struct Secret {
    pub text: String,
    is_used: AtomicBool,
}

impl Secret {
    pub fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).context("cannot make a secret for the address")?;
        Ok(Self {
            text: format!("{:032x}", u128::from_le_bytes(bytes)),
            is_used: AtomicBool::new(false),
        })
    }

    /// The rest of a path that starts with it.
    pub fn admit<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (given, rest) = path.strip_prefix('/')?.split_at_checked(self.text.len())?;
        constant_time_eq(given.as_bytes(), self.text.as_bytes()).then(|| {
            self.is_used.store(true, Ordering::Relaxed);
            rest
        })
    }

    /// Whether a request has come with it.
    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Relaxed)
    }
}
