//! Evaluates a unit's `terragrunt.hcl`, with the files that it includes and reads.
//!
//! It serves twice: on the disk, to find a unit's module and files, and on a project, to give that module its inputs.
//! Nothing is ever run or fetched: such a function gives an unknown value.

mod functions;
mod merge;
mod settings;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use settings::Source;

use super::machine::Machine;
use super::{Fault, Marked, Marks};
use crate::project::{FileContent, Include, Merge, Read, without_dots};
use crate::syntax::{Atom, Document, Expr, Name};
use crate::value::Value;

/// How many files may read one another in a chain.
const MAX_NESTING: usize = 8;
/// How many files one unit may read in all.
const MAX_READS: usize = 200;

/// What lies around a unit.
pub trait Surroundings {
    fn configuration(&self, path: &Path) -> Option<Arc<Document>>;
    fn exists(&self, path: &Path) -> bool;
    fn text(&self, path: &Path) -> FileContent;
    /// The top of the unit's repository.
    fn repository(&self) -> Option<&Path>;
    /// The outputs behind the `dependency` block with this label.
    fn outputs(&self, label: &str) -> Value;
}

/// A unit under evaluation.
pub struct Unit<'a> {
    around: &'a dyn Surroundings,
    file: &'a Path,
    log: RefCell<Log>,
}

/// What evaluation has met on its way.
#[derive(Default)]
pub struct Log {
    pub reads: Vec<Read>,
    /// What `read_tfvars_file` has read.
    pub value_files: Vec<PathBuf>,
    pub faults: Vec<Fault>,
    pub marks: Marks,
}

/// One file, as it is evaluated for one unit.
pub struct Scope<'a> {
    unit: &'a Unit<'a>,
    file: PathBuf,
    document: Arc<Document>,
    /// What `get_terragrunt_dir` gives: for an included file, the directory of the one that includes it.
    directory: PathBuf,
    nesting: usize,
    includes: Vec<Included<'a>>,
    /// The labels of the `dependency` blocks of the file that includes this one.
    outer_dependencies: Vec<Name>,
    /// `None` while it is being evaluated.
    locals: RefCell<FxHashMap<Name, Option<Value>>>,
}

struct Included<'a> {
    include: Include,
    /// `None` where the file cannot be found or read.
    scope: Option<Scope<'a>>,
}

impl<'a> Unit<'a> {
    pub fn new(around: &'a dyn Surroundings, file: &'a Path) -> Self {
        Self { around, file, log: RefCell::default() }
    }

    /// `None` if its own file cannot be read.
    pub fn scope(&'a self) -> Option<Scope<'a>> {
        Scope::open(self, self.file.to_owned(), 0)
    }

    pub fn take_log(&self) -> Log {
        self.log.take()
    }
}

impl<'a> Scope<'a> {
    /// A file that is not included, with those that it includes.
    fn open(unit: &'a Unit<'a>, file: PathBuf, nesting: usize) -> Option<Self> {
        let mut scope = Self::bare(unit, file, nesting)?;
        let document = scope.document.clone();
        for block in document.body.blocks_of("include") {
            let path = block.body.value("path").and_then(|path| scope.path(&scope.eval("include", path)));
            let merge = match block.body.value("merge_strategy").and_then(Expr::as_str) {
                Some("no_merge") => Merge::Not,
                Some("deep") => Merge::Deep,
                _ => Merge::Shallow,
            };
            let included = path.clone().and_then(|path| Self::bare(unit, path, nesting)).map(|included| Self {
                directory: scope.directory.clone(),
                outer_dependencies: scope.own_dependencies().collect(),
                ..included
            });
            let include =
                Include { label: block.label(0).unwrap_or_default().into(), path: path.unwrap_or_default(), merge };
            scope.includes.push(Included { include, scope: included });
        }
        // An `include` path may have read locals that need the includes.
        scope.locals.take();
        Some(scope)
    }

    fn bare(unit: &'a Unit<'a>, file: PathBuf, nesting: usize) -> Option<Self> {
        Some(Self {
            document: unit.around.configuration(&file).filter(|document| document.error.is_none())?,
            directory: file.parent()?.to_owned(),
            unit,
            file,
            nesting,
            includes: Vec::new(),
            outer_dependencies: Vec::new(),
            locals: RefCell::default(),
        })
    }

    /// Its own inputs, laid over those of the files that it includes.
    pub fn inputs(&self) -> Value {
        let own = self.document.body.value("inputs");
        let own = own.map_or(Value::object(Vec::new()), |inputs| self.eval("inputs", inputs));
        // The last file is merged in first, so each earlier one lies beneath the result.
        self.includes.iter().rev().fold(own, |inputs, Included { include, scope }| {
            let beneath = || scope.as_ref().map_or(Value::UNKNOWN, Self::inputs);
            match include.merge {
                Merge::Not => inputs,
                Merge::Shallow => merge::shallow(&beneath(), &inputs),
                Merge::Deep => merge::deep(&beneath(), &inputs),
            }
        })
    }

