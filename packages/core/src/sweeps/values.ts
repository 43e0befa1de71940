/** What each value of a sweep means. An axis of the matrix and a field of the file have the same name and the same form. */
import type { BenchRequest } from '../bench/spec.ts';
import { parseSwitch, parseWhole } from '../formats/field-values.ts';
import { parseHostlist } from '../formats/hostlist.ts';
import { parseSize, parseSizes } from '../formats/sizes.ts';
import { RankwatchError } from '../model/error.ts';

/** Those that set the field of the same name in a benchmark's request. */
export const benchValues = {
  np: parseWhole,
  hosts: parseHostlist,
  sizes: parseSizes,
  engine: String,
  transport: String,
  provider: String,
  device: String,
  iterations: parseWhole,
  warmup: parseWhole,
  window: parseWhole,
  validate: parseSwitch,
  pin: parseSwitch,
  eagerLimit: parseSize,
  rendezvousAbove: parseSize,
  preconnect: parseSwitch,
  threadSafe: parseSwitch,
  singleCopy: parseSwitch,
  shareHosts: parseSwitch,
  drill: String,
  drillAbove: parseSize,
} satisfies Partial<Record<keyof BenchRequest, (text: string) => unknown>>;

export const ENV = 'env.';

/** An MPI installation: the folder that it is installed in, or the environment modules that give it. */
export function parseInstallation(text: string): { prefix: string } | { modules: string[] } {
  if (/^\/[^\0:]*$/.test(text)) return { prefix: text };
  const modules = text.replace(/^module:\s*/, '').split(/\s+/);
  if (text.startsWith('module:') && modules.every((name) => /^\w[\w./+@:-]*$/.test(name))) return { modules };
  throw new RankwatchError(
    'usage',
    `"${text}" is not an installation; write it as /opt/openmpi or module:gcc/12 openmpi/5`,
  );
}
