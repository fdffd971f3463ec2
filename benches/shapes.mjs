// Generated plans, each hard in its own way. The same size always gives the same plan.

/** @typedef {Record<string, unknown>} Values */

/** @template T @param {number} count @param {(n: number) => T} make */
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** @param {number} seed @returns {(below: number) => number} */
function random(seed) {
  return (below) => (seed = (seed * 48271) % 2147483647) % below;
}

/** Terraform's mask for a value with nothing sensitive in it. @param {unknown} value @returns {unknown} */
function unmarked(value) {
  if (Array.isArray(value)) return value.map(unmarked);
  if (value === null || typeof value !== "object") return false;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, inner]) => [key, unmarked(inner)])
      .filter(([, mask]) => mask),
  );
}

/** @param {string} address @param {Values | null} before @param {Values | null} after @param {Values} more */
function resource(address, before, after, more = {}) {
  const action = before === after ? "no-op" : !before ? "create" : !after ? "delete" : "update";
  const change = {
    actions: [action],
    before,
    after,
    after_unknown: {},
    before_sensitive: unmarked(before),
    after_sensitive: unmarked(after),
    ...more,
  };
  return { address, mode: "managed", type: address.split(".")[0], change };
}

/** With the copies of each side that Terraform writes. @param {ReturnType<typeof resource>[]} changes @param {Values} more */
function plan(changes, more = {}) {
  /** @param {"before" | "after"} side */
  const state = (side) => {
    const resources = changes
      .filter(({ change }) => change[side])
      .map(({ change, ...rest }) => ({ ...rest, values: change[side], sensitive_values: change[`${side}_sensitive`] }));
    return { root_module: { resources } };
  };
  return JSON.stringify({
    format_version: "1.2",
    planned_values: state("after"),
    resource_changes: changes,
    prior_state: { values: state("before") },
    ...more,
  });
}

/** @param {number} n */
const network = (n) => `10.${(n >> 8) & 255}.${n & 255}.0/24`;

/** @param {number} n @param {Values} more */
const firewallRule = (n, more = {}) => ({
  description: "",
  destination_addresses: [`172.16.${n % 200}.${10 + (n % 50)}`],
  destination_fqdns: [],
  destination_ip_groups: [],
  destination_ports: [`${1024 + (n % 977)}`],
  name: `spoke-${n}-${["web", "sql", "dns"][n % 3]}`,
  protocols: ["TCP"],
  source_addresses: [network(n)],
  source_ip_groups: [],
  ...more,
});

/** @param {number} n @param {Values} more */
const nsgRule = (n, more = {}) => ({
  access: "Allow",
  description: "",
  destination_address_prefix: "*",
  destination_address_prefixes: [],
  destination_port_range: `${2000 + n}`,
  destination_port_ranges: [],
  direction: "Inbound",
  name: `${["web", "sql", "dns"][n % 3]}-${n}`,
  priority: 100 + n,
  protocol: "Tcp",
  source_address_prefix: network(n),
  source_address_prefixes: [],
  source_port_range: "*",
  ...more,
});

/** @param {string} name @param {Values[][]} sides */
function group(name, sides) {
  const [before, after] = sides.map((rule) => ({
    firewall_policy_id: name,
    network_rule_collection: [{ action: "Allow", name: "core", priority: 200, rule }],
    priority: 500,
  }));
  return resource(`azurerm_firewall_policy_rule_collection_group.${name}`, before, after);
}

/** @param {string} name @param {Values[][]} sides */
function nsg(name, sides) {
  const [before, after] = sides.map((rules) => ({ name, resource_group_name: "rg", security_rule: rules }));
  return resource(`azurerm_network_security_group.${name}`, before, after);
}

/** @param {Values[]} rules */
const shiftedAndEdited = (rules) => [
  rules,
  rules.slice(1).map((rule, n) => (n === 70 ? { ...rule, destination_ports: ["22"] } : rule)),
];

