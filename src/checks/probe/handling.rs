//! Whether a script's text answers a flag, in shell, Python, JavaScript, Perl or Ruby.

/// Argument parsers that answer the three flags, or refuse them, before any work is done. Each
/// counts when all of its marks are in the code.
const PARSERS: &[&[&str]] = &[
    &["parse_args("],
    &["parse_intermixed_args("],
    &["click", ".command"],
    &["click", ".group"],
    &["typer", "Typer("],
    &["typer.run("],
    &["Fire("],
    &["docopt("],
    &["tyro.cli("],
    &["absl", "app.run("],
    &["hydra.main"],
    &["unittest.main("],
    &["execute_from_command_line("],
    &["setuptools", "setup("],
    &["getopt.getopt("],
    &["commander", ".parse"],
    &["yargs"],
    &["meow("],
    &["cac(", ".help("],
    &["citty", "runMain("],
    &["@oclif/"],
    &["clipanion"],
    &["cliffy"],
    &["OptionParser", "parse"],
    &["Thor", ".start"],
    &["Optimist", "options"],
    &["rails/commands"],
    &["Gem.bin_path("],
    &["Rake.application"],
    &["GetOptions", "help"],
    &["GetOptions", ") or "],
    &["Getopt::Long", "auto_help"],
    &["getopts(", ") or "],
    &["[CmdletBinding("],
    &["[switch]", "$Help"],
];

/// Settings with which a parser lets the flag through.
const SWITCHED_OFF: [&str; 5] = [
    "add_help=False",
    "add_help_option=False",
    ".help(false)",
    "helpOption(false)",
    "autoHelp:false",
];

pub(super) fn answers(source: &str, flag: &str) -> bool {
    let lines = code_lines(source);
    let code = lines.join("\n");
    has_parser(&code, flag)
        || lines.iter().any(|line| tests_for(line, flag) || has_option_letter(line, flag))
        || refuses_unknown_options(&lines)
        || is_launcher(&lines)
}

/// The lines without comments and documentation.
fn code_lines(source: &str) -> Vec<&str> {
    const BLOCKS: [(&str, &str); 6] = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("/*", "*/"),
        ("=begin", "=end"),
        ("=pod", "=cut"),
        ("=head1", "=cut"),
    ];
    let mut awaited = None;
    let lines = source.lines().map(str::trim).filter(|line| {
        let opened =
            || BLOCKS.iter().find_map(|(open, close)| Some((line.strip_prefix(open)?, *close)));
        let Some((rest, close)) = awaited.map(|close| (*line, close)).or_else(opened) else {
            // The end of such a string must not be taken for the start of documentation.
            awaited =
                ["\"\"\"", "'''"].into_iter().find(|mark| line.matches(mark).count() % 2 == 1);
            return !line.starts_with('#') && !line.starts_with("//");
        };
        awaited = (!rest.contains(close) && !rest.starts_with(')')).then_some(close);
        false
    });
    let comment = |line: &str| [" # ", " // "].iter().filter_map(|mark| line.find(mark)).min();
    lines.map(|line| &line[..comment(line).unwrap_or(line.len())]).collect()
}

fn has_parser(code: &str, flag: &str) -> bool {
    let dense = code.replace(' ', "");
    // A parent parser has no help of its own, and its child has.
    let is_off =
        SWITCHED_OFF.iter().any(|mark| dense.contains(mark)) && !dense.contains("parents=");
    let is_listed = PARSERS.iter().any(|marks| marks.iter().all(|mark| code.contains(mark)));
    let only_help = code.contains("parse_known_args(") && flag != "--version";
    let is_strict = code.contains("parseArgs({") && !dense.contains("strict:false");
    // minimist and its like turn the flag into a field.
    let name = flag.trim_start_matches('-');
    let is_a_field = ["argv", "args", "opts", "options", "flags", "values"].iter().any(|owner| {
        let field = format!("{owner}.{name}");
        code.match_indices(&field).any(|(at, _)| !code[at + field.len()..].starts_with(is_word))
    });
    !is_off && (is_listed || only_help) || is_strict || is_a_field
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '-'
}

/// Whether the line compares something with the flag, and does not just print or pass it.
fn tests_for(line: &str, flag: &str) -> bool {
    const PASSING_ON: [&str; 7] =
        ["subprocess.", "spawn", "execFile", "system(", "print(", "console.", "echo "];
    let is_pattern = line.contains("=~") || line.contains(".test(") || line.contains("match");
    let mut places =
        line.match_indices(flag).map(|(at, _)| (&line[..at], &line[at + flag.len()..]));
    let is_tested = places.any(|(before, after)| {
        let is_quoted = ['"', '\''].iter().any(|&q| before.ends_with(q) && after.starts_with(q));
        let lead = before.trim_end_matches([' ', '*', '"', '\'']);
        let tail = after.trim_start_matches([' ', '*', '"', '\'']);
        let starts_arm =
            lead.is_empty() || [" in", ";;", "|", "("].iter().any(|m| lead.ends_with(m));
        let is_arm = starts_arm && tail.starts_with([')', '|']) && line.contains(')');
        let is_compared = lead.ends_with('=') && !after.starts_with(is_word);
        (is_quoted || is_arm || is_compared) && !PASSING_ON.iter().any(|call| before.contains(call))
    });
    let words = line.split(|letter: char| !letter.is_alphanumeric());
    is_tested
        || is_pattern && line.contains('-') && { words }
            .any(|word| word == flag.trim_start_matches('-'))
}

