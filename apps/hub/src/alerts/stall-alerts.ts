import { benchOf, describeJob, isOpen, type Finding, type RunState } from '@rankwatch/core';
import type { Alert } from './webhook.ts';

type Send = (key: string, alert: Alert) => void;

/** Tells the webhook of each kind of stall in a run once: a proven one at once, and a suspected one if it lasts as long again. */
export class StallAlerts {
  readonly #send: Send;
  readonly #isQuiet: (run: string) => boolean;
  readonly #openMs = new WeakMap<RunState, Map<number, number>>();

  /** `isQuiet`: somebody else tells of that run. */
  constructor(send: Send, isQuiet: (run: string) => boolean) {
    this.#send = send;
    this.#isQuiet = isQuiet;
  }

  /** A proof can end its job before the next tick. */
  hear(run: RunState, finding: Finding): void {
    if (finding.certainty === 'proven' && isStall(finding)) this.#tell(run, finding);
  }

  tick(runs: RunState[], elapsedMs: number): void {
    for (const run of runs.filter(({ end }) => end === null)) {
      const before = this.#openMs.get(run);
      const open = run.findings
        .filter(isStall)
        .map((finding) => ({ finding, ms: (before?.get(finding.id) ?? -elapsedMs) + elapsedMs }));
      this.#openMs.set(run, new Map(open.map(({ finding, ms }) => [finding.id, ms])));
      for (const { finding, ms } of open)
        if (ms >= run.meta.stallAfterMs && ms - elapsedMs < run.meta.stallAfterMs) this.#tell(run, finding);
    }
  }

  #tell(run: RunState, { step, kind, certainty, layer, culprits, summary, nextStep }: Finding): void {
    const { meta, owner, job } = run;
    const subject = job ? `Job ${describeJob(job)}: ${meta.name}` : meta.name;
    if (this.#isQuiet(meta.id) || benchOf(run)?.spec.drill) return;
    this.#send(`stall ${meta.id} ${kind}`, {
      event: 'stall',
      lines: [`${subject} (${owner}) is stuck: ${summary}`, `Next step: ${nextStep}`],
      path: `/runs/${meta.id}`,
      details: {
        run: meta.id,
        name: meta.name,
        owner,
        job,
        finding: { step, kind, certainty, layer, culprits: culprits.slice(0, 256), summary },
      },
    });
  }
}

const isStall = (finding: Finding): boolean =>
  isOpen(finding) && !finding.isPostMortem && finding.kind !== 'rank-died';
