//! The only code that knows Claude Code: payloads, answers, settings and transcripts.

pub mod answer;
mod json_text;
mod notification;
pub mod payload;
pub mod settings;
pub mod shell;
pub mod transcript;
pub mod usage;
pub mod wiring;
