//! Keys for review ticks: hashes of the masked content of one change, so that a tick outlives a re-plan only if the
//! change is the same. Positions and noise are left out. `docs/formats.md` fixes what goes in.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::cards::Card;
use crate::report::{Class, Field, Review, Rule, SENSITIVE, Section, Shown, Text, UNKNOWN};

pub type Key = u128;

/// One thing to approve: a rule, or whatever else changes in a resource.
#[derive(Clone, Copy)]
pub struct Unit<'r> {
    pub rule: Option<&'r Rule>,
    parent: Option<&'r Rule>,
}

pub fn units<'r>(review: &'r Review, card: &Card) -> Vec<Unit<'r>> {
    fn add<'r>(rules: &'r [Rule], parent: Option<&'r Rule>, units: &mut Vec<Unit<'r>>) {
        for rule in rules {
            units.extend(rule.change.is_real().then_some(Unit { rule: Some(rule), parent }));
            add(&rule.rules, Some(rule), units);
        }
    }

    let (section, mut units) = (card.handle.of(review), Vec::new());
    if card.part.is_to_approve() {
        add(&section.rules, None, &mut units);
        let has_own = section.is_one_sided()
            || section.action.replaces()
            || section.attributes.iter().any(|field| field.change == Class::Changed);
        units.extend((has_own || units.is_empty()).then_some(Unit { rule: None, parent: None }));
    }
    units
}

/// `planned` tells this run of Terraform from any other. It goes in when equal text does not prove an equal change.
pub fn key(review: &Review, card: &Card, unit: Unit, planned: &str) -> Key {
    let (section, mut parts) = (card.handle.of(review), Parts::default());
    let plan = review.plans.get(section.plan);
    parts.texts(
        [&section.address]
            .into_iter()
            .chain(&section.deposed)
            .chain(plan.filter(|_| review.plans.len() > 1).map(|plan| &plan.name)),
    );
    parts.text(&format!("{:?}", card.handle.area));
    match unit.rule {
        Some(rule) => {
            parts.text(rule.change.key());
            parts.texts(
                section
                    .tables
                    .get(rule.table)
                    .map(|table| &table.name)
                    .into_iter()
                    .chain(rule.moved.as_ref().map(|moved| &moved.summary)),
            );
            parts.value(unit.parent.and_then(|parent| parent.new.as_ref().or(parent.old.as_ref())));
            parts.value(rule.new.as_ref().or(rule.old.as_ref()));
            parts.fields(&rule.fields);
        }
        None => card.sections(review).for_each(|section| parts.section(section)),
    }
    if parts.0.contains(SENSITIVE) || parts.0.contains(UNKNOWN) {
        parts.texts(plan.and_then(|plan| plan.timestamp.as_ref()));
        parts.text(planned);
    }
    hash(&parts.0)
}

/// Names a rule in a link.
pub fn anchor(section: &Section, rule: &Rule) -> String {
    let mut parts = Parts(section.plan.to_string());
    parts.texts([&section.address].into_iter().chain(&rule.before).chain([&Text::default()]).chain(&rule.after));
    format!("{:010x}", hash(&parts.0) >> 88)
}

fn hash(text: &str) -> Key {
    Sha256::digest(text).iter().take(16).fold(0, |key, &byte| key << 8 | Key::from(byte))
}

#[derive(Default)]
struct Parts(String);

impl Parts {
    fn text(&mut self, text: &str) {
        self.0 += &format!("{}:{text}", text.len());
    }

    fn texts<'t>(&mut self, texts: impl IntoIterator<Item = &'t Text>) {
        texts.into_iter().for_each(|text| self.text(text.raw()));
    }

    fn value(&mut self, value: Option<&Shown>) {
        let mut tree = value.map(Shown::tree).unwrap_or_default();
        if let Value::Object(members) = &mut tree {
            members.retain(|_, member| {
                !(member.is_null() || member == "" || member.as_array().is_some_and(Vec::is_empty))
            });
        }
        self.text(&tree.to_string());
    }

    fn fields(&mut self, fields: &[Field]) {
        for field in fields.iter().filter(|field| field.change == Class::Changed) {
            self.texts([&field.path].into_iter().chain(&field.note));
            [&field.old, &field.new].into_iter().for_each(|side| self.text(side.as_ref().map_or("", Shown::json)));
            field.lines.iter().for_each(|line| self.text(&format!("{}{}", line.change.sign(), line.text.raw())));
        }
    }

    fn section(&mut self, section: &Section) {
        self.text(&format!("{:?} {:?}", section.action, section.verdict));
        self.texts([&section.address].into_iter().chain(&section.notes));
        self.value(section.new.as_ref().or(section.old.as_ref()).filter(|_| section.is_one_sided()));
        self.fields(&section.attributes);
        for field in
            section.attributes.iter().filter(|field| section.verdict != Class::Changed && field.reason.is_some())
        {
            self.texts([&field.path]);
            self.value(field.new.as_ref());
        }
    }
}
