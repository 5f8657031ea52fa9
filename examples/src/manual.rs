//! Makes each Rust snippet in the README and the manual a doctest.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    approximation: "docs/approximation.md",
    clustering: "docs/clustering.md",
    data: "docs/data.md",
    embedding: "docs/embedding.md",
    exchange: "docs/exchange.md",
    formats: "docs/formats.md",
    full_batch: "docs/full-batch.md",
    guide: "docs/guide.md",
    hamming: "docs/hamming.md",
    hopfield: "docs/hopfield.md",
    optimisation: "docs/optimisation.md",
    perceptron: "docs/perceptron.md",
    tables: "docs/tables.md",
    time_series: "docs/time-series.md",
}
