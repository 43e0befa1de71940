/** What makes one test differ from another, and whether a cell with other axes is still the same one. */
import { benchmarks, type BenchmarkName } from '../../bench/benchmarks.ts';
import { benchRequestSchema } from '../../bench/spec.ts';
import { placeholdersOf } from '../plan.ts';
import type { RunDefinition } from '../results.ts';
import type { Sweep, Values } from '../sweep.ts';
import { benchValues, ENV } from '../values.ts';

/** Any other value that a file's field can hold is a setting: a change of it is named, and the series goes on. */
const OF_THE_TEST = ['np', 'window', 'engine'];
const READERS = new Map<string, (text: string) => string | number | boolean | (string | number)[]>(
  Object.entries(benchValues),
);
const isField = (name: string): boolean => READERS.has(name) || name === 'mpi' || name.startsWith(ENV);

export const definitionOf = ({ benchmark, command, fixed, slurm }: Sweep): RunDefinition => ({
  benchmark,
  command,
  fixed,
  nodes: slurm?.nodes ?? null,
});

/** The values in a context's `settings`, which include what the ranks inherited. */
export function valuesInSettings(settings: string): Values {
  const pairs = settings.split('; ').flatMap((setting) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
    return name === undefined ? [] : [[isField(name) ? name : ENV + name, value]];
  });
  return Object.fromEntries(pairs);
}

/** One cell, as one definition of its sweep ran it. */
export interface Variant {
  name: string;
  cellValues: Values;
  axes: string[];
  /** Equal for equal tests. Empty for what was imported, where the cell's name says it all. */
  test: string;
  /** With every value filled in. */
  command: string;
  placeholders: string[];
  /** Each value that it ran with, given or by default, in one spelling. */
  values: Map<string, string>;
}

export function variantOf(name: string, cell: Values, definition: RunDefinition | null): Variant {
  const axes = Object.keys(cell);
  if (!definition)
    return { name, cellValues: cell, axes, test: '', command: '', placeholders: [], values: new Map() };
  const { benchmark, nodes } = definition;
  const given = { ...definition.fixed, ...cell };
  const hostCount = Math.max(nodes ?? 1, spell('hosts', given['hosts'] ?? '').split(',').length);
  const values = new Map([
    ...(benchmark ? defaultsOf(benchmark, hostCount, given) : []),
    ...Object.entries(given).map(([field, text]) => [field, spell(field, text)] as const),
  ]);
  // On one host, only the first of two transports is opened.
  const [inside] = values.get('transport')?.split('+') ?? [];
  if (benchmark && hostCount === 1 && inside) values.set('transport', inside);
  const fill = (isFilled: (field: string) => boolean): string[] =>
    definition.command.map((word) =>
      placeholdersOf([word])
        .filter(isFilled)
        .reduce((filled, field) => filled.replace(`{${field}}`, () => given[field] ?? `{${field}}`), word),
    );
  const command = fill((field) => OF_THE_TEST.includes(field) || !isField(field));
  const named = placeholdersOf(definition.command);
  const others = OF_THE_TEST.filter((field) => values.has(field) && !named.includes(field));
  return {
    name,
    cellValues: cell,
    axes,
    test: [
      benchmark ?? JSON.stringify(command),
      ...others.map((field) => `${field}=${values.get(field)}`),
    ].join(' '),
    command: benchmark ? '' : JSON.stringify(fill(() => true)),
    values,
    placeholders: named,
  };
}

/** `8K` and `8192` are alike. An earlier release's values are read from its settings, where a variable may have a field's name. */
function spell(field: string, text: string): string {
  try {
    return String(READERS.get(field)?.(text) ?? text);
  } catch {
    return text;
  }
}

function defaultsOf(benchmark: BenchmarkName, hostCount: number, given: Values): [string, string][] {
  const { ranks, defaultSizes } = benchmarks[benchmark];
  const defaults = {
    ...benchRequestSchema.parse({ benchmark }),
    np: ranks === 'two' ? 2 : Math.max(2, hostCount),
    transport: given['provider'] === undefined ? 'shm+tcp' : 'ofi',
    sizes: defaultSizes && benchValues.sizes(defaultSizes),
  };
  return Object.entries(defaults).flatMap(([field, value]) =>
    READERS.has(field) && value !== null ? [[field, String(value)]] : [],
  );
}

/** Whether the two differ only in which of their values are axes. */
export function isSameCell(one: Variant, other: Variant): boolean {
  const hasSameCommand = one.command !== '' && one.command === other.command;
  if (one.test === '' || (one.test !== other.test && !hasSameCommand)) return false;
  const agrees = (axis: string): boolean =>
    one.values.get(axis) === other.values.get(axis) ||
    (hasSameCommand && (one.placeholders.includes(axis) || other.placeholders.includes(axis)));
  return one.axes.every(agrees) && other.axes.every(agrees) && OF_THE_TEST.every(agrees);
}
