//! `fd`, as the `find` expression that it amounts to.

use super::base_name;
use super::find::expression::{Expression, Glob, Test};
use super::find::{Action, Find};
use crate::eval::{Kind, Shell, Status};
use crate::programs::options::Options;
use crate::programs::search::query::{LazyRegex, Syntax};

const VALUED: &str = "-e --extension -t --type -E --exclude -d --max-depth --maxdepth --min-depth \
    --exact-depth -S --size --changed-within --changed-before -o --owner -c --color -j --threads \
    --max-results --search-path --base-directory --ignore-file --format --and --path-separator";
const UNTESTED: &str = "-S --size --changed-within --changed-before -o --owner --and --ignore-file";

pub(super) fn fd(shell: &mut Shell, args: &[String]) -> Status {
    let is_command = |arg: &String| matches!(arg.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
    let (own, command) = args.split_at(args.iter().position(is_command).unwrap_or(args.len()));
    let (command, more) =
        command.split_at(command.iter().position(|arg| arg == ";").unwrap_or(command.len()));
    let own = [own, more.get(1..).unwrap_or_default()].concat();
    let options = Options::parse(&own, VALUED);

    let mut roots = options.values("--search-path");
    roots.extend(options.operands.iter().skip(1));
    let prints = if roots.is_empty() { "%P" } else { "%p" };
    if roots.is_empty() {
        roots.push(".");
    }
    let action = match command.split_first() {
        Some((flag, command)) => run(command, flag == "-X" || flag == "--exec-batch"),
        None => Action::Print(format!(
            "{prints}{}",
            if options.has("-0 --print0") { '\0' } else { '\n' }
        )),
    };
    let depth = |names| options.value(names).or(options.value("--exact-depth"))?.parse().ok();
    let find = Find {
        expression: expression(&options),
        actions: vec![action],
        min_depth: depth("--min-depth").unwrap_or(1),
        max_depth: depth("-d --max-depth --maxdepth").unwrap_or(usize::MAX),
        follows_links: options.has("-L --follow"),
        ..Find::of(roots)
    };
    shell.subshell(|shell| {
        if let Some(folder) = options.value("--base-directory") {
            shell.set_cwd(&shell.path(folder));
        }
        find.run(shell)
    })
}

fn run<'a>(command: &[String], at_once: bool) -> Action<'a> {
    let mut command = command.to_vec();
    if command.iter().all(|arg| fill(arg, "") == *arg) {
        command.push("{}".into());
    }
    Action::Run { command, at_once, in_its_folder: false, fill }
}

fn fill(arg: &str, path: &str) -> String {
    let name = base_name(path);
    let extension = name.rfind('.').filter(|&at| at > 0).map_or("", |at| &name[at..]);
    let values = [
        ("{//}", path.rsplit_once('/').map_or(".", |(folder, _)| folder)),
        ("{/.}", name.strip_suffix(extension).unwrap_or(name)),
        ("{/}", name),
        ("{.}", path.strip_suffix(extension).unwrap_or(path)),
        ("{}", path),
    ];
    values.iter().fold(arg.to_owned(), |arg, (placeholder, value)| arg.replace(placeholder, value))
}

fn expression(options: &Options) -> Expression {
    let any = |tests: Vec<Test>| Expression::Any(tests.into_iter().map(Expression::Test).collect());
    let name = |pattern: String, ignore_case| Test::Name(Glob { pattern, ignore_case });

    let mut skipped: Vec<_> = options
        .values("-E --exclude")
        .into_iter()
        .map(|glob| match glob.trim_end_matches('/') {
            glob if glob.contains('/') => {
                Test::Path(Glob { pattern: format!("*/{glob}"), ignore_case: false })
            }
            glob => name(glob.to_owned(), false),
        })
        .collect();
    skipped.extend((!options.has("-H --hidden -u --unrestricted")).then_some(Test::Hidden));
    skipped.extend(
        (!options.has("-I --no-ignore --no-ignore-vcs -u --unrestricted")).then_some(Test::Ignored),
    );

    let extensions = options.values("-e --extension").into_iter();
    let extensions = extensions.map(|it| name(format!("*.{}", it.trim_start_matches('.')), true));
    let kinds = options.values("-t --type").into_iter().map(|kind| match kind {
        "f" | "file" => Test::Kinds(vec![Kind::File]),
        "d" | "dir" | "directory" => Test::Kinds(vec![Kind::Folder]),
        "l" | "symlink" => Test::Kinds(vec![Kind::Link]),
        "e" | "empty" => Test::Empty,
        _ => Test::Always(Status::Unknown),
    });
    let (empty, kinds) = kinds.partition(|test| matches!(test, Test::Empty));
    let pattern = options.operands.first().filter(|it| !matches!(**it, "" | ".")).map(|&pattern| {
        let ignore_case = !options.has("-s --case-sensitive")
            && (options.has("-i --ignore-case") || !pattern.contains(char::is_uppercase));
        let syntax =
            if options.has("-F --fixed-strings") { Syntax::Fixed } else { Syntax::Extended };
        let regex = LazyRegex::new(pattern.to_owned(), syntax, ignore_case);
        match (options.has("-g --glob"), options.has("-p --full-path")) {
            (true, false) => name(pattern.to_owned(), ignore_case),
            (false, false) => Test::NameRegex(regex),
            (_, true) => Test::Always(Status::Unknown),
        }
    });
    let untested = options.has(UNTESTED).then_some(Test::Always(Status::Unknown));
    let groups: [Vec<Test>; 5] =
        [extensions.collect(), empty, kinds, Vec::from_iter(pattern), Vec::from_iter(untested)];
    let mut wanted: Vec<_> =
        groups.into_iter().filter(|group| !group.is_empty()).map(any).collect();
    wanted.push(Expression::Act(0, Status::Ok));
    Expression::Any(vec![
        Expression::All(vec![any(skipped), Expression::Prune]),
        Expression::All(wanted),
    ])
}
