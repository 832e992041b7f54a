//! Which parameter values to try: `[sweep]` and `--sweep`.

use std::fmt;
use std::str::FromStr;

use super::Params;
use super::expr::ParamKey;
use crate::error::{Error, Result, quoted};

const MAX_POINTS: usize = 100_000;
/// An `i128` holds this many decimal digits with room to add two of them.
const MAX_GRID_DIGITS: usize = 35;
const FORMS: &str = "write a list (0.6,0.7), a grid (0.5:0.95:0.05) or an exact range (0.5:1)";

/// A parameter and the values to try for it. As text, it is `SURE=0.5:1`.
#[derive(Debug, Clone, PartialEq)]
pub struct SweepSpec {
    /// The parameter, as in `SURE`, or its value for one question, as in `SURE.secrets`.
    pub name: String,
    /// The values to try.
    pub values: SweepValues,
}

/// The values that a sweep tries for one parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum SweepValues {
    /// Just these: `0.6,0.7`.
    List(Vec<f64>),
    /// Both ends, and equal steps between them: `0.5:0.95:0.05`.
    Grid {
        /// The first value.
        from: f64,
        /// The last value.
        to: f64,
        /// The distance between two values.
        step: f64,
    },
    /// Every `f64` between the ends, both included: `0.5:1`.
    Range {
        /// The least value.
        from: f64,
        /// The greatest value.
        to: f64,
    },
}

impl FromStr for SweepSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, values)) = text.split_once('=') else {
            return Err(Error::usage("expected NAME=SPEC").help("as in SURE=0.5:1"));
        };
        Ok(Self {
            name: name.trim().into(),
            values: values.parse()?,
        })
    }
}

impl fmt::Display for SweepSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.values)
    }
}

impl FromStr for SweepValues {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts: Vec<&str> = text.split(':').collect();
        match parts[..] {
            [list] => Ok(Self::List(
                list.split(',').map(number).collect::<Result<_>>()?,
            )),
            [from, to] => Ok(Self::Range {
                from: number(from)?,
                to: number(to)?,
            }),
            [from, to, step] => Ok(Self::Grid {
                from: number(from)?,
                to: number(to)?,
                step: number(step)?,
            }),
            _ => Err(Error::input("too many colons").help(FORMS)),
        }
    }
}

impl fmt::Display for SweepValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(values) => {
                let values: Vec<String> = values.iter().map(f64::to_string).collect();
                f.write_str(&values.join(","))
            }
            Self::Grid { from, to, step } => write!(f, "{from}:{to}:{step}"),
            Self::Range { from, to } => write!(f, "{from}:{to}"),
        }
    }
}

/// Sweep specs, checked against a guard.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sweep {
    pub axes: Vec<Axis>,
}

#[derive(Debug, Clone)]
pub(crate) struct Axis {
    pub key: ParamKey,
    pub values: Values,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Values {
    Points(Vec<f64>),
    /// Every f64 from the first to the second.
    Exact(f64, f64),
}

impl Sweep {
    pub(crate) fn of(params: &Params, specs: &[SweepSpec]) -> Result<Self> {
        let mut sweep = Self::default();
        for spec in specs {
            Axis::new(params, &spec.name, &spec.values)
                .and_then(|axis| sweep.add(axis))
                .map_err(|error| error.at(format!("--sweep {spec}")))?;
        }
        Ok(sweep)
    }

    pub(crate) fn add(&mut self, axis: Axis) -> Result<()> {
        if self.axes.iter().any(|other| other.key == axis.key) {
            let error = Error::input("this parameter is swept twice");
            return Err(error.help("list its values once: 0.6,0.7"));
        }
        self.axes.push(axis);
        Ok(())
    }

    pub(crate) fn keys(&self) -> Vec<ParamKey> {
        self.axes.iter().map(|axis| axis.key).collect()
    }

    /// The range, if this is an exact sweep of one parameter.
    pub(crate) fn exact(&self) -> Option<(f64, f64)> {
        let [axis] = self.axes.as_slice() else {
            return None;
        };
        match axis.values {
            Values::Exact(from, to) => Some((from, to)),
            Values::Points(_) => None,
        }
    }

