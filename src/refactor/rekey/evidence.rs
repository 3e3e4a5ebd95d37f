//! Which key the instance at each position gets, from every list that a block is known to be planned with.

use rustc_hash::FxHashSet;

use super::placement::{Keyed, KeysByPosition, Placement};
use super::positional::{Form, Positional, as_lookup};
use super::witness::{self, Seen, Source, Witness};
use super::{Declined, KeyOptions};
use crate::eval::{Context, Marked, Marks};
use crate::project::Module;
use crate::refactor::sources::sources;
use crate::repair::keys::Key;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::Expr;
use crate::terraform::Symbol;
use crate::value::{Name, Shape, Truth, Type, Value};

pub struct Evidence<'a> {
    pub keys: Keys,
    pub placement: Placement<'a>,
    /// Where states had to stand in for the code: the keys that evaluation would give instead.
    pub evaluated: Option<Vec<Keyed<'a>>>,
}

pub struct Keys {
    /// `None` where each element is its own key.
    pub key: Option<Key>,
    /// Only the positions that have the same key in every list.
    pub by_position: KeysByPosition,
    pub last_position: usize,
    /// Whether every key is a string before it is converted.
    pub are_text: bool,
    /// Whether the elements have one type, so that a conditional passes them on unchanged.
    pub is_uniform: bool,
    /// Whether no input can change the keys.
    pub is_constant: bool,
}

/// Whether what the block repeats over is a list, rather than a map, set or string.
pub fn is_over_list(model: &Model<'_>, module: &Module, block: &Positional<'_>) -> bool {
    let contexts = model.evaluation.contexts(module.id).iter();
    let mut shapes = contexts.map(|context| ask(model, context, block.list).value.shape());
    // The positions are all that the elements of a `range` have to them.
    block.list.args_of("range").is_none()
        && shapes
            .find(|shape| *shape != Shape::Unknown)
            .map_or_else(|| is_indexed(model, block), |shape| shape == Shape::Sequence)
}

fn is_indexed(model: &Model<'_>, block: &Positional<'_>) -> bool {
    let reads_element = |(list, at): (&Expr, &Expr)| at.bare().is_count_index() && model.same_code(list, block.list);
    block.block.body.any(|expr| as_lookup(expr).is_some_and(reads_element))
}

pub fn gather<'a, 'p: 'a>(
    model: &Model<'p>,
    module: &Module,
    family: &[Positional<'_>],
    options: &'a KeyOptions,
) -> Result<Evidence<'a>, Declined> {
    let contexts = model.evaluation.contexts(module.id);
    let is_secret = |context| family.iter().any(|member| is_secret(model, context, member));
    if contexts.iter().any(is_secret) {
        return Err("the keys would be sensitive, and an address shows its key".into());
    }
    if let Some(symbol) = family.iter().find_map(|member| unvouched_gate(model, module, member)) {
        return Err(format!("its condition reads {symbol}, which may be sensitive, and `for_each` refuses that"));
    }
    if is_known_after_apply(model, module, family[0].list, &mut FxHashSet::default()) {
        return Err("the key of a new element would be unknown until it is applied".into());
    }
    let weigh = |seen: Seen<'a>| weigh(model, module, family, options, seen);
    let mut evidence = witness::all(model, module.id, family, options).and_then(weigh).or_else(|why| {
        let witnesses = witness::of_any_input(model, module.id, family).into_iter().collect();
        weigh(Seen { witnesses, evaluated: Vec::new() }).map_err(|_| why)
    })?;
    let (keys, fixed) = (&mut evidence.keys, ask(model, &contexts[0], family[0].list).value);
    keys.is_constant = !keys.by_position.is_empty()
        && keys.by_position.iter().all(|(at, text)| {
            let element = fixed.elements().and_then(|elements| elements.get(*at));
            element.and_then(|element| text_of(keys.key.as_ref(), element)).as_ref() == Some(text)
        });
    Ok(evidence)
}

fn ask(model: &Model<'_>, context: &Context, expr: &Expr) -> Marked {
    model.evaluation.ask(&context.outcome, expr).0
}

fn is_secret(model: &Model<'_>, context: &Context, member: &Positional<'_>) -> bool {
    let conditions = member.gates().iter().map(|gate| gate.condition);
    conditions.chain([member.list]).any(|expr| ask(model, context, expr).marks.has(Marks::SECRET))
}

/// `count` takes a sensitive condition. Only a schema tells that a provider does not mark what the condition reads.
fn unvouched_gate(model: &Model<'_>, module: &Module, member: &Positional<'_>) -> Option<Symbol> {
    let Form::Count(gates) = &member.form else { return None };
    let mut read = gates.iter().flat_map(|gate| sources(model.project, module.id, gate.condition));
    let unvouched = read.find(|(home, symbol)| {
        let home = model.project.module(*home);
        symbol.has_instances() && home.block(symbol).and_then(|block| home.schema_of(block)).is_none()
    });
    unvouched.map(|(_, symbol)| symbol)
}

