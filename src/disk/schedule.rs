//! Runs units in parallel, with a bound on how much is in memory at once.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::units::Unit;
use crate::source::Error;

/// Evaluation recurses along chains of references. Only the pages that it touches cost memory.
const STACK_SIZE: usize = 256 << 20;
/// The bytes of configuration that each thread may hold beside the largest unit.
const ALLOWANCE: usize = 256 << 10;
/// A unit that is this many times smaller than another adds little to the memory of that.
const FAR_SMALLER: usize = 16;

/// The threads that all parsing and evaluation must run on.
pub struct Workers {
    pool: ThreadPool,
    /// The size of the largest unit that has not been started.
    largest_waiting: AtomicUsize,
}

impl Workers {
    /// One thread for each core, unless `jobs` says otherwise.
    pub fn new(jobs: Option<NonZeroUsize>) -> Result<Self, Error> {
        let builder = ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get)).stack_size(STACK_SIZE);
        let pool = builder.build().map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
        Ok(Self { pool, largest_waiting: AtomicUsize::new(0) })
    }

    pub fn run<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        self.pool.install(task)
    }

    /// Runs `task` on each unit, the largest first, and returns the results in the units' order.
    pub fn each<T: Send>(&self, units: &[Unit], task: impl Fn(&Unit) -> T + Sync) -> Vec<Result<T, Error>> {
        let mut waiting: Vec<(usize, &Unit)> = units.iter().enumerate().collect();
        waiting.sort_by_key(|(_, unit)| std::cmp::Reverse(unit.size));
        let room = waiting.first().map_or(0, |(_, unit)| unit.size) + ALLOWANCE * self.pool.current_num_threads();
        let queue = Mutex::new(Queue { waiting: waiting.into(), room });
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let mut queue = queue();
            let next = queue.take();
            self.largest_waiting.store(queue.waiting.front().map_or(0, |(_, unit)| unit.size), Ordering::Relaxed);
            next
        };
        // A parallel iterator would let a thread that waits inside one unit start another, without bound.
        let batches = self.pool.broadcast(|_| {
            let mut results = Vec::new();
            while let Some((position, unit)) = next() {
                results.push((position, contained(unit, || task(unit))));
                queue().room += unit.size;
            }
            results
        });
        let mut results: Vec<_> = batches.into_iter().flatten().collect();
        results.sort_by_key(|(position, _)| *position);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Whether the units that wait within [`Self::each`] would make little use of the memory of this one.
    pub fn has_only_far_smaller(&self, unit: &Unit) -> bool {
        self.largest_waiting.load(Ordering::Relaxed) < unit.size / FAR_SMALLER
    }

    /// Runs `task` on one unit.
    pub fn one<T: Send>(&self, unit: &Unit, task: impl FnOnce() -> T + Send) -> Result<T, Error> {
        self.run(|| contained(unit, task))
    }
}

struct Queue<'a> {
    /// The largest first.
    waiting: VecDeque<(usize, &'a Unit)>,
    room: usize,
}

impl<'a> Queue<'a> {
    /// The largest unit that fits. A thread that gets none goes on to help inside the others' units,
    /// and the last thread always has room.
    fn take(&mut self) -> Option<(usize, &'a Unit)> {
        let (position, unit) = self.waiting.remove(self.waiting.partition_point(|(_, unit)| unit.size > self.room))?;
        self.room -= unit.size;
        Some((position, unit))
    }
}

/// A bug met in one repository must not stop the others.
fn contained<T>(unit: &Unit, task: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(task)).map_err(|_| {
        Error::at(&unit.name, "tfmod failed here and skipped this module; this is a bug, please report it")
    })
}
