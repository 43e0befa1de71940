import {
  ANY,
  bucketOf,
  limits,
  markdownReport,
  packRanks,
  readRecording,
  reportOf,
  runListing,
  writeRecording,
  noActivity,
  UNASKED,
  type Activity,
  type ActivityRequest,
} from '@rankwatch/core';
import {
  findingOf,
  spreadScriptOf,
  STALL_MS,
  type RankScript,
  type ScriptedStep,
} from '@rankwatch/core/testing';
import { describe, expect, test } from 'vitest';
import { StepAdvisor } from './step-advisor.ts';

type Script = (rank: RankScript) => unknown;

const ROUND_MS = STALL_MS / 4;
const PAIR = [{ first: 0, count: 2, stride: 1 }];

/** What a host's agent would answer. Every thread that is in a call has been for long. */
function answerOf(job: ScriptedStep, host: string, request: ActivityRequest): Activity {
  const own = job.eventsOf(host)[1].details;
  const halves = own.flatMap(({ rank, channels }) =>
    (request.countsMessages ? channels : []).flatMap((each) => [
      { ...each, rank, received: 0, bucket: bucketOf(each, each.peer, job.ranks.length) },
      { ...each, rank, sent: 0, bucket: bucketOf(each, rank, job.ranks.length) },
    ]),
  );
  const inside = own.flatMap(({ rank, threads }) =>
    threads.filter(({ state }) => state !== 'outside').map((thread) => ({ rank, ...thread })),
  );
  return {
    round: request.round,
    looking: packRanks(inside.map(({ rank }) => rank)),
    waitingThreads: inside
      .filter(({ state, operations }) => state === 'blocked' && operations[0]?.peer !== ANY)
      .map(({ rank, tid, operations }) => ({ rank, tid, version: 2, peer: operations[0]?.peer ?? null })),
    totals: halves.map(({ bucket, sent, received }) => [bucket, sent, received]),
    channels: halves.filter(({ bucket }) => request.buckets.includes(bucket)),
    // A rank that moves gives no stable tables.
    tables: own
      .filter(({ rank }) => request.ranks.includes(rank))
      .map((each) => ({ ...each, stable: false })),
  };
}

/** On two hosts, with ranks that keep completing calls. */
function start(...scripts: Script[]) {
  const unasked = new Set<string>();
  const job = spreadScriptOf(2, ...scripts).report();
  const asked: ActivityRequest[] = [];
  const mute = new Set<string>();
  const create = () =>
    new StepAdvisor(job.step, {
      apply: (event) => job.apply(event),
      ask(host, request) {
        asked.push(request);
        if (!mute.has(host))
          advisor.take(host, { ...answerOf(job, host, request), tellsUnasked: unasked.has(host) });
      },
    });
  let advisor = create();
  return {
    job,
    asked,
    mute,
    /** The hosts that promise to tell unasked. */
    unasked,
    tell: (host: string) => advisor.take(host, noActivity(UNASKED)),
    restart: () => void (advisor = create()),
    /** Returns each advisory as `open thread-waiting 0,1`. */
    pass: (rounds: number, eachRound?: () => unknown): string[] => {
      for (let round = 0; round < rounds; round++) {
        job.clockMs += ROUND_MS;
        for (const rank of job.ranks) rank.sinceMs = job.clockMs;
        eachRound?.();
        job.report();
        advisor.tick(ROUND_MS);
      }
      return job.run.advisories.map(({ status, kind, culprits }) => `${status} ${kind} ${culprits.join()}`);
    },
  };
}

const strays: Script = (r) => r.sent(1, { tag: 6, site: 'work.c:10' });
const probes: Script = (r) => r.iprobe(ANY, { tag: 5, site: 'work.c:13' });
const UNRECEIVED = ['open message-unreceived 0,1'];

describe('a quiet step', () => {
  test('is asked once, until a host has something to tell', () => {
    const { job, pass, asked, unasked, tell } = start(strays, (r) => r);
    for (const host of job.hosts) unasked.add(host);
    expect([pass(20), asked.length]).toEqual([[], 2]);
    probes(job.rank(1));
    tell('n1');
    expect(pass(7)).toEqual(UNRECEIVED);
  });

  test('is asked in every round while a host has not promised that', () => {
    const { pass, asked, unasked } = start(strays, (r) => r);
    unasked.add('n0');
    expect([pass(20), asked.length]).toEqual([[], 40]);
  });
});

