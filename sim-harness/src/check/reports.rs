//! Collects findings, and merges those of the same instructions.

use std::collections::BTreeMap;

use dpu_isa::{Pc, executable::Address};

use super::{
    calls::{Calls, Context, Place},
    history::Access,
};
use crate::{Finding, FindingKind};

/// The most findings of one launch.
const MAX_FINDINGS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// With the other instruction.
    Race(Pc, Context),
    Uninitialised,
    Alignment,
    Stack,
    Doubt,
}

#[derive(Clone)]
pub struct Reports {
    pub calls: Calls,
    findings: Vec<Finding>,
    indices: BTreeMap<((Pc, Context), Topic), usize>,
}

impl Reports {
    pub fn new() -> Self {
        Self { calls: Calls::new(), findings: Vec::new(), indices: BTreeMap::new() }
    }

    #[cold]
    pub fn add(&mut self, at: Place, topic: Topic, kind: impl FnOnce(&Calls) -> FindingKind) {
        self.add_as((at.code(), topic), at, kind);
    }

    #[cold]
    pub fn race(&mut self, address: Address, access: Access, other: Access) {
        let (one, two) = (access.place.code(), other.place.code());
        let (pc, context) = one.max(two);
        self.add_as((one.min(two), Topic::Race(pc, context)), access.place, |calls| {
            FindingKind::Race {
                address,
                access: access.kind,
                other: calls.site(other.place),
                other_access: other.kind,
            }
        });
    }

    fn add_as(
        &mut self,
        key: ((Pc, Context), Topic),
        at: Place,
        kind: impl FnOnce(&Calls) -> FindingKind,
    ) {
        if let Some(&index) = self.indices.get(&key) {
            self.findings[index].count += 1;
        } else if self.findings.len() < MAX_FINDINGS {
            self.indices.insert(key, self.findings.len());
            let (kind, site) = (kind(&self.calls), self.calls.site(at));
            self.findings.push(Finding { kind, site, count: 1 });
        }
    }

    pub fn take(&mut self) -> Vec<Finding> {
        self.indices.clear();
        std::mem::take(&mut self.findings)
    }
}
