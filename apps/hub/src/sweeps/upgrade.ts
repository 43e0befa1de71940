import {
  hardwareOf,
  stampOf,
  type Carried,
  type CellHistories,
  type Judgement,
} from '@rankwatch/core/sweeps';
import type { Reading } from './judge.ts';

/** The regressions that stood under an earlier release, and that today's rules do not find. They stand all the same. */
export async function carryEarlier(
  { store, sweep }: Reading,
  histories: CellHistories,
  { standing }: Judgement,
): Promise<Carried[]> {
  const carried: Carried[] = [];
  for (const { cell, table, unit, sizeBytes, before, after, since, changes } of sweep.earlierRegressions ??
    []) {
    const history = histories.find({ cell, test: null, at: Infinity });
    const appearance = history?.at(-1);
    if (!history || !appearance) continue;
    if (standing.some((each) => each.table === table && histories.find(each) === history)) continue;
    const last = (await store.entries(history)).findLast(({ series }) =>
      series.some((each) => each.table === table),
    );
    if (!last) continue;
    const { name, test, cellValues: values } = appearance.variant;
    const course = { since: { ...since, changes }, worsened: null, from: since, last: stampOf(last) };
    const sizes = [{ sizeBytes, before, after, ...course, settledAt: last.at, goodRuns: 0 }];
    carried.push({
      cell: name,
      test,
      at: appearance.at,
      hardware: hardwareOf(last),
      table,
      unit,
      values,
      sizes,
    });
  }
  return carried;
}
