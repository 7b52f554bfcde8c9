//! Python, from tree-sitter's tree to ours.

use super::grammar::{self, Syntax};
use super::{DEEPEST, Node, unescape};

pub(super) fn parse(source: &str) -> Node {
    grammar::parse(&tree_sitter_python::LANGUAGE.into(), source, statement)
}

fn statement(syntax: Syntax) -> Node {
    match syntax.kind() {
        "module" | "block" | "expression_statement" | "with_statement" | "with_clause" => {
            Node::Block(syntax.lower_children())
        }
        "import_statement" | "import_from_statement" => import(syntax),
        "assignment" if syntax.field("right").is_none() => Node::Nothing,
        "assignment" => syntax.lower_field("left").declare(syntax.lower_field("right")),
        "augmented_assignment" => syntax.lower_update(Node::declare),
        "if_statement" => conditional(syntax),
        "for_statement" => Node::Block(vec![
            syntax.lower_loop(syntax.lower_field("body")),
            syntax.lower_field("alternative").perhaps(),
        ]),
        "with_item" | "as_pattern_target" | "finally_clause" => syntax.lower_first(),
        "as_pattern" => syntax.lower_field("alias").declare(syntax.lower_first()),
        "try_statement" => {
            let all = |kind| Node::Block(syntax.children_of(kind).map(Syntax::lower).collect());
            let body = Node::Block(vec![syntax.lower_field("body"), all("else_clause")]);
            Node::Try([body, all("except_clause"), all("finally_clause")].into())
        }
        "except_clause" | "case_clause" => {
            Node::Block(syntax.children_of("block").map(Syntax::lower).collect()).perhaps()
        }
        "function_definition" => syntax.lower_field("name").declare(function(syntax)),
        "class_definition" => {
            syntax.lower_field("name").declare(Node::Class(syntax.lower_field("body").into()))
        }
        "decorated_definition" => syntax.lower_field("definition"),
        "raise_statement" => Node::Block(vec![syntax.lower_first(), Node::Raise]),
        "print_statement" => Node::name("print").call(syntax.lower_children()),
        "pass_statement" | "future_import_statement" | "global_statement" => Node::Nothing,
        _ => expression(syntax),
    }
}

fn expression(syntax: Syntax) -> Node {
    match syntax.kind() {
        "none" => Node::Nothing,
        "integer" => Node::number(syntax.text()),
        "unary_operator" if syntax.text().parse::<i64>().is_ok() => Node::number(syntax.text()),
        "string" => string(syntax),
        "concatenated_string" => Node::Template(syntax.lower_children()),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Node::List(syntax.lower_children()),
        "list_splat" | "list_splat_pattern" => Node::Spread(syntax.lower_first().into()),
        "dictionary" => Node::Table(syntax.children().into_iter().map(entry).collect()),
        "attribute" => syntax.lower_field("object").member(syntax.field_text("attribute")),
        "subscript" => subscript(syntax),
        "call" => call(syntax),
        "await" | "typed_parameter" => syntax.lower_first(),
        "default_parameter" | "typed_default_parameter" => {
            syntax.lower_field("name").assign(syntax.lower_field("value"))
        }
        "named_expression" => syntax.lower_field("name").declare(syntax.lower_field("value")),
        "binary_operator" | "boolean_operator" => {
            syntax.lower_binary(syntax.field_text("operator"))
        }
        "not_operator" => syntax.lower_first().negated(),
        "comparison_operator" => match <[Node; 2]>::try_from(syntax.lower_children()) {
            Ok([left, right]) => Node::binary(left, syntax.field_text("operators"), right),
            Err(operands) => Node::Other(operands),
        },
        "conditional_expression" => match <[Node; 3]>::try_from(syntax.lower_children()) {
            Ok([then, condition, otherwise]) => Node::choice(condition, then, otherwise),
            Err(parts) => Node::Other(parts),
        },
        "lambda" => function(syntax),
        "yield" if syntax.text().starts_with("yield from") => {
            Node::Yield(Node::Spread(syntax.lower_first().into()).into())
        }
        "yield" => Node::Yield(syntax.lower_first().into()),
        "list_comprehension" | "set_comprehension" | "generator_expression" => {
            comprehension(syntax)
        }
        "dictionary_comprehension" => Node::name("dict").call(vec![comprehension(syntax)]),
        "pair" => Node::List(syntax.lower_children()),
        _ => syntax.lower_common(),
    }
}

