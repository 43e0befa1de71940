/** The `sign-in` section of the configuration file. */
import { within } from '../formats/field-values.ts';
import type { Field } from '../formats/file-fields.ts';
import { parseDuration } from '../formats/units.ts';

const HOUR_MS = 3_600_000;

export interface SignInConfig {
  sessionLifetimeMs: number;
}

export function readSignIn(section: Field | undefined): SignInConfig {
  const fields = section?.known(['session-lifetime']);
  const parseLifetime = within(parseDuration, 1000, 90 * 24 * HOUR_MS, '1s to 90d');
  return { sessionLifetimeMs: fields?.get('session-lifetime')?.as(parseLifetime) ?? 12 * HOUR_MS };
}
