//! JavaScript, from tree-sitter's tree to ours. What is left of TypeScript's additions once the
//! common annotations are gone is skipped as errors.

use regex_lite::{Captures, Regex};

use super::grammar::{self, Syntax};
use super::{Node, unescape};

pub(super) fn parse(source: &str) -> Node {
    let read =
        |source: &str| grammar::parse(&tree_sitter_javascript::LANGUAGE.into(), source, statement);
    match read(source) {
        Node::Block(parts) if matches!(parts.first(), Some(Node::Unread)) => {
            without_types(source).map_or(Node::Block(parts), |plain| read(&plain))
        }
        program => program,
    }
}

/// TypeScript without the annotations that would cost the grammar a whole declaration.
fn without_types(source: &str) -> Option<String> {
    let of_name = Regex::new(r"\??\s*:\s*(?:[\w.]|\[\]|<[^()]*?>+|\s*\|\s*)+").ok()?;
    let of_variable = Regex::new(r"\b((?:const|let|var) \w+)\s*:[^=;\n]+=| as const\b").ok()?;
    let header = Regex::new(r"\(([^(){}]*)\)\s*(:[^(){};=\n]+)?(\{|=>)").ok()?;
    let plain = of_variable.replace_all(source, |found: &Captures| {
        found.get(1).map_or(String::new(), |name| format!("{} =", name.as_str()))
    });
    let plain = header.replace_all(&plain, |found: &Captures| {
        let is_condition = found[1].contains(" ? ");
        let inside =
            if is_condition { found[1].into() } else { of_name.replace_all(&found[1], "") };
        format!("({inside}) {}", &found[3])
    });
    Some(plain.into_owned())
}

fn statement(syntax: Syntax) -> Node {
    match syntax.kind() {
        "program" | "class_body" => block(syntax),
        "statement_block" if syntax.children_of("variable_declaration").next().is_some() => {
            block(syntax)
        }
        "statement_block" => Node::Scope(block(syntax).into()),
        "lexical_declaration"
        | "variable_declaration"
        | "sequence_expression"
        | "export_statement"
        | "switch_body" => Node::Block(syntax.lower_children()),
        "import_statement" => import(syntax),
        "variable_declarator" => syntax.lower_field("name").declare(syntax.lower_field("value")),
        "field_definition" => syntax.lower_field("property").declare(syntax.lower_field("value")),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            syntax.lower_field("name").declare(function(syntax))
        }
        "class_declaration" => {
            syntax.lower_field("name").declare(Node::Class(syntax.lower_field("body").into()))
        }
        "if_statement" | "ternary_expression" => syntax.lower_choice(),
        "for_in_statement" if syntax.field_text("operator") == "in" => {
            let keys = Node::name("Object").member("keys").call(vec![syntax.lower_field("right")]);
            Node::For([syntax.lower_field("left"), keys, syntax.lower_field("body")].into())
        }
        "for_in_statement" => Node::Scope(syntax.lower_loop(syntax.lower_field("body")).into()),
        "for_statement" if let Some(counted) = counted_loop(syntax) => counted,
        "for_statement" | "do_statement" => {
            let round =
                Node::Block(vec![syntax.lower_field("increment"), syntax.lower_field("body")]);
            Node::Block(vec![syntax.lower_field("initializer"), Node::Repeat(round.into())])
        }
        "switch_statement" => switch(syntax),
        "try_statement" => {
            Node::Try(["body", "handler", "finalizer"].map(|part| syntax.lower_field(part)).into())
        }
        "catch_clause" => syntax.lower_field("body").perhaps(),
        "finally_clause" | "labeled_statement" => syntax.lower_field("body"),
        "throw_statement" => Node::Block(vec![syntax.lower_first(), Node::Raise]),
        _ => expression(syntax),
    }
}

fn expression(syntax: Syntax) -> Node {
    match syntax.kind() {
        "null" | "undefined" => Node::Nothing,
        "number" => Node::number(syntax.text()),
        "string" | "template_string" => Node::Template(syntax.lower_children()),
        "string_fragment" | "escape_sequence" => Node::Text(unescape(syntax.text())),
        "regex" => {
            let case = if syntax.field_text("flags").contains('i') { "(?i)" } else { "" };
            Node::Regex(format!("{case}{}", syntax.field_text("pattern")))
        }
        "this" | "meta_property" | "import" | "property_identifier" => Node::name(syntax.text()),
        "array" | "array_pattern" => Node::List(elements(syntax)),
        "object" | "object_pattern" => {
            Node::Table(syntax.children().into_iter().map(entry).collect())
        }
        "spread_element" | "rest_pattern" => Node::Spread(syntax.lower_first().into()),
        "member_expression" => syntax.lower_field("object").member(syntax.field_text("property")),
        "subscript_expression" => {
            Node::Index(syntax.lower_field("object").into(), syntax.lower_field("index").into())
        }
        "call_expression" => syntax.lower_field("function").call(arguments(syntax)),
        "new_expression" => syntax.lower_field("constructor").call(arguments(syntax)),
        "await_expression" | "template_substitution" | "computed_property_name" => {
            syntax.lower_first()
        }
        "assignment_expression" | "assignment_pattern" => {
            syntax.lower_field("left").assign(syntax.lower_field("right"))
        }
        "augmented_assignment_expression" => syntax.lower_update(Node::assign),
        "update_expression" => syntax.lower_first().assign(Node::Other(Vec::new())),
        "binary_expression" => syntax.lower_binary(syntax.field_text("operator")),
        "unary_expression" => match syntax.field_text("operator") {
            "!" => syntax.lower_first().negated(),
            "-" => Node::binary(Node::Number(0), "-", syntax.lower_first()),
            _ => Node::Other(syntax.lower_children()),
        },
        "arrow_function" | "function_expression" | "generator_function" => function(syntax),
        "class" => Node::Class(syntax.lower_field("body").into()),
        "yield_expression" if syntax.text().starts_with("yield*") => {
            Node::Yield(Node::Spread(syntax.lower_first().into()).into())
        }
        "yield_expression" => Node::Yield(syntax.lower_first().into()),
        _ => syntax.lower_common(),
    }
}

