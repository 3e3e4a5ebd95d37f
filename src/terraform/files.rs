//! The kinds of file, and how each is read where it is JSON.

use super::blocks::{ArgumentKind, BlockKind};
use crate::source::{FileId, Source};
use crate::syntax::{Call, Document, ExprKind, JsonProperty, JsonSchema, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileRole {
    Configuration,
    Variables,
    Test,
    /// What a module gives to `templatefile`. No name shows that.
    Template,
    /// A `terragrunt.hcl`, or a file of any name that one includes or reads.
    Terragrunt,
}

impl FileRole {
    /// The role that a file's name gives it, if any.
    pub fn of(name: &str) -> Option<Self> {
        let stem = name.strip_suffix(".json").unwrap_or(name);
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
        if ends_with(&[".tfvars"]) {
            Some(Self::Variables)
        } else if name.starts_with('.') {
            // The engines skip hidden files, which editors use for locks and backups.
            None
        } else if ends_with(&[".tf", ".tofu"]) {
            Some(Self::Configuration)
        } else if stem == "terragrunt.hcl" {
            Some(Self::Terragrunt)
        } else if ends_with(&[".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl"]) {
            Some(Self::Test)
        } else {
            None
        }
    }
}

impl FileRole {
    pub fn parse(self, id: FileId, source: Source) -> Document {
        if self == Self::Template { Document::template(id, source) } else { Document::parse(id, source, &self) }
    }

    /// Parses files that have one and the same text.
    pub fn parse_copies(self, copies: Vec<(FileId, Source)>) -> Vec<Document> {
        if self == Self::Template {
            return copies.into_iter().map(|(id, source)| Document::template(id, source)).collect();
        }
        Document::parse_copies(copies, &self)
    }
}

/// The path of a `templatefile` call's template from the module's directory, where it is written out.
/// A path without `path.module` starts at the root, which for a root is the same.
pub fn template_path(call: &Call, is_root: bool) -> Option<&str> {
    let (Some(path), "templatefile") = (call.args.first(), call.name()) else { return None };
    match &path.kind {
        ExprKind::String(path) if is_root => Some(path),
        ExprKind::Template(parts) => match &**parts {
            [Part::Interpolation(start, _), Part::Text(rest)] if start.is_path("path", "module") => {
                rest.strip_prefix('/')
            }
            _ => None,
        },
        _ => None,
    }
}

impl JsonSchema for FileRole {
    fn property(&self, enclosing: &[&str], name: &str) -> JsonProperty {
        if *self == Self::Variables {
            return JsonProperty::Literal;
        }
        let parent = BlockKind::along(enclosing.iter().copied());
        let nested = parent.nested(name);
        if parent == BlockKind::File || nested.is_built_in() {
            return JsonProperty::Block { labels: nested.labels() };
        }
        // A provider's own blocks cannot be told from its arguments without its schema.
        match parent.argument(name) {
            ArgumentKind::Value | ArgumentKind::Repetition | ArgumentKind::Early => JsonProperty::Template,
            ArgumentKind::Constant | ArgumentKind::Setting => JsonProperty::Literal,
            ArgumentKind::Type
            | ArgumentKind::Address
            | ArgumentKind::PastAddress
            | ArgumentKind::ProviderName
            | ArgumentKind::AttributePath
            | ArgumentKind::Keyword => JsonProperty::Code,
        }
    }
}

/// The path that a call's `source` names, if it is a local one.
pub fn local_source(source: &str) -> Option<String> {
    Some(source.replace('\\', "/")).filter(|path| path.starts_with("./") || path.starts_with("../"))
}
