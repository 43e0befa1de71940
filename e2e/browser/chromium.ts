import { execFileSync } from 'node:child_process';
import { findChromium, WHOLE_BROWSERS } from '../../scripts/lib/setup/system-packages.js';

/** The tests use only loopback, and Chromium should too. */
const QUIET_CHROMIUM_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

/** The system's own browser: the tests never download one. Only the whole browser shows notifications. */
export function chromiumOptions({ isWhole = false } = {}): { executablePath: string; args: string[] } {
  const name = findChromium(isWhole ? WHOLE_BROWSERS : undefined);
  if (!name) throw new Error('Chromium is not on PATH. Install it, or set RANKWATCH_CHROMIUM to its path.');
  const executablePath = execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();
  return { executablePath, args: QUIET_CHROMIUM_FLAGS };
}
