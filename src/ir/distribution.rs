//! The distributions that a scenario can draw from. Their parameters are plain numbers, in the units that values are
//! held in.
//!
//! The samplers are written out with `libm`, because a stored trace depends on every bit of every draw.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

/// Above this mean, rounding error would show in a draw from `poisson`.
const MAX_POISSON_MEAN: f64 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Distribution {
    Uniform,
    Normal,
    Exponential,
    Triangular,
    Lognormal,
    Gamma,
    Weibull,
    Poisson,
}

/// Gives the next number in [0, 1).
type Source<'a> = &'a mut dyn FnMut() -> f64;

impl Distribution {
    /// What is wrong with the parameters, and the position of the one at fault.
    pub fn objection(self, params: &[f64]) -> Option<(usize, &'static str)> {
        use Distribution::{Exponential, Gamma, Lognormal, Normal, Poisson, Triangular, Weibull};
        Some(match (self, params) {
            (Normal, &[_, sd]) if sd < 0.0 => (1, "the deviation of `normal` cannot be negative"),
            (Exponential, &[mean]) if mean < 0.0 => {
                (0, "the mean of `exponential` cannot be negative")
            }
            (Triangular, &[low, _, high]) if low > high => {
                (0, "`triangular` has its `low` above its `high`")
            }
            (Triangular, &[low, mode, high]) if !(low..=high).contains(&mode) => {
                (1, "the `mode` of `triangular` has to lie between its `low` and its `high`")
            }
            (Lognormal, &[mean, _]) if mean <= 0.0 => {
                (0, "the mean of `lognormal` has to be above 0")
            }
            (Lognormal, &[_, sd]) if sd < 0.0 => {
                (1, "the deviation of `lognormal` cannot be negative")
            }
            (Gamma, &[shape, _]) if shape <= 0.0 => (0, "the shape of `gamma` has to be above 0"),
            (Gamma, &[_, scale]) if scale < 0.0 => (1, "the scale of `gamma` cannot be negative"),
            (Weibull, &[shape, _]) if shape <= 0.0 => {
                (0, "the shape of `weibull` has to be above 0")
            }
            (Weibull, &[_, scale]) if scale < 0.0 => {
                (1, "the scale of `weibull` cannot be negative")
            }
            (Poisson, &[mean]) if mean < 0.0 => (0, "the mean of `poisson` cannot be negative"),
            (Poisson, &[mean]) if mean > MAX_POISSON_MEAN => {
                (0, "the mean of `poisson` can be at most 1e12")
            }
            _ => return None,
        })
    }

    /// Whether the compiler refuses constants that have an objection. Otherwise only a run does.
    pub fn is_checked_early(self) -> bool {
        !matches!(self, Distribution::Normal | Distribution::Exponential)
    }

    pub fn mean(self, params: &[f64]) -> f64 {
        use Distribution::{Exponential, Lognormal, Normal, Poisson};
        match self {
            Normal | Exponential | Lognormal | Poisson => params[0],
            Distribution::Uniform => params[0] + (params[1] - params[0]) * 0.5,
            Distribution::Triangular => params.iter().sum::<f64>() / 3.0,
            Distribution::Gamma => params[0] * params[1],
            Distribution::Weibull => params[1] * libm::tgamma(1.0 + 1.0 / params[0]),
        }
    }

    /// The least and the most that a draw can be, given the least and the most of each parameter.
    pub fn support(self, params: &[[f64; 2]]) -> [f64; 2] {
        let from_zero = |[_, most]: [f64; 2]| [0.0, if most > 0.0 { f64::INFINITY } else { 0.0 }];
        match self {
            Distribution::Uniform => {
                [params[0][0].min(params[1][0]), params[0][1].max(params[1][1])]
            }
            Distribution::Triangular => [params[0][0], params[2][1]],
            Distribution::Normal | Distribution::Lognormal if params[1][1] <= 0.0 => params[0],
            Distribution::Normal => [f64::NEG_INFINITY, f64::INFINITY],
            Distribution::Exponential | Distribution::Lognormal | Distribution::Poisson => {
                from_zero(params[0])
            }
            Distribution::Gamma | Distribution::Weibull => from_zero(params[1]),
        }
    }

