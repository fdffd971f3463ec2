//! AWS security groups, which only allow, and network ACLs, which decide by ascending rule number.

use bumpalo::Bump;

use super::read::{EITHER_WAY, EVERY_PORT, EVERY_PROTOCOL, INBOUND, OUTBOUND, Placing, Reader};
use super::{Clause, Direction};
use crate::net::{self, Span};
use crate::plan::{Kind, Value};
use crate::profiles::Rules;
use crate::profiles::spelling::Spelling;
use crate::sorting::distinct;
use crate::traffic::{Addresses, Name, NameKind, Packets, Verdict};

const SELF: Addresses =
    Addresses { v4: &[], v6: &[], names: &[Name { text: "this group", kind: NameKind::Opaque }], every: false };

pub(super) fn defaults() -> Vec<(&'static str, Packets<'static>, Verdict<'static>)> {
    vec![("default deny", Packets::ALL, Verdict::Deny)]
}

/// The direction that an attribute's or a resource type's name gives, if it does.
pub(super) fn direction_in(name: &str) -> Option<&'static [Option<Direction>]> {
    [("ingress", INBOUND), ("egress", OUTBOUND)].into_iter().find(|(word, _)| name.contains(word)).map(|entry| entry.1)
}

/// One clause per peer, as AWS stores them.
pub(super) fn permission<'a>(
    reader: &mut Reader<'a, '_>,
    named: &str,
    group_id: Option<&str>,
    rule: Value<'a>,
    rules: &'static Rules,
) {
    let directions =
        direction_in(named).or_else(|| reader.choice(rule.get("type"), &[("ingress", INBOUND), ("egress", OUTBOUND)]));
    let range = [rule.get("from_port"), rule.get("to_port")];
    let service = service(
        reader,
        rule.get_any(&["protocol", "ip_protocol"]),
        Spelling::SecurityGroupProtocol,
        range,
        Some(range),
    );
    let keys = [
        "cidr_blocks",
        "ipv6_cidr_blocks",
        "cidr_ipv4",
        "cidr_ipv6",
        "prefix_list_ids",
        "prefix_list_id",
        "security_groups",
    ];
    let mut items: Vec<_> =
        keys.iter().chain(&["referenced_security_group_id"]).flat_map(|key| rule.get(key).each()).collect();
    let mut peers = Vec::from_iter(reader.note(rule.get("self")).is_true().then_some(SELF));
    // The provider leaves this one unknown when it is not used, and it cannot be used along with another peer.
    let source = rule.get("source_security_group_id");
    items.extend(
        source.each().filter(|_| !source.is_unknown() || (items.is_empty() && peers.is_empty())).collect::<Vec<_>>(),
    );
    items.extend(Some(rule.get("self")).filter(|value| value.is_unknown()));
    for item in items {
        peers.push(if group_id.is_some() && item.scalar() == group_id {
            SELF
        } else {
            reader.addresses(&[item], Addresses::ANY)
        });
    }
    let placing =
        Placing { directions: directions.unwrap_or(EITHER_WAY), rank: Some([0; 4]), verdict: Some(Verdict::Allow) };
    reader.finish((rule, rules), placing, |direction| peers.iter().map(move |&peer| facing(direction, peer, service)));
}

