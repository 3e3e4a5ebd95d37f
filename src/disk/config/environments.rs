//! The `environment` and `environments` blocks.

use std::path::{Path, PathBuf};

use super::pattern::{Bindings, Match, Pattern};
use super::{Reader, RootEnvironment};
use crate::eval::{evaluate_standalone, functions};
use crate::project::{Assignment, NamedEnvironment};
use crate::source::Error;
use crate::syntax::{Block, Body, Expr, Name};
use crate::value::Value;

const KEYS: [&str; 4] = ["root", "var_files", "workspace", "variables"];

impl Reader<'_> {
    pub(super) fn environment(&self, block: &Block) -> Result<RootEnvironment, Error> {
        let [name] = &block.labels[..] else {
            return Err(self.error(block.header(), "an environment has one name: `environment \"prod\" { ... }`"));
        };
        self.allow_only(&block.body, &KEYS, &[])?;
        let root = match block.body.value("root") {
            Some(root) => self.existing(&self.string(root)?)?,
            None => self.directory.to_owned(),
        };
        if !self.is_module(&root) {
            return Err(self.error(block.header(), "`root` must name a directory that holds a module"));
        }
        let files = block.body.value("var_files").map_or(Ok(Vec::new()), |files| self.strings(files))?;
        let var_files = files.iter().map(|file| self.existing(file)).collect::<Result<_, _>>()?;
        Ok(RootEnvironment {
            root,
            named: self.named(&block.body, name.name.to_string(), var_files, &Bindings::new())?,
        })
    }

    /// One environment for each root that has the last of the var files. An earlier file is left out where it is missing.
    pub(super) fn environments(&self, block: &Block) -> Result<Vec<RootEnvironment>, Error> {
        if !block.labels.is_empty() {
            return Err(self.error(block.header(), "`environments` takes no name; its patterns give the names"));
        }
        self.allow_only(&block.body, &KEYS, &[])?;
        let written = match block.body.value("var_files") {
            Some(list) => list.as_tuple().ok_or_else(|| self.error(list.span, "expected a list of strings"))?,
            None => &[],
        };
        let files: Vec<Pattern> = written.iter().map(|file| self.pattern(file)).collect::<Result<_, _>>()?;
        let root = block.body.value("root").map_or(Ok(Pattern::default()), |root| self.pattern(root))?;
        let matches = |pattern: &Pattern, bindings: &Bindings| pattern.matches(self.directory, bindings, self.view);

        if let Some(unmatched) = files.iter().position(|file| matches(file, &Bindings::new()).is_empty()) {
            return Err(
                self.error(written[unmatched].span, "no file matches this; write `${NAME}` for each part that varies")
            );
        }
        let mut all = Vec::new();
        for root in matches(&root, &Bindings::new()).into_iter().filter(|root| self.is_module(&root.path)) {
            let Some((last, earlier)) = files.split_last() else {
                all.push(RootEnvironment {
                    named: self.named(&block.body, String::new(), Vec::new(), &root.bindings)?,
                    root: root.path,
                });
                continue;
            };
            for Match { path, bindings } in matches(last, &root.bindings) {
                let beneath = earlier.iter().flat_map(|pattern| matches(pattern, &bindings)).map(|file| file.path);
                let mut var_files: Vec<PathBuf> = beneath.collect();
                // `${stage}.tfvars` matches `common.tfvars` too.
                if var_files.contains(&path) {
                    continue;
                }
                var_files.push(path);
                let own = bindings.iter().filter(|(name, _)| !root.bindings.contains_key(*name));
                let name = own.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("/");
                all.push(RootEnvironment {
                    root: root.path.clone(),
                    named: self.named(&block.body, name, var_files, &bindings)?,
                });
            }
        }
        if all.is_empty() {
            return Err(self.error(
                block.header(),
                "no module matches `root`, with `${NAME}` for each part that varies, and has the last var file",
            ));
        }
        Ok(all)
    }

    fn named(
        &self,
        body: &Body,
        name: String,
        var_files: Vec<PathBuf>,
        bindings: &Bindings,
    ) -> Result<NamedEnvironment<PathBuf>, Error> {
        let mut named = NamedEnvironment { name, var_files, assignments: Vec::new(), workspace: None };
        if let Some(written) = body.value("workspace") {
            let workspace = self.value(written, bindings)?.as_str().map(Name::from);
            named.workspace = Some(workspace.ok_or_else(|| self.error(written.span, "expected a string"))?);
        }
        if let Some(written) = body.value("variables") {
            let variables = self.value(written, bindings)?;
            for (name, value) in
                variables.entries().ok_or_else(|| self.error(written.span, "expected `{ NAME = VALUE }`"))?
            {
                let text = value.as_str().map(str::to_owned).or_else(|| functions::to_json(value));
                named.assignments.push(Assignment { name: name.clone(), text });
            }
        }
        Ok(named)
    }

    fn value(&self, written: &Expr, bindings: &Bindings) -> Result<Value, Error> {
        let names: Vec<_> = bindings.iter().map(|(name, text)| (name.into(), Value::string(text))).collect();
        evaluate_standalone(written, &names)
            .map_err(|fault| self.error(fault.site, "expected a constant, or a name from one of the block's patterns"))
    }

    fn pattern(&self, written: &Expr) -> Result<Pattern, Error> {
        Pattern::parse(written)
            .ok_or_else(|| self.error(written.span, "expected a path, with `${NAME}` for each part that varies"))
    }

    fn is_module(&self, directory: &Path) -> bool {
        self.view.list(directory).is_ok_and(|listing| listing.is_module())
    }
}
