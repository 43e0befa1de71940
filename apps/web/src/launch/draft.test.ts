import { completeLaunch, completeSpec, drillNames, drillRequest, type SlurmOptions } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { draftOf, launchOf, usualLaunch, withText, type Kind } from './draft.ts';
import type { Launch } from './launch.ts';
import { inFormWords, PARTS, type OptionName } from './options.ts';

const slurm: SlurmOptions = {
  partition: 'main',
  account: 'chem',
  nodes: 3,
  tasks: 12,
  timeLimitMinutes: 90,
  constraint: 'ib&[a|b]',
  reservation: 'night',
  qos: 'high',
  exclusive: false,
};
const codeRule = { ownCode: ['solver*', 'src/'], libraries: ['petsc'] };

const LAUNCHES: Launch[] = [
  ...drillNames.map((name) => drillRequest(name)),
  { ...drillRequest('size-boundary'), drillAbove: 4097 },
  { benchmark: 'pairs', maxLatencyUs: 2.5, minBandwidthMBps: 11_000, validate: true },
  { benchmark: 'allreduce', engine: 'mpi', mpi: 'module:openmpi/5', environment: ['A=b c', "D='"] },
  {
    benchmark: 'message-rate',
    np: 6,
    hosts: ['n3', 'n1', 'n2'],
    transport: 'shm+ofi',
    provider: 'verbs',
    device: 'mlx5_0',
    sizes: [0, 1, 2, 4, 8193],
    warmup: 0,
    window: 8,
    eagerLimit: 1024,
    timeoutMs: 1005,
    singleCopy: false,
  },
].map((request) => ({ benchmark: completeSpec(request) }));
LAUNCHES.push(
  ...[
    { command: ['sh', '-c', 'echo "$A"\necho {hosts}', ''], hosts: ['n1', 'n2'], environment: ['A= b'] },
    {
      command: ['./app'],
      name: 'my run',
      directory: '/scratch/a b',
      stallAfterMs: 261_000,
      readsTables: true,
    },
    { command: ['srun', './app'], hosts: ['n2', 'n1'], abortOn: 'proven', codeRule, slurm },
    { benchmark: { benchmark: 'alltoall', np: 2, environment: ['FI_LOG_LEVEL=warn'] }, slurm: { nodes: 1 } },
    {
      benchmark: { benchmark: 'allreduce', engine: 'mpi', hosts: ['n1', 'n2'], stallAfterMs: 5000 },
      comparesEngines: true,
      name: 'nightly',
      abortOn: 'any',
      slurm: { ...slurm, exclusive: true },
    },
  ].map((request) => ({ job: completeLaunch(request) })),
);

test.for(LAUNCHES)('launch %# comes back from the form as it went in', (launch) => {
  expect(launchOf(draftOf(launch))).toEqual(launch);
});

test('those launches set every option of the schemas, so one that the form lacks is noticed', () => {
  const jobs = LAUNCHES.flatMap((launch) => ('job' in launch ? launch.job : []));
  const samples: Record<keyof typeof PARTS, (object | null | undefined)[]> = {
    benchmark: LAUNCHES.map((launch) => ('job' in launch ? launch.job.benchmark : launch.benchmark)),
    slurm: jobs.flatMap((job) => job.slurm ?? []),
    codeRule: jobs.map((job) => job.codeRule),
    job: jobs,
  };
  for (const part of ['benchmark', 'slurm', 'codeRule', 'job'] as const) {
    const all = part === 'codeRule' ? samples[part] : samples[part].filter(Boolean);
    const isNeverSet = (name: string) =>
      new Set(all.map((each) => JSON.stringify(Reflect.get(each ?? {}, name)))).size < 2;
    expect(Object.keys(PARTS[part]).filter(isNeverSet)).toEqual([]);
  }
});

function typed(kind: Kind, texts: Partial<Record<OptionName, string>>) {
  const draft = draftOf(usualLaunch(kind));
  return { ...draft, texts: { ...draft.texts, ...texts } };
}

test('what a hidden field holds does not count', () => {
  const draft = typed('benchmark', { np: '7', eagerLimit: 'x', preconnect: 'true', partition: '?' });
  expect(launchOf(withText(draft, 'engine', 'mpi'))).toMatchObject({
    benchmark: { np: 2, eagerLimit: null, preconnect: false },
  });
});

test.for<[Kind, OptionName, string, string]>([
  ['command', 'stallAfterMs', '10ms', 'Stall after: the stall limit must be at least 100 ms'],
  ['command', 'stallAfterMs', '5', 'Stall after: "5" is not a duration'],
  ['command', 'name', 'x'.repeat(9999), 'Name: it can have at most'],
  ['command', 'environment', '"A=b', 'Settings: a quote is not closed'],
  ['command', 'hosts', 'n[1-', 'Hosts: '],
  ['command', 'nodes', 'two', 'Nodes: the number of nodes must be a whole number'],
  ['benchmark', 'iterations', '0', 'Iterations: the iterations must be a whole number'],
])('an error in the form of a %s names the field for %s', ([kind, name, text, message]) => {
  expect(() => launchOf(typed(kind, { command: 'true', isSlurm: 'true', [name]: text }))).toThrow(message);
});

test('4.35m is a stall limit', () => {
  expect(launchOf(typed('benchmark', { stallAfterMs: '4.35m' }))).toMatchObject({
    benchmark: { stallAfterMs: 261_000 },
  });
});

test("a refusal names the form's field in place of a flag, and leaves an agent's own flag", () => {
  expect(inFormWords('wait for it, or give --share-hosts')).toBe('wait for it, or tick “Share busy hosts”');
  expect(inFormWords('choose another with --directory')).toBe('choose another with “Directory”');
  expect(inFormWords('start it with --allow-commands')).toBe('start it with --allow-commands');
});