    /// Whether a draw uses up a varying count of numbers.
    pub fn takes_many_tries(self) -> bool {
        matches!(self, Distribution::Gamma | Distribution::Poisson)
    }

    /// The parameters have no objection.
    pub fn sample(self, params: &[f64], source: Source) -> f64 {
        match self {
            Distribution::Uniform => params[0] + (params[1] - params[0]) * source(),
            Distribution::Normal => params[0] + normal(params[1], source),
            Distribution::Exponential => params[0] * exponential(source),
            Distribution::Triangular => triangular([params[0], params[1], params[2]], source()),
            Distribution::Lognormal => {
                let spread = params[1] / params[0];
                let variance = libm::log1p(spread * spread);
                params[0] * libm::exp(normal(variance.sqrt(), source) - variance / 2.0)
            }
            Distribution::Gamma => params[1] * gamma(params[0], source),
            Distribution::Weibull => params[1] * libm::pow(exponential(source), 1.0 / params[0]),
            Distribution::Poisson if params[0] < 10.0 => small_poisson(params[0], source()),
            Distribution::Poisson => large_poisson(params[0], source),
        }
    }
}

fn exponential(source: Source) -> f64 {
    -libm::log(1.0 - source())
}

/// Box and Muller, 1958.
fn normal(deviation: f64, source: Source) -> f64 {
    let radius = (2.0 * exponential(source)).sqrt();
    deviation * radius * libm::cos(TAU * source())
}

/// The value that has this share of all draws below it.
fn triangular([low, mode, high]: [f64; 3], share: f64) -> f64 {
    let width = high - low;
    if share * width < mode - low {
        low + (share * width * (mode - low)).sqrt()
    } else {
        high - ((1.0 - share) * width * (high - mode)).sqrt()
    }
}

/// Marsaglia and Tsang, "A simple method for generating gamma variables", 2000. The names are the paper's.
fn gamma(shape: f64, source: Source) -> f64 {
    if shape < 1.0 {
        return gamma(shape + 1.0, source) * libm::pow(1.0 - source(), 1.0 / shape);
    }
    let d = shape - 1.0 / 3.0;
    let c = 1.0 / (3.0 * d.sqrt());
    loop {
        let x = normal(1.0, source);
        let root = 1.0 + c * x;
        let v = root * root * root;
        if v > 0.0 && -exponential(source) <= x * x / 2.0 + d * (1.0 - v + libm::log(v)) {
            return d * v;
        }
    }
}

/// Adds up the chance of each count until that passes the share.
fn small_poisson(mean: f64, mut share: f64) -> f64 {
    let (mut count, mut chance) = (0.0, libm::exp(-mean));
    while share >= chance && chance > f64::EPSILON {
        share -= chance;
        count += 1.0;
        chance *= mean / count;
    }
    count
}

/// Hörmann, "The transformed rejection method for generating Poisson random variables", 1993. The names are the paper's.
fn large_poisson(mean: f64, source: Source) -> f64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    let inverse_alpha = 1.1239 + 1.1328 / (b - 3.4);
    let v_r = 0.9277 - 3.6224 / (b - 2.0);
    loop {
        let (u, v) = (source() - 0.5, source());
        let u_s = 0.5 - u.abs();
        let k = ((2.0 * a / u_s + b) * u + mean + 0.43).floor();
        if u_s >= 0.07 && v <= v_r {
            return k;
        }
        if k < 0.0 || (u_s < 0.013 && v > u_s) {
            continue;
        }
        let hat = libm::log(v * inverse_alpha / (a / (u_s * u_s) + b));
        if hat <= k * libm::log(mean) - mean - libm::lgamma(k + 1.0) {
            return k;
        }
    }
}
