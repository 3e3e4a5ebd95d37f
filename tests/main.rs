//! Tests of the command and the library as users meet them, linked as one binary so that builds stay quick.

mod api;
mod baseline;
mod commands;
mod configuration;
mod discovery;
mod editor;
mod engine;
mod file_forms;
mod format_v1;
mod formats;
mod fuzz;
mod layers;
mod layouts;
mod limits;
mod lsp;
mod migrate;
mod neovim;
mod reference;
mod relocate;
mod rename;
mod reshape;
mod rewrites_on_engine;
mod rule_language;
mod schemas;
mod stable_keys;
mod state;
mod support;
mod terragrunt;
mod upgrade_on_engine;
mod volume;

// These need links, signals, a shell or a pseudo-terminal.
#[cfg(unix)]
mod bulk;
#[cfg(unix)]
mod interactive;
#[cfg(unix)]
mod links;
#[cfg(unix)]
mod writing;
