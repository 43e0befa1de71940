/** Counts the cores that were watched, those that hangs idled, and those that waited. docs/usage.md gives the method. */
import { isOpen, messageOf, type HostInJobs, type RunState, type UsageReport } from '@rankwatch/core';
import type { Logger } from 'pino';
import { createQueue } from '../queue.ts';
import type { ListedJob } from '../site/listed-job.ts';
import { inSlices } from '../store/slices.ts';
import type { HostGrounds, UsageStore } from '../store/usage-store.ts';
import { Allowances } from './allowance.ts';
import { countRun, isCounted } from './count-run.ts';
import { UsageCounters } from './counters.ts';
import { Ledger } from './ledger.ts';
import { COUNTED_DAYS, DAY_MS, dayOf } from './record.ts';
import { readReport } from './report.ts';

/** The day's deletions are spread over the saves of a minute or so. */
const PRUNING_STEPS_AT_ONCE = 8;
/** Runs in which only time has passed take turns, this many at each count. */
const TURNS_PER_COUNT = 128;

/** With more runs than that, a report is of the last count, unless that is so old. */
const FRESH_MS = 5000;

export interface Usage {
  readonly counters: UsageCounters;
  /** With every run that the hub holds in memory, or with one that may leave it before the next tick. */
  tick(runs: RunState[], elapsedMs?: number): void;
  /** With every job that runs or has lately ended, watched or not, whenever the scheduler has been asked. */
  noteJobs(jobs: ListedJob[]): void;
  /** Called every two seconds, and as the hub closes. */
  save(): Promise<void>;
  /** Of one owner, or with null of everybody. */
  report(since: number, owner: string | null): Promise<UsageReport>;
  repeatedHosts(grounds: HostGrounds, since: number): Promise<HostInJobs[]>;
}

/** A `watch` chooses its run's id, and must not reach the record of a site run, or of another owner's. */
const keyOf = ({ isMirror, owner, meta }: RunState): string => (isMirror ? `${meta.id} ${owner}` : meta.id);

const jobKey = (owner: string, id: string | undefined): string => `${id} ${owner}`;

/** What a count must not wait to hear of. */
const gistOf = ({ end, isLost, steps, findings, advisories }: RunState): string =>
  [
    end !== null,
    isLost,
    steps.size,
    findings.length,
    findings.filter(isOpen).length,
    advisories.length,
  ].join();

