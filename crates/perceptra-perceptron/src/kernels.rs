//! Kernel functions, between one input and many points.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::product::transpose;
use perceptra_core::simd::{math, prelude::*};
use perceptra_core::{Batch, Error, Real, Record, Result, check, kernel};

/// How alike two inputs are.
///
/// ```
/// use perceptra_perceptron::{KernelPerceptron, PerceptronKernel};
///
/// let quadratic = PerceptronKernel::Polynomial { degree: 2, offset: 1.0 };
/// let builder = KernelPerceptron::<f32>::builder().kernel(quadratic);
/// let (model, _) = builder.fit(&[[-1.0], [0.0], [1.0]], &[1, 0, 1])?;
/// assert_eq!(model.predict(&[-3.0])?, 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PerceptronKernel {
    /// `exp(-gamma |p - q|²)`, which can separate any set of distinct inputs.
    #[doc(alias = "RBF")]
    Gaussian {
        /// Above 0. The larger it is, the more the boundary can bend.
        gamma: f64,
    },
    /// `(p · q + offset)^degree`.
    Polynomial {
        /// From 1 to 64.
        degree: u32,
        /// At least 0.
        offset: f64,
    },
}

impl PerceptronKernel {
    /// The Gaussian that is as wide as the data, once divided by `scales`: `gamma` is one over
    /// its total variance.
    pub(crate) fn suited_to<T: Real>(inputs: &Batch<'_, T>, scales: &[T]) -> Result<Self> {
        let (_, deviations) = inputs.mean_and_deviation()?;
        let scaled =
            deviations.iter().zip(scales).map(|(deviation, scale)| deviation / scale.as_f64());
        let variance: f64 = scaled.map(|deviation| deviation * deviation).sum();
        Ok(Self::Gaussian { gamma: if variance > 0.0 { 1.0 / variance } else { 1.0 } })
    }

    pub(crate) fn check<T: Real>(self) -> Result<()> {
        match self {
            Self::Gaussian { gamma } => {
                let usable = T::of(gamma) >= T::MIN_POSITIVE && T::of(gamma).is_finite();
                check::setting(
                    "gamma",
                    gamma,
                    usable,
                    "above 0 and in the float's range (are the inputs scaled?)",
                )
            }
            Self::Polynomial { degree, offset } => {
                check::setting(
                    "degree",
                    degree.into(),
                    (1..=64).contains(&degree),
                    "from 1 to 64",
                )?;
                check::not_negative("offset", offset)
            }
        }
    }

    pub(crate) fn write(self, record: &mut Record) {
        match self {
            Self::Gaussian { gamma } => {
                record.put("kernel", "gaussian");
                record.put("gamma", gamma);
            }
            Self::Polynomial { degree, offset } => {
                record.put("kernel", "polynomial");
                record.put("degree", degree);
                record.put("offset", offset);
            }
        }
    }

    pub(crate) fn read(record: &mut Record) -> Result<Self> {
        match record.take::<String>("kernel")?.as_str() {
            "gaussian" => Ok(Self::Gaussian { gamma: record.take("gamma")? }),
            "polynomial" => Ok(Self::Polynomial {
                degree: record.take("degree")?,
                offset: record.take("offset")?,
            }),
            other => Err(Error::format(format!("there is no kernel called {other:?}"))),
        }
    }
}

/// Points that inputs are compared with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Landmarks<T: Real> {
    pub(crate) kernel: PerceptronKernel,
    /// What each input is divided by before the kernel sees it.
    pub(crate) scales: Vec<T>,
    /// A column for each point, so that vectors run across points however few the inputs are.
    columns: Grid<T>,
}

impl<T: Real> Landmarks<T> {
    pub(crate) fn new(
        kernel: PerceptronKernel,
        scales: &[T],
        points: &Batch<'_, T>,
    ) -> Result<Self> {
        kernel.check::<T>()?;
        check::size("input scales", points.width(), scales.len())?;
        for scale in scales.iter().map(|scale| scale.as_f64()) {
            check::setting("an input scale", scale, scale >= T::MIN_POSITIVE.as_f64(), "above 0")?;
        }
        let mut columns = Grid::zeros("the support vectors", points.width(), points.len())?;
        transpose(columns.view_mut(), View::from_batch(points));
        Ok(Self { kernel, scales: scales.to_vec(), columns })
    }

    pub(crate) fn width(&self) -> usize {
        self.columns.rows()
    }

    pub(crate) fn points(&self) -> Result<Batch<'static, T>> {
        Batch::from_fn(self.columns.columns(), self.width(), |point, i| self.columns.row(i)[point])
    }

    /// How long a scratch [`compare`](Self::compare) needs.
    pub(crate) fn room(&self) -> usize {
        self.columns.stride()
    }

    /// The kernel of `input` with each point.
    pub(crate) fn compare<'s>(&self, input: &[T], scratch: &'s mut [T]) -> &'s [T] {
        similarities(self, input, scratch);
        &scratch[..self.columns.columns()]
    }
}

kernel! {
    fn similarities<T>(points: &Landmarks<T>, input: &[T], out: &mut [T]) =
        |simd| compare_all(simd, points, input, out)
}

#[inline(always)]
fn compare_all<S: Simd, T: Real>(simd: S, points: &Landmarks<T>, input: &[T], out: &mut [T]) {
    /// Points whose sums stay in the L1 cache while the inputs go by.
    const STRIP: usize = 1024;
    let (kernel, columns) = (points.kernel, &points.columns);
    let gaussian = matches!(kernel, PerceptronKernel::Gaussian { .. });
    for (strip, sums) in out[..columns.stride()].chunks_mut(STRIP).enumerate() {
        sums.fill(T::ZERO);
        let vectors = sums.len() / lanes::<T, S>();
        let rows = columns.padded().chunks_exact(columns.stride());
        for ((row, &x), &scale) in rows.zip(input).zip(&points.scales) {
            let factor = splat(simd, T::ONE / scale);
            let (row, x) = (&row[strip * STRIP..][..sums.len()], splat(simd, x));
            for i in 0..vectors {
                let point = load(simd, row, i);
                let (a, b) = if gaussian { (point - x, point - x) } else { (point, x) };
                let (a, b) = (a * factor, b * factor);
                store(a.mul_add(b, load(simd, sums, i)), sums, i);
            }
        }
        for i in 0..vectors {
            let sum = load(simd, sums, i);
            let value = match kernel {
                PerceptronKernel::Gaussian { gamma } => {
                    math::exp_of_negative(sum * splat(simd, T::of(-gamma)))
                }
                PerceptronKernel::Polynomial { degree, offset } => {
                    let base = sum + splat(simd, T::of(offset));
                    let mut power = base;
                    for _ in 1..degree {
                        power *= base;
                    }
                    power
                }
            };
            store(value, sums, i);
        }
    }
}
