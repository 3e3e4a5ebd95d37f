//! The distinct instances of each module, and the values that have been recorded in them.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::outcome::Outcome;
use super::samples::Samples;

/// Of a module with more contexts, to replay each as a whole would hold too much.
const MAX_WHOLE_REPLAYS: usize = 16;
/// A replay of one declaration takes some time for each of the others, which would add up in a module with more.
const MANY_DECLARATIONS: usize = 500;

/// A module with one set of inputs, wherever that occurs.
pub struct Context {
    pub outcome: Arc<Outcome>,
    /// The first environment in which it occurs; `None` for the open context.
    pub environment: Option<usize>,
    /// Among those of its module.
    position: usize,
}

/// Those of one module: the open context, then each distinct concrete one.
#[derive(Default)]
pub struct Contexts {
    pub all: Vec<Context>,
    /// By the position of the declaration, since a question is mostly about one place in every context.
    of_item: OnceLock<Box<[Replays]>>,
    of_whole: Replays,
}

/// By the position of the context.
type Replays = OnceLock<Box<[OnceLock<Box<Samples>>]>>;

impl Contexts {
    /// By module. `open` is by module too, and `roots` by environment.
    ///
    /// An outcome that is not wanted is left out, and so are those below it.
    pub fn gather<'a>(
        open: &[Arc<Outcome>],
        roots: impl Iterator<Item = &'a Arc<Outcome>>,
        is_wanted: impl Fn(&Outcome) -> bool,
    ) -> Vec<Self> {
        let mut by_module: Vec<Self> = open.iter().map(|_| Self::default()).collect();
        let mut add = |outcome: &Arc<Outcome>, environment| {
            let all = &mut by_module[outcome.request.module.index()].all;
            all.push(Context { outcome: outcome.clone(), environment, position: all.len() });
        };
        open.iter().filter(|outcome| is_wanted(outcome)).for_each(|outcome| add(outcome, None));
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
        for (environment, root) in roots.enumerate() {
            pending.push(root);
            while let Some(outcome) = pending.pop() {
                if outcome.request.concrete.is_some() && is_wanted(outcome) && seen.insert(&outcome.request) {
                    add(outcome, Some(environment));
                    pending.extend(outcome.children.iter().rev().map(|child| &child.outcome));
                }
            }
        }
        by_module
    }

    /// What `replay` has recorded in one of these contexts: of the declaration that `item` finds, or of all.
    pub fn samples(
        &self,
        context: &Context,
        item: impl FnOnce() -> Option<usize>,
        replay: impl FnOnce(Option<usize>) -> Samples,
    ) -> &Samples {
        let declarations = context.outcome.item_marks.len();
        let is_by_item = declarations < MANY_DECLARATIONS || self.all.len() > MAX_WHOLE_REPLAYS;
        let item = if is_by_item { item() } else { None };
        let replays = match item {
            Some(item) => &self.of_item.get_or_init(|| blanks(declarations))[item],
            None => &self.of_whole,
        };
        replays.get_or_init(|| blanks(self.all.len()))[context.position].get_or_init(|| Box::new(replay(item)))
    }

    pub fn forget_samples(&mut self) {
        (self.of_item, self.of_whole) = Default::default();
    }
}

fn blanks<T>(count: usize) -> Box<[OnceLock<T>]> {
    (0..count).map(|_| OnceLock::new()).collect()
}
