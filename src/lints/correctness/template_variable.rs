//! A template reads a variable that it is not given.

use crate::edit::{Edit, Evidence, Fix, key_text};
use crate::eval::{Problem, Refusal};
use crate::repair::spelling::{Misspelt, ends_in};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, definition};
use crate::source::Span;
use crate::source::spelling::misspelling_of;
use crate::syntax::{Document, Expr, ExprKind, Item, is_identifier};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "template-variable",
    summary: "A template reads a variable that it is not given",
    explanation: "A template sees only what `templatefile` passes. In a script, `${NAME}` is often meant for the shell, \
        and has to be written `$${NAME}`.",
    caveat: "The fix escapes a name only where the script sets it, or it is one of the shell's own. A near \
        miss is corrected only where the value that is passed or other reads show which spelling is right, or only one \
        is a word.",
    before: r#"
output "script" {
  value = templatefile("${path.module}/boot.sh", { port = 80 })
}

# boot.sh
DIR=/srv
serve ${DIR} ${port}
"#,
    after: r#"
output "script" {
  value = templatefile("${path.module}/boot.sh", { port = 80 })
}

# boot.sh
DIR=/srv
serve $${DIR} ${port}
"#,
};

const SHELL_VARIABLES: [&str; 9] = ["HOME", "HOSTNAME", "PATH", "PWD", "RANDOM", "SHELL", "UID", "USER", "BASH_SOURCE"];

struct Unpassed<'a> {
    name: &'a str,
    template: &'a Document,
    uses: Vec<&'a Expr>,
    variables: &'a Expr,
}

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::Call(_, Refusal::Unpassed(name)) = &incident.problem else { return None };
    let finding = Finding::new(incident.site, format!("the template reads `{name}`, which it is not given"));
    Some(finding.related(unpassed(model, incident).and_then(|it| Some(it.uses.first()?.span)), "it is read here"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let Unpassed { name, template, uses, variables } = unpassed(model, incident)?;
    let text = &template.source.text;
    let is_set = SHELL_VARIABLES.contains(&name) || is_assigned(text, name);
    let openings: Option<Vec<Span>> = uses.iter().map(|read| opening(text, read)).collect();
    let escaped = openings.map(|all| {
        Fix::plausible("leave it to the shell", all.into_iter().map(|at| Edit::before(at, "$"))).guess_if(!is_set)
    });

    let object = definition(model, variables);
    let keys = object.as_object().unwrap_or_default().iter().filter_map(|item| item.key.as_str());
    let is_read = |key: &str| template.body.any(|expr| expr.as_name() == Some(key));
    let near = misspelling_of(name, keys.filter(|key| !is_read(key))).and_then(|key| object.item(key));
    let respelt = near.and_then(|item| respelt(model, item, name, &uses)).unwrap_or_default();
    let module = model.project.module(incident.module);
    let source = match (module.variable(name), module.local(name)) {
        (Some(_), None) => Some("var"),
        (None, Some(_)) => Some("local"),
        _ => None,
    };
    let passed = source.filter(|_| object.as_object().is_some()).map(|prefix| {
        Fix::plausible(
            format!("pass `{prefix}.{name}`"),
            model.edit().add_item(object, &format!("{} = {prefix}.{name}", key_text(name))),
        )
    });
    // While the near key may be what is meant, no other value may be chosen for the name.
    let is_open = respelt.iter().any(|fix| fix.evidence == Evidence::Guess);
    let others = passed.into_iter().chain(escaped).map(|fix| fix.guess_if(is_open));
    Some(respelt.into_iter().chain(others).collect())
}

/// Corrects the key of `item` or the template's `uses` of `name`, and offers both where nothing shows which is wrong.
fn respelt(model: &Model<'_>, item: &Item, name: &str, uses: &[&Expr]) -> Option<Vec<Fix>> {
    let key = item.key.as_str()?;
    let misspelt = if ends_in(&item.value, key) {
        Misspelt::Read
    } else if ends_in(&item.value, name) || uses.len() > 1 {
        Misspelt::Key
    } else {
        Misspelt::by_vocabulary(name, key)
    };
    let in_key = Fix::plausible(format!("pass it as `{name}`"), [model.edit().rename(item.key.span, name)]);
    let reads = uses.iter().map(|read| Edit::replace(read.span, key));
    let in_read = Fix::plausible(format!("read `{key}` in the template"), reads);
    Some(match misspelt {
        Misspelt::Key => vec![in_key],
        _ if !is_identifier(key) => vec![in_key.only_offered()],
        Misspelt::Read => vec![in_read],
        Misspelt::Either | Misspelt::Untold => vec![in_key.only_offered(), in_read.only_offered()],
    })
}

fn unpassed<'a, 'p: 'a>(model: &Model<'p>, incident: &'a Incident<'_>) -> Option<Unpassed<'a>> {
    let Problem::Call(_, Refusal::Unpassed(name)) = &incident.problem else { return None };
    let ExprKind::Call(call) = &model.expr(incident.site)?.kind else { return None };
    let template = model.project.template_of(incident.module, call)?;
    let mut uses = template.body.attributes.first()?.value.free_names();
    uses.retain(|read| read.as_name() == Some(name));
    Some(Unpassed { name, template, uses, variables: call.args.get(1)? })
}

/// The `${` of `${name}`, if the name stands alone in it.
fn opening(text: &str, name: &Expr) -> Option<Span> {
    let (start, end) = (name.span.start as usize, name.span.end as usize);
    let is_alone = text.get(..start)?.ends_with("${") && text.get(end..)?.starts_with('}');
    if is_alone { Some(Span::new(name.span.file, start - 2..start)) } else { None }
}

/// Whether a script has `NAME=...`, `for NAME in` or `read NAME`.
fn is_assigned(script: &str, name: &str) -> bool {
    script.lines().map(str::trim_start).any(|line| {
        let line = ["export ", "local ", "readonly "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
        let loops = line
            .strip_prefix("for ")
            .or(line.strip_prefix("read "))
            .is_some_and(|rest| rest.split_whitespace().next() == Some(name));
        loops || line.strip_prefix(name).is_some_and(|rest| rest.starts_with('='))
    })
}
