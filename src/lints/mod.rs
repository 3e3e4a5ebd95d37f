//! The rules that find mistakes and outdated forms, one in a file. Knows nothing of the disk or of output.

mod assign;
mod correctness;
mod modernize;
mod offered;
mod suspicious;

pub use assign::diagnose;

use crate::rule::Rule;

pub fn rules() -> Vec<Rule> {
    [correctness::rules(), suspicious::rules(), modernize::rules()].concat()
}