describe('message-unreceived', () => {
  test('opens after the stall limit, and is withdrawn once the message is received', () => {
    const { job, pass } = start(strays, probes);
    expect(pass(5)).toEqual([]);
    expect(pass(2)).toEqual(UNRECEIVED);
    expect(job.run.advisories[0]?.summary).toBe(
      'Rank 1 on n1 has not received a message that rank 0 sent with tag 6 by MPI_Send (work.c:10), and keeps looking for tag 5 in MPI_Iprobe (work.c:13).',
    );
    job.rank(1).received(0, { tag: 6 });
    expect(pass(1)).toEqual(['withdrawn message-unreceived 0,1']);
  });

  test('names another communicator', () => {
    const { job, pass } = start(
      (r) => r.joins('copy', PAIR).sent(1, { comm: 'copy' }),
      (r) => r.joins('copy', PAIR).irecv(0).test(),
    );
    expect(pass(8)).toEqual(UNRECEIVED);
    expect(job.run.advisories[0]?.summary).toMatch(/sent on copy .* looking for one on MPI_COMM_WORLD/);
  });

  test('holds while ever more such messages are sent, and while others are received', () => {
    const { job, pass } = start(strays, probes);
    const goOn = () => [
      job.rank(0).sent(1, { tag: 6 }).sent(1, { tag: 5 }),
      job.rank(1).received(0, { tag: 5 }),
    ];
    expect(pass(10, goOn)).toEqual(UNRECEIVED);
  });

  test('is found behind many harmless messages of a large step', () => {
    const size = 70;
    const scripts = Array.from({ length: size }, (_, rank): Script => {
      const sends: Script = (r) => r.sent(rank ^ 1, { tag: 6 });
      return (r) => [sends(r), rank === 20 || r.irecv(rank ^ 1, { tag: 6 }), probes(r)];
    });
    const { pass, asked } = start(...scripts);
    expect(pass(30)).toEqual(['open message-unreceived 20,21']);
    expect(Math.max(...asked.map(({ ranks }) => ranks.length))).toBeLessThanOrEqual(16);
  });

  test.for<[string, Script]>([
    ['computes', (r) => r],
    ['has a receive posted for it', (r) => probes(r.irecv(0, { tag: 6 }))],
    ['probes for it too', (r) => probes(r.iprobe(ANY, { tag: ANY }))],
    ['looks only for another rank', (r) => r.iprobe(2, { tag: 5 })],
    ['may have received it uncounted', (r) => probes(r.with({ gaps: ['receives-lost'] }))],
    ['has used a call that is not followed', (r) => probes(r.with({ gaps: ['untracked-call'] }))],
  ])('not where the receiver %s', ([, receiver]) => {
    expect(start(strays, receiver, (r) => r).pass(20)).toEqual([]);
  });

  test('a backlog that is being drained costs only the totals', () => {
    const { job, pass, asked } = start((r) => Array.from({ length: 50 }, () => strays(r)), probes);
    expect(pass(20, () => [strays(job.rank(0)), job.rank(1).received(0, { tag: 6 })])).toEqual([]);
    expect(asked.flatMap(({ buckets, ranks }) => [...buckets, ...ranks])).toEqual([]);
  });

  test('a job that never polls has no message counted', () => {
    const { pass, asked } = start(strays, (r) => r);
    pass(8);
    expect(asked).toHaveLength(16);
    expect(asked.some(({ countsMessages }) => countsMessages)).toBe(false);
  });
});

