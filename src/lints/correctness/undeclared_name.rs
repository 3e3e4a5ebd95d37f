//! A name is not declared, or a module is given an argument that it lacks.

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix};
use crate::eval::{Fault, Problem};
use crate::repair::reshape::fits;
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model, enclosing_block, shape_of};
use crate::source::spelling::{misspelling_of, nearest, other_number};
use crate::syntax::ExprKind;
use crate::terraform::{Mode, Symbol};
use crate::value::{Shape, Truth};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "undeclared-name",
    summary: "A name is not declared, or a module is given an argument that it lacks",
    explanation: "The fix corrects the name or its prefix. Where the tree shows that files are generated, only a \
        near miss is reported. Where several names resemble nothing, one finding says that a file seems to be missing.",
    caveat: "If the near name is in use elsewhere it may be another thing, so the choice is left to you.",
    before: "
locals {
  replicas = 3
  doubled  = local.replcias * 2
}
",
    after: "
locals {
  replicas = 3
  doubled  = local.replicas * 2
}
",
};

/// With this many undeclared names in one module, a file is missing, and none of them is a slip.
const MANY: usize = 3;

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let written = model.text(incident.site).trim_matches('"');
    let slip = || slip_for(model, incident);
    let meant = if let Problem::UnknownArgument(_) = incident.problem {
        slip()
    } else if model.project.may_gain_files(incident.module) {
        // A generated file may declare any name, but hardly one that is a slip for another.
        Some(slip()?)
    } else if let Some(first) = missing_file(model, incident).filter(|_| slip().is_none()) {
        let message =
            format!("`{written}` and other names are not declared; a file of this module seems to be missing");
        return if first.site == incident.site { Some(Finding::new(incident.site, message)) } else { None };
    } else {
        with_other_prefix(model, incident).or_else(slip)
    };
    // Without a fix, there is no more to say of a name's second use than of its first.
    let is_earlier_use = |first: &&Fault| first.site != incident.site && model.text(first.site) == written;
    if meant.is_none() && undeclared(model, incident).iter().any(is_earlier_use) {
        return None;
    }
    let near = || nearest(name(incident)?, candidates(model, incident)).map(str::to_owned);
    let hint = meant.or_else(near).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
    let message = match &incident.problem {
        Problem::UnknownArgument(name) if hint.is_empty() => format!("the called module has no variable `{name}`"),
        _ => format!("`{written}` is not declared{hint}"),
    };
    Some(Finding::new(incident.site, message))
}

/// The first use of each undeclared name in the module, up to [`MANY`].
fn undeclared<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Vec<&'a Fault> {
    let faults = model.evaluation.open[incident.module.index()].faults.iter();
    let mut names = FxHashSet::default();
    let is_new =
        |fault: &&'a Fault| matches!(&fault.problem, Problem::Undeclared(Some(symbol)) if names.insert(symbol));
    faults.filter(is_new).take(MANY).collect()
}

/// The first use of a name that a missing file would declare.
fn missing_file<'a>(model: &Model<'a>, incident: &Incident<'_>) -> Option<&'a Fault> {
    let all = undeclared(model, incident);
    if all.len() < MANY || all.iter().all(|fault| is_slip(model, fault)) {
        return None;
    }
    all.into_iter().find(|fault| slip_for(model, fault).is_none())
}

fn is_slip(model: &Model<'_>, fault: &Fault) -> bool {
    with_other_prefix(model, fault).is_some() || slip_for(model, fault).is_some()
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let is_reference = matches!(incident.problem, Problem::Undeclared(_));
    let lacks_file =
        is_reference && (missing_file(model, incident).is_some() || model.project.may_gain_files(incident.module));
    if lacks_file && slip_for(model, incident).is_none() {
        return None;
    }
    if let Some(meant) = with_other_prefix(model, incident).filter(|_| !lacks_file) {
        let edit = model.edit().replace(model.expr(incident.site)?, &meant);
        // Beside a name that is no slip, it may as well stand in a missing file, and hold something else.
        let is_doubtful = !undeclared(model, incident).iter().all(|other| is_slip(model, other));
        return Some(vec![Fix::plausible(format!("write `{meant}`"), [edit]).guess_if(is_doubtful)]);
    }
    let (name, slip) = (name(incident)?, slip_for(model, incident));
    let plural = other_number(name, candidates(model, incident));
    let near = slip.as_deref().or(plural).or_else(|| nearest(name, candidates(model, incident)))?;
    let (written, suits) = match &incident.problem {
        Problem::Undeclared(Some(symbol)) => {
            let reference = model.expr(incident.site)?;
            (
                reference.as_member()?.name_span,
                model.suits(reference, &model.type_of(incident.module, &symbol.renamed(near))),
            )
        }
        _ => (incident.site, takes_argument(model, incident, near).unwrap_or(Truth::Unknown)),
    };
    let is_meant = match suits {
        Truth::Yes => slip.is_some() || plural.is_some(),
        Truth::Unknown => slip.is_some(),
        Truth::No => false,
    };
    Some(vec![Fix::plausible(format!("write `{near}`"), [Edit::replace(written, near)]).guess_if(!is_meant)])
}

