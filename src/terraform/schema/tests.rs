use std::sync::Arc;

use serde_json::{Value, json};

use super::choice::Certainty;
use super::node::{Entry, Node, Table};
use super::{BlockSchema, Nesting, Origin, Provider, ProviderDump, SchemaFile, SchemaKind, Schemas};
use super::{choice, embedded};
use crate::terraform::{Constraint, ProviderSource, Version};
use crate::value::{Field, Type};

const ACME: &str = include_str!("../../../tests/schemas/acme.json");
/// `ACME` as release 1.2.3. Never regenerate it: users have such files.
const FORMAT_1: &[u8] = include_bytes!("../../../tests/schemas/format-1.schema");

fn version(text: &str) -> Version {
    Version::parse_release(text).unwrap()
}

fn provider(schemas: &Schemas, source: &str, constraint: &str) -> Option<Provider> {
    schemas.provider(&ProviderSource::parse(source).unwrap(), &[Constraint::parse(constraint).unwrap()])
}

/// A file of releases whose one resource, `box`, has these bodies.
fn encoded(source: &str, releases: &[(&str, &Value)]) -> Vec<u8> {
    let mut bytes: Option<Vec<u8>> = None;
    for (release, body) in releases {
        let resources = if body.is_null() { json!({}) } else { json!({ "box": { "block": body } }) };
        let dump =
            json!({ "format_version": "1.0", "provider_schemas": { source: { "resource_schemas": resources } } });
        let dumps = ProviderDump::parse_all(&dump.to_string()).unwrap();
        let old = bytes.map(|bytes| SchemaFile::read(bytes).unwrap());
        bytes = Some(SchemaFile::encode(old.as_ref(), version(release), &dumps[0]).unwrap());
    }
    bytes.unwrap()
}

fn stored(bytes: Vec<u8>) -> Schemas {
    Schemas::with_stored(vec![SchemaFile::read(bytes).unwrap()])
}

/// What two releases agree on, in either order.
fn agreed(a: Value, b: Value) -> Arc<BlockSchema> {
    let [forward, backward] = [[("1.0.0", &a), ("1.1.0", &b)], [("1.0.0", &b), ("1.1.0", &a)]].map(|releases| {
        let schemas = stored(encoded("example/acme", &releases));
        provider(&schemas, "example/acme", "~> 1.0").unwrap().block(SchemaKind::Resource, "box").unwrap()
    });
    assert_eq!(format!("{forward:?}"), format!("{backward:?}"));
    forward
}

fn object(fields: &[(&str, Type)]) -> Type {
    Type::object(fields.iter().map(|(name, ty)| Field::new((*name).into(), ty.clone())).collect())
}

#[test]
fn a_dump_and_a_file_of_format_1_say_the_same() {
    let fresh = SchemaFile::encode(None, version("1.2.3"), &ProviderDump::parse_all(ACME).unwrap()[0]).unwrap();
    for bytes in [fresh, FORMAT_1.to_vec()] {
        let acme = provider(&stored(bytes), "example/acme", "1.2.3").unwrap();
        assert!(acme.is_exact());
        assert!(acme.block(SchemaKind::Provider, "acme").unwrap().attributes["token"].is_sensitive);
        assert!(acme.block(SchemaKind::Data, "acme_box").unwrap().attributes["id"].is_required);
        assert!(acme.block(SchemaKind::Resource, "acme_key").is_none());
        assert_eq!(Vec::from_iter(acme.type_names(SchemaKind::Ephemeral)), ["acme_key"]);

        let schema = acme.block(SchemaKind::Resource, "acme_box").unwrap();
        let [name, size, secret, pair, rules, disks] =
            ["name", "size", "secret", "pair", "rules", "disks"].map(|name| &schema.attributes[name]);
        assert!(schema.is_deprecated && name.is_required && name.is_settable && !name.is_computed);
        assert!(size.is_settable && size.is_computed && size.is_deprecated && !size.is_required);
        assert!(secret.is_write_only && secret.ty == Type::Any && !pair.is_settable);
        assert!(rules.accepts_blocks && !disks.accepts_blocks);
        assert!(rules.ty.element().field("port").unwrap().optional.is_none());
        assert!(!rules.nested.as_ref().unwrap().body.attributes["port"].is_required);
        assert!(disks.ty.element().field("gb").unwrap().optional.is_none());
        assert!(disks.ty.element().field("kind").unwrap().optional.is_some());
        let limits = |name: &str| (schema.blocks[name].min_items, schema.blocks[name].max_items);
        assert_eq!(["lid", "label", "timeouts"].map(limits), [(1, Some(2)), (0, None), (0, Some(1))]);
        assert_eq!(schema.blocks["shape"].nesting, Some(Nesting::Group));
        assert_eq!(schema.names().count(), 10);
        let instance = object(&[
            ("name", Type::String),
            ("size", Type::Number),
            ("secret", Type::Unknown),
            ("pair", Type::Tuple([Type::Bool, Type::map(Type::list(Type::String))].into_iter().collect())),
            ("rules", Type::set(object(&[("port", Type::Number)]))),
            ("disks", Type::map(object(&[("gb", Type::Number), ("kind", Type::String)]))),
            ("lid", Type::list(object(&[]))),
            ("label", Type::set(object(&[]))),
            ("shape", object(&[])),
            ("timeouts", object(&[])),
        ]);
        assert_eq!(spelt_out(schema.object_type(true)), instance);
    }
}

