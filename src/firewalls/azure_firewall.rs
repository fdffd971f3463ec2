//! Azure Firewall, with a policy or classic: all NAT rules, then all network rules, then all application rules, and
//! within each pass by group priority, collection priority and position. It has no directions and no IPv6.

use super::read::{EVERY_PORT, EVERY_PROTOCOL, ICMP, Placing, Reader, TCP, TCP_AND_UDP, UDP};
use crate::net::Span;
use crate::plan::Value;
use crate::profiles::Rules;
use crate::traffic::{Addresses, Name, NameKind, Packets, Verdict};

const PROTOCOLS: &[(&str, &[Span])] = &[("TCP", TCP), ("UDP", UDP), ("ICMP", ICMP), ("Any", EVERY_PROTOCOL)];
const ALL: Packets = Packets { sources: Addresses::ANY_V4, destinations: Addresses::ANY_V4, ..Packets::ALL };

/// What an application rule asks of the connection, with the port that it has when none is given.
const APPLICATIONS: &[(&str, (&[Name], u128))] = &[
    ("Http", (&[Name { text: "HTTP", kind: NameKind::Host }], 80)),
    ("Https", (&[Name { text: "HTTPS", kind: NameKind::Host }], 443)),
    ("Mssql", (&[Name { text: "MSSQL", kind: NameKind::Host }], 1433)),
];

pub(super) fn defaults() -> Vec<(&'static str, Packets<'static>, Verdict<'static>)> {
    vec![("default deny", ALL, Verdict::Deny)]
}

/// Where the rules of one collection stand.
#[derive(Clone, Copy)]
pub(super) struct Collection<'a> {
    pub group_priority: Value<'a>,
    pub settings: Value<'a>,
}

/// A rule's attributes under one name each, whether it is from a policy, a classic firewall or the API.
#[derive(Default)]
struct Parts<'a> {
    target: Value<'a>,
    target_port: Value<'a>,
    protocols: Value<'a>,
    ports: Value<'a>,
    sources: [Value<'a>; 2],
    destinations: [Value<'a>; 2],
    hosts: Value<'a>,
    others: [Value<'a>; 3],
}

impl<'a> Parts<'a> {
    fn of(rule: Value<'a>) -> Self {
        let mut parts = Self::default();
        if rule.is_unknown() {
            return Self { protocols: rule, ports: rule, sources: [rule; 2], destinations: [rule; 2], ..parts };
        }
        for &(key, value) in rule.members().iter().filter(|member| !member.1.is_blank()) {
            *match key {
                "translated_address" | "translated_fqdn" | "translatedAddress" | "translatedFqdn" => &mut parts.target,
                "translated_port" | "translatedPort" => &mut parts.target_port,
                "protocols" | "protocol" | "ipProtocols" => &mut parts.protocols,
                "destination_ports" | "destinationPorts" => &mut parts.ports,
                "source_addresses" | "sourceAddresses" => &mut parts.sources[0],
                "source_ip_groups" | "sourceIpGroups" => &mut parts.sources[1],
                "destination_addresses" | "destination_address" | "destinationAddresses" => &mut parts.destinations[0],
                "destination_ip_groups" | "destinationIpGroups" => &mut parts.destinations[1],
                "destination_fqdns" | "target_fqdns" | "destinationFqdns" | "targetFqdns" => &mut parts.hosts,
                "destination_fqdn_tags" | "fqdn_tags" | "fqdnTags" => &mut parts.others[0],
                "destination_urls" | "targetUrls" => &mut parts.others[1],
                "web_categories" | "webCategories" => &mut parts.others[2],
                _ => continue,
            } = value;
        }
        parts
    }
}

pub(super) fn rule<'a>(
    reader: &mut Reader<'a, '_>,
    collection: Collection<'a>,
    position: usize,
    rule: Value<'a>,
    rules: &'static Rules,
) {
    let action =
        Some(collection.settings.get("action")).map(|action| if action.is_map() { action.get("type") } else { action });
    let Parts { target, target_port, protocols, ports, sources, destinations, hosts, others } = Parts::of(rule);
    let is_application = ports.is_blank();
    let pass = if !target.is_blank() { 0 } else { 1 + i64::from(is_application) };
    let verdict = if pass == 0 {
        let [host, port] = [target, target_port].map(|value| reader.note(value).scalar());
        let target = format!("{}:{}", host.unwrap_or(Name::UNKNOWN.text), port.unwrap_or(Name::UNKNOWN.text));
        Some(Verdict::Translate(reader.bump.alloc_str(&target)))
    } else {
        reader.verdict(action.unwrap_or(Value::ABSENT))
    };
    let group =
        if collection.group_priority.is_unset() { Some(0) } else { reader.note(collection.group_priority).integer() };
    let rank = group.zip(reader.note(collection.settings.get("priority")).integer());
    let placing =
        Placing { directions: &[None], rank: rank.map(|(group, own)| [pass, group, own, position as i64]), verdict };

    let (sources, destinations) =
        (reader.addresses(&sources, Addresses::ANY_V4), reader.addresses(&destinations, Addresses::ANY_V4));
    // A network rule resolves its names, so two of them may be one address. An application rule matches the text.
    let destinations =
        reader.and_names(destinations, &[hosts], if is_application { NameKind::Host } else { NameKind::Opaque });
    let mut products = Vec::new();
    if is_application {
        let packets = Packets {
            protocols: TCP,
            sources,
            destinations: reader.and_names(destinations, &others, NameKind::Opaque),
            ..ALL
        };
        for protocol in protocols.each() {
            let (targets, usual) =
                reader.choice(protocol.get_any(&["type", "protocolType"]), APPLICATIONS).unwrap_or((&[], 0));
            let port = protocol.get("port");
            let ports = if port.is_zero() { reader.spans([(usual, usual)]) } else { reader.ports(&[port]) };
            products.push(Packets { ports, targets, ..packets });
        }
        // A rule with only FQDN tags names no protocol: the tag brings its own.
        if products.is_empty() {
            reader.unsure::<()>(protocols);
            products.push(packets);
        }
    } else {
        let packets = Packets { ports: reader.ports(&[ports]), sources, destinations, ..ALL };
        for protocol in protocols.each() {
            products.push(match reader.choice(protocol, PROTOCOLS).unwrap_or(EVERY_PROTOCOL) {
                EVERY_PROTOCOL if packets.ports != EVERY_PORT && reader.doubt.is_none() => {
                    Packets { protocols: TCP_AND_UDP, ..packets }
                }
                protocols @ (TCP | UDP) => Packets { protocols, ..packets },
                protocols => Packets { protocols, ports: EVERY_PORT, ..packets },
            });
        }
    }
    // Protocols that take the same ports are one product, and so one line of traffic.
    products.dedup_by(|later, earlier| {
        let is_same = Packets { protocols: earlier.protocols, ..*later } == *earlier;
        if is_same && later.protocols != earlier.protocols {
            earlier.protocols = reader.spans([earlier.protocols, later.protocols].concat());
        }
        is_same
    });
    reader.collection = collection.settings.get("name");
    reader.finish((rule, rules), placing, |_| products.iter().copied());
}
