import { gunzipSync } from 'node:zlib';
import { readRecording, unpackFinding, type Report } from '@rankwatch/core';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { cellsOfRank, culprits, download, openStuckRun, openView, outcome, verdict } from './run-page.ts';

const SOME_HOST = /\w/;
/** The eager limit differs between libraries. */
const SOME_SIZE = /^\d+ KiB$/;
const SECONDS = /^[\d.]+ s$/;

test('a real deadlock is explained, and stopped from the page', async ({ page, hub, watchCase }) => {
  await page.goto(hub.link);
  const watch = watchCase('send_send_eager.c', 4);

  await test.step('the list and the tab say that a run is stuck', async () => {
    await expect(page).toHaveTitle(/^1 stuck/);
    await openStuckRun(page);
    await expect(page).toHaveTitle(/^Stuck/);
  });

  await test.step('the verdict names the culprits, in the words of the terminal', async () => {
    await expect(culprits(page)).toHaveText(['1', '2']);
    await expect(verdict(page).getByRole('list', { name: 'Waiting ranks' }).getByRole('link')).toHaveText([
      '0',
      '3',
    ]);
    await expect(verdict(page)).toContainText('Deadlock');
    await expect(verdict(page)).toContainText('Layer: application');
    const sentence = await verdict(page).getByRole('heading', { level: 2 }).innerText();
    expect(sentence).toContain('MPI_Send');
    await expect.poll(() => watch.stderr.replace(/\s+/g, ' ')).toContain(sentence);
  });

  await test.step('the graph has the cycle, and the others folded behind it', async () => {
    await expect(page.getByRole('list', { name: 'Waits' }).getByRole('listitem')).toHaveText([
      /Rank 1 on Rank 2, in the cycle: MPI_Send tag 5 · \d+ KiB/,
      /Rank 2 on Rank 1, in the cycle: MPI_Send/,
      /Ranks 0, 3 on Rank 1: MPI_Barrier/,
      /Ranks 0, 3 on Rank 2: MPI_Barrier/,
    ]);
  });

  await test.step('the table gives the call of every rank', async () => {
    await openView(page, 'Calls');
    const send = (peer: string) => ['MPI_Send', peer, '5', SOME_SIZE, 'send_send_eager.c:17'];
    const barrier = ['MPI_Barrier', '–', '–', '–', 'send_send_eager.c:25'];
    for (const [rank, call] of [barrier, send('2'), send('1'), barrier].entries()) {
      await expect(cellsOfRank(page, rank)).toHaveText([SOME_HOST, 'Waiting', ...call, SECONDS]);
    }
    const waited = cellsOfRank(page, 1).last();
    await expect(waited).not.toHaveText(await waited.innerText());
  });

  await test.step("a culprit opens its details, which the page's address keeps", async () => {
    await culprits(page).first().click();
    await expect(page).toHaveURL(/rank=1/);
    await page.reload();
    const drawer = page.getByRole('complementary', { name: 'Rank 1 details' });
    const section = (name: string) => drawer.getByRole('region', { name });
    await expect(section('Threads that call MPI')).toContainText(
      /MPI_Send.*to rank 2.*tag 5.*MPI_COMM_WORLD/,
    );
    await expect(section('Recent operations')).toContainText('MPI_Recv');
    await expect(section('Communicators').getByRole('row', { name: 'MPI_COMM_WORLD' })).toContainText('0-3');
    await expect(section('Completion queues')).toContainText('not observable');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    await expect(drawer).toBeHidden();
  });

  await test.step('the map works from the keyboard, starting at a culprit', async () => {
    const map = page.getByRole('application', { name: 'Rank map' });
    await map.press('ArrowRight');
    await expect(map).toHaveAccessibleDescription(/^Rank 2 on \S+: waiting, culprit$/);
    await map.press('Enter');
    await expect(page.getByRole('complementary', { name: 'Rank 2 details' })).toBeVisible();
  });

  await test.step('Escape closes only the question, and confirming ends the run', async () => {
    const question = page.getByRole('dialog', { name: 'Stop this run?' });
    await page.getByRole('button', { name: 'Stop run' }).click();
    await question.press('Escape');
    await expect(question).toBeHidden();
    await expect(page).toHaveURL(/rank=2/);
    await expect(outcome(page)).toHaveText('Running');

    await page.getByRole('button', { name: 'Stop run' }).click();
    await question.getByRole('button', { name: 'Stop run' }).click();
    await expect(outcome(page)).toContainText('Aborted');
    await watch.exited;
    await expect(culprits(page)).toHaveText(['1', '2']);
    await expect(page.getByRole('button', { name: 'Stop run' })).toBeHidden();
  });

  await test.step('the report and the recording hold the finding', async () => {
    const report = JSON.parse((await download(page, 'Report')).content.toString()) as Report;
    expect(report).toMatchObject({ outcome: 'aborted', findings: [{ kind: 'deadlock', culprits: [1, 2] }] });
    const recording = await download(page, 'Recording');
    expect(recording.name).toBe(`${report.run}.rankwatch`);
    expect(readRecording(gunzipSync(recording.content).toString()).findings.map(unpackFinding)).toEqual(
      report.findings,
    );
    const { traceEvents } = JSON.parse((await download(page, 'Trace')).content.toString()) as {
      traceEvents: { name: string }[];
    };
    expect(traceEvents.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['deadlock', 'MPI_Send', 'MPI_Barrier']),
    );
  });
});
