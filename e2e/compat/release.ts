/** A release's folder of fixtures. README.md says what is in it. */
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { compileCase, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import type { AnsweredCall, Scenario } from './calls.ts';
import type { Offer } from './help.ts';

const releasesFolder = join(import.meta.dirname, '../compat/releases');

/** All that a release offered, taken from the release itself and not from the calls. */
export interface Surface {
  commit: string;
  /** By the command's words. */
  commands: Record<string, Offer>;
  /** Each reads `query runs.list`. */
  procedures: string[];
}

export interface Release extends Surface {
  version: string;
  folder: string;
  scenarios: Scenario<AnsweredCall>[];
}

export function readReleases(): Release[] {
  return readdirSync(releasesFolder).map((version) => {
    const folder = join(releasesFolder, version);
    const surface = JSON.parse(readFileSync(join(folder, 'surface.json'), 'utf8')) as Surface;
    const calls = gunzipSync(readFileSync(join(folder, 'calls.json.gz'))).toString();
    return { ...surface, version, folder, scenarios: JSON.parse(calls) as Release['scenarios'] };
  });
}

export function writeRelease(folder: string, surface: Surface, scenarios: Release['scenarios']): void {
  writeFileSync(join(folder, 'surface.json'), `${JSON.stringify(surface, null, 1)}\n`);
  writeFileSync(join(folder, 'calls.json.gz'), gzipSync(JSON.stringify(scenarios), { level: 9 }));
}

/** Gives the sandbox a copy of the release's data folder and files, and the programs. Returns the operator's token. */
export function prepareSandbox(sandbox: Sandbox, folder: string, cases: string[]): string {
  cpSync(join(folder, 'files'), sandbox.folder, { recursive: true });
  cpSync(join(folder, 'data'), sandbox.dataFolder, { recursive: true });
  for (const name of readdirSync(sandbox.dataFolder).filter((each) => each.endsWith('.gz'))) {
    const packed = join(sandbox.dataFolder, name);
    writeFileSync(packed.replace(/\.gz$/, ''), gunzipSync(readFileSync(packed)));
    rmSync(packed);
  }
  compileCases(sandbox, cases);
  return readFileSync(join(sandbox.dataFolder, 'token'), 'utf8').trim();
}

/** Their debug information names no folder of the checkout, since it ends up in recordings. */
export function compileCases(sandbox: Sandbox, cases: string[]): void {
  const flags = [`-ffile-prefix-map=${join(import.meta.dirname, '..')}=.`];
  for (const file of cases) compileCase(openMpi, file, sandbox.folder, flags);
}
