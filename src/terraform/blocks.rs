//! The kinds of block, and how the engine reads each of their arguments.

use super::meta::{COUNT, FOR_EACH};
use crate::syntax::{Block, Enclosure, Site};

/// What a block is, which depends on where it stands: `module` is a call only at the top of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// The top of a file, outside any block.
    File,
    /// `resource`, `data` or `ephemeral`.
    Resource,
    Module,
    Variable,
    Output,
    Locals,
    Provider,
    Terraform,
    RequiredProviders,
    /// Any other block within `terraform`, such as a backend.
    Settings,
    Moved,
    Removed,
    Import,
    Check,
    Lifecycle,
    Provisioner,
    Connection,
    Dynamic,
    /// The `content` of a `dynamic` block.
    Content,
    /// `validation`, `precondition`, `postcondition` or `assert`.
    Condition,
    /// A test's `run`.
    Run,
    /// A test's `mock_provider`.
    Mock,
    /// A test's `override_resource`, `override_data` or `override_module`.
    Override,
    /// A block that a provider defines, or that tfmod does not know.
    Other,
}

/// How the engine reads an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// An expression that gives the block a value.
    Value,
    /// An expression that decides how many instances the block has.
    Repetition,
    /// An expression that may refer to nothing.
    Constant,
    /// Text that is needed before anything is evaluated, such as a call's `source`.
    Early,
    /// Anything within the `terraform` block.
    Setting,
    Type,
    /// It names declarations, or their instances, and does not read them.
    Address,
    /// It names what the state may still hold.
    PastAddress,
    /// `aws.west`, which is spelt like a reference and is none.
    ProviderName,
    /// `tags.name` in `ignore_changes`, which is spelt like a reference and is none.
    AttributePath,
    Keyword,
}

impl BlockKind {
    /// The kind of the innermost of some nested blocks, given their types from the outermost on.
    pub fn along<'a>(types: impl IntoIterator<Item = &'a str>) -> Self {
        types.into_iter().fold(Self::File, Self::nested)
    }

    pub fn of_top_level(block: &Block) -> Self {
        Self::File.nested(&block.kind.name)
    }

    /// The kind of a block of type `name` that stands in this one.
    pub fn nested(self, name: &str) -> Self {
        match (self, name) {
            (Self::File, "resource" | "data" | "ephemeral") | (Self::Check, "data") => Self::Resource,
            (Self::File, "module") => Self::Module,
            (Self::File, "variable") => Self::Variable,
            (Self::File, "output") => Self::Output,
            (Self::File, "locals") => Self::Locals,
            (Self::File, "provider") => Self::Provider,
            (Self::File, "terraform") => Self::Terraform,
            (Self::File, "moved") => Self::Moved,
            (Self::File, "removed") => Self::Removed,
            (Self::File, "import") => Self::Import,
            (Self::File, "check") => Self::Check,
            (Self::File, "run") => Self::Run,
            (Self::File, "mock_provider") => Self::Mock,
            (Self::File | Self::Run | Self::Mock, "override_resource" | "override_data" | "override_module") => {
                Self::Override
            }
            (Self::Terraform, "required_providers") => Self::RequiredProviders,
            (Self::Terraform | Self::RequiredProviders | Self::Settings, _) => Self::Settings,
            (Self::Resource | Self::Removed, "lifecycle") => Self::Lifecycle,
            (Self::Resource | Self::Removed, "provisioner") => Self::Provisioner,
            (Self::Resource | Self::Removed | Self::Provisioner, "connection") => Self::Connection,
            (Self::Variable, "validation")
            | (Self::Check | Self::Run, "assert")
            | (Self::Lifecycle | Self::Output, "precondition" | "postcondition") => Self::Condition,
            (Self::Dynamic, "content") => Self::Content,
            (Self::File | Self::Locals | Self::Module, _) => Self::Other,
            (_, "dynamic") => Self::Dynamic,
            _ => Self::Other,
        }
    }

    /// Whether the language itself defines the block.
    pub fn is_built_in(self) -> bool {
        !matches!(self, Self::Other | Self::Settings)
    }

    /// Whether the block tells the engine how to handle a resource, and is no part of the resource's value.
    pub fn is_meta(self) -> bool {
        matches!(self, Self::Lifecycle | Self::Provisioner | Self::Connection)
    }

    pub fn labels(self) -> usize {
        match self {
            Self::Resource => 2,
            Self::Module
            | Self::Variable
            | Self::Output
            | Self::Provider
            | Self::Check
            | Self::Provisioner
            | Self::Dynamic
            | Self::Run
            | Self::Mock => 1,
            _ => 0,
        }
    }

    pub fn argument(self, name: &str) -> ArgumentKind {
        match (self, name) {
            (Self::Terraform | Self::RequiredProviders | Self::Settings, _) => ArgumentKind::Setting,
            (Self::Resource | Self::Module, COUNT | FOR_EACH)
            | (Self::Dynamic | Self::Provider | Self::Import, FOR_EACH)
            | (Self::Lifecycle, "enabled") => ArgumentKind::Repetition,
            (Self::Module, "source" | "version") | (Self::Provider, "alias" | "version") => ArgumentKind::Early,
            (Self::Variable | Self::Output, "type") => ArgumentKind::Type,
            (Self::Resource | Self::Module | Self::Output | Self::Import, "depends_on")
            | (Self::Lifecycle, "replace_triggered_by")
            | (Self::Import, "to")
            | (Self::Run, "expect_failures")
            | (Self::Override, "target") => ArgumentKind::Address,
            (Self::Moved | Self::Removed, "from" | "to") => ArgumentKind::PastAddress,
            (Self::Resource | Self::Import, "provider") | (Self::Module, "providers") => ArgumentKind::ProviderName,
            (Self::Lifecycle, "ignore_changes") => ArgumentKind::AttributePath,
            (Self::Provisioner, "when" | "on_failure") | (Self::Dynamic, "iterator") => ArgumentKind::Keyword,
            (Self::File | Self::Variable | Self::Lifecycle, _) | (Self::Output, "description") => {
                ArgumentKind::Constant
            }
            _ => ArgumentKind::Value,
        }
    }
}

