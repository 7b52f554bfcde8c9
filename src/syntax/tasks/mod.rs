//! The files in which projects keep their tasks, read down to lines of shell.

pub mod just;
pub mod make;
pub mod manifest;
pub mod mise;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Task {
    pub name: String,
    pub aliases: Vec<String>,
    /// The tasks that run first.
    pub needs: Vec<String>,
    /// The tasks that run afterwards.
    pub then: Vec<String>,
    /// Shell text. Each item has a shell of its own.
    pub lines: Vec<String>,
    /// Where it runs, if not beside its file.
    pub dir: Option<String>,
    pub environment: Vec<(String, String)>,
    /// mise's description of the arguments.
    pub usage: String,
}

/// What a Makefile or a justfile can ask of the world while it is read. The defaults know nothing.
pub trait Surroundings {
    fn variable(&mut self, _name: &str) -> Option<String> {
        None
    }

    fn file(&mut self, _path: &str) -> Option<String> {
        None
    }

    /// What a line of shell prints.
    fn output(&mut self, _command: &str) -> String {
        self.unknown()
    }

    /// The existing paths that fit a glob.
    fn matches(&mut self, _pattern: &str) -> Vec<String> {
        Vec::new()
    }

    fn absolute(&mut self, path: &str) -> String {
        path.to_owned()
    }

    /// What stands in for text that cannot be known.
    fn unknown(&self) -> String {
        char::REPLACEMENT_CHARACTER.into()
    }

    fn is_known(&self, text: &str) -> bool {
        !text.contains(&self.unknown())
    }
}

/// The surroundings of a file that is read by itself.
pub struct Alone;

impl Surroundings for Alone {}

/// Expansion ends here, so that a file that refers to itself or doubles its text cannot hang us.
const DEEPEST: usize = 32;
const MOST_EXPANSIONS: usize = 200_000;
const LONGEST_TEXT: usize = 1 << 20;

/// The tasks of the file with this name, in its order.
pub fn list(file_name: &str, text: &str) -> Vec<Task> {
    match file_name.to_ascii_lowercase().trim_start_matches('.') {
        "package.json" | "composer.json" | "deno.json" | "deno.jsonc" => {
            manifest::Manifest::read(text).map(|manifest| manifest.tasks).unwrap_or_default()
        }
        "makefile" | "gnumakefile" => make::Makefile::read(text, &[], &mut Alone).tasks(&mut Alone),
        "justfile" => just::Justfile::read(text, &mut Alone).tasks(&mut Alone),
        "mise.toml" | "mise.local.toml" | "config.toml" => mise::read(text),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests;
