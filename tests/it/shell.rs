//! The shell reader: what it makes of a command, shown in one canonical spelling.

use hookkit::limits::{self, Limit};
use hookkit::syntax::Unreadable;
use hookkit::syntax::shell::parse;
use hookkit::syntax::tree::{
    Assigned, Command, Connector, Operation, PartKind, Redirect, RedirectKind, Simple, Word,
};
use proptest::collection::vec;
use proptest::sample::select;
use proptest::{prop_assert, prop_assert_eq};

use crate::support::seeded;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

/// Every simple command is in `[ ]`, and quoted text in `' '`.
fn show(command: &Command) -> String {
    match command {
        Command::Simple(simple) => show_simple(simple),
        Command::Sequence(commands) => format!("{{{}}}", join(commands, "; ", show)),
        Command::Pipeline(stages) => format!("pipe({})", join(stages, " ", show)),
        Command::Chain { first, rest } => {
            let rest = join(rest, " ", |(connector, command)| {
                let connector = if *connector == Connector::And { "&&" } else { "||" };
                format!("{connector} {}", show(command))
            });
            format!("{} {rest}", show(first))
        }
        Command::Not(inner) => format!("not({})", show(inner)),
        Command::Background(inner) => format!("bg({})", show(inner)),
        Command::Subshell(inner) => format!("sub({})", show(inner)),
        Command::Redirected { body, redirects, .. } => {
            format!("{} {}", show(body), join(redirects, " ", show_redirect))
        }
        Command::If { arms, otherwise } => {
            let arms = join(arms, ", ", |(test, body)| format!("{} {}", show(test), show(body)));
            let otherwise = otherwise.as_ref().map(|body| format!(", {}", show(body)));
            format!("if({arms}{})", otherwise.unwrap_or_default())
        }
        Command::While { condition, body } => format!("while({} {})", show(condition), show(body)),
        Command::For { variable, words, body } => {
            format!("for({variable}: {} {})", join(words, " ", show_word), show(body))
        }
        Command::Case { subject, arms } => {
            let arms = join(arms, ", ", |arm| {
                let next = if arm.falls_through { " next" } else { "" };
                format!("{} {}{next}", join(&arm.patterns, "|", show_word), show(&arm.body))
            });
            format!("case({}: {arms})", show_word(subject))
        }
        Command::Function { name, body } => format!("fn({name} {})", show(body)),
        Command::Test(words) => format!("test({})", join(words, " ", show_word)),
        Command::Arithmetic(word) => format!("math({})", show_word(word)),
    }
}

fn show_simple(simple: &Simple) -> String {
    let assignments = simple.assignments.iter().map(|assignment| {
        let index = assignment.index.as_ref().map(|index| format!("[{}]", show_word(index)));
        let operator = if assignment.append { "+=" } else { ":=" };
        let value = match &assignment.value {
            Assigned::Scalar(word) => show_word(word),
            Assigned::Array(words) => format!("({})", join(words, " ", show_word)),
        };
        format!("{}{}{operator}{value}", assignment.name, index.unwrap_or_default())
    });
    let words = simple.words.iter().map(show_word);
    let redirects = simple.redirects.iter().map(show_redirect);
    format!("[{}]", assignments.chain(words).chain(redirects).collect::<Vec<_>>().join(" "))
}

fn show_redirect(redirect: &Redirect) -> String {
    let operator = match redirect.kind {
        RedirectKind::Read => "<",
        RedirectKind::Write => ">",
        RedirectKind::Append => ">>",
        RedirectKind::WriteBoth => "&>",
        RedirectKind::AppendBoth => "&>>",
        RedirectKind::ReadWrite => "<>",
        RedirectKind::DuplicateOut => ">&",
        RedirectKind::DuplicateIn => "<&",
        RedirectKind::Clobber => ">|",
        RedirectKind::Here => "<<",
    };
    let descriptor = redirect.descriptor.map(|number| number.to_string()).unwrap_or_default();
    format!("{descriptor}{operator}{}", show_word(&redirect.target))
}

fn show_word(word: &Word) -> String {
    join(&word.0, "", |part| {
        let shown = match &part.kind {
            PartKind::Text(text) => text.clone(),
            PartKind::Parameter(parameter) => {
                let index = parameter.index.as_ref().map(|index| format!("[{}]", show_word(index)));
                let operation = show_operation(&parameter.operation);
                format!("${{{}{}{operation}}}", parameter.name, index.unwrap_or_default())
            }
            PartKind::Substitution(command) => format!("$({})", show(command)),
            PartKind::ReadFrom(command) => format!("<({})", show(command)),
            PartKind::WriteTo(command) => format!(">({})", show(command)),
            PartKind::Arithmetic(word) => format!("$(({}))", show_word(word)),
        };
        if part.quoted { format!("'{shown}'") } else { shown }
    })
}

