/** The site runs that are stuck, and whether so many are that the whole site has stalled. */
import { groupBy, isLost, isSiteRun, type Finding, type RunState } from '@rankwatch/core';
import type { SiteStallConfig } from '@rankwatch/core/config';

export interface Stuck {
  run: RunState;
  finding: Finding;
}

export interface StuckRun extends Stuck {
  /** Since it became worth telling. */
  ageMs: number;
  /** Its owner needs no more mail about it. */
  isTold: boolean;
}

export const isProven = ({ finding }: Stuck): boolean => finding.certainty === 'proven';

/** A finding stays open when its step is killed. */
export function hasEnded({ run, finding }: Stuck): boolean {
  return run.end !== null || (run.steps.get(finding.step)?.outcome ?? null) !== null;
}

/** The number of a task's array, if it has one. */
export function arrayOf({ job }: RunState): string | undefined {
  return job && job.arrayIndex !== null ? job.id.split('_')[0] : undefined;
}

/** The same for all tasks of an array, and for each start of a job that is requeued. */
export const jobKeyOf = (run: RunState): string =>
  `${arrayOf(run) ?? run.job?.id ?? run.meta.id} ${run.owner}`;

export const groupRuns = <Each extends Stuck>(
  all: Each[],
  keyOf: (run: RunState) => string,
): Map<string, Each[]> => groupBy(all, ({ run }) => keyOf(run));

export class StuckRuns {
  readonly #lastingOf: (run: RunState) => Finding[];
  readonly #byRun = new Map<string, StuckRun>();

  constructor(lastingOf: (run: RunState) => Finding[]) {
    this.#lastingOf = lastingOf;
  }

  /** Also those that ended stuck, until their owners have been told. */
  get all(): StuckRun[] {
    return [...this.#byRun.values()];
  }

  look(run: RunState): void {
    const known = this.#byRun.get(run.meta.id);
    // A silent agent says nothing of whether its ranks go on.
    const findings = (isSiteRun(run) && !isLost(run) ? this.#lastingOf(run) : []).filter(
      (finding) =>
        finding.kind !== 'host-silent' && (finding.id === known?.finding.id || !hasEnded({ run, finding })),
    );
    const finding = findings.find(({ certainty }) => certainty === 'proven') ?? findings[0];
    if (!finding) this.#byRun.delete(run.meta.id);
    else if (known) Object.assign(known, { run, finding });
    else this.#byRun.set(run.meta.id, { run, finding, ageMs: 0, isTold: false });
  }

  tick(runs: RunState[], elapsedMs: number): void {
    const held = new Map(runs.filter(({ findings }) => findings.length > 0).map((run) => [run.meta.id, run]));
    for (const [id, stuck] of this.#byRun) {
      stuck.ageMs += elapsedMs;
      if (hasEnded(stuck) ? stuck.isTold : !held.has(id)) this.#byRun.delete(id);
      else if (!held.has(id)) this.look(stuck.run);
    }
    for (const run of held.values()) this.look(run);
  }
}

/**
 * Whether enough jobs that are still stuck began to be so at about the same time. An array is one job. A proven hang
 * counts only while it is new, since it will not go away when the site recovers.
 */
export function isSiteStalled(all: StuckRun[], { jobs, owners, withinMs }: SiteStallConfig): boolean {
  const counted = all
    .filter((each) => !hasEnded(each) && (!isProven(each) || each.ageMs <= withinMs))
    .map(({ run, finding }) => ({ job: jobKeyOf(run), owner: run.owner, at: finding.openedAt }))
    .toSorted((a, b) => a.at - b.at);
  const [latestOfJobs, latestOfOwners] = [new Map<string, number>(), new Map<string, number>()];
  /** A map keeps the order of insertion, so its oldest entries come first. */
  function countRecent(latest: Map<string, number>, key: string, at: number): number {
    latest.delete(key);
    latest.set(key, at);
    for (const [other, otherAt] of latest) {
      if (at - otherAt <= withinMs) break;
      latest.delete(other);
    }
    return latest.size;
  }
  return counted.some(({ job, owner, at }) => {
    const [jobCount, ownerCount] = [
      countRecent(latestOfJobs, job, at),
      countRecent(latestOfOwners, owner, at),
    ];
    return jobCount >= jobs && ownerCount >= owners;
  });
}
