/** The configuration file: defaults for options, and the sections that only a hub reads. */
import { codeRuleOf, parseCodePatterns } from '../formats/code-patterns.ts';
import { fail } from '../formats/field-values.ts';
import { Field } from '../formats/file-fields.ts';
import { formatCount } from '../formats/units.ts';
import { limits } from '../model/limits.ts';
import type { SiteConfig } from '../site/policy.ts';
import { readNotifications, type NotificationsConfig } from './notifications.ts';
import { readSignIn, type SignInConfig } from './sign-in.ts';
import { readSite } from './site.ts';

export const HUB_SECTIONS = ['site', 'sign-in', 'notifications'];

export interface HubConfig {
  site: SiteConfig;
  signIn: SignInConfig;
  notifications: NotificationsConfig;
}

/** Nothing for a file with only comments. `file` is what its errors call it. */
export function parseConfigFile(text: string, file: string): Field | undefined {
  if (text.length > limits.configFileLength)
    fail(`${file} can have at most ${formatCount(limits.configFileLength)} characters`);
  const root = Field.parse(text, { holds: 'configuration', file });
  return root.isEmpty ? undefined : root;
}

/** Each section is that of the first file which has it. `stallAfterMs` is an option's, and replaces the site's own. */
export function readHubConfig(files: readonly Field[] = [], stallAfterMs?: number): HubConfig {
  const fieldNamed = (name: string): Field | undefined =>
    files.map((file) => file.fields().get(name)).find(Boolean);
  const [site, signIn, notifications] = HUB_SECTIONS.map(fieldNamed);
  // The defaults of `watch` for these hold for the jobs of site agents too.
  const [ownCode, libraries] = ['own-code', 'libraries'].map((name) =>
    fieldNamed(name)
      ?.items()
      .reduce<string[]>((earlier, item) => item.as((text) => parseCodePatterns(text, earlier)), []),
  );
  return {
    site: { ...readSite(site, stallAfterMs), codeRule: codeRuleOf({ ownCode, libraries }) },
    signIn: readSignIn(signIn),
    notifications: readNotifications(notifications),
  };
}