#[test]
fn agreed_flags_refuse_least() {
    let schema = agreed(
        json!({ "attributes": {
            "always": { "type": "string", "required": true, "deprecated": true },
            "relaxed": { "type": "string", "required": true, "sensitive": true, "deprecated": true },
            "opened": { "type": "string", "computed": true },
            "dropped": { "type": "string", "required": true },
        } }),
        json!({ "attributes": {
            "always": { "type": "string", "required": true, "deprecated": true },
            "relaxed": { "type": "string", "optional": true },
            "opened": { "type": "string", "optional": true, "write_only": true },
        } }),
    );
    let [always, relaxed, opened, dropped] =
        ["always", "relaxed", "opened", "dropped"].map(|name| &schema.attributes[name]);
    assert!(always.is_required && always.is_deprecated && always.is_in_every_release);
    assert!(!relaxed.is_required && relaxed.is_sensitive && !relaxed.is_deprecated);
    assert!(opened.is_settable && opened.is_computed && opened.is_write_only);
    assert!(!dropped.is_required && !dropped.is_in_every_release && dropped.ty == Type::String);
}

#[test]
fn agreed_types_keep_only_what_is_common() {
    let attribute = |a: Value, b: Value| {
        let body = |ty: Value| json!({ "attributes": { "x": { "type": ty, "optional": true } } });
        agreed(body(a), body(b)).attributes["x"].clone()
    };
    assert_eq!(attribute(json!("string"), json!("number")).ty, Type::Unknown);
    assert_eq!(attribute(json!(["list", "string"]), json!(["set", "string"])).ty, Type::Unknown);
    assert_eq!(attribute(json!(["list", "string"]), json!(["list", "bool"])).ty, Type::list(Type::Unknown));
    let retyped = attribute(json!(["object", { "a": "bool" }]), json!(["object", { "a": "string" }]));
    assert_eq!(retyped.ty, object(&[("a", Type::Unknown)]));

    // No key can be demanded of a written object, and each can be read.
    let grown = attribute(json!(["set", ["object", { "a": "bool" }]]), json!(["set", ["object", { "b": "bool" }]]));
    assert_eq!(grown.ty, Type::set(Type::mapping(Type::Unknown)));
    assert_eq!(spelt_out(&grown.value_type(false)), Type::set(object(&[("a", Type::Bool), ("b", Type::Bool)])));
}

#[test]
fn agreed_blocks_refuse_least() {
    let schema = agreed(
        json!({ "block_types": {
            "limited": { "nesting_mode": "list", "min_items": 2, "max_items": 2 },
            "freed": { "nesting_mode": "list", "max_items": 1 },
            "dropped": { "nesting_mode": "set", "min_items": 1 },
            "either": { "nesting_mode": "list", "min_items": 1 },
        } }),
        json!({
            "attributes": { "either": { "type": "string", "computed": true } },
            "block_types": {
                "limited": { "nesting_mode": "list", "min_items": 1, "max_items": 3,
                    "block": { "attributes": { "new": { "type": "bool", "required": true } } } },
                "freed": { "nesting_mode": "set" },
            },
        }),
    );
    let [limited, freed, dropped] = ["limited", "freed", "dropped"].map(|name| &schema.blocks[name]);
    assert_eq!((limited.nesting, limited.min_items, limited.max_items), (Some(Nesting::List), 1, Some(3)));
    assert!(!limited.body.attributes["new"].is_required);
    assert_eq!((freed.nesting, freed.max_items, freed.value_type(false)), (None, None, Type::Unknown));
    assert!(dropped.min_items == 0 && !dropped.is_in_every_release);
    let either = &schema.attributes["either"];
    assert!(either.accepts_blocks && either.is_settable && !either.is_required && either.ty == Type::Unknown);
    assert!(!schema.blocks.contains_key("either"));
}

