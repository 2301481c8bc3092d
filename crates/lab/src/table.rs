//! A table of figures, for the terminal and for a page.

use std::fmt;

pub struct Table {
    /// How many leading columns are words; the others are figures.
    pub labels: usize,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

/// A heading, and how to fill a cell under it.
pub type Column<T> = (&'static str, fn(&T) -> String);

impl Table {
    pub fn new<T>(labels: usize, items: &[T], columns: &[Column<T>]) -> Self {
        let row = |item| columns.iter().map(|(_, cell)| cell(item)).collect();
        Self {
            labels,
            header: columns.iter().map(|&(heading, _)| heading).collect(),
            rows: items.iter().map(row).collect(),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header: Vec<_> = self.header.iter().map(ToString::to_string).collect();
        let lines = || std::iter::once(&header).chain(&self.rows);
        for line in lines() {
            let mut text = String::new();
            for (column, cell) in line.iter().enumerate() {
                let widths = lines().map(|line| line[column].chars().count());
                let width = widths.max().unwrap_or(0);
                text += &if column < self.labels {
                    format!("{cell:<width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                };
            }
            writeln!(f, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

pub fn dollars(amount: Option<f64>) -> String {
    match amount {
        None => "-".to_owned(),
        Some(small) if small > 0.0 && small < 0.095 => format!("${small:.4}"),
        Some(amount) => format!("${amount:.2}"),
    }
}
