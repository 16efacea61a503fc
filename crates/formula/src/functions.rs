//! The functions that every formula has. libm's give every CPU the same digits.

use linalg::{LYAPUNOV_SYSTEM_ORDER, RealPart};

use crate::value::Value;

/// A name that formulas may use without defining it.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// As it is typed.
    pub name: &'static str,
    /// How many arguments it takes: 0 for a quantity, and 2 for two or more.
    pub arity: usize,
    /// What it is, in a line.
    pub meaning: &'static str,
    /// Whether it is a vector or a matrix, though perhaps of one entry.
    pub(crate) is_matrix: bool,
}

impl Word {
    /// A row of a table.
    pub const fn new(name: &'static str, arity: usize, meaning: &'static str) -> Self {
        Self { name, arity, meaning, is_matrix: false }
    }

    /// A name whose value is a vector or a matrix.
    pub const fn matrix(name: &'static str, meaning: &'static str) -> Self {
        Self { name, arity: 0, meaning, is_matrix: true }
    }

    pub(crate) fn takes(&self, count: usize) -> Result<(), String> {
        let Self { name, arity, meaning, .. } = *self;
        let wanted = match arity {
            _ if count == arity || arity == 2 && count > 2 => return Ok(()),
            0 => return Err(format!("`{name}` is not a function; a product needs its `*`")),
            1 => "1 argument".into(),
            2 => "2 or more arguments".into(),
            _ => format!("{arity} arguments"),
        };
        Err(format!("`{name}` takes {wanted}, not {count}: it is {meaning}"))
    }
}

type Function = fn(&[Value]) -> Result<Value, String>;

/// The evaluator works out those with no function, since not every argument is needed just once.
#[rustfmt::skip]
pub(crate) static FUNCTIONS: [(Word, Option<Function>); 19] = [
    (Word::new("sqrt", 1, "the square root"), Some(|x| of(x, f64::sqrt))),
    (Word::new("exp", 1, "the exponential"), Some(|x| of(x, libm::exp))),
    (Word::new("ln", 1, "the natural logarithm"), Some(|x| of(x, libm::log))),
    (Word::new("log", 1, "the natural logarithm"), Some(|x| of(x, libm::log))),
    (Word::new("log2", 1, "the logarithm to base 2"), Some(|x| of(x, libm::log2))),
    (Word::new("log10", 1, "the logarithm to base 10"), Some(|x| of(x, libm::log10))),
    (Word::new("abs", 1, "a number's size"), Some(|x| of(x, f64::abs))),
    (Word::new("ceil", 1, "a number rounded up"), Some(|x| of(x, |x| snapped(x).ceil()))),
    (Word::new("floor", 1, "a number rounded down"), Some(|x| of(x, |x| snapped(x).floor()))),
    (Word::new("min", 2, "the least of some numbers"), Some(|x| among(x, f64::min))),
    (Word::new("max", 2, "the greatest of some numbers"), Some(|x| among(x, f64::max))),
    (Word::new("if", 3, "a where the condition holds and else b, in if(condition, a, b)"), None),
    (Word::new("norm", 1, "a vector's length, or a matrix's spectral norm"), Some(norm)),
    (Word::new("trace", 1, "the sum of the diagonal"), Some(trace)),
    (Word::new("inv", 1, "the pseudo-inverse"), Some(|x| Ok(x[0].matrix()?.pseudo_inverse().into()))),
    (Word::new("eig_min", 1, "the least real part of an eigenvalue"), Some(|x| eig(x, 0))),
    (Word::new("eig_max", 1, "the greatest real part of an eigenvalue"), Some(|x| eig(x, 1))),
    (Word::new("lyapunov", 1, "the Q with A' * Q + Q * A = I"), Some(lyapunov)),
    (Word::new("min_over", 4, "the least over whole tau, in min_over(tau, from, to, formula)"), None),
];

pub(crate) fn function(name: &str) -> Option<&'static (Word, Option<Function>)> {
    FUNCTIONS.iter().find(|(word, _)| word.name == name)
}

fn of(x: &[Value], f: fn(f64) -> f64) -> Result<Value, String> {
    Ok(f(x[0].number()?).into())
}

fn among(x: &[Value], pick: fn(f64, f64) -> f64) -> Result<Value, String> {
    x.iter().try_fold(f64::NAN, |best, x| Ok(pick(best, x.number()?))).map(Value::Number)
}

fn norm(x: &[Value]) -> Result<Value, String> {
    if let Value::Number(_) = x[0] { of(x, f64::abs) } else { Ok(x[0].matrix()?.norm().into()) }
}

fn trace(x: &[Value]) -> Result<Value, String> {
    let m = x[0].square()?;
    Ok(Value::Number((0..m.width()).map(|i| m[(i, i)]).sum()))
}

/// The whole number that x is but for rounding, or else x. 1 / (1 − 0.9) comes out just above 10.
fn snapped(x: f64) -> f64 {
    let allowance = (1e-12 * x.abs()).min(1e-3);
    if (x - x.round()).abs() <= allowance { x.round() } else { x }
}

/// The least real part of an eigenvalue for side 0, and the greatest for side 1.
fn eig(x: &[Value], side: usize) -> Result<Value, String> {
    let matrix = x[0].square()?;
    let extremes = matrix.extreme_real_parts().ok_or("the eigenvalues could not be computed")?;
    let RealPart { value, change } = extremes[side];
    if change > 1e-6 * value.abs() + 1e-12 * matrix.frobenius() {
        return Err(format!(
            "the eigenvalue is ill-conditioned: it came out as {value:.3e}, and rounding moves it by {change:.0e}; most proofs need that of the symmetric part, (A + A') / 2"
        ));
    }
    Ok(value.into())
}

fn lyapunov(x: &[Value]) -> Result<Value, String> {
    let matrix = x[0].square()?;
    let why = if matrix.width() > LYAPUNOV_SYSTEM_ORDER {
        "there is no definite solution: an eigenvalue's real part is 0, or two differ in sign"
    } else {
        "there is no single solution: an eigenvalue is 0, or two add up to 0"
    };
    Ok(matrix.lyapunov().ok_or(why)?.into())
}
