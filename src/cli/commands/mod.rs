//! The subcommands, one to a file. `keys`, `mentions` and `request` hold what several of them share.

mod check;
mod completions;
mod eval;
mod explain;
mod fix;
mod keys;
mod lsp;
mod man;
mod mentions;
mod migrate;
mod recover;
mod relocate;
mod rename;
mod request;
mod reshape;
mod rewrite;
mod rules;
mod schemas;
mod test;

use clap::Subcommand;

use super::Exit;
use crate::source::Error;

#[derive(Subcommand)]
pub enum Command {
    /// Report mistakes; never writes
    Check(check::Check),
    /// Repair mistakes in place
    ///
    /// Without `--unsafe` or `--interactive`, it never changes the address or values of a resource
    /// instance or root output that worked before.
    Fix(fix::Fix),
    /// Replace each expression that matches a pattern
    ///
    /// It applies as asked, even where that changes the plan. A match is left, and reported, only if
    /// something that works would fail.
    Rewrite(rewrite::Rewrite),
    /// Run the examples in rule files
    Test(test::Test),
    /// Rename a resource, data source, module call, variable, local or output, with all that refers to it
    ///
    /// Resources and module calls get a `moved` block, so the state follows.
    Rename(rename::Rename),
    /// Turn a list(object) variable into a map(object), with all that sets or reads it
    ///
    /// A `count` over the list becomes `for_each`, with `moved` blocks. It refuses where the list's
    /// order reaches the plan.
    Reshape(reshape::Reshape),
    /// Move resources, data sources and module calls into a module, out of one, or to another file
    ///
    /// Values that then cross the call become variables and outputs, and `moved` blocks take the state along.
    Move(relocate::Move),
    /// Upgrade code to a provider's next major version; without a pack, list the packs
    ///
    /// It makes the mechanical changes, with their readers and the version constraint, and leaves
    /// a warning wherever a person has to decide.
    Migrate(migrate::Migrate),
    /// Undo a change that a killed run has left half written
    Recover(recover::Recover),
    /// List the rules
    Rules(rules::List),
    /// Show what a rule finds, why, and how it is fixed
    Explain(explain::Explain),
    /// Print an expression's value and type in each environment of a module
    Eval(eval::Eval),
    /// List the provider schemas that are known, or add to them
    Schemas(schemas::Schemas),
    /// Run the language server, on standard input and output
    ///
    /// It is meant to run beside terraform-ls, and never writes to the disk.
    Lsp(lsp::Lsp),
    /// Print a completion script for a shell
    Completions(completions::Completions),
    /// Print the manual page
    Man,
}

impl Command {
    pub(super) fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Check(command) => command.run(),
            Self::Fix(command) => command.run(),
            Self::Rewrite(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Rename(command) => command.run(),
            Self::Reshape(command) => command.run(),
            Self::Move(command) => command.run(),
            Self::Migrate(command) => command.run(),
            Self::Recover(command) => command.run(),
            Self::Rules(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Schemas(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man => man::run(),
        }
    }
}
