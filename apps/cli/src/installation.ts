/** Where the built parts are. The build puts every chunk of the command directly into dist/. */
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

const inDist = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export const nativeFolder = inDist('native');
export const webFolder = existsSync(inDist('web')) ? inDist('web') : undefined;
export const { version } = z
  .object({ version: z.string() })
  .parse(JSON.parse(readFileSync(inDist('../package.json'), 'utf8')));
