import {
  activityRestMs,
  bucketOf,
  limits,
  noActivity,
  packRanks,
  remember,
  sortRanks,
  UNASKED,
  type Activity,
  type ActivityRequest,
} from '@rankwatch/core';
import type { Moment } from '../ranks/outside-view.ts';
import type { RankTracker } from '../ranks/rank-tracker.ts';
import type { LocalStep } from '../ranks/roster.ts';
import type { SamplePace } from './sample-pace.ts';

/** Work is counted in channels, and not timed, so that a busy host does not put an answer off. One takes a few microseconds. */
const COST = { counts: 16, tables: 512 };
const ALLOWANCE = { eachRankAndSecond: 4, saved: 20_000 };
/** A run that somebody has asked to have watched gets the allowance of at least this many ranks. */
const LEAST_RANKS = 1024;

interface Answer {
  request: ActivityRequest;
  activity: Activity;
  unread: [number, RankTracker][];
  looking: number[];
  totals: Map<number, [number, number, number]>;
}

/** Answers a coordinator's requests on one step, in the samples that are taken anyway. Ranks with many channels take several. */
export class ActivityReader {
  readonly #step: LocalStep;
  readonly #pace: SamplePace;
  #answer: Answer | undefined;
  #allowance = ALLOWANCE.saved;
  #allowedAtMs = 0;
  #hasTold = false;
  /** When it last answered, or looked for itself. */
  #lookedAtMs: number | undefined;

  constructor(step: LocalStep, pace: SamplePace) {
    this.#step = step;
    this.#pace = pace;
  }

  ask(request: ActivityRequest): void {
    if (this.#answer?.request.round === request.round) return;
    const unread = this.#watched();
    this.#answer = { request, activity: noActivity(request.round), unread, looking: [], totals: new Map() };
  }

  /** Returns the answer once it is whole. While nobody asks, it says now and then that there is something to ask for. */
  read({ clockMs, endsAt }: Pick<Moment, 'clockMs' | 'endsAt'>): Activity | undefined {
    const answer = this.#answer;
    if (!answer) return this.#lookUnasked(clockMs);
    this.#lookedAtMs = clockMs;
    const ranks = Math.max(this.#step.members.size, this.#pace.isThrifty ? 0 : LEAST_RANKS);
    const earned = (ranks * ALLOWANCE.eachRankAndSecond * (clockMs - this.#allowedAtMs)) / 1000;
    [this.#allowance, this.#allowedAtMs] = [Math.min(ALLOWANCE.saved, this.#allowance + earned), clockMs];

    while (this.#allowance > 0 && performance.now() <= endsAt) {
      const next = answer.unread.pop();
      if (!next) break;
      this.#readRank(answer, ...next, clockMs);
    }
    if (answer.unread.length > 0) return undefined;
    this.#answer = undefined;
    const { activity, looking, totals } = answer;
    this.#hasTold = looking.length + activity.waitingThreads.length > 0;
    const { rows } = limits.activity;
    return {
      ...activity,
      looking: packRanks(sortRanks(looking)).slice(0, rows),
      waitingThreads: activity.waitingThreads.slice(0, rows),
      totals: [...totals.values()],
    };
  }

  #watched(): Answer['unread'] {
    return [...this.#step.members].flatMap(([rank, member]): Answer['unread'] =>
      member.isUnreached || member.unwatchedReason !== undefined ? [] : [[rank, member]],
    );
  }

  #lookUnasked(clockMs: number): Activity | undefined {
    const { stallAfterMs } = this.#pace;
    if (clockMs - (this.#lookedAtMs ??= clockMs) < this.#restMs) return undefined;
    this.#lookedAtMs = clockMs;
    const sinceMs = clockMs - stallAfterMs;
    const hasNews = this.#watched().some(
      ([rank, { status, threads }]) =>
        status === 'alive' &&
        (threads.isLooking(sinceMs) || threads.waitingThreads(rank, sinceMs).length > 0),
    );
    this.#hasTold = hasNews;
    return hasNews ? noActivity(UNASKED) : undefined;
  }

  /** A host that has told will be asked in each round, and need say it again only if that was lost. */
  get #restMs(): number {
    const restMs = activityRestMs(this.#pace.stallAfterMs);
    return this.#hasTold ? 2 * restMs : restMs;
  }

  #readRank(answer: Answer, rank: number, tracker: RankTracker, clockMs: number): void {
    const { request, activity } = answer;
    if (request.countsMessages) this.#count(answer, rank, tracker);
    if (request.ranks.includes(rank)) {
      const tables = tracker.tablesAmong(new Set(request.ranks), clockMs);
      this.#allowance -= COST.tables;
      if (tables?.rank === rank && JSON.stringify(tables).length <= limits.activity.tableLength)
        activity.tables.push(tables);
    }
    const sinceMs = clockMs - this.#pace.stallAfterMs;
    if (tracker.status === 'alive') {
      if (tracker.threads.isLooking(sinceMs)) answer.looking.push(rank);
      activity.waitingThreads.push(...tracker.threads.waitingThreads(rank, sinceMs));
    }
    tracker.threads.endRound();
  }

  #count({ request, activity, totals }: Answer, rank: number, tracker: RankTracker): void {
    const { channels = [] } = tracker.file.counts() ?? {};
    this.#allowance -= COST.counts + channels.length;
    for (const channel of channels) {
      const halves = [
        { receiver: channel.peer, sent: channel.sent, received: 0 },
        { receiver: rank, sent: 0, received: channel.received },
      ];
      for (const { receiver, sent, received } of halves) {
        if (sent + received === 0) continue;
        const bucket = bucketOf(channel, receiver, this.#step.size);
        const total = remember(totals, bucket, (): [number, number, number] => [bucket, 0, 0]);
        // A damaged count must not make the answer malformed, which would fail the run.
        total[1] = Math.min(total[1] + sent, Number.MAX_SAFE_INTEGER);
        total[2] = Math.min(total[2] + received, Number.MAX_SAFE_INTEGER);
        if (request.buckets.includes(bucket) && activity.channels.length < limits.activity.rows)
          activity.channels.push({ ...channel, rank, sent, received });
      }
    }
  }
}
