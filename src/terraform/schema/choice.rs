//! Which known releases speak for the versions that may be in use, and how well.
//!
//! Within a major version a provider adds names, and seldom removes or retypes one. So a release that is not known
//! is best judged by its neighbours, even where the constraint itself does not admit them.

use std::collections::BTreeSet;

use crate::terraform::{Constraint, Version};

/// How far a schema can be trusted for every version that may be in use, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Each is known: a lock file or `=` names it. A name that the schema lacks does not exist.
    Exact,
    /// Each lies between two known releases of its major version. A name that the schema lacks very rarely exists.
    Enclosed,
    /// The same, but the later of the two releases may be of the next major version.
    Bounded,
    /// Each is of a major version that is known, but may be older or newer than the known releases.
    /// Types hold; a name that the schema lacks may well exist.
    KnownMajors,
    /// As `>= 5.0`: the same, but major versions after the newest known one are admitted too.
    LaterMajors,
    /// As `>= 3.0`, or no constraint: older major versions are admitted too. The schema holds for what a fresh `init`
    /// installs, but the code may have been written for a version with other names, types and required arguments.
    OtherMajors,
    /// The schema is that of another provider, which has a part of this one's names, with the same types.
    StandIn,
}

#[derive(Debug)]
pub struct Choice {
    /// From the oldest to the newest, and not empty.
    pub versions: Vec<Version>,
    pub certainty: Certainty,
}

/// `known` is sorted. `None` if no range reaches into a major version that is known.
pub fn choose(known: &[Version], ranges: &[Constraint]) -> Option<Choice> {
    let (mut versions, mut worst) = (BTreeSet::new(), Certainty::Exact);
    for &range in ranges {
        if known.iter().any(|version| reaches(range, version.0)) {
            let chosen = with_neighbours(known, range);
            worst = worst.max(certainty(known, &chosen, range));
            versions.extend(chosen);
        } else {
            worst = Certainty::OtherMajors;
        }
    }
    if versions.is_empty() { None } else { Some(Choice { versions: versions.into_iter().collect(), certainty: worst }) }
}

fn with_neighbours(known: &[Version], range: Constraint) -> Vec<Version> {
    let mut chosen: Vec<Version> = known.iter().copied().filter(|version| range.allows(*version)).collect();
    let is_last_known = chosen.last().is_some_and(|last| ends_by(range, *last));
    if let Some(first) = range.oldest().filter(|first| !known.contains(first)) {
        chosen.splice(0..0, known.iter().copied().rfind(|version| *version < first && version.0 == first.0));
    }
    if !is_last_known {
        // Even of the next major version: only that has the names which the last releases of this one added.
        chosen.extend(known.iter().find(|version| range.ends_before(**version)));
    }
    chosen
}

fn certainty(known: &[Version], chosen: &[Version], range: Constraint) -> Certainty {
    let oldest = range.oldest().unwrap_or(Version(0, 0, 0));
    if let (Some(&first), Some(&last)) = (chosen.first(), chosen.last())
        && first <= oldest
        && ends_by(range, last)
    {
        if first.0 != last.0 {
            return Certainty::Bounded;
        }
        return if first == last { Certainty::Exact } else { Certainty::Enclosed };
    }
    let newest_major = known.last().map_or(0, |version| version.0);
    let mut majors = (oldest.0..=newest_major).take_while(|major| reaches(range, *major));
    if !majors.all(|major| known.iter().any(|version| version.0 == major)) {
        Certainty::OtherMajors
    } else if range.ends_before(Version(newest_major + 1, 0, 0)) {
        Certainty::KnownMajors
    } else {
        Certainty::LaterMajors
    }
}

fn reaches(range: Constraint, major: u64) -> bool {
    !range.and(Constraint::major(major)).is_empty()
}

/// Whether the range admits nothing newer than `version`.
fn ends_by(range: Constraint, version: Version) -> bool {
    range.ends_before(Version(version.0, version.1, version.2 + 1))
}
