//! Names: loop variables, iterators, and the module's declarations, which are evaluated on first use.

use std::path::{Path, PathBuf};

use super::fault::Problem;
use super::machine::{CurrentModule, Machine};
use crate::project::path_between;
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Splat};
use crate::terraform::{COUNT, Repetition, Symbol, is_reference_root};
use crate::value::{Name, Type, Value};

/// A resource or module call that an expression names.
struct Target<'a> {
    home: CurrentModule<'a>,
    symbol: &'a Symbol,
    block: &'a Block,
    repetition: Repetition<'a>,
}

impl<'a> Machine<'a> {
    pub fn name(&mut self, name: &str, span: Span) -> Value {
        match self.bound(name) {
            Some(value) => value.clone(),
            None if is_reference_root(name) && self.in_module().is_some() => Value::UNKNOWN,
            None => self.undeclared(None, span),
        }
    }

    pub fn bound(&self, name: &str) -> Option<&Value> {
        self.frame.scope.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    /// A template file sees only its own variables.
    pub fn in_module(&self) -> Option<CurrentModule<'a>> {
        if self.frame.templates == 0 { self.home } else { None }
    }

    /// The value of `base.name`, if that as a whole names something.
    pub fn reference(&mut self, expr: &Expr, base: &Expr, name: &Name) -> Option<Value> {
        let root = match &base.kind {
            ExprKind::Name(root) => root,
            ExprKind::Attr(inner, ..) => match &inner.kind {
                ExprKind::Name(root) if matches!(root.as_str(), "data" | "ephemeral" | "resource") => root,
                _ => return None,
            },
            _ => return None,
        };
        if self.bound(root).is_some() {
            return None;
        }
        let home = self.in_module()?;
        let iterator = match (root.as_str(), name.as_str()) {
            ("each", "key") => self.frame.each.as_ref().map(|each| each.0.clone()),
            ("each", "value") => self.frame.each.as_ref().map(|each| each.1.clone()),
            (COUNT, "index") => self.frame.count.clone(),
            ("each" | COUNT, _) => None,
            ("path", _) => {
                self.depend_on_place();
                return Some(path_value(home, name));
            }
            ("terraform" | "tofu", "workspace") => {
                self.depend_on_place();
                let workspace = home.concrete.and_then(|concrete| concrete.workspace.clone());
                return Some(workspace.map_or(Value::unknown(Type::String), Value::string));
            }
            ("terraform" | "tofu", _) => return Some(Value::UNKNOWN),
            _ => {
                return Some(match home.module.position_of(Symbol::named_by(expr)?, expr.root()) {
                    Some(item) => self.read(item, expr.span),
                    None => self.undeclared(Symbol::named_by(expr), expr.span),
                });
            }
        };
        self.frame.parts.note_instance();
        Some(iterator.unwrap_or_else(|| self.fail(Problem::MisplacedIterator, expr.span, base.span, &Value::UNKNOWN)))
    }

    fn undeclared(&mut self, symbol: Option<Symbol>, span: Span) -> Value {
        if self.frame.templates > 0 {
            self.frame.failures += 1;
        } else if self.home.is_none_or(|home| home.module.is_complete) {
            self.report(Problem::Undeclared(symbol), span, span, &Value::UNKNOWN);
        }
        Value::UNKNOWN
    }

