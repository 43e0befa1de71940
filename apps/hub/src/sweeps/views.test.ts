import type { ImportedFile } from '@rankwatch/core/sweeps';
import { expect, test } from 'vitest';
import { startHub } from '../testing/served-hub.ts';
import { sweepView, trendView } from './views.ts';

const name = 'nightly';
const TABLES = 41;
const PIECE = 10_000;
const SLOW = { cell: 'table=t40 tool=OSU', table: 't40', sizeBytes: 8 };

/** The last table, which would be on the second page, doubles at 8 B from day 10. */
function fileOf(day: number): ImportedFile {
  const tables = Array.from({ length: TABLES }, (_, index) => {
    const table = `t${index}`;
    const rows = [4, 8].map((sizeBytes) => {
      const isSlow = table === SLOW.table && sizeBytes === SLOW.sizeBytes && day >= 10;
      const value = (isSlow ? 200 : 100) + (day % 3) / 10;
      return { sizeBytes, value, values: [value] };
    });
    return { tool: 'OSU', series: { table, unit: 'us' as const, rows }, failure: null };
  });
  const digests = { textDigest: `text ${day}`, bytesDigest: `bytes ${day}` };
  return { file: `day-${day}`, at: Date.UTC(2025, 0, 1 + day), ...digests, isSavedAgain: false, tables };
}

test('the matrix and the trend show the judgement, with a slower cell on the first page', async () => {
  const served = await startHub();
  const [{ hub }, { sweeps }] = [served, served.client()];
  const text = JSON.stringify(Array.from({ length: 14 }, (_, day) => fileOf(day)));
  for (let offset = 0; offset < text.length; offset += PIECE)
    await sweeps.uploadFiles.mutate({ upload: 'u', offset, text: text.slice(offset, offset + PIECE) });
  await sweeps.importFiles.mutate({ name, upload: 'u' });
  const slowerIn = async (run?: string) =>
    (await sweepView(hub.sweeps, { name, run, page: 0 })).cells.flatMap(({ slower }) => slower);
  const trendAt = (sizeBytes: number) => trendView(hub.sweeps, { name, ...SLOW, sizeBytes });

  const { runs, pages, cells } = await sweepView(hub.sweeps, { name, page: 0 });
  const [firstSlow, lastGood] = [runs[3]?.id, runs[4]?.id];
  expect([pages, cells[0]?.name]).toEqual([2, SLOW.cell]);
  expect(await slowerIn(firstSlow)).toEqual([{ table: 't40', sizeBytes: 8 }]);
  expect(await slowerIn(lastGood)).toEqual([]);
  expect(await trendAt(8)).toMatchObject({ regression: { since: { run: firstSlow } }, accepted: null });
  expect(await trendAt(4)).toMatchObject({ regression: null });

  await sweeps.accept.mutate({ name });
  expect(await slowerIn()).toEqual([]);
  expect(await trendAt(8)).toMatchObject({ regression: null, accepted: { from: firstSlow } });
  expect(await trendAt(4)).toMatchObject({ regression: null, accepted: null });
});
