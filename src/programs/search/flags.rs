//! The flags of each search program.

use super::query::{Query, Syntax};
use super::scope::Scope;
use super::{Output, Request, Searcher};
use crate::effect::Effect;
use crate::eval::Shell;
use crate::programs::options::Options;

const SHARED: &str =
    "-e --regexp -f --file -A --after-context -B --before-context -C --context -m --max-count";
const CONTEXT: &str = "-A --after-context -B --before-context -C --context";

pub(super) fn grep<'a>(shell: &mut Shell, args: &'a [String]) -> Request<'a> {
    let own = "--include --exclude --exclude-dir --exclude-from -d --directories -D --label";
    let options = Options::parse(args, &format!("{SHARED} {own}"));
    let program = shell.program();
    let syntax = match &*program {
        _ if options.has("-F --fixed-strings") => Syntax::Fixed,
        _ if options.has("-E --extended-regexp -P --perl-regexp") => Syntax::Extended,
        "fgrep" => Syntax::Fixed,
        "egrep" => Syntax::Extended,
        _ => Syntax::Basic,
    };
    let is_recursive = options.has("-r -R --recursive --dereference-recursive")
        || options.value("-d --directories") == Some("recurse")
        || &*program == "rgrep";
    let globs = options.flags.iter().filter(|flag| flag.is("--include --exclude"));
    let folders = options.values("--exclude-dir").into_iter();
    let scope = is_recursive.then(|| Scope {
        globs: globs
            .filter_map(|flag| Some((flag.is("--include"), flag.value?.to_owned())))
            .collect(),
        is_grep: true,
        excluded_folders: folders.map(|glob| glob.trim_end_matches('/').to_owned()).collect(),
        ..Scope::default()
    });
    let mut request = request(shell, &options, Searcher::Grep, syntax, scope);
    if options.has("-L") {
        request.output = Output::NamesWithoutMatch;
    }
    request
}

pub(super) fn ripgrep<'a>(shell: &mut Shell, args: &'a [String]) -> Request<'a> {
    let own = "-g --glob --iglob -t --type -T --type-not --type-add -d --max-depth -r --replace -j \
        --threads -M --max-columns -E --encoding --sort --sortr --color --colors --max-filesize \
        --pre --ignore-file --engine";
    let options = Options::parse(args, &format!("{SHARED} {own}"));
    if options.has("--pre") {
        shell.emit(Effect::Opaque);
    }
    let unrestricted = options.flags.iter().filter(|flag| flag.is("-u --unrestricted")).count();
    let scope = Scope {
        skips_hidden: unrestricted < 2 && !options.has("-. --hidden"),
        skips_ignored: unrestricted == 0 && !options.has("--no-ignore --no-ignore-vcs"),
        max_depth: options.value("-d --max-depth").and_then(|depth| depth.parse().ok()),
        ..Scope::ripgrep(
            options.values("-g --glob --iglob").into_iter(),
            options.values("-t --type").into_iter(),
        )
    };
    let syntax = if options.has("-F --fixed-strings") { Syntax::Fixed } else { Syntax::Extended };
    let mut request = request(shell, &options, Searcher::Ripgrep, syntax, Some(scope));
    request.is_plain &= !options.has("-r --replace --json");
    if options.has("--files") {
        (request.output, request.operands) = (Output::AllNames, options.operands);
    }
    request
}

pub(super) fn ag<'a>(shell: &mut Shell, args: &'a [String]) -> Request<'a> {
    let options =
        Options::parse(args, "-A -B -C -m -G --file-search-regex --ignore --ignore-dir --depth");
    let is_ack = &*shell.program() == "ack";
    let scope = Scope {
        globs: options
            .values("--ignore --ignore-dir")
            .iter()
            .map(|&glob| (false, glob.to_owned()))
            .collect(),
        skips_hidden: !is_ack && !options.has("--hidden -u --unrestricted"),
        skips_ignored: !is_ack && !options.has("-u --unrestricted -U --skip-vcs-ignores"),
        ..Scope::default()
    };
    let syntax = if options.has("-Q --literal -F") { Syntax::Fixed } else { Syntax::Extended };
    let mut request = request(shell, &options, Searcher::Ag, syntax, Some(scope));
    if options.has("-g") {
        request.output = Output::AllNames;
    }
    request
}

/// From the flags that all these programs share.
fn request<'a>(
    shell: &mut Shell,
    options: &Options<'a>,
    searcher: Searcher,
    syntax: Syntax,
    scope: Option<Scope>,
) -> Request<'a> {
    let mut operands = options.operands.clone();
    let mut given = options.values("-e --regexp").join("\n");
    for file in options.values("-f --file") {
        let text = shell.read_operand(file);
        given.extend([
            if given.is_empty() { "" } else { "\n" },
            shell.reveal(&text).trim_end_matches('\n'),
        ]);
    }
    if !options.has("-e --regexp -f --file") && !operands.is_empty() {
        given += operands.remove(0);
    }
    let is_smart = options.has("-S --smart-case") || searcher == Searcher::Ag;
    let query = Query {
        patterns: given.split('\n').map(str::to_owned).collect(),
        syntax,
        ignore_case: options.has("-i --ignore-case")
            || (is_smart && !given.contains(char::is_uppercase)),
        invert: options.has("-v --invert-match"),
        whole_word: options.has("-w --word-regexp"),
        whole_line: options.has("-x --line-regexp"),
        only_matching: options.has("-o --only-matching"),
    };
    let outputs = [
        ("-q --quiet --silent", Output::Nothing),
        ("-l --files-with-matches", Output::NamesWithMatch),
        ("--files-without-match", Output::NamesWithoutMatch),
        ("-c --count --count-matches --help --version -V --type-list", Output::Counts),
    ];
    Request {
        searcher,
        query,
        operands,
        scope,
        output: outputs
            .iter()
            .find(|(flags, _)| options.has(flags))
            .map_or(Output::Lines, |row| row.1),
        is_plain: !options.has(CONTEXT) && !options.has("-n --line-number -H -z --null-data"),
        ends_names_with: if options.has("-Z -0 --null") { '\0' } else { '\n' },
    }
}
