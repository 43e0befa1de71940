/** One of each event and message that the bundled recordings lack, for fuzzing. */
import { jobSchema, noActivity, type AgentMessage, type RunEvent } from '@rankwatch/core';
import { TimedStep } from '@rankwatch/core/testing';

export const OTHER_EVENTS: RunEvent[] = [
  { type: 'warning', warning: { step: '0', rank: 1, text: 'Rank 1 is not watched.' } },
  {
    type: 'job',
    job: jobSchema.parse({ scheduler: 'slurm', id: '7_1', arrayIndex: 1, user: 'ada', cores: 4 }),
  },
  { type: 'queue', queue: { jobId: '7', state: 'RUNNING', reason: null } },
  { type: 'output', output: { end: 11, text: 'step 1 of 9' } },
  {
    type: 'source',
    excerpt: {
      step: '0',
      path: '/a.c',
      line: 2,
      firstLine: 1,
      lines: ['{', '}'],
      isNewer: false,
      problem: null,
    },
  },
  { type: 'note', note: { person: 'ada', at: 1, text: 'The switch was replaced.' } },
  {
    type: 'order',
    order: { id: '1', kind: 'stop', host: 'n1', person: 'ada', askedAt: 1, state: 'done', problem: null },
  },
  { type: 'contact', isLost: false },
];

/** With each rank's counters, and folded. */
function timeMessages(run: string, size: number): AgentMessage[] {
  return [undefined, 0].flatMap((fewRanks) => {
    const timed = Object.assign(new TimedStep(size), { fewRanks });
    const read = () => timed.readingOf(timed.hosts[0] ?? '', (rank) => (rank === 1 ? 0.9 : 0.3));
    return [read(), read()].map((reading): AgentMessage => ({ type: 'time', run, step: '0', reading }));
  });
}

/** `size` is that of step 0. */
export function otherAgentMessages(run: string, size: number): AgentMessage[] {
  const port = {
    name: 'eth0',
    kind: 'net' as const,
    state: 'up',
    rateMbps: 1000,
    mtu: 1500,
    errors: { crc: 1 },
  };
  const inventory = {
    cores: 2,
    memoryBytes: 1e9,
    kernel: '6.1',
    mpiLibraries: ['MPICH'],
    providers: ['tcp'],
  };
  const activity = {
    ...noActivity(1),
    waitingThreads: [{ rank: 0, tid: 1, version: 2, peer: 1 }],
    channels: [{ rank: 0, comm: 'world', peer: 1, tag: 0, sent: 2, received: 1 }],
  };
  return [
    { type: 'offer', uid: 1000, allowsCommands: false, hasSlurm: false, isSite: false, processors: 'a' },
    { type: 'inventory', inventory: { ...inventory, ports: [port] } },
    {
      type: 'activity',
      run,
      step: '0',
      activity: { ...activity, looking: [[0, 2, 1]], totals: [[0, 2, 1]] },
    },
    ...timeMessages(run, size),
    { type: 'answer', run, order: '1', refusal: { code: 'busy', reason: 'It is in use.' }, isUnknown: false },
    { type: 'join', run, tag: 'tag' },
    { type: 'key', run, host: 'n2', key: { addresses: ['n1'], port: 7421, secret: '0'.repeat(64) } },
    { type: 'extension', run, body: { type: 'addresses' } },
    { type: 'close', run },
  ];
}
