//! The gates and the snapshot, in words.

use super::changes;
use crate::analysis::gates::{Gate, GateStatus};
use crate::report::doc::{Block, Doc, Table};
use crate::snapshot::Comparison;
use crate::text::words::{counted, decimal_apart_from};

pub(crate) fn gate_failure(gate: &Gate) -> String {
    format!(
        "{} failed: {} is over {}",
        gate.name,
        decimal_apart_from(gate.value, gate.limit),
        gate.limit
    )
}

/// A sentence for each gate that failed, or one for all if none did.
pub(crate) fn gate_sentences(gates: &[Gate]) -> Vec<String> {
    let failed = gates.iter().filter(|gate| gate.status != GateStatus::Pass);
    let mut sentences: Vec<String> = failed
        .map(|gate| format!("Gate {}.", gate_failure(gate)))
        .collect();
    if sentences.is_empty() && !gates.is_empty() {
        sentences.push(format!("{} passed.", counted(gates.len(), "gate")));
    }
    sentences
}

pub(crate) fn add_gates(doc: &mut Doc, gates: &[Gate]) {
    if gates.is_empty() {
        return;
    }
    let mut table = Table::new(["Gate", "limit", "value", "result"]);
    for gate in gates {
        let result = match gate.status {
            GateStatus::Pass => "pass",
            GateStatus::Fail => "FAIL",
            GateStatus::Unknown => "unknown",
        };
        let value = decimal_apart_from(gate.value, gate.limit);
        table.rows.push(vec![
            gate.name.into(),
            gate.limit.to_string(),
            value,
            result.into(),
        ]);
    }
    doc.add(Block::Table(table));
}

pub(crate) fn snapshot_sentence(snapshot: &Comparison) -> String {
    let changes = &snapshot.differences.changes;
    if !snapshot.exists {
        return format!("The snapshot {} is missing.", snapshot.path.display());
    }
    let mut sentences = Vec::new();
    if !changes.is_empty() {
        let changed = counted(changes.len(), "call");
        let worsening = changes::worsening(changes);
        sentences.push(format!("The snapshot differs in {changed}: {worsening}."));
    }
    if !snapshot.changed_terms.is_empty() {
        let names = changes::term_names(&snapshot.changed_terms);
        sentences.push(format!("Settings differ from the snapshot's: {names}."));
    }
    if sentences.is_empty() {
        return "The snapshot matches.".into();
    }
    for circumstance in &snapshot.changed_circumstances {
        sentences.push(format!("It was measured otherwise then ({circumstance})."));
    }
    sentences.join(" ")
}
