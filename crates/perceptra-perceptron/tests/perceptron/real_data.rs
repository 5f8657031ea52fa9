//! Accuracy on public data, in the folder that `PERCEPTRA_DATA` names. The thresholds are above what
//! scikit-learn's `Perceptron` reaches in `benches/peers/perceptron.py`.

use std::path::PathBuf;

use perceptra_core::Batch;
use perceptra_data::idx::read_mnist;
use perceptra_data::metrics::accuracy;
use perceptra_perceptron::prelude::*;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PERCEPTRA_DATA").expect("PERCEPTRA_DATA is not set")).join(name)
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_averaged_perceptron_beats_scikit_learn_on_mnist() {
    let mnist = read_mnist::<f32>(data("mnist")).unwrap();
    let (model, _) =
        PerceptronClassifier::builder().fit(&mnist.train.images, &mnist.train.labels).unwrap();
    let score =
        accuracy(&model.predict_batch(&mnist.test.images).unwrap(), &mnist.test.labels).unwrap();
    assert!(score > 0.92, "{score}");
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_averaged_perceptron_beats_scikit_learn_on_banknotes() {
    let text = std::fs::read_to_string(data("banknote/banknote_authentication.csv")).unwrap();
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = text.lines().map(parse).collect();
    let mut right = 0;
    for fold in 0..10 {
        let train: Vec<_> =
            (0..rows.len()).filter(|row| row % 10 != fold).map(|row| &rows[row]).collect();
        let mean = |of: &dyn Fn(&[f64]) -> f64| {
            train.iter().map(|row| of(row)).sum::<f64>() / train.len() as f64
        };
        let centres = [0, 1, 2, 3].map(|i| mean(&|row| row[i]));
        let spreads = [0, 1, 2, 3].map(|i| mean(&|row| (row[i] - centres[i]).powi(2)).sqrt());
        let scaled = |row: &[f64]| [0, 1, 2, 3].map(|i| (row[i] - centres[i]) / spreads[i]);
        let inputs = Batch::from_fn(train.len(), 4, |row, i| scaled(train[row])[i]).unwrap();
        let labels: Vec<usize> = train.iter().map(|row| row[4] as usize).collect();
        let (model, _) = PerceptronClassifier::builder().fit(&inputs, &labels).unwrap();
        let held_out = rows.iter().skip(fold).step_by(10);
        right += held_out.filter(|row| model.predict(&scaled(row)) == Ok(row[4] as usize)).count();
    }
    assert!(right as f64 / rows.len() as f64 > 0.985, "{right} of {}", rows.len());
}
