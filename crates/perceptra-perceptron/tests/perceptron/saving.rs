//! Models as records.

use std::fmt::Debug;

use perceptra_core::{Persist, Tensor, Values};
use perceptra_perceptron::prelude::*;

use crate::{CORNERS, XOR};

/// The model comes back whole, and not at all if any entry is spoilt.
fn round_trip<M: Persist + PartialEq + Debug>(model: M) {
    let record = model.to_record().unwrap();
    assert_eq!(M::from_record(record.clone()).unwrap(), model);
    for name in record.settings.keys() {
        for text in ["NaN", "-1", "tanh"] {
            let mut spoilt = record.clone();
            spoilt.put(name, text);
            assert!(M::from_record(spoilt).is_err(), "{name} = {text}");
        }
    }
    for (name, tensor) in &record.tensors {
        let with_rows = |rows| [&[rows], &tensor.shape[1..]].concat();
        let row = tensor.values.len() / tensor.shape[0];
        for (shape, values) in [
            (tensor.shape.clone(), vec![f64::NAN; tensor.values.len()]),
            (with_rows(0), vec![]),
            (with_rows(usize::MAX), vec![]),
            (with_rows(9), vec![1.0; 9 * row]),
        ] {
            let mut spoilt = record.clone();
            spoilt.tensors.insert(name.clone(), Tensor { shape, values: Values::F64(values) });
            assert!(M::from_record(spoilt).is_err(), "{name}");
        }
    }
}

#[test]
fn every_model_is_saved_whole_and_loaded_with_care() {
    round_trip(LinearModel::builder().fit(&CORNERS, &CORNERS).unwrap().0);
    round_trip(Perceptron::builder().fit(&CORNERS, &XOR).unwrap().0);
    round_trip(PerceptronClassifier::builder().fit(&CORNERS, &[3, 9, 4, 4]).unwrap().0);
    round_trip(Adaline::builder().fit(&CORNERS, &XOR).unwrap().0);
    round_trip(Adaline::builder().rule(LmsRule::Plain).epsilon(0.1).fit(&CORNERS, &XOR).unwrap().0);
    let builder = KernelPerceptron::builder();
    round_trip(builder.fit(&CORNERS, &[0, 1, 1, 0]).unwrap().0);
    let cubic = PerceptronKernel::Polynomial { degree: 3, offset: 0.5 };
    round_trip(builder.kernel(cubic).fit(&CORNERS, &[0, 1, 1, 2]).unwrap().0);
}
