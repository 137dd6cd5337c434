//! Holds a fatal signal back while a temporary file exists, so that none is left behind.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

pub struct Signals {
    idle: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    held: Arc<AtomicUsize>,
    /// The one that ends the process with success.
    welcome: Option<i32>,
}

impl Signals {
    pub fn new(welcome: Option<i32>) -> io::Result<Self> {
        let (idle, held) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM].into_iter().chain(other_fatal_signals()) {
            flag::register_usize(signal, Arc::clone(&held), signal as usize)?;
            match Some(signal) == welcome {
                true => flag::register_conditional_shutdown(signal, 0, Arc::clone(&idle))?,
                false => flag::register_conditional_default(signal, Arc::clone(&idle))?,
            };
        }
        Ok(Self {
            idle,
            held,
            welcome,
        })
    }

    pub fn held_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.idle.store(false, SeqCst);
        let result = work();
        self.idle.store(true, SeqCst);
        match self.waiting() {
            None => result,
            signal if signal == self.welcome => low_level::exit(0),
            Some(signal) => {
                low_level::emulate_default_handler(signal).ok();
                low_level::exit(128 + signal)
            }
        }
    }

    pub fn waiting(&self) -> Option<i32> {
        Some(self.held.load(SeqCst) as i32).filter(|&signal| signal != 0)
    }
}

/// Those that end the process and are not ignored, as a hang-up is under `nohup`. Only Linux tells
/// which are ignored without unsafe code.
#[cfg(target_os = "linux")]
fn other_fatal_signals() -> Vec<i32> {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    let mut signals = vec![SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];
    signals.retain(|signal| ignored.is_some_and(|mask| mask >> (signal - 1) & 1 == 0));
    signals
}

#[cfg(not(target_os = "linux"))]
fn other_fatal_signals() -> Vec<i32> {
    Vec::new()
}
