/** Keeps the operators' webhook readable when a site's jobs stick by the hundred: a few get a post each, and the rest one in all. */
import { hasOwnCause, type Finding, type RunState } from '@rankwatch/core';
import { moreStallsAlert } from './site-messages.ts';
import { stallAlert } from './stall-alerts.ts';
import type { Stuck } from './stuck-runs.ts';
import type { Alert } from './webhook.ts';

const SINGLE_POSTS = { most: 10, oneMoreEveryMs: 30_000 };
/** A summary waits for the jobs that stick in the same moment, and the next one much longer. */
const SUMMARY_MS = { wait: 15_000, apart: 300_000 };

export const stallKeyOf = ({ run, finding }: Stuck): string => `stall ${run.meta.id} ${finding.kind}`;

export class OperatorPosts {
  readonly #post: (key: string, alert: Alert) => void;
  readonly #heard = new WeakMap<RunState, Set<Finding['kind']>>();
  /** Until the end of this tick, by when it is known whether the site has stalled. */
  #suspected: Stuck[] = [];
  #unposted: Stuck[] = [];
  #room = SINGLE_POSTS.most;
  #summaryInMs = 0;

  constructor(post: (key: string, alert: Alert) => void) {
    this.#post = post;
  }

  hear(stuck: Stuck): void {
    const kinds = this.#heard.get(stuck.run) ?? new Set();
    if (kinds.has(stuck.finding.kind)) return;
    this.#heard.set(stuck.run, kinds.add(stuck.finding.kind));
    if (stuck.finding.certainty === 'proven') this.#admit([stuck]);
    else this.#suspected.push(stuck);
  }

  tick(elapsedMs: number, isSiteStalled: boolean): void {
    this.#room = Math.min(SINGLE_POSTS.most, this.#room + elapsedMs / SINGLE_POSTS.oneMoreEveryMs);
    this.#summaryInMs -= elapsedMs;
    // The site's own summary stands for these. It does not count silent hosts.
    const isInSummary = ({ finding }: Stuck): boolean =>
      isSiteStalled && !hasOwnCause(finding) && finding.kind !== 'host-silent';
    for (const { run, finding } of this.#suspected.filter(isInSummary))
      this.#heard.get(run)?.delete(finding.kind);
    this.#admit(this.#suspected.filter((each) => !isInSummary(each)));
    this.#suspected = [];

    const [first] = this.#unposted;
    if (!first || this.#summaryInMs > 0) return;
    // A restarted hub that finds the same jobs again makes the same key.
    this.#post(`more ${this.#unposted.length} ${stallKeyOf(first)}`, moreStallsAlert(this.#unposted));
    [this.#unposted, this.#summaryInMs] = [[], SUMMARY_MS.apart];
  }

  #admit(all: Stuck[]): void {
    if (all.length <= this.#room) {
      this.#room -= all.length;
      for (const each of all) this.#post(stallKeyOf(each), stallAlert(each.run, each.finding));
      return;
    }
    if (this.#unposted.length === 0) this.#summaryInMs = Math.max(this.#summaryInMs, SUMMARY_MS.wait);
    for (const each of all) this.#unposted.push(each);
  }
}
