/** Merges ranks' stacks, so that a thousand that agree are one line each. */
import { groupBy } from '../collections/memo.ts';
import { formatRanks, nameRanks, sortRanks } from '../formats/ranks.ts';
import type { Stack } from '../model/outside.ts';
import { frameLabel, pathOf, programThreads } from './frames.ts';
import { describeMissingFrames } from './missing-frames.ts';

/** A frame of the tree. Rows come parent first, so that the depth says what calls what. */
export interface StackRow {
  depth: number;
  label: string;
  /** As ranges: `0-36,38-511`. */
  ranks: string;
  rankCount: number;
  firstRank: number;
  /** It has other ranks than its parent, or siblings. */
  branches: boolean;
}

export interface MergedStacks {
  /** Among siblings the fewest ranks come first, since the odd ones out are the interesting ones. */
  rows: StackRow[];
  /** Of ranks whose stacks could not be taken. */
  problems: { ranks: string; text: string }[];
  /** Sentences on the frames that some stacks lack. */
  notes: string[];
  rankCount: number;
}

type Taken = Pick<Stack, 'rank' | 'threads' | 'problem' | 'missing'>;

interface Path {
  rank: number;
  labels: string[];
}

export function mergeStacks(stacks: readonly Taken[], isWhole = false): MergedStacks {
  const paths = stacks.flatMap((stack) =>
    (isWhole ? stack.threads : programThreads(stack)).map(({ frames }) => ({
      rank: stack.rank,
      labels: pathOf(frames, isWhole).map(frameLabel),
    })),
  );
  const problems = [...groupBy(stacks, ({ problem }) => problem)].flatMap(([text, alike]) =>
    text === null ? [] : { ranks: nameRanks(alike.map(({ rank }) => rank)), text },
  );
  const notes = describeMissingFrames(stacks).map(({ text }) => text);
  return {
    rows: rowsOf(paths, 0, 0),
    problems,
    notes,
    rankCount: new Set(paths.map(({ rank }) => rank)).size,
  };
}

function rowsOf(paths: Path[], depth: number, parentCount: number): StackRow[] {
  const children = [...groupBy(paths, ({ labels }) => labels[depth])]
    .flatMap(([label, below]) =>
      label === undefined ? [] : { label, below, ranks: sortRanks(below.map(({ rank }) => rank)) },
    )
    .toSorted((a, b) => a.ranks.length - b.ranks.length || (a.ranks[0] ?? 0) - (b.ranks[0] ?? 0));
  return children.flatMap(({ label, below, ranks }) => [
    {
      depth,
      label,
      ranks: formatRanks(ranks),
      rankCount: ranks.length,
      firstRank: ranks[0] ?? 0,
      branches: children.length > 1 || ranks.length !== parentCount,
    },
    ...rowsOf(below, depth + 1, ranks.length),
  ]);
}

export function stackLines({ rows, problems, notes }: MergedStacks): string[] {
  return [
    ...rows.map(
      ({ depth, label, ranks, branches }) => `${'  '.repeat(depth)}${label}${branches ? `  [${ranks}]` : ''}`,
    ),
    ...problems.map(({ ranks, text }) => `no stack of ${ranks}: ${text}`),
    ...notes,
  ];
}
