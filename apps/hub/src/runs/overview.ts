/** The run list as a page needs it. However many jobs are stuck, it says once what they share, and lists a page of the rest. */
import {
  findSharedStalls,
  stuckJobOf,
  type Idling,
  type RunListing,
  type RunState,
  type SharedStall,
  type StuckJob,
} from '@rankwatch/core';
import type { Registry } from './registry.ts';
import type { ListQuery } from './run-list.ts';

const MORE_THAN_ANY_CORES = 2 ** 40;

export interface Overview {
  runs: RunListing[];
  stalls: SharedStall[];
  /** The key of the stall whose jobs are the stuck ones among `runs`. Null where those are the jobs of none. */
  listedStall: string | null;
  /** Of all stuck jobs that match, and of those that the stuck `runs` are a page of. */
  stuckCount: number;
  listedCount: number;
  /** How many of `stuckCount` have only a suspicion, which they share with no others. A page does not call those stuck. */
  suspectCount: number;
  /** By the id of each stuck run among `runs`. */
  idling: Record<string, Idling>;
}

export interface StuckChoice {
  /** Lists that stall's jobs, for as long as there is one with this key. */
  stall?: string | undefined;
  /** The greatest come first. */
  weightOf: (job: StuckJob) => number;
}

/** By the cores that it idles. No number of suspects can keep a proven hang off the page. */
export const urgencyOf = ({ idling, isSuspect }: StuckJob): number =>
  (idling?.idleMs ? idling.cores : 0) + (isSuspect ? 0 : MORE_THAN_ANY_CORES);

export async function overviewOf(
  registry: Registry,
  query: ListQuery,
  { stall: key, weightOf }: StuckChoice,
): Promise<Overview> {
  let stuck: Omit<Overview, 'runs'> = {
    stalls: [],
    listedStall: null,
    stuckCount: 0,
    listedCount: 0,
    suspectCount: 0,
    idling: {},
  };
  function chooseStuck(runs: RunState[]): string[] {
    const now = Date.now();
    const { stalls, others } = findSharedStalls(runs.map((run) => stuckJobOf(run, now)));
    const opened = stalls.find(({ stall }) => stall.key === key);
    const listed = opened?.jobs ?? others;
    const page = listed.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, query.limit);
    stuck = {
      stalls: stalls.map(({ stall }) => stall),
      listedStall: opened?.stall.key ?? null,
      stuckCount: runs.length,
      listedCount: listed.length,
      suspectCount: others.filter(({ isSuspect }) => isSuspect).length,
      idling: Object.fromEntries(page.flatMap(({ id, idling }) => (idling ? [[id, idling]] : []))),
    };
    return page.map(({ id }) => id);
  }
  const runs = await registry.list({ ...query, chooseStuck });
  return { runs, ...stuck };
}
