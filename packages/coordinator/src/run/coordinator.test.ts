import {
  createRunState,
  packRanks,
  packAdvisory,
  packFinding,
  reportOf,
  unpackRanks,
  type Death,
  type HubMessage,
  type RunEvent,
  type StepInfo,
} from '@rankwatch/core';
import { findingOf, META, RankScript, STALL_MS, stepInfo } from '@rankwatch/core/testing';
import { describe, expect, test, vi } from 'vitest';
import { Coordinator, type CoordinatorOptions } from './coordinator.ts';
import type { Reporter } from './reporters.ts';

type Script = (rank: RankScript) => RankScript;

const SEGFAULT: Death = { how: 'signalled', code: null, signal: 'SIGSEGV', atUs: 1 };
const KILLED: Death = { how: 'signalled', code: null, signal: 'SIGKILL', atUs: 2 };

const receives =
  (peer: number): Script =>
  (rank) =>
    rank.recv(peer);
const dies =
  (death: Death): Script =>
  (rank) =>
    rank.is('died').with({ death });
const finishes: Script = (rank) => rank.is('finished');

/** A coordinator, and agents that say what a test tells them to. */
function start(options: Partial<CoordinatorOptions> = {}) {
  const coordinator = new Coordinator({ run: createRunState(META, 'ada'), takesStacks: false, ...options });
  const { run } = coordinator;
  const agents = new Map<string, ReturnType<typeof connect>>();
  let clockMs = 0;

  function connect(host: string) {
    const heard: HubMessage[] = [];
    const reporter: Reporter = {
      host,
      send: (message) => heard.push(message),
      stepIds: new Map(),
      awaitedSeq: undefined,
    };
    const send = (
      events: RunEvent[],
      answered = heard.findLast((each) => each.type === 'observe')?.round ?? 0,
    ) =>
      coordinator.take(reporter, {
        type: 'events',
        run: META.id,
        events: [{ type: 'host', host, clockMs, silent: false, machine: null }, ...events],
        end: { seq: 0, answered, wantsStored: false },
      });
    function report(
      id: string,
      key: string,
      scripts: Record<number, Script>,
      outcome: StepInfo['outcome'] = null,
    ) {
      const ranks = Object.entries(scripts).map(([rank, script]) => script(new RankScript(Number(rank), 2)));
      const [summaries, details] = [ranks.map(({ summary }) => summary), ranks.map(({ detail }) => detail)];
      send([
        { type: 'step', step: stepInfo(2, { id, key, outcome }) },
        { type: 'samples', step: id, host, summaries, details, stacks: [] },
      ]);
    }
    const agent = { heard, send, report };
    coordinator.attach(reporter);
    agents.set(host, agent);
    return agent;
  }

  async function pass(ms = 1500) {
    for (const until = clockMs + ms; clockMs < until; await new Promise(setImmediate)) {
      clockMs += 250;
      coordinator.tick(250);
      for (const { send } of agents.values()) send([]);
    }
  }

  return {
    coordinator,
    run,
    connect,
    pass,
    silence: (host: string) => agents.delete(host),
    end: (outcome: 'finished' | 'failed' | 'aborted') =>
      coordinator.end({ outcome, exitCode: 0, endedAt: 0 }),
    outcomes: () => [...run.steps.values()].map(({ outcome }) => outcome),
    findings: () =>
      run.findings.map(
        (each) =>
          `step ${each.step}: ${each.status} ${each.certainty} ${each.kind} ${unpackRanks(each.culprits).join()}`,
      ),
  };
}

