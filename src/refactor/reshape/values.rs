//! Makes the variable's type a map, and each value that it is given.

use rustc_hash::FxHashSet;

use super::group::{Group, Variable, carriers};
use super::key::{MapKey, is_repeated_over};
use crate::edit::{Edit, key_text, singular};
use crate::project::{CallerKind, ModuleId};
use crate::refactor::declarations::declared_names;
use crate::refactor::draft::Draft;
use crate::refactor::moved::has_state;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::refactor::sources::sources;
use crate::semantic::Model;
use crate::source::{Span, quote};
use crate::syntax::{Expr, ExprKind, For, TokenKind, Tokens};
use crate::terraform::{Symbol, is_reserved};
use crate::value::{Type, Value};

/// How many locals a value is followed through. They may form a cycle.
const MAX_DEPTH: usize = 8;

/// `passed_on` are the arguments that are maps already, by what has been done to the readers.
pub fn edits(
    model: &Model<'_>,
    draft: &Draft<'_>,
    group: &Group,
    key: &MapKey,
    passed_on: &[Span],
) -> Result<Vec<Edit>, Refusal> {
    let (project, mut edits) = (model.project, Vec::new());
    let mut converted = FxHashSet::default();
    for variable in &group.variables {
        let Some(block) = variable.slot().block(model) else { continue };
        if let Some(ExprKind::Call(list)) = block.body.value("type").map(|ty| &ty.bare().kind) {
            edits.push(Edit::replace(list.function.span, "map"));
        }
        edits.extend(block.body.value("description").and_then(|description| redescribed(model, description)));
        let converter = Converter { model, draft, key, variable, element: variable.element_type(model) };
        if let Some(default) = block.body.value("default") {
            edits.extend(converter.convert(default, 0)?);
        }
        for caller in project.callers(variable.module) {
            let Some(value) = caller.arguments.value(&variable.name) else { continue };
            let stays_a_list = |module: &&ModuleId| {
                project.module(**module).variable(&variable.name).is_some()
                    && !group.has(&Variable { module: **module, name: variable.name.clone() })
            };
            if let Some(other) = caller.feeds.iter().find(stays_a_list) {
                let why = format!("this value also goes to the module in {}", project.folder(*other).path.display());
                return Err(draft.refusal(value.span, why));
            }
            // In a test, that is the value which the file or a var file gives.
            let is_inherited = caller.kind == CallerKind::Test && value.bare().is_path("var", &variable.name);
            if !is_inherited && !passed_on.contains(&value.span) && converted.insert(value.span) {
                edits.extend(converter.convert(value, MAX_DEPTH)?);
            }
        }
    }
    Ok(edits)
}

/// "List of endpoints" would be untrue.
fn redescribed(model: &Model<'_>, description: &Expr) -> Option<Edit> {
    let text = model.text(description.span);
    let (lead, word) = [("\"", "List"), ("\"", "list"), ("\"A ", "list"), ("\"The ", "list")]
        .into_iter()
        .find(|(lead, word)| text.starts_with(&format!("{lead}{word} of ")))?;
    let span = description.span.head((lead.len() + word.len()) as u32).tail(word.len() as u32);
    Some(Edit::replace(span, if word == "List" { "Map" } else { "map" }))
}

struct Converter<'c, 'a> {
    model: &'c Model<'a>,
    draft: &'c Draft<'c>,
    key: &'c MapKey,
    variable: &'c Variable,
    element: Type,
}

impl Converter<'_, '_> {
    fn convert(&self, value: &Expr, depth: usize) -> Result<Vec<Edit>, Refusal> {
        let value = value.bare();
        if value.is_null() {
            return Ok(Vec::new());
        }
        if let Some(elements) = value.as_tuple()
            && let Some(edits) = self.literal(value, elements)?
        {
            return Ok(edits);
        }
        if let Some(definition) = self.sole_definition(value).filter(|_| depth > 0) {
            return self.convert(definition, depth - 1);
        }
        in_native_syntax(self.model.project, value.span)?;
        match &value.kind {
            ExprKind::Conditional(parts)
                if parts[1..].iter().any(|it| it.bare().is_empty_literal() || it.is_null()) =>
            {
                Ok([self.convert(&parts[1], depth)?, self.convert(&parts[2], depth)?].concat())
            }
            _ => self.computed(value),
        }
    }

