//! What counts as a mistake, and which neurons it corrects.

use perceptra_core::Real;

/// The hard limit: a neuron fires from a net input of 0 up.
#[inline(always)]
pub(crate) fn fires<T: Real>(net: T) -> bool {
    net >= T::ZERO
}

/// The class that net inputs stand for. One neuron tells two classes apart; of several, the
/// first of the largest wins.
#[inline(always)]
pub(crate) fn winner<T: Real>(net: &[T]) -> usize {
    match *net {
        [only] => usize::from(fires(only)),
        _ => (1..net.len()).fold(0, |best, next| if net[next] > net[best] { next } else { best }),
    }
}

/// The right answer for each sample.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Teacher<'a, T> {
    /// An output for each neuron, which gives 1 if it fires and `low` if it does not.
    Outputs { targets: &'a [T], low: T },
    /// A class, as [`winner`] numbers them.
    Classes(&'a [usize]),
}

impl<T: Real> Teacher<'_, T> {
    /// Whether these net inputs give a wrong answer for the sample.
    #[inline(always)]
    pub(super) fn objects(self, sample: usize, net: &[T]) -> bool {
        let mut wrong = false;
        self.for_each_error(
            sample,
            net,
            #[inline(always)]
            |_, _| wrong = true,
        );
        wrong
    }

    /// Calls `correct(neuron, e)` for each neuron whose error `e = t - a` is not zero.
    #[inline(always)]
    pub(super) fn for_each_error(
        self,
        sample: usize,
        net: &[T],
        mut correct: impl FnMut(usize, T),
    ) {
        match self {
            Self::Outputs { targets, low } => {
                let targets = &targets[sample * net.len()..][..net.len()];
                for neuron in 0..net.len() {
                    let should_fire = targets[neuron] > T::ZERO;
                    if fires(net[neuron]) != should_fire {
                        correct(neuron, if should_fire { T::ONE - low } else { low - T::ONE });
                    }
                }
            }
            Self::Classes(classes) => {
                let (right, given) = (classes[sample], winner(net));
                if right != given && net.len() == 1 {
                    correct(0, if right == 1 { T::ONE } else { -T::ONE });
                } else if right != given {
                    correct(right, T::ONE);
                    correct(given, -T::ONE);
                }
            }
        }
    }
}
