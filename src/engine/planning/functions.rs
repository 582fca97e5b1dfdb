//! The language's arithmetic, as the planner's expressions.
//!
//! Sums, products and changes of unit keep their form, so that the heuristics see their slopes. All
//! else is a call of the arithmetic that the evaluator uses. What is a fault there has no value here.

use smallvec::SmallVec;

use super::grounder::Grounder;
use super::grounding::Want;
use crate::ir::{Computed, Expr, MILLISECONDS_IN_A_SECOND, Operator, Pure, Scalar, Trend, Type};
use crate::plan::{Binary, Expression, Function};

impl<'a> Grounder<'_, 'a> {
    pub fn arithmetic(
        &mut self,
        operator: Operator,
        sides: &'a [Expr; 2],
        want: Want,
    ) -> Expression {
        let (operation, wants) = match operator {
            Operator::Add => (Binary::Add, [want.direction(); 2]),
            Operator::Subtract => (Binary::Subtract, [want.direction(), want.reversed()]),
            Operator::Multiply => (Binary::Multiply, [Want::Any; 2]),
            Operator::Divide => (Binary::Divide, [Want::Any; 2]),
            Operator::Remainder => {
                return self.call("%", sides, Want::Any, move |it| operator.apply(it[0], it[1]));
            }
        };
        Expression::binary(
            operation,
            self.number(&sides[0], wants[0]),
            self.number(&sides[1], wants[1]),
        )
    }

    /// Gives `None` for a function of points or areas, which no plan changes.
    pub fn pure(&mut self, function: Pure, args: &'a [Expr], want: Want) -> Option<Expression> {
        let want = want.direction();
        Some(match function {
            Pure::Widen => self.number(&args[0], want),
            Pure::Negate => {
                let operand = self.number(&args[0], want.reversed());
                Expression::binary(Binary::Multiply, Expression::Constant(-1.0), operand)
            }
            Pure::ToSeconds => {
                let second = Expression::Constant(MILLISECONDS_IN_A_SECOND);
                Expression::binary(Binary::Divide, self.number(&args[0], want), second)
            }
            Pure::FromSeconds => self.call("from seconds", args, want, function.evaluation()?),
            Pure::Math(id) => {
                let math = id.math()?;
                let want = if math.trend == Trend::Rising { want } else { Want::Any };
                self.call(id.row().name, args, want, math.evaluate)
            }
            Pure::Point | Pure::X | Pure::Y | Pure::Rect | Pure::Polygon | Pure::Region => {
                return None;
            }
        })
    }

    fn call(
        &mut self,
        name: &'static str,
        args: &'a [Expr],
        want: Want,
        evaluate: impl Fn(&[Scalar]) -> Computed + Send + Sync + 'static,
    ) -> Expression {
        let are_whole: SmallVec<[bool; 8]> =
            args.iter().map(|arg| matches!(arg.ty, Type::Int | Type::Duration)).collect();
        let function = Function::new(name, move |values| {
            let held = values.iter().zip(&are_whole).map(|(&value, &is_whole)| {
                if is_whole { Scalar::whole(value).ok() } else { Scalar::finite(value).ok() }
            });
            evaluate(&held.collect::<Option<SmallVec<[Scalar; 4]>>>()?).ok().map(Scalar::real)
        });
        Expression::call(function, args.iter().map(|arg| self.number(arg, want)).collect())
    }
}
