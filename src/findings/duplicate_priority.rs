//! Two rules have a number that the API gives to one.

use std::collections::{BTreeMap, BTreeSet};

use super::Listed;
use crate::firewalls::{Clause, Direction};
use crate::profiles::Model;
use crate::report::{Code, Finding, SENSITIVE, Severity, Text};
use crate::review::Names;
use crate::say;

fn finding(number: &Text, labels: &[Text]) -> Finding {
    let cause =
        say!("{} rules have the number {number}: {}. The API accepts only one.", labels.len(), super::list(labels));
    let title = "The apply will fail: two rules have the same priority";
    Finding::new(Code::DuplicatePriority, Severity::High, title, cause, "Give one of them a free number.")
        .on(labels[0].clone())
}

pub(super) fn in_list(listed: &Listed) -> Vec<Finding> {
    let [key] = listed.rules.unique else { return Vec::new() };
    let mut by_number = BTreeMap::<_, Vec<_>>::new();
    for pair in &listed.list.pairs {
        if let Some(number) = pair.values().after.get(key).scalar() {
            by_number.entry(number).or_default().push(listed.subject(pair.values()));
        }
    }
    let colliding = by_number.into_iter().filter(|(_, rules)| rules.len() > 1);
    let collision = |(number, rules): (&str, Vec<super::Subject>)| {
        let number = if rules.iter().any(|rule| rule.hides(key)) { SENSITIVE.into() } else { listed.door.text(number) };
        finding(&number, &rules.iter().map(super::Subject::label).collect::<Vec<_>>())
    };
    colliding.map(collision).collect()
}

/// Inline and standalone rules share the numbers of each direction.
pub(super) fn in_firewall(names: Names) -> Vec<(usize, Finding)> {
    if !matches!(names.firewall.model, Model::AzureNsg | Model::AwsNetworkAcl) {
        return Vec::new();
    }
    let by_number = |clauses: &[Clause]| {
        // A rule whose direction is unknown is in both, and may collide in neither.
        let is_placed = |clause: &&Clause| {
            !clauses.iter().any(|other| other.origin == clause.origin && other.direction != clause.direction)
        };
        let mut found = BTreeMap::<_, BTreeSet<_>>::new();
        for clause in clauses
            .iter()
            .filter(|clause| clause.packets.doubt != Some(crate::traffic::Doubt::UnknownValue) || is_placed(clause))
        {
            if let Some([number, ..]) = clause.rank {
                found.entry((clause.direction == Some(Direction::Outbound), number)).or_default().insert(clause.origin);
            }
        }
        found
    };
    let after = by_number(&names.firewall.clauses.after);
    if after.values().all(|ids| ids.len() == 1) {
        return Vec::new();
    }
    let before = by_number(&names.firewall.clauses.before);
    // What was there before cannot have collided: it is one rule that the state has twice.
    let colliding = after.into_iter().filter(|(key, ids)| ids.len() > before.get(key).map_or(1, BTreeSet::len));
    let collision = |((_, number), ids): ((bool, i64), BTreeSet<usize>)| {
        let number = if ids.iter().any(|&id| names.is_secret(id)) {
            SENSITIVE.into()
        } else {
            names.door.text(&number.to_string())
        };
        let members: BTreeSet<_> = ids.iter().filter_map(|&id| names.member(id)).collect();
        super::on_each(members, finding(&number, &ids.iter().map(|&id| names.label(id)).collect::<Vec<_>>()))
    };
    colliding.flat_map(collision).collect()
}
