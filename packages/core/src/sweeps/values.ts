/** What each value of a sweep means. An axis of the matrix and a field of the file have the same name and the same form. */
import type { BenchRequest } from '../bench/spec.ts';
import { parseSwitch, parseWhole } from '../formats/field-values.ts';
import { parseHostlist } from '../formats/hostlist.ts';
import { parseSize, parseSizes } from '../formats/sizes.ts';
import { parseDuration } from '../formats/units.ts';
import type { Values } from './sweep.ts';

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

/** Durations, which a request holds as `computeMs` and `sleepMs`. In a command these names are the user's own. */
export const workValues = ['compute', 'sleep'] as const;

/** The fields of a benchmark's request that these values set. */
export function requestFieldsOf(values: Values): Record<string, unknown> {
  const read = (name: string, field: string, parse: (text: string) => unknown): [string, unknown][] =>
    values[name] === undefined ? [] : [[field, parse(values[name])]];
  return Object.fromEntries([
    ...Object.entries(benchValues).flatMap(([name, parse]) => read(name, name, parse)),
    ...workValues.flatMap((name) => read(name, `${name}Ms`, parseDuration)),
  ]);
}

export const ENV = 'env.';
