//! Reads the command line, runs the command and turns its outcome into an exit code.

mod allocator;
mod check;
mod console;
mod exhaustion;
mod flags;
mod frames;
mod guard;
mod help;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod huge_pages;
mod input;
mod jobs;
mod man;
mod patterns;
#[cfg(feature = "preview")]
mod preview;
mod render;
mod resolve;
mod save;
mod seal;
mod signals;
mod stats;
mod values;
mod wording;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches};
use lineart::{Cause, Diagnostic, Style};

use flags::{Cli, Command, InfoFlags};

/// A command line that no input could make right.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! usage {
    ($($message:tt)*) => {
        anyhow::bail!($crate::cli::Usage(format!($($message)*)))
    };
}
use usage;

pub fn run() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::tune();
    let matches = help::parse();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Render(flags) => render::run(*flags),
        #[cfg(feature = "preview")]
        Command::Preview(flags) => preview::run(
            &flags,
            matches.subcommand_matches("preview").unwrap_or(&matches),
        ),
        Command::Man => print(man::write),
        Command::Info(flags) => info(&flags),
        Command::Style { name } => print(|out| {
            let text = Style::built_in_toml(&name).expect("the parser knows the names");
            out.write_all(text.as_bytes())
        }),
        Command::Completions { shell } => print(|out| {
            // The generator panics on a write that fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lineart", &mut script);
            out.write_all(&script)
        }),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    console::error(&error);
    let wrong_options = error.downcast_ref().map(Diagnostic::cause) == Some(Cause::Invalid);
    let is_usage = wrong_options || error.is::<Usage>();
    ExitCode::from(if is_usage { 2 } else { 1 })
}

fn info(flags: &InfoFlags) -> Result<()> {
    exhaustion::prepare()?;
    let describe = || -> Result<_> {
        let model = input::open(&flags.file, &flags.scene.add, &flags.scene.import(false))?;
        let scene = model.scene(&flags.scene.pose())?;
        Ok(model.info(&flags.scene.selection(false).apply(scene)?))
    };
    let name = input::name(&flags.file);
    let info = describe().with_context(|| name.to_string())?;
    if flags.json {
        return print(|out| {
            serde_json::to_writer_pretty(&mut *out, &info)?;
            writeln!(out)
        });
    }
    for note in &info.notes {
        console::note(&format!("{name}: {note}"));
    }
    print(|out| write!(out, "{info}"))
}

/// A reader that has had enough, as `head` does, is no failure.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
