//! The public methods that models with a `codebook` field have in common.

/// Sizes, weights and distances.
macro_rules! shared_methods {
    () => {
        /// The number of values in a sample.
        pub fn inputs(&self) -> usize {
            self.codebook.inputs()
        }

        /// The number of units.
        pub fn outputs(&self) -> usize {
            self.codebook.units()
        }

        /// A copy of the weights, with a row for each unit: the point that it stands for.
        #[doc(alias("prototypes", "centroids", "codebook"))]
        pub fn weights(&self) -> DMatrix<T> {
            DMatrix::from_row_slice(self.outputs(), self.inputs(), self.codebook.points().as_flat())
        }

        /// The Euclidean distance from the sample to each unit.
        pub fn forward(&self, sample: &[T]) -> Result<Vec<T>> {
            self.codebook.forward(sample)
        }

        /// [`forward`](Self::forward) for each sample.
        pub fn forward_batch<'a>(
            &self,
            samples: impl IntoBatch<'a, T>,
        ) -> Result<Batch<'static, T>> {
            self.codebook.forward_batch(&samples.into_batch()?)
        }
    };
}

/// Decisions that name a unit.
macro_rules! clustering_methods {
    () => {
        /// The unit nearest to the sample; in a tie, the first of them.
        #[doc(alias("winner", "best_matching_unit"))]
        pub fn predict(&self, sample: &[T]) -> Result<usize> {
            self.codebook.predict(sample)
        }

        /// [`predict`](Self::predict) for each sample.
        pub fn predict_batch<'a>(&self, samples: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
            self.codebook.predict_batch(&samples.into_batch()?)
        }

        /// The mean distance from a sample to its nearest unit.
        pub fn quantization_error<'a>(&self, samples: impl IntoBatch<'a, T>) -> Result<f64> {
            self.codebook.quantization_error(&samples.into_batch()?)
        }
    };
}

pub(crate) use {clustering_methods, shared_methods};
