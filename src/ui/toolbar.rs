//! Search, filters and progress.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::keyboard;
use super::state::{Act, Switch, View};
use crate::count;
use crate::present::cards;
use crate::present::filter::own_change;
use crate::present::ticks;
use crate::report::{Change, Code, Detail};
use crate::sorting::grouped;

pub(super) fn view(view: &View, shown: &[usize], can_test: bool, on_reveal: Option<&Callback<bool>>) -> Html {
    let (model, state) = (&view.model, view.state.dispatcher());
    let oninput = Callback::from(move |event: InputEvent| {
        state.dispatch(Act::Search(event.target_unchecked_into::<HtmlInputElement>().value()))
    });
    let is_testing = view.is_on(&Switch::page("test"), false);
    html! {
        <>
            <div class="toolbar">
                <input
                    type="search"
                    aria-label="Search"
                    placeholder="Search a name, an address or a port"
                    value={view.state.typed.clone()}
                    {oninput}
                />
                <div class="filters" role="group" aria-label="Filters">{ kinds(view) }{ codes(view) }</div>
                <div class="tools">
                    { progress(view) }
                    <button class="link" onclick={view.on(|| Act::All(true))}>{ "Expand all" }</button>
                    <button class="link" onclick={view.on(|| Act::All(false))}>{ "Collapse all" }</button>
                    if let Some(on_reveal) = on_reveal.filter(|_| model.report().is_some()) {
                        <button onclick={on_reveal.reform(|_| true)}>{ "Reveal sensitive values" }</button>
                    }
                    if can_test {
                        <button
                            aria-expanded={is_testing.to_string()}
                            onclick={view.on(move || Act::Set(Switch::page("test"), !is_testing))}
                        >
                            { "Test a connection" }
                        </button>
                    }
                    <button class="keys" aria-label="Keyboard shortcuts" onclick={|_| keyboard::show_help()}>
                        { "?" }
                    </button>
                </div>
            </div>
            <div role="status">if view.state.filter.is_active() && !view.is_printing { { filtered(view, shown) } }</div>
        </>
    }
}

fn kinds(view: &View) -> Html {
    let mut counts = [0; 4];
    for card in view.model.cards.iter().filter(|card| card.part.is_to_approve()) {
        let section = card.handle.of(&view.model);
        counts.iter_mut().zip(cards::tally(section, false)).for_each(|(sum, more)| *sum += more);
        own_change(section).into_iter().for_each(|kind| counts[kind as usize] += 1);
    }
    let chip = |(kind, number): (Change, usize)| {
        let is_on = view.state.filter.kinds.contains(&kind);
        html! {
            <button class="pill" aria-pressed={is_on.to_string()} onclick={view.on(move || Act::Kind(kind))}>
                { format!("{} {number} {}", sign(kind), kind.key()) }
            </button>
        }
    };
    Change::REAL
        .into_iter()
        .zip(counts)
        .filter(|&(kind, number)| number > 0 || kind != Change::Moved)
        .map(chip)
        .collect()
}

/// A hyphen is too slight beside a plus.
pub(super) fn sign(change: Change) -> &'static str {
    if change == Change::Removed { "−" } else { change.sign() }
}

fn codes(view: &View) -> Html {
    let findings = view.model.resources.iter().flat_map(|section| &section.findings);
    let counts = grouped(findings.filter(|finding| !finding.repeat).map(|finding| (finding.code, ())));
    let chip = |(code, number): (Code, usize)| {
        let is_on = view.state.filter.codes.contains(&code);
        html! {
            <button class="pill" aria-pressed={is_on.to_string()} onclick={view.on(move || Act::Finding(code))}>
                { format!("! {number} {}", code.key()) }
            </button>
        }
    };
    counts.into_iter().map(|(code, all)| chip((code, all.len()))).collect()
}

fn progress(view: &View) -> Html {
    let (model, ticks) = (&view.model, &view.state.ticks);
    let total: usize = model.units.iter().sum();
    let keys =
        (0..model.cards.len()).filter(|&at| !ticks.is_empty() && model.units[at] > 0).filter_map(|at| model.keys(at));
    let done = keys.flat_map(|keys| &keys.all).filter(|key| ticks.contains(key)).count();
    html! {
        if total > 0 && model.report().is_some() {
            <span class={classes!("progress", (done == total).then_some("done"))}>
                { format!("{done} of {total} reviewed") }
                if view.state.ticks_are_unsaved { { " (this browser does not let ticks be stored)" } }
            </span>
        }
    }
}

fn filtered(view: &View, shown: &[usize]) -> Html {
    let model = &view.model;
    let in_view = |&at: &usize| {
        let (card, section) = (&model.cards[at], model.section(at));
        let sieve = view.state.filter.sieve(model, card, || model.index());
        let units = ticks::units(model, card).into_iter();
        units
            .filter(|unit| {
                sieve.is_some_and(|sieve| {
                    unit.rule.map_or_else(|| sieve.shows_own(section), |rule| sieve.shows(rule, false))
                })
            })
            .count()
    };
    let total: usize = model.units.iter().sum();
    let hidden = total - shown.iter().map(in_view).sum::<usize>();
    let scope = match model.detail {
        _ if view.state.filter.query.is_empty() => "",
        Detail::First => " Unchanged rules are still loading.",
        Detail::Brief => " A link has no unchanged rules to search.",
        Detail::Full => "",
    };
    let found = if shown.is_empty() { "Nothing matches. " } else { "" };
    let hiding = if hidden == 0 {
        "No change is hidden.".to_owned()
    } else {
        format!("The filter hides {hidden} of {}.", count(total, "change"))
    };
    html! {
        <div class={classes!("banner", if hidden > 0 { "medium" } else { "low" })}>
            <p>{ format!("{found}{hiding}{scope}") }</p>
            <button onclick={view.on(|| Act::ClearFilter)}>{ "Clear filter" }</button>
        </div>
    }
}
