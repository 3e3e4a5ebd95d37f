//! Knowing less about an input never adds an error, and never gives a contradicting answer.

use super::differential::declared_type;
use super::generator::{Generator, Random};
use super::{assert_none, evaluate, is_compatible, setting, show};
use crate::syntax::Atom;
use crate::value::{Kind, Shape, Type, Value, convert_declared};

#[test]
fn an_unknown_operand_adds_no_error_and_no_contradiction() {
    let (mut generator, count, seed) = settings();
    let mut complaints = Vec::new();
    for _ in 0..count {
        generator.inputs = Some(Vec::new());
        let text = generator.expression();
        let written = generator.inputs.take().unwrap_or_default();
        let bind =
            |(index, input): (usize, &String)| Some((Atom::new(&format!("input{index}")), evaluate(input, &[]).ok()?));
        let Some(inputs) = written.iter().enumerate().map(bind).collect::<Option<Vec<(Atom, Value)>>>() else {
            continue;
        };
        let exact = evaluate(&text, &inputs);
        // Where the exact answer is itself in doubt, the expression may well fail.
        let succeeds = evaluate(&format!("can({text})"), &inputs).is_ok_and(|can| can.as_bool() == Some(true));
        let Ok(exact_value) = &exact else { continue };
        if !succeeds || inputs.is_empty() {
            continue;
        }
        for _ in 0..3 {
            let blurred: Vec<_> =
                inputs.iter().map(|(name, value)| (*name, blur(value, &mut generator.random))).collect();
            let vague = evaluate(&text, &blurred);
            if !vague.as_ref().is_ok_and(|vague| is_compatible(vague, exact_value)) {
                let describe = |((name, value), was): (&(Atom, Value), &String)| {
                    format!("\n  {name} = {value} : {}, was {was}", value.ty())
                };
                let inputs: String = blurred.iter().zip(&written).map(describe).collect();
                complaints.push(format!("{text}{inputs}\n  exact: {}\n  vague: {}", show(&exact), show(&vague)));
                break;
            }
        }
    }
    assert_none(complaints, seed);
}

#[test]
fn an_unknown_argument_adds_no_mismatch_and_no_contradiction() {
    let (mut generator, count, seed) = settings();
    let mut complaints = Vec::new();
    for _ in 0..count / 5 {
        let (written_type, written) = generator.declaration();
        let (ty, Ok(value)) = (declared_type(&written_type), evaluate(&written, &[])) else { continue };
        let blurred = blur(&value, &mut generator.random);
        let (exact, vague) = (convert_declared(&value, &ty), convert_declared(&blurred, &ty));
        let succeeds = exact.errors.is_empty() && exact.value.is_known();
        if succeeds && !(vague.errors.is_empty() && is_compatible(&vague.value, &exact.value)) {
            let [blurred, exact, vague] = [blurred, exact.value, vague.value].map(|value| show(&Ok(value)));
            complaints
                .push(format!("{written} as {written_type}\n  given: {blurred}\n  exact: {exact}\n  vague: {vague}"));
        }
    }
    assert_none(complaints, seed);
}

fn settings() -> (Generator, u64, u64) {
    let seed = setting("TFMOD_PROPERTY_SEED", 1);
    (Generator::new(seed), setting("TFMOD_PROPERTY_COUNT", 5000), seed)
}

/// The value with some or all of it unknown.
fn blur(value: &Value, random: &mut Random) -> Value {
    if random.percent(40) {
        return Value::unknown(blur_type(&value.ty(), random));
    }
    let element = || value.ty().element();
    let mut member = |member: &Value| match value.kind {
        Kind::Tuple(_) | Kind::Object(_) => blur(member, random),
        _ if random.percent(30) && !element().has_any() => Value::unknown(element()),
        _ => member.clone(),
    };
    match &value.kind {
        Kind::Tuple(items) => Value::tuple(items.iter().map(member).collect()),
        Kind::List(items) => Value::list(element(), items.iter().map(member).collect()),
        Kind::Object(entries) | Kind::Map(entries) => {
            let mut entries: Vec<_> = entries.iter().map(|(key, value)| (key.clone(), member(value))).collect();
            if random.percent(20) {
                entries.retain(|_| random.percent(60));
                return Value::partial(entries);
            }
            if matches!(value.kind, Kind::Map(_)) { Value::map(element(), entries) } else { Value::object(entries) }
        }
        _ => value.clone(),
    }
}

fn blur_type(ty: &Type, random: &mut Random) -> Type {
    match (ty.shape(), random.below(5)) {
        (Shape::Unknown, _) | (_, 0) => Type::Unknown,
        (Shape::Sequence, 1) => Type::sequence(blur_type(&ty.element(), random)),
        (Shape::Mapping, 1) => Type::mapping(blur_type(&ty.element(), random)),
        _ => ty.map_parts(|part| blur_type(part, random)).unwrap_or_else(|| ty.clone()),
    }
}
