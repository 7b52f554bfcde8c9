//! Keys and rule ids that this version does not know: a slip, or a newer teammate's.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Config;
use crate::verdict::check_of;
use crate::{checks, text};

/// Every key of the schema, for suggesting a near miss.
const KEYS: &str = "args branches command done event evidence exception file formatter \
    handoff hook level loss max_age_days max_file_mb max_store_mb name passes path paths program \
    protect reason rebuildable root rule rules stops test tokens tool tools undo unless wrappers";

#[derive(Clone, Debug)]
pub struct UnknownKey {
    pub file: PathBuf,
    pub key: String,
    pub near_miss: Option<String>,
}

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: unknown key `{}`", self.file.display(), text::printable(&self.key, 80))?;
        match &self.near_miss {
            Some(_) if self.is_misplaced() => write!(f, " (is it under the wrong heading?)"),
            Some(near) => write!(f, " (did you mean `{near}`?)"),
            None => Ok(()),
        }
    }
}

impl UnknownKey {
    /// Whether it is spelled right, as when a top-level key is added at the end of the file.
    pub fn is_misplaced(&self) -> bool {
        self.near_miss.as_deref() == self.key.rsplit('.').next()
    }

    /// `key` is dotted, from the top of the file.
    pub(super) fn in_schema(file: &Path, key: String) -> Self {
        let near_miss = nearest(key.rsplit('.').next().unwrap_or(&key), KEYS.split(' '));
        Self { file: file.into(), key, near_miss }
    }

    /// The ids in `[rules]` and in exceptions that name no rule and no check.
    pub(super) fn among_rules(file: &Path, config: &Config) -> Vec<Self> {
        let known = || checks::rules().flat_map(|rule| [rule.id, check_of(rule.id)]);
        let named =
            config.rules.keys().chain(config.exceptions.iter().map(|exception| &exception.rule));
        // The team's own rules may be defined in the other file.
        let unknown =
            named.filter(|id| check_of(id) != "custom" && !known().any(|known| known == *id));
        unknown
            .map(|id| Self {
                file: file.into(),
                key: format!("rules.{id}"),
                near_miss: nearest(id, known()),
            })
            .collect()
    }
}

fn nearest<'k>(word: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    const ALIKE: f64 = 0.8;
    let word = word.to_lowercase();
    let scored = known.map(|known| (strsim::jaro_winkler(&word, known), known));
    scored
        .filter(|(score, _)| *score > ALIKE)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known.to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_key_of_the_schema_can_be_suggested() {
        let schema = schemars::schema_for!(Config).to_value();
        let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
        let keys =
            tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys());
        assert_eq!(keys.map(String::as_str).collect::<BTreeSet<_>>(), KEYS.split(' ').collect());
    }
}
