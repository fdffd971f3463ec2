//! What the reviewer has opened, filtered and ticked. It lives here and not in the components, which come and go
//! as they scroll into view.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use yew::prelude::*;

use super::browser;
use super::model::{Model, Ptr};
use crate::present::cards::Handle;
use crate::present::filter::Filter;
use crate::present::ticks::Key;
use crate::report::{Change, Code, Rule};

/// A long list grows by this many items at a time.
const PAGE: usize = 200;

/// Something that opens and closes. It names the same thing in a brief review as in the full one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Switch {
    handle: Option<Handle>,
    part: &'static str,
    detail: String,
}

impl Switch {
    pub fn page(part: &'static str) -> Self {
        Self { handle: None, part, detail: String::new() }
    }

    pub fn card(handle: Handle, part: &'static str) -> Self {
        Self { handle: Some(handle), ..Self::page(part) }
    }

    pub fn rule(handle: Handle, part: &'static str, rule: &Rule) -> Self {
        Self::card(handle, part)
            .of([&rule.before, &rule.after].map(|side| side.as_ref().map_or("", |text| text.raw())).join("\n"))
    }

    pub fn of(self, detail: impl ToString) -> Self {
        Self { detail: detail.to_string(), ..self }
    }
}

#[derive(Clone, Default)]
pub(super) struct State {
    pub typed: String,
    pub filter: Filter,
    /// Zero is off. For a long list, it is how often more was asked for.
    switches: HashMap<Switch, usize>,
    /// What "Expand all" or "Collapse all" last said.
    all: Option<bool>,
    pub ticks: Rc<HashSet<Key>>,
    pub ticks_are_unsaved: bool,
    /// The card to scroll to, the rule in it, and how often the reviewer has jumped.
    pub target: Option<(Handle, Option<Switch>, u32)>,
}

pub(super) enum Act {
    Search(String),
    Kind(Change),
    Finding(Code),
    ClearFilter,
    Set(Switch, bool),
    More(Switch),
    All(bool),
    Tick(Vec<Key>, bool),
    Jump(Handle, Option<Switch>),
}

fn flip<T: PartialEq>(set: &mut Vec<T>, item: T) {
    match set.iter().position(|other| *other == item) {
        Some(at) => _ = set.remove(at),
        None => set.push(item),
    }
}

impl State {
    pub fn load() -> Self {
        Self { ticks: Rc::new(browser::stored_ticks()), ..Self::default() }
    }
}

impl Reducible for State {
    type Action = Act;

    fn reduce(self: Rc<Self>, act: Act) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match act {
            Act::Search(typed) => {
                (state.filter.query, state.typed) = (crate::present::search::Query::new(&typed), typed);
                // What is found must not stay out of sight in a card that was closed.
                state.switches.retain(|switch, _| switch.part != "card");
                state.all = state.all.filter(|&open| open);
            }
            Act::Kind(kind) => flip(&mut state.filter.kinds, kind),
            Act::Finding(code) => flip(&mut state.filter.codes, code),
            Act::ClearFilter => (state.filter, state.typed) = Default::default(),
            Act::Set(switch, on) => _ = state.switches.insert(switch, on.into()),
            Act::More(switch) => *state.switches.entry(switch).or_default() += 1,
            Act::All(open) => {
                state.switches.retain(|switch, _| !matches!(switch.part, "card" | "rule"));
                state.all = Some(open);
            }
            Act::Tick(keys, ticked) => {
                state.ticks_are_unsaved = !browser::store_ticks(&keys, ticked);
                let ticks = Rc::make_mut(&mut state.ticks);
                keys.into_iter().for_each(|key| _ = if ticked { ticks.insert(key) } else { ticks.remove(&key) });
            }
            Act::Jump(handle, rule) => {
                state
                    .switches
                    .extend([Switch::card(handle, "card")].into_iter().chain(rule.clone()).map(|switch| (switch, 1)));
                state.target = Some((handle, rule, state.target.map_or(0, |target| target.2 + 1)));
            }
        }
        Rc::new(state)
    }
}

/// Everything that a part of the page needs in order to draw itself.
#[derive(Clone)]
pub(super) struct View {
    pub model: Ptr<Model>,
    pub state: UseReducerHandle<State>,
    pub is_printing: bool,
    /// Everything is drawn at once, whether or not it is in view.
    pub is_whole: bool,
}

impl View {
    pub fn on<E: 'static>(&self, act: impl Fn() -> Act + 'static) -> Callback<E> {
        let state = self.state.dispatcher();
        Callback::from(move |_| state.dispatch(act()))
    }

    pub fn is_on(&self, switch: &Switch, otherwise: bool) -> bool {
        self.state.switches.get(switch).map_or(otherwise, |&on| on > 0)
    }

    /// For the switches that "Expand all" and "Collapse all" work.
    pub fn is_expanded(&self, switch: &Switch, otherwise: bool) -> bool {
        self.is_on(switch, self.state.all.unwrap_or(otherwise))
    }

    /// A button that opens and closes something.
    pub fn toggle(&self, switch: Switch, is_open: bool, class: &'static str, label: Html) -> Html {
        let onclick = self.on(move || Act::Set(switch.clone(), !is_open));
        html! {
            <button class={classes!("toggle", class)} aria-expanded={is_open.to_string()} {onclick}>{ label }</button>
        }
    }

    /// How many of `total` items to show, and the button that shows more.
    pub fn paged(&self, switch: Switch, first: usize, total: usize) -> (usize, Html) {
        let shown = first + PAGE * self.state.switches.get(&switch).copied().unwrap_or(0);
        if self.is_printing || total <= shown + 2 {
            return (total, Html::default());
        }
        let label = format!("Show {} of {} more", PAGE.min(total - shown), total - shown);
        (
            shown,
            html! { <button class="link more" onclick={self.on(move || Act::More(switch.clone()))}>{ label }</button> },
        )
    }

    /// A checkbox for some ticks, which is checked when all of them are.
    pub fn tick(&self, keys: &[Key], label: String) -> Html {
        let is_ticked = keys.iter().all(|key| self.state.ticks.contains(key));
        let keys = keys.to_vec();
        let onchange = self.on(move || Act::Tick(keys.clone(), !is_ticked));
        html! { <input type="checkbox" class="tick" checked={is_ticked} aria-label={label} {onchange} /> }
    }
}
