//! Runs compiled rules on a block, with one machine for each layer of answers.

use super::block::Block;
use super::compiled::CompiledRules;
use super::lanes::{Lanes, Verdicts};
use super::machine::Machine;

#[derive(Debug, Clone)]
pub(crate) struct Evaluator<'p> {
    pub compiled: &'p CompiledRules<'p>,
    machines: Vec<Machine<'p>>,
}

impl<'p> Evaluator<'p> {
    pub(crate) fn new(compiled: &'p CompiledRules<'p>) -> Self {
        Self {
            compiled,
            machines: Vec::new(),
        }
    }

    pub(crate) fn load(&mut self, block: &Block) {
        let code = &self.compiled.code;
        self.machines
            .resize_with(block.layer_count(), || Machine::new(code));
        for (layer, machine) in self.machines.iter_mut().enumerate() {
            machine.load(block.layer(layer), &block.facts);
        }
    }

    /// The machine of each layer.
    pub(crate) fn machines(&self) -> &[Machine<'p>] {
        &self.machines
    }

    pub(crate) fn machines_mut(&mut self) -> &mut [Machine<'p>] {
        &mut self.machines
    }

    /// Puts every lane at `point`, which has a value for each axis.
    pub(crate) fn move_to(&mut self, point: &[f64]) {
        for machine in &mut self.machines {
            for (axis, &value) in point.iter().enumerate() {
                machine.axis(axis).fill(value);
            }
        }
    }

    /// Gives each lane a value of its own for one axis.
    pub(crate) fn set_axis(&mut self, axis: usize, values: &Lanes) {
        for machine in &mut self.machines {
            *machine.axis(axis) = *values;
        }
    }

    /// Every decision that one of a lane's answers leads to.
    pub(crate) fn run(&mut self) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for machine in &mut self.machines {
            machine.run();
            verdicts = verdicts.union(self.compiled.verdicts(machine));
        }
        verdicts
    }

    /// The first layer that gave a lane the decision that it has in `decided`, in the last run.
    pub(crate) fn deciding_layer(&self, decided: Verdicts, lane: usize) -> usize {
        let agrees =
            |machine: &Machine<'_>| self.compiled.verdicts(machine).get(lane) == decided.get(lane);
        self.machines.iter().position(agrees).unwrap_or(0)
    }
}