    /// Every combination of the axes' values. The last axis changes fastest.
    pub(crate) fn points(&self) -> Result<Vec<Vec<f64>>> {
        if self.axes.is_empty() {
            return Ok(Vec::new());
        }
        let mut points: Vec<Vec<f64>> = vec![Vec::new()];
        for axis in &self.axes {
            let Values::Points(values) = &axis.values else {
                return Err(Error::input("an exact sweep takes one parameter")
                    .help("to sweep several, give each a step: FROM:TO:STEP"));
            };
            if points.len() * values.len() > MAX_POINTS {
                return Err(too_many_points());
            }
            let mut extended = Vec::new();
            for point in &points {
                for &value in values {
                    let mut longer = point.clone();
                    longer.push(value);
                    extended.push(longer);
                }
            }
            points = extended;
        }
        Ok(points)
    }
}

impl Axis {
    pub(crate) fn new(params: &Params, name: &str, values: &SweepValues) -> Result<Self> {
        let key = params.key(name)?;
        let values = match *values {
            SweepValues::List(ref values) => {
                check_finite(values)?;
                Values::Points(values.clone())
            }
            SweepValues::Range { from, to } => {
                check_range(from, to)?;
                Values::Exact(from, to)
            }
            SweepValues::Grid { from, to, step } => Values::Points(grid(from, to, step)?),
        };
        Ok(Self { key, values })
    }

    /// The least and the greatest value.
    pub(crate) fn range(&self) -> (f64, f64) {
        match &self.values {
            Values::Exact(from, to) => (*from, *to),
            Values::Points(values) => (
                values.iter().copied().fold(f64::MAX, f64::min),
                values.iter().copied().fold(f64::MIN, f64::max),
            ),
        }
    }
}

fn number(text: &str) -> Result<f64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(Error::input(format!("{} is not a number", quoted(text))).help(FORMS)),
    }
}

/// A library user can build values that no text would parse to.
fn check_finite(numbers: &[f64]) -> Result<()> {
    if numbers.is_empty() || !numbers.iter().all(|number| number.is_finite()) {
        return Err(Error::usage("a sweep takes one or more finite numbers"));
    }
    Ok(())
}

fn check_range(from: f64, to: f64) -> Result<()> {
    check_finite(&[from, to])?;
    if from > to {
        return Err(Error::input("the range runs backwards"));
    }
    Ok(())
}

fn too_many_points() -> Error {
    let message = format!("the sweep is over the limit of {MAX_POINTS} points");
    Error::input(message).help("take a larger step, or for one parameter an exact range: FROM:TO")
}

/// Steps in whole decimal units, so that each value is the f64 nearest to its decimal.
fn grid(from: f64, to: f64, step: f64) -> Result<Vec<f64>> {
    check_range(from, to)?;
    check_finite(&[step])?;
    if step <= 0.0 {
        return Err(Error::input("the step must be above 0"));
    }
    if (to - from) / step > MAX_POINTS as f64 {
        return Err(too_many_points());
    }
    let scale = decimals(from).max(decimals(to)).max(decimals(step));
    let last = in_units(to, scale)?;
    let stride = in_units(step, scale)?;
    let mut units = in_units(from, scale)?;
    let mut values = Vec::new();
    while units < last {
        values.push(number(&format!("{units}e-{scale}"))?);
        units += stride;
    }
    values.push(to);
    Ok(values)
}

fn decimals(number: f64) -> usize {
    match number.to_string().split_once('.') {
        Some((_, decimals)) => decimals.len(),
        None => 0,
    }
}

/// `number` times ten to the power of `scale`, exactly.
fn in_units(number: f64, scale: usize) -> Result<i128> {
    let digits = number.to_string().replace('.', "") + &"0".repeat(scale - decimals(number));
    match digits.parse() {
        Ok(units) if digits.len() <= MAX_GRID_DIGITS => Ok(units),
        _ => Err(Error::input("the grid has too many digits")),
    }
}
