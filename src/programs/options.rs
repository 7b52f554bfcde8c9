//! The one option parser.
//!
//! Options are named in a string, parted by spaces: `"-r -R --recursive"`. Brackets mark what may
//! be left off a long name (`--rec[ursive]`). In a list of options that take a value, a final `?`
//! marks one whose value is optional, and so must be attached (`-i?` for `sed -i.bak`).

#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// In order, with their dashes, and with `-rf` taken apart.
    pub flags: Vec<Flag<'a>>,
    pub operands: Vec<&'a str>,
    /// How many operands stand before `--`, if that is there.
    pub separator: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag<'a> {
    dashes: &'static str,
    name: &'a str,
    pub value: Option<&'a str>,
}

impl Flag<'_> {
    /// Whether this is one of `names`.
    pub fn is(&self, names: &str) -> bool {
        names.split(' ').any(|listed| self.is_named(listed))
    }

    fn is_named(&self, listed: &str) -> bool {
        let Some(listed) = listed.strip_prefix(self.dashes) else { return false };
        match listed.strip_suffix(']').and_then(|listed| listed.split_once('[')) {
            Some((needed, rest)) => {
                self.name.strip_prefix(needed).is_some_and(|more| rest.starts_with(more))
            }
            None => listed == self.name,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Anywhere,
    Leading,
    Words,
}

impl<'a> Options<'a> {
    /// GNU style: options may follow operands. Those in `valued` take a value.
    pub fn parse(args: &'a [String], valued: &str) -> Self {
        Self::read(args, valued, Style::Anywhere).0
    }

    /// Options up to the first operand, and the untouched rest: for wrappers and subcommands.
    pub fn leading(args: &'a [String], valued: &str) -> (Self, &'a [String]) {
        Self::read(args, valued, Style::Leading)
    }

    /// As [`Self::parse`], where `-name` is one option, as in Go's programs.
    pub fn words(args: &'a [String], valued: &str) -> Self {
        Self::read(args, valued, Style::Words).0
    }

    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    /// The last of these options, which is the one that counts.
    pub fn last(&self, names: &str) -> Option<&Flag<'a>> {
        self.flags.iter().rfind(|flag| flag.is(names))
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.last(names)?.value
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.flags.iter().filter(|flag| flag.is(names)).filter_map(|flag| flag.value).collect()
    }

    fn read(mut args: &'a [String], valued: &str, style: Style) -> (Self, &'a [String]) {
        let mut options = Self::default();
        while let Some((arg, rest)) = args.split_first() {
            let is_option = arg.len() > 1 && arg.starts_with('-') && options.separator.is_none();
            if !is_option && style == Style::Leading {
                break;
            }
            args = rest;
            let mut next = || args.split_off_first().map(String::as_str);
            if !is_option {
                options.operands.push(arg);
            } else if arg == "--" {
                options.separator = Some(options.operands.len());
            } else if let Some(word) = arg.strip_prefix("--") {
                options.push_word("--", word, valued, &mut next);
            } else if style == Style::Words {
                options.push_word("-", &arg[1..], valued, &mut next);
            } else {
                options.push_letters(&arg[1..], valued, &mut next);
            }
        }
        (options, args)
    }

    fn push_word(
        &mut self,
        dashes: &'static str,
        word: &'a str,
        valued: &str,
        next: impl FnOnce() -> Option<&'a str>,
    ) {
        let (name, value) = word.split_once('=').map_or((word, None), |(n, v)| (n, Some(v)));
        let mut flag = Flag { dashes, name, value };
        if value.is_none() && flag.is(valued) {
            flag.value = next();
        }
        self.flags.push(flag);
    }

    fn push_letters(
        &mut self,
        letters: &'a str,
        valued: &str,
        next: impl FnOnce() -> Option<&'a str>,
    ) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            let flag = Flag { dashes: "-", name, value: None };
            let attached = Some(rest).filter(|rest| !rest.is_empty());
            if flag.is(valued) {
                return self.flags.push(Flag { value: attached.or_else(next), ..flag });
            }
            let mut optional = valued.split(' ').filter_map(|listed| listed.strip_suffix('?'));
            if optional.any(|listed| flag.is_named(listed)) {
                return self.flags.push(Flag { value: attached, ..flag });
            }
            self.flags.push(flag);
        }
    }
}

/// `args` without the `--` that they may start with.
pub fn after_dashes(args: &[String]) -> &[String] {
    args.strip_prefix(&["--".to_owned()]).unwrap_or(args)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn args(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn clusters_values_and_the_separator() {
        let args = args("a -rft dir --suffix=.b --rec -i.bak - -- -x");
        let options = Options::parse(&args, "-t --suffix -i?");
        assert!(options.has("-r") && options.has("-f") && !options.has("-x -b"));
        assert!(options.has("--r[ecursive]") && !options.has("--recursive"));
        assert_eq!(options.value("-t"), Some("dir"));
        assert_eq!(options.values("--suffix -i"), [".b", ".bak"]);
        assert_eq!((options.operands, options.separator), (vec!["a", "-", "-x"], Some(2)));
    }

    #[test]
    fn a_wrapper_leaves_the_command_untouched() {
        let args = args("-u root -- rm -rf -- x");
        assert_eq!(Options::leading(&args, "-u").1, &args[3..]);
    }

    #[test]
    fn single_dash_words_stay_whole() {
        let args = args("destroy -var a=b -auto-approve");
        let options = Options::words(&args, "-var");
        assert!(options.has("-auto-approve") && !options.has("-a --auto-approve"));
        assert_eq!(options.operands, ["destroy"]);
    }
}
