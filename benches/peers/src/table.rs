//! Markdown tables that also line up in a terminal, printed a row at a time.

/// A table whose first column holds labels, and whose others hold figures.
#[derive(Debug)]
pub struct Table {
    widths: Vec<usize>,
}

impl Table {
    /// Prints the headings, with room under the first for each of `labels`.
    pub fn start<'a>(headings: &[&str], labels: impl IntoIterator<Item = &'a str>) -> Self {
        let mut widths: Vec<_> = headings.iter().map(|heading| heading.len().max(7)).collect();
        widths[0] = labels.into_iter().map(str::len).fold(widths[0], usize::max);
        let rules: String = widths[1..].iter().map(|width| "-".repeat(width + 1) + ":|").collect();
        let table = Self { widths };
        table.row(headings[0], &headings[1..]);
        println!("|{}|{rules}", "-".repeat(table.widths[0] + 2));
        table
    }

    /// Prints a row.
    pub fn row(&self, label: &str, cells: &[impl AsRef<str>]) {
        print!("| {label:0$} |", self.widths[0]);
        for (cell, width) in cells.iter().zip(&self.widths[1..]) {
            print!(" {:>width$} |", cell.as_ref());
        }
        println!();
    }
}

/// A positive figure to at least three significant digits.
pub fn figure(value: f64) -> String {
    format!("{value:.0$}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

/// Seconds as a [`figure`] in microseconds.
pub fn microseconds(seconds: f64) -> String {
    figure(seconds * 1e6)
}
