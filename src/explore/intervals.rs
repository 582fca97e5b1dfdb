//! 95% confidence intervals.

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// For a share, by Wilson, "Probable inference, the law of succession, and statistical inference"
/// (1927). It stays sound when something happens in no runs, or in all.
pub(super) fn of_share(hits: u64, runs: u64) -> (f64, f64) {
    let (share, weight) = (hits as f64 / runs as f64, Z * Z / runs as f64);
    let centre = (share + weight / 2.0) / (1.0 + weight);
    let reach = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    (if hits == 0 { 0.0 } else { centre - reach }, if hits == runs { 1.0 } else { centre + reach })
}

/// The mean of all the values of many runs. The values of one run go together, so its interval takes
/// each run as one cluster of a ratio estimate (Cochran, "Sampling Techniques", chapter 9).
#[derive(Clone, Default)]
pub(super) struct Mean {
    /// Values are summed as differences from this one, so that little is lost to rounding.
    origin: f64,
    runs: f64,
    count: f64,
    sum: f64,
    count_by_count: f64,
    count_by_sum: f64,
    sum_by_sum: f64,
}

impl Mean {
    pub fn add_run(&mut self, count: u64, mean: f64) {
        if self.runs == 0.0 {
            self.origin = mean;
        }
        let (count, sum) = (count as f64, count as f64 * (mean - self.origin));
        self.runs += 1.0;
        self.count += count;
        self.sum += sum;
        self.count_by_count += count * count;
        self.count_by_sum += count * sum;
        self.sum_by_sum += sum * sum;
    }

    pub fn value(&self) -> f64 {
        self.origin + self.sum / self.count
    }

    /// How far the interval reaches each way. One run gives none.
    pub fn margin(&self) -> Option<f64> {
        let ratio = self.sum / self.count;
        let residue =
            self.sum_by_sum - 2.0 * ratio * self.count_by_sum + ratio * ratio * self.count_by_count;
        let error = (residue.max(0.0) * self.runs / (self.runs - 1.0)).sqrt() / self.count;
        (self.runs > 1.0 && residue.is_finite()).then(|| student(self.runs - 1.0) * error)
    }
}

/// The 97.5th percentile of Student's t. Past the table it is Fisher's series in `1 / freedom`.
fn student(freedom: f64) -> f64 {
    const FIRST: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    const SERIES: [f64; 4] = [Z, 2.372_27, 2.822_50, 2.555_85];
    let series = || SERIES.iter().rev().fold(0.0, |rest, term| term + rest / freedom);
    FIRST.get(freedom as usize - 1).copied().unwrap_or_else(series)
}

#[cfg(test)]
mod tests {
    use super::{Mean, of_share, student};

    #[track_caller]
    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
    }

    #[test]
    fn the_ends_of_a_share_are_as_far_from_it_as_the_score_test_allows() {
        for (hits, runs) in [(1, 10), (81, 263), (999, 1_000)] {
            let (low, high) = of_share(hits, runs);
            for (end, score) in [(low, 1.96), (high, -1.96)] {
                let error = (end * (1.0 - end) / runs as f64).sqrt();
                assert_near((hits as f64 / runs as f64 - end) / error, score, 1e-3);
            }
        }
        assert_eq!((of_share(0, 20).0, of_share(20, 20).1), (0.0, 1.0));
        assert_near(of_share(0, 20).1, 0.1611, 1e-4);
    }

    #[test]
    fn students_t_agrees_with_its_table() {
        for (freedom, expected) in [(6.0, 2.447), (10.0, 2.228), (30.0, 2.042), (1e6, 1.960)] {
            assert_near(student(freedom), expected, 2e-3);
        }
    }

    #[test]
    fn repeating_a_value_within_its_run_does_not_narrow_the_interval() {
        for count in [1, 1_000] {
            let mut mean = Mean::default();
            [1e12 + 1.0, 1e12 + 2.0, 1e12 + 3.0].into_iter().for_each(|it| mean.add_run(count, it));
            assert_near(mean.value(), 1e12 + 2.0, 1e-3);
            assert_near(mean.margin().unwrap(), 4.303 / 3.0_f64.sqrt(), 1e-6);
        }
    }
}
