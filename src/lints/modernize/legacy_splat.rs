use crate::edit::{Edit, Fix};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, Splat};
use crate::terraform::{Repetition, Symbol};
use crate::value::Type;

pub const DOCS: Docs = Docs {
    name: "legacy-splat",
    summary: "A splat is written `.*`",
    explanation: "`[*]` has replaced it. The two differ in what follows: `x.*.id[0]` is the first id, while \
        `x[*].id[0]` indexes each id. The fix keeps the meaning, with parentheses or by indexing a declared list or a \
        resource first.",
    caveat: "The fix is safe unless the module allows Terraform 0.11.",
    before: r#"
locals {
  rows  = [{ id = "a" }, { id = "b" }]
  all   = local.rows.*.id
  first = local.rows.*.id[0]
}
"#,
    after: r#"
locals {
  rows  = [{ id = "a" }, { id = "b" }]
  all   = local.rows[*].id
  first = (local.rows[*].id)[0]
}
"#,
};

pub fn check(model: &Model<'_>, expr: &Expr) -> Option<Finding> {
    let ExprKind::Splat(splat) = &expr.kind else { return None };
    if !splat.legacy {
        return None;
    }
    let site = model.site(expr.span).filter(|site| site.argument_kind().is_expression())?;
    let marker = Edit::replace(splat.source.span.after().to(splat.marker), "[*]");
    let marker = if model.text(marker.span).contains('\n') { Edit::replace(splat.marker, "[*]") } else { marker };
    let fix = match site.parent().filter(|parent| parent.base().is_some_and(|base| base.span == expr.span)) {
        None => Fix::evident("write `[*]`", [marker]),
        // In `x[*].a.*.b[0]` no parentheses can end the inner splat alone.
        Some(_) if expr.is_splat_step() => return None,
        Some(next) => index_first(model, splat, next).unwrap_or_else(|| {
            let code = model.edit().text_with(expr.span, &[marker]);
            Fix::evident("write `[*]`, in parentheses", [Edit::replace(expr.span, format!("({code})"))])
        }),
    };
    Some(Finding::new(splat.marker, "`.*` is the legacy form of `[*]`").fix(fix))
}

/// `x.*.id[i]` as `x[i].id`. Only for a list or a resource with `count`, since a splat also takes a set or a single value.
fn index_first(model: &Model<'_>, splat: &Splat, next: &Expr) -> Option<Fix> {
    let ExprKind::Index(_, key) = &next.kind else { return None };
    if !(is_counted(model, &splat.source) || is_list(model, &splat.source)) || key.as_str().is_some() {
        return None;
    }
    let site = model.site(next.span)?;
    // With a constant index the engine checks the whole path against the schema, which try() cannot catch.
    if site.ancestors().any(|parent| parent.args_of("try").or(parent.args_of("can")).is_some()) {
        return None;
    }
    // That check also refuses brackets on a nested block, which a splat's result takes.
    if site.with_steps().expr.span != next.span {
        return None;
    }
    let steps = model.text(splat.marker.until(splat.each.span.after()));
    let code = format!("{}[{}]{steps}", model.text(splat.source.span), model.edit().text(key));
    Some(Fix::evident("index first", [Edit::replace(next.span, code)]))
}

fn is_counted(model: &Model<'_>, source: &Expr) -> bool {
    let Some(symbol @ Symbol::Resource { .. }) = model.reference(source) else { return false };
    model.project.modules_configured_by(source.span.file).all(|module| {
        let block = model.project.module(module).block(&symbol);
        block.is_some_and(|block| matches!(Repetition::of(block), Repetition::Count(_)))
    })
}

/// Whether declared types show a list, which holds for every input.
fn is_list(model: &Model<'_>, source: &Expr) -> bool {
    let values = model.open_values(source);
    !source.is_splat_step() && !values.is_empty() && values.iter().all(|value| matches!(value.ty(), Type::List(_)))
}
