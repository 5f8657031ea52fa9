//! Functions of one value that exporters spell with several nodes.

use core::f64::consts::SQRT_2;

use perceptra_mlp::Activation;

use self::Pattern::{AnyOf, Number, Op, X};
use super::constant::Constant;
use super::graph::Value;

/// What a group of nodes computes.
#[derive(Clone, Copy)]
pub(super) enum Compound {
    Activation(Activation),
    /// `[1 - p, p]` with `p = sigmoid(x)`: scikit-learn's probabilities for two classes.
    TwoClasses,
}

enum Pattern {
    /// The function's argument: the same value wherever it appears.
    X,
    /// A constant, to the precision of `f32`.
    Number(f64),
    /// A node and its inputs. Those of `Add` and `Mul` may come in either order.
    Op(&'static str, &'static [Pattern]),
    AnyOf(&'static [Pattern]),
}

const SIGMOID: Pattern = Op("Sigmoid", &[X]);
const SILU: Pattern = Op("Mul", &[X, SIGMOID]);
const TWO_CLASSES: Pattern = Op("Concat", &[Op("Sub", &[Number(1.0), SIGMOID]), SIGMOID]);

/// PyTorch returns `x` itself above 20, where the two differ by less than 3e-9.
const SOFTPLUS: Pattern =
    Op("Where", &[Op("Greater", &[X, Number(20.0)]), X, Op("Softplus", &[X])]);

const FIRES: Pattern = Op("GreaterOrEqual", &[X, Number(0.0)]);
const HARDLIM: Pattern = Op("Where", &[FIRES, Number(1.0), Number(0.0)]);
const HARDLIMS: Pattern = Op("Where", &[FIRES, Number(1.0), Number(-1.0)]);

/// `x / 2 * (1 + curve)`, however the product is bracketed: GELU before operator set 20.
macro_rules! gelu {
    ($curve:expr) => {{
        const GATE: Pattern = Op("Add", &[$curve, Number(1.0)]);
        AnyOf(&[
            Op("Mul", &[X, Op("Mul", &[Number(0.5), GATE])]),
            Op("Mul", &[Number(0.5), Op("Mul", &[X, GATE])]),
            Op("Mul", &[GATE, Op("Mul", &[X, Number(0.5)])]),
        ])
    }};
}

const CUBE: Pattern = AnyOf(&[Op("Pow", &[X, Number(3.0)]), Op("Mul", &[X, Op("Mul", &[X, X])])]);
const CUBIC: Pattern = Op("Add", &[X, Op("Mul", &[Number(0.044_715), CUBE])]);
const GELU: Pattern = gelu!(Op("Erf", &[Op("Div", &[X, Number(SQRT_2)])]));
const GELU_TANH: Pattern = gelu!(Op("Tanh", &[Op("Mul", &[Number(0.797_884_56), CUBIC])]));

const COMPOUNDS: [(Pattern, Compound); 7] = [
    (SILU, Compound::Activation(Activation::Silu)),
    (SOFTPLUS, Compound::Activation(Activation::Softplus)),
    (GELU, Compound::Activation(Activation::Gelu)),
    (GELU_TANH, Compound::Activation(Activation::GeluTanh)),
    (HARDLIM, Compound::Activation(Activation::Hardlim)),
    (HARDLIMS, Compound::Activation(Activation::Hardlims)),
    (TWO_CLASSES, Compound::TwoClasses),
];

/// The compound function whose result is `value`, and its argument.
pub(super) fn recognise(value: Value<'_>) -> Option<(Compound, Value<'_>)> {
    COMPOUNDS.iter().find_map(|(pattern, compound)| Some((*compound, pattern.fit(value, None)??)))
}

/// The argument of a pattern, once a part of it has shown which value that is.
type Argument<'a> = Option<Value<'a>>;

impl Pattern {
    /// `None` if `value` is not of this form.
    fn fit<'a>(&self, value: Value<'a>, x: Argument<'a>) -> Option<Argument<'a>> {
        match *self {
            X => (value.varies && x.is_none_or(|x| x.name == value.name)).then_some(Some(value)),
            Number(_) if value.varies => None,
            Number(expected) => {
                let found = value.constant().and_then(Constant::scalar).ok()?;
                (found as f32 == expected as f32).then_some(x)
            }
            AnyOf(choices) => choices.iter().find_map(|choice| choice.fit(value, x)),
            Op(op, inputs) => {
                let node =
                    value.made_by(&[op]).filter(|node| node.proto.input.len() == inputs.len())?;
                let with_swap = |swap: usize| {
                    let mut inputs = inputs.iter().enumerate();
                    inputs.try_fold(x, |x, (index, input)| {
                        input.fit(node.input(index ^ swap).ok()?, x)
                    })
                };
                with_swap(0).or_else(|| matches!(op, "Add" | "Mul").then(|| with_swap(1))?)
            }
        }
    }
}
