//! Which parameter values to try: `[sweep]` and `--sweep`.

use super::Params;
use super::expr::ParamKey;
use crate::error::{Error, Result, quoted};

const MAX_POINTS: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Sweep {
    pub axes: Vec<Axis>,
}

#[derive(Debug, Clone)]
pub struct Axis {
    pub key: ParamKey,
    pub values: Values,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    Points(Vec<f64>),
    /// Every f64 from the first to the second.
    Exact(f64, f64),
}

impl Sweep {
    pub fn add(&mut self, axis: Axis) -> Result<()> {
        if self.axes.iter().any(|other| other.key == axis.key) {
            return Err(
                Error::input("this parameter is swept twice").help("list its values once: 0.6,0.7")
            );
        }
        self.axes.push(axis);
        Ok(())
    }

    pub fn keys(&self) -> Vec<ParamKey> {
        self.axes.iter().map(|axis| axis.key).collect()
    }

    /// The range, if this is an exact sweep of one parameter.
    pub fn exact(&self) -> Option<(f64, f64)> {
        match self.axes[..] {
            [
                Axis {
                    values: Values::Exact(from, to),
                    ..
                },
            ] => Some((from, to)),
            _ => None,
        }
    }

    /// Every combination of the axes' values. The last axis changes fastest.
    pub fn points(&self) -> Result<Vec<Vec<f64>>> {
        let mut points = vec![Vec::new()];
        for axis in &self.axes {
            let Values::Points(values) = &axis.values else {
                return Err(Error::input("an exact sweep takes one parameter")
                    .help("to sweep several, give each a step: FROM:TO:STEP"));
            };
            if points.len() * values.len() > MAX_POINTS {
                return Err(too_many_points());
            }
            let extended = points.iter().flat_map(|point| {
                values
                    .iter()
                    .map(move |&value| [point, &[value][..]].concat())
            });
            points = extended.collect();
        }
        points.retain(|point| !point.is_empty());
        Ok(points)
    }
}

impl Axis {
    pub fn parse(params: &Params, name: &str, spec: &str) -> Result<Self> {
        let key = params.key(name)?;
        let values = match spec.split(':').collect::<Vec<_>>()[..] {
            [list] => Values::Points(list.split(',').map(number).collect::<Result<_>>()?),
            [from, to, ..] if number(from)? > number(to)? => {
                return Err(Error::input("the range runs backwards"));
            }
            [from, to] => Values::Exact(number(from)?, number(to)?),
            [from, to, step] => Values::Points(grid(number(from)?, number(to)?, number(step)?)?),
            _ => return Err(Error::input("too many colons").help(FORMS)),
        };
        Ok(Self { key, values })
    }

    /// The least and the greatest value.
    pub fn range(&self) -> (f64, f64) {
        match &self.values {
            Values::Exact(from, to) => (*from, *to),
            Values::Points(values) => values
                .iter()
                .fold((f64::MAX, f64::MIN), |(low, high), &value| {
                    (low.min(value), high.max(value))
                }),
        }
    }
}

const FORMS: &str = "write a list (0.6,0.7), a grid (0.5:0.95:0.05) or an exact range (0.5:1)";

fn number(text: &str) -> Result<f64> {
    let parsed = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    parsed.ok_or_else(|| Error::input(format!("{} is not a number", quoted(text))).help(FORMS))
}

fn too_many_points() -> Error {
    Error::input(format!(
        "the sweep is over the limit of {MAX_POINTS} points"
    ))
    .help("take a larger step, or for one parameter an exact range: FROM:TO")
}

/// Steps in whole decimal units, so that each value is the f64 nearest to its decimal.
fn grid(from: f64, to: f64, step: f64) -> Result<Vec<f64>> {
    if step <= 0.0 {
        return Err(Error::input("the step must be above 0"));
    }
    if (to - from) / step > MAX_POINTS as f64 {
        return Err(too_many_points());
    }
    let decimals = |number: f64| {
        number
            .to_string()
            .split_once('.')
            .map_or(0, |(_, decimals)| decimals.len())
    };
    let scale = decimals(from).max(decimals(to)).max(decimals(step));
    let units = |number: f64| -> Result<i128> {
        let digits = number.to_string().replace('.', "") + &"0".repeat(scale - decimals(number));
        digits
            .parse()
            .ok()
            .filter(|_| digits.len() < 36)
            .ok_or_else(|| Error::input("the grid has too many digits"))
    };
    let (first, last, stride) = (units(from)?, units(to)?, units(step)?);
    let inner = (0..)
        .map(|steps| first + steps * stride)
        .take_while(|&value| value < last);
    inner
        .chain([last])
        .map(|value| number(&format!("{value}e-{scale}")))
        .collect()
}
