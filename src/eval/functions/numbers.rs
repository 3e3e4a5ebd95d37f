//! Arithmetic. A result that an `f64` may have rounded is unknown.

use super::signature::Body::{Lenient, Strict};
use super::signature::Parameter::{Any, Number, Numbers};
use super::signature::{Function, number, require_elements, spread, unknown, whole};
use super::{Outcome, Refusal};
use crate::source::exact_result;
use crate::value::{Type, Value, convert};

pub const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[Number], Strict(Number, |args| Ok(Value::number(number(&args[0]).abs())))),
    Function::new("ceil", &[Number], Strict(Number, |args| rounded(number(&args[0]).ceil()))),
    Function::new("floor", &[Number], Strict(Number, |args| rounded(number(&args[0]).floor()))),
    Function::new("log", &[Number, Number], Strict(Number, log)),
    Function::new("max", &[Number], Strict(Number, |args| extreme(args, f64::gt))).at_least(1),
    Function::new("min", &[Number], Strict(Number, |args| extreme(args, f64::lt))).at_least(1),
    Function::new("parseint", &[Any, Number], Lenient(parseint)),
    Function::new("pow", &[Number, Number], Strict(Number, pow)),
    Function::new("range", &[Number], Strict(Numbers, range)).between(1, 3),
    Function::new("signum", &[Number], Strict(Number, |args| Ok(Value::number(whole(&args[0])?.signum() as f64)))),
    Function::new("sum", &[Any], Lenient(sum)),
];

/// The engines' own limit on `range`.
const MAX_RANGE: usize = 1024;

/// The engines round through an integer, which has no negative zero.
fn rounded(number: f64) -> Outcome {
    Ok(Value::number(number + 0.0))
}

fn extreme(args: &[Value], beats: fn(&f64, &f64) -> bool) -> Outcome {
    let best = args.iter().reduce(|best, arg| if beats(&number(arg), &number(best)) { arg } else { best });
    Ok(best.cloned().unwrap_or(Value::UNKNOWN))
}

/// Only powers of two in base two: elsewhere the last digit depends on the engine's mathematics library.
fn log(args: &[Value]) -> Outcome {
    let exponent = (0..=20).find(|exponent| f64::from(1 << exponent) == number(&args[0]));
    if number(&args[1]) != 2.0 {
        return unknown(Type::Number);
    }
    Ok(Value::number_or_unknown(exponent.map(f64::from)))
}

fn pow(args: &[Value]) -> Outcome {
    let (base, exponent) = (number(&args[0]), number(&args[1]));
    if exponent.fract() != 0.0 || !(0.0..=64.0).contains(&exponent) {
        return unknown(Type::Number);
    }
    let power = (0..exponent as u8).try_fold(1.0, |power, _| exact_result(&[base], power * base));
    Ok(Value::number_or_unknown(power))
}

fn parseint(args: &[Value]) -> Outcome {
    if !matches!(args[0].ty(), Type::String | Type::Unknown) {
        return Err(Refusal::Argument { index: 0, wanted: Type::String });
    }
    let (Some(written), false) = (args[0].as_str(), args[1].is_unknown()) else { return unknown(Type::Number) };
    let base = whole(&args[1])?;
    if !(2..=62).contains(&base) {
        return Err(Refusal::Value("needs a base from 2 to 62"));
    }
    let digit = |c: char| {
        // Above base 36, capitals are digits of their own.
        let digit = i64::from(c.to_digit(36)?) + if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        if digit < base { Some(digit as f64) } else { None }
    };
    let digits = written.strip_prefix(['+', '-']).unwrap_or(written);
    let size = digits.chars().try_fold(0.0, |size, c| Some(size * base as f64 + digit(c)?));
    let size = if digits.is_empty() { None } else { size };
    let size = size.ok_or(Refusal::Value("cannot read the string in that base"))?;
    Ok(Value::number_or_unknown(exact_result(&[], if written.starts_with('-') { 0.0 - size } else { size })))
}

fn range(args: &[Value]) -> Outcome {
    let (start, end) = if args.len() == 1 { (0.0, number(&args[0])) } else { (number(&args[0]), number(&args[1])) };
    let step = args.get(2).map_or(if end < start { -1.0 } else { 1.0 }, number);
    if exact_result(&[start, step], 0.0).is_none() || (step == 0.0 && start == end) {
        return unknown(Type::list(Type::Number));
    }
    if step == 0.0 || (end - start) * step < 0.0 {
        return Err(Refusal::Value("needs a step that leads from the start to the limit"));
    }
    let steps = std::iter::successors(Some(start), |current| Some(current + step));
    let within = steps.take_while(|current| if step < 0.0 { *current > end } else { *current < end });
    let numbers: Vec<Value> =
        within.take(MAX_RANGE + 1).map(|current| Value::number_or_unknown(exact_result(&[], current))).collect();
    if numbers.len() > MAX_RANGE {
        return Err(Refusal::Value("cannot make more than 1024 numbers"));
    }
    Ok(Value::list(Type::Number, numbers))
}

fn sum(args: &[Value]) -> Outcome {
    let wrong_type = || Refusal::Argument { index: 0, wanted: Type::list(Type::Number) };
    require_elements(&args[0], 0).map_err(|_| wrong_type())?;
    let Some(terms) = spread(&args[0]) else {
        // An empty list fails too, so the element type alone decides.
        convert(&Value::unknown(args[0].ty().element()), &Type::Number).ok_or_else(wrong_type)?;
        return unknown(Type::Number);
    };
    if terms.is_empty() {
        return Err(Refusal::Value("cannot add up an empty list"));
    }
    let mut total = Some(-0.0);
    for term in terms.iter() {
        if term.is_null() {
            return Err(Refusal::Null { index: 0 });
        }
        let term = convert(term, &Type::Number).ok_or_else(wrong_type)?.as_number();
        total = total.zip(term).and_then(|(total, term)| exact_result(&[term], total + term));
    }
    Ok(Value::number_or_unknown(total))
}
