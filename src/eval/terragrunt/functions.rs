//! The functions that Terragrunt adds to the engine's.

use std::path::Path;

use super::{MAX_NESTING, MAX_READS, Scope};
use crate::eval::functions;
use crate::eval::machine::{Extension, Machine};
use crate::eval::reference::relative;
use crate::project::{FileContent, Read};
use crate::source::{FileId, Source, Span};
use crate::terraform::FileRole;
use crate::value::{Type, Value};

pub struct Host<'h, 'a> {
    pub scope: &'h Scope<'a>,
    pub holder: &'h str,
}

impl Extension for Host<'_, '_> {
    fn call(&self, name: &str, args: &[Value]) -> Option<Value> {
        let scope = self.scope;
        let repository = || scope.unit.around.repository();
        let path = match name {
            "get_terragrunt_dir" => Some(scope.directory.clone()),
            "get_original_terragrunt_dir" => scope.unit.file.parent().map(Path::to_owned),
            "get_parent_terragrunt_dir" => self.parent(args).map(Path::to_owned),
            "path_relative_to_include" => self.parent(args).map(|parent| relative(parent, &scope.directory)),
            "path_relative_from_include" => self.parent(args).map(|parent| relative(&scope.directory, parent)),
            "get_repo_root" => repository().map(Path::to_owned),
            "get_path_from_repo_root" => repository().map(|top| relative(top, &scope.directory)),
            "get_path_to_repo_root" => repository().map(|top| relative(&scope.directory, top)),
            "find_in_parent_folders" => return Some(self.find_above(args)),
            "read_terragrunt_config" => return Some(self.read_configuration(args).unwrap_or(Value::UNKNOWN)),
            "read_tfvars_file" => return Some(self.read_values(args).unwrap_or(Value::unknown(Type::String))),
            "get_env" | "run_cmd" | "sops_decrypt_file" | "get_aws_account_id" => None,
            _ if functions::exists(name) => return None,
            _ => return Some(Value::UNKNOWN),
        };
        Some(path.map_or(Value::unknown(Type::String), |path| text_of(&path)))
    }

    /// A relative path starts at the file that it is written in, even if that is included.
    fn file(&self, path: &str) -> FileContent {
        let directory = self.scope.file.parent().unwrap_or(&self.scope.directory);
        self.scope.unit.around.text(&directory.join(path))
    }
}

impl Host<'_, '_> {
    /// The directory of the included file: this one, or the one with the given label.
    fn parent(&self, args: &[Value]) -> Option<&Path> {
        let scope = self.scope;
        let file = match (&scope.includes[..], args) {
            ([], _) => &scope.file,
            ([only], _) => &only.scope.as_ref()?.file,
            (all, [label]) => &all.iter().find(|one| label.as_str() == Some(&one.include.label))?.scope.as_ref()?.file,
            _ => return None,
        };
        file.parent()
    }

    fn find_above(&self, args: &[Value]) -> Value {
        let Some(name) = args.first().map_or(Some("terragrunt.hcl"), Value::as_str) else {
            return Value::unknown(Type::String);
        };
        let mut paths =
            self.scope.directory.ancestors().skip(1).map(|above| crate::project::without_dots(&above.join(name)));
        match paths.find(|path| self.scope.unit.around.exists(path)) {
            Some(path) => text_of(&path),
            None => args.get(1).cloned().unwrap_or(Value::unknown(Type::String)),
        }
    }

    /// A file that is missing may be kept out of the repository, so the fallback for it proves nothing.
    fn read_configuration(&self, args: &[Value]) -> Option<Value> {
        let Self { scope, holder } = *self;
        let target = scope.path(args.first()?)?;
        if scope.nesting >= MAX_NESTING || scope.unit.log.borrow().reads.len() >= MAX_READS {
            return None;
        }
        scope.unit.log.borrow_mut().reads.push(Read {
            file: scope.file.clone(),
            holder: holder.into(),
            target: target.clone(),
        });
        Some(Scope::open(scope.unit, target, scope.nesting + 1)?.as_value())
    }

    /// The file's values as JSON text.
    fn read_values(&self, args: &[Value]) -> Option<Value> {
        let path = self.scope.path(args.first()?)?;
        self.scope.unit.log.borrow_mut().value_files.push(path.clone());
        let FileContent::Text(text) = self.scope.unit.around.text(&path) else { return None };
        let document = FileRole::Variables.parse(FileId::DETACHED, Source::new(path, text.into()));
        let mut machine = Machine::new(None);
        let entries =
            document.body.attributes.iter().map(|entry| (entry.key.name.into(), machine.constant(&entry.value)));
        let values = Some(Value::object(entries.collect())).filter(|_| document.error.is_none())?;
        Some(Value::string(functions::to_json(&values)?).at(Span::NOWHERE))
    }
}

fn text_of(path: &Path) -> Value {
    Value::string(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
