//! Reads what `terraform providers schema -json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::block::{Nesting, SchemaKind};
use super::node::{Flag, Flags, Node, NodeId, Table};
use crate::syntax::Name;
use crate::terraform::ProviderSource;

/// One provider's schema. A dump does not say which version that is.
pub struct ProviderDump {
    /// As the dump has it, with its host.
    pub address: Name,
    pub source: ProviderSource,
    pub(super) nodes: Vec<Node>,
    /// The provider's own block has an empty name.
    pub(super) bodies: BTreeMap<(SchemaKind, Name), NodeId>,
}

#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error("not the output of `terraform providers schema -json`: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("its `format_version` is {0}, and this tfmod reads 0.x and 1.x")]
    Format(String),
    #[error("`{0}` is not the address of a provider")]
    Address(Name),
    #[error("in `{within}`, the attribute `{attribute}` has no type that this tfmod can read")]
    Type { within: Name, attribute: Name },
}

#[derive(Deserialize)]
struct Dump {
    format_version: String,
    #[serde(default)]
    provider_schemas: BTreeMap<Name, JsonProvider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonProvider {
    provider: JsonSchema,
    resource_schemas: BTreeMap<Name, JsonSchema>,
    data_source_schemas: BTreeMap<Name, JsonSchema>,
    ephemeral_resource_schemas: BTreeMap<Name, JsonSchema>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonSchema {
    block: JsonBody,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonBody {
    attributes: BTreeMap<Name, JsonAttribute>,
    block_types: BTreeMap<Name, JsonBlock>,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonAttribute {
    r#type: Value,
    nested_type: Option<JsonNestedType>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    deprecated: bool,
    write_only: bool,
}

#[derive(Deserialize)]
struct JsonNestedType {
    nesting_mode: Nesting,
    #[serde(default)]
    attributes: BTreeMap<Name, JsonAttribute>,
}

#[derive(Deserialize)]
struct JsonBlock {
    nesting_mode: Nesting,
    #[serde(default)]
    block: JsonBody,
    #[serde(default)]
    min_items: u32,
    #[serde(default)]
    max_items: u32,
}

impl ProviderDump {
    pub fn parse_all(json: &str) -> Result<Vec<Self>, DumpError> {
        let dump: Dump = serde_json::from_str(json)?;
        if !matches!(dump.format_version.split('.').next(), Some("0" | "1")) {
            return Err(DumpError::Format(dump.format_version));
        }
        dump.provider_schemas.into_iter().map(|(address, provider)| Self::new(address, provider)).collect()
    }

    fn new(address: Name, provider: JsonProvider) -> Result<Self, DumpError> {
        let source = ProviderSource::parse(&address).ok_or_else(|| DumpError::Address(address.clone()))?;
        let kinds = [
            (SchemaKind::Provider, BTreeMap::from([(Name::default(), provider.provider)])),
            (SchemaKind::Resource, provider.resource_schemas),
            (SchemaKind::Data, provider.data_source_schemas),
            (SchemaKind::Ephemeral, provider.ephemeral_resource_schemas),
        ];
        let (mut table, mut bodies) = (Table::default(), BTreeMap::new());
        for (kind, schemas) in kinds {
            for (name, schema) in schemas {
                let within = if name.is_empty() { address.clone() } else { name.clone() };
                let id = body(&mut table, schema.block).map_err(|attribute| DumpError::Type { within, attribute })?;
                bodies.insert((kind, name), id);
            }
        }
        Ok(Self { address, source, nodes: table.into_nodes(), bodies })
    }
}

/// Fails with the name of an attribute whose type cannot be read.
fn body(table: &mut Table, json: JsonBody) -> Result<NodeId, Name> {
    let mut members = Vec::new();
    for (name, json) in json.attributes {
        members.push(attribute(table, name, json)?);
    }
    for (name, JsonBlock { nesting_mode: nesting, block, min_items, max_items }) in json.block_types {
        let body = body(table, block)?;
        members.push(table.add(Node::Block { name, nesting, min_items, max_items, body }));
    }
    Ok(table.add(Node::Body { members, is_deprecated: json.deprecated }))
}

fn attribute(table: &mut Table, name: Name, json: JsonAttribute) -> Result<NodeId, Name> {
    let ty = match json.nested_type {
        Some(JsonNestedType { nesting_mode: nesting, attributes }) => {
            let body = body(table, JsonBody { attributes, ..JsonBody::default() })?;
            table.add(Node::NestedType { nesting, body })
        }
        None => plain_type(table, &json.r#type).ok_or_else(|| name.clone())?,
    };
    let flags = Flags::default()
        .with(Flag::Required, json.required)
        .with(Flag::Optional, json.optional)
        .with(Flag::Computed, json.computed)
        .with(Flag::Sensitive, json.sensitive)
        .with(Flag::Deprecated, json.deprecated)
        .with(Flag::WriteOnly, json.write_only);
    Ok(table.add(Node::Attribute { name, flags, ty }))
}

/// A type is a word, as `"string"`, or a word and its parts, as `["list", "string"]`.
fn plain_type(table: &mut Table, json: &Value) -> Option<NodeId> {
    let parts = &json[1];
    let node = match json.as_str().or(json[0].as_str())? {
        "dynamic" => Node::Any,
        "bool" => Node::Bool,
        "number" => Node::Number,
        "string" => Node::String,
        "list" => Node::List(plain_type(table, parts)?),
        "set" => Node::Set(plain_type(table, parts)?),
        "map" => Node::Map(plain_type(table, parts)?),
        "tuple" => Node::Tuple(parts.as_array()?.iter().map(|part| plain_type(table, part)).collect::<Option<_>>()?),
        // A third element lists optional attributes, which a provider's plain types are not meant to have.
        "object" if !json[2].is_null() => Node::Any,
        "object" => {
            let mut fields = Vec::new();
            for (name, part) in parts.as_object()? {
                let ty = plain_type(table, part)?;
                fields.push(table.add(Node::Field { name: name.into(), ty }));
            }
            Node::Object(fields)
        }
        _ => return None,
    };
    Some(table.add(node))
}
