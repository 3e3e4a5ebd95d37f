//! Each instance of a module that has state to move, with the list that it is planned with.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::positional::{Form, Positional};
use super::state::State;
use super::{Declined, KeyOptions, recorded};
use crate::edit::CallInstance;
use crate::eval::{Marked, Marks, Outcome};
use crate::project::{Environment, Exposure, Inputs, ModuleId, Project};
use crate::refactor::sources::sources;
use crate::semantic::Model;
use crate::terraform::Symbol;
use crate::value::Value;

#[derive(Clone)]
pub struct Witness<'a> {
    pub list: Value,
    /// Where some block has an instance.
    pub positions: Vec<usize>,
    pub source: Source<'a>,
    /// The calls that lead from the root to the instance.
    pub calls: Vec<Step>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The list is the same for every input.
    Code,
    /// With its position.
    Environment(usize, &'a Environment),
    State(ModuleId, &'a State),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub caller: ModuleId,
    pub call: CallInstance,
}

/// What the code and the states show.
#[derive(Default)]
pub struct Seen<'a> {
    pub witnesses: Vec<Witness<'a>>,
    /// The lists that evaluation finds, also where a state knows better. The guard sees no others.
    pub evaluated: Vec<Witness<'a>>,
}

/// What a list is in one evaluation of the module.
#[derive(Clone)]
enum Shown {
    NoInstances,
    List { list: Value, positions: Vec<usize>, is_assumed: bool },
    Unknown,
}

impl Source<'_> {
    pub fn is_hypothetical(self) -> bool {
        matches!(self, Self::Environment(_, environment) if environment.inputs == Inputs::Hypothetical)
    }

    /// " with prod.tfvars", or the like.
    pub fn place(self, project: &Project) -> String {
        match self {
            Self::State(_, state) => format!(" in {}", state.path.display()),
            Self::Environment(_, environment) if !environment.name.is_empty() => format!(" with {}", environment.name),
            _ if self.is_hypothetical() => " without a var file".into(),
            Self::Environment(_, environment) if project.environments().len() > 1 => {
                format!(" from {}", project.folder(environment.root).path.display())
            }
            _ => String::new(),
        }
    }
}

/// What the open context knows holds for every input, seen or not.
pub fn of_any_input<'a>(model: &Model<'_>, module: ModuleId, family: &[Positional<'_>]) -> Option<Witness<'a>> {
    match shown(model, &model.evaluation.open[module.index()], family) {
        Shown::List { list, positions, .. } => {
            Some(Witness { list, positions, source: Source::Code, calls: Vec::new() })
        }
        Shown::NoInstances | Shown::Unknown => None,
    }
}

pub fn all<'a, 'p: 'a>(
    model: &Model<'p>,
    module: ModuleId,
    family: &[Positional<'_>],
    options: &'a KeyOptions,
) -> Result<Seen<'a>, Declined> {
    let project = model.project;
    if let Some(why) = unseen_inputs(project, module, &mut FxHashSet::default()) {
        return Err(why);
    }
    if let Some(why) = unattached_values(project, module, family) {
        return Err(why);
    }
    let is_above = project.above([module]);
    let mut search = Search { model, module, family, is_above, cache: FxHashMap::default(), seen: Seen::default() };
    // By root: why each of its environments does not show the list.
    let mut gaps: IndexMap<ModuleId, Vec<Declined>> = IndexMap::new();
    for (index, (environment, run)) in project.environments().iter().zip(&model.evaluation.runs).enumerate() {
        let source = Source::Environment(index, environment);
        // A root may be planned without any of its var files, if they leave nothing required unset.
        if !search.is_above[environment.root.index()]
            || environment.is_test()
            || (source.is_hypothetical() && lacks_required(project, environment))
        {
            continue;
        }
        if let Some(gap) = search.within(&run.root, source, &mut Vec::new()) {
            gaps.entry(environment.root).or_default().push(gap);
        }
    }
    let mut seen = search.seen;
    for (root, mut reasons) in gaps {
        let states: Vec<_> =
            options.states.iter().filter(|state| state.root == project.folder(root).real_path).collect();
        if states.len() < reasons.len() {
            let hint = match reasons.len() {
                1 => "`--state` can supply the keys".to_owned(),
                several => format!("`--state` can supply the keys, given once for each of {several} environments"),
            };
            return Err(format!("{}; {hint}", reasons.swap_remove(0)));
        }
        for state in states {
            seen.witnesses.extend(recorded::witnesses(model, module, family, root, state)?);
        }
    }
    Ok(seen)
}

struct Search<'s, 'p, 'a> {
    model: &'s Model<'p>,
    module: ModuleId,
    family: &'s [Positional<'s>],
    is_above: Vec<bool>,
    /// Instances with the same inputs share one outcome.
    cache: FxHashMap<*const Outcome, Shown>,
    seen: Seen<'a>,
}

