//! Function calls: arguments, `try` and `can`, and what functions may ask of the evaluator.

use smallvec::SmallVec;

use super::fault::{Oddity, Problem, Role};
use super::functions::{self, Host, Refusal};
use super::machine::{Frame, Machine};
use super::marks::{Marks, Reach};
use super::recall::Template;
use super::traversal::is_iterator;
use crate::project::FileContent;
use crate::source::Span;
use crate::syntax::{Call, EncodingFault, Expr};
use crate::terraform::Feature;
use crate::value::{Entry, Kind, Name, Shape, Truth, Type, Value, convert};

/// How deep template files may include one another.
const MAX_TEMPLATE_DEPTH: usize = 8;

type Arguments = SmallVec<[Value; 3]>;

impl Machine<'_> {
    #[inline(never)]
    pub fn call(&mut self, expr: &Expr, call: &Call) -> Value {
        let name = call.name();
        match (name, &*call.args) {
            ("try", [_, ..]) if !call.expands => return self.try_each(expr, &call.args),
            ("can", [attempt]) if !call.expands => return self.attempt(attempt).1.into(),
            // The second argument is a type, whose keywords are no references.
            ("convert", [value, _]) if !call.expands => {
                self.eval(value);
                return Value::UNKNOWN;
            }
            ("sensitive", _) => self.frame.marks |= Marks::SECRET | Marks::SENSITIVE,
            _ => {}
        }
        let failures = self.frame.failures;
        let was_sensitive = self.frame.marks.only(Marks::SENSITIVE);
        let mut values = Arguments::new();
        let args = self.arguments(expr, call, &mut values);
        if name == "nonsensitive" {
            self.frame.marks = self.frame.marks.without(Marks::SENSITIVE) | was_sensitive;
        }
        if name.contains(':') || (matches!(name, "try" | "can") && call.expands) {
            return Value::UNKNOWN;
        }
        if let Some(extension) = self.extension
            && let Some(value) = extension.call(name, args.unwrap_or(&[Value::UNKNOWN]))
        {
            return value;
        }
        let result = match args {
            Some(args) if let Some(unpassed) = self.unpassed_in_open(call, args) => Err(Refusal::Unpassed(unpassed)),
            _ if matches!(name, "list" | "map") && self.has(Feature::ListAndMapFunctions) => {
                Ok(removed_function(name, args))
            }
            Some(args) if failures == self.frame.failures => self.call_function(expr.span, name, args),
            _ if !functions::exists(name) => Err(Refusal::Undefined),
            _ => return Value::UNKNOWN,
        };
        let args = args.unwrap_or_default();
        match result {
            Ok(value) => {
                self.work.steps += value.as_str().map_or(0, |text| text.len() as u64 / 64);
                if self.home.is_some() && (!call.expands || name == "merge") {
                    self.observe(expr, call, args, &value);
                }
                value
            }
            Err(refusal) => self.refuse(expr, call, args, refusal),
        }
    }

    #[cold]
    fn refuse(&mut self, expr: &Expr, call: &Call, args: &[Value], refusal: Refusal) -> Value {
        let index = match refusal {
            Refusal::Argument { index, .. } | Refusal::Null { index } => index,
            _ => 0,
        };
        if let (Refusal::MissingKey(key), [written, ..], [object, ..]) = (&refusal, &*call.args, args)
            && self.frame.reach == Reach::Caught
            && self.is_open()
            && is_iterator(written, object)
        {
            self.note(Oddity::ImpossibleKey(key.clone()), expr.span, written.span, object);
        }
        let operand = call.args.get(index).or(call.args.last()).map_or(expr.span, |arg| arg.span);
        let found = args.get(index).unwrap_or(&Value::UNKNOWN);
        self.fail(Problem::Call(call.name().into(), refusal), expr.span, operand, found)
    }

    /// Fills `args`, which is too large to move about. `None` where an expanded argument leaves their number unknown.
    fn arguments<'v>(&mut self, expr: &Expr, call: &Call, args: &'v mut Arguments) -> Option<&'v [Value]> {
        args.reserve(call.args.len());
        for arg in &call.args {
            args.push(self.eval(arg));
        }
        if call.expands { self.expanded(expr, call, args) } else { Some(args) }
    }

    #[cold]
    fn expanded<'v>(&mut self, expr: &Expr, call: &Call, args: &'v mut Arguments) -> Option<&'v [Value]> {
        let (Some(last), Some(expanded)) = (call.args.last(), args.pop()) else { return Some(args) };
        if expanded.is_null() {
            self.fail(Problem::Null(Role::Collection), last.span, last.span, &expanded);
        } else if matches!(expanded.shape(), Shape::Primitive | Shape::Mapping) {
            self.fail(Problem::WrongType(Role::Collection), last.span, last.span, &expanded);
        }
        let Some(elements) = expanded.elements() else {
            self.try_expanded(expr, call, std::mem::take(args), &expanded);
            return None;
        };
        args.extend(elements.iter().cloned());
        Some(args)
    }

    /// A function that refuses the type of an expanded list's elements fails as soon as there is one.
    fn try_expanded(&mut self, expr: &Expr, call: &Call, mut args: Arguments, expanded: &Value) {
        let (position, element) = (args.len(), Value::unknown(expanded.ty().element()));
        args.push(element.clone());
        if matches!(expanded.shape(), Shape::Sequence | Shape::Set)
            && let Err(refusal @ Refusal::Argument { index, .. }) = functions::call(call.name(), &args, self)
            && index == position
        {
            let operand = call.args.last().map_or(expr.span, |list| list.span);
            self.aside(Reach::Each, |machine| {
                machine.fail(Problem::Call(call.name().into(), refusal), expr.span, operand, &element)
            });
        }
    }

    /// Without a root no path is known, but a template beside the module is the same for every caller.
    fn unpassed_in_open(&self, call: &Call, args: &[Value]) -> Option<Name> {
        let (home, [_, variables]) = (self.home.filter(|_| self.is_open() && call.name() == "templatefile")?, args)
        else {
            return None;
        };
        let template = home.evaluator.project.template_of(home.module.id, call)?;
        variables.entries()?;
        let names = template.body.attributes.iter().flat_map(|whole| whole.value.free_names());
        names.filter_map(Expr::as_name).find(|name| variables.get(name).is_none()).map(Name::from)
    }

    /// Evaluates an argument of `try` or `can`, and tells whether it succeeds.
    fn attempt(&mut self, expr: &Expr) -> (Value, Truth) {
        let (doubts, was_sensitive) = (self.frame.doubts, self.frame.marks.only(Marks::SENSITIVE));
        let (value, failed) = self.aside(Reach::Caught, |machine| machine.eval(expr));
        if failed {
            self.frame.doubts = doubts;
            // What fails gives no value, and so no mark.
            self.frame.marks = self.frame.marks.without(Marks::SENSITIVE) | was_sensitive;
            return (value, Truth::No);
        }
        (value, if self.frame.doubts == doubts { Truth::Yes } else { Truth::Unknown })
    }

    #[inline(never)]
    fn try_each(&mut self, expr: &Expr, attempts: &[Expr]) -> Value {
        let mut possible = SmallVec::<[Type; 2]>::new();
        for (index, attempt) in attempts.iter().enumerate() {
            match self.attempt(attempt) {
                (_, Truth::No) => {}
                (value, Truth::Yes) if possible.is_empty() => {
                    let fallbacks = &attempts[index + 1..];
                    if value.is_null() && fallbacks.last().is_some_and(|last| !last.is_null()) {
                        self.note(Oddity::DefeatedDefault, expr.span, attempt.span, &value);
                    }
                    if self.is_open() {
                        self.aside(Reach::Never, |machine| {
                            fallbacks.iter().for_each(|fallback| _ = machine.eval(fallback))
                        });
                    }
                    return value;
                }
                (value, _) if index == 0 && self.is_presumed(expr) => return value,
                (value, _) => possible.push(value.ty().opened()),
            }
        }
        if possible.is_empty() {
            let refusal = Refusal::Value("has no argument that succeeds");
            return self.fail(Problem::Call("try".into(), refusal), expr.span, expr.span, &Value::UNKNOWN);
        }
        // `try(aws_vpc.main[0], null)` is that resource, where it is anything. Nothing converts a record, so the null's
        // lack of a type changes nothing.
        if let ([instance, _], [_, fallback]) = (&possible[..], attempts)
            && instance.record().is_some()
            && fallback.is_null()
        {
            return Value::unknown(instance.clone());
        }
        Value::unknown(Type::common(possible))
    }

    /// Notes calls that succeed, but hardly as meant.
    fn observe(&mut self, expr: &Expr, call: &Call, args: &[Value], result: &Value) {
        let span_of = |index: usize| call.args.get(index).map_or(expr.span, |arg| arg.span);
        match (call.name(), args) {
            ("contains", [haystack, needle]) if !needle.is_null() && result.as_bool() != Some(true) => {
                let (elements, needle_type) = (haystack.ty(), needle.ty());
                let differs = |element: &Type| *element != Type::Any && element.same(&needle_type) == Truth::No;
                if elements.parts().next().is_some() && elements.parts().all(differs) {
                    self.note(Oddity::NeverContained(haystack.clone()), expr.span, span_of(1), needle);
                }
            }
            ("lookup", [object, key, default]) => match (key.as_text(), &object.kind) {
                (Some(key), Kind::Unknown(ty @ Type::Object(_))) if self.is_open() && ty.field(key).is_none() => {
                    self.note(Oddity::ImpossibleKey(key.clone()), expr.span, span_of(0), object);
                }
                (Some(key), _) if self.is_open() && is_iterator(&call.args[0], object) && object.get(key).is_none() => {
                    self.note(Oddity::ImpossibleKey(key.clone()), expr.span, span_of(0), object);
                }
                (Some(key), Kind::Object(_) | Kind::Map(_)) if object.get_named(key).is_none() => {
                    self.note_near_key(key, object, expr.span, span_of(0))
                }
                _ if result.is_null() && !default.is_null() => {
                    self.note(Oddity::DefeatedDefault, expr.span, span_of(0), result)
                }
                _ => {}
            },
            ("merge", [first, _, ..]) if !self.is_open() && args.iter().all(is_unknown_grouping) => {
                self.note(Oddity::Overwritten(None), expr.span, span_of(0), first);
            }
            ("merge", [first, rest @ ..]) if !rest.is_empty() => {
                if let Some(entries) = first.entries() {
                    let is_lost =
                        |(key, value): &&Entry| !value.is_null() && result.get(key).is_some_and(Value::is_null);
                    if let Some((key, _)) = entries.iter().find(is_lost)
                        && let Some(null) = result.get(key)
                    {
                        self.note(Oddity::NullOverDefault(key.clone()), expr.span, span_of(0), null);
                    }
                }
                let is_group =
                    |map: &Value, member: &Value| member.origin == map.origin && member.origin != Span::NOWHERE;
                for (index, map) in args
                    .iter()
                    .enumerate()
                    .filter(|(_, map)| map.members().next().is_some_and(|first| is_group(map, first)))
                {
                    let is_lost = |entry: &&Entry| args[index + 1..].iter().any(|later| later.get(&entry.0).is_some());
                    if let Some((key, group)) = map.entries().unwrap_or_default().iter().find(is_lost) {
                        self.note(Oddity::Overwritten(Some(key.clone())), expr.span, span_of(index), group);
                    }
                }
            }
            _ => {}
        }
    }
}

