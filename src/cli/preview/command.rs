//! The page's settings as a `render` command. The words that are shown are the words that are parsed.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use lineart::{Format, Style};

use crate::cli::flags::{Cli, RenderFlags, is_unused_in_preview};
use crate::cli::usage;

/// A flag's long name, and its value if it takes one.
pub type Flag = (String, Option<String>);

/// What the preview was started with.
pub struct Launch {
    pub model: PathBuf,
    pub flags: Vec<Flag>,
    /// It is no flag of the page's command, whose output names it.
    pub format: Format,
    render: Command,
}

impl Launch {
    pub fn new(model: &Path, matches: &ArgMatches) -> Result<Self> {
        let render = Cli::command().find_subcommand("render").cloned();
        let render = render.context("there is no render command")?;
        let mut flags = Vec::new();
        for flag in render.get_arguments() {
            let id = flag.get_id().as_str();
            let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
            let Some(name) = flag.get_long().filter(|&it| is_given && it != "format") else {
                continue;
            };
            if is_unused_in_preview(flag) {
                usage!(
                    "--{name} is for render; the preview shows one drawing, and saves it from its page"
                );
            }
            for values in matches.get_raw_occurrences(id).into_iter().flatten() {
                let Some(values) = values.map(|it| it.to_str()).collect::<Option<Vec<_>>>() else {
                    usage!("the value of --{name} is not UTF-8, so the page could not show it");
                };
                let value = flag.get_action().takes_values().then(|| values.join(","));
                flags.push((name.to_owned(), value));
            }
        }
        let is_like_a_flag = model.as_os_str().as_encoded_bytes().starts_with(b"-");
        let model = Path::new(if is_like_a_flag { "." } else { "" }).join(model);
        Ok(Self {
            model,
            flags,
            format: matches.get_one("format").copied().unwrap_or_default(),
            render,
        })
    }

    /// Refuses a flag that would write a file, or read one that the user did not name.
    pub fn words(&self, flags: &[Flag]) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for given @ (name, value) in flags {
            let mut known = self.render.get_arguments();
            let flag = known.find(|it| it.get_long() == Some(name) && !is_unused_in_preview(it));
            let flag = flag.with_context(|| format!("the preview has no flag --{name}"))?;
            let is_path = flag.get_value_parser().type_id() == TypeId::of::<PathBuf>();
            let is_built_in =
                name == "style" && Style::NAMES.contains(&value.as_deref().unwrap_or_default());
            ensure!(
                !is_path || is_built_in || self.flags.contains(given),
                "--{name} can name only the path that the preview was started with"
            );
            match (value, flag.get_action().takes_values()) {
                (None, false) => words.push(format!("--{name}")),
                (Some(value), true)
                    if flag.is_allow_hyphen_values_set() || !value.starts_with('-') =>
                {
                    words.extend([format!("--{name}"), value.clone()]);
                }
                (Some(value), _) => words.push(format!("--{name}={value}")),
                (None, true) => return Err(anyhow!("--{name} needs a value")),
            }
        }
        Ok(words)
    }

    pub fn parse(&self, words: &[String]) -> Result<RenderFlags> {
        let start = ["render".into(), self.model.clone().into_os_string()];
        let line = start.into_iter().chain(words.iter().map(OsString::from));
        let matches = self.render.clone().try_get_matches_from(line);
        let flags = matches.and_then(|it| RenderFlags::from_arg_matches(&it));
        flags.map_err(|error| {
            let text = error.to_string();
            let cause = text.trim_start_matches("error: ").split("\n\n").take(1);
            anyhow!(Vec::from_iter(cause.flat_map(str::split_whitespace)).join(" "))
        })
    }

    /// What a drawing is saved as.
    pub fn file_name(&self, format: Format) -> String {
        let stem = self.model.file_stem().unwrap_or_default().to_string_lossy();
        format!("{}.{format}", stem.trim_start_matches('-'))
    }

    /// For the user's shell, in the folder that the preview was started in.
    pub fn line(&self, words: &[String], format: Format) -> String {
        let (model, output) = (self.model.to_string_lossy(), self.file_name(format));
        let mut all = vec!["lineart", "render", &model];
        all.extend(words.iter().map(String::as_str).chain(["-o", &output]));
        Vec::from_iter(all.into_iter().map(|it| quoted(it, cfg!(windows)))).join(" ")
    }
}

/// For PowerShell, or else a POSIX shell. Only a single quote is special within single quotes, but
/// PowerShell takes the curly ones for that too.
fn quoted(word: &str, is_powershell: bool) -> String {
    let marks = if is_powershell { "-_./:\\" } else { "-_./:,=+" };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let escaped = word.chars().map(|c| match c {
        '\'' | '\u{2018}'..='\u{201b}' if is_powershell => format!("{c}{c}"),
        '\'' => r"'\''".to_owned(),
        _ => c.to_string(),
    });
    format!("'{}'", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn powershell_has_each_kind_of_single_quote_doubled() {
        let word = "Jo’s ‘a' ‚b‛ “c”";
        assert_eq!(quoted(word, true), "'Jo’’s ‘‘a'' ‚‚b‛‛ “c”'");
        assert_eq!(quoted(word, false), r"'Jo’s ‘a'\'' ‚b‛ “c”'");
    }
}