/** @type {Record<string, {size: number, make: (size: number) => string}>} */
export const SHAPES = {
  estate: {
    size: 40,
    make(size) {
      const [rules, inline] = [times(300, (n) => firewallRule(n)), times(50, (n) => nsgRule(n))];
      const respelled = inline.map((rule, n) => ({
        ...rule,
        description: null,
        destination_port_range: n === 7 ? "443" : rule.destination_port_range,
      }));
      const changes = [
        ...times(size, (n) => group(`hub_${n}`, shiftedAndEdited(rules))),
        ...times(size / 2, (n) => nsg(`nsg_${n}`, [inline, respelled])),
      ];
      return plan(changes, {
        resource_drift: times(size, (n) =>
          group(`hub_${n}`, [rules.map((rule) => ({ ...rule, source_ip_groups: null })), rules]),
        ),
      });
    },
  },
  "rules in one collection": {
    size: 20_000,
    make: (size) => plan([group("it", shiftedAndEdited(times(size, (n) => firewallRule(n))))]),
  },
  "nameless rules, all edited and shuffled": {
    size: 20_000,
    make(size) {
      const [next, before] = [
        random(1),
        times(size, (n) => ({ from: network(n), port: 1000 + (n % 500), to: `host-${n}`, verdict: "pass" })),
      ];
      const after = before
        .map((rule) => ({ order: next(1e9), rule: { ...rule, port: rule.port + 7 } }))
        .sort((a, b) => a.order - b.order);
      return plan([resource("acme_policy.it", { entry: before }, { entry: after.map(({ rule }) => rule) })]);
    },
  },
  "identical rules": {
    size: 10_000,
    make: (size) => plan([group("it", shiftedAndEdited(times(size, () => firewallRule(1))))]),
  },
  "no-op resources": {
    size: 50_000,
    make(size) {
      const bucket = (/** @type {number} */ n) => ({
        bucket: `logs-${n}`,
        id: `logs-${n}`,
        tags: { team: "platform" },
      });
      return plan([
        ...times(size, bucket).map((values, n) => resource(`aws_s3_bucket.it[${n}]`, values, values)),
        nsg("it", [[], [nsgRule(1)]]),
      ]);
    },
  },
  creates: {
    size: 5000,
    make: (size) =>
      plan(
        times(size, (n) =>
          resource(
            `aws_subnet.it[${n}]`,
            null,
            { cidr_block: network(n), tags: { Name: `subnet-${n}` } },
            { after_unknown: { arn: true, id: true } },
          ),
        ),
      ),
  },
  "standalone rules in a count shift": {
    size: 5000,
    make(size) {
      const rule = (/** @type {number} */ n) => ({
        cidr_blocks: [network(n)],
        from_port: 1000 + n,
        protocol: "tcp",
        security_group_id: "sg-1",
        to_port: 1000 + n,
        type: "ingress",
      });
      return plan(
        times(size, (n) =>
          resource(
            `aws_security_group_rule.it[${n}]`,
            rule(n),
            n + 1 < size ? rule(n + 1) : null,
            n + 1 < size ? { actions: ["delete", "create"] } : {},
          ),
        ),
      );
    },
  },
  "sensitive values": {
    size: 5000,
    make(size) {
      const next = random(2);
      const values = () =>
        times(1, () => times(4, () => next(2e9).toString(36)).join("")).map((key) => ({
          key,
          url: `db://app:${key}@host`,
        }))[0];
      return plan(
        times(size, (n) =>
          resource(`acme_login.it[${n}]`, values(), values(), {
            before_sensitive: { key: true },
            after_sensitive: { key: true },
          }),
        ),
      );
    },
  },
  "lines in a string, one changed": {
    size: 100_000,
    make(size) {
      const lines = times(size, (n) => `iptables -A INPUT -s ${network(n)} -j RULE_${n % 997}_OK`);
      return plan([
        resource(
          "acme_vm.it",
          { script: lines.join("\n") },
          { script: lines.with(size / 2, "iptables -F").join("\n") },
        ),
      ]);
    },
  },
  "overlapping allows and denies, a tenth edited": {
    size: 1000,
    make(size) {
      const next = random(3);
      const prefix = () =>
        [`10.${next(8)}.0.0/16`, `10.${next(8)}.${next(16) * 16}.0/20`, `10.${next(8)}.${next(256)}.0/24`][next(3)];
      const match = () => {
        const port = 1 + next(9000);
        return {
          source_address_prefix: prefix(),
          destination_address_prefix: prefix(),
          destination_port_range: `${port}-${port + next(2000)}`,
        };
      };
      const before = times(size, (n) =>
        nsgRule(n, { ...match(), access: next(2) ? "Allow" : "Deny", protocol: next(4) ? "Tcp" : "Udp" }),
      );
      return plan([nsg("it", [before, before.map((rule, n) => (n % 10 ? rule : { ...rule, ...match() }))])]);
    },
  },
};
