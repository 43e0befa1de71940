/** The `sign-in` section of the configuration file. */
import type { Field } from '../formats/file-fields.ts';

export type SignInConfig = object;

export function readSignIn(section: Field | undefined): SignInConfig {
  return { ...section?.known([]) };
}
