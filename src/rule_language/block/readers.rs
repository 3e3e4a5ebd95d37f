//! Finds the expressions that read an attribute of a resource, and rewrites them.

use super::action::{Path, Shape, Target};
use super::fold::VALUE;
use super::{Edits, Obstacle};
use crate::edit::Edit;
use crate::project::ModuleId;
use crate::rule_language::code::Code;
use crate::rule_language::hole::{Filling, Fillings};
use crate::rule_language::template::Template;
use crate::semantic::{Hop, MemberRead, Model, Place, Trace};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Member, Site, Splat};
use crate::terraform::{Repetition, Symbol};

pub struct Reader<'a> {
    pub site: Site<'a>,
    pub member: Member<'a>,
    /// False where the same expression may also read something that keeps the old name.
    pub is_sure: bool,
}

/// The readers of `path` in the resource or data source `symbol`, in any module.
pub fn find<'a>(model: &Model<'a>, target: &Target, home: ModuleId, symbol: &Symbol, path: &Path) -> Vec<Reader<'a>> {
    let candidates = model.members_named(&path.name);
    if candidates.is_empty() || !may_be_read(model, home, symbol, path) {
        return Vec::new();
    }
    let reader = |&MemberRead { module, expr }: &MemberRead<'a>| {
        let member = expr.as_member()?;
        let trace = model.trace_in(module, member.base);
        let is_own = |place: &Place| place.module == home && place.symbol == *symbol && leads_to(model, place, path);
        if !trace.places.iter().any(is_own) {
            return None;
        }
        Some(Reader { site: model.site(expr.span)?, member, is_sure: is_sure(model, target, &trace, path) })
    };
    let mut readers: Vec<Reader<'a>> = candidates.iter().filter_map(reader).collect();
    // A file that several modules share is listed once for each.
    readers.sort_by_key(|reader| reader.member.name_span);
    readers.dedup_by_key(|reader| reader.member.name_span);
    readers
}

/// Tracing every `.name` in a project is slow, and needless where each reference takes another attribute.
fn may_be_read(model: &Model<'_>, home: ModuleId, symbol: &Symbol, path: &Path) -> bool {
    let Some(block) = model.project.module(home).block(symbol) else { return false };
    let first = path.parents.first().unwrap_or(&path.name);
    let takes_another = |reference: &Expr| {
        let mut site = model.site(reference.span)?.up()?;
        if !Repetition::of(block).is_single() {
            let ExprKind::Index(..) = site.expr.kind else { return None };
            site = site.up()?;
        }
        let is_step = site.expr.root().span == reference.root().span;
        Some(is_step && site.expr.as_member()?.name != first)
    };
    block.body.any(|expr| expr.as_name() == Some("self"))
        || model.references(home, symbol).into_iter().any(|reference| takes_another(reference) != Some(true))
}

/// Whether a place is the instance, or the nested block, that holds the end of `path`.
fn leads_to(model: &Model<'_>, place: &Place, path: &Path) -> bool {
    let Some(block) = model.project.module(place.module).block(&place.symbol) else { return false };
    place.path.get(usize::from(!Repetition::of(block).is_single())..).is_some_and(|within| {
        let names = within.iter().filter_map(|hop| if let Hop::Named(name) = hop { Some(name) } else { None });
        names.eq(&path.parents)
    })
}

fn is_sure(model: &Model<'_>, target: &Target, trace: &Trace, path: &Path) -> bool {
    let is_foreign = |place: &Place| {
        let module = model.project.module(place.module);
        let block = module.block(&place.symbol);
        let names_it = |expr: &Expr| expr.any(|part| part.item(&path.name).is_some());
        match &place.symbol {
            Symbol::Local(_) | Symbol::Output(_) => false,
            Symbol::Call(_) => block.and_then(|call| model.project.callee(place.module, call)).is_none(),
            // A type that names the attribute is an interface, which has to change as well.
            Symbol::Variable(_) => {
                model.project.calling_modules(place.module).is_empty()
                    || block.is_some_and(|block| block.body.attributes.iter().any(|part| names_it(&part.value)))
            }
            Symbol::Resource { .. } => {
                let is_same = |other: &&Place| other.module == place.module && other.symbol == place.symbol;
                let mut ways = trace.places.iter().filter(is_same);
                !block.is_some_and(|block| target.matches(block))
                    || !ways.any(|way| way.is_exact && leads_to(model, way, path))
            }
        }
    };
    let has_name = |object: &Span| model.expr(*object).is_some_and(|object| object.item(&path.name).is_some());
    !trace.is_partial && !trace.objects.iter().any(has_name) && !trace.places.iter().any(is_foreign)
}

