//! Version constraints, as in `required_version` and `required_providers`.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version(pub u64, pub u64, pub u64);

impl Version {
    /// Reads exactly three numbers, and so no pre-release.
    pub fn parse_release(text: &str) -> Option<Self> {
        let numbers: Vec<u32> = text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, patch] = numbers[..] else { return None };
        Some(Self(major.into(), minor.into(), patch.into()))
    }

    /// With the patch number, even where that is 0.
    pub fn in_full(self) -> String {
        format!("{}.{}.{}", self.0, self.1, self.2)
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)?;
        if self.2 > 0 {
            write!(f, ".{}", self.2)?;
        }
        Ok(())
    }
}

/// The range of versions that a constraint allows. Single exclusions (`!=`) are not tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    from: Option<Version>,
    /// The first version that is too new.
    until: Option<Version>,
}

impl Constraint {
    pub const ANY: Self = Self { from: None, until: None };

    pub fn exactly(version: Version) -> Self {
        Self { from: Some(version), until: Some(Version(version.0, version.1, version.2 + 1)) }
    }

    /// Every release of one major version.
    pub fn major(major: u64) -> Self {
        Self { from: Some(Version(major, 0, 0)), until: Some(Version(major + 1, 0, 0)) }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut range = Self { from: None, until: None };
        for term in text.split(',').map(str::trim) {
            let (operator, written) = term.split_at(term.find(|c: char| c.is_ascii_digit())?);
            let numbers =
                written.split(['-', '+']).next()?.split('.').map(|part| part.parse::<u32>().ok().map(u64::from));
            let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
            let part = |index: usize| numbers.get(index).copied().unwrap_or(0);
            let version = Version(part(0), part(1), part(2));
            let next = Version(part(0), part(1), part(2) + 1);
            let (from, until) = match operator.trim_end_matches('v').trim() {
                "" | "=" => (Some(version), Some(next)),
                ">=" => (Some(version), None),
                ">" => (Some(next), None),
                "<" => (None, Some(version)),
                "<=" => (None, Some(next)),
                "~>" if numbers.len() >= 3 => (Some(version), Some(Version(part(0), part(1) + 1, 0))),
                "~>" => (Some(version), Some(Version(part(0) + 1, 0, 0))),
                "!=" => (None, None),
                _ => return None,
            };
            range = range.and(Self { from, until });
        }
        Some(range)
    }

    pub fn allows(self, version: Version) -> bool {
        self.from.is_none_or(|from| from <= version) && self.until.is_none_or(|until| version < until)
    }

    /// The versions that both allow.
    pub fn and(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), until: self.until.into_iter().chain(other.until).min() }
    }

    pub fn is_empty(self) -> bool {
        self.from.zip(self.until).is_some_and(|(from, until)| from >= until)
    }

    /// Whether no version is too new.
    pub fn is_open_ended(self) -> bool {
        self.until.is_none()
    }

    /// Whether every version allowed is older than `version`.
    pub fn ends_before(self, version: Version) -> bool {
        self.until.is_some_and(|until| until <= version)
    }

    /// The first version that is too new.
    pub fn end(self) -> Option<Version> {
        self.until
    }

    /// The oldest version allowed, where the constraint names one.
    pub fn oldest(self) -> Option<Version> {
        self.from
    }
}
