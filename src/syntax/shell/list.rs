//! Groups commands into pipelines, chains and statements by the operators between them.

use std::mem;

use super::outline::Prefix;
use crate::syntax::tree::{Command, Connector};

#[derive(Default)]
pub struct List {
    statements: Vec<Command>,
    /// The pipelines of the present statement, and the connector after each.
    pipelines: Vec<Command>,
    connectors: Vec<Connector>,
    /// The present pipeline.
    stages: Vec<Command>,
    negated: bool,
}

impl List {
    pub fn add(&mut self, prefix: Prefix, stage: Command) {
        if self.stages.is_empty() {
            self.negated = prefix.negated;
        }
        self.stages.push(stage);
    }

    /// Takes an operator. A reserved word ends a statement as `;` does.
    pub fn part(&mut self, mark: &str) {
        if mark == "|" || self.stages.is_empty() {
            return;
        }
        let pipeline = <[Command; 1]>::try_from(mem::take(&mut self.stages))
            .map_or_else(Command::Pipeline, |[only]| only);
        self.pipelines.push(if self.negated { Command::Not(pipeline.into()) } else { pipeline });
        match mark {
            "&&" => self.connectors.push(Connector::And),
            "||" => self.connectors.push(Connector::Or),
            _ => {
                let mut statement = self.pipelines.remove(0);
                if !self.pipelines.is_empty() {
                    let rest = self.connectors.drain(..).zip(self.pipelines.drain(..)).collect();
                    statement = Command::Chain { first: statement.into(), rest };
                }
                let is_background = mark == "&";
                self.statements.push(if is_background {
                    Command::Background(statement.into())
                } else {
                    statement
                });
            }
        }
    }

    pub fn finish(mut self) -> Vec<Command> {
        self.part(";");
        self.statements
    }
}
