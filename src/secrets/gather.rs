//! Collects the plaintext of every secret in a plan, so that unmarked copies can be recognised.

use bumpalo::Bump;
use foldhash::HashSet;

use super::{Flags, Secrets};
use crate::plan::{Document, Kind, Masks, StateModule, Unreadable, Value, has_marks, parse};
use crate::profiles::Catalog;

/// Anything shorter occurs all over a plan by chance. It is still masked wherever it is marked.
const MIN_LENGTH: usize = 4;

/// A long secret is recognised by this many bytes from each end, which bounds the memory that it costs.
const SAMPLE_LENGTH: usize = 512;

/// Words that a plan is full of, and that give nothing away.
const COMMON: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "default",
    "enabled",
    "disabled",
    "allow",
    "deny",
    "inbound",
    "outbound",
    "ingress",
    "egress",
    "icmp",
    "http",
    "https",
    "0.0.0.0/0",
    "::/0",
    "admin",
    "root",
    "user",
    "main",
    "test",
    "prod",
    "name",
    "value",
    "string",
    "standard",
    "basic",
    "latest",
    "8080",
    "8443",
    "65535",
];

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

        let mut scan = |resource_type: &str, masks: Masks, by_name: bool| {
            let knowledge = catalog.get(resource_type);
            let flags = Flags { schema: knowledge.schema(), by_name };
            if may_hold_secrets(masks, flags) {
                self.add_marked(masks.merge(&bump)?, flags, true);
                bump.reset();
            }
            Ok(())
        };
        let deferred = plan.deferred_changes.iter().filter_map(|deferred| deferred.resource_change.as_ref());
        let resources = plan.changes().iter().chain(&plan.resource_drift).chain(deferred);
        let changes = resources.map(|resource| (&*resource.resource_type, &resource.change));
        for (resource_type, change) in changes.chain(plan.outputs().map(|(_, change)| ("", change))) {
            let by_name = change.before_sensitive.is_none() && change.after_sensitive.is_none();
            change.sides().both().into_iter().try_for_each(|masks| scan(resource_type, masks, by_name))?;
        }
        // Data sources that were read while planning are only here.
        for resource in states.flat_map(|state| StateModule::all_resources(&state.root_module)) {
            scan(&resource.resource_type, resource.attributes(), false)?;
        }
        let deferred =
            plan.deferred_action_invocations.iter().filter_map(|deferred| deferred.action_invocation.as_ref());
        plan.action_invocations.iter().chain(deferred).try_for_each(|action| scan("", action.arguments(), false))
    }

    pub fn finish(self) -> Secrets {
        Secrets::new(&self.0.into_iter().collect::<Vec<_>>())
    }

    fn add_marked(&mut self, value: Value, flags: Flags, heed_marks: bool) {
        // One secret marks a whole set of blocks. The rest of the set is ordinary text, such as names and ports.
        let spread = flags.schema.is_some_and(|node| node.set) && value.items().iter().any(|item| item.is_map());
        if value.marked && heed_marks && !spread {
            return self.add_all(value);
        }
        value.items().iter().for_each(|&item| self.add_marked(item, flags, heed_marks && !value.marked));
        for &(key, member) in value.members() {
            match flags.enter(key, member) {
                (_, true) => self.add_all(member),
                (inner, false) => self.add_marked(member, inner, heed_marks),
            }
        }
    }

    fn add_all(&mut self, value: Value) {
        value.leaves(&mut |leaf| {
            if let Kind::Text(text) | Kind::Number(text) = leaf.kind {
                self.add(text.trim());
            }
        });
    }

    fn add(&mut self, secret: &str) {
        if secret.len() < MIN_LENGTH || COMMON.iter().any(|word| word.eq_ignore_ascii_case(secret)) {
            return;
        }
        if secret.len() > 2 * SAMPLE_LENGTH + 8 {
            self.add(&secret[..secret.floor_char_boundary(SAMPLE_LENGTH)]);
            return self.add(&secret[secret.floor_char_boundary(secret.len() - SAMPLE_LENGTH)..]);
        }
        if !self.0.insert(secret.to_owned()) {
            return;
        }
        // Inside a JSON string or an instance key the secret is escaped, and Terraform's `jsonencode` escapes more.
        if secret.contains(|c: char| c.is_control() || "\"\\<>&".contains(c)) {
            let quoted = serde_json::Value::from(secret).to_string();
            let escaped = &quoted[1..quoted.len() - 1];
            self.0.insert(escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"));
            self.0.insert(escaped.to_owned());
        }
    }
}
