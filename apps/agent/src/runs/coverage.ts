import { capitalize, groupBy, nameRanks } from '@rankwatch/core';
import { ALONE } from '../ranks/placement.ts';
import type { RankTracker } from '../ranks/rank-tracker.ts';
import type { LocalStep, Member } from '../ranks/roster.ts';
import type { HostReport } from './host-report.ts';

/** Warns of the processes that are not watched, and says why. */
export class Coverage {
  readonly #report: HostReport;
  readonly #warnedOf = new WeakSet<Member>();
  #hasWarnedOfLoadFailure = false;

  constructor(report: HostReport) {
    this.#report = report;
  }

  /** Once for each rank, and in one warning for the ranks that share a reason. */
  checkStep({ id: step, members }: LocalStep): void {
    const unwatched = [...members].filter(
      ([, tracker]) => tracker.unwatchedReason !== undefined && this.#isFirstTime(tracker),
    );
    for (const [reason, alike] of groupBy(unwatched, ([, tracker]) => tracker.unwatchedReason ?? '')) {
      const ranks = alike.map(([rank]) => rank);
      const [rank = null] = ranks.length === 1 ? ranks : [];
      // In the same words on every host, so that the run has it once.
      if (reason.startsWith(ALONE)) this.#report.warn(`${capitalize(reason)}.`, { step });
      else
        this.#report.warn(
          `${capitalize(nameRanks(ranks))} ${rank === null ? 'are' : 'is'} not watched: ${reason}.`,
          { step, rank },
        );
    }
  }

  /** Of the processes that are in no step. */
  checkOthers(others: RankTracker[]): void {
    for (const tracker of others) {
      const { segment, status, place, file, unwatchedReason } = tracker;
      const isSecond = status !== 'gone' && segment?.phase === 'running' && place !== undefined;
      if ((unwatchedReason === undefined && !isSecond) || !this.#isFirstTime(tracker)) continue;
      const reason =
        unwatchedReason ?? 'it has the number of a rank that still runs, in a step of the same name';
      this.#report.warn(
        `${segment?.program ?? `The process behind ${file.name}`} is not watched: ${reason}.`,
      );
    }
  }

  /** Such a process has no segment, so nothing tells which rank it is. */
  checkLoading(source: { readLoadFailure?(): string | undefined }): void {
    const reason = this.#hasWarnedOfLoadFailure ? undefined : source.readLoadFailure?.();
    if (reason === undefined) return;
    this.#hasWarnedOfLoadFailure = true;
    this.#report.warn(
      `A process could not load the probe, and is not watched: ${reason}. If it has an older glibc, as in a container, build rankwatch with that one.`,
    );
  }

  #isFirstTime(tracker: Member): boolean {
    return !this.#warnedOf.has(tracker) && Boolean(this.#warnedOf.add(tracker));
  }
}
