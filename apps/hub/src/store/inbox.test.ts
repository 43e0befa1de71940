import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { RunEvent, RunState } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { logTo } from '../testing/log.ts';
import { ENDED, finding, metaOf, RUN, runOf, temporaryFolder, warning, STEP } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';
import { inboxFile, inboxFolder } from './data-folder.ts';
import { drainInbox } from './inbox.ts';
import { packRecording } from './recording-file.ts';

const inboxOf = (folder: string) => readdirSync(inboxFolder(folder));
const recordingOf = (...events: RunEvent[]) =>
  packRecording(runOf(metaOf(RUN), ...events, { type: 'checkpoint', seq: events.length }));

function leave(folder: string, content: Buffer, file = inboxFile(folder, RUN)): string {
  mkdirSync(inboxFolder(folder), { recursive: true });
  writeFileSync(file, content);
  return folder;
}

/** A hub hears some events of a run and stops. `watch` then leaves a recording, and the hub starts again. */
async function restartWith(heard: RunEvent[], recorded: RunEvent[]): Promise<ServedHub> {
  const first = await startHub();
  const agent = (await first.agent(first.token('user', 'bob'))).hello();
  await agent.open();
  await agent.report(heard);
  await first.stop();
  return startHub(leave(first.folder, recordingOf(...recorded)));
}

test('a running hub moves a recording into its store', async () => {
  const served = await startHub();
  const { runs } = served.client();
  leave(served.folder, recordingOf(STEP, ENDED));

  await expect.poll(() => runs.list.query(), PATIENCE).toMatchObject([{ id: RUN, status: 'finished' }]);
  expect(inboxOf(served.folder)).toEqual([]);
});

test('a recording completes a run that the hub lost, which keeps its owner', async () => {
  const served = await restartWith([STEP], [STEP, ENDED]);

  expect(await served.client().runs.list.query()).toMatchObject([{ status: 'finished', owner: 'bob' }]);
});

test('a finding that opened while the hub was down is kept, though the job was killed before its end', async () => {
  const served = await restartWith([STEP], [STEP, finding()]);

  expect(await served.client().runs.list.query()).toMatchObject([
    { status: 'lost', findingKind: 'deadlock' },
  ]);
});

test.for([
  { what: 'has ended', heard: [STEP, warning('later'), ENDED] },
  { what: 'has gone further', heard: [STEP, warning('later')] },
])('an early recording does not replace a run that $what', async ({ heard }) => {
  const served = await restartWith(heard, [STEP]);

  expect((await served.hub.runs.find(RUN))?.warnings).toMatchObject([{ text: 'later' }]);
  expect(inboxOf(served.folder)).toEqual([]);
});

test('a recording does not take a run from the agent that still reports on it', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  await agent.open();
  leave(served.folder, recordingOf(STEP, finding()));
  await expect.poll(() => inboxOf(served.folder), PATIENCE).toEqual([]);
  await agent.report([STEP, finding(), warning('later')]);

  expect(served.hub.runs.live(RUN)?.run.warnings).toMatchObject([{ text: 'later' }]);
});

test('a recording that cannot be read is set aside, and the others are still taken', async () => {
  const folder = leave(temporaryFolder(), recordingOf(STEP, ENDED));
  leave(folder, recordingOf(STEP).subarray(0, 40), inboxFile(folder, 'cutoff'));
  const served = await startHub(folder);

  expect(served.log).toEqual([expect.stringMatching(/it is cut off before its header.*cutoff\.rankwatch/)]);
  expect(inboxOf(folder)).toEqual(['cutoff.rankwatch.unreadable']);
  expect(await served.client().runs.list.query()).toMatchObject([{ id: RUN }]);
});

test('a recording that the store could not take is offered again', async () => {
  const folder = leave(temporaryFolder(), recordingOf(STEP, ENDED));
  const log: string[] = [];
  const taken: RunState[] = [];
  const refuse = (): never => {
    throw new Error('disk full');
  };
  await drainInbox(folder, refuse, logTo(log));
  await drainInbox(folder, async (run) => taken.push(run), logTo(log));

  expect(log).toEqual([expect.stringContaining('disk full')]);
  expect(taken).toMatchObject([{ meta: { id: RUN } }]);
  expect(inboxOf(folder)).toEqual([]);
});

test('a recording that is still being written is left alone', async () => {
  const folder = temporaryFolder();
  const draft = `${inboxFile(folder, RUN)}.123.tmp`;
  const served = await startHub(leave(folder, recordingOf(STEP), draft));

  expect(inboxOf(folder)).toEqual([path.basename(draft)]);
  expect(await served.client().runs.list.query()).toEqual([]);
});
