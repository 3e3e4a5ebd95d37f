//! A failure of the run itself, as opposed to a finding in the code.

use std::fmt::{self, Display, Formatter};
use std::io;
use std::path::{Path, PathBuf};

use super::Position;

/// Something that kept tfmod from doing its work: a wrong option, or a file it could not read or write.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error {
    path: Option<PathBuf>,
    position: Option<Position>,
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { path: None, position: None, message: message.into() }
    }

    pub(crate) fn at(path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..Self::new(message) }
    }

    pub(crate) fn io(path: impl Into<PathBuf>, action: &str, error: &io::Error) -> Self {
        let cause = error.to_string();
        Self::at(path, format!("cannot {action}: {}", cause.split(" (os error").next().unwrap_or_default()))
    }

    pub(crate) fn on_line(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// The file or directory concerned, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause, without the path.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (&self.path, self.position) {
            (Some(path), Some(at)) => write!(f, "{}:{}:{}: {}", path.display(), at.line, at.column, self.message),
            (Some(path), None) => write!(f, "{}: {}", path.display(), self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
