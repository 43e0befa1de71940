/** The sweep file. docs/sweeps.md describes each field. */
import { parseDocument } from 'yaml';
import { benchmarkNames, drillNames } from '../bench/benchmarks.ts';
import { parseInstallation } from '../bench/installation.ts';
import { engines, transportChoices } from '../bench/spec.ts';
import { fail, oneOf, parseSwitch, parseWhole, within } from '../formats/field-values.ts';
import { Field } from '../formats/file-fields.ts';
import { splitCommand } from '../formats/text.ts';
import { formatCount, parseDuration } from '../formats/units.ts';
import { parseTimeLimit, slurmOptionsSchema, type SlurmOptions } from '../launch/slurm.ts';
import { messageOf } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { placeholdersOf, planOf } from './plan.ts';
import { sweepNameSchema } from './results.ts';
import { nextTime, type Schedule } from './schedule.ts';
import { cellsOf, countCells, nameCell, type Sweep, type Values } from './sweep.ts';
import { benchValues, ENV, workValues } from './values.ts';

const OWN_FIELDS = [
  'name',
  'schedule',
  'timezone',
  'benchmark',
  'command',
  'directory',
  'measure',
  'matrix',
  'env',
  'repeats',
  'stallAfter',
  'timeout',
  'slurm',
  'narrow',
];
const CHOICES: Record<string, readonly string[]> = {
  engine: engines,
  transport: transportChoices,
  drill: drillNames,
};
const VALUE_READERS = new Map<string, (text: string) => unknown>([
  ...Object.entries(benchValues),
  ...workValues.map((name) => [name, String] as const),
  ['mpi', parseInstallation],
]);
/** A command gets these without naming them. */
const PLACING = ['hosts', 'mpi'];

const duration = within(parseDuration, 100, 86_400_000, '100ms to 24h');

/**
 * Throws a usage error that names the field and the line. `timezone` is for a schedule that names none.
 * A file that `isStored` may give a setting as `env.NAME` and under `env`, as 0.1.0 allowed: the last one counts.
 */
export function parseSweep(text: string, timezone = 'UTC', isStored = false): Sweep {
  if (text.length > limits.sweepFileLength)
    fail(`a sweep file can have at most ${formatCount(limits.sweepFileLength)} characters`);
  if (text.trim() === '') fail('the file is empty');
  const root = Field.parse(text, { holds: 'sweep' });
  const settings = [...root.fields().keys()].filter((name) => name.startsWith(ENV));
  const fields = root.known([...OWN_FIELDS, ...VALUE_READERS.keys(), ...settings]);
  const [benchmark, command] = [fields.get('benchmark'), fields.get('command')];
  if (!benchmark === !command) (command ?? root).refuse('a sweep needs either a benchmark or a command');

  const fixed = new Map([...fields].filter(([name]) => VALUE_READERS.has(name) || name.startsWith(ENV)));
  for (const [name, field] of settingsIn(fields.get('env'))) {
    if (fixed.has(name)) field.refuse('it is there twice');
    fixed.set(name, field);
  }
  const axes = axesIn(fields.get('matrix'), isStored);
  if (benchmark)
    for (const name of workValues)
      for (const value of (axes.get(name) ?? fixed.get(name))?.items() ?? []) value.as(parseDuration);
  const sweep: Sweep = {
    name: (fields.get('name') ?? root.refuse('a sweep needs a name')).as(
      (name) =>
        sweepNameSchema.safeParse(name).data ??
        fail('it must be up to 64 letters, digits and _.-, and start with a letter or digit'),
    ),
    schedule: readSchedule(fields.get('schedule'), fields.get('timezone'), timezone),
    benchmark: benchmark?.as(oneOf(benchmarkNames)) ?? null,
    command: (command?.isList ? command.items().map((word) => word.text()) : command?.as(splitCommand)) ?? [],
    directory:
      fields
        .get('directory')
        ?.as((folder) => (folder.startsWith('/') ? folder : fail('it must be an absolute path'))) ?? null,
    measures: fields.get('measure')?.as(parseSwitch) ?? true,
    fixed: Object.fromEntries([...fixed].map(([name, field]) => [name, readValue(name, field)])),
    matrix: Object.fromEntries([...axes].map(([name, axis]) => [name, readAxis(name, axis)])),
    repeats:
      fields.get('repeats')?.as(within(parseWhole, 1, limits.sweepRepeats, `1 to ${limits.sweepRepeats}`)) ??
      1,
    stallAfterMs: fields.get('stallAfter')?.as(duration) ?? 30_000,
    timeoutMs: fields.get('timeout')?.as(duration) ?? 3_600_000,
    slurm: readSlurm(fields.get('slurm')),
    budget: readBudget(fields.get('narrow')),
  };

  for (const [name, axis] of axes)
    if (fixed.has(name)) axis.refuse(`${name} is also set for the whole sweep`);
  if (benchmark && !sweep.measures) fields.get('measure')?.refuse('a benchmark always measures');
  requireAllUsed(sweep, new Map([...fixed, ...axes]), command);
  const matrix = fields.get('matrix') ?? benchmark ?? command ?? root;
  if (countCells(sweep) > limits.sweepCells)
    matrix.refuse(
      `it has ${formatCount(countCells(sweep))} cells, and the limit is ${formatCount(limits.sweepCells)}`,
    );
  for (const cell of cellsOf(sweep)) matrix.check(() => requireRunnable(sweep, cell));
  return sweep;
}

