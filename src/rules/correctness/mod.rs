//! Code that Terraform or the service refuses.

use super::Rule;

pub fn rules() -> Vec<Rule> {
    Vec::new()
}
