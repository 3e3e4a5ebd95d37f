//! The texts that the editor holds, and the names by which it knows files.

use std::path::{Path, PathBuf};

use lsp_types::{TextDocumentContentChangeEvent, Uri};

use super::lines::{Lines, Origin};
use crate::disk::real_path;
use crate::syntax::SyntaxError;
use crate::terraform::FileRole;

pub struct Buffer {
    pub uri: Uri,
    pub real_path: PathBuf,
    pub role: FileRole,
    pub version: i32,
    pub text: String,
    pub state: Parsed,
}

pub enum Parsed {
    /// Not since it last changed.
    NotYet,
    /// The analysis has this very text.
    Current,
    /// The analysis has the last text that parsed, as a stand-in.
    Broken(SyntaxError),
}

impl Buffer {
    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        match change {
            TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                let lines = self.lines();
                let (start, end) = (lines.offset(part.range.start), lines.offset(part.range.end));
                self.text.replace_range(start.min(end)..start.max(end), &part.text);
            }
        }
        self.state = Parsed::NotYet;
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.text, Origin::Buffer)
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.state, Parsed::Broken(_))
    }
}

#[derive(Default)]
pub struct Buffers {
    /// The one touched last comes last. Through a link, several may be of one file, and then that one counts.
    open: Vec<Buffer>,
    folders: Vec<Folder>,
}

/// A folder of the editor's workspace.
struct Folder {
    /// As the editor spells it.
    path: PathBuf,
    real_path: PathBuf,
}

impl Buffers {
    pub fn push(&mut self, buffer: Buffer) {
        self.open.push(buffer);
    }

    pub fn take(&mut self, uri: &Uri) -> Option<Buffer> {
        let position = self.open.iter().position(|buffer| buffer.uri == *uri)?;
        Some(self.open.remove(position))
    }

    /// The buffer with this name, unless another of the same file has taken over.
    pub fn named(&self, uri: &Uri) -> Option<&Buffer> {
        self.iter().find(|buffer| buffer.uri == *uri)
    }

    pub fn of(&self, real_path: &Path) -> Option<&Buffer> {
        self.open.iter().rfind(|buffer| buffer.real_path == real_path)
    }

    pub fn of_mut(&mut self, real_path: &Path) -> Option<&mut Buffer> {
        self.open.iter_mut().rfind(|buffer| buffer.real_path == real_path)
    }

    /// One for each file.
    pub fn iter(&self) -> impl Iterator<Item = &Buffer> {
        self.open.iter().filter(|buffer| self.of(&buffer.real_path).is_some_and(|last| last.uri == buffer.uri))
    }

    pub fn add_folder(&mut self, uri: &Uri) {
        self.folders.extend(path_of(uri).map(|path| Folder { real_path: real_path(&path), path }));
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        let path = path_of(uri);
        self.folders.retain(|folder| Some(&folder.path) != path.as_ref());
    }

    /// The real path of the outermost folder that holds a file, since callers may be anywhere in it.
    pub fn folder_of(&self, real_path: &Path) -> Option<&Path> {
        Some(&self.holder(real_path)?.real_path)
    }

    /// A file by the name that the editor has for it, or would have: it does not resolve links.
    pub fn uri(&self, real_path: &Path) -> Option<Uri> {
        if let Some(buffer) = self.of(real_path) {
            return Some(buffer.uri.clone());
        }
        match self.holder(real_path) {
            Some(folder) => Uri::from_file_path(folder.path.join(real_path.strip_prefix(&folder.real_path).ok()?)).ok(),
            None => Uri::from_file_path(real_path).ok(),
        }
    }

    /// For a text of this file.
    pub fn lines<'a>(&self, real_path: &Path, text: &'a str) -> Lines<'a> {
        Lines::new(text, if self.of(real_path).is_some() { Origin::Buffer } else { Origin::Disk })
    }

    fn holder(&self, real_path: &Path) -> Option<&Folder> {
        let holders = self.folders.iter().filter(|folder| real_path.starts_with(&folder.real_path));
        holders.min_by_key(|folder| folder.real_path.components().count())
    }
}

/// `None` for what is no file, such as the old side of a diff.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    if uri.scheme() == "file" { uri.to_file_path().ok() } else { None }
}