/// `getopts` reads `--help` as single letters, of which `h` is one.
fn has_option_letter(line: &str, flag: &str) -> bool {
    let after = line.split_once("getopt").map(|(_, after)| after.trim_start_matches('s'));
    let mut words = after.into_iter().flat_map(|after| after.split([' ', '(', ',']));
    let letters = words.find(|word| !word.is_empty() && !word.starts_with('-'));
    flag != "--version" && letters.is_some_and(|letters| letters.contains('h'))
}

/// Whether a `case` over the arguments has a catch-all that ends the script or explains it.
fn refuses_unknown_options(lines: &[&str]) -> bool {
    let code = lines.join("\n");
    code.split("case ").skip(1).any(|case| {
        let (subject, arms) = case.split_once(" in").unwrap_or_default();
        let subject = subject.to_ascii_lowercase();
        let is_over_arguments = ["1", "arg", "opt", "cmd", "command", "flag", "action", "key"]
            .iter()
            .any(|name| subject.contains(name));
        let arms = arms.split("esac").next().unwrap_or_default().split(";;");
        let mut arms = arms.filter_map(|arm| arm.split_once(')'));
        is_over_arguments
            && arms.any(|(patterns, body)| {
                let mut patterns = patterns.split('|').map(str::trim);
                patterns.any(|pattern| matches!(pattern, "*" | "-*" | "--*" | "?" | "\\?"))
                    && ["exit", "usage", "Usage", "help", "die "]
                        .iter()
                        .any(|end| body.contains(end))
            })
    })
}

/// Whether the script only prepares another program and hands it the arguments, as `gradlew` does.
fn is_launcher(lines: &[&str]) -> bool {
    let is_work =
        |line: &&str| ["rm ", "git ", "docker "].iter().any(|verb| line.starts_with(verb));
    let last_exec = lines.iter().rposition(|line| line.starts_with("exec "));
    last_exec.is_some_and(|at| lines[at..].iter().any(|line| line.contains("$@")))
        && !lines.iter().any(is_work)
}

#[cfg(test)]
mod tests {
    use super::answers;

    #[test]
    fn tests_and_parsers_answer() {
        let scripts = [
            "case \"${1:-}\" in -h | --help) usage; exit ;; esac",
            "case $1 in\n  --help|-h)\n    usage ;;\nesac",
            "case \"$1\" in\n  start) go ;;\n  *) echo 'Usage: x start' ;;\nesac",
            "[ \"$1\" = --help ] && usage",
            "[[ $1 =~ ^(-h|--help)$ ]] && usage",
            "while getopts ':ho:' opt; do :; done",
            "set -e\nexec java -jar app.jar \\\n  \"$@\"",
            "DOC = \"\"\"\nText\n\"\"\"\nif '--help' in sys.argv: print(DOC)",
            "base = ArgumentParser(add_help=False)\nArgumentParser(parents=[base]).parse_args()",
            "import click\n@click.command()\ndef main(): pass",
            "const argv = minimist(process.argv); if (argv.help) usage();",
            "const { values } = parseArgs({ options });",
            "GetOptions('help|h' => \\$help);",
            "usage() if $ARGV[0] =~ /^--?h(elp)?$|^--help$/;",
            "OptionParser.new { |o| o.on('-v') }.parse!",
        ];
        for script in scripts {
            assert!(answers(script, "--help"), "{script}");
        }
    }

    #[test]
    fn mentions_do_not_answer() {
        let scripts = [
            ("# supports -h and --help\nrm -rf out", "--help"),
            ("rm -rf out # no '--help' here", "--help"),
            ("echo \"see tool --help\"; deploy", "--help"),
            ("df -h\n(du -h)", "-h"),
            ("[ \"$1\" = --help ] && usage", "-h"),
            ("case $1 in -h|--help) usage;; esac", "--version"),
            ("case $(uname) in Linux) a ;; *) exit 1 ;; esac", "--help"),
            ("rm -rf out\nexec make \"$@\"", "--help"),
            ("\"\"\"Usage: x '--help'\n\"\"\"\nwipe()", "--help"),
            ("import argparse\nwipe()", "--help"),
            ("p = ArgumentParser(add_help = False)\np.parse_known_args()", "-h"),
            ("subprocess.run(['node', '--version'])", "--version"),
            ("/* yargs\n * '--help' */\n// '--help'\nwipe(options.helper)", "--help"),
        ];
        for (script, flag) in scripts {
            assert!(!answers(script, flag), "{script}");
        }
    }
}
