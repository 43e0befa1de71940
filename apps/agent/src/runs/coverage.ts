import { capitalize, limits, nameRanks, truncate } from '@rankwatch/core';
import { ALONE, type RankTracker } from '../ranks/rank-tracker.ts';
import { readLoadFailure } from '../segments/segment-file.ts';
import type { RunFeed } from '../uplink/run-feed.ts';

/** Warns of the processes that are not watched, and says why. */
export class Coverage {
  readonly #feed: RunFeed;
  readonly #warnedOf = new WeakSet<RankTracker>();
  #hasWarnedOfOtherJob = false;
  #hasWarnedOfLoadFailure = false;

  constructor(feed: RunFeed) {
    this.#feed = feed;
  }

  /** Once for each rank, and in one warning for the ranks that share a reason. */
  check(members: ReadonlyMap<number, RankTracker>, others: RankTracker[]): void {
    const ranksByReason = new Map<string, number[]>();
    const isNews = (tracker: RankTracker): boolean =>
      tracker.unwatchedReason !== undefined && !this.#warnedOf.has(tracker);
    for (const [rank, tracker] of [...members].filter(([, member]) => isNews(member))) {
      const reason = tracker.unwatchedReason ?? '';
      ranksByReason.set(reason, [...(ranksByReason.get(reason) ?? []), rank]);
      this.#warnedOf.add(tracker);
    }
    for (const [reason, ranks] of ranksByReason) {
      // In the same words on every host, so that the run has it once.
      if (reason.startsWith(ALONE)) {
        this.#warn(null, `${capitalize(reason)}.`);
        continue;
      }
      const [only = null] = ranks.length === 1 ? ranks : [];
      this.#warn(
        only,
        `${capitalize(nameRanks(ranks))} ${only === null ? 'are' : 'is'} not watched: ${reason}.`,
      );
    }
    for (const tracker of others.filter(isNews)) {
      this.#warnedOf.add(tracker);
      this.#warn(
        null,
        `${tracker.segment?.program ?? `The process behind ${tracker.file.name}`} is not watched: ${tracker.unwatchedReason}.`,
      );
    }
    const stranger = others.find(
      ({ status, segment, place }) => status !== 'gone' && segment?.phase === 'running' && place,
    )?.segment;
    if (!stranger || this.#hasWarnedOfOtherJob) return;
    this.#hasWarnedOfOtherJob = true;
    this.#warn(
      null,
      `${stranger.program} (pid ${stranger.pid}) belongs to a second MPI job, which is not watched while the first one runs. Give each job a watch of its own.`,
    );
  }

  /** Such a process has no segment, so nothing tells which rank it is. */
  checkLoading(runFolder: string): void {
    const reason = this.#hasWarnedOfLoadFailure ? undefined : readLoadFailure(runFolder);
    if (reason === undefined) return;
    this.#hasWarnedOfLoadFailure = true;
    this.#warn(
      null,
      `A process could not load the probe, and is not watched: ${reason}. If it has an older glibc, as in a container, build rankwatch with that one.`,
    );
  }

  #warn(rank: number | null, text: string): void {
    this.#feed.addFact({ type: 'warning', warning: { rank, text: truncate(text, limits.textLength) } });
  }
}