/// Joins the clauses of each permission again, so that its peers share a line of traffic.
pub(super) fn fuse_peers<'a>(bump: &'a Bump, clauses: &[Clause<'a>]) -> Vec<Clause<'a>> {
    let fuse = |same: &[Clause<'a>]| {
        let union = |side: fn(&Packets<'a>) -> Addresses<'a>| {
            let sets = || same.iter().map(|clause| side(&clause.packets));
            let spans = |family: fn(Addresses<'a>) -> &'a [Span]| {
                &*bump.alloc_slice_copy(&net::merged(sets().flat_map(family).copied().collect()))
            };
            let names = distinct(sets().flat_map(|set| set.names).copied());
            Addresses {
                v4: spans(|set| set.v4),
                v6: spans(|set| set.v6),
                names: bump.alloc_slice_fill_iter(names),
                every: sets().any(|set| set.every),
            }
        };
        let packets = Packets {
            sources: union(|packets| packets.sources),
            destinations: union(|packets| packets.destinations),
            ..same[0].packets
        };
        Clause { packets, ..same[0] }
    };
    clauses
        .chunk_by(|a, b| (a.origin, a.direction) == (b.origin, b.direction))
        .map(|same| if same.len() == 1 { same[0] } else { fuse(same) })
        .collect()
}

pub(super) fn acl_entry<'a>(reader: &mut Reader<'a, '_>, named: &str, rule: Value<'a>, rules: &'static Rules) {
    let egress = Some(rule.get("egress")).filter(|value| !value.is_unset()).unwrap_or(Value::new(Kind::Bool(false)));
    let directions = direction_in(named).or_else(|| reader.choice(egress, &[("false", INBOUND), ("true", OUTBOUND)]));
    let rank = reader.note(rule.get_any(&["rule_no", "rule_number"])).integer().map(|number| [number, 0, 0, 0]);
    let verdict = reader.verdict(rule.get_any(&["action", "rule_action"]));
    let peer = reader.addresses(&[rule.get("cidr_block"), rule.get("ipv6_cidr_block")], Addresses::ANY);
    // Inline, an omitted type or code is 0. On a standalone rule, what it is has not been confirmed.
    let is_inline = direction_in(named).is_some();
    let icmp = ["icmp_type", "icmp_code"].map(|key| rule.get(key));
    let protocol = rule.get("protocol");
    let number = protocol.scalar().map(|text| Spelling::NetworkAclProtocol.canonical(text));
    let heeds_icmp = number.as_deref() == Some("1") || (number.as_deref() == Some("58") && peer.v4.is_empty());
    if heeds_icmp && !is_inline && icmp.iter().any(|value| value.is_blank()) {
        reader.unsure::<()>(Value::ABSENT);
    }
    let icmp = icmp.map(|value| if is_inline && value.is_unset() { Value::new(Kind::Number("0")) } else { value });
    let range = [rule.get("from_port"), rule.get("to_port")];
    let service = service(reader, protocol, Spelling::NetworkAclProtocol, range, heeds_icmp.then_some(icmp));
    let placing = Placing { directions: directions.unwrap_or(EITHER_WAY), rank, verdict };
    reader.finish((rule, rules), placing, |direction| [facing(direction, peer, service)]);
}

fn facing<'a>(direction: Option<Direction>, peer: Addresses<'a>, service: Packets<'a>) -> Packets<'a> {
    match direction {
        Some(Direction::Inbound) => Packets { sources: peer, ..service },
        _ => Packets { destinations: peer, ..service },
    }
}

/// Ports count for TCP and UDP, and type and code for ICMP. Every other protocol is open whatever they say.
fn service<'a>(
    reader: &mut Reader<'a, '_>,
    protocol: Value<'a>,
    spelling: Spelling,
    range: [Value<'a>; 2],
    icmp: Option<[Value<'a>; 2]>,
) -> Packets<'a> {
    let number = reader.word(protocol).and_then(|word| match spelling.canonical(word).parse::<i64>() {
        Ok(number @ -1..=255) => Some(number),
        _ => reader.unsure(protocol),
    });
    let mut numbers = |pair: [Value<'a>; 2], unset: i64| {
        let [a, b] = pair
            .map(|v| if reader.note(v).is_blank() { Some(unset) } else { v.integer().or_else(|| reader.unsure(v)) });
        a.zip(b)
    };
    let span = match number {
        Some(6 | 17) => numbers(range, 0).filter(|range| range.0 >= 0).map(|(from, to)| (from, to.min(65535))),
        Some(1 | 58) => icmp.and_then(|icmp| numbers(icmp, -1)).and_then(|(kind, code)| match (kind, code) {
            (0..=255, 0..=255) => Some((kind * 256 + code, kind * 256 + code)),
            (0..=255, _) => Some((kind * 256, kind * 256 + 255)),
            _ => None,
        }),
        _ => None,
    };
    let as_span = |(low, high): (i64, i64)| -> Option<Span> { (low <= high).then_some((low as u128, high as u128)) };
    let protocols =
        number.filter(|&number| number >= 0).map_or(EVERY_PROTOCOL, |number| reader.spans(as_span((number, number))));
    Packets { protocols, ports: span.map_or(EVERY_PORT, |span| reader.spans(as_span(span))), ..Packets::ALL }
}
