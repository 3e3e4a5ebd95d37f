//! Flatten-then-map: turns a `for_each` or `count` over parents into one over their children.

use super::defaults::allows_absence;
use super::keys::{Join, Key};
use crate::edit::{Edit, Fix, attribute_step, is_generic, key_text, plural, singular};
use crate::semantic::{Model, attribute_read, counted_over, definition, each_uses, shape_of};
use crate::syntax::{Attribute, Block, Expr, ExprKind, For, Precedence, is_identifier, parse_expr};
use crate::terraform::{Demand, FOR_EACH, Symbol};
use crate::value::{Name, Shape, Value};

/// How the loop over the parents is written, and what tells one parent from another.
struct Parents<'a> {
    collection: &'a Expr,
    /// The loop's own key variable, if the new loop needs one.
    key_variable: Option<String>,
    variable: String,
    /// The condition of the old loop.
    filter: Option<String>,
    /// What `each.key` was.
    old_key: String,
    /// The attribute that the old key was read from, if it was.
    old_key_attribute: Option<&'a str>,
    /// Set where the old key is only a position, so that attributes name the parent.
    identity: Option<Key>,
}

/// An element of the flattened list.
#[derive(Default)]
struct Row(Vec<Column>);

struct Column {
    name: String,
    code: String,
}

impl Row {
    /// The step that reads `code` from a row, which gains an attribute for it if need be.
    fn column(&mut self, hint: &str, code: &str) -> String {
        if let Some(column) = self.0.iter().find(|column| column.code == code) {
            return attribute_step(&column.name);
        }
        let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}_{number}")));
        let name = names.find(|name| self.0.iter().all(|column| column.name != *name)).unwrap_or_default();
        let step = attribute_step(&name);
        self.0.push(Column { name, code: code.to_owned() });
        step
    }
}

/// The `for_each` or `count` that gives a block one instance for each parent.
pub fn repetition(block: &Block) -> Option<&Attribute> {
    block.for_each_argument().or(block.count_argument())
}

/// The `list` of `list[count.index]` or `element(list, count.index)`.
fn indexed_list(expr: &Expr) -> Option<&Expr> {
    match (&expr.kind, expr.args_of("element")) {
        (ExprKind::Index(list, at), _) if at.bare().is_count_index() => Some(list),
        (_, Some([list, at])) if at.bare().is_count_index() => Some(list),
        _ => None,
    }
}

/// Each place where a block's body reads its parent.
fn parent_uses<'a>(model: &Model<'_>, block: &'a Block, parents: &Parents<'_>) -> Vec<&'a Expr> {
    if block.count().is_none() {
        return each_uses(model, block, "value");
    }
    block.body.find_all(|expr| indexed_list(expr).is_some_and(|list| model.same_code(list, parents.collection)))
}

/// Each place where it reads the parent's key, or its position for anything but to find it.
fn key_uses<'a>(model: &Model<'_>, block: &'a Block, parents: &Parents<'_>) -> Vec<&'a Expr> {
    if block.count().is_none() {
        return each_uses(model, block, "key");
    }
    let lookups = parent_uses(model, block, parents);
    block.body.find_all(|expr| expr.is_count_index() && !lookups.iter().any(|lookup| lookup.span.contains(expr.span)))
}

/// The attributes between the parent and `children`.
pub fn children_path(children: &Expr) -> Option<Vec<&str>> {
    if children.is_each_value() || indexed_list(children).is_some() {
        return Some(Vec::new());
    }
    let member = children.as_member().filter(|member| member.default.is_none_or(Expr::is_empty_literal))?;
    children_path(member.base).map(|path| [path, vec![member.name]].concat())
}

/// How the loop over one parent's children is written.
struct Children<'a> {
    /// The part of `each.value` that holds them.
    expr: &'a Expr,
    path: Vec<&'a str>,
    variable: String,
    identity: Identity,
}

/// What tells one child of a parent from another.
enum Identity {
    /// Its key in a map, which the loop gives this name.
    MapKey(String),
    Attributes(Key),
    /// Its own text.
    Itself,
}