impl<'a> Search<'_, '_, 'a> {
    /// Adds the witnesses in and below one instance. Says why, if some are missing.
    fn within(&mut self, outcome: &Arc<Outcome>, source: Source<'a>, calls: &mut Vec<Step>) -> Option<Declined> {
        let (project, caller) = (self.model.project, outcome.request.module);
        if caller == self.module {
            return self.add(outcome, source, calls);
        }
        let mut gap = None;
        for child in &outcome.children {
            if !self.is_above[child.outcome.request.module.index()] {
                continue;
            }
            if child.outcome.request.concrete.is_some() {
                calls.push(Step { caller, call: CallInstance { name: child.call.into(), key: child.key.clone() } });
                gap = gap.or(self.within(&child.outcome, source, calls));
                calls.pop();
            } else if !source.is_hypothetical() {
                gap = Some(format!("the instances of a call in {} are unknown", project.folder(caller).path.display()));
            }
        }
        gap
    }

    fn add(&mut self, outcome: &Arc<Outcome>, source: Source<'a>, calls: &[Step]) -> Option<Declined> {
        let shown = self.cache.entry(Arc::as_ptr(outcome)).or_insert_with(|| shown(self.model, outcome, self.family));
        match shown.clone() {
            Shown::NoInstances => None,
            Shown::Unknown if source.is_hypothetical() => None,
            Shown::Unknown => Some(format!("the list is unknown{}", source.place(self.model.project))),
            Shown::List { list, positions, is_assumed } => {
                let witness = Witness { list, positions, source, calls: calls.to_vec() };
                self.seen.evaluated.push(witness.clone());
                if is_assumed && !source.is_hypothetical() {
                    return Some(
                        "the list rests on a default, and the real plan takes inputs that tfmod cannot see".into(),
                    );
                }
                if !witness.positions.is_empty() {
                    self.seen.witnesses.push(witness);
                }
                None
            }
        }
    }
}

fn shown(model: &Model<'_>, outcome: &Outcome, family: &[Positional<'_>]) -> Shown {
    let ask = |expr| model.evaluation.ask(outcome, expr).0;
    let is_hypothetical = outcome.request.concrete.as_ref().is_some_and(|concrete| concrete.marks.has(Marks::ASSUMED));
    let is_sure = |answer: &Marked| is_hypothetical || !answer.marks.has(Marks::ASSUMED);
    let positions_of = |member: &Positional<'_>| -> Option<Vec<usize>> {
        let answer = Some(model.evaluation.ask(outcome, &member.argument.value).0).filter(is_sure)?;
        match member.form {
            Form::Count(_) => Some((0..answer.value.as_number()? as usize).collect()),
            Form::Loop { .. } => answer.value.entries()?.iter().map(|(key, _)| key.parse().ok()).collect(),
        }
    };
    let positions = family.iter().map(positions_of).collect::<Option<Vec<_>>>().map(|each| each.concat());
    let list = ask(family[0].list);
    match list.value.elements() {
        _ if positions.as_ref().is_some_and(Vec::is_empty) && !is_hypothetical => Shown::NoInstances,
        Some(elements) => {
            let positions = positions.unwrap_or_else(|| (0..elements.len()).collect());
            Shown::List { is_assumed: is_hypothetical || list.marks.has(Marks::ASSUMED), list: list.value, positions }
        }
        None => Shown::Unknown,
    }
}

/// Why some plan gives the module inputs that neither an environment nor a state shows.
fn unseen_inputs(project: &Project, module: ModuleId, seen: &mut FxHashSet<ModuleId>) -> Option<Declined> {
    let folder = project.folder(module);
    let mut var_files = folder.var_files.iter().map(|member| project.document(member.file));
    if let Some(unparsed) = var_files.find(|document| document.error.is_some()) {
        return Some(format!("{} does not parse, and may give another list", unparsed.source.path.display()));
    }
    if let Some(unit) = &folder.hidden_unit {
        return Some(format!("{} may run the module too, with another list", unit.file.display()));
    }
    if project.exposure(module) == Exposure::Published {
        return Some(format!(
            "{} has callers out of sight, for which its examples and tests do not stand",
            folder.path.display()
        ));
    }
    if project.calling_modules(module).is_empty() && !folder.is_selected && folder.units.is_empty() {
        return Some(format!("{} calls the module, and lies outside the given paths", folder.path.display()));
    }
    let mut callers = project.calling_modules(module).iter();
    callers.find_map(|&caller| if seen.insert(caller) { unseen_inputs(project, caller, seen) } else { None })
}

/// Why something that no environment takes in may give another list.
fn unattached_values(project: &Project, module: ModuleId, family: &[Positional<'_>]) -> Option<Declined> {
    for (home, symbol) in sources(project, module, family[0].list) {
        if let Some(unit) = project.units_of(home).find(|unit| unit.facts.may_override(&symbol)) {
            return Some(format!("the Terragrunt unit in {} adds a file that may set {symbol}", unit.path.display()));
        }
        if let Symbol::Variable(name) = &symbol
            && let Some(setting) = project.unevaluated_setting(home, name)
        {
            let path = project.document(setting.file).source.path.display();
            return Some(format!("{path} belongs to no known environment, and sets {symbol}"));
        }
    }
    None
}

fn lacks_required(project: &Project, environment: &Environment) -> bool {
    let is_set =
        |name: &str| environment.var_files.iter().any(|file| project.document(*file).body.attribute(name).is_some());
    project
        .module(environment.root)
        .variables()
        .any(|(name, block)| block.body.value("default").is_none() && !is_set(name))
}
