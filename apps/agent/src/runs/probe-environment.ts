import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';

export const runVariableOf = (runFolder: string): string => path.basename(runFolder).replace(/@.*/, '');

/** The job's environment with the probe added. What the user preloads stays in front of it. */
export function withProbe(base: NodeJS.ProcessEnv, probe: string, runFolder: string): NodeJS.ProcessEnv {
  const join = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(':');
  return {
    ...base,
    LD_PRELOAD: join(withoutProbe(base['LD_PRELOAD']), preloadEntry(probe, runFolder)),
    RANKWATCH_DIR: path.dirname(runFolder),
    RANKWATCH_RUN: runVariableOf(runFolder),
    // A program built with AddressSanitizer refuses to start behind any preloaded library.
    ASAN_OPTIONS: join('verify_asan_link_order=0', base['ASAN_OPTIONS']),
  };
}

/** In a job that the site watches, the site's own is there, and may be of another release. */
function withoutProbe(preload = ''): string {
  return preload.replace(/[^\s:]*librankwatch-probe\.so[\s:]*/g, '').replace(/[\s:]+$/, '');
}

/** The loader expands `$PLATFORM`, which leads a 32-bit program to an empty library instead of an error. */
function preloadEntry(probe: string, runFolder: string): string {
  const { dir, base } = path.parse(probe);
  const hasPlatforms = existsSync(path.join(dir, 'i686', base));
  return path.join(preloadableFolder(dir, runFolder), hasPlatforms ? '$PLATFORM' : '', base);
}

/** LD_PRELOAD splits at spaces and colons, and has no way to quote them. */
function preloadableFolder(folder: string, runFolder: string): string {
  if (!/[\s:]/.test(folder)) return folder;
  const link = path.join(runFolder, 'native');
  if (!existsSync(link)) symlinkSync(folder, link);
  return link;
}
