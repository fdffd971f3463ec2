//! Reviews one plan, a firewall or a resource at a time, so that only its values are in memory.

use bumpalo::Bump;

use super::flows::Analysis;
use super::rows::Rows;
use super::{Engine, group, notes};
use crate::findings;
use crate::firewalls::{self, Cluster, Firewall, Loaded, Member};
use crate::matching::{self, Context, Entry};
use crate::plan::{
    Action, Document, Invocation, Kind, Masks, ResourceChange, Sides, Unreadable, Value, has_marks, parse,
};
use crate::profiles::{FREE_FORM, Form, Profile};
use crate::report::{Class, Detail, Plan, Review, Section, Text};

/// Adds the plan to `review`, or nothing of it.
pub(super) fn add(engine: Engine, name: &str, document: &Document, review: &mut Review) -> Result<(), Unreadable> {
    let mut run = Run {
        engine,
        document,
        sections: vec![None; document.changes().len()],
        groups: Vec::new(),
        first_group: review.groups.len(),
    };
    let mut bump = Bump::new();
    for cluster in firewalls::clusters(document, engine.catalog, false) {
        run.firewall(&bump, &cluster)?;
        bump.reset();
    }
    for (index, change) in document.changes().iter().enumerate() {
        if change.is_notable() && run.sections[index].is_none() {
            run.section_of(&bump, &load(engine, &bump, document, index, change)?);
            bump.reset();
        }
    }
    let outputs = run.outputs(&mut bump)?;
    let (invocations, deferred) = run.postponed(&mut bump)?;
    let drift = if engine.detail == Detail::First { Vec::new() } else { run.drift(&mut bump)? };

    let plan = review.plans.len();
    let has_model = |change| firewalls::profile_of(change, engine.catalog).and_then(|p| p.link?.family.model).is_some();
    review.plans.push(Plan {
        name: engine.door.text(name),
        terraform_version: document.terraform_version.as_deref().map(|version| engine.door.text(version)),
        timestamp: document.timestamp.as_deref().map(|timestamp| engine.door.text(timestamp)),
        sha256: None,
        notices: notes::notices(engine.door, document),
        untouched: run.sections.iter().filter(|section| section.is_none()).count(),
        has_firewalls: document.changes().iter().any(has_model),
    });
    let of_plan = |section| Section { plan, ..section };
    review.resources.extend(run.sections.into_iter().flatten().map(|section| of_plan(*section)));
    review.groups.extend(run.groups.into_iter().map(of_plan));
    review.outputs.extend(outputs.into_iter().map(of_plan));
    review.invocations.extend(invocations.into_iter().map(of_plan));
    review.deferred.extend(deferred.into_iter().map(of_plan));
    review.drift.extend(drift.into_iter().map(of_plan));
    Ok(())
}

fn load<'a>(
    engine: Engine,
    bump: &'a Bump,
    document: &'a Document,
    index: usize,
    change: &'a ResourceChange,
) -> Result<Loaded<'a>, Unreadable> {
    let values = engine.door.0.load(bump, change.change.sides(), &engine.catalog.get(&change.resource_type))?;
    let (profile, written) =
        (firewalls::profile_of(change, engine.catalog), document.configuration.written(&change.address));
    Ok(Loaded { index, change, action: change.change.action(), profile, written, values })
}

pub(super) fn members<'a>(
    engine: Engine,
    bump: &'a Bump,
    document: &'a Document,
    cluster: &Cluster,
) -> Result<Vec<Member<'a>>, Unreadable> {
    let mut members = Vec::with_capacity(cluster.members.len());
    for &(index, here) in &cluster.members {
        let resource = load(engine, bump, document, index, &document.changes()[index])?;
        let side = |value, is_here| if is_here { value } else { Value::ABSENT };
        let values = Sides::new(side(resource.values.before, here.before), side(resource.values.after, here.after));
        members.extend(resource.profile.and_then(|profile| profile.link).map(|link| Member { resource, link, values }));
    }
    Ok(members)
}

struct Run<'e, 'p> {
    engine: Engine<'e>,
    document: &'e Document<'p>,
    /// By index into `resource_changes`.
    sections: Vec<Option<Box<Section>>>,
    groups: Vec<Section>,
    first_group: usize,
}