    /// The literal or loop that a local holds, if nothing else reads that local.
    fn sole_definition<'m>(&'m self, reference: &Expr) -> Option<&'m Expr> {
        let (model, module) = (self.model, self.model.module(reference.span)?);
        let local @ Symbol::Local(_) = model.reference(reference)? else { return None };
        let is_sole = model.mentions(module.id, &local).len() == 1
            && declared_names(model.project, module.id, &local).len() == 1
            && model.project.users(reference.span.file).len() == 1;
        let value = module.local(local.name())?.value.bare();
        Some(value).filter(|value| is_sole && (value.as_tuple().is_some() || value.as_for().is_some()))
    }

    /// `None` if an element is not written out.
    fn literal(&self, list: &Expr, elements: &[Expr]) -> Result<Option<Vec<Edit>>, Refusal> {
        let is_json = self.model.project.is_json(list.span.file);
        let (mut keys, mut seen) = (Vec::new(), FxHashSet::default());
        for element in elements {
            let Some(key) = self.spelt_key(element, is_json)? else { return Ok(None) };
            if !seen.insert(key.clone()) {
                let why = format!("this element repeats the {} of another", self.key.describe());
                return Err(self.draft.refusal(element.span, why));
            }
            keys.push(key);
        }
        if !list.is_constant() {
            self.has_known_keys(list)?;
        }
        Ok(Some(if is_json { json_map(list, elements, &keys) } else { self.native_map(list, elements, &keys) }))
    }

    /// The key as it stands before its element in a map. `None` if it cannot be written there.
    fn spelt_key(&self, element: &Expr, is_json: bool) -> Result<Option<String>, Refusal> {
        if !element.as_object().is_some_and(|items| items.iter().all(|item| item.key.as_str().is_some())) {
            return Ok(None);
        }
        if let Some(text) = self.key.text_of_literal(element, &self.element) {
            return Ok(if is_json { json_key(&text) } else { Some(native_key(&text)) });
        }
        if element.is_constant() {
            return Err(self.draft.refusal(element.span, format!("this element has no {}", self.key.describe())));
        }
        let Some(key) = self.written_key(element).filter(|_| !is_json) else { return Ok(None) };
        let is_bare = !matches!(key.kind, ExprKind::Template(_) | ExprKind::Paren(_));
        let code = self.model.edit().text(key);
        Ok(Some(if is_bare { format!("({code})") } else { code }))
    }

    fn written_key<'e>(&self, object: &'e Expr) -> Option<&'e Expr> {
        let name = self.key.attribute().filter(|_| self.key.is_required_by(&self.element))?;
        Some(&object.item(name)?.value).filter(|value| !self.model.text(value.span).contains('\n'))
    }

    /// The elements stay where they are, with their comments. Only brackets and commas change.
    fn native_map(&self, list: &Expr, elements: &[Expr], keys: &[String]) -> Vec<Edit> {
        let (open, close) = (list.span.head(1), list.span.tail(1));
        let mut edits = vec![Edit::replace(open, "{"), Edit::replace(close, "}")];
        if elements.is_empty() {
            return edits;
        }
        let is_broken = self.model.text(list.span).contains('\n');
        let starts = elements.iter().map(|element| element.span).chain([close]);
        let ends = [open].into_iter().chain(elements.iter().map(|element| element.span));
        for (at, gap) in ends.zip(starts).map(|(end, start)| end.until(start)).enumerate() {
            let text = self.model.text(gap);
            let comma = Tokens::new(text).find(|token| token.kind == TokenKind::Symbol(b','));
            let is_edge = at == 0 || at == elements.len();
            if text.contains('\n') {
                edits.extend(comma.map(|comma| Edit::delete(gap.head(comma.range.end as u32).tail(1))));
            } else if is_broken || is_edge {
                let comments = Tokens::new(text).filter(|token| token.kind == TokenKind::Comment);
                let kept: String = comments.map(|token| format!(" {}", &text[token.range])).collect();
                edits.push(Edit::replace(gap, kept + if is_broken { "\n" } else { " " }));
            }
            edits.extend(keys.get(at).map(|key| Edit::after(gap, format!("{key} = "))));
        }
        edits
    }

    fn computed(&self, value: &Expr) -> Result<Vec<Edit>, Refusal> {
        let edit = self.model.edit();
        if !self.key.is_required_by(&self.element) {
            let why = format!("this list is computed, and its elements need not have {}", self.key.describe());
            return Err(self.draft.refusal(value.span, why));
        }
        self.has_known_keys(value)?;
        if let Some(For { key: None, value: element, .. }) = value.as_for()
            && let Some(key) = self.written_key(element)
        {
            let is_broken = self.model.text(value.span.head(2)).ends_with(['\n', '\r']);
            let is_closed_apart = self.model.text(value.span.tail(2)).starts_with(char::is_whitespace);
            return Ok(vec![
                Edit::replace(value.span.head(1), if is_broken { "{" } else { "{ " }),
                Edit::before(element.span, format!("{} => ", edit.text(key))),
                Edit::replace(value.span.tail(1), if is_closed_apart { "}" } else { " }" }),
            ]);
        }
        let hint = singular(&self.variable.name);
        let name = edit.fresh_name(hint.rsplit('_').next().unwrap_or(&hint), value);
        let (head, tail) = (format!("for {name} in "), format!("{} => {name}", self.key.code(&name)));
        let list = edit.text(value);
        let guard =
            if self.may_be_null(value) { format!("{} == null ? null : ", edit.term(value)) } else { String::new() };
        if edit.fits(value, &format!("{guard}{{ {head}{list} : {tail} }}")) {
            return Ok(edit.wrap(value, &format!("{guard}{{ {head}"), &format!(" : {tail} }}")));
        }
        Ok(edit.wrap(value, &format!("{guard}{{\n{head}"), &format!(" :\n{tail}\n}}")))
    }

    /// The list may be null where the module has a meaning for that, and a loop over a null would fail.
    fn may_be_null(&self, value: &Expr) -> bool {
        let declared = self.model.evaluation.declared(self.variable.module, &self.variable.name);
        let takes_null =
            declared.is_some_and(|it| it.default.as_ref().is_some_and(|default| default.is_null() || !it.is_nullable));
        let can_give_null = match &value.kind {
            ExprKind::Tuple(_) | ExprKind::For(_) | ExprKind::Splat(_) => false,
            ExprKind::Call(call) => !matches!(call.name(), "concat" | "flatten" | "values" | "distinct" | "coalesce"),
            _ => true,
        };
        (takes_null && can_give_null) || self.model.all_values(value).iter().any(|given| given.is_null())
    }

    /// One key that is unknown until apply would make the whole map so, where the list had a known length.
    fn has_known_keys(&self, list: &Expr) -> Result<(), Refusal> {
        let (project, Some(module)) = (self.model.project, self.model.module(list.span)) else { return Ok(()) };
        let keys_of = |list: &Value| {
            list.elements()?.iter().map(|it| self.key.text_of(it, &self.element)).collect::<Option<Vec<_>>>()
        };
        let lists: Vec<_> = self.model.values(list).into_iter().filter(|list| !list.is_null()).map(keys_of).collect();
        if lists.iter().flatten().any(|keys| keys.iter().collect::<FxHashSet<_>>().len() < keys.len()) {
            let why = format!("two elements of this list have the same {}", self.key.describe());
            return Err(self.draft.refusal(list.span, why));
        }
        if (!lists.is_empty() && lists.iter().all(Option::is_some)) || self.repeats_by_key() {
            return Ok(());
        }
        let keys: Option<Vec<&Expr>> = match &list.kind {
            ExprKind::Tuple(elements) => elements.iter().map(|element| self.written_key(element)).collect(),
            ExprKind::For(for_) => self.written_key(&for_.value).map(|key| vec![key, &for_.head.collection]),
            _ => None,
        };
        let mut read = keys.unwrap_or(vec![list]).into_iter().flat_map(|key| sources(project, module.id, key));
        let Some((_, symbol)) = read.find(|(_, symbol)| has_state(symbol)) else { return Ok(()) };
        Err(self.draft.refusal(list.span, format!("these keys come from {symbol}, and may be unknown until apply")))
    }

    /// Whether the module needs these keys at plan time as it is.
    fn repeats_by_key(&self) -> bool {
        let sites = carriers(self.model, self.variable.module, &self.variable.symbol());
        sites.iter().any(|site| {
            MapKey::of_loop_over(self.model, site).is_some_and(|own| own == *self.key)
                && site.up().is_some_and(|up| is_repeated_over(self.model, &up))
        })
    }
}

fn native_key(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_reserved(text) { key_text(text) } else { quote(text) }
}

/// `None` for a text that may be read as a template.
fn json_key(text: &str) -> Option<String> {
    if text.contains("${") || text.contains("%{") { None } else { Some(serde_json::Value::from(text).to_string()) }
}

fn json_map(list: &Expr, elements: &[Expr], keys: &[String]) -> Vec<Edit> {
    let keyed = elements.iter().zip(keys).map(|(element, key)| Edit::before(element.span, format!("{key}: ")));
    [Edit::replace(list.span.head(1), "{"), Edit::replace(list.span.tail(1), "}")].into_iter().chain(keyed).collect()
}