describe('steps', () => {
  test('hosts that number their steps differently are joined by name, and each step is diagnosed', async () => {
    const { connect, pass, findings } = start();
    const [n1, n2] = [connect('n1'), connect('n2')];
    n1.report('0', 'a', { 0: (rank) => rank });
    n1.report('1', 'b', { 0: receives(1) });
    n2.report('0', 'b', { 1: receives(0) });
    n2.report('1', 'a', { 1: receives(0) });
    await pass();
    expect(findings()).toEqual(['step 1: open proven deadlock 0,1']);
  });

  test('a step has every program of its launch, whichever starts first and wherever', () => {
    const { connect, run } = start();
    const [n1, n2] = [connect('n1'), connect('n2')];
    n1.send([{ type: 'step', step: stepInfo(4, { command: ['./ocean'] }) }]);
    n1.send([{ type: 'step', step: stepInfo(4, { command: ['./ocean', ':', './ice', '-v'] }) }]);
    n2.send([{ type: 'step', step: stepInfo(4, { command: ['./land'] }) }]);
    expect(run.steps.get('0').command.join(' ')).toBe('./ocean : ./ice -v : ./land');
  });

  test('halves of two steps are never taken for one', async () => {
    const { connect, pass, findings, outcomes } = start();
    connect('n1').report('0', 'a', { 0: receives(1) });
    connect('n2').report('0', 'b', { 1: receives(0) });
    await pass();
    expect([findings(), outcomes()]).toEqual([[], [null, null]]);
  });

  test('a name that is used again is matched in turn, also by a host that lags or reconnects', async () => {
    const { connect, pass, findings, outcomes } = start();
    const n2 = connect('n2');
    connect('n1').report('0', 'a', { 0: finishes }, 'finished');
    n2.report('0', 'a', { 1: receives(0) });
    connect('n1').report('1', 'a', { 0: receives(1) });
    await pass(500);
    expect(findings().filter((each) => each.includes('deadlock'))).toEqual([]);

    n2.report('0', 'a', { 1: finishes }, 'finished');
    n2.report('1', 'a', { 1: receives(0) });
    await pass();
    expect(outcomes()).toEqual(['finished', null]);
    expect(findings().at(-1)).toBe('step 1: open proven deadlock 0,1');
  });

  test("a tool that one host saw in a wrapper script does not split the program's step", async () => {
    const { connect, pass, findings, outcomes } = start();
    const [n1, n2] = [connect('n1'), connect('n2')];
    n1.report('0', 'a', { 0: dies({ how: 'exited', code: 0, signal: null, atUs: 1 }) }, 'failed');
    await pass(5000);
    n1.report('1', 'a', { 0: receives(1) });
    n2.report('0', 'a', { 1: receives(0) });
    await pass();
    expect([outcomes(), findings()]).toEqual([[null], ['step 0: open proven deadlock 0,1']]);
  });

  test.for(['finished', 'failed'] as const)(
    'one that crashed stays failed, though the script has %s after a good one',
    async (outcome) => {
      const { connect, pass, end, run, findings, outcomes } = start({ abortOn: 'any' });
      const n1 = connect('n1');
      n1.report('0', 'a', { 0: dies(KILLED), 1: dies(SEGFAULT) }, 'failed');
      await pass();
      expect(findings()).toEqual(['step 0: open proven rank-died 1']);

      n1.report('1', 'b', { 0: finishes, 1: finishes });
      end(outcome);
      expect(outcomes()).toEqual(['failed', 'finished']);
      expect(reportOf(run)).toMatchObject({
        endedBy: null,
        verdict: { tone: 'failed', sentence: expect.stringMatching(/^Step 0: Rank 1/) },
      });
    },
  );

  test('one whose ranks were not watched keeps the run from reading as healthy', async () => {
    const { connect, pass, end, run } = start();
    const n1 = connect('n1');
    const unwatched: Script = (rank) => rank.is('unwatched');
    n1.report('0', 'a', { 0: unwatched, 1: unwatched }, 'failed');
    n1.report('1', 'b', { 0: finishes, 1: finishes }, 'finished');
    await pass();
    end('finished');
    expect(reportOf(run)).toMatchObject({
      verdict: { tone: 'unwatched' },
      steps: [{ watchedRanks: 0 }, { watchedRanks: 2 }],
    });
  });

  test('focus and stacks are asked for in each host’s own numbers', () => {
    const { coordinator, run, connect } = start();
    const n1 = connect('n1');
    n1.report('7', 'a', { 0: receives(1) });
    coordinator.reporters.focus({}, [{ step: '0', ranks: [[0, 1, 1]] }]);
    coordinator.stacks.request(run.steps.get('0')!, [0]);
    expect(n1.heard).toMatchObject([{ focus: [{ step: '7' }] }, { type: 'stacks', step: '7' }]);
  });

  test('only a rank’s own host is told that it is on screen, and that it no longer is', () => {
    const { coordinator, connect } = start();
    const [n1, n2, viewer] = [connect('n1'), connect('n2'), {}];
    n1.report('0', 'a', { 0: (rank) => rank });
    n2.report('0', 'a', { 1: (rank) => rank });
    const listed = { step: '0', ranks: packRanks([1]), isListed: true };
    coordinator.reporters.focus(viewer, [listed]);
    expect(coordinator.reporters.focused.size).toBe(0);
    coordinator.reporters.focus(viewer, []);
    expect(n1.heard).toEqual([]);
    expect(n2.heard).toMatchObject([{ focus: [listed] }, { focus: [] }]);
  });
});

test.each([
  { next: 'fails', script: dies({ how: 'exited', code: 1, signal: null, atUs: 1 }), status: 'open' },
  { next: 'goes on', script: (rank: RankScript) => rank.movesOn(STALL_MS + 1000), status: 'withdrawn' },
])('when the only waiting rank gives up and $next, the finding is $status', async ({ script, status }) => {
  const { connect, pass, findings } = start();
  const n1 = connect('n1');
  const report = (first: Script) => n1.report('0', 'a', { 0: first, 1: (rank) => rank.is('stopped') });
  report(receives(1));
  await pass(STALL_MS + 1000);
  report((rank) => rank.movesOn(STALL_MS + 1000));
  await pass(1000);
  report(script);
  await pass(2000);
  expect(findings()).toEqual([`step 0: ${status} suspected rank-stopped 1`]);
});

