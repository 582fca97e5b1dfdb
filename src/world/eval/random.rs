use super::Eval;
use super::arithmetic::overflow;
use crate::ir::{Expr, Random, Scalar, Type};
use crate::source::{Code, Diagnostic};
use crate::world::{Outcome, Stream, StreamPositions, Value};

pub(crate) enum Randomness<'a> {
    /// Every draw gives its mean. Looking ahead uses this, so that it draws nothing.
    Average,
    Drawn(&'a mut StreamPositions, Stream),
}

impl Eval<'_> {
    /// A number in [0, 1).
    pub(super) fn draw(&mut self) -> f64 {
        match &mut self.randomness {
            Randomness::Average => 0.5,
            Randomness::Drawn(streams, stream) => streams.draw(*stream),
        }
    }

    pub(super) fn random(
        &mut self,
        function: Random,
        args: &[Value],
        expr: &Expr,
    ) -> Outcome<Value> {
        let number = |index: usize| args[index].number().unwrap_or(0.0);
        let bad = |message: &str| Err(Diagnostic::error(Code::BAD_VALUE, expr.span, message));
        let real = match function {
            Random::Chance => return Ok(Value::Bool(self.draw() < number(0))),
            Random::Somewhere => {
                let world = self.world;
                let area = args[0].entity().and_then(|place| world.area(place, self.at));
                return Ok(area
                    .map(|area| world.clear_spot(area, 0.25, &mut || self.draw()))
                    .into());
            }
            Random::Exponential if number(0) < 0.0 => {
                return bad("the mean of `exponential` cannot be negative");
            }
            Random::Normal if number(1) < 0.0 => {
                return bad("the deviation of `normal` cannot be negative");
            }
            Random::Normal | Random::Exponential
                if matches!(self.randomness, Randomness::Average) =>
            {
                number(0)
            }
            Random::Uniform => number(0) + (number(1) - number(0)) * self.draw(),
            Random::Exponential => -number(0) * libm::log(1.0 - self.draw()),
            Random::Normal => {
                // Box and Muller, 1958.
                let radius = (-2.0 * libm::log(1.0 - self.draw())).sqrt();
                number(0) + number(1) * radius * libm::cos(std::f64::consts::TAU * self.draw())
            }
        };
        let value = if expr.ty == Type::Duration {
            Scalar::whole(real.round())
        } else {
            Scalar::finite(real)
        };
        value.map(Value::from).map_err(|_| overflow(expr.span))
    }
}
