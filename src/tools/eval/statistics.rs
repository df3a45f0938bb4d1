//! How far a pass rate can be trusted.

/// The 95% Wilson interval of a rate.
pub fn wilson(passed: u64, total: u64) -> [f64; 2] {
    const Z: f64 = 1.959_963_985;
    if total == 0 {
        return [0.0, 1.0];
    }
    let n = total as f64;
    let rate = passed as f64 / total as f64;
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    [-spread, spread]
        .map(|spread| ((rate + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

/// The two-sided p-value of Fisher's exact test on two rates, each given as passed and total.
pub fn fisher((a, n): (u64, u64), (b, m): (u64, u64)) -> f64 {
    let passed = a + b;
    let least = (a + b).saturating_sub(m);
    // The logarithm of each table's weight, from the one with the fewest passes on the first side.
    let step =
        |x: u64| (((n - x) * (passed - x)) as f64 / ((x + 1) * (m + x + 1 - passed)) as f64).ln();
    let mut logs = vec![0.0];
    for x in least..passed.min(n) {
        logs.push(logs[logs.len() - 1] + step(x));
    }
    let seen = logs[(a - least) as usize];
    let most = logs.iter().copied().fold(0.0, f64::max);
    let weight = |limit: f64| {
        logs.iter()
            .filter(|&&log| log <= limit + 1e-7)
            .map(|log| (log - most).exp())
            .sum::<f64>()
    };
    weight(seen) / weight(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_give_the_textbook_values() {
        let [low, high] = wilson(8, 10);
        assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
        assert!((fisher((3, 4), (1, 4)) - 34.0 / 70.0).abs() < 1e-9);
        assert!((fisher((1, 10), (11, 14)) - 0.002_759).abs() < 1e-6);
        assert_eq!(fisher((5, 5), (5, 5)), 1.0);
    }
}
