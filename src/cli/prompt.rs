//! Questions at the terminal. Declining, Escape and Ctrl-C all answer `None` or `false`.

use std::io::ErrorKind;
use std::sync::Arc;

use anyhow::Result;
use console::Term;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Confirm, MultiSelect, Select};

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    let answer = ask(|theme| {
        Confirm::with_theme(theme).with_prompt(question).default(default).interact_opt()
    });
    Ok(answer? == Some(true))
}

pub fn one_of(question: &str, options: &[String]) -> Result<Option<usize>> {
    ask(|theme| {
        Select::with_theme(theme).with_prompt(question).items(options).default(0).interact_opt()
    })
}

/// Every option starts ticked.
pub fn some_of(question: &str, options: &[String]) -> Result<Option<Vec<usize>>> {
    ask(|theme| {
        let list = MultiSelect::with_theme(theme).with_prompt(question);
        list.items_checked(options.iter().map(|option| (option, true))).interact_opt()
    })
}

fn ask<T>(
    prompt: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<Option<T>>,
) -> Result<Option<T>> {
    // Dying of Ctrl-C would leave the cursor hidden, or the change that follows half made.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    // The usual theme tells ticked from unticked by colour alone.
    let mark = |text: &str| console::style(text.to_owned()).for_stderr();
    let theme = ColorfulTheme {
        checked_item_prefix: mark("[x]").green(),
        unchecked_item_prefix: mark("[ ]"),
        ..ColorfulTheme::default()
    };
    match prompt(&theme) {
        Err(dialoguer::Error::IO(error)) if error.kind() == ErrorKind::Interrupted => {
            let terminal = Term::stderr();
            terminal.show_cursor().and_then(|()| terminal.write_line(""))?;
            Ok(None)
        }
        answer => Ok(answer?),
    }
}