/// Gives `block` one instance for each element of `children`, a part of its `each.value`.
pub fn flatten_then_map<'a>(model: &Model<'a>, block: &'a Block, children: &'a Expr) -> Option<Fix> {
    let Attribute { key: meta_argument, value: for_each } = repetition(block)?;
    let path = children_path(children)?;
    let argument = model.site(children.span)?.attribute.key.name.as_str();
    let noun = if block.kind.name == "module" { argument } else { &block.labels.last()?.name };
    let parents = match block.count() {
        Some(count) => counted_parents(model, block, count)?,
        None => parents(model, for_each, if path.is_empty() { Some(noun) } else { None })?,
    };
    let children = Children::new(model, children, path, &parents, for_each)?;

    let mut row = Row::default();
    let key_steps = key_columns(&mut row, &parents, &children);
    let mut edits = rewritten_body(model, block, &mut row, &parents, &children);

    let local = model.edit().fresh_local(model.module(block.span)?, &local_name(model, for_each, &parents, &children));
    let definition = format!("{local} = {}", flattening(model, block, &row, &parents, &children)?);
    edits.push(add_local(model, block, parents.collection, &definition));

    let join = Join::for_tables(&key_tables(model, block, &parents, &children))?;
    let name = &children.variable;
    let key = join.code(&key_steps.iter().map(|step| format!("{name}{step}")).collect::<Vec<_>>());
    let keyed = model.edit().fit(for_each, format!("{{ for {name} in local.{local} : {key} => {name} }}"), || {
        format!("{{\nfor {name} in local.{local} :\n{key} => {name}\n}}")
    });
    edits.push(model.edit().replace(for_each, &keyed));
    if block.count().is_some() {
        edits.push(Edit::replace(meta_argument.span, FOR_EACH));
    }

    let title = format!("flatten into `local.{local}`, with one instance for each {}", children.variable);
    Some(Fix::plausible(title, edits).touching(block.span))
}

impl<'a> Children<'a> {
    fn new(
        model: &Model<'_>,
        expr: &'a Expr,
        path: Vec<&'a str>,
        parents: &Parents<'_>,
        for_each: &Expr,
    ) -> Option<Self> {
        let is_free = |name: &String| {
            is_identifier(name) && *name != parents.variable && Some(name) != parents.key_variable.as_ref()
        };
        let own_name = singular(path.last().copied().unwrap_or(&parents.variable));
        let variable =
            [&own_name, "member", "child"].iter().map(|hint| model.edit().fresh_name(hint, for_each)).find(is_free)?;

        let lists = model.values(expr);
        let filled = lists.iter().copied().find(|list| list.members().next().is_some());
        let ty = filled.or(model.all_values(expr).first().copied())?.ty();
        let identity = match ty.element().shape() {
            Shape::Sequence | Shape::Set => return None,
            _ if ty.shape() == Shape::Mapping => Identity::MapKey(format!("{variable}_key")),
            Shape::Mapping => Identity::Attributes(Key::choose(&lists, &ty.element())?),
            Shape::Primitive | Shape::Unknown => Identity::Itself,
        };
        Some(Self { expr, path, variable, identity })
    }
}

impl Parents<'_> {
    /// The name of the column for the old key.
    fn key_name(&self) -> String {
        if is_identifier(&self.old_key) { self.old_key.clone() } else { format!("{}_key", self.variable) }
    }
}

/// Adds what makes up the new key to the row, and gives the steps that read those parts from it.
fn key_columns(row: &mut Row, parents: &Parents<'_>, children: &Children<'_>) -> Vec<String> {
    let mut steps = Vec::new();
    if let Some(key) = &parents.identity {
        for (name, code) in key.attributes.iter().zip(key.parts(&parents.variable)) {
            steps.push(row.column(name, &code));
        }
    } else {
        let name = parents.old_key_attribute.map_or_else(|| parents.key_name(), str::to_owned);
        steps.push(row.column(&name, &parents.old_key));
    }
    if let Identity::MapKey(key) = &children.identity {
        steps.push(row.column(key, key));
    }
    let child = row.column(&children.variable, &children.variable);
    match &children.identity {
        Identity::MapKey(_) => {}
        Identity::Attributes(key) => steps.extend(key.parts(&child)),
        Identity::Itself => steps.push(child),
    }
    steps
}

/// Makes each `each.key` and `each.value` in the block read from a row, which gains the columns for that.
fn rewritten_body<'a>(
    model: &Model<'a>,
    block: &'a Block,
    row: &mut Row,
    parents: &Parents<'_>,
    children: &Children<'_>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut read_column = |place: &Expr, name: &str, code: &str| {
        edits.push(Edit::replace(place.span, format!("each.value{}", row.column(name, code))));
    };
    let of_parent = |name: &str| parents.variable.clone() + &attribute_step(name);
    for key in key_uses(model, block, parents) {
        match attribute_read(model, key) {
            Some((read, name)) => read_column(read, name, &of_parent(name)),
            None => read_column(key, &parents.key_name(), &parents.old_key),
        }
    }
    for value in parent_uses(model, block, parents) {
        if let Some(place) = child_use(model, value, &children.path) {
            read_column(place, &children.variable, &children.variable);
        } else if let Some((read, name)) = attribute_read(model, value)
            && read.base().is_some()
            && !allows_absence(model, read)
        {
            read_column(read, name, &of_parent(name));
        } else {
            read_column(value, &parents.variable, &parents.variable);
        }
    }
    edits
}

