//! Reads `.tfmod.hcl`. Rule names are kept as written, for a layer that knows the rules to check.

mod environments;
mod pattern;

use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::disk::View;
use crate::disk::listing::read_bounded;
use crate::disk::scope::Scope;
use crate::disk::view::real_path;
use crate::project::NamedEnvironment;
use crate::source::{Error, FileId, Position, Source, Span, decode};
use crate::syntax::{Block, Body, Document, Expr};
use crate::terraform::{FileRole, RemoteSource};

pub const FILE_NAME: &str = ".tfmod.hcl";

#[derive(Debug)]
pub struct Config {
    /// As shown to the user.
    pub path: PathBuf,
    /// `None` where the file leaves the default in place.
    pub select: Option<Vec<Setting>>,
    pub ignore: Vec<Setting>,
    /// Files and directories of rules, with links resolved.
    pub rule_paths: Vec<PathBuf>,
    /// With links resolved. It need not exist yet, since `--write-baseline` may be about to make it.
    pub baseline: Option<PathBuf>,
    pub(super) environments: Vec<RootEnvironment>,
    checkouts: Vec<Checkout>,
    directory: PathBuf,
    exclude: GlobSet,
}

/// A string in the file, and where it stands.
#[derive(Debug)]
pub struct Setting {
    pub text: String,
    pub position: Position,
}

/// All paths have their links resolved.
#[derive(Debug)]
pub struct RootEnvironment {
    pub root: PathBuf,
    pub named: NamedEnvironment<PathBuf>,
}

/// A directory that stands for a remote package.
#[derive(Debug)]
struct Checkout {
    source: RemoteSource,
    path: PathBuf,
}

impl Config {
    pub(super) fn read(directory: &Path, scope: &Scope) -> Result<Self, Error> {
        let real = directory.join(FILE_NAME);
        let path = scope.show(&real);
        scope.view.watch(&real);
        let bytes = read_bounded(&real).map_err(|error| Error::io(&path, "read", &error))?;
        let document = Document::parse(FileId(0), Source::new(path, decode(bytes)), &FileRole::Variables);
        Reader { document: &document, directory, view: &scope.view }.config()
    }

    /// The directory that stands for a remote `source`, if a `source` block names one.
    pub(super) fn checkout_of(&self, source: &str) -> Option<PathBuf> {
        let source = RemoteSource::parse(source);
        self.checkouts.iter().find_map(|checkout| Some(checkout.path.join(source.within(&checkout.source)?)))
    }

    pub(super) fn has_checkouts(&self) -> bool {
        !self.checkouts.is_empty()
    }

    /// Whether `exclude` matches this path or a directory above it.
    pub(super) fn excludes(&self, real: &Path) -> bool {
        let matches = |path: &Path| !path.as_os_str().is_empty() && self.exclude.is_match(path);
        !self.exclude.is_empty() && real.strip_prefix(&self.directory).is_ok_and(|path| path.ancestors().any(matches))
    }
}

struct Reader<'a> {
    document: &'a Document,
    directory: &'a Path,
    view: &'a View,
}

impl Reader<'_> {
    fn config(&self) -> Result<Config, Error> {
        if let Some(error) = &self.document.error {
            return Err(self.error(error.span, error.message.clone()));
        }
        let body = &self.document.body;
        self.allow_only(
            body,
            &["select", "ignore", "exclude", "rules", "baseline"],
            &["environment", "environments", "source"],
        )?;
        let mut environments = Vec::new();
        for block in body.blocks_of("environment") {
            environments.push(self.environment(block)?);
        }
        for block in body.blocks_of("environments") {
            environments.extend(self.environments(block)?);
        }
        let list = |key: &str| body.value(key).map_or(Ok(Vec::new()), |value| self.strings(value));
        let baseline = body.value("baseline").map(|value| self.string(value)).transpose()?;
        Ok(Config {
            path: self.document.source.path.clone(),
            select: body.value("select").map(|value| self.strings(value)).transpose()?,
            ignore: list("ignore")?,
            rule_paths: list("rules")?.iter().map(|path| self.existing(path)).collect::<Result<_, _>>()?,
            baseline: baseline.map(|path| real_path(&self.directory.join(path.text))),
            environments,
            checkouts: body.blocks_of("source").map(|block| self.checkout(block)).collect::<Result<_, _>>()?,
            directory: self.directory.to_owned(),
            exclude: self.globs(&list("exclude")?)?,
        })
    }

    fn checkout(&self, block: &Block) -> Result<Checkout, Error> {
        self.allow_only(&block.body, &["path"], &[])?;
        let ([address], Some(path)) = (&block.labels[..], block.body.value("path")) else {
            return Err(self.error(block.header(), "write `source \"ADDRESS\" { path = \"DIRECTORY\" }`"));
        };
        Ok(Checkout { source: RemoteSource::parse(&address.name), path: self.existing(&self.string(path)?)? })
    }

    fn allow_only(&self, body: &Body, keys: &[&str], blocks: &[&str]) -> Result<(), Error> {
        let written_keys = body.attributes.iter().map(|attribute| (&attribute.key, "key", keys));
        let written_blocks = body.blocks.iter().map(|block| (&block.kind, "block", blocks));
        for (written, kind, allowed) in written_keys.chain(written_blocks) {
            if !allowed.contains(&written.name.as_str()) {
                let is_near = |name: &&&str| strsim::jaro_winkler(&written.name, name) > 0.8;
                let hint = allowed.iter().find(is_near).map(|name| format!("did you mean `{name}`?"));
                let hint = hint.unwrap_or_else(|| {
                    let blocks = blocks.iter().map(|block| format!("`{block}` blocks"));
                    let all: Vec<String> = keys.iter().map(|key| format!("`{key}`")).chain(blocks).collect();
                    format!("expected {}", all.join(", "))
                });
                return Err(self.error(written.span, format!("unknown {kind} `{}`; {hint}", written.name)));
            }
        }
        Ok(())
    }

    /// As in `.gitignore`, a pattern with no slash inside it matches at any depth.
    fn globs(&self, patterns: &[Setting]) -> Result<GlobSet, Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let text = pattern.text.trim_end_matches('/');
            let depth = if text.contains('/') { "" } else { "**/" };
            let text = format!("{depth}{}", text.trim_start_matches("./").trim_start_matches('/'));
            let glob = GlobBuilder::new(&text).literal_separator(true).build();
            set.add(
                glob.map_err(|error| {
                    self.here(format!("invalid pattern: {}", error.kind())).on_line(pattern.position)
                })?,
            );
        }
        set.build().map_err(|error| self.here(error.to_string()))
    }

    fn existing(&self, path: &Setting) -> Result<PathBuf, Error> {
        fs::canonicalize(self.directory.join(&path.text)).map_err(|error| {
            Error::io(&self.document.source.path, &format!("read `{}`", path.text), &error).on_line(path.position)
        })
    }

    fn strings(&self, value: &Expr) -> Result<Vec<Setting>, Error> {
        let items = value.as_tuple().ok_or_else(|| self.error(value.span, "expected a list of strings"))?;
        items.iter().map(|item| self.string(item)).collect()
    }

    fn string(&self, value: &Expr) -> Result<Setting, Error> {
        let text = value.as_str().ok_or_else(|| self.error(value.span, "expected a plain string in quotes"))?;
        Ok(Setting { text: text.to_owned(), position: self.document.source.position(value.span.start) })
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.here(message.into()).on_line(self.document.source.position(span.start))
    }

    fn here(&self, message: String) -> Error {
        Error::at(&self.document.source.path, message)
    }
}