#[test]
fn a_release_without_the_type_has_no_say_in_it() {
    let body = json!({ "attributes": { "x": { "type": "bool", "required": true } } });
    let schemas = stored(encoded("example/acme", &[("1.0.0", &Value::Null), ("1.1.0", &body)]));
    let [old, both] = ["1.0.0", "~> 1.0"].map(|range| provider(&schemas, "example/acme", range).unwrap());
    assert!(old.block(SchemaKind::Resource, "box").is_none() && old.type_names(SchemaKind::Resource).is_empty());
    assert!(both.block(SchemaKind::Resource, "box").unwrap().attributes["x"].is_required);
}

#[test]
fn releases_are_chosen_with_their_neighbours() {
    let known = ["5.16.0", "5.60.0", "5.90.0", "6.0.0", "6.40.0"].map(version);
    let choose = |ranges: &[&str]| {
        let ranges: Vec<_> = ranges.iter().map(|range| Constraint::parse(range).unwrap()).collect();
        let choice = choice::choose(&known, &ranges)?;
        Some((Vec::from_iter(choice.versions.into_iter().map(Version::in_full)).join(" "), choice.certainty))
    };
    let all = "5.16.0 5.60.0 5.90.0 6.0.0 6.40.0";
    let cases: &[(&[&str], &str, Certainty)] = &[
        (&["5.60.0"], "5.60.0", Certainty::Exact),
        (&["5.61.2"], "5.60.0 5.90.0", Certainty::Enclosed),
        (&["~> 5.60.0"], "5.60.0 5.90.0", Certainty::Enclosed),
        (&[">= 5.20, <= 5.60"], "5.16.0 5.60.0", Certainty::Enclosed),
        (&["5.1.0"], "5.16.0", Certainty::KnownMajors),
        (&["5.99.0"], "5.90.0 6.0.0", Certainty::Bounded),
        (&["6.50.0"], "6.40.0", Certainty::KnownMajors),
        (&["~> 5.70"], "5.60.0 5.90.0 6.0.0", Certainty::Bounded),
        (&["~> 6.0"], "6.0.0 6.40.0", Certainty::KnownMajors),
        (&[">= 6.45"], "6.40.0", Certainty::LaterMajors),
        (&[">= 5.0"], all, Certainty::LaterMajors),
        (&[">= 3.0"], all, Certainty::OtherMajors),
        (&["< 5.20"], "5.16.0 5.60.0", Certainty::OtherMajors),
        (&["5.16.0", "6.40.0"], "5.16.0 6.40.0", Certainty::Exact),
        (&["~> 3.0", "6.40.0"], "6.40.0", Certainty::OtherMajors),
    ];
    for (ranges, versions, certainty) in cases {
        assert_eq!(choose(ranges), Some((versions.to_string(), *certainty)), "{ranges:?}");
    }
    for range in ["~> 3.0", "< 5.0", "7.0.0", ">= 7.0", "> 6.0, < 5.0"] {
        assert_eq!(choose(&[range]), None, "{range}");
    }
}

#[test]
fn a_file_does_not_depend_on_how_it_came_about() {
    let [a, b, c] = ["bool", "number", "string"].map(|ty| json!({ "attributes": { "x": { "type": ty } } }));
    assert_eq!(
        encoded("example/acme", &[("1.0.0", &a), ("1.10.0", &b)]),
        encoded("example/acme", &[("1.10.0", &c), ("1.0.0", &a), ("1.10.0", &b)]),
    );
}

#[test]
fn stored_releases_join_and_replace_embedded_ones() {
    let schemas = stored(encoded("hashicorp/null", &[("3.2.1", &json!({})), ("3.2.2", &json!({}))]));
    let null = schemas.releases().filter(|release| release.source().as_str() == "hashicorp/null");
    let own: Vec<_> = null.filter(|release| release.origin == Origin::Stored).map(|release| release.version).collect();
    assert_eq!(own, [version("3.2.1"), version("3.2.2")]);
    for (range, names) in [("3.2.1", &["box"][..]), ("~> 3.0", &["box", "null_resource"])] {
        assert_eq!(Vec::from_iter(provider(&schemas, "null", range).unwrap().type_names(SchemaKind::Resource)), names);
    }
}