/// The code that makes the list of rows.
fn flattening(
    model: &Model<'_>,
    block: &Block,
    row: &Row,
    parents: &Parents<'_>,
    children: &Children<'_>,
) -> Option<String> {
    let read_code = row.0.iter().map(|column| column.code.as_str()).chain(parents.filter.as_deref());
    let parent_loop = match &parents.key_variable {
        Some(key) if read_code.into_iter().any(|code| reads(code, key)) => format!("{key}, {}", parents.variable),
        _ => parents.variable.clone(),
    };
    let (child_loop, nothing) = match &children.identity {
        Identity::MapKey(key) => (format!("{key}, {}", children.variable), "{}"),
        _ => (children.variable.clone(), "[]"),
    };
    let parent =
        parent_uses(model, block, parents).into_iter().find(|value| children.expr.span.contains(value.span))?;
    let mut source = model.edit().text_with(children.expr.span, &[Edit::replace(parent.span, &parents.variable)]);
    if model.values(children.expr).iter().any(|list| list.is_null()) {
        source = format!("coalesce({source}, {nothing})");
    }
    let collection = model.edit().text(parents.collection);
    let columns: String = row.0.iter().map(|Column { name, code }| format!("{} = {code}\n", key_text(name))).collect();
    let filter = parents.filter.as_ref().map(|condition| format!(" if {condition}")).unwrap_or_default();
    Some(format!(
        "flatten([\nfor {parent_loop} in {collection} : [\nfor {child_loop} in {source} : {{\n{columns}}}\n]{filter}\n])"
    ))
}

/// Whether an expression reads a variable.
fn reads(code: &str, variable: &str) -> bool {
    parse_expr(code).is_ok_and(|expr| !expr.uses_of(variable).is_empty())
}

/// `team_members`, for the `members` of each `team`.
fn local_name(model: &Model<'_>, for_each: &Expr, parents: &Parents<'_>, children: &Children<'_>) -> String {
    let owner = match &parents.key_variable {
        Some(key) if children.path.is_empty() => key.clone(),
        _ if children.path.is_empty() || is_generic(&parents.variable) => {
            model.edit().element_name(parents.collection, for_each)
        }
        _ => parents.variable.clone(),
    };
    let written = children.path.last().copied().unwrap_or(&parents.variable);
    let is_plural = is_identifier(written) && written != singular(written);
    let noun = if is_plural { written.to_owned() } else { plural(&children.variable) };
    if singular(&noun) == owner { format!("all_{noun}") } else { format!("{owner}_{noun}") }
}

/// Where each parent is nothing but its list of children, `child` is a word for one of those.
fn parents<'a>(model: &Model<'a>, for_each: &'a Expr, child: Option<&str>) -> Option<Parents<'a>> {
    let is_passed_on = |for_: &&For| !for_.groups && for_.value.as_name() == Some(&for_.head.value.name);
    let Some((for_, key)) =
        definition(model, for_each).as_for().filter(is_passed_on).and_then(|for_| Some((for_, for_.key.as_ref()?)))
    else {
        let owner = model.edit().element_name(for_each, for_each);
        let members = child.map(plural).filter(|name| {
            is_identifier(name) && singular(name) != owner && !matches!(name.as_str(), "this" | "names")
        });
        let (key, variable) = if child.is_some() {
            (owner, members.unwrap_or_else(|| "members".to_owned()))
        } else {
            (format!("{owner}_key"), owner)
        };
        return Some(Parents {
            collection: for_each,
            key_variable: Some(key.clone()),
            variable,
            filter: None,
            old_key: key,
            old_key_attribute: None,
            identity: None,
        });
    };
    let key_variable = for_.head.key.as_ref().map(|name| name.name.to_string());
    let lists = model.values(&for_.head.collection);
    let is_position = key_variable.is_some()
        && key.bare().as_name() == key_variable.as_deref()
        && shape_of(model, &for_.head.collection) == Shape::Sequence;
    let element = model.open_values(&for_.head.collection).first()?.ty().element();
    Some(Parents {
        collection: &for_.head.collection,
        key_variable,
        variable: for_.head.value.name.to_string(),
        filter: for_.condition.as_ref().map(|condition| model.edit().text(condition)),
        old_key_attribute: if let ExprKind::Attr(_, step) = &key.bare().kind { Some(&step.name) } else { None },
        old_key: model.edit().text(key.bare()),
        identity: if is_position { Some(Key::choose(&lists, &element)?) } else { None },
    })
}

