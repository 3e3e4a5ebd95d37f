//! The words that the language keeps for itself.

use super::blocks::{ArgumentKind, BlockKind};

/// Whether a reference that starts with this word is anything but a managed resource.
pub fn is_reference_root(name: &str) -> bool {
    matches!(
        name,
        "var"
            | "local"
            | "module"
            | "data"
            | "ephemeral"
            | "resource"
            | "each"
            | "count"
            | "self"
            | "path"
            | "terraform"
            | "tofu"
    )
}

/// Whether a loop variable of this name would hide something, or not parse.
pub fn is_reserved(name: &str) -> bool {
    is_reference_root(name) || matches!(name, "for" | "in" | "if" | "null" | "true" | "false")
}

/// Whether a `module` block takes this name for itself, so that no variable may have it.
pub fn is_reserved_for_variables(name: &str) -> bool {
    BlockKind::Module.argument(name) != ArgumentKind::Value || matches!(name, "lifecycle" | "locals")
}
