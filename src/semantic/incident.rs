//! One fault of the code, with every context in which evaluation met it.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::eval::{Evaluation, Fault, Marks, Offer, OfferedFault};
use crate::source::Span;
use crate::terraform::Feature;

pub struct Incident<'a> {
    /// The most telling witness: one with concrete values, if there is any.
    pub fault: &'a Fault,
    /// Whether declared types alone prove it, so that it holds for every input.
    pub is_proven: bool,
    /// The environments that show it.
    pub environments: Vec<usize>,
    pub is_secret: bool,
    /// The input that shows it, where no type or environment does.
    pub offer: Option<&'a Offer>,
}

/// What identifies a fault from one context, and one round, to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FaultId {
    pub site: Span,
    pub signature: u64,
}

impl FaultId {
    pub fn of(fault: &Fault) -> Self {
        Self { site: fault.site, signature: fault.problem.signature(&fault.found) }
    }
}

impl std::ops::Deref for Incident<'_> {
    type Target = Fault;

    fn deref(&self) -> &Fault {
        self.fault
    }
}

impl Incident<'_> {
    /// A key or other text from a value, in quotes; a placeholder if the value may be sensitive.
    pub fn quote(&self, text: &str) -> String {
        if self.is_secret {
            "(sensitive)".to_owned()
        } else {
            crate::source::quote(&text[..text.floor_char_boundary(80)])
        }
    }
}

pub type Incidents<'a> = IndexMap<FaultId, Incident<'a>, FxBuildHasher>;

pub fn incidents(evaluation: &Evaluation) -> Incidents<'_> {
    let mut all = Incidents::default();
    // Before 0.12 the language had other types and conversions, and what fails today need not have failed then.
    let is_evidence = |fault: &Fault| {
        !fault.marks.has(Marks::ASSUMED) && !evaluation.project.engines(fault.module).lacks(Feature::Expressions)
    };
    for (fault, environment) in evaluation.faults().filter(|(fault, _)| is_evidence(fault)) {
        let incident = all.entry(FaultId::of(fault)).or_insert(Incident {
            fault,
            is_proven: false,
            environments: Vec::new(),
            is_secret: false,
            offer: None,
        });
        incident.is_secret |= fault.marks.has(Marks::SECRET);
        incident.is_proven |= environment.is_none();
        if let Some(environment) = environment.filter(|environment| incident.environments.last() != Some(environment)) {
            if incident.environments.is_empty() {
                incident.fault = fault;
            }
            incident.environments.push(environment);
        }
    }
    let project = &evaluation.project;
    let selected = project.modules().par_iter().filter(|module| project.folder(module.id).is_selected);
    let offered: Vec<&OfferedFault> = selected.flat_map_iter(|module| evaluation.offered_faults(module.id)).collect();
    let failing: FxHashSet<Span> =
        all.values().filter(|incident| incident.problem.is_error()).map(|incident| incident.site).collect();
    for OfferedFault { offer, fault } in
        offered.into_iter().filter(|one| is_evidence(&one.fault) && !failing.contains(&one.fault.site))
    {
        let is_secret = fault.marks.has(Marks::SECRET);
        let incident = Incident { fault, is_proven: false, environments: Vec::new(), is_secret, offer: Some(offer) };
        all.entry(FaultId::of(fault)).or_insert(incident);
    }
    all
}