    /// Whether `expr` is one instance of a resource or data source, or a part of one, by names and constant keys alone.
    pub fn is_constant_path(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if self.instances_named(expr).is_some_and(|target| matches!(target.symbol, Symbol::Resource { .. })) => {
                true
            }
            ExprKind::Attr(base, ..) => self.is_constant_path(base),
            ExprKind::Index(base, key) => key.is_constant() && self.is_constant_path(base),
            _ => false,
        }
    }

    /// Whether `expr` names a resource or module call, which only OpenTofu's `enabled` can make null.
    pub fn is_never_null(&self, expr: &Expr) -> bool {
        self.instances_named(expr)
            .is_some_and(|target| target.symbol.has_instances() && target.block.lifecycle("enabled").is_none())
    }

    /// The resource or module call that exactly `expr` names.
    fn instances_named(&self, expr: &Expr) -> Option<Target<'a>> {
        let home = self.in_module()?;
        let root = expr.base().map(|base| base.base().unwrap_or(base))?.as_name()?;
        if matches!(root, "var" | "local" | "each") || self.bound(root).is_some() {
            return None;
        }
        let item = home.module.position_of(Symbol::named_by(expr)?, expr.root())?;
        let (symbol, declaration) = home.module.declarations.get_index(item)?;
        Some(Target { home, symbol, block: declaration.block()?, repetition: home.module.repetition(item) })
    }

    /// Checks `base.name` where `base` has several instances.
    pub fn lacks_instance_key(&mut self, expr: &Expr, base: &Expr, name: &str, instances: &Value) -> bool {
        let Some(Target { home, symbol, block, repetition }) = self.instances_named(base) else { return false };
        match (repetition, symbol) {
            (Repetition::Single, _) => return false,
            // The engine checks a resource's key before evaluating, so not even `try` hides it.
            (_, Symbol::Resource { .. }) => self.report(Problem::MissingInstanceKey, expr.span, base.span, instances),
            (Repetition::ForEach(_), _) if !self.is_instance_attribute(home, block, name, instances) => return false,
            _ => _ = self.fail(Problem::MissingInstanceKey, expr.span, base.span, instances),
        }
        true
    }

    /// Checks `base[key]` where `base` has one instance.
    pub fn has_needless_instance_key(&mut self, expr: &Expr, base: &Expr, key: &Expr) -> bool {
        let is_needless = (key.as_number().is_some() || key.is_count_index())
            && self.instances_named(base).is_some_and(|target| target.repetition.is_single());
        if is_needless {
            self.fail(Problem::UnexpectedInstanceKey, expr.span, base.span, &Value::UNKNOWN);
        }
        is_needless
    }

    /// Checks `base[*].name` where `base` has `for_each`: the splat wraps the map, and `name` is no key of it.
    pub fn splats_keyed_instances(&mut self, expr: &Expr, splat: &Splat, instances: &Value) -> bool {
        let Some(Target { home, block, repetition, .. }) = self.instances_named(&splat.source) else { return false };
        let mut first = &splat.each;
        while let Some(base) = first.base().filter(|base| base.base().is_some()) {
            first = base;
        }
        let is_wrong = matches!(repetition, Repetition::ForEach(_))
            && first.as_member().is_some_and(|member| match instances.entries() {
                Some(_) => instances.get(member.name).is_none(),
                None => self.is_instance_attribute(home, block, member.name, instances),
            });
        if is_wrong {
            self.fail(Problem::SplatOnForEach, expr.span, splat.source.span, instances);
        }
        is_wrong
    }

    /// Whether `name` is an attribute of each instance rather than the key of one.
    fn is_instance_attribute(&mut self, home: CurrentModule<'_>, block: &Block, name: &str, instances: &Value) -> bool {
        // While the keys are unknown, one of them may be named like an output.
        if instances.get(name).is_some() || is_written_key(block, name) {
            return false;
        }
        match home.evaluator.project.callee(home.module.id, block) {
            Some(callee) => {
                self.depend_on_module(callee.id);
                callee.output_value(name).is_some()
            }
            None if instances.ty().element().attribute(name).is_some() => true,
            None => {
                block.kind.name != "module" && (matches!(name, "id" | "arn") || block.body.attribute(name).is_some())
            }
        }
    }
}

fn is_written_key(block: &Block, name: &str) -> bool {
    block.for_each().is_some_and(|for_each| for_each.any(|part| part.as_str() == Some(name)))
}

fn path_value(home: CurrentModule<'_>, name: &str) -> Value {
    let project = home.evaluator.project;
    match (name, home.concrete) {
        ("root", Some(_)) => Value::string("."),
        ("module", Some(concrete)) => Value::string(
            relative(&project.folder(concrete.root).real_path, &project.folder(home.module.id).real_path)
                .to_string_lossy(),
        ),
        _ => Value::unknown(Type::String),
    }
}

/// As the engine and Terragrunt write it: `.` where the two are the same.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let path = path_between(from, to);
    if path.as_os_str().is_empty() { PathBuf::from(".") } else { path }
}
