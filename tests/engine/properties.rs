//! Seeded properties of the matching, for every kind of rule list that a profile declares and for one that none does.

use fastrand::Rng;
use plansift::render;
use plansift::report::{Change, Class, Section};
use serde_json::{Value, json};

use crate::support::*;

const SEEDS: u64 = 12;

/// A list of rules. In `rule`, `#` becomes each rule's own number.
struct Kind {
    resource: &'static str,
    /// Where the list lies. It is wrapped in a JSON string at `json_at`, if that is given.
    at: &'static str,
    json_at: Option<&'static str>,
    is_ordered: bool,
    rule: Value,
    /// Fields that hold the same in another spelling.
    respelled: Value,
}

fn kind(resource: &'static str, at: &'static str, is_ordered: bool, rule: Value, respelled: Value) -> Kind {
    Kind { resource, at, json_at: None, is_ordered, rule, respelled }
}

fn kinds() -> Vec<Kind> {
    let firewall = json!({"name": "r#x", "protocols": ["TCP", "UDP"], "source_addresses": ["10.#.0.0/16", "10.0.#.1"], "destination_ports": ["1#"], "description": ""});
    let reordered =
        json!({"protocols": ["UDP", "TCP"], "source_addresses": ["10.0.#.1", "10.#.0.0/16"], "description": null});
    let none = || json!({});
    vec![
        kind(
            "azurerm_network_security_group",
            "/security_rule",
            false,
            json!({"name": "r#x", "priority": "=1#0", "direction": "Inbound", "access": "Allow", "protocol": "Tcp", "source_address_prefix": "10.0.0.#",
                "source_address_prefixes": [], "source_port_range": "*", "destination_port_ranges": ["1#", "443"], "description": ""}),
            json!({"source_address_prefix": null, "source_address_prefixes": ["10.0.0.#/32"], "destination_port_ranges": ["443-443", "1#"], "description": null}),
        ),
        kind(
            "azurerm_firewall_policy_rule_collection_group",
            "/network_rule_collection/0/rule",
            true,
            firewall.clone(),
            reordered.clone(),
        ),
        kind(
            "azurerm_firewall_policy_rule_collection_group",
            "/nat_rule_collection",
            false,
            json!({"name": "c#x", "priority": "=1#0", "action": "Dnat", "rule": [firewall]}),
            none(),
        ),
        kind(
            "azurerm_firewall_application_rule_collection",
            "/rule",
            true,
            json!({"name": "r#x", "target_fqdns": ["#.example.com", "a.example.com"], "protocol": [{"type": "Http", "port": 80}, {"type": "Https", "port": "=44#"}]}),
            json!({"target_fqdns": ["a.example.com", "#.example.com"], "protocol": [{"type": "Https", "port": "=44#"}, {"type": "Http", "port": 80}]}),
        ),
        kind("azurerm_firewall_network_rule_collection", "/rule", true, firewall, reordered),
        kind(
            "azurerm_route_table",
            "/route",
            false,
            json!({"name": "r#x", "address_prefix": "10.#.0.0/16", "next_hop_type": "None", "next_hop_in_ip_address": ""}),
            json!({"next_hop_in_ip_address": null}),
        ),
        kind(
            "azurerm_application_gateway",
            "/http_listener",
            false,
            json!({"name": "l#x", "protocol": "Https", "host_names": ["#.example", "a.example"], "firewall_policy_id": "p#"}),
            json!({"host_names": ["a.example", "#.example"]}),
        ),
        kind(
            "azurerm_application_gateway",
            "/url_path_map/0/path_rule",
            true,
            json!({"name": "p#x", "paths": ["/#/*"], "backend_address_pool_name": "b#"}),
            none(),
        ),
        kind(
            "azurerm_web_application_firewall_policy",
            "/custom_rules",
            false,
            json!({"name": "r#x", "priority": "=#", "action": "Block", "enabled": true, "rate_limit_threshold": 0, "match_conditions": [{"operator": "IPMatch", "match_values": ["10.#.0.0/16", "x"]}]}),
            json!({"rate_limit_threshold": null, "match_conditions": [{"operator": "IPMatch", "match_values": ["x", "10.#.0.0/16"]}]}),
        ),
        kind(
            "azurerm_windows_function_app",
            "/site_config/0/scm_ip_restriction",
            false,
            json!({"name": "r#x", "priority": "=1#0", "action": "Allow", "ip_address": "10.#.0.0/16", "service_tag": ""}),
            json!({"service_tag": null}),
        ),
        kind(
            "azapi_resource",
            "/body/properties/securityRules",
            false,
            json!({"name": "r#x", "properties": {"priority": "=1#0", "access": "Allow", "destinationPortRanges": ["1#", "443"]}}),
            json!({"properties": {"priority": "=1#0", "access": "Allow", "destinationPortRanges": ["443", "1#"]}}),
        ),
        kind(
            "aws_security_group",
            "/ingress",
            false,
            json!({"protocol": "tcp", "from_port": "=1#", "to_port": "=2#", "cidr_blocks": ["10.#.0.0/16", "10.0.#.0/24"], "self": false, "description": ""}),
            json!({"protocol": "6", "cidr_blocks": ["10.0.#.0/24", "10.#.0.0/16"], "self": null, "description": null}),
        ),
        kind(
            "aws_network_acl",
            "/egress",
            false,
            json!({"rule_no": "=1#0", "action": "allow", "protocol": "6", "from_port": "=1#", "to_port": 99, "cidr_block": "10.#.0.0/16", "icmp_type": 0}),
            json!({"protocol": "tcp", "action": "Allow", "icmp_type": null}),
        ),
        kind(
            "aws_route_table",
            "/route",
            false,
            json!({"cidr_block": "10.#.0.0/16", "gateway_id": "igw-1", "nat_gateway_id": ""}),
            json!({"nat_gateway_id": null}),
        ),
        kind(
            "aws_wafv2_web_acl",
            "/rule",
            false,
            json!({"name": "r#x", "priority": "=#", "action": [{"allow": [], "block": [{}]}], "statement": [{"or_statement": [{"statement": [{"label": "a#"}, {"label": "b"}]}]}]}),
            json!({"statement": [{"or_statement": [{"statement": [{"label": "b"}, {"label": "a#"}]}]}]}),
        ),
        Kind {
            json_at: Some("/rule_json"),
            ..kind(
                "aws_wafv2_web_acl",
                "/rule_json",
                false,
                json!({"Name": "r#x", "Priority": "=#", "Statement": {"GeoMatchStatement": {"CountryCodes": ["C#"]}}}),
                none(),
            )
        },
        kind(
            "aws_networkfirewall_rule_group",
            "/rule_group/0/rules_source/0/stateful_rule",
            true,
            json!({"action": "PASS", "header": [{"source": "10.#.0.0/16", "destination_port": "1#"}], "rule_option": [{"keyword": "sid", "settings": ["#"]}]}),
            none(),
        ),
        kind(
            "aws_cloudfront_distribution",
            "/ordered_cache_behavior",
            true,
            json!({"path_pattern": "/#x/*", "target_origin_id": "o#", "default_ttl": 0, "allowed_methods": ["GET", "HEAD"]}),
            json!({"allowed_methods": ["HEAD", "GET"]}),
        ),
        Kind {
            json_at: Some("/policy"),
            ..kind(
                "aws_s3_bucket_policy",
                "/policy/Statement",
                false,
                json!({"Sid": "S#x", "Effect": "Allow", "Action": ["s3:Get#", "s3:List"], "Resource": "arn:#"}),
                json!({"Action": ["S3:list", "s3:Get#"], "Resource": ["arn:#"]}),
            )
        },
        Kind {
            json_at: Some("/container_definitions"),
            ..kind(
                "aws_ecs_task_definition",
                "/container_definitions",
                false,
                json!({"name": "c#x", "image": "i:#", "essential": true, "command": ["run", "#"]}),
                none(),
            )
        },
        kind(
            "google_compute_firewall",
            "/allow",
            false,
            json!({"protocol": "10#", "ports": ["1#", "443"]}),
            json!({"ports": ["443", "1#"]}),
        ),
        kind(
            "google_compute_security_policy",
            "/rule",
            false,
            json!({"priority": "=1#0", "action": "allow", "preview": false, "match": [{"config": [{"src_ip_ranges": ["10.#.0.0/16"]}]}]}),
            json!({"preview": null}),
        ),
        kind(
            "nutanix_network_security_policy_v2",
            "/rules",
            true,
            json!({"description": "d#x", "type": "APPLICATION", "spec": [{"application_rule_spec": [{"src_category_references": ["c#"], "src_allow_spec": "", "service_group_references": ["s#"]}]}]}),
            none(),
        ),
        kind(
            "oci_core_security_list",
            "/ingress_security_rules",
            false,
            json!({"protocol": "6", "source": "10.#.0.0/16", "stateless": false, "tcp_options": [{"min": "=1#", "max": "=2#"}]}),
            json!({"stateless": null}),
        ),
        kind(
            "cloudflare_ruleset",
            "/rules",
            true,
            json!({"ref": "r#x", "action": "block", "expression": "ip.src eq 10.0.0.#", "enabled": true}),
            none(),
        ),
        kind(
            "nsxt_policy_security_policy",
            "/rule",
            true,
            json!({"display_name": "r#x", "action": "ALLOW", "source_groups": ["g#", "g"], "notes": ""}),
            json!({"source_groups": ["g", "g#"], "notes": null}),
        ),
        kind(
            "kubernetes_network_policy_v1",
            "/spec/0/ingress",
            false,
            json!({"from": [{"pod_selector": [{"match_labels": {"app": "a#"}}]}], "ports": [{"port": "1#", "protocol": "TCP"}]}),
            none(),
        ),
        kind(
            "acme_named",
            "/entry",
            true,
            json!({"name": "r#x", "allow": true, "hosts": ["h#", "h"], "limit": "=#", "note": ""}),
            json!({"note": null}),
        ),
        kind(
            "acme_nameless",
            "/zone/0/entry",
            true,
            json!({"from": "10.#.0.0/16", "to": "h#", "allow": true, "note": ""}),
            json!({"note": null}),
        ),
    ]
}

