//! Generates `docs/hookkit.1` from the command line's own help.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::support::assert_current;

type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

const FILES: &str = r".SH FILES
.TP
\fI.claude/settings.json\fR, \fI.claude/settings.local.json\fR
The wiring, which Claude Code reads.
.TP
\fI.claude/hookkit.toml\fR, \fI.claude/hookkit.local.toml\fR
The config, and your own override of it.
.TP
\fI~/.hookkit\fR
The guard, and each repository's snapshots and log.
.SH EXIT STATUS
0 on success, 1 for a problem found or a failure, and 2 for a usage error.
";

/// Each section starts by defining the apostrophe, which the page needs once.
fn render(command: &Command, sections: &[Section]) -> Vec<String> {
    let (man, mut roff) = (Man::new(command.clone()), Vec::new());
    for section in sections {
        section(&man, &mut roff).unwrap();
    }
    let roff = String::from_utf8(roff).unwrap();
    roff.lines().filter(|line| !line.contains(".ds Aq")).map(|line| format!("{line}\n")).collect()
}

fn add_commands(parent: &Command, page: &mut Vec<String>) {
    let sections: [Section; 3] = [
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    for command in parent.get_subcommands() {
        page.push(format!(".SS {}\n", command.get_bin_name().unwrap()));
        let is_common = |arg: &clap::Arg| arg.is_global_set() || arg.get_id() == "help";
        let own =
            command.clone().mut_args(|arg| if is_common(&arg) { arg.hide(true) } else { arg });
        let lines = render(&own, &sections).into_iter().skip(1);
        page.extend(lines.map(|line| if line.starts_with(".SH") { ".sp\n".into() } else { line }));
        add_commands(command, page);
    }
}

#[test]
fn the_man_page_is_current() {
    let mut hookkit = hookkit::cli::Cli::command().disable_help_subcommand(true);
    hookkit.build();
    let sections: [Section; 4] = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ];
    let mut page = render(&hookkit, &sections);
    page.extend([".ds Aq \\(aq\n".into(), ".SH COMMANDS\n".into()]);
    add_commands(&hookkit, &mut page);
    assert_current("docs/hookkit.1", &(page.concat() + FILES));
}
