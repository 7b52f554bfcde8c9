//! What counts as handling `--help`, and as having read a script.

use crate::support::Sandbox;

/// The verdict, the flag, and the script that it is given to.
const SCRIPTS: &[(&str, &str, &str)] = &[
    ("pass", "--help", "p.parse_known_args()"),
    ("deny", "--version", "p.parse_known_args()"),
    ("deny", "--help", "parseArgs({ strict: false })"),
    ("deny", "--help", "deploy(args.help_text, args.help-1)"),
    ("pass", "--help", "if (/^--?h(elp)?$|^-+help$/.test(arg)) usage()"),
    ("pass", "--help", "if re.match(r'-+help', arg): usage()"),
    ("deny", "--help", "if re.match(r'help', topic): deploy()"),
    ("deny", "--help", "if re.match(r'-+force', arg): deploy()"),
    ("deny", "--help", "#'--help' is still to do\ndeploy"),
    ("deny", "--help", "log('--help is still to do')"),
    ("deny", "--help", "log(\"try tool --help\")"),
    ("deny", "--help", "FLAGS=--help-all"),
    ("deny", "--help", "tool \\\n  --help | less"),
    ("deny", "--help", "run(\n  --help $(topics)\n)"),
    ("pass", "--help", "query('''\nSELECT 1\n''')\nif '--help' in argv: usage()"),
    ("pass", "--help", "query(\n'''a''' + '''\n''')\nif '--help' in argv: usage()"),
    ("pass", "-h", "set -- $(getopt -o hv -- \"$@\")"),
    ("deny", "-h", "while getopts 'vo:' opt; do :; done"),
    ("deny", "--version", "while getopts 'hv' opt; do :; done"),
    ("pass", "--help", "case $1 in\n  -*) usage ;;\nesac"),
    ("pass", "--help", "case $1 in\n  --*) exit 2 ;;\nesac"),
    ("pass", "--help", "case $opt in\n  x | ?) usage ;;\nesac"),
    ("pass", "--help", "case $opt in\n  \\?) usage ;;\nesac"),
    ("deny", "--help", "case $1 in\n  *) deploy \"$1\" ;;\nesac"),
    ("deny", "--help", "exec deploy production"),
    ("deny", "--help", "deploy \"$@\""),
];

#[test]
fn a_script_handles_a_flag_only_if_its_code_answers_it() {
    let sandbox = Sandbox::folder("shop");
    let row = |(number, (verdict, flag, text)): (usize, &(&str, &str, &str))| {
        sandbox.write(format!("{number}.rb"), text);
        format!("{verdict} :: ruby {number}.rb {flag}")
    };
    sandbox.assert_rows(&SCRIPTS.iter().enumerate().map(row).collect::<Vec<_>>().join("\n"));
}

#[test]
fn only_an_unread_script_that_the_agent_probes_is_refused() {
    let sandbox = Sandbox::with_files(&[
        ("deploy.sh", "ship production\n"),
        ("launch.sh", "exec sh deploy.sh \"$@\"\n"),
        ("-odd.sh", "ship production\n"),
        ("unpacks.sh", "#!/bin/sh\nunpack\nexit\n\0\0"),
    ]);
    sandbox.assert_rows(
        r#"deny probe :: sh deploy.sh -h -v
        deny probe :: sh launch.sh --help
        deny probe :: flag=--help; sh deploy.sh $flag
        deny probe :: [ -f missing ] && cat deploy.sh; sh deploy.sh --help
        deny probe :: echo ship > other.sh; sh deploy.sh --help
        deny probe :: echo tidy >> deploy.sh; sh deploy.sh --help
        deny probe :: cat deploy.sh > copy.sh; sh copy.sh --help
        pass :: [ -f missing ] && sh deploy.sh --help
        pass :: sh unpacks.sh --help
        pass :: ssh web ./server --help
        pass :: ssh web ./server.bin --help
        pass :: docker run --rm shop ./deploy.sh --help"#,
    );
    sandbox.assert_reasons("sh ./-odd.sh --help => `head -n 60 -- -odd.sh`");
}
