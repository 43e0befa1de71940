import { textIn } from '../app/search-text.ts';

/** `?like=ID` starts the form from that run. */
export function parseLaunchSearch({ like }: Record<string, unknown>): { like?: string | undefined } {
  return { like: textIn(like) };
}
