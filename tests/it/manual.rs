//! The references are generated, and what the manual shows is run.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use hookkit::eval::hole;
use hookkit::verdict::check_of;

use crate::support::{PROJECT, Sandbox, assert_current};

const GENERATED: &str = "<!-- Generated: run `UPDATE_DOCS=1 cargo test`. -->";

fn add_help(command: &mut clap::Command, page: &mut String) {
    let name = command.get_bin_name().unwrap_or("hookkit").to_owned();
    let help = command.render_long_help().to_string();
    let lines: Vec<_> = help.lines().map(str::trim_end).collect();
    write!(page, "\n## {name}\n\n```text\n{}\n```\n", lines.join("\n")).unwrap();
    command.get_subcommands_mut().for_each(|command| add_help(command, page));
}

#[test]
fn the_command_reference_is_current() {
    let mut hookkit = hookkit::cli::Cli::command().disable_help_subcommand(true).term_width(100);
    hookkit.build();
    let mut page = format!(
        "{GENERATED}\n# Commands\n\nEvery command works from any subdirectory, honours `NO_COLOR`, and never prompts without a\n\
         terminal. Exit 0 is success, 1 a problem found or a failure, and 2 a usage error.\n"
    );
    add_help(&mut hookkit, &mut page);
    assert_current("docs/cli.md", &page);
}

#[test]
fn the_rule_reference_is_current() {
    let mut page = format!(
        "{GENERATED}\n# Rules\n\nEach rule with its default level. [The config](config.md) changes levels.\n"
    );
    let rules: Vec<_> = hookkit::checks::rules().collect();
    for rules in rules.chunk_by(|a, b| check_of(a.id) == check_of(b.id)) {
        let check = check_of(rules[0].id);
        let manual =
            if check == "undo" { "undo.md".to_owned() } else { format!("checks/{check}.md") };
        write!(page, "\n## [{check}]({manual})\n\n| Rule | Level | What |\n|---|---|---|\n")
            .unwrap();
        for rule in rules {
            writeln!(
                page,
                "| `{}` | {} | {} |",
                rule.id,
                rule.level,
                rule.summary.replace('|', "\\|")
            )
            .unwrap();
        }
    }
    assert_current("docs/rules.md", &page);
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = walkdir::WalkDir::new(Path::new(PROJECT).join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
    pages.chain([Path::new(PROJECT).join("README.md")]).map(read).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn config_examples_load() {
    let sandbox = Sandbox::folder("shop");
    for (path, page) in pages() {
        for config in blocks(&page, "toml") {
            sandbox.write(hookkit::config::FILE, config);
            let project = sandbox.context().project;
            assert!(
                project.config_error.is_none()
                    && project.unknown_keys(hookkit::checks::rules()).is_empty(),
                "{}: {project:?}",
                path.display()
            );
        }
    }
}

/// Runs each `hookkit` line of a page in the fixture. After `$ hookkit check`, the output must be as
/// shown, where `…` stands for any text.
#[test]
fn commands_run_as_shown() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for (path, page) in pages() {
        let sessions = blocks(&page, "console")
            .flat_map(|block| block.strip_prefix("$ ").unwrap_or(block).split("\n$ "));
        let shown = sessions.map(|session| session.split_once('\n').unwrap_or((session, "")));
        let scripts = blocks(&page, "sh").flat_map(str::lines).map(|line| (line, ""));
        let commands: Vec<_> =
            shown.chain(scripts).filter(|(line, _)| line.starts_with("hookkit ")).collect();
        let sandbox = (!commands.is_empty()).then(Sandbox::fixture);
        for (sandbox, (line, output)) in sandbox.iter().cycle().zip(commands) {
            let args = shlex::split(line).unwrap();
            let args: Vec<_> = args[1..]
                .iter()
                .map(String::as_str)
                .take_while(|arg| !["|", ">", "&&"].contains(arg))
                .collect();
            let mut ran = sandbox.hookkit(&args);
            if ran.stderr.contains("no terminal to ask at") {
                ran = sandbox.hookkit(&[&args[..], &["--yes"]].concat());
            }
            assert!(matches!(ran.code, 0 | 1), "{}: {line}: {ran:?}", path.display());
            if args[0] == "check" && !output.is_empty() {
                let shape = words(output).replace('…', &hole::unknown());
                assert!(
                    hole::could_be(&shape, &words(&ran.stdout)),
                    "{}: {line}:\n{}",
                    path.display(),
                    ran.stdout
                );
            }
        }
    }
}
