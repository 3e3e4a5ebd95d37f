//! What the name and the content of a `.tfvars` file say about its use.

use std::path::Path;

use crate::source::Span;
use crate::syntax::{Document, Expr, ExprKind, Ident, Name, Part, TokenKind, Tokens, is_identifier};

const STAGES: [&str; 12] =
    ["dev", "development", "test", "qa", "uat", "stage", "staging", "preprod", "prod", "production", "live", "sandbox"];
const SHARED: [&str; 6] = ["common", "shared", "global", "globals", "base", "defaults"];

/// The settings by which a backend finds a state.
const STATE_PLACES: [&str; 12] = [
    "address",
    "bucket",
    "conn_str",
    "container_name",
    "dynamodb_table",
    "key",
    "organization",
    "path",
    "prefix",
    "secret_suffix",
    "storage_account_name",
    "workspace_key_prefix",
];

/// Whether the engine reads a file of this name unasked, where it lies in the root.
pub fn is_automatic(name: &str) -> bool {
    let name = name.trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The order in which automatic files apply.
pub fn automatic_order(path: &Path) -> (bool, &Path) {
    (!path.file_name().unwrap_or_default().to_string_lossy().starts_with("terraform.tfvars"), path)
}

pub fn is_named_for_a_stage(path: &Path) -> bool {
    has_word(path, &STAGES)
}

pub fn is_named_as_shared(path: &Path) -> bool {
    has_word(path, &SHARED) && !is_named_for_a_stage(path)
}

/// Whether a directory's whole name says that its files are shared.
pub fn holds_shared_files(directory: &Path) -> bool {
    SHARED.iter().any(|name| directory.ends_with(name) || directory.ends_with(format!("_{name}")))
}

/// `shared` and `global` are also names for the environment of shared services.
pub fn may_name_an_environment(path: &Path) -> bool {
    has_word(path, &["shared", "global"])
}

/// Whether the name says that the file is to be copied and filled in.
pub fn is_named_as_an_example(path: &Path) -> bool {
    has_word(path, &["example", "sample", "template"])
}

/// Whether a whole string is a token that a pipeline replaces before the engine runs: `#{size}#`, `__SIZE__`, `@@size@@`.
pub fn is_replaced_later(text: &str) -> bool {
    let is_between = |open: &str, close: &str| {
        text.strip_prefix(open).is_some_and(|rest| rest.len() > close.len() && rest.ends_with(close))
    };
    is_between("#{", "}#")
        || is_between("#{", "}")
        || is_between("__", "__")
        || is_between("@@", "@@")
        || text.strip_prefix('$').is_some_and(is_shouted)
}

/// Whether a file that sets these names seems meant for `init -backend-config`.
pub fn looks_like_backend_settings(path: &Path, names: &[impl AsRef<str>]) -> bool {
    let places = names.iter().filter(|name| STATE_PLACES.contains(&name.as_ref())).count();
    if is_named_for_a_backend(path) { places > 0 } else { places > 1 && names.len() <= places * 3 }
}

pub fn is_named_for_a_backend(path: &Path) -> bool {
    path.ancestors().take(2).any(|path| has_word(path, &["backend", "backends", "state", "tfstate"]))
}

/// Whether a file holds what goes on top of `main`, as `prod.secrets.tfvars` does for `prod.tfvars`.
pub fn is_companion(path: &Path, main: &Path) -> bool {
    let stem = |path: &Path| path.to_string_lossy().split(".tfvars").next().unwrap_or_default().to_owned();
    let rest = stem(path).strip_prefix(&stem(main)).map(|rest| rest.trim_start_matches(['.', '-', '_']).to_owned());
    rest.is_some_and(|rest| ["secret", "secrets", "local", "override", "overrides"].contains(&rest.as_str()))
}

/// Whether a var file is filled in by another program before any engine reads it.
pub fn is_text_template(document: &Document) -> bool {
    let is_placeholder =
        |part: &Part| matches!(part, Part::Interpolation(name, _) if name.as_name().is_some_and(is_shouted));
    let has_placeholder =
        |expr: &Expr| matches!(&expr.kind, ExprKind::Template(parts) if parts.iter().any(is_placeholder));
    match document.error {
        Some(_) => has_template_syntax(&document.source.text),
        None => document.body.any(has_placeholder),
    }
}

/// Where a var file sets each name. Of one that does not parse, each line that looks so counts.
pub fn settings(document: &Document) -> Vec<Ident> {
    if document.error.is_none() {
        return document.body.attributes.iter().map(|entry| entry.key).collect();
    }
    let (mut found, mut start) = (Vec::new(), 0);
    for line in document.source.text.split_inclusive('\n') {
        if let Some(name) = line.split_once('=').map(|(name, _)| name.trim_end()).filter(|name| is_identifier(name)) {
            found.push(Ident { name: name.into(), span: Span::new(document.id, start..start + name.len()) });
        }
        start += line.len();
    }
    found
}

/// A `variable` block, as far as it tells which var files suit its module.
pub struct Declaration {
    pub name: Name,
    pub is_required: bool,
}

/// The variables in a file of native syntax. Only the tokens are read, which takes a fraction of a parse.
pub fn declarations(text: &str) -> Vec<Declaration> {
    let mut found: Vec<Declaration> = Vec::new();
    let (mut depth, mut is_in_variable) = (0usize, false);
    let mut tokens = Tokens::new(text).filter(|token| token.kind != TokenKind::Comment).peekable();
    let mut previous = TokenKind::Newline;
    while let Some(token) = tokens.next() {
        let is_first = matches!(previous, TokenKind::Newline | TokenKind::Open(b'{'));
        previous = token.kind;
        match (token.kind, depth) {
            (TokenKind::Open(_), _) => depth += 1,
            (TokenKind::Close(_), _) => depth = depth.saturating_sub(1),
            (TokenKind::Word, 0) if is_first => {
                tokens.next_if(|quote| quote.kind == TokenKind::TemplateStart);
                let label = tokens.next_if(|label| matches!(label.kind, TokenKind::Text | TokenKind::Word));
                let name = label.filter(|_| &text[token.range] == "variable").map(|label| &text[label.range]);
                is_in_variable = name.is_some();
                found.extend(name.map(|name| Declaration { name: name.into(), is_required: true }));
            }
            (TokenKind::Word, 1) if is_first && is_in_variable && &text[token.range] == "default" => {
                if let Some(variable) = found.last_mut() {
                    variable.is_required = false;
                }
            }
            _ => {}
        }
    }
    found
}

/// As the names of environment variables are.
fn is_shouted(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

fn has_template_syntax(text: &str) -> bool {
    text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/'])).any(|line| {
        let has_pair = |open: &str, close: &str| line.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
        let is_substituted = line
            .split_once('=')
            .is_some_and(|(_, value)| ["$", "#{"].iter().any(|start| value.trim_start().starts_with(start)));
        has_pair("{{", "}}") || has_pair("{%", "%}") || has_pair("<%", "%>") || line.starts_with("%{") || is_substituted
    })
}

fn has_word(path: &Path, words: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(['.', '-', '_']).any(|word| words.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::declarations;

    #[test]
    fn variables_are_read_from_tokens() {
        let text = r#"
# variable "commented" {}
variable "zone" { default = "a" }
variable /* odd */ region {
  description = <<END
default = "in a text"
END
  type = object({
    default = string
  })
}
resource "terraform_data" "other" {
  default = 1
  variable "nested" {}
}
variable "size" {
  validation {
    condition = var.size > 0
  }
  default = 1
}
"#;
        let found: Vec<_> = declarations(text).into_iter().map(|one| (one.name, one.is_required)).collect();
        assert_eq!(found, [("zone".into(), false), ("region".into(), true), ("size".into(), false)]);
    }
}