function requireRunnable(sweep: Sweep, cell: Values): void {
  try {
    planOf(sweep, { ...sweep.fixed, ...cell });
  } catch (error) {
    fail(
      Object.keys(cell).length > 0 ? `in the cell ${nameCell(cell)}, ${messageOf(error)}` : messageOf(error),
    );
  }
}

function axesIn(matrix: Field | undefined, isStored: boolean): Map<string, Field> {
  const axes = new Map<string, Field>();
  for (const [key, field] of matrix?.fields() ?? [])
    for (const [name, axis] of key === 'env' ? settingsIn(field) : [[key, field] as const]) {
      if (name === '') matrix?.refuse('an axis needs a name');
      if (axes.has(name) && !isStored) axis.refuse('it is there twice');
      axes.set(name, axis);
    }
  return axes;
}

function settingsIn(field: Field | undefined): (readonly [string, Field])[] {
  return [...(field?.fields() ?? [])].map(([name, value]) => [ENV + name, value] as const);
}

/** Hosts and sizes are lists themselves, and may be written as such. */
function readValue(name: string, field: Field): string {
  const text =
    name === 'hosts' || name === 'sizes'
      ? field
          .items()
          .map((item) => item.text())
          .join()
      : field.text();
  if (name.startsWith(ENV) && !/^env\.[A-Za-z_]\w*$/.test(name))
    field.refuse('this is not the name of an environment variable');
  field.check(() =>
    (Object.hasOwn(CHOICES, name) ? oneOf(CHOICES[name] ?? []) : VALUE_READERS.get(name))?.(text),
  );
  return text;
}

function readAxis(name: string, axis: Field): string[] {
  const items = axis.items();
  const values = items.map((item) => readValue(name, item));
  if (values.length === 0) axis.refuse('it needs a value');
  const repeated = values.findIndex((value, index) => values.indexOf(value) !== index);
  items[repeated]?.refuse(`${values[repeated]} is there twice`);
  return values;
}

/** A value that changes nothing is a mistake, and would pass for a test of it. */
function requireAllUsed(
  { command, fixed, matrix, slurm }: Sweep,
  given: Map<string, Field>,
  commandField: Field | undefined,
): void {
  const named = placeholdersOf(command);
  const unset = named.find((name) => name !== 'hosts' && !given.has(name));
  if (unset !== undefined) commandField?.refuse(`nothing gives {${unset}} a value`);
  for (const [name, field] of given) {
    if (name.startsWith(ENV)) continue;
    if (!commandField && !VALUE_READERS.has(name))
      field.refuse(`a benchmark has no such value; it has env.NAME, ${[...VALUE_READERS.keys()].join(', ')}`);
    if (commandField && !named.includes(name) && !PLACING.includes(name) && !(name === 'np' && slurm))
      field.refuse(`the command does not use {${name}}`);
  }
  if (!commandField && fixed['engine'] !== 'mpi' && !matrix['engine']?.includes('mpi'))
    given.get('mpi')?.refuse('an installation is for engine: mpi, or for a command');
}

function readSchedule(cron: Field | undefined, zone: Field | undefined, usualZone: string): Schedule | null {
  const timezone =
    zone?.as((timeZone) => {
      try {
        new Date().toLocaleString('en', { timeZone });
        return timeZone;
      } catch {
        return fail(`"${timeZone}" is not a time zone; write it as Europe/Berlin or UTC`);
      }
    }) ?? usualZone;
  return (
    cron?.as((text) => {
      if (!/^(@[a-z]+|\S+(\s+\S+){4,5})$/.test(text.trim()))
        fail('it must be five cron fields, such as "0 2 * * *"');
      const schedule = { cron: text.trim(), timezone };
      return nextTime(schedule, 0) === null ? fail('that time never comes') : schedule;
    }) ?? null
  );
}

const SLURM_READERS: Record<string, (text: string) => unknown> = {
  partition: String,
  account: String,
  nodes: parseWhole,
  time: parseTimeLimit,
  constraint: String,
  reservation: String,
  qos: String,
  exclusive: parseSwitch,
};

function readSlurm(field: Field | undefined): SlurmOptions | null {
  if (!field || (!field.isMap && !field.as(parseSwitch))) return null;
  const options = [...(field.isMap ? field.known(Object.keys(SLURM_READERS)) : [])].map(([name, each]) =>
    each.as((text) => {
      const option = [name === 'time' ? 'timeLimitMinutes' : name, SLURM_READERS[name]?.(text)];
      const { error } = slurmOptionsSchema.safeParse(Object.fromEntries([option]));
      return error ? fail(error.issues[0]?.message ?? error.message) : option;
    }),
  );
  return slurmOptionsSchema.parse(Object.fromEntries(options));
}

function readBudget(field: Field | undefined): Sweep['budget'] {
  const fields = field?.isMap ? field.known(['trials', 'time']) : undefined;
  const isOn = !field || field.isMap || field.as(parseSwitch);
  return {
    trials: fields?.get('trials')?.as(within(parseWhole, 0, 1000, '0 to 1,000')) ?? (isOn ? 60 : 0),
    timeMs: fields?.get('time')?.as(duration) ?? 20 * 60_000,
  };
}

/** The same sweep, as JSON. */
export function sweepAsJson(text: string): string {
  return `${JSON.stringify(parseDocument(text, { schema: 'failsafe' }).toJS(), null, 2)}\n`;
}
