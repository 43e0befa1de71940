/** Makes bin/rankwatch: the native front, or a script where that has not been built. */
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const WITHOUT_FRONT = `#!/usr/bin/env node
import './rankwatch.js';
`;

/** @param {string} home a checkout, or an archive's folder */
export function placeCommand(home) {
  const [front, command] = [join(home, 'dist/native/rankwatch'), join(home, 'bin/rankwatch')];
  // A copy, since npm packs no links. Renamed into place, since the old one may be running.
  const draft = `${command}.draft`;
  writeFileSync(draft, existsSync(front) ? readFileSync(front) : WITHOUT_FRONT, { mode: 0o755 });
  renameSync(draft, command);
}