impl<'a> Reader<'a> {
    /// Reads `to` instead of `from`, through `read` where the value has changed too.
    pub fn redirected(
        &self,
        model: &Model<'_>,
        from: &Path,
        to: &Path,
        read: Option<&Template>,
        is_never_null: bool,
    ) -> Edits {
        let steps = self.steps(model, from, to)?;
        // Only a plain reference may stand there, and any change of the value triggers alike.
        let Some(read) = read.filter(|_| self.site.argument_kind().is_expression()) else { return Ok(steps) };
        let through = |text: String| {
            let code = Code { is_never_null, ..Code::parse(text).ok_or(Obstacle::Unwritable)? };
            let fillings = Fillings::default().with(VALUE, Filling::Code(code));
            read.folded(model, &fillings).map(|code| code.text).ok_or(Obstacle::Unwritable)
        };
        let (edit, expr) = (model.edit(), self.site.expr);
        let (replaced, code) = match (self.splat(), self.member.default) {
            (Some((whole, splat)), _) if splat.each.span == expr.span => {
                let (name, values) = (edit.fresh_name("value", whole), edit.text_with(whole.span, &steps));
                (whole, format!("[for {name} in {values} : {}]", through(name.clone())?))
            }
            (Some(_), _) => return Err(Obstacle::Unwritable),
            (None, Some(default)) => {
                let value = through(format!("{}.{}", edit.term(self.member.base), to.below(from.shared(to), "[0]")))?;
                (expr, format!("try({value}, {})", edit.text(default)))
            }
            (None, None) => (expr, through(edit.text_with(expr.span, &steps))?),
        };
        Ok(vec![edit.replace(replaced, &code)])
    }

    /// Whether the value already goes through the function that `read` would put around it.
    pub fn goes_through(&self, read: &Template) -> bool {
        let ExprKind::Call(wanted) = &read.root().kind else { return false };
        self.site.outermost().parent().is_some_and(|parent| parent.args_of(wanted.name()).is_some())
    }

    /// The edits that keep the reader's meaning now that the attribute has `shape`. None are needed for most.
    ///
    /// A read of the whole value looks the same in old and new code, and is changed only if `is_old`.
    pub fn reshaped(&self, model: &Model<'_>, shape: Shape, is_old: bool) -> Edits {
        let site = self.site.outermost();
        let (expr, parent) = (site.expr, site.parent());
        let is_base = parent.and_then(Expr::base).is_some_and(|base| base.span == expr.span);
        let is_first_of = |names: &[&str]| {
            let args = names.iter().find_map(|name| parent?.args_of(name));
            args.and_then(<[_]>::first).is_some_and(|first| first.span == expr.span)
        };
        let takes_member = parent.and_then(Expr::as_member).is_some_and(|member| member.base.span == expr.span);
        let is_plain = !site.argument_kind().is_expression();
        match (shape, self.splat()) {
            (Shape::Set, splat) => {
                let is_indexed = is_base && parent.is_some_and(|parent| matches!(parent.kind, ExprKind::Index(..)));
                let needs_list = is_indexed
                    || is_first_of(&["element", "slice", "index"])
                    || parent.is_some_and(|parent| parent.args_of("concat").is_some());
                if !needs_list {
                    Ok(Vec::new())
                } else if splat.is_some() || is_plain {
                    Err(Obstacle::Unwritable)
                } else {
                    Ok(model.edit().call("tolist", self.site.expr))
                }
            }
            (Shape::List, splat) if takes_member || (is_old && splat.is_some() && !is_base) => {
                Ok(vec![Edit::after(expr.span, self.first())])
            }
            (Shape::List, _) if !is_old || is_base || is_plain || is_first_of(&["one", "length"]) => Ok(Vec::new()),
            (Shape::List, _) => Ok(model.edit().call("one", self.site.expr)),
        }
    }

    /// False where the value goes straight to a function that takes no notice of order, or to a resource.
    pub fn may_mind_order(&self) -> bool {
        let site = self.site.outermost();
        match site.parent() {
            Some(parent) => !["toset", "length", "contains", "sort"].iter().any(|name| parent.args_of(name).is_some()),
            None => self.is_passed_on(),
        }
    }

    /// Whether the value as it is becomes an output or a local, whose own readers may take it for a list.
    pub fn is_passed_on(&self) -> bool {
        let is_named =
            self.site.blocks.first().is_some_and(|top| matches!(top.kind.name.as_str(), "output" | "locals"));
        is_named && self.site.is_whole()
    }

    fn steps(&self, model: &Model<'_>, from: &Path, to: &Path) -> Edits {
        if from == to {
            return Ok(Vec::new());
        }
        if from.parents == to.parents {
            return Ok(vec![model.edit().rename(self.member.name_span, &to.name)]);
        }
        let shared = from.shared(to);
        let mut base = self.member.base;
        for name in from.parents.iter().skip(shared).rev() {
            let ExprKind::Index(block, _) = &base.kind else { return Err(Obstacle::Unwritable) };
            base = block.as_member().filter(|member| member.name == name).ok_or(Obstacle::Unwritable)?.base;
        }
        let (expr, steps) = (self.site.expr, to.below(shared, self.first()));
        Ok(vec![match (self.member.default, expr.base()) {
            (None, Some(_)) if expr.root().span == base.root().span => {
                Edit::replace(base.span.until(expr.span.after()), format!(".{steps}"))
            }
            (None, _) => model.edit().replace(expr, &format!("{}.{steps}", model.edit().term(base))),
            (Some(default), _) => model
                .edit()
                .replace(expr, &format!("try({}.{steps}, {})", model.edit().term(base), model.edit().text(default))),
        }])
    }

    /// The step to a list's first element. After `.*`, brackets would index the splat's result.
    fn first(&self) -> &'static str {
        if self.splat().is_some_and(|(_, splat)| splat.legacy) { ".0" } else { "[0]" }
    }

    /// The splat that the reader is a step of.
    fn splat(&self) -> Option<(&'a Expr, &'a Splat)> {
        let splat = self.site.splat()?;
        Some((self.site.ancestors().find(|ancestor| ancestor.span.contains(splat.source.span))?, splat))
    }
}