fn show_operation(operation: &Operation) -> String {
    match operation {
        Operation::None => String::new(),
        Operation::Length => " length".to_owned(),
        Operation::Indirect => " indirect".to_owned(),
        Operation::Missing { action, or_empty, word } => {
            format!(" {action:?}{} {}", if *or_empty { ":" } else { "" }, show_word(word))
        }
        Operation::TrimStart { longest, pattern } => {
            format!(" {} {}", if *longest { "##" } else { "#" }, show_word(pattern))
        }
        Operation::TrimEnd { longest, pattern } => {
            format!(" {} {}", if *longest { "%%" } else { "%" }, show_word(pattern))
        }
        Operation::Replace { all, pattern, replacement } => {
            let operator = if *all { "//" } else { "/" };
            format!(" {operator} {} {}", show_word(pattern), show_word(replacement))
        }
        Operation::Slice { offset, length } => {
            let length = length.as_ref().map(show_word).unwrap_or_default();
            format!(" slice {}:{length}", show_word(offset))
        }
        Operation::Other(word) => format!(" other {}", show_word(word)),
    }
}

#[track_caller]
fn assert_reads(rows: &[(&str, &str)]) {
    let wrong: Vec<String> = rows
        .iter()
        .filter_map(|(source, expected)| {
            let read = parse(source).map_or_else(|error| format!("{error:?}"), |tree| show(&tree));
            (read != *expected).then(|| format!("{source:?}\n  read {read:?}\n  not  {expected:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn lists_and_pipelines() {
    assert_reads(&[
        ("", "{}"),
        ("  # only a comment\n\n", "{}"),
        ("a; b\nc &", "{[a]; [b]; bg([c])}"),
        ("a && b | c || d", "[a] && pipe([b] [c]) || [d]"),
        ("a &&\n\n  # why\n  b |\n c", "[a] && pipe([b] [c])"),
        ("a && b & c", "{bg([a] && [b]); [c]}"),
        ("! a | b && ! { c; }", "not(pipe([a] [b])) && not({[c]})"),
        ("a |& b", "pipe([a 2>&1] [b])"),
        ("a && { b; c; } > f", "[a] && {[b]; [c]} >f"),
        ("a | b > f", "pipe([a] [b >f])"),
        ("(cd a && b)|c", "pipe(sub([cd a] && [b]) [c])"),
        ("{ a & }", "{bg([a])}"),
        ("echo a#b # c", "[echo a#b]"),
    ]);
}

#[test]
fn compound_commands() {
    assert_reads(&[
        ("if a; then b; elif c\nthen d; else e; f; fi", "if([a] [b], [c] [d], {[e]; [f]})"),
        ("if (a) then { b; } fi", "if(sub([a]) {[b]})"),
        ("while a; b; do c; done < f | d", "pipe(while({[a]; [b]} [c]) <f [d])"),
        ("until a\ndo b & done", "while(not([a]) bg([b]))"),
        ("for x in a 'b c'; do d; done", "for(x: a 'b c' [d])"),
        ("for x\ndo d; done", "for(x: '${@}' [d])"),
        ("for x in do done; do d; done", "for(x: do done [d])"),
        ("for x in a; { b; }", "for(x: a {[b]})"),
        ("for ((i=0;i<3;i++)); do a; done", "while(math('i=0;i<3;i++') [a])"),
        ("select x in a; do b; done", "for(x: a [b])"),
        (
            "case $x in a|b) c;; (d) ;& *) e; f\nesac",
            "case(${x}: a|b [c], d {} next, * {[e]; [f]})",
        ),
        ("case x in esac", "case(x: )"),
        ("echo $(case x in a) b;; esac)", "[echo $(case(x: a [b]))]"),
        ("f() { a; } && f", "fn(f {[a]}) && [f]"),
        ("function a.b\n{ c; } >f", "fn(a.b {[c]} >f)"),
        ("f () ( a )", "fn(f sub([a]))"),
        ("f() if a; then b; fi; f", "{fn(f {if([a] [b])}); [f]}"),
        (":(){ :|:& };:", "{fn(: {bg(pipe([:] [:]))}); [:]}"),
        ("[[ -f a && ( $b < c ) ]]", "test(-f a && ( ${b} < c ))"),
        ("[[ $a =~ ^(b c|d)+|e$ ]] && f", "test(${a} =~ ^(b c|d)+|e$) && [f]"),
        ("(( a > $(b) ))", "math(' a > ''$([b])'' ')"),
        ("echo if then done }", "[echo if then done }]"),
    ]);
}

#[test]
fn words_and_assignments() {
    assert_reads(&[
        (r#"a 'b c'"d"\e "" ~/*.{x,y}"#, "[a 'b cde' '' ~/*.{x,y}]"),
        (r#"a "\$b \c \" $d""#, r#"[a '$b \c " ''${d}']"#),
        (r"a $'\x72m\t\101\u00e9\'\q' $'b\0c'", "[a 'rm\tAé'\\q' 'b']"),
        (r#"a $"b" $ "$" é\é"#, "[a 'b' $ '$' é'é']"),
        (
            "a $1x ${10} $? ${#} ${#b} ${!b} ${b[@]}",
            "[a ${1}x ${10} ${?} ${#} ${b length} ${b indirect} ${b[@]}]",
        ),
        (
            "a ${b:-c d} ${b+e} \"${b:?f \"g\"}\"",
            "[a ${b Default: c d} ${b Alternative e} '${b Fail: 'f g'}']",
        ),
        ("a \"${b##*/}\" ${b%.*} ${b//\\//_}", "[a '${b ## */}' ${b % .*} ${b // '/' _}]"),
        ("a ${b:1:2} ${b: -1} ${b^^}", "[a ${b slice 1:2} ${b slice  -1:} ${b other ^^}]"),
        ("a $((1 + (2))) $[3]", "[a $(('1 + (2)')) $((3))]"),
        ("a <(b) >(c) < <(d)", "[a <([b]) >([c]) <<([d])]"),
        ("a \"$(b \")\" # )\n)\"", "[a '$([b ')'])']"),
        ("a $(<f) ${ b; }", "[a $([<f]) $([b])]"),
        ("a `b \\`c\\``", "[a $([b $([c])])]"),
        ("a=1 b+=2 c[i + 1]= d e=f", "[a:=1 b+=2 c[i + 1]:= d e=f]"),
        ("a=(b # c\n 'd e') f=()", "[a:=(b 'd e') f:=()]"),
        ("export -n a=$b c", "[a:=${b} export -n c]"),
        ("rm !(keep|*.md) @(a)", "[rm !(keep|*.md) @(a)]"),
        ("a 2>&1 >>b &>c <&- 3 >d {log}>e", "[a 3 2>&1 >>b &>c <&- >d 10>e]"),
    ]);
}

#[test]
fn here_documents() {
    assert_reads(&[
        ("a <<E\nb $c \"\\$d\"\nE\nf", "{[a <<'b ''${c}'' \"$d\"\n']; [f]}"),
        ("a <<-'E'\n\t$b\n\tE", "[a <<'$b\n']"),
        ("a <<E\nb\\\nE\nE", "[a <<'bE\n']"),
        ("a <<E\nnever closed", "[a <<'never closed\n']"),
        ("a <<E &&\nb\nE\nc", "[a <<'b\n'] && [c]"),
        ("a <<E \"b\nc\"\nd\nE", "[a 'b\nc' <<'d\n']"),
        ("while a; do b; done <<E\nc\nE", "while([a] [b]) <<'c\n'"),
        ("a \"$(cat <<'E'\nit's ) \" (\nE\n)\"", "[a '$([cat <<'it's ) \" (\n'])']"),
        ("a $(cat <<E\nb\nE)", "[a $([cat <<'b\n'])]"),
        ("a $((1<<2))\nb", "{[a $(('1<<2'))]; [b]}"),
    ]);
}

#[test]
fn what_tree_sitter_alone_misreads_silently() {
    assert_reads(&[
        ("a | b | c\nrm -rf x > f", "{pipe([a] [b] [c]); [rm -rf x >f]}"),
        ("{ a | b | c\nrm -rf x > f\n}", "{pipe([a] [b] [c]); [rm -rf x >f]}"),
        ("echo a\n\\rm x", "{[echo a]; ['r'm x]}"),
        ("git 2>/dev/null reset --hard", "[git reset --hard 2>/dev/null]"),
        ("cat <<EOF\n  $(rm x)\nEOF", "[cat <<'  ''$([rm x])''\n']"),
        ("cat <<EOF\n  `rm x`\nEOF", "[cat <<'  ''$([rm x])''\n']"),
        ("cat <<'EOF'\n  EOF\nrm x\nEOF", "[cat <<'  EOF\nrm x\n']"),
        ("echo `a` `b`", "[echo $([a]) $([b])]"),
        ("echo ${x:-`rm y`}", "[echo ${x Default: $([rm y])}]"),
        ("echo ${x#$(rm y)}", "[echo ${x # $([rm y])}]"),
        ("time { rm x; }", "{[rm x]}"),
        ("time -p rm x", "[rm x]"),
        ("coproc rm x", "bg([rm x])"),
        ("coproc NAME { rm x; }", "bg({[rm x]})"),
        ("r\\\nm x", "[rm x]"),
    ]);
}

#[test]
fn what_tree_sitter_alone_refuses() {
    assert_reads(&[
        ("cat <<EOF 2>&1 | tail\na\nEOF", "pipe([cat <<'a\n' 2>&1] [tail])"),
        ("cat <<EOF; rm x\na\nEOF", "{[cat <<'a\n']; [rm x]}"),
        ("cat <<EOF &\na\nEOF", "bg([cat <<'a\n'])"),
        ("cat <<A 3<<B\na\nA\nb\nB", "[cat <<'a\n' 3<<'b\n']"),
        ("cat <<E'O'F\n$a\nEOF", "[cat <<'$a\n']"),
        ("echo \"`[a, b]`\"", "[echo '$([[a, b]])']"),
        (r"[ -f x -a \( -d y \) ]", "[[ -f x -a '(' -d y ')' ]]"),
        ("grep a$|wc", "pipe([grep a$] [wc])"),
        ("cat > f <<< x", "[cat >f <<'x\n']"),
        ("exec 3<>f", "[exec 3<>f]"),
        ("((cd a; rm x) )", "sub(sub({[cd a]; [rm x]}))"),
        ("echo $((cd a; ls) | wc)", "[echo $(pipe(sub({[cd a]; [ls]}) [wc]))]"),
    ]);
}

#[test]
fn zsh() {
    assert_reads(&[
        ("a ${(f)x} ${=y} ${z:h}", "[a ${x other } ${y} ${z other h}]"),
        ("a ${(f)\"$(b)\"}", "[a ${ other '$([b])'}]"),
        ("rm *(N) **/*.o(.om[1,3])", "[rm * **/*.o]"),
        ("ls (a|b).txt", "[ls (a|b).txt]"),
        ("[[ $a = (b|c)* ]]", "test(${a} = (b|c)*)"),
        ("case a in (b|c)*) d;; (e) f;; esac", "case(a: (b|c)* [d], (e) [f])"),
        ("diff =(a) b", "[diff <([a]) b]"),
        ("a >! f", "[a >|f]"),
        ("a &!\nb &|", "{bg([a]); bg([b])}"),
        ("for x (a b) rm $x; c", "{for(x: a b [rm ${x}]); [c]}"),
        ("for x in a b; rm $x", "for(x: a b [rm ${x}])"),
        ("for k v in a b; do c; done", "for(k: a b [c])"),
        ("repeat 3; do a; done", "for(_: 3 [a])"),
        ("{ a } always { b }", "{{[a]}; {[b]}}"),
        ("f() rm x", "fn(f {[rm x]})"),
        ("() { rm x; }", "{[rm x]}"),
    ]);
}

#[test]
fn a_script_saved_on_windows_reads_like_a_clean_one() {
    let clean = "if a; then\n  b \\\n c <<E\nd\nE\nfi\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(parse(&saved).unwrap(), parse(clean).unwrap());
}

#[test]
fn a_commands_text_leaves_out_here_documents() {
    let Ok(Command::Simple(simple)) = parse("  git commit -m \"$(cat <<E\nwhy\nE\n)\" -q # now")
    else {
        panic!("not a simple command");
    };
    assert_eq!(&*simple.text, "git commit -m \"$(cat <<E)\" -q");
}

#[test]
fn an_error_quotes_the_text_at_fault() {
    for (source, near) in [
        ("echo 'a b", "'a b"),
        ("echo \"a", "\"a"),
        ("a; if b; then c", "if b; then c"),
        ("a\nfi; b", "fi; b"),
        ("a |", "a |"),
        ("a && && b", "&& b"),
        ("echo ${a", "${a"),
        ("echo `a", "`a"),
        ("a >", "a >"),
        ("a )", ")"),
        ("if a; fi", "if a; fi"),
        ("while a; done", "while a; done"),
        ("{ a; } b", "b"),
        ("[[ a", "[[ a"),
    ] {
        assert_eq!(parse(source), Err(Unreadable::Syntax(near.to_owned())), "{source}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let refused = |source: String, limit| {
        assert_eq!(parse(&source), Err(Unreadable::Limit(limit)), "{}", &source[..20]);
    };
    refused("a".repeat(limits::COMMAND_BYTES + 1), Limit::Command);
    refused("a | ".repeat(16_000), Limit::Pipeline);
    refused("{ a; b; } | ".repeat(16_000), Limit::Pipeline);
    for opener in [
        "$(",
        "( ",
        "{ ",
        "\"${a:-",
        "$((",
        "$[",
        "<(",
        "if ",
        "f() ",
        "for a (b) ",
        "a=($(",
        "case a in b) ",
        "${a[",
        "a <<E\n$(",
    ] {
        refused(opener.repeat(5_000), Limit::Nesting);
    }
}

#[test]
fn input_at_a_limit_is_read() {
    let depth = limits::NESTING;
    for (opener, closer) in [("a \"$(", ")\""), ("if a; then ", "; fi"), ("a | ( ", " )")] {
        parse(&format!("{}a{}", opener.repeat(depth), closer.repeat(depth))).unwrap();
    }
    parse(&format!("{}a", "a | ".repeat(limits::PIPELINE_STAGES - 1))).unwrap();
    let Ok(Command::Chain { rest, .. }) = parse(&format!("{}a", "a && ".repeat(20_000))) else {
        panic!("not a chain");
    };
    assert_eq!(rest.len(), 20_000);
}

/// Pieces that, strung together at random, reach the reader's odd corners.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "é", "x=(", "a[", "\"", "'", "`", "\\", "$", "${", "${x:", "$(", "$((", "$'", "(", ")", "((",
    "))", "{", "}", "[[", "]]", "=~", ";", ";;", "&", "&&", "|", "\n", " ", " ", "!", "#", "<", ">",
    "<<", "<<E", "\nE", "<(", "if ", "then ", "fi", "for x ", "in ", "do ", "done", "case a in ",
    "esac", "f()", "function ", "time ", "coproc ", "repeat ",
];

#[test]
fn any_text_is_read_or_refused_with_a_short_quotation() {
    let outcome = seeded(20_000).run(&vec(select(PIECES), 0..12), |pieces| {
        match parse(&pieces.concat()) {
            Err(Unreadable::Syntax(near)) => prop_assert!(near.len() < 50),
            other => prop_assert!(other.is_ok()),
        }
        Ok(())
    });
    outcome.unwrap();
}

/// Each has a place for a command, in which that command would run.
#[rustfmt::skip]
const SURROUNDINGS: &[&str] = &[
    "a | b | c\n%", "% && a", "! a || {\n%\n}", "(\n%\n) >f", "if a; then\n%\nelse b; fi",
    "while\n%\ndo a; done", "for x in a; do\n%\ndone | b", "case a in (b|c)\n%\n;; esac",
    "f() {\n%\n}", "a \"$(\n%\n)\"", "a ${x:-$(\n%\n)}", "x=(a $(\n%\n))", "a <(\n%\n)",
    "[[ -n $(\n%\n) ]]", "a <<'E' 2>&1 | b\n ) ' \" `\nE\n%", "a # '\n%", "time {\n%\n}",
];

#[test]
fn no_nesting_hides_a_command_or_invents_one() {
    let outcome = seeded(2_000).run(&vec(select(SURROUNDINGS), 0..6), |layers| {
        let wrap = |inner: String, layer: &&str| layer.replace('%', &inner);
        let source = layers.iter().fold("rm 2>f -rf x".to_owned(), wrap);
        let shown = parse(&source).map(|tree| show(&tree));
        prop_assert_eq!(shown.map(|shown| shown.matches("[rm -rf x 2>f]").count()), Ok(1));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
#[ignore = "needs the samples"]
fn all_samples_parse() {
    let folder =
        crate::support::outer_var("HOOKKIT_SAMPLES").expect("HOOKKIT_SAMPLES names the samples");
    let lines = std::fs::read_to_string(format!("{folder}/agent-commands.jsonl")).unwrap();
    assert!(!lines.is_empty());
    for line in lines.lines() {
        let sample: serde_json::Value = serde_json::from_str(line).unwrap();
        let command = sample["command"].as_str().unwrap();
        assert_eq!(parse(command).err(), None, "{command}");
    }
}