    /// What `read_terragrunt_config` and an exposed `include` give. The other blocks are left unknown.
    fn as_value(&self) -> Value {
        let blocks = self.document.body.blocks_of("locals");
        let names = blocks.flat_map(|block| &block.body.attributes).map(|local| &local.key.name);
        let locals = names.filter_map(|name| Some((name.into(), self.local(name)?))).collect();
        Value::partial(vec![("inputs".into(), self.inputs()), ("locals".into(), Value::object(locals))])
    }

    /// `holder` is the local or the argument that `expr` stands in.
    fn eval(&self, holder: &str, expr: &Expr) -> Value {
        let host = functions::Host { scope: self, holder };
        let mut machine = Machine::new(None);
        machine.extension = Some(&host);
        machine.frame.scope = self.names_for(expr);
        let Marked { value, marks } = machine.marked(|machine| machine.eval(expr));
        let mut log = self.unit.log.borrow_mut();
        log.marks |= marks.only(Marks::SECRET);
        log.faults.append(&mut machine.faults);
        value
    }

    /// Only the locals that it reads are evaluated, since they may come in any order.
    fn names_for(&self, expr: &Expr) -> Vec<(Atom, Value)> {
        let mut roots: Vec<&str> = expr.free_names().into_iter().filter_map(Expr::as_name).collect();
        roots.sort_unstable();
        roots.dedup();
        let value_of = |root: &str| match root {
            "local" => {
                let reads = expr.find_all(|part| part.base().and_then(Expr::as_name) == Some("local"));
                let names = reads.into_iter().filter_map(|read| Some(read.as_member()?.name));
                Some(Value::partial(names.filter_map(|name| Some((name.into(), self.local(name)?))).collect()))
            }
            "include" => Some(self.exposed()),
            "dependency" => Some(self.dependencies()),
            "feature" | "values" | "unit" | "stack" => Some(Value::UNKNOWN),
            _ => None,
        };
        roots.into_iter().filter_map(|root| Some((root.into(), value_of(root)?))).collect()
    }

    fn local(&self, name: &str) -> Option<Value> {
        if let Some(known) = self.locals.borrow().get(name) {
            return known.clone();
        }
        let expr = self.document.body.blocks_of("locals").find_map(|block| block.body.value(name))?;
        self.locals.borrow_mut().insert(name.into(), None);
        let value = self.eval(name, expr);
        self.locals.borrow_mut().insert(name.into(), Some(value.clone()));
        Some(value)
    }

    fn exposed(&self) -> Value {
        let value_of = |included: &Included<'_>| included.scope.as_ref().map_or(Value::UNKNOWN, Scope::as_value);
        match &self.includes[..] {
            [only] if only.include.label.is_empty() => value_of(only),
            all => Value::partial(all.iter().map(|one| (one.include.label.clone(), value_of(one))).collect()),
        }
    }

    /// A file that is only read has dependencies of its own, which nothing is known of.
    fn dependencies(&self) -> Value {
        if self.nesting > 0 {
            return Value::UNKNOWN;
        }
        let labels = self.merged().flat_map(Self::own_dependencies).chain(self.outer_dependencies.iter().cloned());
        let entry = |label: Name| {
            let blocks = self.merged().flat_map(|scope| scope.document.body.blocks_of("dependency"));
            let mocks: Vec<&Expr> = blocks
                .filter(|it| it.label(0) == Some(&label))
                .filter_map(|it| it.body.value("mock_outputs"))
                .collect();
            let mut outputs = self.unit.around.outputs(&label);
            // A mock may give further outputs, and an included file does not see the mocks of the one that includes it.
            if self.is_included() || mocks.iter().any(|mock| mock.as_object().is_none()) {
                outputs = merge::shallow(&Value::UNKNOWN, &outputs);
            }
            for item in mocks.iter().filter_map(|mock| mock.as_object()).flatten() {
                let mocked =
                    item.key.as_str().map_or(Value::UNKNOWN, |name| Value::object(vec![(name.into(), Value::UNKNOWN)]));
                outputs = merge::shallow(&mocked, &outputs);
            }
            (label, Value::partial(vec![("outputs".into(), outputs)]))
        };
        Value::partial(labels.map(entry).collect())
    }

    fn is_included(&self) -> bool {
        self.nesting == 0 && self.file != self.unit.file
    }

    fn own_dependencies(&self) -> impl Iterator<Item = Name> {
        self.document.body.blocks_of("dependency").filter_map(|block| block.label(0)).map(Name::from)
    }

    /// The files whose blocks count as this one's, of which a later one outweighs an earlier.
    fn merged(&self) -> impl DoubleEndedIterator<Item = &Self> {
        let included = self.includes.iter().filter(|included| included.include.merge != Merge::Not);
        included.filter_map(|included| included.scope.as_ref()).chain([self])
    }

    fn path(&self, value: &Value) -> Option<PathBuf> {
        Some(without_dots(&self.directory.join(value.as_str()?)))
    }
}