fn import(syntax: Syntax) -> Node {
    let from = syntax.field("module_name");
    let names = syntax.children().into_iter().skip(usize::from(from.is_some()));
    let bindings = names.map(|item| {
        let name = item.field("name").unwrap_or(item).text();
        let alias = item.field("alias").map(Syntax::text);
        match from.map(|module| Node::Import(module.text().to_owned())) {
            Some(module) if name == "*" => Node::name("*").declare(module),
            Some(module) => Node::name(alias.unwrap_or(name)).declare(module.member(name)),
            None => {
                // `import os.path` binds `os`.
                let module = alias.map_or(name.split('.').next().unwrap_or(name), |_| name);
                Node::name(alias.unwrap_or(module)).declare(Node::Import(module.to_owned()))
            }
        }
    });
    Node::Block(bindings.collect())
}

fn conditional(syntax: Syntax) -> Node {
    let branches: Vec<_> =
        std::iter::once(syntax).chain(syntax.children_of("elif_clause")).collect();
    if branches.len() > DEEPEST {
        return Node::Unread;
    }
    let last = syntax.children_of("else_clause").next().map_or(Node::Nothing, Syntax::lower);
    branches.into_iter().rfold(last, |otherwise, branch| {
        Node::choice(branch.lower_field("condition"), branch.lower_field("consequence"), otherwise)
    })
}

fn function(syntax: Syntax) -> Node {
    let parameters = syntax.field("parameters").map(Syntax::children).unwrap_or_default();
    let parameters = parameters.into_iter().filter(|item| !item.kind().ends_with("_separator"));
    let body = syntax.lower_field("body");
    let body = if syntax.kind() == "lambda" { Node::Return(body.into()) } else { body };
    Node::function(parameters.map(Syntax::lower).collect(), body)
}

fn call(syntax: Syntax) -> Node {
    let args = match syntax.field("arguments") {
        Some(list) if list.kind() == "argument_list" => {
            let is_named =
                |arg: &Syntax| matches!(arg.kind(), "keyword_argument" | "dictionary_splat");
            let (named, plain): (Vec<_>, Vec<_>) = list.children().into_iter().partition(is_named);
            let named = (!named.is_empty()).then(|| {
                let table = Node::Table(named.into_iter().map(entry).collect());
                Node::Named(table.into())
            });
            plain.into_iter().map(Syntax::lower).chain(named).collect()
        }
        _ => vec![syntax.lower_field("arguments")],
    };
    syntax.lower_field("function").call(args)
}

fn entry(syntax: Syntax) -> (Node, Node) {
    match syntax.kind() {
        "pair" => (syntax.lower_field("key"), syntax.lower_field("value")),
        "keyword_argument" => (Node::text(syntax.field_text("name")), syntax.lower_field("value")),
        _ => (Node::Nothing, Node::Spread(syntax.lower_first().into())),
    }
}

fn subscript(syntax: Syntax) -> Node {
    let whole = syntax.lower_field("value");
    match syntax.field("subscript").filter(|index| index.kind() == "slice") {
        Some(slice) if slice.text().matches(':').count() > 1 => Node::Other(vec![whole]),
        Some(slice) => {
            let start = slice.text().starts_with(':').then_some(Node::Number(0));
            whole.member("slice").call(start.into_iter().chain(slice.lower_children()).collect())
        }
        None => Node::Index(whole.into(), syntax.lower_field("subscript").into()),
    }
}

fn comprehension(syntax: Syntax) -> Node {
    let item = Node::Yield(syntax.lower_field("body").into());
    let clauses = syntax.children().into_iter().skip(1).take(DEEPEST);
    let loops = clauses.rfold(item, |body, clause| match clause.kind() {
        "if_clause" => Node::choice(clause.lower_first(), body, Node::Nothing),
        _ => clause.lower_loop(body),
    });
    Node::Gather(Node::Scope(loops.into()).into())
}

fn string(syntax: Syntax) -> Node {
    let prefix = syntax.text().split(['"', '\'']).next().unwrap_or_default().to_ascii_lowercase();
    let parts = syntax.children().into_iter().filter_map(|part| match part.kind() {
        "string_content" => {
            let text =
                if prefix.contains('r') { part.text().into() } else { unescape(part.text()) };
            let single = |text: &str| text.replace("{{", "{").replace("}}", "}");
            Some(Node::Text(if prefix.contains('f') { single(&text) } else { text }))
        }
        "interpolation" if part.field("format_specifier").is_some() => {
            Some(Node::Other(vec![part.lower_first()]))
        }
        "interpolation" => Some(part.lower_first()),
        _ => None,
    });
    Node::Template(parts.collect())
}
