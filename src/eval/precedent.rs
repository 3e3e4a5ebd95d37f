//! Takes a declaration over from the module's last evaluation, where all that it read then is the same now.
//!
//! Two environments, or two instances of a call, mostly differ in a few variables. Which evaluation came last depends on
//! the threads, so taking over must give exactly what evaluating would.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Work;
use super::evaluator::Evaluator;
use super::fault::Fault;
use super::gate::Doom;
use super::machine::{CurrentModule, Machine, Progress};
use super::marks::{Marked, Marks};
use super::members::Members;
use super::outcome::{Argument, Child, Concrete, Instance, Request};
use super::part::Parts;
use super::version::{Stamp, Versions};
use crate::project::ModuleId;
use crate::terraform::Symbol;

/// One declaration, evaluated.
pub struct Step {
    pub result: Marked,
    pub basis: Basis,
    /// Without that of the declarations which it reads.
    pub work: Work,
    pub effects: Option<Box<Effects>>,
    pub parts: Option<Box<Parts>>,
}

/// All that a declaration's evaluation has looked at, besides its own text.
#[derive(Default)]
pub struct Basis {
    /// In the order in which they were first read.
    pub reads: SmallVec<[Read; 4]>,
    /// Whether it took the root's directory or the workspace into account.
    pub has_place: bool,
    /// Whether it saw something half done, which no later evaluation can vouch for.
    pub is_fleeting: bool,
    /// The module that it calls, or whose outputs' types it took while that call was being evaluated.
    pub callees: SmallVec<[ModuleId; 4]>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub item: u32,
    pub members: Members,
    /// Whether that declaration was itself waiting for this one.
    pub was_busy: bool,
}

/// What a declaration leaves in the outcome.
pub struct Effects {
    pub faults: Box<[Fault]>,
    pub doomed: Box<[Doom]>,
    pub instances: Option<Arc<[Instance]>>,
    pub children: Box<[Child]>,
}

/// A module's evaluation, declaration by declaration.
pub struct Precedent {
    pub request: Request,
    pub outputs: Marked,
    pub steps: Box<[Arc<Step>]>,
    pub versions: Versions,
    /// Those of the [focus](super::symbolic::Focus), if it is symbolic.
    pub modules_in_focus: Option<Arc<[bool]>>,
}

/// A smaller module is quick to evaluate from any precedent.
const LARGE_MODULE: usize = 100;
/// For each declaration. This bounds the memory of a precedent that is kept.
const MAX_NOVELTY: u64 = 4;

impl Precedent {
    pub fn serves(&self, request: &Request, versions: &Versions) -> bool {
        Setting::of(&self.request, &self.versions) == Setting::of(request, versions)
    }

    /// Whether to keep it with its outcome, for when an edit below the module makes that out of date.
    pub fn is_worth_keeping(&self, novelty: u64) -> bool {
        self.steps.len() >= LARGE_MODULE && novelty <= MAX_NOVELTY * self.steps.len() as u64
    }

    /// Whether a module that it has looked into is still evaluated as it was then.
    fn holds_for(&self, callee: ModuleId, now: &Evaluator<'_>) -> bool {
        let is_focused_alike = match (&self.modules_in_focus, now.focus) {
            // Nothing below a module is in focus unless the module is.
            (Some(old), Some(new)) => {
                Arc::ptr_eq(old, new.modules)
                    || [old, new.modules].iter().all(|it| it.get(callee.index()) != Some(&true))
            }
            _ => true,
        };
        is_focused_alike && self.versions.deep(callee) == now.versions.deep(callee)
    }
}

/// What a precedent must share with a request to be of any use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setting {
    module: ModuleId,
    text: Stamp,
    /// `None` in the open context.
    concrete: Option<(Marks, Marks, bool)>,
    /// A module gets quite other inputs as a root than from its callers.
    is_root: bool,
}

impl Setting {
    fn of(request: &Request, versions: &Versions) -> Self {
        let concrete = request.concrete.as_ref().map(|it| (it.marks, it.default_marks, it.is_alone));
        let is_root = request.concrete.as_ref().is_some_and(|it| it.root == request.module);
        Self { module: request.module, text: versions.own(request.module), concrete, is_root }
    }
}

