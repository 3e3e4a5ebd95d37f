//! Compares what the engine says of the old code and of the new.

use rustc_hash::FxHashMap;

use super::Depth;
use super::answer::{Action, Answer, Diagnostic, Kind, Planned};
use super::values::{self, Schemas};

pub struct Difference {
    pub weight: Weight,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It stops any change.
    Grave,
    /// It stops a change that claims to keep the plan.
    Light,
}

/// Why the root as it stands cannot be verified.
pub fn unready(old: &Answer) -> Option<String> {
    let asks_for_init =
        |error: &&Diagnostic| ["terraform init", "tofu init"].iter().any(|advice| error.to_string().contains(advice));
    let error = old.errors.iter().find(asks_for_init)?;
    Some(format!("the root is not initialised ({}); run `terraform init` or `tofu init` there first", error.summary))
}

pub fn differences(depth: Depth, schemas: Schemas, old: &Answer, new: &Answer) -> Vec<Difference> {
    let grave = |text: String| Difference { weight: Weight::Grave, text };
    // Lines move and details quote the code, so neither tells whether two errors are the same.
    let file = |error: &Diagnostic| error.place.as_ref().map(|place| place.file.clone());
    let mut errors: Vec<_> = new.errors.iter().collect();
    pair_off(&mut old.errors.iter().collect(), &mut errors, |a, b| a.summary == b.summary && file(a) == file(b));
    if !errors.is_empty() {
        return errors.iter().map(|error| grave(format!("the engine reports a new error: {error}"))).collect();
    }
    if let (Depth::Plan, Some(error)) = (depth, new.errors.first()) {
        return vec![grave(format!("the plan fails before and after them, so it shows nothing: {error}"))];
    }
    let old_plan = if old.errors.is_empty() { "the old one does not" } else { "the old one fails" };
    let pairs = pairs(schemas, &old.plan, &new.plan).into_iter();
    pairs.filter_map(|pair| pair.difference(schemas, old_plan)).collect()
}

/// One object or output, as each plan has it.
struct Pair<'a> {
    old: Option<&'a Planned>,
    new: Option<&'a Planned>,
}

fn pairs<'a>(schemas: Schemas, old: &'a [Planned], new: &'a [Planned]) -> Vec<Pair<'a>> {
    // A `moved` block may free an address for an object that is yet to be created.
    let key = |planned: &'a Planned| (planned.stored_at.as_str(), planned.action == Action::Create);
    let mut waiting: FxHashMap<_, &Planned> = old.iter().map(|planned| (key(planned), planned)).collect();
    let mut pairs: Vec<Pair<'a>> =
        new.iter().map(|planned| Pair { old: waiting.remove(&key(planned)), new: Some(planned) }).collect();
    let mut old_left: Vec<&Planned> = old.iter().filter(|planned| waiting.contains_key(&key(planned))).collect();

    // A renamed output is dropped under one name, and made under another with the same value.
    let is_dropped_output = |pair: &mut Pair<'a>| {
        pair.old.is_some() && pair.new.is_some_and(|new| new.kind == Kind::Output && new.action == Action::Destroy)
    };
    old_left.extend(pairs.extract_if(.., is_dropped_output).filter_map(|pair| pair.old));
    let is_unpaired = |pair: &mut Pair<'a>| pair.old.is_none();
    let mut new_left: Vec<&Planned> = pairs.extract_if(.., is_unpaired).filter_map(|pair| pair.new).collect();

    // What is yet to be created has no state to move, and is simply planned under its new address.
    let may_be_one = |old: &Planned, new: &Planned| {
        old.kind == new.kind
            && new.action == Action::Create
            && (old.action == Action::Create || old.kind == Kind::Output)
    };
    pair_off(&mut old_left, &mut new_left, |old, new| {
        may_be_one(old, new) && values::differing(schemas, old, new).is_empty()
    });
    pairs.extend(
        pair_off(&mut old_left, &mut new_left, |old, new| may_be_one(old, new) && old.kind != Kind::Output)
            .into_iter()
            .map(|[old, new]| Pair { old: Some(old), new: Some(new) }),
    );
    pairs.extend(new_left.into_iter().map(|new| Pair { old: None, new: Some(new) }));
    pairs.extend(old_left.into_iter().map(|old| Pair { old: Some(old), new: None }));
    pairs
}

impl Pair<'_> {
    fn difference(&self, schemas: Schemas, old_plan: &str) -> Option<Difference> {
        let light = |text: String| Some(Difference { weight: Weight::Light, text });
        let new = match (self.old, self.new) {
            (_, Some(new)) => new,
            (Some(old), None) if old.action != Action::Destroy => {
                return light(format!("the new plan lacks {}, which the old one has", old.address));
            }
            _ => return None,
        };
        let is_light = new.kind == Kind::Output || matches!(new.action, Action::Update | Action::Keep);
        let Some(old) = self.old.filter(|old| old.action == new.action) else {
            return match (new.action, self.old) {
                // A new provider may end a change that the old one planned for ever.
                (Action::Keep, Some(old)) if schemas == Schemas::Same => {
                    light(format!("the old plan would {} {}, and the new one does not", old.action, old.address))
                }
                (Action::Keep, _) => None,
                (action, _) => {
                    let is_listed = action == Action::Update && new.kind != Kind::Output;
                    let names = if is_listed { listed(&values::changed(new)) } else { String::new() };
                    let text = format!("the new plan would {action} {}{names}, and {old_plan}", new.address);
                    Some(Difference { weight: if is_light { Weight::Light } else { Weight::Grave }, text })
                }
            };
        };
        if matches!(new.action, Action::Keep | Action::Destroy | Action::Forget) {
            return None;
        }
        let names = values::differing(schemas, old, new);
        if names.is_empty() {
            return None;
        }
        // The old replacement may come from inputs that are not the deployed ones, and hide one that is real.
        let weight = if new.action == Action::Replace { Weight::Grave } else { Weight::Light };
        let text = format!("both plans would {} {}, but with other values{}", new.action, new.address, listed(&names));
        Some(Difference { weight, text })
    }
}

/// Takes out of both lists each pair that matches.
fn pair_off<'a, T>(old: &mut Vec<&'a T>, new: &mut Vec<&'a T>, matches: impl Fn(&T, &T) -> bool) -> Vec<[&'a T; 2]> {
    let mut pairs = Vec::new();
    new.retain(|one| {
        let at = old.iter().position(|other| matches(other, one));
        pairs.extend(at.map(|at| [old.remove(at), *one]));
        at.is_none()
    });
    pairs
}

fn listed(names: &[&str]) -> String {
    let names = names.join(", ");
    if names.is_empty() { names } else { format!(" ({names})") }
}
