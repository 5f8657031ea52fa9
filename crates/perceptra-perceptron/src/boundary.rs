//! The hyperplane on which a decision changes.

use alloc::vec::Vec;

use perceptra_core::nalgebra::DVector;
use perceptra_core::{Error, Real, Result, check};

/// The points `p` with `normal · p + offset = 0`.
///
/// ```
/// use perceptra_activations::Activation;
/// use perceptra_perceptron::Perceptron;
///
/// let boundary = Perceptron::<f64>::from_rows(&[[0.0, 2.0]], &[-2.0], Activation::Hardlim)?.boundary(0)?;
/// assert_eq!((boundary.normal(), boundary.offset()), (&[0.0, 1.0][..], -1.0));
/// assert_eq!(boundary.distance(&[7.0, -2.0])?, -3.0);
/// assert_eq!(boundary.nearest(&[7.0, -2.0])?, [7.0, 1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "hyperplane")]
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionBoundary<T: Real> {
    normal: Vec<T>,
    offset: T,
}

impl<T: Real> DecisionBoundary<T> {
    pub(crate) fn new(weights: &[T], bias: T) -> Result<Self> {
        let weights = DVector::from_iterator(weights.len(), weights.iter().map(|w| w.as_f64()));
        // Dividing by the largest weight first keeps the squares in range.
        let largest = weights.amax();
        let weights = weights / largest;
        let length = weights.norm();
        let offset = T::of(bias.as_f64() / largest / length);
        if !offset.is_finite() {
            return Err(Error::invalid("there is no boundary, because the weights are all zero"));
        }
        Ok(Self { normal: weights.iter().map(|weight| T::of(weight / length)).collect(), offset })
    }

    /// The unit vector at right angles to the boundary. It points to the side that fires.
    pub fn normal(&self) -> &[T] {
        &self.normal
    }

    /// The signed distance of the origin.
    pub fn offset(&self) -> T {
        self.offset
    }

    /// How far `point` is from the boundary: positive on the side that fires.
    pub fn distance(&self, point: &[T]) -> Result<T> {
        check::size("values in the point", self.normal.len(), point.len())?;
        check::finite("the point", point)?;
        let distance = self.normal.iter().zip(point).fold(self.offset, |sum, (&n, &p)| sum + n * p);
        check::finite("the distance", &[distance])?;
        Ok(distance)
    }

    /// The point of the boundary that is nearest to `point`.
    pub fn nearest(&self, point: &[T]) -> Result<Vec<T>> {
        let distance = self.distance(point)?;
        let nearest: Vec<T> =
            point.iter().zip(&self.normal).map(|(&p, &n)| p - distance * n).collect();
        check::finite("the nearest point", &nearest)?;
        Ok(nearest)
    }
}