/// `#` becomes the number, and a text that starts with `=` becomes a number.
fn numbered(template: &Value, number: usize) -> Value {
    match template {
        Value::String(text) => {
            let text = text.replace('#', &number.to_string());
            text.strip_prefix('=').map_or_else(|| text.clone().into(), |digits| digits.parse::<u64>().unwrap().into())
        }
        Value::Array(items) => items.iter().map(|item| numbered(item, number)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key, numbered(member, number))).collect(),
        other => other.clone(),
    }
}

impl Kind {
    fn wrap(&self, rules: Vec<Value>) -> Value {
        let nest = |inner: Value, step: &str| if step == "0" { json!([inner]) } else { json!({step: inner}) };
        let mut whole = self.at.rsplit('/').filter(|step| !step.is_empty()).fold(Value::from(rules), nest);
        if let Some(text) = self.json_at.and_then(|at| whole.pointer_mut(at)) {
            *text = text.to_string().into();
        }
        for (holder, key, value) in [
            ("/rule_group/0", "stateful_rule_options", json!([{"rule_order": "STRICT_ORDER"}])),
            ("/network_rule_collection/0", "name", json!("c")),
            ("/url_path_map/0", "name", json!("m")),
        ] {
            whole.pointer_mut(holder).into_iter().for_each(|holder| holder[key] = value.clone());
        }
        whole["type"] = "Microsoft.Network/networkSecurityGroups@2024-01-01".into();
        whole
    }

