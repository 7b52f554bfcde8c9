//! The tasks of `mise.toml`.

use toml_edit::{Document, Item, Value};

use super::Task;

/// Templates other than `{{vars.NAME}}` are left in the lines.
pub fn read(text: &str) -> Vec<Task> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    let shared = pairs(document.get("env"));
    let variables = pairs(document.get("vars"));
    let tasks = entries(document.get("tasks")).map(|(name, item)| {
        let fill = |text: String| fill_in(&text, &variables);
        let field = |key| strings(item.get(key)).into_iter().map(fill).collect::<Vec<_>>();
        let body = if item.is_table_like() { field("run") } else { strings(Some(item)) };
        let environment = shared.iter().cloned().chain(pairs(item.get("env")));
        Task {
            name: name.to_owned(),
            aliases: field("alias"),
            needs: field("depends"),
            then: field("depends_post"),
            lines: body.into_iter().map(fill).chain(field("file")).collect(),
            dir: field("dir").pop(),
            environment: environment.map(|(name, value)| (name, fill(value))).collect(),
        }
    });
    tasks.collect()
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
        Value::InlineTable(step) => Some(format!("mise run {}", step.get("task")?.as_str()?)),
        _ => value.as_str().map(str::to_owned),
    };
    match item.and_then(Item::as_value) {
        Some(Value::Array(values)) => values.iter().filter_map(text).collect(),
        value => value.and_then(text).into_iter().collect(),
    }
}
