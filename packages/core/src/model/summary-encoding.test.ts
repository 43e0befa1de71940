import { expect, test } from 'vitest';
import { rankSummarySchema, type RankSummary } from './summary.ts';
import { Damage } from '../testing/damage.ts';
import { RankScript } from '../testing/rank-script.ts';
import { rowOf, summaryOf } from './summary-encoding.ts';

test("a row is taken exactly when the summary's schema takes it", () => {
  const { summary } = new RankScript(1, 4).recv(2, { site: 'app.c:9' });
  const verdicts = Array.from({ length: 3000 }, (_, seed) => {
    const damaged = new Damage(seed).value(summary) as RankSummary;
    const { success } = rankSummarySchema.safeParse(damaged);
    if (success) expect(summaryOf(rowOf(damaged))).toEqual(damaged);
    else expect(summaryOf(rowOf(damaged)), JSON.stringify(damaged)).toBeUndefined();
    return success;
  });
  expect(new Set(verdicts).size).toBe(2);
});

test('a state that a later release adds is unknown, and more values are passed over', () => {
  const row = rowOf(new RankScript(1, 4).summary).with(2, 99);
  expect(summaryOf([...row, 'more'])).toMatchObject({ rank: 1, state: 'unknown' });
});
