//! Where the moves go: into the module if they fit all its instances, else into each caller, else into scripts.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Declined;
use super::witness::{Source, Step};
use crate::project::Project;
use crate::source::quote;
use crate::value::Name;

pub type KeysByPosition = BTreeMap<usize, Name>;

/// The keys of one instance of the module.
pub struct Keyed<'a> {
    pub keys: KeysByPosition,
    pub source: Source<'a>,
    /// From the root.
    pub calls: Vec<Step>,
}

#[derive(Default)]
pub struct Placement<'a> {
    pub blocks: Vec<Blocks>,
    /// What no `moved` block could do, since it differs from one state of a root to another.
    pub scripted: Vec<Keyed<'a>>,
}

/// `moved` blocks for one address of the module.
pub struct Blocks {
    /// From the module that holds them. Empty for the rekeyed module itself.
    pub calls: Vec<Step>,
    pub keys: KeysByPosition,
}

impl<'a> Placement<'a> {
    pub fn new(project: &Project, all: Vec<Keyed<'a>>, may_script: bool) -> Result<Self, Declined> {
        let mut placement = Self::default();
        placement.place(project, all, 0, may_script)?;
        Ok(placement)
    }

    /// The last `depth` calls are the same for the whole group.
    fn place(
        &mut self,
        project: &Project,
        group: Vec<Keyed<'a>>,
        depth: usize,
        may_script: bool,
    ) -> Result<(), Declined> {
        let Some(first) = group.first() else { return Ok(()) };
        let why = match agreed(project, &group) {
            Ok(keys) => {
                self.blocks.push(Blocks { calls: first.calls[first.calls.len() - depth..].to_vec(), keys });
                return Ok(());
            }
            Err(why) => why,
        };
        let mut by_call: IndexMap<Step, Vec<Keyed<'a>>> = IndexMap::new();
        for one in group {
            match one.calls.iter().rev().nth(depth) {
                Some(step) => by_call.entry(step.clone()).or_default().push(one),
                None if may_script => self.scripted.push(one),
                None => return Err(format!("{why}; `--moves-script` writes the moves for each")),
            }
        }
        by_call.into_values().try_for_each(|group| self.place(project, group, depth + 1, may_script))
    }
}

/// The keys, if one set of `moved` blocks is right for every list.
fn agreed(project: &Project, group: &[Keyed<'_>]) -> Result<KeysByPosition, Declined> {
    let has_state = group.iter().any(|one| matches!(one.source, Source::State(..)));
    let mut keys: BTreeMap<usize, (&Name, Source<'_>)> = BTreeMap::new();
    let mut positions: FxHashMap<&Name, usize> = FxHashMap::default();
    for one in group {
        for (&at, text) in &one.keys {
            let (other, source) = *keys.entry(at).or_insert((text, one.source));
            if other != text {
                let (here, there) = (one.source.place(project), source.place(project));
                let (here, there) =
                    if here == there { (" in another".into(), " in one call".into()) } else { (here, there) };
                let (this, that) =
                    if has_state { ("another".into(), "one element".into()) } else { (quote(text), quote(other)) };
                return Err(format!(
                    "index {at} is {that}{there} and {this}{here}; `moved` blocks for one list would destroy resources under the other"
                ));
            }
            if *positions.entry(text).or_insert(at) != at {
                let element = if has_state { "an element".into() } else { quote(text) };
                return Err(format!("{element} is not at the same index in every environment or call"));
            }
        }
    }
    Ok(keys.into_iter().map(|(at, (text, _))| (at, text.clone())).collect())
}
