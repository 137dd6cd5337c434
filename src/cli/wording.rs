//! Puts the library's errors and notes in terms of flags.

use lineart::{Diagnostic, Setting};

pub fn diagnostic(diagnostic: &Diagnostic) -> String {
    diagnostic.worded(flag)
}

/// An error after each of its contexts, on one line.
pub fn error(error: &anyhow::Error) -> String {
    let links = error.chain().map(|link| match link.downcast_ref() {
        Some(known) => diagnostic(known),
        None => link.to_string(),
    });
    links.collect::<Vec<_>>().join(": ")
}

/// Most flags are their setting's name, as clap would spell it.
fn flag(setting: Setting) -> String {
    let name = match setting {
        Setting::Side => "View".to_owned(),
        Setting::Orthographic => "Ortho".to_owned(),
        other => format!("{other:?}"),
    };
    let words = name.chars().map(|c| match c {
        'A'..='Z' => format!("-{}", c.to_ascii_lowercase()),
        _ => c.to_string(),
    });
    format!("-{}", words.collect::<String>())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::flags::Cli;

    #[test]
    fn every_setting_is_worded_as_a_flag_that_exists() {
        let command = Cli::command();
        let arguments = command.find_subcommand("render").unwrap().get_arguments();
        let flags: Vec<_> = arguments
            .filter_map(|it| Some(format!("--{}", it.get_long()?)))
            .collect();
        for &setting in Setting::ALL {
            assert!(flags.contains(&flag(setting)), "{setting}");
        }
    }
}
