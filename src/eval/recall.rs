//! Function calls on large values, which are not worked out twice.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::{self, Refusal};
use super::machine::Machine;
use crate::source::Span;
use crate::syntax::{Atom, Expr, parse_template};
use crate::value::{MAX_SIZE, Name, Value};

/// Below this size of its arguments, to call a function costs no more than to look its result up.
const WORTH_RECALLING: u32 = 48;
/// To make this many members takes about as long as to evaluate an expression.
const MEMBERS_IN_A_STEP: usize = 16;
/// `templatestring` may be given another text in every instance.
const MAX_TEMPLATES: usize = 64;

/// By the place of a call: what it was last given. In a loop that is often the same each time.
#[derive(Default)]
pub struct LastCalls {
    results: FxHashMap<Span, LastCall>,
    haystacks: FxHashMap<Span, Haystack>,
}

/// What `contains` has searched.
struct Haystack {
    value: Value,
    /// The strings in it, gathered when it comes a second time.
    texts: Option<FxHashSet<Name>>,
}

struct LastCall {
    function: Name,
    args: Vec<Value>,
    result: Value,
}

/// The texts that have been decoded or parsed, in any environment and any state of a project.
#[derive(Default)]
pub struct Decoded {
    documents: Mutex<Documents>,
    /// By the text. `None` for one that does not parse.
    templates: Mutex<FxHashMap<Name, Option<Arc<Template>>>>,
}

pub struct Template {
    pub whole: Expr,
    /// Those that it surely reads, reached or not.
    pub variables: Vec<Atom>,
    /// With those that a loop in it binds, since one may be read outside that loop too.
    pub names: Vec<Atom>,
}

impl Template {
    pub fn parse(text: &str) -> Option<Arc<Self>> {
        let whole = parse_template(text).ok()?;
        let names_of =
            |exprs: Vec<&Expr>| exprs.into_iter().filter_map(Expr::as_name).unique().map(Atom::new).collect();
        let (variables, names) = (names_of(whole.free_names()), names_of(whole.find_all(|_| true)));
        Some(Arc::new(Self { whole, variables, names }))
    }
}

#[derive(Default)]
struct Documents {
    /// By the function and the text.
    values: FxHashMap<(Name, Name), Value>,
    size: u32,
}

impl Decoded {
    pub fn template(&self, text: &str) -> Option<Arc<Template>> {
        let templates = || self.templates.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = templates().get(text) {
            return known.clone();
        }
        let template = Template::parse(text);
        let mut templates = templates();
        if templates.len() == MAX_TEMPLATES {
            templates.clear();
        }
        templates.insert(text.into(), template.clone());
        template
    }

    fn get_or(&self, key: (Name, Name), decode: impl FnOnce() -> Result<Value, Refusal>) -> Result<Value, Refusal> {
        let documents = || self.documents.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = documents().values.get(&key) {
            return Ok(value.clone());
        }
        let value = decode()?;
        let mut documents = documents();
        if documents.size > MAX_SIZE {
            *documents = Documents::default();
        }
        documents.size += value.size() + (key.1.len() / 64) as u32;
        documents.values.insert(key, value.clone());
        Ok(value)
    }
}

impl LastCalls {
    /// Whether a known list has a string, if this place has searched that list before.
    fn search(&mut self, site: Span, haystack: &Value, needle: &Value) -> Option<bool> {
        let (needle, elements) = (needle.as_str()?, haystack.elements().filter(|_| haystack.is_known())?);
        let Some(last) = self.haystacks.get_mut(&site).filter(|last| last.value.is_identical(haystack)) else {
            self.haystacks.insert(site, Haystack { value: haystack.clone(), texts: None });
            return None;
        };
        let texts = || elements.iter().filter_map(Value::as_str).map(Name::from).collect();
        Some(last.texts.get_or_insert_with(texts).contains(needle))
    }
}

impl Machine<'_> {
    /// Calls a built-in function, unless the same place has just had the same call.
    pub fn call_function(&mut self, site: Span, name: &str, args: &[Value]) -> Result<Value, Refusal> {
        let size = args.iter().fold(0, |size: u32, arg| size.saturating_add(arg.size()));
        if let ("contains", [haystack, needle], WORTH_RECALLING..) = (name, args, size)
            && let Some(is_there) = self.last_calls.search(site, haystack, needle)
        {
            return Ok(Value::bool(is_there));
        }
        if size < WORTH_RECALLING {
            // `range` and `setproduct` make much of little.
            let result = self.call_anew(name, args)?;
            self.work.steps += (result.members().count() / MEMBERS_IN_A_STEP) as u64;
            return Ok(result);
        }
        if !functions::is_worth_recalling(name) {
            return self.call_anew(name, args);
        }
        if let Some(last) = self.last_calls.results.get(&site)
            && last.function == name
            && last.args.len() == args.len()
            && last.args.iter().zip(args).all(|(old, new)| old.is_identical(new))
        {
            return Ok(last.result.clone());
        }
        let result = self.call_anew(name, args)?;
        self.last_calls
            .results
            .insert(site, LastCall { function: name.into(), args: args.to_vec(), result: result.clone() });
        Ok(result)
    }

    fn call_anew(&mut self, name: &str, args: &[Value]) -> Result<Value, Refusal> {
        match (self.home, name, args) {
            (Some(home), "yamldecode" | "jsondecode" | "csvdecode", [text]) if let Some(text) = text.to_text() => {
                home.evaluator.decoded.get_or((name.into(), text), || functions::call(name, args, self))
            }
            _ => functions::call(name, args, self),
        }
    }
}
