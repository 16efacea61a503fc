//! TR(v, Q, R): the maximum of vᵀw − ½ wᵀQw over ‖w‖ ≤ R, in the basis where Q is diagonal.

use linalg::{largest, norm};

/// The maximum, given Q's eigenvalues `q`, which are at least 0.
///
/// By duality it is the least, over λ ≥ 0, of ½ Σ v²/(q + λ) + ½ λR². The maximiser is then
/// w = v/(q + λ), where λ is 0 if that w is inside the ball, and otherwise makes ‖w‖ = R.
pub(crate) fn trust_region(v: &[f64], q: &[f64], radius: f64) -> f64 {
    let length = norm(v);
    if !length.is_finite() {
        return f64::NAN;
    }
    // From below the root, Newton's method on 1/‖w‖ − 1/R rises to it without overshooting.
    let one_coordinate = largest(v.iter().zip(q).map(|(v, q)| v.abs() - q * radius));
    let mut lambda = one_coordinate.max(length - largest(q.iter().copied()) * radius) / radius;
    let mut dual = f64::NAN;
    for _ in 0..200 {
        let mut v_w = 0.0;
        let mut w_w = 0.0;
        let mut slope = 0.0;
        for (v, q) in v.iter().zip(q).filter(|(v, _)| **v != 0.0) {
            let inverse = 1.0 / (q + lambda);
            let w = v * inverse;
            v_w += v * w;
            w_w += w * w;
            slope += w * w * inverse;
        }
        dual = 0.5 * (v_w + lambda * radius * radius);
        let excess = w_w.sqrt() / radius - 1.0;
        if excess < 1e-13 {
            break;
        }
        lambda += excess * w_w / slope;
    }
    dual
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_forms_hold() {
        let close = |found: f64, wanted: f64| assert!((found - wanted).abs() < 1e-13, "{found}");
        close(trust_region(&[3.0, 4.0], &[0.0, 0.0], 2.0), 10.0);
        close(trust_region(&[3.0, 4.0], &[1.0, 2.0], 9.0), 8.5);
        close(trust_region(&[3.0, 4.0], &[1.0, 1.0], 1.0), 4.5);
        close(trust_region(&[0.0, 1.0], &[0.0, 1.0], 2.0), 0.5);
        close(trust_region(&[0.0, 0.0], &[0.0, 1.0], 2.0), 0.0);
        assert!(trust_region(&[f64::NAN, 1.0], &[0.0, 1.0], 2.0).is_nan());
    }
}
