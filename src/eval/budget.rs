//! How much evaluation a project may take, and how its environments share that.

use std::ops::{Add, AddAssign, Sub};

/// An amount of evaluation, counted as if nothing were memoised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Expressions evaluated, which bound the time.
    pub steps: u64,
    /// Instances of resources and modules. Each is kept, so they bound the memory.
    pub instances: u64,
}

/// For one module instance, with those that it calls.
pub const MOST_FOR_ONE: Work = Work { steps: 30_000_000, instances: 300_000 };
/// For all the environments of a project.
const MOST_FOR_ALL: Work = Work { steps: 600_000_000, instances: 2_000_000 };

impl Work {
    /// What each of these many environments may take, once the others have taken `spent`.
    pub fn share(environments: usize, spent: Self) -> Self {
        let (left, parts) = (MOST_FOR_ALL - spent, environments.max(1) as u64);
        Self {
            steps: MOST_FOR_ONE.steps.min(left.steps / parts),
            instances: MOST_FOR_ONE.instances.min(left.instances / parts),
        }
    }

    pub fn exceeds(self, allowance: Self) -> bool {
        self.steps > allowance.steps || self.instances > allowance.instances
    }

    /// Names the limit that this much work is past.
    pub fn limit(self, allowance: Self) -> &'static str {
        match (self.steps > allowance.steps, allowance) {
            (true, Self { steps, .. }) if steps == MOST_FOR_ONE.steps => {
                "30 million evaluation steps in one module instance"
            }
            (true, _) => "600 million evaluation steps in all environments",
            (false, Self { instances, .. }) if instances == MOST_FOR_ONE.instances => {
                "300,000 instances in one environment"
            }
            (false, _) => "2 million instances in all environments",
        }
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { steps: self.steps + other.steps, instances: self.instances + other.instances }
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Work {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            steps: self.steps.saturating_sub(other.steps),
            instances: self.instances.saturating_sub(other.instances),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn environments_share_what_is_left() {
        assert_eq!(Work::share(1, Work::default()), MOST_FOR_ONE);
        let share = Work::share(100, Work { steps: 100_000_000, instances: 1_000_000 });
        assert_eq!(share, Work { steps: 5_000_000, instances: 10_000 });
        assert_eq!(Work { steps: 1, instances: 10_001 }.limit(share), "2 million instances in all environments");
    }
}