#[test]
fn damage_is_noticed_and_never_panics() {
    for length in 0..FORMAT_1.len() {
        assert!(SchemaFile::read(FORMAT_1[..length].to_vec()).is_err());
    }
    let dump = &ProviderDump::parse_all(ACME).unwrap()[0];
    for (position, bits) in (0..FORMAT_1.len()).flat_map(|position| [(position, 0x01), (position, 0xFF)]) {
        let mut bytes = FORMAT_1.to_vec();
        bytes[position] ^= bits;
        assert!(SchemaFile::read(bytes.clone()).is_err());
        // As if the checksum had been made to fit.
        let Ok(file) = SchemaFile::read_unchecked(bytes.into()) else { continue };
        _ = SchemaFile::encode(Some(&file), version("2.0.0"), dump);
        if let Some(acme) = provider(&Schemas::with_stored(vec![file]), "example/acme", ">= 0") {
            _ = acme.block(SchemaKind::Resource, "acme_box").map(|schema| schema.object_type(false).clone());
        }
    }
}

#[test]
fn tables_that_loop_or_explode_are_refused() {
    let doubled = |times: usize| {
        let mut table = Table::default();
        let leaf = table.add(Node::Bool);
        (0..times).fold(leaf, |part, _| table.add(Node::Tuple(vec![part, part])));
        Entry { nodes: table.into_nodes(), bodies: Vec::new() }
    };
    assert!(doubled(10).validated().is_some());
    assert!(doubled(100).validated().is_none());
    let mut looping = doubled(1);
    looping.nodes.remove(0);
    assert!(looping.validated().is_none());
}

#[test]
fn every_embedded_type_decodes() {
    for bytes in embedded::FILES {
        SchemaFile::read(bytes.to_vec()).unwrap();
    }
    assert!(embedded::FILES.iter().map(|bytes| bytes.len()).sum::<usize>() < 2_500_000);
    let on_disk = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/schemas")).unwrap().flatten();
    let is_schema = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".schema");
    assert_eq!(on_disk.filter(is_schema).count(), embedded::FILES.len());

    let mut decoded = 0;
    for file in embedded::files() {
        let provider = Schemas::with_stored(Vec::new()).provider(&file.source, &[Constraint::ANY]).unwrap();
        assert!(provider.block(SchemaKind::Provider, "").is_some());
        for kind in [SchemaKind::Resource, SchemaKind::Data, SchemaKind::Ephemeral] {
            for name in provider.type_names(kind) {
                let schema = provider.block(kind, name).unwrap_or_else(|| panic!("{name} does not decode"));
                assert_eq!(
                    schema.object_type(false).record().map(|record| record.members().len()),
                    Some(schema.names().count()),
                    "{name}"
                );
                decoded += 1;
            }
        }
    }
    assert!(decoded > 5000);
}

#[test]
fn the_embedded_aws_is_the_real_one() {
    let resource = |range: &str, name: &str| {
        provider(&Schemas::embedded(), "hashicorp/aws", range).unwrap().block(SchemaKind::Resource, name).unwrap()
    };
    let instance = resource(">= 5.0", "aws_instance");
    assert!(Arc::ptr_eq(&instance, &resource(">= 5.0", "aws_instance")));
    assert_eq!(instance.attributes["vpc_security_group_ids"].ty, Type::set(Type::String));
    assert_eq!(instance.blocks["root_block_device"].max_items, Some(1));
    assert!(resource(">= 5.0", "aws_security_group").attributes["ingress"].accepts_blocks);
    assert!(resource("6.46.0", "aws_db_instance").attributes["password_wo"].is_write_only);
    assert!(!resource(">= 5.0", "aws_eip").attributes["vpc"].is_in_every_release);
    assert!(!resource("~> 6.0", "aws_eip").attributes.contains_key("vpc"));
}

/// The type with each record in it as an object type.
fn spelt_out(ty: &Type) -> Type {
    match ty.record() {
        Some(record) => Type::object(
            record.members().iter().map(|it| crate::value::Field::new(it.name.clone(), spelt_out(&it.ty))).collect(),
        ),
        None => ty.map_parts(spelt_out).unwrap_or_else(|| ty.clone()),
    }
}
