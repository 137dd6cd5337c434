//! Everything that goes to standard error: errors, notes, figures and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lineart::printable;

use super::wording;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

pub fn error(error: &anyhow::Error) {
    line(&format!("error: {}", wording::error(error)));
}

pub fn note(text: &str) {
    line(&format!("note: {text}"));
}

/// Writes one line. If standard error is closed, there is nobody left to tell.
pub fn line(text: &str) {
    let line = printable(text) + "\n";
    io::stderr().write_all(line.as_bytes()).ok();
}

/// A bar that appears on a terminal once the work has taken a while, and goes when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn new(wanted: bool) -> Self {
        let bar = ProgressBar::hidden();
        let ticker = (wanted && io::stderr().is_terminal()).then(|| {
            bar.set_style(style("{spinner} {elapsed} {wide_msg}"));
            let (bar, (stop, stopped)) = (bar.clone(), mpsc::channel());
            let tick = move || {
                let wait = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if wait(PATIENCE) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    while wait(TICK) {
                        bar.tick();
                    }
                }
            };
            (stop, thread::spawn(tick))
        });
        Self { bar, ticker }
    }

    /// Turns the spinner into a bar that counts this many files or frames.
    pub fn count(&self, total: u64) {
        self.bar.set_length(total);
        self.bar
            .set_style(style("{bar:30} {pos}/{len}, {eta} left  {wide_msg}"));
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    pub fn doing(&self, name: &str, stage: &str) {
        if self.ticker.is_some() {
            self.bar.set_message(printable(&format!("{name}: {stage}")));
        }
    }

    /// Takes the bar out of the way while something else is written.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            thread.join().ok();
        }
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid")
}
