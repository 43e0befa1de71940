import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RankColumns } from '../state/rank-columns.ts';
import { Damage } from '../testing/damage.ts';
import { RankScript } from '../testing/rank-script.ts';
import { limits } from './limits.ts';
import { unpackRanks } from './rank-runs.ts';
import { decodeSummaries, encodeSummaries } from './summary-encoding.ts';
import { foldSummaries, isGroup, writeColumn, type Column, type Summaries } from './summary-groups.ts';
import { rankSummarySchema, type RankSummary } from './summary.ts';

const textOf = (summaries: RankSummary[]): string =>
  JSON.stringify(encodeSummaries(foldSummaries(summaries)));
const read = (text: string): Summaries => decodeSummaries(JSON.parse(text) as unknown[]) as Summaries;
const byRank = (summaries: RankSummary[]): RankSummary[] => summaries.toSorted((a, b) => a.rank - b.rank);

function unfoldSummaries(summaries: Summaries): RankSummary[] {
  return summaries.flatMap((item) => {
    if (!isGroup(item)) return item;
    const ranks = unpackRanks(item.ranks);
    const valuesOf = (column: Column): Float64Array => {
      const values = new Float64Array(ranks.length);
      writeColumn(values, [[0, ranks.length, 1]], column);
      return values;
    };
    const [pid, setup, ops, completed, sinceMs, peer, tag, bytes] = (
      ['pid', 'setup', 'ops', 'completed', 'sinceMs', 'peer', 'tag', 'bytes'] as const
    ).map((field) => (item[field] === null ? [] : valuesOf(item[field])));
    return ranks.map((rank, index) => ({
      rank,
      pid: pid?.[index] ?? 0,
      state: item.state,
      ops: ops?.[index] ?? 0,
      completed: completed?.[index] ?? 0,
      sinceMs: sinceMs?.[index] ?? 0,
      call: item.call,
      peer: peer?.[index] ?? null,
      tag: tag?.[index] ?? null,
      bytes: bytes?.[index] ?? null,
      site: item.site,
      setup: setup?.[index] ?? 0,
    }));
  });
}

const ring = (count: number, changes: (rank: number) => Partial<RankSummary> = () => ({})): RankSummary[] =>
  Array.from({ length: count }, (_, index) => {
    const rank = 4096 + index;
    const { summary } = new RankScript(rank, 8192).recv(rank + 1, { tag: 7, bytes: 8, site: 'halo.c:230' });
    return { ...summary, ...changes(rank) };
  });

test('folded summaries arrive in the columns as they were', () => {
  const count = fc.oneof(
    { arbitrary: fc.nat(3), weight: 20 },
    { arbitrary: fc.constantFrom(0.5, 2 ** 51, 2 ** 60), weight: 1 },
  );
  const summary = fc.record<RankSummary>({
    rank: fc.nat(63),
    pid: fc.constantFrom(0, 1, 2 ** 32 - 1),
    state: fc.constantFrom('waiting', 'died'),
    ops: count,
    completed: count,
    sinceMs: count,
    call: fc.constantFrom(null, 'null'),
    peer: fc.constantFrom(null, -1, 0, limits.ranks - 1),
    tag: fc.constantFrom(-1, 0, 2 ** 31 - 1),
    bytes: fc.option(count),
    site: fc.constantFrom(null, ''),
    setup: fc.nat(1),
  });
  const batch = fc.uniqueArray(summary, { selector: ({ rank }) => rank, maxLength: 64, size: 'max' });
  fc.assert(
    fc.property(fc.array(batch, { maxLength: 3 }), (batches) => {
      const ranks = new RankColumns(64);
      for (const summaries of batches) {
        const folded = read(textOf(summaries));
        for (const item of folded)
          if (isGroup(item)) ranks.setGroup(item, 0);
          else ranks.set(item, 0);
        expect(byRank(unfoldSummaries(folded))).toEqual(byRank(summaries));
        expect(summaries.map(({ rank }) => ranks.get(rank))).toEqual(summaries);
      }
      const held = ranks.reported.map((rank) => ranks.get(rank));
      expect(ranks.count('died')).toBe(held.filter(({ state }) => state === 'died').length);
      expect(ranks.names.count).toBe(
        new Set(held.flatMap(({ call, site }) => [call ?? [], site ?? []].flat())).size,
      );
    }),
    { seed: 1 },
  );
});

test('128 like ranks take a few hundred bytes, and under 2 KB where their pids and counters differ', () => {
  expect(textOf(ring(128)).length).toBeLessThan(250);
  const uneven = ring(128, (rank) => ({
    pid: 3_100_000 + 3 * rank + (rank % 3),
    ops: 48_000_001 + 2 * ((rank * 37) % 101),
    completed: 24_000_000 + ((rank * 37) % 101),
    sinceMs: 7_200_000 + 250 * (rank % 2),
  }));
  expect(textOf(uneven).length).toBeLessThan(2048);
});

test('running ranks keep the sum of their completed calls', () => {
  const running = ring(100, (rank) => ({ state: 'running', completed: rank ** 2 }));
  const sum = (summaries: RankSummary[]) => summaries.reduce((total, { completed }) => total + completed, 0);
  expect(sum(unfoldSummaries(read(textOf(running))))).toBe(sum(running));
  expect(textOf(running).length).toBeLessThan(250);
});

test('a group that is taken holds only summaries that their schema takes', () => {
  const [group] = foldSummaries(ring(8, (rank) => ({ ops: rank % 3, pid: 5000 - rank })));
  const verdicts = Array.from({ length: 2000 }, (_, seed) => {
    const decoded = decodeSummaries([new Damage(seed).value(group)]);
    if (typeof decoded === 'number') return false;
    // The reducer holds ranks to their step's size.
    for (const summary of unfoldSummaries(decoded).slice(-8))
      expect(rankSummarySchema.safeParse({ ...summary, rank: 0 }).error).toBeUndefined();
    return true;
  });
  expect(new Set(verdicts).size).toBe(2);
});

test.each([
  ['too many ranks', { ranks: [[0, limits.ranksPerGroup + 1, 1]] }],
  ['no rank', { ranks: [] }],
  ['a column that falls below zero', { ops: [5, -1] }],
  ['a column that is too long', { ops: Array(9).fill(1) }],
])('a group with %s is refused', (_, change) => {
  const [group] = foldSummaries(ring(8));
  expect(decodeSummaries([group, { ...group, ...change }])).toBe(1);
});
