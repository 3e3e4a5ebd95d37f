//! The findings that a repository had when it took up tfmod, which are then no longer reported.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::listing::read_bounded;
use super::survey::Survey;
use super::view::real_path;
use crate::driver::result::Finding;
use crate::driver::{Fingerprint, Identity};
use crate::project::{path_between, without_dots};
use crate::report::Report;
use crate::source::{Error, Position};

const VERSION: u64 = 1;

/// Fingerprints, by the real path of their directory. Any number of files can be read into one.
#[derive(Default)]
pub struct Baseline(FxHashMap<PathBuf, FxHashSet<Fingerprint>>);

/// The fields are in the order in which entries are sorted and written.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// From the baseline's directory, with forward slashes.
    path: String,
    #[serde(rename = "in")]
    place: String,
    rule: String,
    fingerprint: String,
}

impl Baseline {
    pub fn read(&mut self, file: &Path) -> Result<(), Error> {
        let bytes = read_bounded(file).map_err(|error| Error::io(file, "read the baseline", &error))?;
        let home = home(file);
        for entry in parse(file, &bytes)? {
            let fingerprint = Fingerprint::parse(&entry.fingerprint)
                .ok_or_else(|| Error::at(file, format!("`{}` is not a fingerprint", entry.fingerprint)))?;
            let mut directory = without_dots(&home.join(&entry.path));
            directory.pop();
            self.0.entry(directory).or_default().insert(fingerprint);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn holds(&self, identity: &Identity) -> bool {
        self.has(identity.directory(), identity.fingerprint)
    }

    /// Takes the recorded findings out of a report, and counts them.
    pub fn hide(&self, mut report: Report) -> Report {
        report.baselined += report.findings.extract_if(.., |finding| self.holds(&finding.identity)).count();
        for Finding { identity, notes, .. } in &mut report.findings {
            if self.has(identity.directory(), Fingerprint { occurrence: 1, ..identity.fingerprint }) {
                notes.push("the baseline holds fewer just like this one; the new one may be an earlier of them".into());
            }
        }
        report
    }

    fn has(&self, directory: &Path, fingerprint: Fingerprint) -> bool {
        self.0.get(directory).is_some_and(|all| all.contains(&fingerprint))
    }
}

impl Survey {
    /// Records `findings`. What the file holds for paths outside this survey stays.
    pub fn write_baseline(&self, file: &Path, findings: &[Finding]) -> Result<(), Error> {
        let old = match read_bounded(file) {
            Ok(bytes) => parse(file, &bytes)
                .map_err(|error| Error::new(format!("{error}; it is left as it is, so delete it to start anew")))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(Error::io(file, "write the baseline", &error)),
        };
        let home = home(file);
        let is_elsewhere = |entry: &Entry| !self.scope.contains(&without_dots(&home.join(&entry.path)));
        let new = findings.iter().map(|Finding { rule, identity, .. }| Entry {
            path: relative(&identity.real_path, &home),
            place: identity.place.clone(),
            rule: rule.clone(),
            fingerprint: identity.fingerprint.to_string(),
        });
        let entries = old.into_iter().filter(is_elsewhere).chain(new).collect();
        replace(&real_path(file), &entries).map_err(|error| Error::io(file, "write the baseline", &error))
    }
}

fn parse(file: &Path, bytes: &[u8]) -> Result<Vec<Entry>, Error> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Content {
        baseline: Vec<Entry>,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Error::at(file, "the baseline is UTF-16, and must be UTF-8"));
    }
    if let Some(line) = bytes.split(|byte| *byte == b'\n').position(|line| line.starts_with(b"<<<<<<<")) {
        let error = Error::at(file, "the baseline has an unresolved merge conflict");
        return Err(error.on_line(Position { line: line + 1, column: 1 }));
    }
    let malformed = |error: serde_json::Error| {
        let cause = error.to_string();
        let message = format!("not a baseline: {}", cause.split(" at line ").next().unwrap_or_default());
        Error::at(file, message).on_line(Position { line: error.line(), column: error.column().max(1) })
    };
    let Header { version } = serde_json::from_slice(bytes).map_err(malformed)?;
    if version != VERSION {
        return Err(Error::at(file, format!("the baseline has version {version}, and this tfmod reads {VERSION}")));
    }
    Ok(serde_json::from_slice::<Content>(bytes).map_err(malformed)?.baseline)
}

/// One entry a line, so that a diff shows what came and went. The old file stays until the new one is whole.
fn replace(file: &Path, entries: &BTreeSet<Entry>) -> io::Result<()> {
    let mut text = format!("{{\n  \"version\": {VERSION},\n  \"baseline\": [");
    for (index, entry) in entries.iter().enumerate() {
        text += if index == 0 { "\n    " } else { ",\n    " };
        text += &serde_json::to_string(entry)?;
    }
    text += "\n  ]\n}\n";
    // A plain new file, since a temporary one could be read by its owner alone.
    let mut new =
        tempfile::Builder::new().prefix(".tfmod-").make_in(home(file), |name| std::fs::File::create_new(name))?;
    new.write_all(text.as_bytes())?;
    new.persist(file).map(drop).map_err(|failed| failed.error)
}

/// The directory that a baseline's paths start from.
fn home(file: &Path) -> PathBuf {
    let mut directory = real_path(file);
    directory.pop();
    directory
}

fn relative(path: &Path, from: &Path) -> String {
    path_between(from, path).iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
