//! `-h` gives the common flags on one screen, and `--help` all of them.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory};

use super::flags::Cli;

const COMMON: &[&str] = &[
    "output",
    "out-dir",
    "view",
    "orbit",
    "scale",
    "sun",
    "ground",
    "style",
    "with",
    "size",
    "section",
    "explode",
    "turntable",
    "port",
    "no-open",
];

/// Reads the command line. Where that is wrong or asks for help, it says so and ends the process.
pub fn parse() -> ArgMatches {
    Cli::command().try_get_matches().unwrap_or_else(|error| {
        if error.kind() != ErrorKind::DisplayHelp || std::env::args_os().all(|it| it != "-h") {
            error.exit()
        }
        Cli::command().mut_subcommands(brief).get_matches()
    })
}

/// clap's own way to have two lengths of help would give `--help` three lines to a flag.
fn brief(command: Command) -> Command {
    if command.get_arguments().all(|it| it.get_id() != "view") {
        return command;
    }
    let shorten = |flag: Arg| {
        let is_rare = flag.get_long().is_some_and(|name| !COMMON.contains(&name));
        let hidden = flag.is_hide_set() || is_rare;
        flag.hide(hidden).help_heading(None)
    };
    let help = Arg::new("help")
        .short('h')
        .long("help")
        .action(ArgAction::Help)
        .hide(true);
    let more = format!(
        "These are the common flags; `lineart {} --help` has all.",
        command.get_name()
    );
    command
        .mut_args(shorten)
        .disable_help_flag(true)
        .arg(help)
        .after_help(more)
}