impl<'e> Run<'e, '_> {
    fn firewall(&mut self, bump: &Bump, cluster: &Cluster) -> Result<(), Unreadable> {
        let (engine, door) = (self.engine, self.engine.door);
        let members = members(engine, bump, self.document, cluster)?;
        for member in members.iter().filter(|member| member.resource.change.is_notable()) {
            self.section_of(bump, &member.resource);
        }
        let firewall = cluster.family.model.map(|model| Firewall::read(bump, model, &members));
        let analysis = firewall.as_ref().map(|firewall| Analysis::of(door, firewall, &members));
        let mut joined = group::join(engine, bump, cluster, &members);

        let shifts = joined.as_ref().map_or(&[][..], |joined| &joined.shifts);
        for (member, finding) in findings::of_firewall(door, &members, analysis.as_ref(), shifts) {
            self.section_of(bump, &members[member].resource).findings.push(finding);
        }
        for (member, mut line) in analysis.iter().flat_map(Analysis::lines) {
            // A resource that goes from one firewall to another has lines from both.
            if cluster.members.get(member).is_some_and(|(_, here)| here.before != here.after)
                && members[member].resource.values.both().iter().all(|side| !side.is_unset())
            {
                line.summary = crate::say!("{}, in {}", line.summary, group::name(door, cluster, &members));
            }
            self.section_of(bump, &members[member].resource).traffic.push(line);
        }
        let status = analysis.as_ref().and_then(Analysis::status);
        for member in &members {
            let Some(section) = &mut self.sections[member.resource.index] else { continue };
            let is_standalone = matches!(member.link.form, Form::Rule(_));
            if section.verdict == Class::Changed
                && (is_standalone || section.rules.iter().any(|rule| rule.is_notable()))
            {
                section.traffic_status = status.or(section.traffic_status);
            }
            if let Some(joined) = joined.as_mut().filter(|_| is_standalone && member.resource.action != Action::NoOp) {
                section.group = Some(self.first_group + self.groups.len());
                joined.section.verdict = joined.section.verdict.max(section.verdict);
                joined.section.traffic_status = joined.section.traffic_status.or(section.traffic_status);
            }
        }
        self.groups.extend(joined.map(|joined| joined.section));
        Ok(())
    }

    fn section_of<'a>(&mut self, bump: &'a Bump, resource: &Loaded<'a>) -> &mut Section {
        let engine = self.engine;
        self.sections[resource.index]
            .get_or_insert_with(|| Box::new(resource_section(engine, bump, resource, Stage::Planned)))
    }

    fn drift(&self, bump: &mut Bump) -> Result<Vec<Section>, Unreadable> {
        let engine = Engine { detail: Detail::Brief, ..self.engine };
        let is_marked = |change: &&ResourceChange| {
            has_marks(change.change.after_sensitive) || has_marks(change.change.before_sensitive)
        };
        let marked =
            self.document.changes().iter().filter(|_| !self.document.resource_drift.is_empty()).filter(is_marked);
        let marked: foldhash::HashMap<_, _> =
            marked.map(|change| (change.previous_address.as_deref().unwrap_or(&change.address), change)).collect();
        let mut sections = Vec::new();
        for change in &self.document.resource_drift {
            bump.reset();
            let mut resource = Loaded { written: None, ..load(engine, bump, self.document, 0, change)? };
            // Drift ends in the values that the plan starts from, and those may be marked only in the plan.
            if let Some(planned) = marked.get(&*change.address) {
                let planned = load(engine, bump, self.document, 0, planned)?.values;
                resource.values = resource.values.map(|value| engine.door.0.hide_as_in(bump, value, planned));
            }
            sections.push(resource_section(engine, bump, &resource, Stage::Drift));
        }
        Ok(sections)
    }

    fn outputs(&self, bump: &mut Bump) -> Result<Vec<Section>, Unreadable> {
        bump.reset();
        let (bump, secrets) = (&*bump, self.engine.door.0);
        // Plans from before 0.15 flag an output only here.
        let states = self.document.planned_values.iter().chain(&self.document.prior_state.values);
        let states = states.map(|state| parse(bump, state.outputs)).collect::<Result<Vec<_>, _>>()?;
        let mut sections = Vec::new();
        for (name, change) in self.document.outputs().filter(|(_, change)| change.action() != Action::NoOp) {
            let is_flagged = states.iter().any(|outputs| outputs.get(name).get("sensitive").is_true());
            let values = secrets.load(bump, change.sides(), &self.engine.catalog.get(""))?;
            let wrap = |value| {
                Value::ABSENT.with_members(bump.alloc_slice_copy(&[("value", secrets.hide(bump, value, is_flagged))]))
            };
            let (action, values) = (change.action(), values.map(wrap));
            let unless = |absent_for, value| if action == absent_for { Value::ABSENT } else { value };
            let values = Sides::new(unless(Action::Create, values.before), unless(Action::Delete, values.after));
            sections.push(free_section(self.engine, bump, &format!("output.{name}"), action, values));
        }
        Ok(sections)
    }

    /// The provider actions that apply will run, and then everything that is put off to a later plan.
    fn postponed(&self, bump: &mut Bump) -> Result<(Vec<Section>, Vec<Section>), Unreadable> {
        bump.reset();
        let (engine, bump) = (self.engine, &*bump);
        let invoked = |action: &'e Invocation| {
            let values =
                engine.door.0.load(bump, Sides::new(Masks::default(), action.arguments()), &engine.catalog.get(""))?;
            let section = free_section(engine, bump, &action.address, Action::Invoke, values);
            Ok(Section {
                kind: engine.door.text(&action.action_type),
                notes: notes::trigger(engine.door, action),
                ..section
            })
        };
        let invocations = self.document.action_invocations.iter().map(invoked).collect::<Result<_, _>>()?;
        let mut deferred = Vec::new();
        for entry in self.document.deferred_changes.iter().chain(&self.document.deferred_action_invocations) {
            let mut section = match (&entry.resource_change, &entry.action_invocation) {
                (Some(change), _) => {
                    resource_section(engine, bump, &load(engine, bump, self.document, 0, change)?, Stage::Deferred)
                }
                (None, Some(action)) => invoked(action)?,
                (None, None) => continue,
            };
            section.notes.insert(0, notes::deferral(engine.door, &entry.reason));
            deferred.push(section);
        }
        Ok((invocations, deferred))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Drift,
    Planned,
    Deferred,
}

