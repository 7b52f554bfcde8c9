//! `hookkit scope`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use console::style;

use super::output;
use crate::context::Context;
use crate::state::scope::{self, Holder, Scope};
use crate::{os, paths, text};

const EXAMPLE: &str = "\
Example:
  hookkit -C ../shop-cart scope set cart --write src/cart --shared package.json
  hookkit -C ../shop-cart scope set cart --approve package.json
  hookkit scope set docs --agent docs-writer --write docs --deny docs/legal";

/// Keep a parallel worker in its own modules
///
/// A scope belongs to a worktree, or to every subagent of one type. Any write in the repository
/// that it does not allow is denied. A subagent cannot change the scope that it works under.
///
/// Globs start at the top of the checkout and cover all below a folder that they match. One
/// without a slash matches at any depth.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Set or replace the scope of this worktree or a type of subagent. With --approve alone, add
    /// to it
    Set(Set),
    /// List the scopes of this repository
    Show {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove this worktree's scope
    Clear {
        /// Remove the scope of this type of subagent instead
        #[arg(long, value_name = "TYPE")]
        agent: Option<String>,
        /// Remove every scope of this repository
        #[arg(long, conflicts_with = "agent")]
        all: bool,
    },
}

#[derive(Debug, clap::Args)]
struct Set {
    /// What the scope is called in messages
    name: String,
    /// Bind every subagent of this type, and not this worktree
    #[arg(long, value_name = "TYPE")]
    agent: Option<String>,
    /// Paths that it may write
    #[arg(long, value_name = "GLOB", value_parser = glob, num_args = 1..)]
    write: Vec<String>,
    /// Paths that it may never write, whatever else covers them
    #[arg(long, value_name = "GLOB", value_parser = glob, num_args = 1..)]
    deny: Vec<String>,
    /// Paths that it may write only once they are approved
    #[arg(long, value_name = "GLOB", value_parser = glob, num_args = 1..)]
    shared: Vec<String>,
    /// Shared paths that it may now write
    #[arg(long, value_name = "GLOB", value_parser = glob, num_args = 1..)]
    approve: Vec<String>,
}

fn glob(glob: &str) -> Result<String> {
    ensure!(!glob.is_empty(), "a glob cannot be empty");
    ensure!(!glob.split('/').any(|part| part == ".."), "a glob cannot leave the checkout");
    Ok(if matches!(glob, "." | "./") { "**" } else { glob }.to_owned())
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::context_at(folder)?;
    let document = scope::document(&cx.project.state_dir);
    let holder = |agent: &Option<String>| {
        agent.clone().map_or_else(|| Holder::worktree(&cx.project.root), Holder::Agent)
    };
    let hint = "`hookkit scope clear --all` removes damaged scopes";
    match &args.action {
        Action::Set(set) => {
            let apply = |scopes: &mut _| set.apply(&cx, holder(&set.agent), scopes);
            let scope = document.update(apply).context(hint)??;
            show(&scope);
            if !scope.approved.is_empty() && !approves_a_shared_path(&scope) {
                output::note("--approve lifts only --shared. For another path, set --write again.");
            }
        }
        Action::Show { json } => {
            let scopes = document.load().context(hint)?.unwrap_or_default();
            if *json {
                output::json(&scopes)?;
            } else if scopes.is_empty() {
                output::line("No scope is set.");
            } else {
                scopes.iter().for_each(show);
            }
        }
        Action::Clear { all: true, .. } => {
            document.remove()?;
            output::line("Cleared every scope.");
        }
        Action::Clear { agent, .. } => {
            let holder = holder(agent);
            let take = |scopes: &mut Vec<Scope>| {
                scopes.extract_if(.., |scope| scope.holder == holder).next()
            };
            output::line(match document.update(take).context(hint)? {
                Some(scope) => format!("Cleared scope {}.", text::printable(&scope.name, 60)),
                None => format!("No scope is set for {}.", describe(&holder)),
            });
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Set {
    fn apply(&self, cx: &Context, holder: Holder, scopes: &mut Vec<Scope>) -> Result<Scope> {
        let top = os::to_text(&cx.project.root);
        let from_top = |globs: &[String]| -> Vec<String> {
            globs
                .iter()
                .map(|glob| {
                    glob.strip_prefix(&top)
                        .filter(|rest| rest.starts_with('/'))
                        .unwrap_or(glob)
                        .to_owned()
                })
                .collect()
        };
        let mut scope = Scope {
            name: self.name.clone(),
            holder,
            write: from_top(&self.write),
            deny: from_top(&self.deny),
            shared: from_top(&self.shared),
            approved: from_top(&self.approve),
        };
        if !self.approve.is_empty()
            && [&self.write, &self.deny, &self.shared].iter().all(|globs| globs.is_empty())
        {
            let named = scopes.iter().filter(|old| old.name == self.name);
            let old = named.max_by_key(|old| old.holder == scope.holder);
            let old = old.with_context(|| {
                format!("there is no scope `{}` to approve paths for", self.name)
            })?;
            scope =
                Scope { approved: [old.approved.clone(), scope.approved].concat(), ..old.clone() };
        }
        scopes.retain(|old| old.holder != scope.holder);
        scopes.push(scope.clone());
        Ok(scope)
    }
}

/// Whether the latest approval and a shared glob plainly overlap.
fn approves_a_shared_path(scope: &Scope) -> bool {
    let covers = |glob: &str, other: &str| paths::glob_covers(glob, Path::new(other));
    let latest = scope.approved.last().map_or("", String::as_str);
    scope.shared.iter().any(|shared| covers(shared, latest) || covers(latest, shared))
}

fn show(scope: &Scope) {
    output::line(format_args!(
        "{}, for {}",
        style(text::printable(&scope.name, 60)).bold(),
        describe(&scope.holder)
    ));
    scope.lists().for_each(|(label, globs)| output::wrapped(format!("  {label:9}"), &globs));
}

fn describe(holder: &Holder) -> String {
    match holder {
        Holder::Worktree(root) => format!("the worktree {}", text::printable(root, 200)),
        Holder::Agent(kind) => format!("subagents of type {}", text::printable(kind, 60)),
    }
}
