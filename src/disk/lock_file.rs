//! Reads a directory's `.terraform.lock.hcl`.

use std::io;
use std::path::Path;

use super::listing::read_bounded;
use crate::source::{Error, Source, decode};
use crate::terraform::LockFile;

/// `None` if there is none. `shown` is the directory as an error names it.
pub fn read_lock_file(directory: &Path, shown: &Path) -> Option<Result<LockFile, Error>> {
    let shown = shown.join(LockFile::NAME);
    match read_bounded(&directory.join(LockFile::NAME)) {
        Ok(bytes) => Some(LockFile::parse(Source::new(shown, decode(bytes)))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => Some(Err(Error::io(shown, "read", &error))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::disk::{Survey, Targets};

    /// The provider of a child module's resource, under a root with this constraint and this lock file.
    fn provider_in_child(constraint: &str, lock_file: &str) -> String {
        let tree = tempfile::tempdir().unwrap();
        let root = format!("provider \"aws\" {{ version = \"{constraint}\" }}\nmodule \"a\" {{ source = \"./a\" }}\n");
        fs::create_dir(tree.path().join("a")).unwrap();
        fs::write(tree.path().join("a/main.tf"), "resource \"aws_vpc\" \"it\" {}\n").unwrap();
        fs::write(tree.path().join("main.tf"), root).unwrap();
        fs::write(tree.path().join(".terraform.lock.hcl"), lock_file).unwrap();
        let survey = Survey::new(&Targets { paths: vec![tree.path().into()], ..Targets::default() }).unwrap();
        let project = survey.load(&survey.units[0]).project;
        let child = project.modules().iter().find(|module| module.calls().next().is_none()).unwrap();
        format!("{:?}", child.provider_of(child.blocks().next().unwrap().1).unwrap())
    }

    fn locking(host: &str, version: &str) -> String {
        format!("provider \"registry.{host}/hashicorp/aws\" {{\n  version = \"{version}\"\n  hashes = [\"h1:x\"]\n}}\n")
    }

    #[test]
    fn a_roots_lock_file_reaches_its_children() {
        let (terraform, tofu) = (locking("terraform.io", "6.10.0"), locking("opentofu.org", "6.20.0"));
        assert_eq!(provider_in_child(">= 3.0", &terraform), "hashicorp/aws 6.10.0 (Exact)");
        assert_eq!(
            provider_in_child(">= 3.0", &format!("\u{feff}{}", tofu.replace('\n', "\r\n"))),
            "hashicorp/aws 6.20.0 (Exact)"
        );
        assert_eq!(provider_in_child(">= 3.0", &(terraform + &tofu)), "hashicorp/aws 6.10.0 6.20.0 (Exact)");
        let between = locking("terraform.io", "6.12.0");
        assert_eq!(provider_in_child(">= 3.0", &between), "hashicorp/aws 6.10.0 6.20.0 (Enclosed)");
    }

    #[test]
    fn an_outdated_or_broken_lock_file_pins_nothing() {
        let unlocked = provider_in_child("~> 6.0", "");
        assert!(unlocked.ends_with("(KnownMajors)"));
        let conflicted = format!("<<<<<<< HEAD\n{}", locking("terraform.io", "6.10.0"));
        for lock_file in [locking("terraform.io", "5.16.0"), locking("terraform.io", "6.0.0-beta1"), conflicted] {
            assert_eq!(provider_in_child("~> 6.0", &lock_file), unlocked);
        }
    }
}