describe('cancellation', () => {
  test('ranks that the scheduler kills are not blamed, though they die before the signal comes', async () => {
    const { connect, pass, run, findings } = start({ isCancelled: () => Promise.resolve(true) });
    const [n1, n2] = [connect('n1'), connect('n2')];
    n1.report('0', 'a', { 0: receives(1) });
    n2.report('0', 'a', { 1: receives(0) });
    await pass(STALL_MS);
    n2.report('0', 'a', { 1: dies(KILLED) }, 'failed');
    await pass();
    expect([run.endedBy, findings()]).toEqual(['signal', ['step 0: open proven deadlock 0,1']]);
  });

  test('a stuck step that is killed keeps its finding, and gains none', async () => {
    const { connect, pass, end, findings, outcomes } = start();
    const n1 = connect('n1');
    n1.report('0', 'a', { 0: receives(1), 1: receives(0) });
    await pass();
    n1.report('0', 'a', { 0: dies(KILLED), 1: dies(KILLED) }, 'failed');
    await pass();
    end('failed');
    expect([outcomes(), findings()]).toEqual([['aborted'], ['step 0: open proven deadlock 0,1']]);
  });
});

describe('an agent', () => {
  test.for<RunEvent>([
    { type: 'finding', finding: packFinding(findingOf(1)) },
    { type: 'ending', by: 'stop' },
    { type: 'ended', end: { outcome: 'finished', exitCode: 0, endedAt: 0 } },
  ])('cannot state the event $type', (event) => {
    expect(() => start().connect('n1').send([event])).toThrow(expect.objectContaining({ code: 'forbidden' }));
  });

  test('speaks for its own host, whatever name it gives', () => {
    const { connect, run } = start();
    connect('n1').report('0', 'a', { 0: receives(1) });
    const n2 = connect('n2');
    n2.send([{ type: 'host', host: 'n1', clockMs: 9, silent: true, machine: null }]);
    expect(run.hostsByName.get('n1')).toMatchObject({ clockMs: 0, silent: false });
    expect(() => n2.report('0', 'a', { 0: finishes })).toThrow('rank 0 does not run on n2');
  });

  test('confirms nothing by answering a round that was never asked for', () => {
    const { coordinator, connect, findings } = start();
    const n1 = connect('n1');
    n1.report('0', 'a', { 0: receives(1), 1: receives(0) });
    coordinator.tick(250);
    n1.send([], 7);
    coordinator.tick(250);
    expect(findings()).toEqual([]);
  });
});

describe('--abort-on', () => {
  test('any never ends a job for an advisory', async () => {
    const { coordinator, connect, pass, run } = start({ abortOn: 'any' });
    connect('n1').report('0', 'a', { 0: (rank) => rank, 1: (rank) => rank });
    coordinator.apply({
      type: 'advisory',
      advisory: packAdvisory({ ...findingOf(1), kind: 'thread-waiting' }),
    });
    await pass(2 * STALL_MS);
    expect([run.advisories[0]?.status, run.endedBy]).toEqual(['open', null]);
  });

  test('waits for the stacks, for ten seconds at most, and then freezes the run once', async () => {
    const onAbort = vi.fn<() => void>();
    const { connect, pass, run } = start({ abortOn: 'proven', takesStacks: true, onAbort });
    const n1 = connect('n1');
    n1.report('0', 'a', { 0: receives(1), 1: receives(0) });
    await pass(9000);
    expect([n1.heard.some(({ type }) => type === 'stacks'), run.endedBy]).toEqual([true, null]);
    await pass(3000);
    expect([onAbort.mock.calls.length, run.endedBy]).toEqual([1, 'abort-on']);
    expect(n1.heard.map(({ type }) => type)).toContain('freeze');
  });

  test.for([
    { abortOn: 'any', endedBy: 'abort-on' },
    { abortOn: 'proven', endedBy: null },
  ] as const)('$abortOn gives a silent host the stall limit to come back', async ({ abortOn, endedBy }) => {
    const { connect, pass, silence, run, findings } = start({ abortOn });
    connect('n1').report('0', 'a', { 0: (rank) => rank });
    connect('n2').report('0', 'a', { 1: (rank) => rank });
    silence('n2');
    await pass(STALL_MS);
    expect([findings(), run.endedBy]).toEqual([['step 0: open suspected host-silent 1'], null]);
    await pass(5000);
    expect(run.endedBy).toBe(endedBy);
  });
});