/// The evaluator reads the `output` of a `terraform_data` as its `input`, which a plan cannot.
fn is_known_after_apply(model: &Model<'_>, module: &Module, expr: &Expr, seen: &mut FxHashSet<Name>) -> bool {
    let is_resource =
        |base| model.trace(base).places.iter().any(|place| matches!(place.symbol, Symbol::Resource { .. }));
    let mut found = false;
    expr.walk(&mut |part| {
        found |= match Symbol::named_by(part) {
            Some(Symbol::Local(name)) => {
                seen.insert(name.into())
                    && module.local(&name).is_some_and(|local| is_known_after_apply(model, module, &local.value, seen))
            }
            _ => part.as_member().is_some_and(|member| member.name == "output" && is_resource(member.base)),
        };
    });
    found
}

fn weigh<'a>(
    model: &Model<'_>,
    module: &Module,
    family: &[Positional<'_>],
    options: &KeyOptions,
    Seen { witnesses, evaluated }: Seen<'a>,
) -> Result<Evidence<'a>, Declined> {
    if witnesses.iter().all(|witness| witness.source.is_hypothetical() || witness.positions.is_empty()) {
        return Err("no known input gives it an instance, so there is nothing to write `moved` blocks from".into());
    }
    let key = match &options.key {
        Some(key) => Some(key.clone()),
        None => choose_key(&witnesses)?,
    };
    let keyed = |witness: &Witness<'a>| {
        let text = |at: usize| Some((at, text_of(key.as_ref(), witness.list.elements()?.get(at)?)?));
        let keys = witness.positions.iter().map(|at| text(*at)).collect::<Option<_>>()?;
        Some(Keyed { keys, source: witness.source, calls: witness.calls.clone() })
    };
    let all: Vec<Keyed<'a>> = witnesses.iter().map(keyed).collect::<Option<_>>().ok_or("a key is unknown")?;
    if all.iter().any(|one| one.keys.values().collect::<FxHashSet<_>>().len() < one.keys.len()) {
        return Err("two elements of one list have the same key".into());
    }
    let mut by_position: KeysByPosition = all.iter().flat_map(|one| one.keys.clone()).collect();
    let last_position = by_position.keys().copied().last().unwrap_or(0);
    // One move would then start where another ends, and the engine would follow both.
    let is_old_key = |text: &Name| text.parse().is_ok_and(|at: usize| by_position.contains_key(&at));
    if matches!(family[0].form, Form::Loop { .. }) && all.iter().any(|one| one.keys.values().any(is_old_key)) {
        return Err("a new key is also one of the old indexes".into());
    }
    by_position.retain(|at, text| all.iter().all(|one| one.keys.get(at).is_none_or(|own| own == text)));

    let lists: Vec<&[Value]> = witnesses.iter().filter_map(|witness| witness.list.elements()).collect();
    let has_states = witnesses.iter().any(|witness| matches!(witness.source, Source::State(..)));
    let (are_text, is_uniform) = if has_states {
        // A state shows every key as text, and only some attributes of each element.
        let ty = ask(model, &model.evaluation.contexts(module.id)[0], family[0].list).value.ty();
        let is_text = match key.as_ref().map(|key| &key.attributes[..]) {
            None => ty.element() == Type::String,
            Some([only]) => ty.element().field(only).is_some_and(|field| field.ty == Type::String),
            Some(_) => true,
        };
        (is_text, matches!(ty, Type::List(_)))
    } else {
        let is_uniform = |list: &&[Value]| list.windows(2).all(|pair| pair[0].ty().same(&pair[1].ty()) == Truth::Yes);
        (lists.iter().copied().flatten().all(|element| is_text(key.as_ref(), element)), lists.iter().all(is_uniform))
    };
    Ok(Evidence {
        placement: Placement::new(model.project, all, options.scripts.is_some())?,
        evaluated: if has_states { Some(evaluated.iter().filter_map(keyed).collect()) } else { None },
        keys: Keys { key, by_position, last_position, are_text, is_uniform, is_constant: false },
    })
}

fn choose_key(witnesses: &[Witness<'_>]) -> Result<Option<Key>, Declined> {
    let lists: Vec<&Value> = witnesses.iter().map(|witness| &witness.list).collect();
    if lists.iter().flat_map(|list| list.members()).any(|element| element.shape() == Shape::Mapping) {
        let key = Key::choose(&lists, &Type::Unknown).ok_or("no known attributes tell the elements apart")?;
        return Ok(Some(key));
    }
    for witness in witnesses.iter().filter(|witness| !matches!(witness.source, Source::State(..))) {
        let mut seen = FxHashSet::default();
        for element in witness.list.members() {
            let text = element.to_text().ok_or("an element is unknown, or is nothing that a key can be made of")?;
            if let Some(repeated) = seen.replace(text) {
                return Err(format!("the list holds {} more than once, and keys must differ", quote(&repeated)));
            }
        }
    }
    Ok(None)
}

fn text_of(key: Option<&Key>, element: &Value) -> Option<Name> {
    key.map_or_else(|| element.to_text(), |key| key.text_of(element))
}

fn is_text(key: Option<&Key>, element: &Value) -> bool {
    match key.map(|key| &key.attributes[..]) {
        None => element.as_str().is_some(),
        Some([only]) => element.get(only).and_then(Value::as_str).is_some(),
        Some(_) => true,
    }
}
