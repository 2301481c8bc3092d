//! Exact intervals and tests on counts.

use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF, Discrete, Hypergeometric};
use statrs::statistics::{Max, Min};

pub const ALPHA: f64 = 0.05;

/// A share, with its 95% Clopper-Pearson interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: Option<f64>,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        let (hits, misses) = (count as f64, (of - count) as f64);
        // A shape of 0 is no distribution: the interval then reaches the end of the scale.
        let quantile = |a, b, p| Beta::new(a, b).ok().map(|beta| beta.inverse_cdf(p));
        Self {
            count,
            of,
            rate: (of > 0).then(|| hits / of as f64),
            low: quantile(hits, misses + 1.0, ALPHA / 2.0).unwrap_or(0.0),
            high: quantile(hits + 1.0, misses, 1.0 - ALPHA / 2.0).unwrap_or(1.0),
        }
    }

    pub fn among<T>(items: &[T], holds: impl Fn(&T) -> bool) -> Self {
        Self::new(items.iter().filter(|item| holds(item)).count(), items.len())
    }

    /// Fisher's exact test, two-sided. statrs's own loses a tail once its binomials overflow.
    pub fn p_value_against(self, other: Self) -> f64 {
        let [seen, size, hits, all] = [
            self.count,
            self.of,
            self.count + other.count,
            self.of + other.of,
        ]
        .map(|n| n as u64);
        let tables = Hypergeometric::new(all, hits, size).expect("margins of one table");
        let chance = |count| tables.ln_pmf(count).exp();
        let as_unlikely = chance(seen) * (1.0 + 1e-9);
        let chances = (tables.min()..=tables.max()).map(chance);
        chances
            .filter(|&it| it <= as_unlikely)
            .sum::<f64>()
            .min(1.0)
    }
}

/// Holm's adjustment, which keeps the chance of any false difference at `ALPHA`.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let scaled = |p: f64| p * p_values.iter().filter(|&&other| other >= p).count() as f64;
    let adjusted = |&p: &f64| {
        let smaller = p_values.iter().copied().filter(|&other| other <= p);
        smaller.map(scaled).fold(0.0, f64::max).min(1.0)
    };
    p_values.iter().map(adjusted).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!(
            (found - expected).abs() <= expected * 1e-9,
            "{found} is not {expected}"
        );
    }

    /// From `scipy.stats.binomtest(count, of).proportion_ci()`.
    #[test]
    fn intervals_equal_scipys() {
        for (count, of, low, high) in [
            (0, 10, 0.0, 0.30849710781876294),
            (3, 10, 0.06673951117773447, 0.652452850060008),
            (10, 10, 0.6915028921812371, 1.0),
            (27, 100, 0.1860664222907407, 0.3680162729089749),
        ] {
            assert_close(Rate::new(count, of).low, low);
            assert_close(Rate::new(count, of).high, high);
        }
    }

    /// From `scipy.stats.fisher_exact`.
    #[test]
    fn p_values_equal_scipys() {
        for ([a, m, b, n], p) in [
            ([3, 100, 27, 100], 1.6405448102405998e-6),
            ([1, 5, 4, 8], 0.5648795648795648),
            ([150, 600, 200, 600], 0.0018363220849464154),
            ([0, 5, 0, 5], 1.0),
            ([0, 0, 0, 0], 1.0),
        ] {
            assert_close(Rate::new(a, m).p_value_against(Rate::new(b, n)), p);
        }
    }

    #[test]
    fn holm_scales_by_rank_and_keeps_the_order() {
        let adjusted = holm(&[0.04, 0.01, 0.03, 0.01, 0.9]);
        for (found, expected) in adjusted.into_iter().zip([0.09, 0.05, 0.09, 0.05, 0.9]) {
            assert_close(found, expected);
        }
    }
}
