//! Collects the plaintext of every secret in a plan, so that unmarked copies can be recognised.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bumpalo::Bump;
use foldhash::HashSet;

use super::{DISTINCTIVE_LENGTH, Flags, Secrets, sounds_secret};
use crate::plan::{Document, Kind, Masks, Sides, StateModule, Unreadable, Value, has_marks, parse, parse_embedded};
use crate::profiles::{Catalog, Field};

/// Anything shorter occurs all over a plan by chance. It is still masked wherever it is marked.
const MIN_LENGTH: usize = 3;

/// A long secret is recognised by this many bytes from its middle, which bounds the memory that it costs.
const SAMPLE_LENGTH: usize = 256;

/// Words that a plan is full of, and that give nothing away.
const COMMON: &str = "true false null none yes off any all default enabled disabled allow deny inbound outbound ingress egress \
    tcp udp icmp http https ssh 0.0.0.0/0 ::/0 admin root user main test prod dev app api web www aws name value string \
    standard basic latest terraform 100 200 300 443 8080 8443 65535";

#[derive(Default)]
pub(crate) struct Gathered(HashSet<String>);

pub(super) fn may_hold_secrets(masks: Masks, flags: Flags) -> bool {
    let Some(text) = masks.value.map(|raw| raw.get()) else { return false };
    flags.by_name || has_marks(masks.sensitive) || flags.schema.is_some_and(|schema| schema.may_flag(text))
}

impl Gathered {
    pub fn add_plan(&mut self, plan: &Document, catalog: &Catalog) -> Result<(), Unreadable> {
        let mut bump = Bump::new();
        plan.configuration.sensitive_values(&bump, plan.variables, &mut |value| self.add_all(value));
        let states = plan.planned_values.iter().chain(&plan.prior_state.values);
        for state in states.clone() {
            for (_, output) in parse(&bump, state.outputs)?.members() {
                if output.get("sensitive").is_true() {
                    self.add_all(output.get("value"));
                }
            }
        }

        let mut scan = |resource_type: &str, sides: Sides<Masks>, by_name: bool| {
            let knowledge = catalog.get(resource_type);
            let flags = Flags { schema: knowledge.schema(), by_name };
            if sides.both().into_iter().any(|masks| may_hold_secrets(masks, flags)) {
                let fields = knowledge.profile.map_or(&[][..], |profile| profile.fields);
                self.add_marked(Sides::new(sides.before.merge(&bump)?, sides.after.merge(&bump)?), flags, fields, true);
                bump.reset();
            }
            Ok(())
        };
        let alone = |masks| Sides::new(Masks::default(), masks);
        let deferred = plan.deferred_changes.iter().filter_map(|deferred| deferred.resource_change.as_ref());
        let resources = plan.changes().iter().chain(&plan.resource_drift).chain(deferred);
        let changes = resources.map(|resource| (&*resource.resource_type, &resource.change));
        for (resource_type, change) in changes.chain(plan.outputs().map(|(_, change)| ("", change))) {
            let by_name = change.before_sensitive.is_none() && change.after_sensitive.is_none();
            scan(resource_type, change.sides(), by_name)?;
        }
        // Data sources that were read while planning are only here.
        for resource in states.flat_map(|state| StateModule::all_resources(&state.root_module)) {
            scan(&resource.resource_type, alone(resource.attributes()), false)?;
        }
        let deferred =
            plan.deferred_action_invocations.iter().filter_map(|deferred| deferred.action_invocation.as_ref());
        plan.action_invocations.iter().chain(deferred).try_for_each(|action| scan("", alone(action.arguments()), false))
    }

    pub fn finish(self) -> Secrets {
        Secrets::new(&self.0.into_iter().collect::<Vec<_>>())
    }

    /// What is marked on one side is a secret on the other too.
    fn add_marked(&mut self, values: Sides<Value>, flags: Flags, fields: &'static [Field], heed_marks: bool) {
        let is_marked = values.before.marked || values.after.marked;
        if is_marked && heed_marks {
            return values.both().into_iter().for_each(|value| self.add_all(value));
        }
        for item in values.both().into_iter().flat_map(Value::items) {
            self.add_marked(Sides::new(*item, Value::ABSENT), flags, &[], heed_marks);
        }
        for (key, before, after) in values.before.zip(values.after) {
            let ((inner, is_flagged), member) =
                (flags.enter(key, if after.is_unset() { before } else { after }), Sides { before, after });
            // One secret marks a whole set of blocks. The rest of the set is ordinary text, such as names and ports.
            let is_set = inner.schema.is_some_and(|node| node.set)
                || Field::find(fields, key).is_some_and(|field| field.rules().is_some());
            let is_spread = is_set
                && (before.marked || after.marked)
                && member.both().iter().flat_map(|list| list.items()).any(|item| item.is_map());
            if is_flagged {
                member.both().into_iter().for_each(|value| self.add_all(value));
            } else {
                self.add_marked(member, inner, &[], heed_marks && !is_spread);
            }
        }
    }

    fn add_all(&mut self, value: Value) {
        value.leaves(&mut |leaf| {
            if let Kind::Text(text) | Kind::Number(text) = leaf.kind {
                self.add(text.trim());
                parse_embedded(&Bump::new(), text).into_iter().for_each(|inside| self.add_pieces(inside, false));
            }
        });
    }

    /// A JSON string is marked for the sake of some of its pieces, and those are told by their key or by their looks.
    fn add_pieces(&mut self, value: Value, is_named: bool) {
        value.items().iter().for_each(|&item| self.add_pieces(item, is_named));
        value.members().iter().for_each(|&(key, member)| self.add_pieces(member, sounds_secret(key)));
        let looks_random = |text: &str| {
            text.len() >= 12 && text.bytes().any(|b| b.is_ascii_digit()) && !text.contains([':', '/', '.', ' '])
        };
        value.scalar().filter(|text| is_named || looks_random(text)).into_iter().for_each(|text| self.add(text));
    }

    fn add(&mut self, secret: &str) {
        if secret.len() < MIN_LENGTH
            || (secret.len() < 10 && COMMON.split(' ').any(|word| word.eq_ignore_ascii_case(secret)))
        {
            return;
        }
        let start = secret.floor_char_boundary(secret.len().saturating_sub(SAMPLE_LENGTH) / 2);
        let sample = &secret[start..secret.floor_char_boundary(start + SAMPLE_LENGTH)];
        if !self.0.insert(sample.to_owned()) {
            return;
        }
        if (DISTINCTIVE_LENGTH..SAMPLE_LENGTH).contains(&secret.len()) {
            self.0.insert(STANDARD_NO_PAD.encode(secret));
            let in_url = |byte: u8| {
                if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
                    char::from(byte).into()
                } else {
                    format!("%{byte:02X}")
                }
            };
            self.0.insert(secret.bytes().map(in_url).collect());
        }
        // Inside a JSON string or an instance key the secret is escaped, and Terraform's `jsonencode` escapes more.
        if sample.contains(|c: char| c.is_control() || "\"\\<>&".contains(c)) {
            let quoted = serde_json::Value::from(sample).to_string();
            let escaped = &quoted[1..quoted.len() - 1];
            self.0.insert(escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"));
            self.0.insert(escaped.to_owned());
        }
    }
}