impl ArgumentKind {
    /// Whether the engine evaluates it. It reads any other argument by its spelling.
    pub fn is_expression(self) -> bool {
        matches!(self, Self::Value | Self::Repetition | Self::Constant)
    }

    /// Whether it takes bare names, which Terraform 0.11 wanted in quotes.
    pub fn was_quoted(self) -> bool {
        matches!(self, Self::Address | Self::ProviderName | Self::AttributePath | Self::Keyword)
    }
}

impl Enclosure<'_> {
    pub fn argument_kind(&self) -> Option<ArgumentKind> {
        let block = BlockKind::along(self.blocks.iter().map(|block| block.kind.name.as_str()));
        Some(block.argument(&self.attribute?.key.name))
    }
}

impl Site<'_> {
    /// The kind of the innermost block.
    pub fn block_kind(&self) -> BlockKind {
        BlockKind::along(self.blocks.iter().map(|block| block.kind.name.as_str()))
    }

    pub fn argument_kind(&self) -> ArgumentKind {
        self.block_kind().argument(&self.attribute.key.name)
    }

    pub fn is_in_for_each(&self) -> bool {
        self.attribute.key.name == FOR_EACH && self.argument_kind() == ArgumentKind::Repetition
    }

    pub fn is_in_count(&self) -> bool {
        self.attribute.key.name == COUNT && self.argument_kind() == ArgumentKind::Repetition
    }

    /// Whether this lies in a variable's `default`.
    pub fn is_in_default(&self) -> bool {
        self.attribute.key.name == "default" && self.block_kind() == BlockKind::Variable
    }

    /// Whether this lies in an output's `value`.
    pub fn is_in_output(&self) -> bool {
        self.attribute.key.name == "value" && self.block_kind() == BlockKind::Output
    }

    /// Whether this lies in the condition of a validation, an assertion, or a pre- or postcondition.
    pub fn is_in_condition(&self) -> bool {
        self.attribute.key.name == "condition" && self.block_kind() == BlockKind::Condition
    }
}