fn resource_section<'a>(engine: Engine, bump: &'a Bump, resource: &Loaded<'a>, stage: Stage) -> Section {
    let is_planned = stage == Stage::Planned;
    let Loaded { change, action, profile, written, mut values, .. } = *resource;
    let knowledge = engine.catalog.get(&change.resource_type);
    let context = Context {
        written,
        is_replaced: action.replaces(),
        is_drift: stage == Stage::Drift,
        ..Context::new(bump, &knowledge, profile, engine.door.0, values)
    };
    let diff = match action {
        // Nothing in the cloud changes, so no rule is removed.
        Action::Forget | Action::NoOp => matching::Diff { entries: Vec::new(), fell_back: false },
        _ => matching::diff(&context, values),
    };
    if action == Action::NoOp && change.change.importing.is_some() {
        values.before = Value::ABSENT;
    }
    let worst = Entry::worst(&diff.entries);
    let is_bookkeeping = change.previous_address.is_some() || change.change.importing.is_some();
    Section {
        address: engine.door.address(&change.address),
        deposed: change.deposed.as_deref().map(|key| engine.door.text(key)),
        kind: engine.door.address(&change.resource_type),
        action,
        verdict: match action {
            Action::Update if !is_bookkeeping => worst.unwrap_or(Class::Changed),
            Action::NoOp if !is_bookkeeping => Class::Noise,
            _ => Class::Changed,
        },
        notes: notes::of_resource(engine.door, bump, resource, &diff, is_planned),
        findings: if is_planned { findings::of_resource(engine.door, resource, &diff.entries) } else { Vec::new() },
        ..Rows::section(engine, values, &diff.entries)
    }
}

/// A section for values that no schema describes.
fn free_section<'a>(
    engine: Engine,
    bump: &'a Bump,
    address: &str,
    action: Action,
    values: Sides<Value<'a>>,
) -> Section {
    let (knowledge, profile) = (engine.catalog.get(""), Some::<&'static Profile>(&FREE_FORM));
    let diff = matching::diff(&Context::new(bump, &knowledge, profile, engine.door.0, values), values);
    let is_compared =
        action == Action::Update && matches!((values.before.kind, values.after.kind), (Kind::Map(_), Kind::Map(_)));
    let verdict = Entry::worst(&diff.entries).filter(|_| is_compared).unwrap_or(Class::Changed);
    Section {
        address: engine.door.address(address),
        kind: Text::default(),
        action,
        verdict,
        ..Rows::section(engine, values, &diff.entries)
    }
}
