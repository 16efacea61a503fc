//! Values, and what the operators do to them.

use std::sync::Arc;

use linalg::Matrix;

use crate::tree::Operator::{self, *};

/// Comparisons allow this share of the larger side.
const SLACK: f64 = 1e-9;
/// 2⁶⁴ over the golden ratio. A product with it spreads each bit over all the higher ones.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a formula comes to. A vector is a matrix of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, which is also what a 1 × 1 matrix is.
    Number(f64),
    /// A matrix of two entries or more.
    Matrix(Arc<Matrix>),
    /// Whether a condition holds.
    Truth(bool),
}

impl From<f64> for Value {
    fn from(x: f64) -> Self {
        Self::Number(x)
    }
}

impl From<Matrix> for Value {
    fn from(m: Matrix) -> Self {
        if let [x] = *m.entries() { Self::Number(x) } else { Self::Matrix(m.into()) }
    }
}

impl From<&[f64]> for Value {
    fn from(v: &[f64]) -> Self {
        Matrix::new(1, v.into()).into()
    }
}

impl Value {
    /// Such as "a 3 × 3 matrix".
    pub fn shape(&self) -> String {
        match self {
            Self::Number(_) => "a number".into(),
            Self::Truth(_) => "a condition".into(),
            Self::Matrix(m) if m.width() == 1 => format!("a vector of {} entries", m.height()),
            Self::Matrix(m) => format!("a {} × {} matrix", m.height(), m.width()),
        }
    }

    fn is_not(&self, wanted: &str) -> String {
        format!("{wanted} is needed, not {}", self.shape())
    }

    pub(crate) fn number(&self) -> Result<f64, String> {
        if let Self::Number(x) = self { Ok(*x) } else { Err(self.is_not("a number")) }
    }

    pub(crate) fn truth(&self) -> Result<bool, String> {
        if let Self::Truth(is) = self { Ok(*is) } else { Err(self.is_not("a condition")) }
    }

    /// As a matrix that can be decomposed.
    pub(crate) fn matrix(&self) -> Result<Arc<Matrix>, String> {
        match self {
            Self::Number(x) if x.is_finite() => Ok(Matrix::new(1, vec![*x]).into()),
            Self::Matrix(m) if m.entries().iter().all(|x| x.is_finite()) => Ok(m.clone()),
            Self::Truth(_) => Err(self.is_not("a matrix")),
            _ => Err("the entries must be finite".into()),
        }
    }

    pub(crate) fn square(&self) -> Result<Arc<Matrix>, String> {
        let m = self.matrix()?;
        if m.height() == m.width() { Ok(m) } else { Err(self.is_not("a square matrix")) }
    }

    /// The value with each entry moved by up to four units of its last digit. The move depends on the
    /// trial and on the entry's size alone, so a symmetric matrix stays symmetric.
    pub(crate) fn shaken(&self, trial: u64) -> Self {
        let shake = |x: f64| {
            let bits = (x.abs().to_bits() ^ trial.wrapping_mul(SCRAMBLE)).wrapping_mul(SCRAMBLE);
            let share =
                ((bits ^ bits >> 29).wrapping_mul(SCRAMBLE) as i64) as f64 / i64::MAX as f64;
            x * (1.0 + 4.0 * f64::EPSILON * share)
        };
        match self {
            Self::Number(x) => Self::Number(shake(*x)),
            Self::Matrix(m) => each(m, shake),
            Self::Truth(_) => self.clone(),
        }
    }

    pub(crate) fn entries(&self) -> &[f64] {
        match self {
            Self::Number(x) => std::slice::from_ref(x),
            Self::Matrix(m) => m.entries(),
            Self::Truth(_) => &[],
        }
    }
}

fn at_most(a: f64, b: f64) -> bool {
    a <= b || (a - b).is_finite() && a - b <= SLACK * a.abs().max(b.abs())
}

fn each(m: &Matrix, f: impl Fn(f64) -> f64) -> Value {
    Matrix::new(m.width(), m.entries().iter().map(|&x| f(x)).collect()).into()
}

/// By squaring. A negative power is one of the pseudo-inverse.
fn power(base: &Value, exponent: f64) -> Result<Value, String> {
    let base = base.square()?;
    if exponent.fract() != 0.0 || exponent.abs() >= u64::MAX as f64 {
        return Err("a matrix has only whole powers, under 2^64".into());
    }
    let base = if exponent < 0.0 { base.pseudo_inverse().into() } else { base };
    let count = exponent.abs() as u64;
    let mut power = Matrix::identity(base.width());
    for bit in (0..u64::BITS - count.leading_zeros()).rev() {
        power = power.times(&power);
        if count >> bit & 1 == 1 {
            power = power.times(&base);
        }
    }
    Ok(power.into())
}

/// Any operator but the lazy ones.
pub(crate) fn operate(operator: Operator, operands: &[Value]) -> Result<Value, String> {
    use Value::{Matrix as M, Number as N, Truth};
    Ok(match (operator, operands) {
        (Not, [a]) => Truth(!a.truth()?),
        (Negative, [N(a)]) => N(-a),
        (Negative, [M(a)]) => each(a, |a| -a),
        (Transpose, [N(a)]) => N(*a),
        (Transpose, [M(a)]) => a.transposed().into(),
        (AtMost | Greater, &[N(a), N(b)]) => Truth(at_most(a, b) == (operator == AtMost)),
        (AtLeast | Less, &[N(a), N(b)]) => Truth(at_most(b, a) == (operator == AtLeast)),
        (Equal | Unequal, &[N(a), N(b)]) => {
            Truth((at_most(a, b) && at_most(b, a)) == (operator == Equal))
        }
        (Plus, [N(a), N(b)]) => N(a + b),
        (Minus, [N(a), N(b)]) => N(a - b),
        (Times, [N(a), N(b)]) => N(a * b),
        // Adding 0 clears the sign of a zero, which would choose the sign of an infinity.
        (Over, [N(a), N(b)]) => N(a / (b + 0.0)),
        (Power, [N(a), N(b)]) => N(libm::pow(a + 0.0, *b)),
        (Times, [N(x), M(a)] | [M(a), N(x)]) => each(a, |a| a * x),
        (Over, [M(a), N(x)]) => each(a, |a| a / (x + 0.0)),
        (Power, [a @ M(_), N(x)]) => power(a, *x)?,
        (Times, [M(a), M(b)]) if a.width() == b.height() => a.times(b).into(),
        (Plus | Minus, [M(a), M(b)]) if (a.height(), a.width()) == (b.height(), b.width()) => {
            let mut sum = Matrix::clone(a);
            sum.add_scaled(if operator == Plus { 1.0 } else { -1.0 }, b);
            sum.into()
        }
        _ => {
            let shapes = Vec::from_iter(operands.iter().map(Value::shape)).join(" and ");
            let advice = match (operator, operands) {
                (Plus | Minus, [N(_), M(_)] | [M(_), N(_)]) => "; a multiple of `I` may be meant",
                (Times, [M(_), M(_)]) => "; a transpose, `'`, may be missing",
                (Over, [_, M(_)]) => "; multiply by `inv(...)`",
                _ => "",
            };
            return Err(format!("`{}` cannot take {shapes}{advice}", operator.facts().0.trim()));
        }
    })
}
