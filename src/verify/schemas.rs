//! Has the engine print the schemas of a root's providers, for `tfmod schemas add`.

use std::ffi::OsStr;
use std::path::Path;
use std::{fs, io};

use serde_json::{Map, json};
use tempfile::TempDir;

use super::engine::Engines;
use super::scratch::data_directory;
use crate::source::Error;
use crate::terraform::LockFile;

/// What `providers schema -json` prints for the providers that a root has locked and installed.
///
/// In the root itself, that command reads the state, and so needs the backend and its credentials. It is run in an
/// empty root instead, which takes its providers from this one and fetches nothing.
pub fn print_schemas(root: &Path, lock_file: &LockFile, engine: Option<&Path>) -> Result<String, Error> {
    let engines = Engines::find(engine).map_err(|error| match engine {
        Some(_) => error,
        None => Error::new("reading a root needs `terraform` or `tofu` on the PATH; name one with `--engine`"),
    })?;
    let Ok(installed) = data_directory(root).join("providers").canonicalize() else {
        return Err(Error::at(root, "no providers are installed here; run `terraform init -backend=false` first"));
    };
    let empty = empty_root(root, lock_file).map_err(|error| Error::io(root, "make a scratch root", &error))?;
    let engine = engines.in_root(empty.path().to_owned());
    let run = |args: &[&OsStr]| {
        // Options meant for the user's own root, such as `-backend-config` or `-upgrade`, have no place here.
        let ran =
            engine.run(engine.command(&[]).args(args).env_remove("TF_CLI_ARGS_init").env_remove("TF_WORKSPACE"))?;
        if !ran.status.success() {
            let (program, status, said) = (engine.program.display(), ran.status, ran.stderr);
            return Err(Error::at(root, format!("{program} cannot load the providers ({status}) {said}")));
        }
        Ok(ran.stdout)
    };
    run(&["init".as_ref(), "-input=false".as_ref(), "-no-color".as_ref(), "-plugin-dir".as_ref(), installed.as_ref()])?;
    let printed = run(&["providers", "schema", "-json", "-no-color"].map(OsStr::new))?;
    // A wrapper or a warning may print text around the document, which is one line.
    Ok(printed.lines().find(|line| line.starts_with("{\"")).unwrap_or(&printed).to_owned())
}

fn empty_root(root: &Path, lock_file: &LockFile) -> io::Result<TempDir> {
    let directory = tempfile::tempdir()?;
    let mut required = Map::new();
    for (index, locked) in lock_file.providers.iter().enumerate() {
        required.insert(format!("p{index}"), json!({ "source": locked.address, "version": locked.version.in_full() }));
    }
    let configuration = json!({ "terraform": { "required_providers": required } });
    fs::write(directory.path().join("main.tf.json"), configuration.to_string())?;
    fs::write(directory.path().join(LockFile::NAME), fs::read(root.join(LockFile::NAME))?)?;
    Ok(directory)
}