export function createUsage(store: UsageStore, log: Logger): Promise<Usage> {
  const [ledger, allowances, counters, queue] = [
    new Ledger(store),
    new Allowances(),
    new UsageCounters(),
    createQueue(),
  ];
  /** What has been seen since it was last counted. */
  const [seenRuns, seenJobs] = [new Map<string, RunState>(), new Map<string, ListedJob>()];
  /** A run can end and leave the hub's memory between two ticks, so these get one more look. */
  let unended: [string, RunState][] = [];
  /** The scheduler's last list, by `jobKey`. */
  let listed: Map<string, ListedJob> | undefined;
  const [lastCounts, countedJobs] = [
    new WeakMap<RunState, { gist: string; at: number }>(),
    new WeakSet<ListedJob>(),
  ];
  let lastCount: { problem: string | null; freshUntil: number } = { problem: null, freshUntil: 0 };
  let prunedDay = 0;
  let pruning: ReturnType<UsageStore['prune']> | undefined;

  const listedJobOf = ({ owner, job }: RunState): ListedJob | undefined =>
    job ? listed?.get(jobKey(owner, job.id)) : undefined;

  /** A `watch` is counted each time, since its owner's allowance is spent by the day. */
  function takeTurns(runs: RunState[]): RunState[] {
    const isSteady = (run: RunState): boolean => !run.isMirror && lastCounts.get(run)?.gist === gistOf(run);
    const countedAt = (run: RunState): number => lastCounts.get(run)?.at ?? 0;
    const steady = runs.filter(isSteady).toSorted((a, b) => countedAt(a) - countedAt(b));
    const waiting = new Set(steady.slice(TURNS_PER_COUNT));
    return runs.filter((run) => !waiting.has(run));
  }

  function countRuns(runs: RunState[], now: number): void {
    for (const run of runs) {
      const { owner, isMirror } = run;
      const own = listedJobOf(run);
      const isOutsideJobs = isMirror && listed !== undefined && !own;
      const counting = {
        now,
        jobCores: isMirror ? undefined : (run.job?.cores ?? own?.job.cores),
        account: (isOutsideJobs ? null : (own?.job ?? run.job)?.account) ?? '',
        grant: (coreMs: number) => (isMirror ? allowances.grant(owner, coreMs, isOutsideJobs) : coreMs),
        admitsName: (name: string) => allowances.admitsName(owner, name),
      };
      lastCounts.set(run, { gist: gistOf(run), at: now });
      try {
        ledger.change(keyOf(run), (record) => countRun(record, run, counting), run.end !== null);
        if (isMirror && own) ledger.change(own.runId, (record) => void (record.isWatched = true));
      } catch (err) {
        log.error({ run: run.meta.id, err }, `cannot count the usage of run ${run.meta.id}`);
      }
    }
  }

  async function prune(today: number): Promise<void> {
    if (prunedDay === today) return;
    const steps = pruning ?? store.prune(today, today - COUNTED_DAYS - 1);
    // After a failure it begins again.
    pruning = undefined;
    if (await inSlices(PRUNING_STEPS_AT_ONCE, async () => !(await steps.next()).done)) pruning = steps;
    else prunedDay = today;
  }

  async function count(): Promise<void> {
    const [seen, jobs] = [[...seenRuns], [...seenJobs.values()]];
    const counted = [...new Map([...unended, ...seen]).values()].filter(isCounted);
    unended = seen.filter(([, run]) => !run.end);
    // A `watch` inside a job that the site watches is a second view of the same cores.
    const siteJobs = new Set(
      counted.flatMap(({ isMirror, owner, job }) => (job && !isMirror ? jobKey(owner, job.id) : [])),
    );
    const runs = takeTurns(
      counted.filter(({ isMirror, owner, job }) => !isMirror || !siteJobs.has(jobKey(owner, job?.id))),
    );
    await ledger.load(
      new Map([
        ...jobs.map(({ runId, job }) => [runId, { owner: job.user, isSelfReported: false }] as const),
        ...runs.map((run) => [keyOf(run), { owner: run.owner, isSelfReported: run.isMirror }] as const),
      ]),
      ({ owner, isSelfReported }) => !isSelfReported || allowances.admitsWatchRun(owner),
    );

    const now = Date.now();
    for (const [key] of seen) seenRuns.delete(key);
    for (const job of jobs) {
      const { runId, startedAt } = job;
      countedJobs.add(job);
      seenJobs.delete(runId);
      if (startedAt >= now - COUNTED_DAYS * DAY_MS)
        ledger.change(runId, (record) => void (record.jobDay ??= dayOf(Math.min(now, startedAt))));
    }
    countRuns(runs, now);
    for (const { before, after } of await ledger.write(now)) counters.add(before, after);
    await prune(dayOf(now));
  }

  async function countAndNote(): Promise<void> {
    const hasManyRuns = seenRuns.size > TURNS_PER_COUNT;
    try {
      await count();
      lastCount = { problem: null, freshUntil: hasManyRuns ? performance.now() + FRESH_MS : 0 };
    } catch (error) {
      lastCount = { problem: messageOf(error), freshUntil: 0 };
      throw error;
    }
  }

  return Promise.resolve<Usage>({
    counters,
    tick(runs) {
      for (const run of runs) seenRuns.set(keyOf(run), run);
    },
    noteJobs(jobs) {
      listed = new Map(jobs.map((each) => [jobKey(each.job.user, each.job.id), each]));
      for (const job of jobs) if (!countedJobs.has(job)) seenJobs.set(job.runId, job);
    },
    save: () => queue(countAndNote),
    async report(since, owner) {
      if (performance.now() >= lastCount.freshUntil) await queue(countAndNote).catch(() => {});
      return { ...(await readReport(store, since, owner)), storeProblem: lastCount.problem };
    },
    repeatedHosts: (grounds, since) => store.repeatedHosts(grounds, since, null),
  });
}
