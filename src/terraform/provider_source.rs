//! The address that identifies a provider.

use std::fmt::{self, Display, Formatter};

use crate::syntax::Name;

/// The engines' own registries. Both serve the same providers under the same names.
const PUBLIC_HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];
const BUILT_IN: &str = "terraform.io/builtin/terraform";

/// `namespace/type` in lower case, with the host in front unless that is a public registry.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderSource(Name);

impl ProviderSource {
    /// Reads a `source`, or an address in a lock file or a dump.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let parts: Vec<&str> = text.split('/').collect();
        let is_plain = |part: &&str| {
            part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
        };
        if !parts.iter().all(is_plain) {
            return None;
        }
        Some(Self(match parts[..] {
            [kind] => format!("hashicorp/{kind}").into(),
            [host, namespace, kind] if PUBLIC_HOSTS.contains(&host) => format!("{namespace}/{kind}").into(),
            [_, _] | [_, _, _] => text.as_str().into(),
            _ => return None,
        }))
    }

    /// The provider that a local name stands for where the module gives it no `source`.
    pub fn implied_by(local_name: &str) -> Option<Self> {
        Self::parse(if local_name == "terraform" { BUILT_IN } else { local_name })
    }

    /// Whether it is the part of the engine that has `terraform_data` and `terraform_remote_state`.
    pub fn is_built_in(&self) -> bool {
        self.0 == BUILT_IN
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for ProviderSource {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
