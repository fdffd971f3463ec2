//! Which cards and rules a search and the filters leave in view.

use super::cards::Card;
use super::search::{Index, Query};
use crate::report::{Action, Change, Class, Code, Review, Rule, Section};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub query: Query,
    /// Any of these. An empty list lets everything through.
    pub kinds: Vec<Change>,
    pub codes: Vec<Code>,
}

/// The filter as it applies to one card.
#[derive(Clone, Copy)]
pub struct Sieve<'f> {
    filter: &'f Filter,
    /// Present if there is a query.
    index: Option<&'f Index>,
    /// The query is found in the card itself, and so in all its changes.
    is_found: bool,
}

/// How a resource changes apart from its rules.
pub fn own_change(section: &Section) -> Option<Change> {
    match section.action {
        Action::Create | Action::CreateAndForget | Action::Read | Action::Invoke => Some(Change::Added),
        Action::Delete | Action::Forget => Some(Change::Removed),
        _ if section.verdict != Class::Changed => None,
        Action::NoOp => Some(Change::Moved),
        Action::Update
            if section.rules.iter().any(Rule::is_notable)
                && section.attributes.iter().all(|field| field.reason.is_some()) =>
        {
            None
        }
        _ => Some(Change::Modified),
    }
}

impl Filter {
    pub fn is_active(&self) -> bool {
        *self != Self::default()
    }

    /// `None` if the card is out of view altogether.
    pub fn sieve<'f>(&'f self, review: &Review, card: &Card, index: impl FnOnce() -> &'f Index) -> Option<Sieve<'f>> {
        let mut findings = card.sections(review).flat_map(|section| &section.findings);
        if !self.codes.is_empty() && !findings.any(|finding| self.codes.contains(&finding.code)) {
            return None;
        }
        let index = (!self.query.is_empty()).then(index);
        let is_found =
            index.is_none_or(|index| card.sections(review).any(|section| index.finds_section(&self.query, section)));
        let sieve = Sieve { filter: self, index, is_found };
        let mut is_shown = sieve.shows_own(card.handle.of(review));
        if !is_shown {
            card.handle.of(review).walk(&mut |rule| is_shown = is_shown || sieve.shows(rule, false));
        }
        is_shown.then_some(sieve)
    }
}

impl Sieve<'_> {
    /// Whether the resource's own change is among what was asked for.
    pub fn shows_own(&self, section: &Section) -> bool {
        self.is_found
            && (self.filter.kinds.is_empty()
                || own_change(section).is_some_and(|kind| self.filter.kinds.contains(&kind)))
    }

    /// A search also finds rules that are folded.
    pub fn shows(&self, rule: &Rule, is_unfolded: bool) -> bool {
        let is_hit = || self.index.is_some_and(|index| index.finds_rule(&self.filter.query, rule));
        (self.filter.kinds.is_empty() || self.filter.kinds.contains(&rule.change))
            && ((self.is_found && (is_unfolded || rule.change.is_real())) || is_hit())
    }
}
