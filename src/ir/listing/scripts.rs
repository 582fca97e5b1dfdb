//! Lists the instructions of scripts.

use super::{Listing, slots};
use crate::ir::{
    Act, Assignment, Binding, Chooser, Command, Expr, ExprKind, Extent, Items, Label, Manner, News,
    Op, Request, ScriptId,
};

impl Listing<'_> {
    pub(super) fn request(&mut self, request: &Request) -> String {
        let call = self.printer.call(request.call.event, &request.call.args);
        let (at, priority) = (
            self.optional("at", request.at.as_ref()),
            self.optional("priority", request.priority.as_ref()),
        );
        let (booked, similar) = (
            if request.booked { " booked" } else { "" },
            if request.or_similar { " or similar" } else { "" },
        );
        format!("start {call}{at}{booked}{priority}{similar}")
    }

    pub(super) fn script(&mut self, script: Option<ScriptId>) {
        let program = self.program;
        for (pc, instruction) in
            script.iter().flat_map(|&id| program.scripts[id].instructions.iter().enumerate())
        {
            let (op, vacancies) = (self.op(&instruction.op), &instruction.unless_empty);
            let guard = if vacancies.is_empty() {
                String::new()
            } else {
                format!("  # unless {} is empty", slots(vacancies))
            };
            self.line(format!("{pc:>3}  {op}{guard}"));
        }
    }

    fn op(&mut self, op: &Op) -> String {
        match op {
            Op::Command(command) => self.command(command),
            Op::Act(act) => self.act(act),
            Op::Call(call) => format!("call {}", self.printer.call(call.event, &call.args)),
            Op::Wait(length) => format!("wait {}", self.expr(length)),
            Op::WaitUntil(condition) => format!("wait until {}", self.condition(*condition)),
            Op::Fail(why) => format!("fail {}", self.expr(why)),
            Op::Jump(target) => format!("jump to {target}"),
            Op::JumpUnless(test, target) => format!("jump to {target} unless {}", self.expr(test)),
            Op::Countdown(slot, exit) => format!("count ${} down, or jump to {exit}", slot.0),
            Op::Collect { items, list } => format!("collect ${} = {}", list.0, self.items(items)),
            Op::Next { list, variables, exit } => {
                format!("next {} from ${}, or jump to {exit}", slots(variables), list.0)
            }
            Op::Break { branches_up, exit } => format!("break to {exit}, {branches_up} up"),
            Op::Fork { branches, join } => format!("fork {branches:?}, join at {join}"),
            Op::ForkEach { items, variables, join } => {
                format!("fork each {} of {}, join at {join}", slots(variables), self.items(items))
            }
            Op::Try { otherwise, join } => format!("try, else {otherwise}, join at {join}"),
            Op::Within { limit, otherwise, join } => {
                format!("within {}, else {otherwise}, join at {join}", self.expr(limit))
            }
            Op::Queue { agent, desk, limit, otherwise, join } => {
                let [agent, desk] = [agent, desk].map(|it| self.printer.within(it, Binding::Sum));
                let limit = limit.as_ref().map_or(String::new(), |it| {
                    format!(" within {}, else {otherwise}", self.expr(it))
                });
                format!("queue {agent} at {desk}{limit}, join at {join}")
            }
            Op::Achieve { goal, by } => {
                format!("achieve {}{}", self.condition(*goal), self.optional("by", by.as_ref()))
            }
            Op::Choose { chooser, arms } => {
                let arms: Vec<String> = arms
                    .iter()
                    .map(|(label, pc)| format!("{} => {pc}", self.label(label)))
                    .collect();
                format!("choose by {} {{ {} }}", self.chooser(chooser), arms.join("; "))
            }
            Op::End => "end".to_owned(),
        }
    }

    fn act(&mut self, act: &Act) -> String {
        let extent = match &act.extent {
            Extent::Natural => String::new(),
            Extent::For(length) => self.optional("for", Some(length)),
            Extent::Until(condition) => format!(" until {}", self.condition(*condition)),
        };
        format!(
            "act {}.{}({}){extent}",
            self.printer.within(&act.agent, Binding::Whole),
            self.program.actions[act.action].name,
            self.printer.list(&act.args)
        )
    }

    fn command(&mut self, command: &Command) -> String {
        match command {
            Command::Set(changes) => format!("set {}", self.changes(changes)),
            Command::Assign(assignments, changes) => {
                let mut parts: Vec<String> =
                    assignments.iter().map(|it| self.assignment(it)).collect();
                parts.extend((!changes.is_empty()).then(|| self.changes(changes)));
                format!("set {}", parts.join(", "))
            }
            Command::Start(request) => self.request(request),
            Command::Cancel(pattern) => {
                format!("cancel {}", self.printer.call(pattern.event, &pattern.terms))
            }
            Command::Spawn(slot, population) => {
                format!("spawn ${} = {}", slot.0, self.population(population))
            }
            Command::Remove(value) => format!("remove {}", self.expr(value)),
            Command::Let(slot, value) => format!("let ${} = {}", slot.0, self.expr(value)),
            Command::Record { measure, key, value } => {
                let (key, value) = (self.optional("by", key.as_ref()), self.expr(value));
                format!("record {}{key} = {value}", self.program.measures[*measure].name)
            }
            Command::Say { speaker, text, listener } => {
                let listener = self.optional("to", listener.as_deref());
                format!("say {}{listener}", self.printer.list([speaker, text]))
            }
            Command::Narrate(text) => format!("narrate {}", self.expr(text)),
            Command::Finish { words, score, player } => {
                let (words, score) = (self.expr(words), self.optional("score", score.as_deref()));
                format!("finish {words}{score}{}", self.optional("for", player.as_deref()))
            }
            Command::Tell { speaker, listener, news } => {
                let news = match news {
                    News::Change(change) => self.printer.change(change),
                    News::About(entity) => self.expr(entity),
                    News::Claim(claim) => self.printer.claim(claim),
                };
                format!("tell {}, {news}", self.printer.list([speaker, listener]))
            }
        }
    }

    fn assignment(&mut self, assignment: &Assignment) -> String {
        let Assignment { slot, branches_up, value, is_added, span, .. } = assignment;
        // The printer takes down the type of each variable that it writes.
        let variable = Expr { kind: ExprKind::Slot(*slot), ty: value.ty, span: *span };
        let variable =
            if *is_added { self.expr(&variable) + " +=" } else { format!("${} =", slot.0) };
        format!("{variable} {} ({branches_up} up)", self.expr(value))
    }

    fn items(&mut self, items: &Items) -> String {
        match items {
            Items::Bindings(binder) => self.binder(binder),
            Items::Group(group) => self.expr(group),
        }
    }

    pub(super) fn chooser(&mut self, chooser: &Chooser) -> String {
        match chooser {
            Chooser::Chance => "chance".to_owned(),
            Chooser::Most => "most".to_owned(),
            Chooser::Player(agent, manner) => {
                let manner = match manner {
                    Manner::Menu => "",
                    Manner::Shuffled => " shuffled",
                    Manner::Typing => " typing",
                };
                format!("player {}{manner}", self.expr(agent))
            }
            Chooser::Map(map, args) => {
                format!("{}({})", self.program.maps[*map].name, self.printer.list(args))
            }
        }
    }

    pub(super) fn label(&mut self, label: &Label) -> String {
        if label.is_else {
            return "else".to_owned();
        }
        let words = self
            .printer
            .binder(&label.binder, |printer| format!(" {}", printer.list(label.values())));
        words.trim_start().to_owned() + if label.is_once { " once" } else { "" }
    }

    pub(super) fn panels(&mut self) {
        let program = self.program;
        for panel in &program.dialogue.panels {
            let filter = self.optional("where", panel.filter.as_ref());
            self.heading(format!(
                "panel {}({}){filter}",
                panel.name, program.types[panel.owner].name
            ));
            for (binder, text) in &panel.lines {
                let line =
                    self.printer.binder(binder, |printer| format!(" {}", printer.expr(text)));
                self.line(line.trim_start().to_owned());
            }
        }
    }
}
