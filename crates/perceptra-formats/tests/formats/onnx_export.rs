use perceptra_core::Real;
use perceptra_formats::onnx::{self, Model, Reader};
use perceptra_mlp::Activation::{Linear, Relu, Silu, Tanh};
use perceptra_mlp::Mlp;
use perceptra_tabular::{Classifier, Regressor};

use crate::support::{ACTIVATIONS, assert_refused, classifier, network, regressor, scaled};

fn assert_comes_back<M: Model + PartialEq + std::fmt::Debug>(model: M) {
    assert_eq!(onnx::from_bytes::<M>(&onnx::to_bytes(&model).unwrap()).unwrap(), model);
}

fn every_model_comes_back<T: Real>() {
    for activation in ACTIVATIONS {
        assert_comes_back(network::<T>(activation, Linear));
        assert_comes_back(scaled::<T>(activation));
    }
    for hidden in [&[Tanh][..], &[Tanh, Relu, Silu]] {
        assert_comes_back(classifier::<T>(hidden));
        assert_comes_back(regressor::<T>(hidden));
    }
}

#[test]
fn every_model_comes_back_equal_in_both_floats() {
    every_model_comes_back::<f32>();
    every_model_comes_back::<f64>();
}

#[test]
fn a_long_or_narrow_network_is_within_the_limits() {
    let long = (0..5000).fold(Mlp::<f32>::builder(1), |net, _| net.dense(1, Silu));
    assert_comes_back(long.build().unwrap());
    assert_comes_back(Mlp::<f32>::builder(300_000).dense(1, Linear).build().unwrap());
}

#[test]
fn a_file_says_what_it_holds() {
    let file =
        Reader::from_bytes(&onnx::to_bytes(&classifier::<f64>(&[Tanh, Relu])).unwrap()).unwrap();
    assert_eq!((file.kind(), file.takes_f64()), (Some("classifier"), true));
    assert_eq!(file.outputs(), ["probabilities", "class"]);
    assert_eq!(file.labels().unwrap(), ["3", "7"]);
    assert_eq!(file.read::<Classifier<f32, u8>>().unwrap().labels(), [3, 7]);
    assert_refused(file.read::<Classifier<f32, bool>>(), "the label \"3\"");
    assert_refused(file.read::<Regressor<f32>>(), "`classifier`, not `regressor`");
    assert_refused(file.read::<Mlp<f32>>(), "averages 2 networks");
}
