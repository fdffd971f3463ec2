//! Puts the rules of a firewall's members together, on each side, in the order in which the cloud runs them.
//!
//! Refresh copies every live rule into the owner's inline list, and the owner's `after` knows nothing of what the
//! standalone rules are about to do. So the copies are recognised by content and left to their own resources.

use bumpalo::Bump;
use foldhash::HashSet;

use super::read::{EITHER_WAY, Reader};
use super::source::Source;
use super::{Clause, Direction, Member, Origin, Rank, aws, azure_firewall, azure_nsg, google};
use crate::plan::{Action, Sides, Value};
use crate::profiles::{Form, Model};
use crate::sorting::Sort;
use crate::traffic::{Doubt, Packets, Rule, Verdict};

pub(crate) struct Firewall<'a> {
    pub model: Model,
    pub origins: Vec<Origin<'a>>,
    /// Without the built-in rules.
    pub clauses: Sides<Vec<Clause<'a>>>,
    /// Members that Terraform leaves alone, but whose rule the owner's update takes away.
    pub revoked: Vec<usize>,
    built_in: Vec<Clause<'a>>,
}

type Content<'a> = (Option<Direction>, Option<Rank>, Packets<'a>, Verdict<'a>);

fn content<'a>(clause: &Clause<'a>) -> Content<'a> {
    (clause.direction, clause.rank, clause.packets, clause.verdict)
}

