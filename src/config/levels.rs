//! The `[rules]` table. TOML reads an unquoted `danger.publish` as a table inside it.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IntoDeserializer, MapAccess, Visitor};

use crate::verdict::Level;

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<BTreeMap<String, Level>, D::Error> {
    let mut levels = BTreeMap::new();
    for (key, entry) in BTreeMap::<String, Entry>::deserialize(input)? {
        match entry {
            Entry::One(level) => _ = levels.insert(key, level),
            Entry::Table(rules) => {
                levels.extend(
                    rules.into_iter().map(|(name, level)| (format!("{key}.{name}"), level)),
                );
            }
        }
    }
    Ok(levels)
}

/// One of a few lower-case words, however it was typed.
pub(super) fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(input)?.trim().to_lowercase().into_deserializer())
}

enum Entry {
    One(Level),
    Table(BTreeMap<String, Level>),
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#""off", "warn", "ask" or "deny""#)
    }

    fn visit_str<E: Error>(self, level: &str) -> Result<Entry, E> {
        in_any_case(level.into_deserializer()).map(Entry::One)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Entry, M::Error> {
        deserialize(serde::de::value::MapAccessDeserializer::new(map)).map(Entry::Table)
    }
}