describe('thread-waiting', () => {
  const WAITING = ['open thread-waiting 0,1'];
  const pairOf = (script: (rank: RankScript, peer: number) => unknown) =>
    start(
      (r) => script(r, 1),
      (r) => script(r, 0),
    );

  test('opens for threads that have served each other, reads their tables once, and ends with their wait', () => {
    const { job, pass, asked } = pairOf((r, peer) =>
      r
        .sent(peer, { tag: 1 })
        .received(peer, { tag: 1 })
        .newThread()
        .sent(peer)
        .received(peer)
        .recv(peer, { site: 'io.c:7' }),
    );
    expect(pass(10)).toEqual(WAITING);
    expect(job.run.advisories[0]?.summary).toBe(
      'Ranks 0 and 1 on n[0-1] have threads that wait for each other, both in MPI_Recv (io.c:7), while other threads go on.',
    );
    expect(new Set(asked.filter(({ ranks }) => ranks.length > 0)).size).toBe(1);
    job.rank(0).movesOn();
    expect(pass(1)).toEqual(['withdrawn thread-waiting 0,1']);
  });

  test.for<[string, (rank: RankScript, peer: number) => unknown]>([
    ['receive first', (r, peer) => r.newThread().recv(peer)],
    ['send first', (r, peer) => r.sent(peer, { tag: 1 }).newThread().ssend(peer)],
    [
      'wait in a collective and for a message',
      (r, peer) => (peer ? r.newThread().barrier() : r.newThread().recv(peer)),
    ],
  ])('opens for threads that %s', ([, script]) => {
    expect(pairOf(script).pass(3)).toEqual(WAITING);
  });

  test('blames the cycle, and not a thread behind it', () => {
    const waitsFor = (peer: number) => (r: RankScript) => r.newThread().recv(peer);
    expect(start(waitsFor(1), waitsFor(2), waitsFor(0), waitsFor(0)).pass(3)).toEqual([
      'open thread-waiting 0,1,2',
    ]);
  });

  test.for<[string, (rank: RankScript, peer: number) => unknown]>([
    ['any rank', (r) => r.newThread().recv(ANY, { tag: 99 })],
    ['rank 0', (r) => r.newThread().recv(0, { tag: 99 })],
    [
      'a rank whose main thread talks to theirs',
      (r, peer) => r.sent(peer).received(peer).newThread().recv(peer, { tag: 99 }),
    ],
    [
      'requests, which they have answered',
      (r, peer) => r.sent(peer).newThread().received(peer).sent(peer, { tag: 1 }).recv(peer),
    ],
  ])('not for threads that listen for %s', ([, script]) => {
    const { pass } = pairOf(script);
    expect(pass(3)).toEqual([]);
  });
});

describe('an advisory', () => {
  test('is in the report, the listing and a recording, and is no finding', () => {
    const { job, pass } = start(strays, probes);
    pass(8);
    const run = readRecording(writeRecording(job.run));
    const { advisories, findings, verdict } = reportOf(run);
    expect(advisories.map((each) => Object.keys(each))).toEqual([
      ['step', 'kind', 'status', 'culprits', 'summary', 'evidence', 'nextStep'],
    ]);
    expect([findings, verdict]).toEqual([[], { tone: 'advisory', sentence: advisories[0]?.summary }]);
    expect(runListing(run)).toMatchObject({ findingKind: null, advisoryKind: 'message-unreceived' });
    expect(markdownReport(run)).toContain('## Advisory 1: message-unreceived');
  });

  test('gives way to a finding on its ranks', () => {
    const { job, pass } = start(strays, probes);
    pass(8);
    job.putFinding(findingOf(1, { culprits: [0], waiting: [1] }));
    expect(pass(1)).toEqual(['withdrawn message-unreceived 0,1']);
  });

  test('stands while a host does not answer, once a rank has died, and over a restart', () => {
    const { job, pass, mute, restart } = start(strays, probes);
    pass(8);
    restart();
    expect(pass(12)).toEqual(UNRECEIVED);
    mute.add('n1');
    expect(pass(20)).toEqual(UNRECEIVED);
    mute.clear();
    job.rank(1).movesOn().withThread({ probes: [] }).is('died');
    expect(pass(20)).toEqual(UNRECEIVED);
  });

  test('makes room for new ones, and cannot name ranks without end', () => {
    const { job, pass } = start(strays, probes);
    pass(8);
    const advisory = { ...job.run.advisories[0], status: 'withdrawn' as const, culprits: [], evidence: [] };
    for (let id = 2; id < 200; id++) job.apply({ type: 'advisory', advisory: { ...advisory, id } });
    expect(job.run.advisories).toHaveLength(limits.advisoriesPerRun);
    expect(job.run.advisories[0]?.status).toBe('open');
    const culprits = Array.from({ length: 5 }, (): [number, number, number] => [0, limits.ranks, 1]);
    expect(() => job.apply({ type: 'advisory', advisory: { ...advisory, culprits } })).toThrow(/at most/);
  });
});