impl<'a> Firewall<'a> {
    pub fn read(bump: &'a Bump, model: Model, members: &[Member<'a>]) -> Self {
        let mut firewall =
            Self { model, origins: Vec::new(), clauses: Sides::default(), revoked: Vec::new(), built_in: Vec::new() };
        let owner = members.iter().position(|member| matches!(member.link.form, Form::Owner));
        let group_id = members.iter().find_map(|member| member.values.before.get(member.link.key.last()?).scalar());
        let mut read = |at: usize| {
            let member = &members[at];
            let mut side = |own, other| {
                let mut source =
                    Source { reader: Reader::new(bump, &mut firewall.origins, at), model, member, group_id };
                source.member(own, other);
                source.reader.clauses
            };
            let Sides { before, after } = member.values;
            let before = side(before, after);
            // What Terraform forgets stays in the cloud.
            let after = match member.resource.action {
                Action::Forget | Action::NoOp => before.clone(),
                Action::CreateAndForget if owner != Some(at) => {
                    [before.clone(), side(after, member.values.before)].concat()
                }
                _ => side(after, member.values.before),
            };
            Sides { before, after }
        };
        let inline = owner.map(&mut read).unwrap_or_default();
        let others: Vec<_> = (0..members.len()).filter(|&at| Some(at) != owner).map(|at| (at, read(at))).collect();

        let (mut copies, mut listed) = (HashSet::default(), Sides::<HashSet<_>>::default());
        if owner.is_some() && !others.is_empty() {
            copies.extend(others.iter().flat_map(|(_, sides)| &sides.before).map(content));
            listed = inline.as_ref().map(|clauses| clauses.iter().map(content).collect());
        }
        firewall.clauses =
            inline.map(|clauses| clauses.into_iter().filter(|clause| !copies.contains(&content(clause))).collect());
        // The cloud holds a rule once, so destroying one resource for it takes it from any other that has it too.
        let destroyed = others
            .iter()
            .filter(|(at, _)| members[*at].resource.action == Action::Delete && model == Model::AwsSecurityGroup);
        let destroyed: HashSet<_> = destroyed.flat_map(|(_, sides)| &sides.before).map(content).collect();
        for (at, Sides { before, mut after }) in others {
            after.retain(|clause| members[at].resource.action != Action::NoOp || !destroyed.contains(&content(clause)));
            let planned = after.len();
            if matches!(members[at].resource.action, Action::NoOp | Action::Forget) {
                after.retain(|clause| {
                    !listed.before.contains(&content(clause)) || listed.after.contains(&content(clause))
                });
            }
            firewall.revoked.extend((after.len() < planned).then_some(at));
            firewall.clauses.before.extend(before);
            firewall.clauses.after.extend(after);
        }
        if model == Model::AwsSecurityGroup {
            firewall.clauses = firewall.clauses.as_ref().map(|clauses| aws::fuse_peers(bump, clauses));
        }
        firewall.hide_old_names();
        firewall.add_built_in();
        firewall
    }

    pub fn directions(&self) -> &'static [Option<Direction>] {
        if self.model == Model::AzureFirewall { &[None] } else { EITHER_WAY }
    }

    fn member(&self, clause: &Clause) -> Option<usize> {
        self.origins[clause.origin].member()
    }

    /// Where some rule's name is hidden, a name that is on one side only may be its other one.
    fn hide_old_names(&mut self) {
        let name = |origin: &Origin<'a>| {
            if let Origin::Written { rule, rules, .. } = origin { rule.get_any(rules.names) } else { Value::ABSENT }
        };
        if !self.origins.iter().any(|origin| name(origin).hidden) {
            return;
        }
        let names = self.clauses.as_ref().map(|clauses| {
            clauses.iter().map(|clause| name(&self.origins[clause.origin]).scalar()).collect::<HashSet<_>>()
        });
        let has_hidden =
            self.clauses.as_ref().map(|clauses| clauses.iter().any(|clause| name(&self.origins[clause.origin]).hidden));
        for origin in &mut self.origins {
            let own = name(origin).scalar();
            if let Origin::Written { in_secret, .. } = origin {
                *in_secret |= (has_hidden.after && !names.after.contains(&own))
                    || (has_hidden.before && !names.before.contains(&own));
            }
        }
    }

    fn add_built_in(&mut self) {
        for &direction in self.directions() {
            let defaults = match self.model {
                Model::AzureNsg => azure_nsg::defaults(direction),
                Model::AzureFirewall => azure_firewall::defaults(),
                Model::AwsSecurityGroup | Model::AwsNetworkAcl => aws::defaults(),
                Model::GoogleFirewall => google::defaults(direction),
            };
            for (name, packets, verdict) in defaults {
                self.built_in.push(Clause { direction, rank: None, packets, verdict, origin: self.origins.len() });
                self.origins.push(Origin::BuiltIn(name));
            }
        }
    }

    /// Where the order is open, a rule is in the chain twice: in doubt at its earliest place, and as itself at its last.
    pub fn chains(&self, direction: Option<Direction>) -> Sides<Vec<Rule<'a>>> {
        let rule = |clause: &Clause<'a>| Rule { packets: clause.packets, verdict: clause.verdict, id: clause.origin };
        let doubted = |clause: &Clause<'a>, doubt| Rule {
            packets: Packets { doubt: Some(doubt), ..clause.packets },
            ..rule(clause)
        };
        self.clauses.as_ref().map(|clauses| {
            let (mut ranked, unranked): (Vec<&Clause>, Vec<_>) =
                clauses.iter().filter(|c| c.direction == direction).partition(|c| c.rank.is_some());
            ranked.order_by(|clause| clause.rank);
            let mut chain = Vec::with_capacity(ranked.len() + 3);
            chain.extend(unranked.iter().map(|clause| doubted(clause, Doubt::UnknownValue)));
            for group in
                ranked.chunk_by(|a, b| a.rank.map(|rank| [rank[0], rank[1]]) == b.rank.map(|rank| [rank[0], rank[1]]))
            {
                // Collection groups of one priority tie as wholes. Otherwise the last part of a rank is only a position.
                let groups_tie = group.iter().any(|clause| {
                    clause.rank.is_some_and(|rank| rank[1] != 0) && self.member(clause) != self.member(group[0])
                });
                for tie in group.chunk_by(|a, b| groups_tie || a.rank.map(|rank| rank[2]) == b.rank.map(|rank| rank[2]))
                {
                    let collides = |pair: &[&Clause]| {
                        (groups_tie || pair[0].rank == pair[1].rank)
                            && pair[0].origin != pair[1].origin
                            && pair[0].verdict != pair[1].verdict
                    };
                    if tie.windows(2).any(collides) {
                        chain.extend(tie.iter().map(|clause| doubted(clause, Doubt::Tie)));
                    }
                    chain.extend(tie.iter().copied().map(rule));
                }
            }
            chain.extend(
                unranked.into_iter().chain(self.built_in.iter().filter(|c| c.direction == direction)).map(rule),
            );
            chain
        })
    }
}
