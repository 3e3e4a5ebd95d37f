//! Which directories git ignores. Files are never judged: the usual `.gitignore` lists `*.tfvars`.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::scope::is_repository;

/// The ignore files that apply in one directory, the outermost first.
#[derive(Clone, Default)]
pub struct Ignored(Vec<Arc<Gitignore>>);

impl Ignored {
    /// What the directories above this one contribute, if they are part of a repository.
    pub fn above(directory: &Path) -> Self {
        let ancestors: Vec<&Path> = directory.ancestors().skip(1).collect();
        let Some(top) = ancestors.iter().position(|above| is_repository(above)) else { return Self::default() };
        let inherited =
            (0..=top).rev().fold(Self::default(), |outer, index| outer.within(ancestors[index], index == top, true));
        // The user asked for an ignored directory by name, and a pattern such as `*` would hide all of it.
        if inherited.matches(directory) { Self::default() } else { inherited }
    }

    /// Adds a directory's own files. A nested repository starts afresh.
    pub fn within(&self, directory: &Path, is_repository: bool, has_gitignore: bool) -> Self {
        let mut all = if is_repository { Vec::new() } else { self.0.clone() };
        let files = [(is_repository, ".git/info/exclude"), (has_gitignore, ".gitignore")];
        for file in files.into_iter().filter(|(wanted, _)| *wanted).map(|(_, name)| directory.join(name)) {
            if file.is_file() {
                let mut builder = GitignoreBuilder::new(directory);
                // Like git, pass over the patterns that make no sense and keep the others.
                builder.add(file);
                all.extend(builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new));
            }
        }
        Self(all)
    }

    pub fn matches(&self, directory: &Path) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(directory, true));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
