//! Medians, and the table of ratios.

use anyhow::Result;

#[derive(Clone, Copy)]
pub enum Better {
    Higher,
    Lower,
}

pub fn medians<const N: usize>(
    runs: usize,
    mut trial: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let trials = (0..runs).map(|_| trial()).collect::<Result<Vec<_>>>()?;
    Ok(median_of_each(&trials))
}

pub fn median_of_each<const N: usize>(trials: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|figure| {
        let mut values: Vec<_> = trials.iter().map(|trial| trial[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

pub fn heading() {
    println!("\n| Workload | oxlair | Beside | Its figure | Times better |\n|---|--:|---|--:|--:|");
}

/// Prints our figure beside the best of `others`, and returns the ratio if there is one. A figure
/// that is not a number is a failure.
pub fn row(
    workload: &str,
    better: Better,
    ours: f64,
    beside: &str,
    others: impl IntoIterator<Item = f64>,
) -> Option<f64> {
    let ratio = |theirs: f64| match better {
        Better::Higher => ours / theirs,
        Better::Lower => theirs / ours,
    };
    let (failed, finished): (Vec<f64>, _) = others.into_iter().partition(|it| it.is_nan());
    let best = finished
        .into_iter()
        .min_by(|a, b| ratio(*a).total_cmp(&ratio(*b)));
    let comparison = match best {
        Some(0.0) => "0 |".into(),
        Some(theirs) => format!("{} | {:.2}", figure(theirs), ratio(theirs)),
        None if failed.is_empty() => "absent |".into(),
        None => "fails |".into(),
    };
    println!(
        "| {workload} | {} | {beside} | {comparison} |",
        figure(ours)
    );
    best.map(ratio)
}

pub fn lone_row(workload: &str, ours: f64) {
    println!("| {workload} | {} | | | |", figure(ours));
}

/// For a figure that cannot be measured without some program.
pub fn absent_row(workload: &str, program: &str) {
    println!("| {workload} | | {program} | absent | |");
}

fn figure(value: f64) -> String {
    let decimals = if value < 10.0 && value.fract() != 0.0 {
        2
    } else {
        0
    };
    format!("{value:.decimals$}")
}
