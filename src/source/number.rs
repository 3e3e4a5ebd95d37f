//! The engines compute with 512-bit floats. tfmod uses `f64` and gives up where the two could differ.

/// The value of a decimal number, if an `f64` prints it back unchanged.
pub fn exact_number(written: &str) -> Option<f64> {
    let number: f64 = written.parse().ok()?;
    let mantissa = written.split(['e', 'E']).next()?;
    let digits = mantissa.trim_matches(['-', '+', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let in_range = (1e-15..1e15).contains(&number.abs()) || digits == 0;
    if digits <= 15 && in_range && number.is_finite() { Some(number) } else { None }
}

/// The result of arithmetic on `operands`, if nothing was rounded on the way.
pub fn exact_result(operands: &[f64], result: f64) -> Option<f64> {
    let is_exact = |number: &f64| {
        if number.fract() == 0.0 { number.abs() < 1e15 } else { number.abs() < 1e6 && (number * 256.0).fract() == 0.0 }
    };
    if operands.iter().all(is_exact) && is_exact(&result) { Some(result) } else { None }
}