    /// Rules, and the same rules shuffled and respelled wherever that has no effect, each with its index before.
    fn disguised(&self, rng: &mut Rng) -> (Vec<Value>, Vec<(usize, Value)>) {
        let before: Vec<_> = (1..rng.usize(4..9)).map(|number| numbered(&self.rule, number)).collect();
        let respell = |(at, rule): (usize, &Value)| {
            (at, if rng.bool() { with(rule, numbered(&self.respelled, at + 1)) } else { rule.clone() })
        };
        let mut after: Vec<_> = before.iter().enumerate().map(respell).collect();
        if !self.is_ordered {
            rng.shuffle(&mut after);
        }
        (before, after)
    }

    fn review(&self, before: &[Value], after: &[(usize, Value)]) -> Section {
        let sides = [before.to_vec(), after.iter().map(|rule| rule.1.clone()).collect()].map(|rules| self.wrap(rules));
        let mut change = resource(&format!("{}.it", self.resource), sides[0].clone(), sides[1].clone());
        change["change"]["actions"] = json!(["update"]);
        review(&plan([change])).resources[0].clone()
    }
}

/// Each real change, as (what, before, after).
fn real(section: &Section) -> Vec<(Change, String, String)> {
    let mut found = Vec::new();
    let text =
        |side: &Option<plansift::report::Text>| side.as_ref().map_or(String::new(), |pointer| pointer.raw().to_owned());
    section.walk(&mut |rule| {
        found.extend(rule.change.is_real().then(|| (rule.change, text(&rule.before), text(&rule.after))))
    });
    found
}

fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(at, item)| leaves(item, format!("{path}/{at}"), found))
        }
        Value::Object(members) if !members.is_empty() => {
            members.iter().for_each(|(key, member)| leaves(member, format!("{path}/{key}"), found))
        }
        _ => found.push(path),
    }
}

fn edited(leaf: &Value) -> Value {
    match leaf {
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => (number.as_u64().unwrap() + 1000).into(),
        Value::Array(_) => json!(["10.99.0.0/16"]),
        Value::Object(_) => json!({"edited": true}),
        _ => "10.99.0.0/16".into(),
    }
}

#[test]
fn shuffling_and_respelling_is_no_change() {
    for (kind, seed) in kinds().iter().flat_map(|kind| (0..SEEDS).map(move |seed| (kind, seed))) {
        let (before, after) = kind.disguised(&mut Rng::with_seed(seed));
        let section = kind.review(&before, &after);
        let is_untouched = before.iter().eq(after.iter().map(|rule| &rule.1));
        assert!(
            real(&section).is_empty() && (is_untouched || section.verdict != Class::Changed),
            "{} {}, seed {seed}: {:?}",
            kind.resource,
            kind.at,
            changes(&section)
        );
    }
}

#[test]
fn one_edit_to_any_field_surfaces_as_exactly_that() {
    for (kind, seed) in kinds().iter().flat_map(|kind| (0..SEEDS / 3).map(move |seed| (kind, seed))) {
        let mut rng = Rng::with_seed(seed);
        let (before, disguised) = kind.disguised(&mut rng);
        let (place, mut paths) = (rng.usize(..disguised.len()), Vec::new());
        let pointers = [disguised[place].0, place].map(|index| format!("{}/{index}", kind.at));
        leaves(&disguised[place].1, String::new(), &mut paths);
        for path in paths {
            let mut after = disguised.clone();
            let leaf = after[place].1.pointer_mut(&path).unwrap();
            *leaf = edited(leaf);
            let section = kind.review(&before, &after);
            let (found, key) = (real(&section), path.split('/').nth(1).unwrap());
            let context = format!("{} {}{path}, seed {seed}: {:?}", kind.resource, kind.at, changes(&section));
            assert_eq!(section.verdict, Class::Changed, "{context}");
            // A route with another destination is another route.
            if (kind.resource, key) == ("aws_route_table", "cidr_block") {
                assert_eq!(
                    found.iter().map(|change| change.0).filter(|&change| change != Change::Modified).count(),
                    2,
                    "{context}"
                );
                continue;
            }
            assert!(
                matches!(&found[..], [(Change::Modified, old, new)] if old.starts_with(&pointers[0]) && new.starts_with(&pointers[1])),
                "{context}"
            );
            let is_named = found[0].1 != pointers[0]
                || changes(&section)[0].split(" /").skip(1).any(|field| field.starts_with(key));
            assert!(is_named, "{context}");
        }
    }
}

#[test]
fn one_rule_added_removed_or_moved_surfaces_as_exactly_that() {
    for (kind, seed) in kinds().iter().flat_map(|kind| (0..SEEDS).map(move |seed| (kind, seed))) {
        let mut rng = Rng::with_seed(seed);
        let (before, mut after) = kind.disguised(&mut rng);
        let (place, pointer) = (rng.usize(..after.len()), |index: usize| format!("{}/{index}", kind.at));
        let wanted = match seed % 3 {
            0 => (Change::Removed, pointer(after.remove(place).0), String::new()),
            1 if kind.is_ordered => {
                after.rotate_right(1);
                (Change::Moved, pointer(before.len() - 1), pointer(0))
            }
            _ => {
                after.insert(place, (0, numbered(&kind.rule, 9)));
                (Change::Added, String::new(), pointer(place))
            }
        };
        assert_eq!(
            real(&kind.review(&before, &after))
                .into_iter()
                .filter(|c| c.1.len().max(c.2.len()) <= pointer(0).len())
                .collect::<Vec<_>>(),
            [wanted],
            "{} {}, seed {seed}",
            kind.resource,
            kind.at
        );
    }
}

/// Each review makes its hash tables with new seeds, so an order that leaked from one would show.
#[test]
fn the_same_plan_gives_the_same_output() {
    for name in fixtures() {
        let plan = fixture(&name);
        assert_eq!(render::json(&review(&plan)), render::json(&review(&plan)), "{name}");
    }
}
