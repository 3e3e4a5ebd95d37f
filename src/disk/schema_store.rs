//! The schemas that the user has added: one file for each provider, in the user's data directory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::Builder;

use crate::source::Error;
use crate::terraform::Version;
use crate::terraform::schema::{ProviderDump, SchemaFile, Schemas};

const DIRECTORY_VARIABLE: &str = "TFMOD_DATA_DIR";

pub struct SchemaStore {
    /// `None` for a user who has no home directory.
    pub directory: Option<PathBuf>,
}

impl SchemaStore {
    pub fn of_user() -> Self {
        let named = env::var_os(DIRECTORY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let data = named.or_else(|| Some(dirs::data_dir()?.join("tfmod")));
        Self { directory: data.map(|data| data.join("schemas")) }
    }

    /// The embedded schemas and the stored ones. A stored file that cannot be used is an error: to go on without it
    /// would change the findings in silence.
    pub fn schemas(&self) -> Result<Schemas, Error> {
        // In a container, the home directory is often missing or someone else's.
        let Some(directory) = self.directory.as_ref().filter(|directory| directory.is_dir()) else {
            return Ok(Schemas::embedded());
        };
        let listed = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.map_err(|error| Error::io(directory, "read", &error))?;
        paths.retain(|path| is_schema_file(path));
        paths.sort();
        Ok(Schemas::with_stored(paths.iter().map(|path| read(path)).collect::<Result<_, _>>()?))
    }

    /// Adds a release to its provider's file, or replaces the one of that version.
    pub fn add(&self, version: Version, dump: &ProviderDump) -> Result<(), Error> {
        let Some(directory) = &self.directory else {
            return Err(Error::new(format!(
                "there is no data directory to store schemas in; set {DIRECTORY_VARIABLE}"
            )));
        };
        // Held until the new file is in place, so that two commands at once lose neither release.
        let _lock = lock(directory).map_err(|error| Error::io(directory, "write", &error))?;
        let path = directory.join(SchemaFile::name_for(&dump.source));
        let old = if path.is_file() { Some(read(&path)?) } else { None };
        let bytes =
            SchemaFile::encode(old.as_ref(), version, dump).map_err(|error| Error::at(&path, error.to_string()))?;
        replace(directory, &path, &bytes).map_err(|error| Error::io(path, "write", &error))
    }
}

/// Hidden files are those of other programs, such as the `._` twins that macOS makes.
fn is_schema_file(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    path.extension().is_some_and(|extension| extension == SchemaFile::EXTENSION) && !is_hidden && path.is_file()
}

fn read(path: &Path) -> Result<SchemaFile, Error> {
    let bytes = fs::read(path).map_err(|error| Error::io(path, "read", &error))?;
    SchemaFile::read(bytes).map_err(|error| Error::at(path, error.to_string()))
}

fn lock(directory: &Path) -> io::Result<fs::File> {
    fs::create_dir_all(directory)?;
    let file = fs::File::create(directory.join(".lock"))?;
    file.lock()?;
    Ok(file)
}

fn replace(directory: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    // With the usual permissions, not a temporary file's: an image may be built by one user and run by another.
    let mut file = Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
