//! Each distribution's draws against its distribution function, and against the mean that estimates use.

use super::start;
use crate::ir::Expr;
use crate::world::{Eval, Frame, Randomness, Stream, StreamPositions};

const DRAWS: usize = 20_000;

/// The sorted draws of an expression, and its value in an estimate.
fn draws_of(written: &str) -> (Vec<f64>, f64) {
    let run = start(&format!("type Sample: Thing {{ x: Number = 1.0 * {written} }}"));
    let program = &run.compiled.program;
    let expr: &Expr = &program.types.iter().last().unwrap().defaults[0].1;
    let (mut frame, mut positions) = (Frame::new(), StreamPositions::default());
    let mut eval = Eval::new(program, &run.core.world, &mut frame);
    let mean = eval.value(expr).unwrap().number().unwrap();
    eval.randomness = Randomness::Drawn(&mut positions, Stream::seeded(1).named(written));
    let mut draws: Vec<f64> =
        (0..DRAWS).map(|_| eval.value(expr).unwrap().number().unwrap()).collect();
    draws.sort_by(f64::total_cmp);
    (draws, mean)
}

/// Kolmogorov's statistic, scaled by the root of the count. `gap` is how far apart the values of a count are.
fn misfit(draws: &[f64], share_up_to: &dyn Fn(f64) -> f64, gap: f64) -> f64 {
    let (count, mut below, mut furthest) = (draws.len() as f64, 0.0, 0.0_f64);
    for equals in draws.chunk_by(|a, b| a == b) {
        furthest = furthest.max((below / count - share_up_to(equals[0] - gap)).abs());
        below += equals.len() as f64;
        furthest = furthest.max((below / count - share_up_to(equals[0])).abs());
    }
    furthest * count.sqrt()
}

/// True draws go above this once in a thousand seeds.
const MOST_MISFIT: f64 = 1.95;

fn assert_fits(written: &str, gap: f64, share_up_to: impl Fn(f64) -> f64) {
    let (draws, mean) = draws_of(written);
    let found = misfit(&draws, &share_up_to, gap);
    assert!(found < MOST_MISFIT, "{written} has a misfit of {found}");

    let average = draws.iter().sum::<f64>() / DRAWS as f64;
    let variance = draws.iter().map(|it| (it - average).powi(2)).sum::<f64>() / DRAWS as f64;
    let allowed = 4.0 * (variance / DRAWS as f64).sqrt() + gap / 2.0;
    assert!((average - mean).abs() < allowed, "{written} averages {average}, and not {mean}");
}

fn bell(deviations: f64) -> f64 {
    libm::erfc(-deviations / std::f64::consts::SQRT_2) / 2.0
}

/// The regularised lower incomplete gamma function, by its series.
fn incomplete_gamma(shape: f64, x: f64) -> f64 {
    let first = (shape * x.ln() - x - libm::lgamma(shape + 1.0)).exp();
    let terms = (1..400).scan(first, |term, n| {
        *term *= x / (shape + f64::from(n));
        Some(*term)
    });
    first + terms.sum::<f64>()
}

#[test]
fn chance_uniform_normal_and_exponential_fit() {
    assert_fits("(if chance(0.3) then 1 else 0)", 1.0, |x| match x {
        ..0.0 => 0.0,
        ..1.0 => 0.7,
        _ => 1.0,
    });
    assert_fits("uniform(2m, 5m) / 1m", 0.0, |x| (x - 2.0) / 3.0);
    assert_fits("normal(10, 3)", 0.0, |x| bell((x - 10.0) / 3.0));
    assert_fits("exponential(4min) / 1min", 0.0, |x| 1.0 - (-x / 4.0).exp());
}

#[test]
fn triangular_fits() {
    assert_fits("triangular(2min, 5min, 14min) / 1min", 0.0, |x| {
        if x < 5.0 { (x - 2.0).powi(2) / 36.0 } else { 1.0 - (14.0 - x).powi(2) / 108.0 }
    });
    assert_fits("triangular(0, 0, 1)", 0.0, |x| 1.0 - (1.0 - x).powi(2));
    assert_fits("triangular(0, 1, 1)", 0.0, |x| x * x);
}

#[test]
fn lognormal_fits() {
    for (mean, sd) in [(30.0_f64, 15.0_f64), (10.0, 20.0)] {
        let variance = (1.0 + (sd / mean).powi(2)).ln();
        let centre = mean.ln() - variance / 2.0;
        let written = format!("lognormal({mean}min, {sd}min) / 1min");
        assert_fits(&written, 0.0, |x| bell((x.ln() - centre) / variance.sqrt()));
    }
}

#[test]
fn gamma_and_weibull_fit() {
    for shape in [0.4, 1.0, 2.5, 30.0] {
        assert_fits(&format!("gamma({shape}, 3m) / 1m"), 0.0, |x| incomplete_gamma(shape, x / 3.0));
        assert_fits(&format!("weibull({shape}, 3)"), 0.0, |x| 1.0 - (-(x / 3.0).powf(shape)).exp());
    }
}

#[test]
fn poisson_fits() {
    for mean in [0.2_f64, 3.0, 9.9, 10.0, 47.5, 2_000.0] {
        let chance = |count: f64| (count * mean.ln() - mean - libm::lgamma(count + 1.0)).exp();
        assert_fits(&format!("poisson({mean})"), 1.0, |x| {
            (0..=x as i32).map(f64::from).map(chance).sum()
        });
    }
}

#[test]
fn the_test_of_fit_tells_a_near_miss() {
    let (draws, _) = draws_of("normal(10.15, 3)");
    assert!(misfit(&draws, &|x| bell((x - 10.0) / 3.0), 0.0) > MOST_MISFIT);
}
