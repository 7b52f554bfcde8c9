//! Binds arguments to parameters: by any start of a name, by position, or from a splatted table.

use crate::syntax::powershell::SPLAT;

/// Every cmdlet takes these. As in any list of parameters, `?` marks a switch.
const COMMON: &str = "whatif? confirm? verbose? debug? erroraction ea warningaction wa \
    errorvariable ev outvariable informationaction progressaction encoding";

#[derive(Debug, Default)]
pub(super) struct Bound {
    values: Vec<(String, String)>,
    /// What no parameter took.
    pub(super) rest: Vec<String>,
    /// Whether an option fits no parameter.
    pub(super) has_strangers: bool,
}

impl Bound {
    /// `parameters` is in lower case, in the order in which they take arguments by position.
    pub(super) fn new(parameters: &str, args: &[String]) -> Self {
        let known = || parameters.split_whitespace().chain(COMMON.split_whitespace());
        let splatted =
            args.iter().flat_map(|arg| arg.split(SPLAT).skip(usize::from(arg.starts_with(SPLAT))));
        let mut args = splatted.peekable();
        let mut bound = Self::default();
        while let Some(arg) = args.next() {
            let Some(option) = arg
                .strip_prefix(['-', '–', '—'])
                .filter(|option| option.starts_with(char::is_alphabetic))
            else {
                bound.rest.push(arg.to_owned());
                continue;
            };
            let (name, attached) =
                option.split_once(':').map_or((option, None), |(name, value)| (name, Some(value)));
            let name = name.to_lowercase();
            let exact = known().find(|known| known.trim_end_matches('?') == name);
            let parameter = exact.or_else(|| known().find(|known| known.starts_with(&name)));
            bound.has_strangers |= parameter.is_none();
            let is_switch = parameter.is_none_or(|parameter| parameter.ends_with('?'));
            let value = attached.or_else(|| if is_switch { Some("True") } else { args.next() });
            let name = parameter.map_or(name.as_str(), |parameter| parameter.trim_end_matches('?'));
            let name = if name == "literalpath" { "path" } else { name };
            bound.values.push((name.to_owned(), value.unwrap_or_default().to_owned()));
        }
        for name in parameters
            .split_whitespace()
            .take_while(|&name| name != "|")
            .filter(|name| !name.ends_with('?'))
        {
            if bound.get(name).is_none() && !bound.rest.is_empty() {
                bound.values.push((name.to_owned(), bound.rest.remove(0)));
            }
        }
        bound
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn is_on(&self, switch: &str) -> bool {
        self.get(switch).is_some_and(|value| value != "False")
    }

    pub(super) fn items(&self, name: &str) -> impl Iterator<Item = &str> {
        items(self.get(name).unwrap_or_default())
    }

    pub(super) fn values(&self) -> &[(String, String)] {
        &self.values
    }
}

pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split('\n').filter(|item| !item.is_empty())
}