/// The parents of `count = length(list)`. Their attributes tell them apart, or else their positions.
fn counted_parents<'a>(model: &Model<'a>, block: &'a Block, count: &'a Expr) -> Option<Parents<'a>> {
    let collection = counted_over(model, block)?;
    let filter = match &definition(model, count).kind {
        ExprKind::Conditional(parts) if parts[2].as_number() == Some(0.0) => Some(model.edit().text(&parts[0])),
        ExprKind::Conditional(parts) => Some(format!("!{}", model.edit().operand(&parts[0], Precedence::Unary))),
        _ => None,
    };
    let variable = model.edit().element_name(collection, count);
    let element = model.open_values(collection).first()?.ty().element();
    let index = format!("{variable}_index");
    Some(Parents {
        collection,
        key_variable: Some(index.clone()),
        variable,
        filter,
        old_key: index,
        old_key_attribute: None,
        identity: Key::choose(&model.values(collection), &element),
    })
}

/// The expression that stands for one child, if this `each.value` leads to the children and no list is wanted there.
fn child_use<'a>(model: &Model<'a>, value: &'a Expr, path: &[&str]) -> Option<&'a Expr> {
    let children = path.iter().try_fold(value, |expr, step| {
        attribute_read(model, expr).filter(|(_, name)| name == step).map(|(read, _)| read)
    })?;
    let brackets = model.user(children).filter(|parent| parent.as_tuple().is_some_and(|elements| elements.len() == 1));
    brackets
        .filter(|brackets| model.demand(brackets) == Demand::One)
        .or(Some(children))
        .filter(|place| model.demand(place) != Demand::Many)
}

/// For each known value of `for_each`, the parts of each new key.
fn key_tables(model: &Model<'_>, block: &Block, parents: &Parents<'_>, children: &Children<'_>) -> Vec<Vec<Vec<Name>>> {
    let parts = |key: &Key, object: &Value| {
        key.attributes.iter().filter_map(|name| object.get(name)?.to_text()).collect::<Vec<_>>()
    };
    let rows = |(key, parent): &(Name, Value)| {
        let parent_parts =
            parents.identity.as_ref().map_or_else(|| vec![key.clone()], |identity| parts(identity, parent));
        let held = children.path.iter().try_fold(parent, |value, name| value.get(name));
        let members = held.into_iter().flat_map(Value::members);
        let child_parts: Vec<Vec<Name>> = match (held.and_then(Value::entries), &children.identity) {
            (Some(entries), _) => entries.iter().map(|entry| vec![entry.0.clone()]).collect(),
            (None, Identity::Attributes(key)) => members.map(|child| parts(key, child)).collect(),
            (None, _) => members.filter_map(|child| Some(vec![child.to_text()?])).collect(),
        };
        child_parts.into_iter().map(|child| [parent_parts.clone(), child].concat()).collect::<Vec<_>>()
    };
    let by_key = |value: &Value| match block.for_each() {
        Some(_) => value.entries().map(<[_]>::to_vec),
        None => Some((0..).map(|at: usize| at.to_string().into()).zip(value.elements()?.iter().cloned()).collect()),
    };
    let values = model.values(block.for_each().unwrap_or(parents.collection));
    values.into_iter().filter_map(by_key).map(|entries| entries.iter().flat_map(rows).collect()).collect()
}

/// Puts the new local after the one it is made from, or else in a block of its own before its user.
fn add_local(model: &Model<'_>, block: &Block, collection: &Expr, definition: &str) -> Edit {
    let source = match model.reference(collection.bare()) {
        Some(Symbol::Local(name)) => model.module(block.span).and_then(|module| module.local(&name)),
        _ => None,
    };
    let has_room = |source: &&Attribute| {
        let locals = model.site(source.value.span).and_then(|site| site.blocks.first().map(|locals| locals.span));
        source.key.span.file == block.span.file
            && locals.is_some_and(|locals| model.edit().to_line_end(source.span()).end < locals.end)
    };
    match source.filter(has_room) {
        Some(source) => model.edit().add_after(source.span(), &format!("\n{definition}")),
        None => model.edit().add_block_before(block, &format!("locals {{\n{definition}\n}}")),
    }
}
