//! The tasks of `mise.toml`.

use toml_edit::{Document, Item, Value};

use super::Task;
use crate::text::listed;

const RUN: &str = "mise run ";

/// Templates other than `{{vars.NAME}}` are left in the lines.
pub fn read(text: &str) -> Vec<Task> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    let tasks = entries(document.get("tasks"));
    tasks.map(|(name, item)| task(name, item, document.as_item())).collect()
}

/// The folders and files of more tasks, if the config names any.
pub fn includes(text: &str) -> Vec<String> {
    let document = Document::parse(text).ok();
    strings(document.as_ref().and_then(|it| it.get("task_config")?.get("includes")))
}

/// An included file, which has its tasks at the top.
pub fn read_included(text: &str) -> Vec<Task> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    entries(Some(document.as_item())).map(|(name, item)| task(name, item, &Item::None)).collect()
}

/// A script as a task, with the settings in its `#MISE` and `#USAGE` comments.
pub fn read_script(name: &str, command: String, source: &str) -> Task {
    let comments = |mark: &str| {
        let lines = source.lines().map(|line| line.trim_start_matches(['#', '/', ' ', '[']));
        let marked =
            lines.filter_map(|line| Some(line.strip_prefix(mark)?.trim_start_matches(']')));
        marked.collect::<Vec<_>>().join("\n")
    };
    let settings = Document::parse(comments("MISE")).ok();
    let task = task(name, settings.as_ref().map_or(&Item::None, Document::as_item), &Item::None);
    Task { lines: vec![command], usage: comments("USAGE"), ..task }
}

fn task(name: &str, item: &Item, config: &Item) -> Task {
    let variables = [pairs(item.get("vars")), pairs(config.get("vars"))].concat();
    let fill = |text: String| fill_in(&text, &variables);
    let field = |key| strings(item.get(key)).into_iter().map(fill).collect::<Vec<_>>();
    let calls = |key| field(key).iter().map(|it| it.trim_start_matches(RUN).to_owned()).collect();
    let body = if item.is_table_like() { field("run") } else { strings(Some(item)) };
    let environment = pairs(config.get("env")).into_iter().chain(pairs(item.get("env")));
    Task {
        name: name.to_owned(),
        aliases: field("alias"),
        needs: calls("depends"),
        then: calls("depends_post"),
        lines: body.into_iter().map(fill).chain(field("file")).collect(),
        dir: field("dir").pop(),
        environment: environment.map(|(name, value)| (name, fill(value))).collect(),
        usage: field("usage").concat(),
    }
}

/// The value that each `arg` and `flag` of a usage text gets from these arguments.
pub fn bind(usage: &str, args: &[String]) -> Vec<(String, String)> {
    let (mut args, mut bound) = (args.to_vec(), Vec::new());
    let mut lines: Vec<_> = usage.lines().filter_map(shlex::split).collect();
    // Flags take their words first, wherever they stand.
    lines.sort_by_key(|words| words.first().is_some_and(|kind| kind == "arg"));
    for words in &lines {
        let [kind, form, settings @ ..] = &words[..] else { continue };
        let (at, takes_value) = match kind.as_str() {
            "arg" => ((!args.is_empty()).then_some(0), false),
            "flag" => (args.iter().position(|arg| listed(form, arg)), form.contains('<')),
            _ => continue,
        };
        let given = at.and_then(|at| {
            let end = args.len().min(at + 1 + usize::from(takes_value));
            let last = args.drain(at..end).next_back();
            if kind == "flag" && !takes_value { Some("true".to_owned()) } else { last }
        });
        let default = settings.iter().find_map(|it| it.strip_prefix("default=")).map(str::to_owned);
        let name = form.split(' ').rfind(|word| word.starts_with('-')).unwrap_or(form);
        let name = name.trim_matches(['-', '<', '>', '[', ']', '.']).replace('-', "_");
        bound.push((name, given.or(default).unwrap_or_default()));
    }
    bound
}

/// `text` with each `{{…}}` replaced by what `value_of` makes of its inside.
pub fn replace_templates(text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((inside, after)) = after.split_once("}}")
    {
        filled += before;
        filled += &value_of(inside.trim()).unwrap_or_else(|| format!("{{{{{inside}}}}}"));
        rest = after;
    }
    filled + rest
}

fn fill_in(text: &str, variables: &[(String, String)]) -> String {
    replace_templates(text, |inside| {
        let wanted = inside.strip_prefix("vars.")?;
        variables.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone())
    })
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

fn pairs(table: Option<&Item>) -> Vec<(String, String)> {
    let texts = entries(table).filter_map(|(name, item)| Some((name, item.as_str()?)));
    texts.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn strings(item: Option<&Item>) -> Vec<String> {
    let text = |value: &Value| match value {
        // A step of `run` may be another task: `{ task = "build" }`.
        Value::InlineTable(step) => {
            let field = |key| strings(step.get(key).cloned().map(Item::Value).as_ref());
            let names = [field("task"), field("tasks")].concat().join(" ::: ");
            let args = crate::text::quote_all(&field("args"));
            Some(format!("{RUN}{names} {args}").trim_end().to_owned())
        }
        _ => value.as_str().map(str::to_owned),
    };
    match item.and_then(Item::as_value) {
        Some(Value::Array(values)) => values.iter().filter_map(text).collect(),
        value => value.and_then(text).into_iter().collect(),
    }
}
