//! Finds the applicable actions without trying each one.
//!
//! A trie over preconditions, after the successor generator of Helmert, "The Fast Downward
//! Planning System" (JAIR 2006). It is laid out in preorder, so a walk needs no stack.

use super::bits;
use super::model::{ActionId, Fact, Model};

pub(super) struct SuccessorTrie {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
enum Node {
    /// If the fact is false, the walk goes on at `skip`.
    Check { fact: Fact, skip: u32 },
    /// An action whose facts all hold.
    Leaf { action: ActionId, has_choices: bool },
}

impl SuccessorTrie {
    pub fn new(model: &Model) -> SuccessorTrie {
        let facts_of = |action| &model.action(action).precondition.facts[..];
        let mut actions: Vec<_> =
            (0..model.actions.len() as ActionId).map(|action| (facts_of(action), action)).collect();
        actions.sort_unstable();
        let mut trie = SuccessorTrie { nodes: Vec::new() };
        let mut open = Vec::new();
        let mut previous: &[Fact] = &[];
        for (facts, action) in actions {
            let shared = facts.iter().zip(previous).take_while(|(a, b)| a == b).count();
            trie.close(open.drain(shared..));
            for &fact in &facts[shared..] {
                open.push(trie.nodes.len());
                trie.nodes.push(Node::Check { fact, skip: 0 });
            }
            let has_choices = !model.action(action).precondition.choices.is_empty();
            trie.nodes.push(Node::Leaf { action, has_choices });
            previous = facts;
        }
        trie.close(open.into_iter());
        trie
    }

    fn close(&mut self, checks: impl Iterator<Item = usize>) {
        let end = self.nodes.len() as u32;
        for check in checks {
            if let Node::Check { skip, .. } = &mut self.nodes[check] {
                *skip = end;
            }
        }
    }

    pub fn visit_applicable(&self, model: &Model, state: &[u64], mut visit: impl FnMut(ActionId)) {
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            next += 1;
            match node {
                Node::Check { fact, skip } => {
                    if !bits::contains(state, fact) {
                        next = skip as usize;
                    }
                }
                Node::Leaf { action, has_choices } => {
                    if !has_choices || model.action(action).precondition.choices_hold(state) {
                        visit(action);
                    }
                }
            }
        }
    }
}
