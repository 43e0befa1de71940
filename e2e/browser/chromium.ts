import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The tests use only loopback, and Chromium should too. */
export const QUIET_CHROMIUM_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

/** The system's own browser: the tests never download one. */
export function findChromium(): string {
  const folders = (process.env['PATH'] ?? '').split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env['RANKWATCH_CHROMIUM'] || candidates.find((path) => existsSync(path));
  if (!found) throw new Error('Chromium is not on PATH. Install it, or set RANKWATCH_CHROMIUM to its path.');
  return found;
}
