//! Inputs that are made from a module's declarations: each switch both ways, each optional attribute omitted and
//! given, collections empty and of two, and the strings that the code compares with.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::made_up::{Filling, Omission, Open, Twist, has_optional};
use super::symbolic::as_input;
use super::{Evaluation, Marks, Reads, Scenario};
use crate::syntax::Atom;
use crate::value::Value;

/// For each piece of code in question.
const MAX_TWISTS: usize = 96;
/// Of all the strings that those pieces compare with.
const MAX_TEXTS: usize = 12;
const MAX_WITNESSES: usize = 4;

#[derive(Clone)]
pub struct Probe<'a> {
    base: Arc<Scenario>,
    /// How it departs from that. No piece of the code in question reads more than one of these variables.
    twists: Vec<(&'a Open<'a>, Twist)>,
    /// For a base that leaves things out: the same with no text or number made up.
    outline: Option<Arc<Scenario>>,
}

impl Probe<'_> {
    fn whole(mut scenario: Scenario) -> Self {
        // Done here, every run shares the very same values, and so sees at a glance that they are as in the last.
        for (name, value) in &mut scenario.values {
            *value = as_input(name, value.clone());
        }
        Self { base: Arc::new(scenario), twists: Vec::new(), outline: None }
    }

    pub fn scenario(&self) -> Scenario {
        let mut scenario = Scenario::clone(&self.base);
        for (open, twist) in &self.twists {
            scenario.values.insert(*open.name, as_input(open.name, open.twisted(twist)));
        }
        scenario
    }

    pub fn is_twisted(&self) -> bool {
        !self.twists.is_empty()
    }

    /// `base` with nothing known but what the probe is about. What refuses this refuses every input that it stands for.
    pub fn essence(&self, base: &Scenario) -> Option<Scenario> {
        if !self.is_twisted() {
            return self.outline.as_deref().cloned();
        }
        let mut scenario = base.clone();
        let values = self.twists.iter().map(|(open, twist)| (*open.name, open.with_nothing_but(twist)));
        scenario.values.extend(values);
        Some(scenario)
    }

    /// What is left to try if this one is refused, which may be for one of several twists.
    pub fn halves(&self) -> Vec<Self> {
        if self.twists.len() < 2 {
            return Vec::new();
        }
        let halves = self.twists.chunks(self.twists.len().div_ceil(2));
        halves.map(|twists| Self { base: self.base.clone(), twists: twists.to_vec(), outline: None }).collect()
    }
}

/// `base` with values for the open variables that some pieces of code read: whole sets, then one change at a time.
pub fn probes<'a>(base: &Scenario, open: &'a [Open<'a>], pieces: &[Reads]) -> Vec<Probe<'a>> {
    let mut reads = Reads::default();
    pieces.iter().for_each(|piece| reads.add(piece));
    reads.texts = pieces.iter().flat_map(|piece| &piece.texts).unique().take(MAX_TEXTS).cloned().collect();
    let open: Vec<&Open<'_>> = open.iter().filter(|variable| reads.variables.contains(variable.name)).collect();
    let guesses_workspace = reads.reads_workspace && base.workspace.is_none();
    let filled = |filling: Filling<'_>| {
        let mut scenario = Scenario { is_made_up: filling.has_content, ..base.clone() };
        scenario.values.extend(open.iter().map(|variable| (*variable.name, variable.filled(filling))));
        if guesses_workspace {
            scenario.workspace = Some(filling.compared.map_or_else(|| "default".into(), |(text, _)| text.clone()));
        }
        scenario
    };
    let full = Probe::whole(filled(Filling::FULL));
    let mut bare = filled(Filling::BARE);
    for variable in open.iter().filter(|variable| variable.default.is_some()) {
        bare.values.remove(variable.name);
    }
    let mut all = vec![full.clone(), Probe::whole(bare)];
    let with_text = |text| Filling { compared: Some((text, &reads)), ..Filling::FULL };
    if guesses_workspace {
        all.extend(reads.texts.iter().map(|text| Probe::whole(filled(with_text(text)))));
    }
    all.extend(twists(&open, pieces).into_iter().map(|twists| Probe { twists, ..full.clone() }));
    // Most repairs are about what is left out, and that may show only with a switch off or with a certain text.
    if open.iter().any(|variable| has_optional(&variable.ty)) {
        let mut tried = FxHashSet::default();
        let settings = [Filling::FULL, Filling { switches: false, ..Filling::FULL }];
        for setting in settings.into_iter().chain(reads.texts.iter().map(with_text)) {
            for omission in [Omission::Innermost, Omission::All] {
                let scenario = filled(Filling { omission, ..setting });
                // Few variables have switches, compared strings and optional attributes within one another.
                let digests: Vec<_> = open.iter().map(|it| scenario.values.get(it.name).map(Value::digest)).collect();
                if tried.insert((scenario.workspace.clone(), digests)) {
                    let outline = Some(Arc::new(filled(Filling { omission, has_content: false, ..setting })));
                    all.push(Probe { outline, ..Probe::whole(scenario) });
                }
            }
        }
    }
    all
}

/// The twists for all the pieces, in sets that can be tried at once because no piece meets two.
fn twists<'a>(open: &[&'a Open<'a>], pieces: &[Reads]) -> Vec<Vec<(&'a Open<'a>, Twist)>> {
    let positions: FxHashMap<&Atom, usize> = open.iter().map(|variable| variable.name).zip(0..).collect();
    let mut readers = vec![Vec::new(); open.len()];
    let mut distinct = IndexMap::<_, _, FxBuildHasher>::default();
    for (piece, reads) in pieces.iter().enumerate() {
        let mut own = Vec::new();
        for variable in reads.variables.iter().filter_map(|name| positions.get(name).copied()).sorted() {
            readers[variable].push(piece);
            own.extend(open[variable].twists(reads).into_iter().map(|twist| (variable, twist)));
        }
        // Where there are too many, those at the top of each variable decide most.
        own.sort_by_key(|(_, twist)| twist.path.len());
        for (variable, twist) in own.into_iter().take(MAX_TWISTS) {
            let key = (variable, twist.path.clone(), twist.nesting, twist.value.digest());
            distinct.entry(key).or_insert((variable, twist));
        }
    }
    let (mut sets, mut next_set): (Vec<Vec<_>>, _) = (Vec::new(), vec![0; pieces.len()]);
    for (variable, twist) in distinct.into_values().sorted_by_key(|(_, twist)| twist.path.len()) {
        let set = readers[variable].iter().map(|piece| next_set[*piece]).max().unwrap_or(0);
        readers[variable].iter().for_each(|piece| next_set[*piece] = set + 1);
        if set == sets.len() {
            sets.push(Vec::new());
        }
        sets[set].push((open[variable], twist));
    }
    sets
}

/// The inputs in sight with which the root of `base` fails, each in another set of declarations.
pub fn witnesses<'a>(base: &Scenario, evaluation: &Evaluation) -> Vec<Probe<'a>> {
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    for context in evaluation.contexts(base.root) {
        let Some(concrete) = &context.outcome.request.concrete else { continue };
        let failing: Vec<usize> =
            context.outcome.item_marks.iter().positions(|marks| marks.has(Marks::FAILED)).collect();
        if !failing.is_empty() && seen.insert(failing) && all.len() < MAX_WITNESSES {
            let values = concrete.arguments.iter().map(|it| (it.name, it.given.value.clone())).collect();
            let workspace = concrete.workspace.clone();
            all.push(Probe::whole(Scenario { values, workspace, is_made_up: true, ..base.clone() }));
        }
    }
    all
}
