//! Claude Code hooks that stop real loss and stay silent otherwise.
//!
//! The library serves the `hookkit` binary, its tests and its fuzz targets, and is not a stable
//! interface. `docs/architecture.md` describes the layers.

#![forbid(unsafe_code)]

pub mod changes;
pub mod checks;
pub mod claude;
pub mod cli;
pub mod config;
pub mod context;
pub mod credentials;
pub mod doctor;
pub mod effect;
pub mod env;
pub mod eval;
pub mod event;
pub mod hooks;
pub mod install;
pub mod limits;
pub mod os;
pub mod paths;
pub mod process;
pub mod programs;
pub mod project;
pub mod repo;
pub mod restore;
pub mod stack;
pub mod state;
pub mod syntax;
pub mod text;
pub mod verdict;
