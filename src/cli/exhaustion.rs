//! Ends the run with an error when memory runs out, where Rust would abort or Linux would kill.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use lineart::{Memory, printable};

/// The run ends once less is left than this share of what it holds. A small process is thus not the
/// one to go when others fill the machine.
const RESERVE: u64 = 16;
/// In bytes a second, more than one thread can fill of fresh memory.
const FILL_RATE: f64 = 8e9;

/// What the message starts with. It is made beforehand, since then nothing can be.
static SUBJECT: Mutex<String> = Mutex::new(String::new());

/// Names the model that is worked on from now on.
pub fn blame(name: &str) {
    let subject = format!("{}: ", printable(name));
    *SUBJECT.lock().unwrap_or_else(PoisonError::into_inner) = subject;
}

/// It allocates nothing, so the allocator may call it. The lock keeps other threads from repeating it.
pub fn end() -> ! {
    let subject = SUBJECT.lock().unwrap_or_else(PoisonError::into_inner);
    let why = "there is not enough memory; allow more, or draw less of the model with --only";
    writeln!(io::stderr(), "error: {subject}{why}").ok();
    signal_hook::low_level::exit(1)
}

/// Starts the workers, whose stacks take memory too, and a thread that watches what is left.
pub fn prepare() -> Result<()> {
    let why = "there is not enough memory, or no more threads are allowed; RAYON_NUM_THREADS asks for fewer";
    rayon::ThreadPoolBuilder::new()
        .build_global()
        .context(why)?;
    let rate = FILL_RATE * rayon::current_num_threads() as f64;
    let watch = move || {
        while let Some(Memory { held, left, .. }) = Memory::now() {
            if left < held / RESERVE {
                end();
            }
            let until_full = Duration::from_secs_f64(left as f64 / rate);
            thread::sleep(until_full.max(Duration::from_millis(1)));
        }
    };
    thread::Builder::new().spawn(watch).context(why)?;
    Ok(())
}
