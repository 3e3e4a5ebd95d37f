//! What to read, and which rules to run.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The settings of a [`Workspace`](crate::Workspace). They mirror the command's flags, and outweigh `.tfmod.hcl`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Directories and files to work on. An empty list means the working directory.
    pub paths: Vec<PathBuf>,
    /// Var files, stacked in order, in place of the environments that would be guessed.
    pub var_files: Vec<PathBuf>,
    /// Single variables, each as `NAME=VALUE`. Like Terraform's `-var`, they outweigh the var files of every environment.
    pub variables: Vec<String>,
    /// The rules and groups to run. `None` leaves that to `.tfmod.hcl`, or else runs all but `refactor`.
    pub select: Option<Vec<String>>,
    /// Rules and groups not to run.
    pub ignore: Vec<String>,
    /// Rule files, and directories of them, to load beside the built-in rules and those that `.tfmod.hcl` names.
    pub rules: Vec<PathBuf>,
    /// Whether to apply fixes that could change a plan that works.
    pub unsafe_fixes: bool,
    /// The number of threads. `None` means one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Texts to read in place of the files at these paths. Neither a file nor its directory need exist.
    ///
    /// `.tfmod.hcl`, rule files and baselines always come from the disk.
    pub texts: BTreeMap<PathBuf, String>,
    /// Which recorded findings to leave out of reports.
    pub baseline: BaselineChoice,
    /// Listing each fix's edits takes time, which formats that do not show them save.
    pub(crate) with_edits: bool,
    pub(crate) with_layout: bool,
}

/// Where the findings are recorded that are not to be reported again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BaselineChoice {
    /// In the files that `.tfmod.hcl` names, if any.
    #[default]
    Configured,
    /// In this file alone.
    File(PathBuf),
    /// Nowhere: every finding is reported.
    None,
}

impl Options {
    /// The defaults, for these directories and files.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            var_files: Vec::new(),
            variables: Vec::new(),
            select: None,
            ignore: Vec::new(),
            rules: Vec::new(),
            unsafe_fixes: false,
            jobs: None,
            texts: BTreeMap::new(),
            baseline: BaselineChoice::Configured,
            with_edits: true,
            with_layout: false,
        }
    }
}
