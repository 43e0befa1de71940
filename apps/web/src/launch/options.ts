/** Every option of a launch as a field of the form: its label, and how its value is written and read. */
import {
  abortChoices,
  benchmarkNames,
  benchSpecSchema,
  codeRuleSchema,
  drillNames,
  engines,
  formatCommand,
  formatHostlist,
  formatSize,
  formatSizes,
  launchSpecSchema,
  parseBandwidth,
  parseCodePatterns,
  parseDuration,
  parseHostlist,
  parseLatency,
  parseSize,
  parseSizes,
  parseTimeLimit,
  slurmOptionsSchema,
  splitCommand,
  transportChoices,
  type BenchSpec,
  type CodeRule,
  type LaunchSpec,
  type SlurmOptions,
} from '@rankwatch/core';

/** The nested parts of a launch are laid flat. A name that two of them have means the same in both. */
export type Options = BenchSpec &
  SlurmOptions &
  CodeRule &
  Omit<LaunchSpec, 'benchmark' | 'slurm' | 'codeRule'> & { isSlurm: boolean };
export type OptionName = keyof Options;

export interface Field<Value> {
  label: string;
  format(value: Value): string;
  /** Throws the cause. The option's schema checks the result. */
  parse(text: string): unknown;
  /** By the text of each. A field with none is typed in. */
  choices?: Record<string, string>;
  isSwitch?: boolean;
}

const SWITCH = { format: String, parse: (text: string) => text === 'true' };
const WORD = { format: String, parse: String };
const COUNT = { format: String, parse: Number };
const SIZE = { format: formatSize, parse: parseSize };
const DURATION = { format: (ms: number) => (ms < 1000 ? `${ms}ms` : `${ms / 1000}s`), parse: parseDuration };
const WORDS = { format: formatCommand, parse: splitCommand };
const PATTERNS = { format: (patterns: string[]) => patterns.join(), parse: parseCodePatterns };

const toggle = (label: string): Field<boolean> => ({ label, ...SWITCH, isSwitch: true });

function choice<Value extends string>(
  label: string,
  values: readonly Value[],
  names?: Record<Value, string>,
): Field<Value> {
  return { label, ...WORD, choices: Object.fromEntries(values.map((each) => [each, names?.[each] ?? each])) };
}

/** Ranks go to hosts in their order, which a folded list may not keep. */
function formatHosts(hosts: string[]): string {
  const [folded, plain] = [formatHostlist(hosts), hosts.join()];
  return hosts.length > 1 && parseHostlist(folded).join() === plain ? folded : plain;
}

const drill = choice('Drill', drillNames);

export const FIELDS: { [Name in OptionName]: Field<NonNullable<Options[Name]>> } = {
  benchmark: choice('Benchmark', benchmarkNames),
  np: { label: 'Ranks', ...COUNT },
  hosts: { label: 'Hosts', format: formatHosts, parse: parseHostlist },
  engine: choice('Engine', engines, { core: 'Transport core', mpi: 'The hosts’ MPI' }),
  mpi: { label: 'Installation', ...WORD },
  transport: choice('Transport', transportChoices, {
    'shm+tcp': 'shm inside, tcp across',
    'shm+ofi': 'shm inside, ofi across',
    shm: 'shm only',
    tcp: 'tcp only',
    ofi: 'ofi (libfabric) only',
    auto: 'MPI’s own choice',
  }),
  provider: { label: 'Provider', ...WORD },
  device: { label: 'Device', ...WORD },
  sizes: { label: 'Sizes', format: formatSizes, parse: parseSizes },
  iterations: { label: 'Iterations', ...COUNT },
  warmup: { label: 'Warm-up', ...COUNT },
  window: { label: 'Window', ...COUNT },
  validate: toggle('Check every byte'),
  computeMs: { label: 'Compute', ...DURATION },
  sleepMs: { label: 'Sleep', ...DURATION },
  pin: toggle('Pin the ranks'),
  eagerLimit: { label: 'Eager limit', ...SIZE },
  rendezvousAbove: { label: 'Rendezvous above', ...SIZE },
  preconnect: toggle('Connect up front'),
  threadSafe: toggle('Thread-safe mode'),
  singleCopy: toggle('Single copy'),
  timeoutMs: { label: 'Timeout', ...DURATION },
  stallAfterMs: { label: 'Stall after', ...DURATION },
  shareHosts: toggle('Share busy hosts'),
  maxLatencyUs: { label: 'Latency at most', format: (us) => `${us}us`, parse: parseLatency },
  minBandwidthMBps: { label: 'Bandwidth at least', format: (rate) => `${rate}MB/s`, parse: parseBandwidth },
  drill: { ...drill, choices: { '': 'None', ...drill.choices } },
  drillAbove: { label: 'Lose messages above', ...SIZE },
  environment: { label: 'Settings', ...WORDS },

  command: { label: 'Command', ...WORDS },
  comparesEngines: toggle('Then the same on the transport core'),
  name: { label: 'Name', ...WORD },
  directory: { label: 'Directory', ...WORD },
  abortOn: choice('End the job', abortChoices, {
    never: 'Never',
    proven: 'On a proven finding',
    any: 'On any finding',
  }),
  readsTables: toggle('Read benchmark tables from its output'),
  ownCode: { label: 'Own code', ...PATTERNS },
  libraries: { label: 'Libraries', ...PATTERNS },

  isSlurm: { label: 'Where', ...SWITCH, choices: { false: 'On agents', true: 'Through Slurm' } },
  partition: { label: 'Partition', ...WORD },
  account: { label: 'Account', ...WORD },
  nodes: { label: 'Nodes', ...COUNT },
  tasks: { label: 'Tasks', ...COUNT },
  timeLimitMinutes: { label: 'Time limit', format: (minutes) => `${minutes}m`, parse: parseTimeLimit },
  constraint: { label: 'Constraint', ...WORD },
  reservation: { label: 'Reservation', ...WORD },
  qos: { label: 'QOS', ...WORD },
  exclusive: {
    label: 'Exclusive',
    ...SWITCH,
    choices: { '': 'Only for a benchmark', true: 'Yes', false: 'No' },
  },
};

export const isOptionName = (name: string): name is OptionName => Object.hasOwn(FIELDS, name);

/** The schemas of the options in each part of a launch. */
export const PARTS = {
  benchmark: benchSpecSchema.shape,
  slurm: slurmOptionsSchema.shape,
  codeRule: codeRuleSchema.shape,
  job: launchSpecSchema.omit({ benchmark: true, slurm: true, codeRule: true }).shape,
};

const FLAGS: Record<string, OptionName> = {
  '--compute': 'computeMs',
  '--directory': 'directory',
  '--share-hosts': 'shareHosts',
};

/** The hub and its agents word a refusal for the command line. */
export function inFormWords(text: string): string {
  return text.replace(/(give )?(--[a-z-]+)/g, (whole, give: string | undefined, flag: string) => {
    const name = FLAGS[flag];
    if (!name) return whole;
    const { label, isSwitch } = FIELDS[name];
    return `${give ? (isSwitch ? 'tick ' : 'fill in ') : ''}“${label}”`;
  });
}
