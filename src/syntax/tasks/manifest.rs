//! The scripts of `package.json` and `composer.json`, and the tasks of `deno.json`.

use jsonc_parser::{JsonObject, JsonValue};

use super::Task;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub name: Option<String>,
    pub tasks: Vec<Task>,
    /// Globs for the folders of its workspace's members.
    pub workspaces: Vec<String>,
    /// What a package manager tells a script of its package, by the variables' names.
    pub variables: Vec<(String, String)>,
}

impl Manifest {
    pub fn read(text: &str) -> Option<Self> {
        let Ok(Some(JsonValue::Object(root))) =
            jsonc_parser::parse_to_value(text, &jsonc_parser::ParseOptions::default())
        else {
            return None;
        };
        let scripts = root.get_object("scripts").or_else(|| root.get_object("tasks"));
        let mut tasks: Vec<_> = scripts.into_iter().flat_map(tasks_in).collect();
        // The parser's map has no order.
        tasks.sort_by_cached_key(|task| text.rfind(&format!("\"{}\":", task.name)));
        let workspaces = match root.get("workspaces").or_else(|| root.get("workspace")) {
            Some(JsonValue::Object(table)) => strings(table.get("packages")),
            list => strings(list),
        };
        let config = root.get_object("config").cloned().into_iter().flatten();
        let config = config.map(|(key, value)| (format!("config_{key}"), strings(Some(&value))));
        let own = ["name", "version"].map(|key| (key.to_owned(), strings(root.get(key))));
        let variables = config
            .chain(own)
            .map(|(key, value)| (format!("npm_package_{key}"), value.concat()))
            .collect();
        let name = root.get_string("name").map(|name| name.to_string());
        Some(Self { name, tasks, workspaces, variables })
    }

    pub fn task(&self, name: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.name == name)
    }
}

/// The member globs in `pnpm-workspace.yaml`.
pub fn pnpm_workspaces(text: &str) -> Vec<String> {
    let documents = yaml_rust2::YamlLoader::load_from_str(text).unwrap_or_default();
    let globs = documents.iter().filter_map(|root| root["packages"].as_vec()).flatten();
    globs.filter_map(|glob| glob.as_str().map(str::to_owned)).collect()
}

fn tasks_in(scripts: &JsonObject) -> Vec<Task> {
    let tasks = scripts.clone().into_iter().map(|(name, script)| {
        let (lines, needs) = match &script {
            JsonValue::Object(task) => {
                (strings(task.get("command")), strings(task.get("dependencies")))
            }
            lines => (strings(Some(lines)), Vec::new()),
        };
        Task { name: name.to_string(), lines, needs, ..Task::default() }
    });
    tasks.collect()
}

fn strings(value: Option<&JsonValue>) -> Vec<String> {
    match value {
        Some(JsonValue::String(text)) => vec![text.to_string()],
        Some(JsonValue::Array(items)) => {
            items.iter().flat_map(|item| strings(Some(item))).collect()
        }
        _ => Vec::new(),
    }
}
