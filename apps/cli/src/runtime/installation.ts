/** Where the built parts are. The build puts every chunk of the command directly into dist/. */
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';

const inDist = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export const nativeFolder = inDist('native');
/** Elsewhere, as on a laptop, the hub and the dashboard work without an agent. */
export const canRunRanks = process.platform === 'linux' && existsSync(nativeFolder);
export const webFolder = existsSync(inDist('web')) ? inDist('web') : undefined;
export const diagnoserFile = inDist('diagnoser.cjs');
export const examplesFolder = inDist('../examples');
export const { version } = z
  .object({ version: z.string() })
  .parse(JSON.parse(readFileSync(inDist('../package.json'), 'utf8')));

/** Runs this command on any host that shares its folder, whatever the PATH is there. */
export const absoluteCommand = [process.execPath, inDist('../bin/rankwatch.js')];

/** How a person would run this command again. A checkout is not on the PATH. */
export function ownCommand(): string[] {
  const isOnPath = (process.env['PATH'] ?? '')
    .split(':')
    .some((folder) => existsSync(path.join(folder, 'rankwatch')));
  return [isOnPath ? 'rankwatch' : inDist('../bin/rankwatch')];
}
