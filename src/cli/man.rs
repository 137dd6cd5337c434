//! The man page, made from the flags.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::flags::{Cli, EXAMPLES, RENDER_NOTES};

const EXIT_CODES: &str = "0 on success; 1 if an input or output fails; 2 for wrong usage.";

/// One page for all the commands, since they share most of their flags.
pub fn write(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;

    let mut text = Roff::new();
    text.control("SH", ["COMMANDS"]);
    let mut flags = clap::Command::new("lineart").disable_help_flag(true);
    for command in program.get_subcommands() {
        let usage = command.clone().render_usage().to_string();
        let about = command.get_about().cloned().unwrap_or_default();
        text.control("TP", [])
            .text([bold(usage.trim_start_matches("Usage: "))])
            .text([roman(about.to_string())]);
        for flag in command.get_arguments() {
            let is_new = flags.get_arguments().all(|it| it.get_id() != flag.get_id());
            if is_new && flag.get_long().is_some_and(|it| it != "help") {
                flags = flags.arg(flag.clone());
            }
        }
    }
    text.to_writer(out)?;
    Man::new(flags).render_options_section(out)?;

    let mut text = Roff::new();
    text.control("SH", ["VALUES"]).text([roman(RENDER_NOTES)]);
    text.control("SH", ["EXIT STATUS"])
        .text([roman(EXIT_CODES)]);
    text.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in EXAMPLES.lines().skip(1) {
        text.text([roman(line.trim())]);
    }
    text.control("fi", []).to_writer(out)
}
