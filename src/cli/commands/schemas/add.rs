//! `tfmod schemas add`

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::cli::{Exit, terminal};
use crate::disk::{SchemaStore, read_lock_file};
use crate::source::Error;
use crate::terraform::schema::ProviderDump;
use crate::terraform::{LockFile, ProviderSource, Version};
use crate::verify::print_schemas;

#[derive(Args)]
pub struct Add {
    /// An initialised root, or a file with the output of `terraform providers schema -json`
    #[arg(value_name = "DIR|FILE", default_value = ".", value_hint = ValueHint::AnyPath)]
    path: PathBuf,

    /// The version of a provider in the file, as in hashicorp/aws=6.2.0. May be repeated [default: from the lock file
    /// beside it]
    #[arg(long = "provider-version", value_name = "SOURCE=VERSION", value_parser = named_version)]
    versions: Vec<NamedVersion>,

    /// The program that reads a root's providers [default: `terraform` or `tofu` from the PATH]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    engine: Option<PathBuf>,
}

#[derive(Clone)]
struct NamedVersion {
    source: ProviderSource,
    version: Version,
}

/// The output of `providers schema -json`, and the lock file that goes with it.
struct Input {
    json: String,
    lock_file: LockFile,
}

impl Add {
    /// Stores nothing unless the version of every provider is known.
    pub fn run(self, store: &SchemaStore) -> Result<Exit, Error> {
        let input = if self.path.is_dir() { self.read_root()? } else { self.read_dump()? };
        let dumps = ProviderDump::parse_all(&input.json).map_err(|error| self.error(error.to_string()))?;
        if let Some(stray) = self.versions.iter().find(|named| !dumps.iter().any(|dump| dump.source == named.source)) {
            return Err(self.error(format!("`--provider-version` names {}, which is not in this file", stray.source)));
        }
        let mut releases = Vec::new();
        for dump in &dumps {
            match self.version_of(dump, &input.lock_file) {
                Some(version) => releases.push((version, dump)),
                // It comes with the engine, and is embedded.
                None if dump.source.is_built_in() => {}
                None => {
                    let (source, lock_file) = (&dump.source, LockFile::NAME);
                    return Err(self.error(format!(
                        "the file does not say which version of {source} it describes, and no {lock_file} beside it \
                         names a release; add `--provider-version {source}=VERSION`"
                    )));
                }
            }
        }
        if releases.is_empty() {
            return Err(self.error("it has no provider whose schema could be stored"));
        }
        for (version, dump) in releases {
            store.add(version, dump)?;
            terminal::say(&format!("stored {} {}\n", dump.source, version.in_full()));
        }
        Ok(Exit::Clean)
    }

    fn read_root(&self) -> Result<Input, Error> {
        if !self.versions.is_empty() {
            return Err(self.error("`--provider-version` is for a file; a root's versions are those in its lock file"));
        }
        let Some(lock_file) = read_lock_file(&self.path, &self.path).transpose()? else {
            let name = LockFile::NAME;
            return Err(self.error(format!("there is no {name} here; run `terraform init -backend=false` first")));
        };
        if lock_file.providers.is_empty() {
            return Err(self.error("its lock file names no provider, pre-releases aside"));
        }
        Ok(Input { json: print_schemas(&self.path, &lock_file, self.engine.as_deref())?, lock_file })
    }

    fn read_dump(&self) -> Result<Input, Error> {
        let bytes = fs::read(&self.path).map_err(|error| Error::io(&self.path, "read", &error))?;
        let beside = self.path.parent().unwrap_or(Path::new(""));
        let lock_file = read_lock_file(beside, beside).transpose()?.unwrap_or_default();
        Ok(Input { json: text_of(&bytes), lock_file })
    }

    fn version_of(&self, dump: &ProviderDump, lock_file: &LockFile) -> Option<Version> {
        if let Some(named) = self.versions.iter().rfind(|named| named.source == dump.source) {
            return Some(named.version);
        }
        let same_host = lock_file.providers.iter().find(|locked| locked.address == dump.address);
        same_host.map(|locked| locked.version).or_else(|| lock_file.versions_of(&dump.source).next())
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::at(&self.path, message)
    }
}

fn named_version(text: &str) -> Result<NamedVersion, String> {
    let (source, version) = text.split_once('=').ok_or("expected a source and a version, as in hashicorp/aws=6.2.0")?;
    Ok(NamedVersion {
        source: ProviderSource::parse(source).ok_or(format!("`{source}` is not the source of a provider"))?,
        version: Version::parse_release(version).ok_or(format!("`{version}` is not a release, such as 6.2.0"))?,
    })
}

/// Windows PowerShell's `>` writes UTF-16, and its `-Encoding utf8` a byte order mark.
fn text_of(bytes: &[u8]) -> String {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => {
            let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
            String::from_utf16_lossy(&units)
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