/// The last evaluation of each module.
#[derive(Default)]
pub struct Precedents(Mutex<FxHashMap<Setting, Arc<Precedent>>>);

impl Precedents {
    pub fn get(&self, request: &Request, versions: &Versions) -> Option<Arc<Precedent>> {
        self.lock().get(&Setting::of(request, versions)).cloned()
    }

    pub fn keep(&self, precedent: Arc<Precedent>) {
        let setting = Setting::of(&precedent.request, &precedent.versions);
        let replaced = self.lock().insert(setting, precedent);
        // Freeing it takes a while, and needs no lock.
        drop(replaced);
    }

    /// Those of the modules whose own text is the same in one of these states.
    pub fn valid_in(&self, states: &[&Versions]) -> Self {
        let mut all = self.lock().clone();
        all.retain(|setting, _| states.iter().any(|versions| versions.own(setting.module) == setting.text));
        Self(Mutex::new(all))
    }

    pub fn replace(&self, other: Self) {
        let replaced = std::mem::replace(&mut *self.lock(), std::mem::take(&mut *other.lock()));
        drop(replaced);
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<Setting, Arc<Precedent>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A precedent, with what is known from the start to differ from it.
pub struct Guide<'a> {
    precedent: &'a Precedent,
    has_same_place: bool,
    /// By the position of the declaration: whether it has to be evaluated, whatever it reads.
    is_void: Vec<bool>,
}

impl<'a> Guide<'a> {
    pub fn new(precedent: &'a Precedent, home: CurrentModule<'_>) -> Self {
        let mut guide = Self { precedent, has_same_place: true, is_void: vec![false; precedent.steps.len()] };
        if let (Some(old), Some(new)) = (&precedent.request.concrete, home.concrete) {
            guide.has_same_place = (old.root, &old.workspace) == (new.root, &new.workspace);
            for Argument { name, .. } in differing_arguments(old, new) {
                if let Some(item) = home.module.declarations.get_index_of(&Symbol::Variable(*name)) {
                    guide.set_aside(item);
                }
            }
        }
        guide
    }

    pub fn set_aside(&mut self, item: usize) {
        self.is_void[item] = true;
    }

    pub fn step(&self, item: usize) -> &'a Step {
        &self.precedent.steps[item]
    }
}

fn differing_arguments<'a>(old: &'a Concrete, new: &'a Concrete) -> impl Iterator<Item = &'a Argument> {
    old.arguments.iter().merge_join_by(&new.arguments, |a, b| a.name.cmp(&b.name)).filter_map(|pair| match pair {
        EitherOrBoth::Both(old, new) if old.is_identical(new) => None,
        EitherOrBoth::Both(one, _) | EitherOrBoth::Left(one) | EitherOrBoth::Right(one) => Some(one),
    })
}

impl<'a> Machine<'a> {
    /// The precedent's step for a declaration, if it holds here. This evaluates what the step read, up to the first
    /// difference, and in the order in which evaluating the declaration would.
    pub fn taken_over(&mut self, home: CurrentModule<'a>, item: usize) -> Option<Arc<Step>> {
        let guide = self.guide.as_ref().filter(|guide| !guide.is_void[item])?;
        let precedent = guide.precedent;
        let step = &precedent.steps[item];
        if step.basis.is_fleeting
            || (step.basis.has_place && !guide.has_same_place)
            || !step.basis.callees.iter().all(|callee| precedent.holds_for(*callee, home.evaluator))
        {
            return None;
        }
        for Read { item, members, was_busy } in &step.basis.reads {
            let item = *item as usize;
            self.settle(home, item);
            let progress = &self.progress[item];
            let is_the_same =
                if *was_busy { matches!(progress, Progress::Busy) } else { progress.is_as_before(*members) };
            if !is_the_same {
                return None;
            }
        }
        self.work += step.work;
        Some(step.clone())
    }
}
