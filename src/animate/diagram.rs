//! The timing diagram, as SVG: what each agent waited for, ran and had suspended, along time.

use super::Scene;
use super::lanes::{Bar, Lane};
use super::scene::{Act, State};
use crate::base::markup::escape_markup;
use crate::ir::{DAY, Date, Time, write_duration};

const WIDTH: f64 = 1200.0;
const LEFT: f64 = 130.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 64.0;
const ROW: f64 = 20.0;
const BAR: f64 = 17.0;
const LANE_PADDING: f64 = 6.0;

/// About how wide a letter of the 11px font is.
const LETTER: f64 = 6.4;

/// The states differ in outline as well as in colour, so that the diagram survives printing.
const STYLE: &str = "text{font:11px sans-serif;fill:#1d2330;pointer-events:none}\
.heading{font-size:15px;font-weight:bold}.agent{font-weight:bold;text-anchor:end}\
.tick{text-anchor:middle;fill:#5b6474}.grid{stroke:#d9dde4}.band{fill:#f4f5f8}\
.waiting{fill:#fff;stroke:#8892a3;stroke-dasharray:2 2}.running{fill:#9fd0f5;stroke:#3d86bd}\
.suspended{fill:#fbdc9b;stroke:#c28a1b;stroke-dasharray:5 2}.act{fill:#e1e5ec;stroke:#fff}\
.done{fill:#2c6a99}.failed{fill:#d13c3c}";

pub(crate) fn diagram(scene: &Scene) -> String {
    let height = TOP + scene.lanes.iter().map(lane_height).sum::<f64>() + 10.0;
    let mut sheet = Sheet { scene, svg: String::new() };
    sheet.heading(height);
    let mut top = TOP;
    for (number, lane) in scene.lanes.iter().enumerate() {
        if number % 2 == 0 {
            sheet.rectangle("band", [0.0, WIDTH], [top, lane_height(lane)], None);
        }
        top += lane_height(lane);
    }
    sheet.axis(top);
    let mut top = TOP;
    for lane in &scene.lanes {
        sheet.lane(lane, top + LANE_PADDING);
        top += lane_height(lane);
    }
    sheet.svg + "</svg>\n"
}

fn lane_height(lane: &Lane) -> f64 {
    lane.rows as f64 * ROW + 2.0 * LANE_PADDING - (ROW - BAR)
}

struct Sheet<'a> {
    scene: &'a Scene<'a>,
    svg: String,
}

