//! The address of a module that is fetched from elsewhere.

use std::path::{Path, PathBuf};

/// A `source`, without what its spellings differ in: the protocol, the public registry's host, `.git` and the version.
#[derive(Debug, PartialEq)]
pub struct RemoteSource {
    /// The package, and then the subdirectory.
    path: PathBuf,
}

impl RemoteSource {
    pub fn parse(source: &str) -> Self {
        let address = source.split('?').next().unwrap_or(source);
        let address = address.split_once("::").map_or(address, |(_, rest)| rest);
        let address = address.split_once("://").map_or(address, |(_, rest)| rest).trim_start_matches('/');
        let (package, subdirectory) = address.split_once("//").unwrap_or((address, ""));
        let package = package.trim_start_matches("git@").trim_end_matches('/').trim_end_matches(".git");
        let package = package.trim_start_matches("registry.terraform.io/").trim_start_matches("registry.opentofu.org/");
        let package = package.replace(":22/", "/").replace(':', "/").to_ascii_lowercase();
        Self { path: Path::new(&package).join(subdirectory.trim_matches('/')) }
    }

    /// The path from `outer` to this module, if it is that one or lies within it.
    pub fn within(&self, outer: &Self) -> Option<&Path> {
        self.path.strip_prefix(&outer.path).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::RemoteSource;

    fn within(source: &str, outer: &str) -> Option<String> {
        Some(RemoteSource::parse(source).within(&RemoteSource::parse(outer))?.display().to_string())
    }

    #[test]
    fn spellings_of_one_package_agree() {
        for source in [
            "git::https://example.com/acme/modules.git//net/vpc?ref=v1.2.0",
            "git::ssh://git@example.com:22/acme/modules.git//net/vpc",
            "git@example.com:Acme/modules.git//net/vpc/",
            "example.com/acme/modules/net/vpc",
        ] {
            assert_eq!(within(source, "example.com/acme/modules").as_deref(), Some("net/vpc"), "{source}");
            assert_eq!(within(source, "example.com/acme/modules//net").as_deref(), Some("vpc"), "{source}");
            assert_eq!(within(source, "example.com/acme/modules//ne"), None, "{source}");
            assert_eq!(within(source, "example.com/acme/module"), None, "{source}");
        }
        assert_eq!(within("tfr:///acme/vpc/aws?version=1.0.0", "acme/vpc/aws").as_deref(), Some(""));
    }
}
