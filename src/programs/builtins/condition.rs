//! `test`, `[` and `[[`.

use crate::eval::{Field, Kind, Shell, Status, hole, pattern};

pub(super) fn test(shell: &mut Shell, args: &[String]) -> Status {
    let args = if &*shell.program() == "[" { &args[..args.len().saturating_sub(1)] } else { args };
    let operands: Vec<_> = args.iter().map(|arg| Operand { text: arg, pattern: None }).collect();
    evaluate(shell, &operands)
}

/// `[[ ]]`, where the right side of `==` is a pattern.
pub fn extended(shell: &Shell, fields: &[Field]) -> Status {
    let operands =
        fields.iter().map(|field| Operand { text: &field.text, pattern: Some(&field.pattern) });
    evaluate(shell, &operands.collect::<Vec<_>>())
}

struct Operand<'a> {
    text: &'a str,
    pattern: Option<&'a str>,
}

fn evaluate(shell: &Shell, operands: &[Operand]) -> Status {
    if operands.iter().any(|operand| operand.text == "(") {
        return Status::Unknown;
    }
    let is_file_test =
        |text: &str| matches!(text, "-e" | "-f" | "-d" | "-r" | "-w" | "-x" | "-s" | "-L" | "-h");
    // An empty name is no file, whatever exists.
    if !operands.windows(2).any(|pair| is_file_test(pair[0].text) && !pair[1].text.is_empty()) {
        shell.decided_by_text();
    }
    // With three operands or fewer, `-a` and `-o` are data or tests of their own.
    let is = |names: [&'static str; 2]| {
        move |operand: &Operand| {
            operand.text == names[0] || operand.text == names[1] && operands.len() > 3
        }
    };
    let all = |terms: &[Operand]| {
        terms.split(is(["&&", "-a"])).map(|term| single(shell, term)).fold(Status::Ok, Status::and)
    };
    operands.split(is(["||", "-o"])).map(all).fold(Status::Failed, Status::or)
}

fn single(shell: &Shell, term: &[Operand]) -> Status {
    match term {
        [] => Status::Failed,
        [only] => is_not_empty(only.text),
        [left, operator, right] if left.text != "!" => compare(left.text, operator.text, right),
        [not, rest @ ..] if not.text == "!" && rest.len() <= 3 => !single(shell, rest),
        [operator, operand] => unary(shell, operator.text, operand.text),
        _ => Status::Unknown,
    }
}

fn is_not_empty(text: &str) -> Status {
    if !text.is_empty() && text.chars().all(hole::is_hole) {
        Status::Unknown
    } else {
        (!text.is_empty()).into()
    }
}

fn unary(shell: &Shell, operator: &str, operand: &str) -> Status {
    let path = match operator {
        "-n" => return is_not_empty(operand),
        "-z" => return !is_not_empty(operand),
        "-L" | "-h" => shell.entry(operand),
        "-e" | "-f" | "-d" | "-r" | "-w" | "-x" | "-s" => shell.path(operand),
        _ => return Status::Unknown,
    };
    if operand.is_empty() {
        return Status::Failed;
    }
    match (operator, shell.world.kind(&path)) {
        (_, None) if shell.world.is_sure_of(&path) => Status::Failed,
        ("-s", Some(Kind::File)) if shell.world.is_sure_of(&path) => {
            let size = || Some(shell.world.on_disk(&path)?.metadata().ok()?.len());
            size().map(|size| size > 0).into()
        }
        (_, None) | ("-w" | "-x" | "-s", _) => Status::Unknown,
        ("-f", Some(kind)) => (kind == Kind::File).into(),
        ("-d", Some(kind)) => (kind == Kind::Folder).into(),
        ("-L" | "-h", Some(kind)) => (kind == Kind::Link).into(),
        _ => Status::Ok,
    }
}

fn compare(left: &str, operator: &str, right: &Operand) -> Status {
    let equal = || match right.pattern {
        Some(pattern) => pattern::fits(pattern, left),
        None => pattern::fits(&pattern::escape(right.text), left),
    };
    let order = left.trim().parse::<i64>().ok().zip(right.text.trim().parse::<i64>().ok());
    let order = order.map(|(left, right)| left.cmp(&right));
    match operator {
        "=" | "==" => equal(),
        "!=" => !equal(),
        "-eq" => order.map(|order| order.is_eq()).into(),
        "-ne" => order.map(|order| order.is_ne()).into(),
        "-lt" => order.map(|order| order.is_lt()).into(),
        "-le" => order.map(|order| order.is_le()).into(),
        "-gt" => order.map(|order| order.is_gt()).into(),
        "-ge" => order.map(|order| order.is_ge()).into(),
        _ => Status::Unknown,
    }
}