impl Sheet<'_> {
    fn heading(&mut self, height: f64) {
        let title = escape_markup(&self.scene.title);
        self.svg += &format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\">\n<title>{title}</title>\n<style>{STYLE}</style>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        );
        self.text("heading", [12.0, 24.0], &self.scene.title, 480.0);
        let keys = ["waiting", "running", "suspended", "act", "failed"];
        for (number, class) in keys.into_iter().enumerate() {
            let left = RIGHT - 95.0 * (keys.len() - number) as f64 + 30.0;
            self.rectangle(class, [left, left + 16.0], [13.0, 13.0], None);
            self.text("", [left + 21.0, 24.0], if class == "act" { "action" } else { class }, 70.0);
        }
    }

    fn axis(&mut self, bottom: f64) {
        let step = tick_step(self.scene.end);
        // With a clock, the ticks fall on round times of day.
        let first = (-self.scene.clock.unwrap_or(0)).rem_euclid(step.min(DAY));
        for time in (0..).map(|tick| first + tick * step).take_while(|time| *time <= self.scene.end)
        {
            let (x, top) = (self.x(time), TOP - 5.0);
            self.svg += &format!("<path class=\"grid\" d=\"M{x:.1} {top}V{bottom}\"/>\n");
            self.text("tick", [x, TOP - 10.0], &self.time(time), 90.0);
        }
    }

    fn time(&self, time: Time) -> String {
        self.scene
            .clock
            .map_or_else(|| write_duration(time), |start| Date::at(time, start).to_string())
    }

    fn lane(&mut self, lane: &Lane, top: f64) {
        let agent = lane.agent.map(|agent| &self.scene.entities[agent]);
        let name = agent.map_or("the world", |agent| &agent.name);
        self.text("agent", [LEFT - 10.0, top + 12.5], name, LEFT - 25.0);
        for bar in &lane.bars {
            self.bar(bar, top + bar.row as f64 * ROW);
        }
        for act in agent.iter().flat_map(|agent| &agent.acts) {
            self.act(act, top + act.row as f64 * ROW);
        }
    }

    fn bar(&mut self, bar: &Bar, top: f64) {
        let occurrence = &self.scene.occurrences[bar.occurrence];
        for (number, status) in occurrence.states.iter().enumerate() {
            let next = occurrence.states.get(number + 1).map_or(bar.until, |next| next.from);
            let (from, until) = (status.from.max(bar.from), next.min(bar.until));
            let (state, when) = (status.state.name(), self.time(status.from));
            let reason = status.reason.as_ref().map_or(String::new(), |why| format!(": {why}"));
            let hint = format!("{}: {state} at {when}{reason}", occurrence.label);
            // An instant occurrence has only its ending to show.
            let is_marked = status.state == State::Failed || bar.from == bar.until;
            if from < until {
                self.rectangle(state, [self.x(from), self.x(until)], [top, BAR], Some(&hint));
            } else if status.state.is_final() && status.from == bar.until && is_marked {
                let x = self.x(bar.until);
                self.rectangle(state, [x - 2.0, x + 2.0], [top, BAR], Some(&hint));
            }
        }
        let fits =
            occurrence.label.chars().count() as f64 * LETTER < self.room(bar.from, bar.until);
        let label = if fits { &occurrence.label } else { &occurrence.event };
        self.text("", [self.x(bar.from) + 3.0, top + 12.5], label, self.room(bar.from, bar.until));
    }

    fn act(&mut self, act: &Act, top: f64) {
        self.rectangle("act", [self.x(act.from), self.x(act.until)], [top, BAR], Some(&act.name));
        self.text(
            "",
            [self.x(act.from) + 3.0, top + 12.5],
            &act.name,
            self.room(act.from, act.until),
        );
    }

    fn x(&self, time: Time) -> f64 {
        LEFT + (RIGHT - LEFT) * time as f64 / self.scene.end.max(1) as f64
    }

    fn room(&self, from: Time, until: Time) -> f64 {
        self.x(until) - self.x(from) - 4.0
    }

    fn rectangle(&mut self, class: &str, across: [f64; 2], down: [f64; 2], hint: Option<&str>) {
        let ([left, right], [top, height]) = (across, down);
        let width = (right - left).max(0.5);
        let hint =
            hint.map_or(String::new(), |hint| format!("<title>{}</title>", escape_markup(hint)));
        self.svg += &format!(
            "<rect class=\"{class}\" x=\"{left:.1}\" y=\"{top}\" width=\"{width:.1}\" \
             height=\"{height}\">{hint}</rect>\n"
        );
    }

    /// Shortens the text to fit, and leaves it out if too little would remain.
    fn text(&mut self, class: &str, [x, y]: [f64; 2], text: &str, room: f64) {
        let letters = (room / LETTER) as usize;
        let shown = match text.chars().count() {
            length if length <= letters => text.to_owned(),
            _ if letters < 4 => return,
            _ => text.chars().take(letters - 1).chain(['…']).collect(),
        };
        let shown = escape_markup(&shown);
        self.svg += &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y}\">{shown}</text>\n");
    }
}

/// A round period that puts at most twelve ticks on the axis.
fn tick_step(end: Time) -> Time {
    let seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 21_600];
    let mut steps = [100, 250, 500].into_iter().chain(seconds.map(|seconds| seconds * 1_000));
    steps.find(|step| end / step <= 12).unwrap_or((end / 12 / DAY + 1) * DAY)
}
