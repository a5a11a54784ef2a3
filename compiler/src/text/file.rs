//! A graph that has been read, and the passes that are run on it.

use std::fmt;

use crate::budget::{self, Budget, Meter};
use crate::ir::{Graph, Op, Remark, Type};
use crate::verify::verify;
use crate::{Bailout, Pass};

/// What a file holds. It prints as a file.
pub struct GraphFile<'vm> {
    pub(super) graph: Graph<'vm>,
    /// The stage that left the graph, if the file says.
    pub(super) stage: Option<&'static str>,
}

impl GraphFile<'_> {
    /// For all the passes from now on.
    pub fn set_budget(&mut self, budget: Budget) {
        self.graph.meter = Meter::start(budget);
    }

    /// Says why a pass cannot come after those that the graph has been through.
    pub fn check_suits(&self, pass: &Pass) -> Result<(), String> {
        let graph = &self.graph;
        if self.stage == Some("lower") || graph.nodes().any(|node| matches!(graph.ty(node), Type::Narrow(_)))
        {
            let remedy = "give `lower` last, and write the graph with `--print ir`";
            return Err(format!("{} cannot run on a lowered graph; {remedy}", pass.name));
        }
        let describes_objects = |node| matches!(graph.op(node), Op::Snapshot(_) | Op::Materialized(_));
        if pass.name == "inline" && graph.nodes().any(describes_objects) {
            return Err(
                "inline cannot run on a graph with virtual objects; run it before `escape`".to_owned()
            );
        }
        Ok(())
    }

    /// Runs a pass and then the verifier. After an error the graph must be dropped.
    pub fn run(&mut self, pass: &Pass) -> Result<(), String> {
        let finished = budget::within_budget(|| {
            pass.run(&mut self.graph, &[]);
            Ok(())
        });
        if let Err(Bailout::OverBudget(limit)) = finished {
            return Err(format!("it went over its budget of {limit}"));
        }
        self.stage = Some(pass.name);
        verify(&self.graph).map_err(|problem| format!("the verifier refuses what it left: {problem}"))
    }

    /// Runs a pass as [`GraphFile::run`] does, and gives what it decided.
    pub fn remarks_of(&mut self, pass: &Pass) -> Result<Vec<Remark>, String> {
        self.graph.fates = Some(Vec::new());
        self.run(pass).map(|()| std::mem::take(&mut self.graph.remarks))
    }
}

impl fmt::Display for GraphFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&super::write(&self.graph, self.stage))
    }
}
