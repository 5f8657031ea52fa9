//! The G-set format: a line `nodes edges`, then a line `i j weight` for each edge, with nodes
//! numbered from 1.

use anyhow::{Context, Result, bail, ensure};

/// A weighted graph, with its nodes numbered from 0.
pub(crate) struct Graph {
    pub(crate) nodes: usize,
    pub(crate) edges: Vec<(usize, usize, f64)>,
}

/// Blank lines and comments after `#` are skipped.
pub(crate) fn parse(text: &str) -> Result<Graph> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let words =
        lines.map(|line| line.split('#').next().unwrap_or(line).split_whitespace().collect());
    let mut lines = (1..).zip(words).filter(|(_, words): &(u64, Vec<&str>)| !words.is_empty());

    let (number, header) = lines.next().context("the file is empty")?;
    let counts: Vec<_> = header.iter().map(|word| word.parse::<usize>()).collect();
    let [Ok(nodes), Ok(promised)] = counts[..] else {
        bail!("line {number}: expected the two numbers of nodes and edges, with a space between");
    };
    let edges =
        lines.map(|(number, words)| edge(&words, nodes).with_context(|| format!("line {number}")));
    let edges = edges.collect::<Result<Vec<_>>>()?;
    ensure!(
        edges.len() == promised,
        "line {number} promises {promised} edges, but {} follow",
        edges.len()
    );
    Ok(Graph { nodes, edges })
}

fn edge(words: &[&str], nodes: usize) -> Result<(usize, usize, f64)> {
    let [from, to, weight] = words else {
        bail!("expected two nodes and a weight, found {} values", words.len());
    };
    let node = |word: &str| {
        let node = word.parse::<usize>().ok().filter(|node| (1..=nodes).contains(node));
        node.map(|node| node - 1)
            .with_context(|| format!("{word:?} is not a node from 1 to {nodes}"))
    };
    let number = weight.parse::<f64>().ok().filter(|weight| weight.is_finite());
    Ok((
        node(from)?,
        node(to)?,
        number.with_context(|| format!("{weight:?} is not a finite number"))?,
    ))
}
