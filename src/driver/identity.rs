//! Names a finding in a way that outlasts changes of layout, and of the code around it.
//!
//! Baselines store these names, so what goes into one must stay as it is within a version of that format.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::find::Detection;
use crate::eval::Evaluation;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Enclosure, TokenKind, Tokens};
use crate::terraform::FileRole;

#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub real_path: PathBuf,
    /// The declaration, or the var file's variable, that the finding lies in. May be empty.
    pub place: String,
    /// Unique among the findings of one directory.
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint {
    pub digest: u64,
    /// From 1, among the findings that nothing else tells apart.
    pub occurrence: u32,
}

impl Identity {
    pub fn directory(&self) -> &Path {
        self.real_path.parent().unwrap_or(&self.real_path)
    }
}

impl Fingerprint {
    pub fn parse(text: &str) -> Option<Self> {
        let (digest, occurrence) = text.split_once(':')?;
        Some(Self { digest: u64::from_str_radix(digest, 16).ok()?, occurrence: occurrence.parse().ok()? })
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}:{}", self.digest, self.occurrence)
    }
}

/// One for each of `found`, which is in the order of its places. No text of `secrets` goes into them.
pub fn identities(evaluation: &Evaluation, found: &[Detection], secrets: &[Span]) -> Vec<Identity> {
    let model = Model::new(evaluation);
    let mut all: Vec<Identity> = found.par_iter().map(|one| identity(&model, one, secrets)).collect();
    let mut counts: FxHashMap<(PathBuf, u64), u32> = FxHashMap::default();
    for identity in &mut all {
        let count = counts.entry((identity.directory().to_owned(), identity.fingerprint.digest)).or_default();
        *count += 1;
        identity.fingerprint.occurrence = *count;
    }
    all
}

fn identity(model: &Model<'_>, found: &Detection, secrets: &[Span]) -> Identity {
    let span = found.finding.span;
    let (file, document) = (model.project.file(span.file), model.project.document(span.file));
    let enclosure = document.body.enclosure(span.head(1));
    let mut parts: Vec<&str> = vec![&found.rule.name];
    // A block means the same in any file of its module.
    if file.role != FileRole::Configuration || enclosure.blocks.is_empty() {
        parts.extend(file.real_path.file_name().and_then(|name| name.to_str()));
    }
    for block in &enclosure.blocks {
        parts.extend(std::iter::once(&block.kind).chain(&block.labels).map(|name| name.name.as_str()));
    }
    parts.extend(enclosure.attribute.map(|attribute| attribute.key.name.as_str()));
    // A short secret could be guessed from its hash, and var files are often kept out of version control.
    let next_secret =
        secrets.get(secrets.partition_point(|secret| (secret.file, secret.end) <= (span.file, span.start)));
    if !found.is_secret && !next_secret.is_some_and(|secret| secret.overlaps(span)) && document.error.is_none() {
        parts.extend(keys_above(model, span));
        if file.role != FileRole::Variables {
            parts.extend(words(document.text(span)));
        }
    }
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    let digest = hash.iter().take(8).fold(0, |digest, byte| digest << 8 | u64::from(*byte));
    let fingerprint = Fingerprint { digest, occurrence: 0 };
    Identity { real_path: file.real_path.clone(), place: place(&enclosure), fingerprint }
}

/// The keys of the object literals around `span`.
fn keys_above<'a>(model: &Model<'a>, span: Span) -> Vec<&'a str> {
    let Some(site) = model.site(span) else { return Vec::new() };
    let objects = site.ancestors().filter_map(|ancestor| ancestor.as_object());
    objects
        .filter_map(|items| {
            items[..items.partition_point(|item| item.key.span.start <= span.start)].last()?.key.as_str()
        })
        .collect()
}

/// Code without its layout, comments and optional commas.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_layout = |kind| matches!(kind, TokenKind::Newline | TokenKind::Comment | TokenKind::Symbol(b','));
    let tokens = Tokens::new(code).filter(move |token| !is_layout(token.kind));
    tokens.filter_map(|token| code.get(token.range)).map(str::trim)
}

fn place(enclosure: &Enclosure<'_>) -> String {
    match (enclosure.declaration(), enclosure.blocks.first()) {
        (Some(symbol), _) => symbol.to_string(),
        (None, Some(block)) => block.kind.name.to_string(),
        (None, None) => String::new(),
    }
}