/// Whether the called module's variable has the shape of the value that is given under another name.
fn takes_argument(model: &Model<'_>, incident: &Incident<'_>, variable: &str) -> Option<Truth> {
    let given = model.expr(incident.operand)?;
    let callee = model.project.callee(incident.module, enclosing_block(model, given)?)?;
    let ty = &model.evaluation.declared(callee.id, variable)?.ty;
    if ty.shape() == Shape::Unknown || shape_of(model, given) == Shape::Unknown {
        return None;
    }
    Some(model.all_values(given).iter().all(|value| fits(value, ty)).into())
}

fn name(incident: &Fault) -> Option<&str> {
    match &incident.problem {
        Problem::Undeclared(Some(symbol)) => Some(symbol.name()),
        Problem::UnknownArgument(name) => Some(name),
        _ => None,
    }
}

fn slip_for(model: &Model<'_>, incident: &Fault) -> Option<String> {
    let slip = || misspelling_of(name(incident)?, candidates(model, incident)).map(str::to_owned);
    // A linked file has other names around it in each of its modules.
    if model.project.users(incident.site.file).len() > 1 {
        slip()
    } else {
        model.remembered("slip", incident.site, slip)
    }
}

/// The declared names that could stand in the place of the written one.
fn candidates<'a>(model: &Model<'a>, incident: &Fault) -> Vec<&'a str> {
    if let Problem::Undeclared(Some(symbol)) = &incident.problem {
        let declared = model.project.module(incident.module).declarations.keys();
        let alike = declared.filter(|other| other.is_of_kind(symbol));
        return alike.map(|other| other.name().as_str()).collect();
    }
    let Some(call) = model.expr(incident.operand).and_then(|given| enclosing_block(model, given)) else {
        return Vec::new();
    };
    let variables = model.project.callee(incident.module, call).into_iter().flat_map(|callee| callee.variables());
    variables.map(|(name, _)| name.as_str()).filter(|name| call.body.attribute(name).is_none()).collect()
}

/// The reference that is meant, where its prefix is missing, mistyped or that of another kind.
fn with_other_prefix(model: &Model<'_>, fault: &Fault) -> Option<String> {
    let Problem::Undeclared(symbol) = &fault.problem else { return None };
    let (module, site) = (model.project.module(fault.module), model.site(fault.site)?);
    let written = model.text(fault.site);
    let by_name = |name: &str| {
        // `name = var.name` among the locals may well read a generated variable.
        if module.local(name).is_some_and(|local| local.value.any(|part| part.is_path("var", name))) {
            return None;
        }
        let kinds = [Symbol::Variable(name.into()), Symbol::Local(name.into())];
        let mut declared = kinds.into_iter().filter(|symbol| module.declarations.contains_key(symbol));
        declared.next().filter(|_| declared.next().is_none()).map(|symbol| symbol.to_string())
    };
    match (symbol, &site.expr.kind) {
        (None, ExprKind::Name(name)) => by_name(name),
        (Some(Symbol::Variable(name) | Symbol::Local(name)), _) => by_name(name),
        (Some(Symbol::Resource { mode, kind, name }), _) => {
            let other_mode = if *mode == Mode::Managed { Mode::Data } else { Mode::Managed };
            let twin = Symbol::Resource { mode: other_mode, kind: *kind, name: *name };
            let step = written.strip_prefix(kind.as_str());
            match kind.as_str() {
                _ if module.declarations.contains_key(&twin) => Some(twin.to_string()),
                "vars" | "variable" | "locals" => by_name(name),
                "for_each" | "foreach" if site.blocks.first()?.for_each().is_some() => Some(format!("each{}", step?)),
                _ if module.declarations.contains_key(&Symbol::Call(*kind)) => Some(format!("module.{kind}{}", step?)),
                _ => Some(by_name(kind)? + step?),
            }
        }
        _ => None,
    }
}
