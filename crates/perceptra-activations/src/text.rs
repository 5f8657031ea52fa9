//! Activations as text, for summaries, saved files and command lines.

use alloc::format;
use core::fmt;
use core::str::FromStr;

use perceptra_core::Error;

use crate::Activation::{self, *};

/// Every function that has no settings.
const PLAIN: [Activation; 15] = [
    Hardlim, Hardlims, Linear, Satlin, Satlins, Sigmoid, Tanh, Relu, Softplus, Silu, Gelu,
    GeluTanh, Softmax, LogSoftmax, Compet,
];

impl Activation {
    /// The function's name, without its settings.
    pub fn name(&self) -> &'static str {
        match self {
            Hardlim => "hardlim",
            Hardlims => "hardlims",
            Linear => "linear",
            Satlin => "satlin",
            Satlins => "satlins",
            Clamp { .. } => "clamp",
            Sigmoid => "sigmoid",
            Tanh => "tanh",
            Relu => "relu",
            LeakyRelu { .. } => "leaky_relu",
            Elu { .. } => "elu",
            Softplus => "softplus",
            Silu => "silu",
            Gelu => "gelu",
            GeluTanh => "gelu_tanh",
            Softmax => "softmax",
            LogSoftmax => "log_softmax",
            Compet => "compet",
            Maxout { .. } => "maxout",
            Custom(custom) => custom.name,
        }
    }
}

/// The name, then any settings in brackets: `relu`, `elu(1)`, `clamp(0, 6)`.
impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        match self {
            Clamp { min, max } => f.pad(&format!("{name}({min}, {max})")),
            LeakyRelu { slope: setting } | Elu { alpha: setting } => {
                f.pad(&format!("{name}({setting})"))
            }
            Maxout { group } => f.pad(&format!("{name}({group})")),
            _ => f.pad(name),
        }
    }
}

/// Reads what `Display` writes, for every built-in function.
impl FromStr for Activation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} is not an activation; examples are relu, tanh, linear and leaky_relu(0.01)"
            ))
        })
    }
}

fn parse(text: &str) -> Option<Activation> {
    let Some((name, settings)) = text.split_once('(') else {
        return PLAIN.into_iter().find(|plain| plain.name() == text);
    };
    let settings = settings.strip_suffix(')')?;
    let number = |text: &str| text.trim().parse().ok();
    Some(match name {
        "leaky_relu" => LeakyRelu { slope: number(settings)? },
        "elu" => Elu { alpha: number(settings)? },
        "maxout" => Maxout { group: settings.parse().ok()? },
        "clamp" => {
            let (min, max) = settings.split_once(',')?;
            Clamp { min: number(min)?, max: number(max)? }
        }
        _ => return None,
    })
}
