//! A review together with what is worked out from it once.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use foldhash::HashMap;

use crate::present::cards::{self, Card};
use crate::present::search::Index;
use crate::present::summary::{self, Summary};
use crate::present::ticks::{self, Key};
use crate::report::{Report, Revealed, Review, Rule, Section};

/// An `Rc` that compares by address. Yew would otherwise compare whole reports on every render.
pub(super) struct Ptr<T>(Rc<T>);

impl<T> Ptr<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Ptr<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

enum Content {
    Masked(Rc<Report>),
    Revealed(Box<Revealed>),
}

pub(super) struct Model {
    content: Content,
    pub cards: Vec<Card>,
    pub summary: Summary,
    /// For each card, how many things there are to approve in it.
    pub units: Vec<usize>,
    /// Tells this run of Terraform from any other.
    pub planned: String,
    index: OnceCell<Index>,
    keys: Vec<OnceCell<Keys>>,
}

pub(super) struct Keys {
    pub all: Vec<Key>,
    /// By the memory address of the rule.
    by_rule: HashMap<usize, Key>,
}

impl Keys {
    pub fn of(&self, rule: &Rule) -> Option<Key> {
        self.by_rule.get(&std::ptr::from_ref(rule).addr()).copied()
    }
}

impl Model {
    pub fn masked(report: Rc<Report>, planned: String) -> Self {
        Self::new(Content::Masked(report), planned)
    }

    pub fn revealed(revealed: Revealed) -> Self {
        Self::new(Content::Revealed(Box::new(revealed)), String::new())
    }

    fn new(content: Content, planned: String) -> Self {
        let cards = cards::cards(content.review());
        let summary = summary::summary(content.review(), &cards);
        let units = cards.iter().map(|card| ticks::units(content.review(), card).len()).collect();
        let keys = cards.iter().map(|_| OnceCell::new()).collect();
        Self { content, cards, summary, units, planned, index: OnceCell::new(), keys }
    }

    /// What can be shared, which a revealed review cannot.
    pub fn report(&self) -> Option<&Rc<Report>> {
        if let Content::Masked(report) = &self.content { Some(report) } else { None }
    }

    pub fn section(&self, card: usize) -> &Section {
        self.cards[card].handle.of(self)
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self))
    }

    /// The keys of a card's ticks. There are none for a revealed review, since they would be hashes of secrets.
    pub fn keys(&self, card: usize) -> Option<&Keys> {
        self.report()?;
        Some(self.keys[card].get_or_init(|| {
            let units = ticks::units(self, &self.cards[card]);
            let all: Vec<_> =
                units.iter().map(|&unit| ticks::key(self, &self.cards[card], unit, &self.planned)).collect();
            let by_rule = units
                .iter()
                .zip(&all)
                .filter_map(|(unit, &key)| Some((std::ptr::from_ref(unit.rule?).addr(), key)))
                .collect();
            Keys { all, by_rule }
        }))
    }

    /// Whether some value or field holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        let has = |sides: [&Option<crate::report::Shown>; 2]| {
            sides.into_iter().flatten().any(|side| finder.find(side.json().as_bytes()).is_some())
        };
        self.sections().any(|section| {
            let mut found = has([&section.old, &section.new])
                || section.attributes.iter().any(|field| has([&field.old, &field.new]));
            section.walk(&mut |rule| found = found || has([&rule.old, &rule.new]));
            found
        })
    }
}

impl Content {
    fn review(&self) -> &Review {
        match self {
            Self::Masked(report) => report,
            Self::Revealed(revealed) => revealed,
        }
    }
}

impl Deref for Model {
    type Target = Review;

    fn deref(&self) -> &Review {
        self.content.review()
    }
}
