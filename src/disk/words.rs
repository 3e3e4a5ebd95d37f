//! Tells whether a path has a directory's name in it, as whole words.

use std::ffi::OsStr;
use std::path::Path;

/// Names, with a dash on either side of each word.
pub struct Words(String);

impl Words {
    pub fn of_path(path: &Path) -> Self {
        Self(path.iter().map(|step| Self::dashed(&step.to_string_lossy()) + "/").collect())
    }

    pub fn of_name(name: &OsStr) -> Self {
        // A number in front gives only the order in which stacks are applied.
        let name = name.to_string_lossy();
        let numbered =
            name.split_once(['-', '_']).filter(|(number, _)| number.bytes().all(|byte| byte.is_ascii_digit()));
        Self(Self::dashed(numbered.map_or(&name, |(_, rest)| rest)))
    }

    /// `env/dev-gke.tfvars` has `gke`.
    pub fn has(&self, name: &Self) -> bool {
        self.0.contains(&name.0)
    }

    fn dashed(text: &str) -> String {
        format!("-{}-", text.to_lowercase().replace(['_', '.'], "-"))
    }
}
