//! Keys and rule ids that this version does not know: a slip, or a newer teammate's.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text;
use crate::verdict::{Rule, check_of};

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

    /// An id in `[rules]` or in an exception, unless it names one of `rules` or its check.
    pub fn among_rules(
        file: &str,
        id: &str,
        rules: impl Iterator<Item = &'static Rule> + Clone,
    ) -> Option<Self> {
        let known = rules.flat_map(|rule| [rule.id, check_of(rule.id)]);
        // The team's own rules may be defined in the other file.
        let is_known = check_of(id) == "custom" || known.clone().any(|known| known == id);
        (!is_known).then(|| Self {
            file: file.into(),
            key: format!("rules.{id}"),
            near_miss: nearest(id, known),
        })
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
    use crate::config::Config;

    #[test]
    fn every_key_of_the_schema_can_be_suggested() {
        let schema = schemars::schema_for!(Config).to_value();
        let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
        let keys =
            tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys());
        assert_eq!(keys.map(String::as_str).collect::<BTreeSet<_>>(), KEYS.split(' ').collect());
    }
}
