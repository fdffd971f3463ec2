//! Resources that only carry the user's own values.

use super::declare::*;

pub(super) static PROFILES: &[Profile] = &[
    Profile::new(&["terraform_data"], Sdk::FreeForm, &[computed("output")]),
    Profile::new(&["null_resource"], Sdk::FreeForm, &[]),
];
