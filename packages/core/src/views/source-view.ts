/** The source around each place at which a group of ranks stands. */
import { groupBy } from '../collections/memo.ts';
import { formatRanks } from '../formats/ranks.ts';
import type { RankDetail } from '../model/detail.ts';
import type { Frame, Stack } from '../model/outside.ts';
import { packRanks, someRank, type RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { sourceKey, type SourceExcerpt } from '../model/source.ts';
import { isInsideMpi } from '../model/summary.ts';
import { placeOf } from '../stacks/place.ts';
import type { CodeRule } from '../model/run.ts';
import { culpritsOf, currentDetail, currentStack, stateOf, type StepState } from '../state/step-state.ts';
import { groupAlikeRanks, shownStatesOf } from './alike-ranks.ts';

const MAX_PLACES = 6;
const MAX_THREADS = 4;

export interface SourcePlace {
  /** As ranges: `0-36,38-511`. */
  ranks: string;
  count: number;
  firstRank: number;
  isCulprit: boolean;
  /** The function, and `halo.c:17`. */
  name: string | null;
  source: string | null;
  /** Null where the frame has no source line, and where its lines have not come or were not kept. */
  excerpt: Omit<SourceExcerpt, 'step'> | null;
}

export interface SourceView {
  /** Those of culprits first, and then the smaller groups. */
  places: SourcePlace[];
  omittedPlaces: number;
}

/** The frames that stand for a rank: those of the threads that are blocked or in MPI, and of the main thread. */
export function ownFramesOf(
  stack: Pick<Stack, 'threads'>,
  rule: CodeRule | undefined,
  detail: RankDetail | undefined,
): Frame[] {
  const { threads = [], blocked } = detail ?? {};
  const inMpi = threads.filter(({ state }) => state !== 'outside').map(({ tid }) => tid);
  const tids = new Set([stack.threads[0]?.tid, ...(blocked ? [blocked.tid] : []), ...inMpi]);
  return [...tids].slice(0, MAX_THREADS).flatMap((tid) => placeOf(stack, rule, tid)?.frame ?? []);
}

export function sourceView(step: StepState): SourceView {
  const culprits = culpritsOf(step);
  const groups = groupBy(locateRanks(step), ({ frame }) => `${frame.line} ${frame.sourcePath ?? frame.name}`);
  const places = [...groups.values()].flatMap((alike): SourcePlace[] => {
    const runs = alike.flatMap((each) => each.runs);
    const ranks = new RankSet(runs);
    const { name = null, source = null, sourcePath: path = '', line = 0 } = alike[0]?.frame ?? {};
    const excerpt = step.run.sources.get(sourceKey({ step: step.id, path, line })) ?? null;
    const isCulprit = someRank(runs, (rank) => culprits.has(rank));
    return [
      {
        ranks: formatRanks(ranks, 4),
        count: ranks.size,
        firstRank: ranks.from(0) ?? 0,
        isCulprit,
        name,
        source,
        excerpt,
      },
    ];
  });
  places.sort(
    (a, b) => Number(b.isCulprit) - Number(a.isCulprit) || a.count - b.count || a.firstRank - b.firstRank,
  );
  return { places: places.slice(0, MAX_PLACES), omittedPlaces: Math.max(0, places.length - MAX_PLACES) };
}

/** Few ranks of a large step have a stack. Another is known to be at the same line only if its MPI call was made there. */
function locateRanks(step: StepState): { runs: RankRuns; frame: Frame }[] {
  const { ranks, run } = step;
  const located = [...step.stacks.keys()].flatMap((rank) => {
    const stack = currentStack(step, rank);
    const frames = stack ? ownFramesOf(stack, run.meta.codeRule, currentDetail(step, rank)) : [];
    return frames.map((frame) => ({ rank, frame }));
  });
  const callOf = (rank: number): string | undefined =>
    isInsideMpi(stateOf(step, rank)) ? `${ranks.call(rank)} ${ranks.site(rank)}` : undefined;
  const direct = located.filter(
    ({ rank, frame }) => frame.source !== null && frame.source === ranks.site(rank),
  );
  const byCall = new Map(direct.map(({ rank, frame }) => [callOf(rank), frame]));
  byCall.delete(undefined);
  const hasStack = new RankSet(packRanks([...step.stacks.keys()].filter((rank) => currentStack(step, rank))));
  const others =
    byCall.size > 0
      ? groupAlikeRanks(step, shownStatesOf(step), (rank) => (hasStack.has(rank) ? 'own' : ''))
      : [];
  const alike = others.flatMap(({ runs, firstRank, call }) => {
    const frame = call === null || hasStack.has(firstRank) ? undefined : byCall.get(callOf(firstRank));
    return frame ? [{ runs, frame }] : [];
  });
  return [...located.map(({ rank, frame }) => ({ runs: packRanks([rank]), frame })), ...alike];
}
