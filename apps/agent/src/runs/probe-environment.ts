import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';

/** The job's environment with the probe added. What the user preloads stays in front of it. */
export function withProbe(base: NodeJS.ProcessEnv, probe: string, runFolder: string): NodeJS.ProcessEnv {
  const join = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(':');
  return {
    ...base,
    LD_PRELOAD: join(base['LD_PRELOAD'], preloadablePath(probe, runFolder)),
    RANKWATCH_DIR: path.dirname(runFolder),
    RANKWATCH_RUN: path.basename(runFolder).replace(/@.*/, ''),
    // A program built with AddressSanitizer refuses to start behind any preloaded library.
    ASAN_OPTIONS: join('verify_asan_link_order=0', base['ASAN_OPTIONS']),
  };
}

/** LD_PRELOAD splits at spaces and colons, and has no way to quote them. */
function preloadablePath(probe: string, runFolder: string): string {
  if (!/[\s:]/.test(probe)) return probe;
  const link = path.join(runFolder, path.basename(probe));
  if (!existsSync(link)) symlinkSync(probe, link);
  return link;
}
