/** The `site` section of the configuration file. */
import { fail, oneOf, parseSwitch, within } from '../formats/field-values.ts';
import type { Field } from '../formats/file-fields.ts';
import { parseDuration } from '../formats/units.ts';
import { DEFAULT_SITE, siteActions, type Policy, type PolicyRule, type SiteConfig } from '../site/policy.ts';

const POLICY_FIELDS = ['stall-after', 'action', 'grace', 'dry-run'];
const SELECTORS = ['partition', 'account', 'user'];
const WEEK_MS = 7 * 86_400_000;

export function readSite(section: Field | undefined, stallAfterMs: number | undefined): SiteConfig {
  const fields = section?.known(['enabled', 'partitions', 'share', 'rules', ...POLICY_FIELDS]);
  return {
    isEnabled: fields?.get('enabled')?.as(parseSwitch) ?? DEFAULT_SITE.isEnabled,
    partitions: readNames(fields?.get('partitions')) ?? DEFAULT_SITE.partitions,
    percent: fields?.get('share')?.as(parsePercent) ?? DEFAULT_SITE.percent,
    policy: {
      ...DEFAULT_SITE.policy,
      ...(fields && readPolicy(fields)),
      ...(stallAfterMs !== undefined && { stallAfterMs }),
    },
    rules: fields?.get('rules')?.items().map(readRule) ?? [],
  };
}

function readRule(rule: Field): PolicyRule {
  const fields = rule.known([...SELECTORS, ...POLICY_FIELDS]);
  // Left empty, it would make the rule hold for more jobs than its writer meant.
  const empty = SELECTORS.find((name) => rule.has(name) && !fields.has(name));
  if (empty) rule.refuse(`its ${empty} is empty`);
  const [partitions, accounts, users] = SELECTORS.map((name) => readNames(fields.get(name)));
  if (!(partitions ?? accounts ?? users)) rule.refuse('a rule needs a partition, an account or a user');
  return { partitions, accounts, users, policy: readPolicy(fields) };
}

function readPolicy(fields: Map<string, Field>): Partial<Policy> {
  const stallAfterMs = fields.get('stall-after')?.as(within(parseDuration, 100, WEEK_MS, '100ms to 7d'));
  const action = fields.get('action')?.as(oneOf(siteActions));
  const graceMs = fields.get('grace')?.as(within(parseDuration, 0, WEEK_MS, '0s to 7d'));
  const isDryRun = fields.get('dry-run')?.as(parseSwitch);
  return {
    ...(stallAfterMs !== undefined && { stallAfterMs }),
    ...(action !== undefined && { action }),
    ...(graceMs !== undefined && { graceMs }),
    ...(isDryRun !== undefined && { isDryRun }),
  };
}

/** A list, or names between commas as Slurm writes them. An empty list could mean all or none. */
function readNames(field: Field | undefined): string[] | undefined {
  const names = field?.items().flatMap((item) => item.as((text) => text.split(',').map(parseName)));
  return names?.length === 0 ? field?.refuse('it needs a name; leave the field out to mean all') : names;
}

function parseName(text: string): string {
  return /^[^\s\p{Cc}]{1,256}$/u.test(text.trim()) ? text.trim() : fail(`"${text}" is not a name`);
}

function parsePercent(text: string): number {
  const percent = Number(/^(\d{1,3}) ?%$/.exec(text)?.[1]);
  return percent <= 100 ? percent : fail(`"${text}" is not a share; write it as 0% to 100%, such as 25%`);
}
