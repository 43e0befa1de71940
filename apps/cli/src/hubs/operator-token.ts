import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Hub } from '@rankwatch/hub';
import { writeAtomically } from '../output/files.ts';
import { localPrincipal } from '../runtime/local-user.ts';

/** The token of whoever owns the data folder. It is kept there, so that a browser stays signed in across restarts. */
export async function operatorToken(hub: Hub, folder: string): Promise<string> {
  const file = path.join(folder, 'token');
  const kept = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (hub.store.tokens.verify(kept)) return kept;
  const token = await hub.store.tokens.create(localPrincipal('operator'));
  writeAtomically(file, `${token}\n`, 0o600);
  return token;
}
