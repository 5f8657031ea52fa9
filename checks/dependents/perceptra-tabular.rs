//! `perceptra-tabular` as a project's only dependency.

use perceptra_tabular::prelude::*;

fn main() -> perceptra_tabular::Result<()> {
    let (grams, fruit) = ([[150.0], [170.0], [8.0], [6.0]], ["apple", "apple", "cherry", "cherry"]);
    let (model, _) = Classifier::<f32>::builder().fit(&grams, &fruit)?;
    assert_eq!(model.predict(&[10.0])?, "cherry");
    Ok(())
}