fn is_unknown_grouping(value: &Value) -> bool {
    value.is_unknown() && matches!(value.ty(), Type::Mapping(groups) if matches!(groups.element, Type::Sequence(_)))
}

/// `list(a, b)` and `map(key, value)`, where the engine still has them.
fn removed_function(name: &str, args: Option<&[Value]>) -> Value {
    let Some(args) = args else { return Value::UNKNOWN };
    let converted = if name == "list" {
        convert(&Value::tuple(args.to_vec()), &Type::list(Type::Any))
    } else {
        let entries = args.chunks(2).map(|pair| Some((pair[0].to_text()?, pair.get(1)?.clone())));
        entries.collect::<Option<_>>().and_then(|entries| convert(&Value::object(entries), &Type::map(Type::Any)))
    };
    converted.unwrap_or(Value::UNKNOWN)
}

impl Host for Machine<'_> {
    fn file(&mut self, path: &str) -> FileContent {
        if let Some(extension) = self.extension {
            return extension.file(path);
        }
        let Some((home, concrete)) = self.home.and_then(|home| Some((home, home.concrete?))) else {
            return FileContent::Unknown;
        };
        self.depend_on_place();
        let project = home.evaluator.project;
        let path = project.folder(concrete.root).real_path.join(path);
        if let Some(template) = project.template(home.module.id, &path) {
            return match template.encoding_fault() {
                Some(EncodingFault::NotUtf8(_)) => FileContent::NotUtf8,
                _ => FileContent::Text(template.source.text.as_str().into()),
            };
        }
        let content = project.tree().read(&path);
        // A file that is not here may be generated, or kept out of the repository.
        if matches!(content, FileContent::Absent) {
            self.frame.marks |= Marks::ASSUMED;
        }
        content
    }

    fn render(&mut self, template: &str, variables: &Value) -> Result<Value, Refusal> {
        let nesting = self.frame.templates;
        let template = match self.home {
            Some(home) => home.evaluator.decoded.template(template),
            None => Template::parse(template),
        };
        let (Some(template), Some(_), true) = (template, variables.entries(), nesting < MAX_TEMPLATE_DEPTH) else {
            return Ok(Value::UNKNOWN);
        };
        // The engine asks for every variable that the template names, reached or not.
        if let Some(unpassed) = template.variables.iter().find(|name| variables.get_named(name).is_none()) {
            return Err(Refusal::Unpassed(unpassed.into()));
        }
        let scope =
            template.names.iter().filter_map(|name| Some((*name, variables.get_named(name)?.clone()))).collect();
        // A fault inside the template has no place in the project, so it only makes the result unknown.
        let frame = Frame { scope, reach: Reach::Never, templates: nesting + 1, ..Frame::new(None, Marks::NONE) };
        let (outer, samples) = (std::mem::replace(&mut self.frame, Box::new(frame)), self.samples.take());
        // The places in two templates may coincide.
        let last_calls = std::mem::take(&mut self.last_calls);
        let value = self.eval(&template.whole);
        (self.samples, self.last_calls) = (samples, last_calls);
        let inner = std::mem::replace(&mut self.frame, outer);
        self.frame.basis.has_place |= inner.basis.has_place;
        self.frame.parts.spoil();
        let failed = inner.failures > 0;
        Ok(if failed { Value::UNKNOWN } else { value.at(Span::NOWHERE) })
    }
}
