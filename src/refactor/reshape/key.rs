//! What becomes each element's key.

use super::group::{Group, carriers, past_gates};
use crate::edit::attribute_step;
use crate::eval::evaluate_standalone;
use crate::refactor::request::Refusal;
use crate::repair::keys::{Join, Key};
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, Name, Site, parse_expr};
use crate::value::{Shape, Type, Value, convert_declared};

#[derive(PartialEq)]
pub struct MapKey {
    /// Its code, cut wherever that names the element.
    pieces: Vec<String>,
    /// The attributes that it reads.
    attributes: Vec<Name>,
}

impl MapKey {
    /// The attribute that was asked for, or else the key of a `for_each` over the list, or else the elements' name.
    pub fn choose(model: &Model<'_>, group: &Group, asked: Option<&Name>) -> Result<Self, Refusal> {
        let element = group.variables[0].element_type(model);
        let Type::Object(fields) = &element else { return Err(Refusal("its elements are no objects".into())) };
        let primitives = fields.iter().filter(|field| matches!(field.ty, Type::String | Type::Number));
        let mut choices: Vec<&str> = primitives.map(|field| field.name.as_str()).collect();
        choices.sort_by_key(|name| element.field(name).is_some_and(|field| field.optional.is_some()));
        let advice = match &choices[..] {
            [] => "the elements have no string or number to be keyed by".to_owned(),
            _ => format!("`--key` takes one of: {}", choices.join(", ")),
        };
        if let Some(name) = asked {
            if !choices.contains(&name.as_str()) {
                return Err(Refusal(format!("`{name}` can be no key; {advice}")));
            }
            return Ok(Self::of_attribute(name));
        }
        for variable in &group.variables {
            let sites = carriers(model, variable.module, &variable.symbol());
            let mut loops = sites
                .iter()
                .filter_map(|site| Some((Self::of_loop_over(model, site)?, site.up()?)))
                .collect::<Vec<_>>();
            loops.retain(|(key, _)| key.fits(&element));
            if loops.iter().any(|(_, site)| is_repeated_over(model, site)) {
                loops.retain(|(_, site)| is_repeated_over(model, site));
            }
            if loops.iter().any(|(key, _)| *key != loops[0].0) {
                return Err(Refusal(format!("the module keys it in several ways; {advice}")));
            }
            if let Some((key, _)) = loops.into_iter().next() {
                return Ok(key);
            }
        }
        let is_required =
            |name: &&str| choices.contains(name) && element.field(name).is_some_and(|it| it.optional.is_none());
        match ["name", "key"].into_iter().find(is_required) {
            Some(name) => Ok(Self::of_attribute(&name.into())),
            None => Err(Refusal(format!("no `for_each` shows its key; {advice}"))),
        }
    }

    fn of_attribute(name: &Name) -> Self {
        Self { pieces: vec![String::new(), attribute_step(name)], attributes: vec![name.clone()] }
    }

    /// The key of the `for` that iterates over the expression at a site, if it reads only the element's attributes.
    pub fn of_loop_over(model: &Model<'_>, site: &Site<'_>) -> Option<Self> {
        let for_ =
            site.parent()?.as_for().filter(|for_| for_.head.collection.span == site.expr.span && !for_.groups)?;
        let (key, element) = (for_.key.as_ref()?.bare(), &for_.head.value.name);
        let is_of_element =
            |read: &Expr| read.as_member().is_some_and(|it| it.base.as_name() == Some(element) && it.default.is_none());
        if is_of_element(key) {
            return Some(Self::of_attribute(&key.as_member()?.name.into()));
        }
        let (reads, uses) = (key.find_all(is_of_element), key.find_all(|part| matches!(part.kind, ExprKind::Name(_))));
        if reads.is_empty() || reads.len() != uses.len() {
            return None;
        }
        let (mut pieces, mut copied) = (Vec::new(), key.span.before());
        for name in uses {
            pieces.push(model.text(copied.until(name.span)).to_owned());
            copied = name.span;
        }
        pieces.push(model.text(copied.until(key.span.after())).to_owned());
        Some(Self { pieces, attributes: reads.iter().filter_map(|read| Some(read.as_member()?.name.into())).collect() })
    }

    /// The attribute that is the whole key, if one is.
    pub fn attribute(&self) -> Option<&Name> {
        self.attributes.first().filter(|name| *self == Self::of_attribute(name))
    }

    pub fn as_attribute(&self) -> Option<Key> {
        Some(Key { attributes: vec![self.attribute()?.clone()], join: Join::Separator('-') })
    }

    /// The key of the element that `variable` holds.
    pub fn code(&self, variable: &str) -> String {
        self.pieces.join(variable)
    }

    pub fn describe(&self) -> String {
        format!("`{}`", self.attribute().map_or_else(|| self.code("element"), Name::to_string))
    }

    pub fn fits(&self, element: &Type) -> bool {
        self.attributes.iter().all(|name| element.field(name).is_some_and(|field| field.ty.shape() == Shape::Primitive))
    }

    /// Whether an element has what the key reads before its type fills anything in.
    pub fn is_required_by(&self, element: &Type) -> bool {
        self.attributes.iter().all(|name| element.field(name).is_some_and(|field| field.optional.is_none()))
    }

    /// The key of an element as it is given, before it is converted to `ty`.
    pub fn text_of(&self, element: &Value, ty: &Type) -> Option<Name> {
        let converted = |name: &Name| {
            let field = ty.field(name)?;
            let given = element.get(name).filter(|given| !given.is_null()).or(field.default())?;
            Some((name.clone(), convert_declared(given, &field.ty).value))
        };
        let element = Value::object(self.attributes.iter().map(converted).collect::<Option<_>>()?);
        evaluate_standalone(&parse_expr(&self.code("it")).ok()?, &[("it".into(), element)]).ok()?.to_text()
    }

    /// The key of an object literal, if the attributes that it reads are constants.
    pub fn text_of_literal(&self, object: &Expr, ty: &Type) -> Option<Name> {
        let items = self.attributes.iter().filter_map(|name| Some((name, &object.item(name)?.value)));
        let entry = |(name, value): (&Name, &Expr)| {
            Some((name.clone(), evaluate_standalone(value, &[]).ok().filter(|_| value.is_constant())?))
        };
        self.text_of(&Value::object(items.map(entry).collect::<Option<_>>()?), ty)
    }
}

/// Whether the value at a site is used only to repeat blocks, where a map does as well as an object.
pub fn is_repeated_over(model: &Model<'_>, site: &Site<'_>) -> bool {
    let site = past_gates(site).site;
    let is_counted = |site: &Site<'_>| site.parent().is_some_and(|parent| parent.args_of("length").is_some());
    let (Some(local), Some(module)) = (site.local().filter(|_| site.is_whole()), model.module(site.expr.span)) else {
        return site.is_whole() && site.is_in_for_each();
    };
    carriers(model, module.id, &local).iter().all(|reader| {
        is_counted(reader) || (reader.is_whole() && (reader.is_in_for_each() || reader.local().is_some()))
    })
}
