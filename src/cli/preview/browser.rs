//! Sends the user's browser to the preview.
//!
//! Every user of a machine can read a command line, so the address goes in a private file that
//! leads on to it. That lies in the home folder, since a sandboxed browser has a `/tmp` of its own.

use std::io::Write;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How long a browser may take to start.
const PATIENCE: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(20);

/// Returns, with the file gone, once `is_over` or the browser is given up on.
pub fn open(address: &str, is_over: impl Fn() -> bool) -> Result<()> {
    let home = std::env::home_dir().context("there is no home folder")?;
    let mut file = tempfile::Builder::new()
        .prefix("lineart-preview-")
        .suffix(".html")
        .tempfile_in(home)?;
    writeln!(
        file,
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={address}"><a href="{address}">The preview</a>"#
    )?;
    let (path, (report, launched)) = (file.path().to_owned(), mpsc::channel());
    // Some launchers return only when the browser does.
    thread::spawn(move || report.send(open::that(path)));
    let start = Instant::now();
    while !is_over() && start.elapsed() < PATIENCE {
        launched.try_recv().unwrap_or(Ok(()))?;
        thread::sleep(TICK);
    }
    Ok(())
}
