//! Runs a formatter so that a failure or a hang leaves the file as it was.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use super::job::Job;
use crate::{paths, process, text};

/// Room for a JVM or Ruby to start cold.
const TIMEOUT: Duration = Duration::from_secs(8);

/// Keeps toolchain managers from downloading a formatter, and formatters from calling home.
const OFFLINE: &[(&str, &str)] = &[
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("MISE_NOT_FOUND_AUTO_INSTALL", "false"),
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
];

#[derive(Debug)]
pub enum Failure {
    Hung,
    /// It exited with an error, which is most often the file's syntax, and said this.
    Refused(String),
    /// It printed something besides the formatted text.
    Noisy,
    Io(io::Error),
}

impl Failure {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Hung => "hung",
            Self::Refused(_) => "refused",
            Self::Noisy => "noisy",
            Self::Io(_) => "io",
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::TimedOut { Self::Hung } else { Self::Io(error) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hung => write!(f, "did not finish within {} s.", TIMEOUT.as_secs()),
            Self::Refused(said) if said.is_empty() => write!(f, "failed."),
            Self::Refused(said) => write!(f, "failed: {said}"),
            Self::Noisy => write!(f, "printed more than the formatted text."),
            Self::Io(error) => write!(f, "could not format it: {error}"),
        }
    }
}

impl Job {
    /// Whether the formatter would leave `text` as it is, were it the file's.
    pub fn is_formatted(&self, text: &[u8]) -> Result<bool, Failure> {
        let formatted = match self.tool.through_stdin {
            _ if text.trim_ascii().is_empty() => return Ok(true),
            Some(arguments) => self.filter(arguments, text)?,
            None => self.format_copy(text)?,
        };
        Ok(formatted == text)
    }

    /// Formats the file, which holds `text`, and returns its new text if that differs.
    pub fn format(&self, text: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        let formatted = match self.tool.in_place {
            Some(arguments) => self.rewrite(arguments, text)?,
            None => self.replace(self.tool.through_stdin.unwrap_or_default(), text)?,
        };
        Ok((formatted != text).then_some(formatted))
    }

    fn replace(&self, arguments: &str, text: &[u8]) -> Result<Vec<u8>, Failure> {
        let formatted = self.filter(arguments, text)?;
        // A config that logs, or a wrapper's banner, lands on stdout too. It brings new words,
        // which formatting seldom does, and it brings them again on a second run.
        let has_new_words = formatted != text && !words(&formatted).is_subset(&words(text));
        if has_new_words && self.filter(arguments, &formatted)? != formatted {
            return Err(Failure::Noisy);
        }
        // Somebody may have saved the file while the formatter ran.
        if formatted == text || fs::read(&self.file)? != text {
            return Ok(text.to_vec());
        }
        paths::write_atomically(&self.file, &formatted, 0o666)?;
        Ok(formatted)
    }

    fn rewrite(&self, arguments: &str, text: &[u8]) -> Result<Vec<u8>, Failure> {
        let outcome = self.run(arguments, &self.file, b"");
        let now = fs::read(&self.file).unwrap_or_default();
        if outcome.is_ok() && !now.is_empty() {
            return Ok(now);
        }
        if now != text {
            paths::write_atomically(&self.file, text, 0o666)?;
        }
        outcome.map(|_| text.to_vec())
    }

    fn filter(&self, arguments: &str, text: &[u8]) -> Result<Vec<u8>, Failure> {
        let output = self.run(arguments, &self.file, text)?;
        // Several print nothing for a file that they ignore or do not know.
        Ok(if output.trim_ascii().is_empty() { text.to_vec() } else { output })
    }

    /// Formats `text` in a file beside the real one, where the same config applies.
    fn format_copy(&self, text: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut suffix = OsString::from("-");
        suffix.extend(self.file.file_name());
        let folder = self.file.parent().unwrap_or(&self.folder);
        let mut copy =
            tempfile::Builder::new().prefix("hookkit-").suffix(&suffix).tempfile_in(folder)?;
        copy.write_all(text)?;
        self.run(self.tool.in_place.unwrap_or_default(), copy.path(), b"")?;
        Ok(fs::read(copy.path())?)
    }

    /// `file` is absolute, so that no name is taken for an option.
    fn run(&self, arguments: &str, file: &Path, input: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut command = Command::new(&self.program.path);
        command.args(&self.program.arguments).current_dir(&self.folder);
        for argument in arguments.split_ascii_whitespace() {
            let mut word = OsString::from(argument.trim_end_matches("{}"));
            word.extend(argument.ends_with("{}").then_some(file.as_os_str()));
            command.arg(word);
        }
        command.args(&self.setup.options).envs(OFFLINE.iter().copied()).env("NO_COLOR", "1");
        command.envs(self.setup.environment.iter().copied());
        let output = process::run(&mut command, input, TIMEOUT)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Failure::Refused(self.gist(&text::decode(&output.stderr))))
    }

    /// The first line of a complaint, without its colours, its ruler and the way to the project.
    fn gist(&self, complaint: &str) -> String {
        let plain = console::strip_ansi_codes(complaint);
        let line =
            plain.lines().find(|line| line.contains(char::is_alphabetic)).unwrap_or_default();
        let line = line.replace(&format!("{}/", self.folder.display()), "");
        text::printable(line.trim_matches(|c: char| !c.is_ascii_graphic()), 160)
    }
}

fn words(text: &[u8]) -> HashSet<Vec<u8>> {
    text.split(|byte| !byte.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .map(<[u8]>::to_ascii_lowercase)
        .collect()
}
