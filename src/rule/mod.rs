//! What a rule is, and what it reports. Knows nothing of any one rule.

mod blame;
mod finding;
mod set;

pub use blame::{blame, blame_input, code, input_path};
pub use finding::{Causality, Finding};
pub use set::{RuleSet, UnknownRule};

use std::borrow::Cow;
use std::sync::Arc;

use crate::edit::Fix;
use crate::project::Module;
use crate::semantic::{Incident, Model};
use crate::syntax::{Expr, Form};

#[derive(Clone)]
pub struct Rule {
    pub name: Cow<'static, str>,
    pub group: Group,
    /// One line: what it finds.
    pub summary: Cow<'static, str>,
    /// Why that is wrong, and what the fix does.
    pub explanation: Cow<'static, str>,
    /// When the fix is unsafe, or left to the author.
    pub caveat: Cow<'static, str>,
    /// A `main.tf` before and after `fix --unsafe`. A comment that is only a path starts another file.
    /// The tests run it. `after` is empty where there is no automatic fix.
    pub before: Cow<'static, str>,
    pub after: Cow<'static, str>,
    pub check: Check,
}

/// A family of rules, which also sets the severity of their findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Group {
    /// Terraform or the service refuses the code. Findings are errors.
    Correctness,
    /// The code plans, but hardly as meant. Findings are warnings.
    Suspicious,
    /// The code works, and has a plainer form today. Findings are notes.
    Modernize,
    /// Changes of design, which run only when selected. Findings are notes.
    Refactor,
}

impl Group {
    /// Every group, from the most severe.
    pub const ALL: &[Self] = &[Self::Correctness, Self::Suspicious, Self::Modernize, Self::Refactor];

    /// The name that `--select` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Suspicious => "suspicious",
            Self::Modernize => "modernize",
            Self::Refactor => "refactor",
        }
    }
}

/// A rule that explains faults which evaluation found.
pub struct FaultRule {
    pub group: Group,
    pub docs: &'static Docs,
    /// The finding, without fixes. `None` if the fault is another mistake than this rule's.
    pub diagnose: fn(&Model<'_>, &Incident<'_>) -> Option<Finding>,
    /// The fixes for a fault that `diagnose` took, the preferred one first. Asked only of findings that are shown.
    pub repair: fn(&Model<'_>, &Incident<'_>) -> Option<Vec<Fix>>,
}

pub type ModuleCheck = dyn Fn(&Model<'_>, &Module) -> Vec<Finding> + Send + Sync;
pub type ExprCheck = dyn Fn(&Model<'_>, &Expr) -> Option<Finding> + Send + Sync;

#[derive(Clone)]
pub enum Check {
    Fault(&'static FaultRule),
    Module(Arc<ModuleCheck>),
    /// Called for every expression of these forms in a configuration file in native syntax.
    Expr(Forms, Arc<ExprCheck>),
    /// The driver makes these findings itself.
    Driver,
}

impl Check {
    pub fn on(forms: &[Form], check: impl Fn(&Model<'_>, &Expr) -> Option<Finding> + Send + Sync + 'static) -> Self {
        Self::Expr(Forms::of(forms), Arc::new(check))
    }
}

/// A set of forms, which is asked for each rule and expression.
#[derive(Clone, Copy)]
pub struct Forms(u32);

impl Forms {
    pub const ALL: Self = Self(u32::MAX);

    pub fn of(forms: &[Form]) -> Self {
        Self(forms.iter().fold(0, |all, form| all | 1 << *form as u32))
    }

    pub fn and(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub fn has(self, form: Form) -> bool {
        self.0 & 1 << form as u32 != 0
    }
}

/// The texts of a built-in rule.
pub struct Docs {
    pub name: &'static str,
    pub summary: &'static str,
    pub explanation: &'static str,
    pub caveat: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

impl Rule {
    pub fn of_faults(rule: &'static FaultRule) -> Self {
        Self::new(rule.group, rule.docs, Check::Fault(rule))
    }

    pub fn new(group: Group, docs: &Docs, check: Check) -> Self {
        Self {
            name: docs.name.into(),
            group,
            summary: docs.summary.into(),
            explanation: docs.explanation.into(),
            caveat: docs.caveat.into(),
            before: docs.before.trim_start_matches('\n').into(),
            after: docs.after.trim_start_matches('\n').into(),
            check,
        }
    }
}
