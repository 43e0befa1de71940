import path from 'node:path';
import { Coordinator, type DiagnosisPort } from '@rankwatch/coordinator';
import { createRunState, limits, stepVerdict, type RunEvent } from '@rankwatch/core';
import { META, ScriptedStep, STALL_MS, stepInfo } from '@rankwatch/core/testing';
import { build } from 'rolldown';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { createCopyHost, type DiagnosisThreadOptions } from './diagnosis-thread.ts';

const SIZE = limits.diagnosis.inlineRanks + 1;
const PATIENT = { timeout: 15_000 };

let program = '';
beforeAll(async () => {
  const input = path.join(import.meta.dirname, 'diagnoser.ts');
  const { output } = await build({ input, platform: 'node', write: false, output: { format: 'cjs' } });
  program = output[0].code;
});

/** A large step on two hosts, whose ranks 0 and 1 receive from each other. Each new copy goes to the next of these threads. */
function start(...threads: Partial<DiagnosisThreadOptions>[]) {
  const hosts = threads.map((options) => createCopyHost({ program, ...options }));
  onTestFinished(() => hosts.forEach((host) => host.close()));
  let opened = 0;
  const diagnosis: DiagnosisPort = {
    schedule: () => expect.unreachable('a large step is not diagnosed on this thread'),
    openCopy: (meta) => hosts[opened++].openCopy(meta),
  };
  const run = createRunState(META, 'ada');
  const coordinator = new Coordinator({ run, takesStacks: false, ...(hosts.length > 0 && { diagnosis }) });
  const job = new ScriptedStep(SIZE, 2);
  job.rank(0).recv(1);
  job.rank(1).recv(0);
  const reporters = job.hosts.map((host) => ({ host, send() {}, stepIds: new Map(), awaitedSeq: undefined }));
  const send = (host: number, events: RunEvent[], answered = 0): void =>
    coordinator.take(reporters[host], {
      type: 'events',
      run: META.id,
      events,
      end: { seq: 0, answered, wantsStored: false },
    });
  /** With the tables of its first rank only. */
  function report(host: number, answered: number): void {
    const [clock, samples] = job.eventsOf(`n${host}`);
    send(host, [clock, { ...samples, details: samples.details.slice(0, 1) }], answered);
  }
  for (const [host, reporter] of reporters.entries()) {
    coordinator.attach(reporter);
    send(host, [{ type: 'step', step: stepInfo(SIZE) }]);
    report(host, 0);
  }
  async function settle(): Promise<void> {
    await expect.poll(() => coordinator.isDiagnosing, PATIENT).toBe(false);
  }
  return {
    run,
    job,
    coordinator,
    report,
    settle,
    findings: () => run.findings.map((finding) => ({ ...finding, openedAt: 0 })),
    tone: () => stepVerdict(run.steps.get('0')!).tone,
    tick: async (elapsedMs = 250): Promise<void> => {
      coordinator.tick(elapsedMs);
      await settle();
    },
  };
}

test('the thread proves what this one would, and only once every host has looked again', async () => {
  const [there, here] = [start({}), start()];
  for (const { run, report, tick, settle } of [there, here]) {
    await tick();
    expect(run.round).toBe(1);
    report(0, 1);
    await tick();
    expect(run.findings).toEqual([]);
    report(1, 1);
    await settle();
  }
  expect(there.findings()).toMatchObject([{ kind: 'deadlock', certainty: 'proven' }]);
  expect(there.findings()).toEqual(here.findings());
});

test('tables that came after a round was asked for prove nothing by its answers', async () => {
  const { run, job, report, tick, settle } = start({});
  await tick();
  job.rank(1).movesOn().recv(0);
  for (const host of [0, 1]) report(host, 1);
  await settle();
  expect([run.findings, run.round]).toEqual([[], 2]);
  for (const host of [0, 1]) report(host, 2);
  await settle();
  expect(run.findings).toMatchObject([{ certainty: 'proven' }]);
});

test('a run that is frozen gets the findings of that moment', async () => {
  const { run, job, coordinator, report, tick, settle } = start({});
  await tick();
  job.clockMs += STALL_MS;
  for (const host of [0, 1]) report(host, 0);
  coordinator.freeze('signal');
  expect(run.findings).toEqual([]);
  await settle();
  expect(run.findings).toContainEqual(expect.objectContaining({ status: 'open', certainty: 'suspected' }));
});

test.each([
  ['exited with status 3', { program: 'process.exit(3)' }],
  ['ran out of its 10 MiB', { heapBytes: 10 * 2 ** 20 }],
  ['failed: no', { program: 'throw new Error("no")' }],
  ['gave no answer in', { program: 'for (;;);', timeoutMs: 50 }],
  [
    'ran out of its 16 MiB',
    { program: 'for (const all = []; ; ) all.push({ all })', heapBytes: 16 * 2 ** 20 },
  ],
])('a step whose thread %s is not shown as healthy, and is diagnosed by the next', async (words, broken) => {
  const { run, report, tick, settle, tone } = start(broken, {});
  expect(tone()).toBe('healthy');
  await tick();
  expect([tone(), run.warnings]).toMatchObject(['unknown', [{ text: expect.stringContaining(words) }]]);
  await tick(1000);
  expect([tone(), run.round]).toEqual(['healthy', 1]);
  for (const host of [0, 1]) report(host, 1);
  await settle();
  expect(tone()).toBe('stuck');
});
