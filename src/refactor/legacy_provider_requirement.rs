use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::rule_language::Requires;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::Attribute;

pub const DOCS: Docs = Docs {
    name: "legacy-provider-requirement",
    summary: "A provider is required by a version alone",
    explanation: "Without a `source` the engine looks in the `hashicorp` namespace, where most providers are not. \
        The fix writes the object form.",
    caveat: "The fix is safe for a provider that HashiCorp publishes. For any other it takes the source that a \
        related module gives the same name, and is unsafe. A namespace is never guessed.",
    before: r#"
terraform {
  required_providers {
    aws = ">= 5.0"
  }
}
"#,
    after: r#"
terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.0"
    }
  }
}
"#,
};

/// Providers for which the implied namespace is the true one.
const HASHICORP: &str = "archive aws awscc azuread azurerm azurestack boundary cloudinit consul dns external google \
    google-beta hcp helm http kubernetes local nomad null random template tfe time tls vault";

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let legacy =
        entries(module).filter(|entry| entry.value.as_str().is_some() && !model.project.is_json(entry.key.span.file));
    legacy.filter_map(|entry| Requires::engine(">= 0.12.26").apply(model.project, finding(model, entry))).collect()
}

fn finding(model: &Model<'_>, entry: &Attribute) -> Finding {
    let name = entry.key.name.as_str();
    let finding = Finding::new(entry.span(), format!("the provider `{name}` has no source"));
    let implied = format!("hashicorp/{name}");
    let namesakes =
        model.project.modules().iter().flat_map(|module| entries(module)).filter(|other| other.key.name == name);
    let mut sources: Vec<&str> = namesakes.filter_map(|other| other.value.item("source")?.value.as_str()).collect();
    sources.dedup();
    let source = match sources[..] {
        _ if HASHICORP.split(' ').any(|known| known == name) => &implied,
        [only] => only,
        _ => return finding.note("add its `source`; tfmod does not know who publishes it".to_owned()),
    };
    let object = format!("{{\nsource = {}\nversion = {}\n}}", quote(source), model.edit().text(&entry.value));
    let fix = Fix::evident(format!("add the source {}", quote(source)), [Edit::replace(entry.value.span, object)]);
    finding.fix(fix.unsafe_if(source != implied, format!("the engine takes it for {implied} today")))
}

fn entries(module: &Module) -> impl Iterator<Item = &Attribute> {
    let lists = module.required_providers();
    lists.flat_map(|list| &list.body.attributes)
}
