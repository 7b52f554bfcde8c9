//! Questions at the terminal. Escape and Ctrl-C answer `None`, which confirms nothing.

use std::io::ErrorKind;
use std::sync::Arc;

use anyhow::Result;
use console::Term;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Confirm, Select};

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    Ok(yes_or_no(question, default)? == Some(true))
}

pub fn yes_or_no(question: &str, default: bool) -> Result<Option<bool>> {
    ask(|theme| Confirm::with_theme(theme).with_prompt(question).default(default).interact_opt())
}

pub fn one_of(question: &str, options: &[&str], default: usize) -> Result<Option<usize>> {
    ask(|theme| {
        Select::with_theme(theme)
            .with_prompt(question)
            .items(options)
            .default(default)
            .interact_opt()
    })
}

fn ask<T>(
    prompt: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<Option<T>>,
) -> Result<Option<T>> {
    // Dying of Ctrl-C would leave the cursor hidden, or the change that follows half made.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    match prompt(&ColorfulTheme::default()) {
        Err(dialoguer::Error::IO(error)) if error.kind() == ErrorKind::Interrupted => {
            let terminal = Term::stderr();
            terminal.show_cursor().and_then(|()| terminal.write_line(""))?;
            Ok(None)
        }
        answer => Ok(answer?),
    }
}
