//! Something about the plan that a reviewer should know first. `docs/findings.md` describes each.

use serde::{Deserialize, Serialize};

use super::{Text, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    OpensToInternet,
    ShadowedRule,
    DuplicatePriority,
    SingularAndPluralSet,
    CidrHostBits,
    InlineAndStandaloneRules,
    SecurityGroupsInVpc,
    IndexShiftChangesType,
    IndexShiftInheritsValue,
    CountIndexShift,
    NullEmptyChurn,
}

impl Code {
    pub const KEYS: [&str; 11] = [
        "opens-to-internet",
        "shadowed-rule",
        "duplicate-priority",
        "singular-and-plural-set",
        "cidr-host-bits",
        "inline-and-standalone-rules",
        "security-groups-in-vpc",
        "index-shift-changes-type",
        "index-shift-inherits-value",
        "count-index-shift",
        "null-empty-churn",
    ];

    pub fn key(self) -> &'static str {
        Self::KEYS[self as usize]
    }
}

/// From worst to mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    High,
    Medium,
    Low,
}

impl Severity {
    pub fn key(self) -> &'static str {
        ["high", "medium", "low"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// The label of the rule concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
    pub title: Text,
    pub cause: Text,
    pub fix: Text,
    /// Lines to copy into the configuration.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hcl: Vec<Text>,
    /// The same finding is on another resource, which is where it is shown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: bool,
}