/// `for (let i = START; i < END; i++)`, as a loop over the library's `..`.
fn counted_loop(syntax: Syntax) -> Option<Node> {
    let counter = *syntax.field("initializer")?.children().first()?;
    let test = syntax.field("condition").filter(|test| test.field_text("operator") == "<")?;
    syntax.field_text("increment").contains("++").then_some(())?;
    let numbers =
        Node::name("..").call(vec![counter.lower_field("value"), test.lower_field("right")]);
    Some(Node::For([counter.lower_field("name"), numbers, syntax.lower_field("body")].into()))
}

/// Functions and imports come first, since they can be used above their place.
fn block(syntax: Syntax) -> Node {
    let mut statements = syntax.children();
    statements.sort_by_key(|statement| {
        let declared = statement.field("declaration").unwrap_or(*statement).kind();
        !declared.ends_with("function_declaration") && declared != "import_statement"
    });
    Node::Block(statements.into_iter().map(Syntax::lower).collect())
}

fn import(syntax: Syntax) -> Node {
    let module = || Node::Import(syntax.field_text("source").trim_matches(['"', '\'']).to_owned());
    let parts = syntax.children_of("import_clause").flat_map(Syntax::children);
    let targets = parts.map(|part| match part.kind() {
        "named_imports" => Node::Table(part.children().into_iter().map(entry).collect()),
        "namespace_import" => part.lower_first(),
        _ => part.lower(),
    });
    Node::Block(targets.map(|target| target.declare(module())).chain([module()]).collect())
}

fn function(syntax: Syntax) -> Node {
    let parameters = match syntax.field("parameter") {
        Some(only) => vec![only.lower()],
        None => syntax.field("parameters").map(Syntax::lower_children).unwrap_or_default(),
    };
    let body = match syntax.field("body") {
        Some(body) if body.kind() == "statement_block" => block(body),
        _ => Node::Return(syntax.lower_field("body").into()),
    };
    Node::function(parameters, body)
}

fn arguments(call: Syntax) -> Vec<Node> {
    match call.field("arguments") {
        Some(list) if list.kind() == "arguments" => list.lower_children(),
        template => template.map(Syntax::lower).into_iter().collect(),
    }
}

/// The items of an array, with the gaps that `const [, , first] = process.argv` starts with.
fn elements(syntax: Syntax) -> Vec<Node> {
    let start = syntax.text().chars().skip(1).take_while(|c| *c == ',' || c.is_whitespace());
    start.filter(|c| *c == ',').map(|_| Node::Nothing).chain(syntax.lower_children()).collect()
}

fn entry(syntax: Syntax) -> (Node, Node) {
    let key = |field| match syntax.field(field) {
        Some(key) if key.kind().ends_with("identifier") => Node::text(key.text()),
        _ => syntax.lower_field(field),
    };
    match syntax.kind() {
        "pair" | "pair_pattern" => (key("key"), syntax.lower_field("value")),
        "method_definition" => (key("name"), function(syntax)),
        "import_specifier" => {
            (key("name"), syntax.field("alias").map_or_else(|| syntax.lower_first(), Syntax::lower))
        }
        "object_assignment_pattern" => {
            let name = syntax.field_text("left");
            (Node::text(name), Node::name(name).assign(syntax.lower_field("right")))
        }
        "spread_element" | "rest_pattern" => (Node::Nothing, syntax.lower()),
        _ => (Node::text(syntax.text()), Node::name(syntax.text())),
    }
}

/// One round of a loop, so that `break` leaves it, with an `if` for each case.
fn switch(syntax: Syntax) -> Node {
    let subject = || Node::name("switch");
    let mut steps = vec![subject().declare(syntax.lower_field("value"))];
    let mut labels = Vec::new();
    for case in syntax.field("body").map(Syntax::children).unwrap_or_default() {
        let mut body = case.lower_children();
        let is_default = case.kind() == "switch_default" || body.is_empty();
        labels.push(if is_default { subject() } else { body.remove(0) });
        if !body.is_empty() {
            let fits = Node::binary(subject(), "in", Node::List(std::mem::take(&mut labels)));
            steps.push(Node::choice(fits, Node::Block(body), Node::Nothing));
        }
    }
    Node::For([Node::Nothing, Node::List(vec![Node::Nothing]), Node::Block(steps)].into())
}
