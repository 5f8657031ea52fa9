//! Errors on public data, in the folder that `PERCEPTRA_DATA` names.

use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use perceptra_data::Table;
use perceptra_data::metrics::rmse;
use perceptra_recurrent::prelude::*;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PERCEPTRA_DATA").expect("PERCEPTRA_DATA is not set")).join(name)
}

fn column(file: &str, number: usize) -> Vec<f64> {
    Table::read_csv(data(file)).unwrap().columns()[number].numbers().unwrap().to_vec()
}

fn median_of_five_seeds(name: &str, error: impl FnMut(u64) -> f64) -> f64 {
    let mut errors: Vec<f64> = (0..5).map(error).collect();
    errors.sort_by(f64::total_cmp);
    println!("{name}: {errors:.3?}");
    errors[2]
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_gas_furnace_has_its_known_linear_fit() {
    let [u, y] = [0, 1].map(|number| column("gas-furnace/gas-furnace.csv", number));
    let fit =
        Narx::builder([1]).input_delays([4]).fit_linear(&TimeSeries::with_input(&u, &y).unwrap());
    assert_abs_diff_eq!(fit.unwrap().1.loss, 0.175919, epsilon = 1e-6);
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn sunspots_after_1920_are_predicted_better_than_by_a_line() {
    let spots = column("sunspots/sunspots.csv", 1);
    let (past, later) =
        (TimeSeries::new(&spots[..221]).unwrap(), TimeSeries::new(&spots[217..]).unwrap());
    let error = |model: Narx<f64>| {
        rmse(model.one_step_ahead(&later).unwrap().as_flat(), &spots[221..]).unwrap()
    };
    assert_abs_diff_eq!(
        error(Narx::builder(1..=4).fit_linear(&past).unwrap().0),
        20.25,
        epsilon = 0.01
    );
    let median = median_of_five_seeds("sunspots", |seed| {
        error(Narx::builder(1..=4).seed(seed).fit(&past).unwrap().0)
    });
    assert!(median <= 19.0);
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_levitating_magnet_is_simulated_for_a_thousand_steps() {
    let [u, y] = ["u", "y"].map(|name| column(&format!("maglev/maglev_{name}.txt"), 0));
    let past = TimeSeries::with_input(&u[..3000], &y[..3000]).unwrap();
    let error = |model: &Narx<f64>| {
        rmse(model.simulate(&past, &u[3000..]).unwrap().as_flat(), &y[3000..]).unwrap()
    };
    let builder = Narx::builder(1..=2).input_delays(1..=2);
    println!("maglev, linear: {:.3}", error(&builder.fit_linear(&past).unwrap().0));
    let mut models: Vec<_> =
        (0..5).map(|seed| builder.clone().seed(seed).fit(&past).unwrap().0).collect();
    median_of_five_seeds("maglev, open loop", |seed| error(&models[seed as usize]));
    let median = median_of_five_seeds("maglev, refined", |seed| {
        let model = &mut models[seed as usize];
        model.refine(&past, past.len()).unwrap();
        error(model)
    });
    assert!(median <= 0.24);
}
