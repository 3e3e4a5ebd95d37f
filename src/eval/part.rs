//! Takes single arguments over, where a resource or call as a whole has to be evaluated.
//!
//! A *part* is an argument of the block, or a block directly within it. Those of the first instance are kept. One serves
//! the other instances if it does not read `each` or `count`, and the module's next evaluation if all that it read is the
//! same there. As with [whole declarations](super::precedent), that must give exactly what evaluating would.

use smallvec::SmallVec;

use super::machine::Machine;
use super::marks::{Marked, Marks, Reach};
use super::precedent::Read;
use crate::value::{Identity, Value};

/// The parts of a block's first instance.
pub struct Parts {
    surroundings: Surroundings,
    /// In the order of evaluation. `None` for one that has to be evaluated each time.
    all: Vec<Option<Part>>,
}

/// What a part depends on besides declarations.
struct Surroundings {
    marks: Marks,
    reach: Reach,
    each: Option<(Value, Value)>,
    count: Option<Value>,
}

#[derive(Clone)]
struct Part {
    result: Marked,
    inputs: Inputs,
    /// Without those of the declarations that it reads.
    steps: u64,
    /// What it adds to the identity of the instance's unknowns.
    operand: Identity,
}

/// What a part has read.
#[derive(Clone, Default)]
pub struct Inputs {
    /// In the order in which they were first read.
    reads: SmallVec<[Read; 2]>,
    has_instance: bool,
}

/// Where the evaluation of a declaration's parts stands.
#[derive(Default)]
pub struct Cursor {
    kept: Option<Box<Parts>>,
    /// The position of the next part. `None` outside an instance, and within a part.
    next: Option<usize>,
    source: Source,
    /// Those of the part under way, for as long as it can be kept.
    inputs: Option<Inputs>,
}

/// Where the current instance may find its parts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Nowhere,
    /// The precedent, whose first instance has the same `each` and `count`.
    SameInstance,
    /// The precedent, whose first instance is another.
    OtherInstance,
    FirstInstance,
}

/// A part that reads more declarations is not kept, since each is compared with all that came before.
const MAX_INPUTS: usize = 128;

impl Cursor {
    pub fn note_read(&mut self, read: Read) {
        let Some(inputs) = &mut self.inputs else { return };
        match inputs.reads.iter_mut().find(|noted| noted.item == read.item) {
            Some(noted) => noted.members |= read.members,
            None => inputs.reads.push(read),
        }
        if inputs.reads.len() > MAX_INPUTS {
            self.spoil();
        }
    }

    pub fn note_instance(&mut self) {
        if let Some(inputs) = &mut self.inputs {
            inputs.has_instance = true;
        }
    }

    /// The part under way has an effect or an input that a kept one would lack.
    pub fn spoil(&mut self) {
        self.inputs = None;
    }

    pub fn into_parts(self) -> Option<Box<Parts>> {
        self.kept
    }
}

impl<'a> Machine<'a> {
    /// Starts on the parts of an instance, once its `each` or `count` is set.
    pub fn enter_instance(&mut self) {
        // The open context has one instance of each block, and a replay has to visit every expression.
        if self.is_open() || self.is_replay() {
            return;
        }
        self.frame.parts.next = Some(0);
        if self.frame.parts.kept.is_some() {
            self.frame.parts.source = Source::FirstInstance;
            return;
        }
        let frame = &self.frame;
        let surroundings = Surroundings {
            marks: frame.marks,
            reach: frame.reach,
            each: frame.each.clone(),
            count: frame.count.clone(),
        };
        let earlier = self.earlier_parts();
        self.frame.parts.source = earlier.map_or(Source::Nowhere, |earlier| earlier.surroundings.serves(&surroundings));
        let all = Vec::with_capacity(earlier.map_or(0, |earlier| earlier.all.len()));
        self.frame.parts.kept = Some(Box::new(Parts { surroundings, all }));
    }

    /// As [`Self::marked`], for the next argument or block of a body.
    pub fn part(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Marked {
        let Some(position) = self.frame.parts.next.take() else { return self.marked(evaluate) };
        let is_first = self.frame.parts.source != Source::FirstInstance;
        let (part, can_be_kept) = match self.known_part(position) {
            Some(part) => {
                self.work.steps += part.steps;
                (part, true)
            }
            None => self.new_part(is_first, evaluate),
        };
        self.depend_on(|| part.operand);
        self.frame.parts.next = Some(position + 1);
        let Some(kept) = self.frame.parts.kept.as_mut().filter(|_| is_first) else { return part.result };
        let result = part.result.clone();
        kept.all.push(can_be_kept.then_some(part));
        result
    }

    fn known_part(&mut self, position: usize) -> Option<Part> {
        let Cursor { kept, source, .. } = &self.frame.parts;
        let suits = |part: &&Part| *source == Source::SameInstance || !part.inputs.has_instance;
        let earlier = match source {
            Source::Nowhere => return None,
            Source::FirstInstance => return kept.as_ref()?.all.get(position)?.as_ref().filter(suits).cloned(),
            Source::SameInstance | Source::OtherInstance => self.earlier_parts()?,
        };
        let (part, home) = (earlier.all.get(position)?.as_ref().filter(suits)?, self.home?);
        for read in &part.inputs.reads {
            let item = read.item as usize;
            self.settle(home, item);
            if !self.progress[item].is_as_before(read.members) {
                return None;
            }
            self.note_read(item, read.members);
        }
        Some(part.clone())
    }

    /// Also tells whether it can be kept.
    fn new_part(&mut self, is_wanted: bool, evaluate: impl FnOnce(&mut Self) -> Value) -> (Part, bool) {
        let own_steps = |machine: &Self| (machine.work - machine.settled_work).steps;
        let (steps, failures, sensitive) = (own_steps(self), self.frame.failures, self.frame.sensitive.len());
        let outer = std::mem::replace(&mut self.frame.operation, Identity::NONE);
        self.frame.parts.inputs = is_wanted.then(Inputs::default);
        let result = self.marked(evaluate);
        let inputs = self.frame.parts.inputs.take();
        let operand = std::mem::replace(&mut self.frame.operation, outer);
        let can_be_kept =
            inputs.is_some() && (failures, sensitive) == (self.frame.failures, self.frame.sensitive.len());
        (Part { result, inputs: inputs.unwrap_or_default(), steps: own_steps(self) - steps, operand }, can_be_kept)
    }

    fn earlier_parts(&self) -> Option<&'a Parts> {
        self.guide.as_ref()?.step(self.frame.item?).parts.as_deref()
    }
}

impl Surroundings {
    fn serves(&self, other: &Self) -> Source {
        let values = |it: &Self| {
            let (key, value) = it.each.clone().unzip();
            [key, value, it.count.clone()].into_iter().flatten()
        };
        if (self.marks, self.reach) != (other.marks, other.reach) {
            Source::Nowhere
        } else if values(self).zip(values(other)).all(|(a, b)| a.is_identical(&b)) {
            Source::SameInstance
        } else {
            Source::OtherInstance
        }
    }
}
