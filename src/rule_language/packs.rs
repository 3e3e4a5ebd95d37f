//! The provider upgrades of `tfmod migrate`. They are embedded as text, and parsed only when one is asked for.

use std::sync::Arc;

use super::definition::load;
use super::target::Target;
use crate::rule::RuleSet;
use crate::source::{Error, Source};

pub struct Pack {
    /// The provider and the major version that it leads to: `aws@6`.
    pub name: &'static str,
    pub summary: &'static str,
    pub target: Target,
    /// Each file's path in the repository, and its text.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! pack {
    ($provider:literal, $major:literal, $summary:literal, [$($file:literal),* $(,)?]) => {
        Pack {
            name: concat!($provider, "@", $major),
            target: Target { provider: $provider, major: $major },
            summary: $summary,
            files: &[$((
                concat!("rules/", $provider, "@", $major, "/", $file, ".hcl"),
                include_str!(concat!("../../rules/", $provider, "@", $major, "/", $file, ".hcl")),
            )),*],
        }
    };
}

pub const PACKS: &[Pack] = &[
    pack!(
        "aws",
        6,
        "hashicorp/aws from 5.x to 6.x",
        ["booleans", "compute", "data", "edge", "jobs", "lists", "management", "network", "provider", "regions"]
    ),
    pack!(
        "azurerm",
        4,
        "hashicorp/azurerm from 3.x to 4.x",
        [
            "analytics",
            "applications",
            "compute",
            "containers",
            "databases",
            "gateways",
            "governance",
            "kubernetes",
            "messaging",
            "monitoring",
            "network",
            "operations",
            "provider",
            "storage",
            "timeouts",
            "web-apps",
            "web"
        ]
    ),
];

impl Pack {
    /// The pack that a rule's name points to: `aws@6` for `aws-6-eip`.
    pub fn of_rule(name: &str) -> Option<&'static Self> {
        PACKS.iter().find(|pack| name.starts_with(&format!("{}-", pack.name.replace('@', "-"))))
    }

    pub fn rules(&self) -> Result<RuleSet, Error> {
        let files = self.files.iter().map(|(path, text)| load(Source::new(path, (*text).to_owned())));
        let definitions = files.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let written: RuleSet = definitions.map(|definition| definition.rule).collect();
        Ok(written.iter().cloned().chain([Arc::new(self.target.rule(written.clone()))]).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_pack_embeds_every_file_of_its_folder() {
        for pack in PACKS {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules").join(pack.name);
            assert_eq!(std::fs::read_dir(folder).unwrap().count(), pack.files.len(), "{}", pack.name);
        }
    }

    #[test]
    fn a_rule_is_named_after_its_pack_and_only_once() {
        for pack in PACKS {
            let rules = pack.rules().unwrap();
            for rule in rules.iter() {
                assert_eq!(Pack::of_rule(&rule.name).map(|own| own.name), Some(pack.name), "{}", rule.name);
                assert_eq!(rules.iter().filter(|other| other.name == rule.name).count(), 1, "{}", rule.name);
            }
        }
    }
}
