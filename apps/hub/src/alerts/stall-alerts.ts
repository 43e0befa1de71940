import { describeJob, isOpen, type Finding, type RunState } from '@rankwatch/core';
import type { Alert } from './webhook.ts';

type Tell = (run: RunState, finding: Finding) => void;

/** Decides when a stall is worth telling: a proven one at once, and a suspected one if it lasts as long again. */
export class StallAlerts {
  readonly #tell: Tell;
  readonly #openMs = new WeakMap<RunState, Map<number, number>>();

  /** `tell` may hear of a finding more than once. */
  constructor(tell: Tell) {
    this.#tell = tell;
  }

  /** A proof can end its job before the next tick. */
  hear(run: RunState, finding: Finding): void {
    if (finding.certainty === 'proven' && isStall(finding)) this.#tell(run, finding);
  }

  tick(runs: RunState[], elapsedMs: number): void {
    for (const run of runs.filter(({ end, findings }) => end === null && findings.length > 0)) {
      const before = this.#openMs.get(run);
      const open = run.findings
        .filter(isStall)
        .map((finding) => ({ finding, ms: (before?.get(finding.id) ?? -elapsedMs) + elapsedMs }));
      this.#openMs.set(run, new Map(open.map(({ finding, ms }) => [finding.id, ms])));
      for (const { finding, ms } of open)
        if (ms >= run.meta.stallAfterMs && ms - elapsedMs < run.meta.stallAfterMs) this.#tell(run, finding);
    }
  }

  /** Those of the run's open findings that are worth telling by now. */
  lastingOf(run: RunState): Finding[] {
    const hasLasted = ({ id }: Finding): boolean =>
      (this.#openMs.get(run)?.get(id) ?? 0) >= run.meta.stallAfterMs;
    return run.findings.filter((each) => isStall(each) && (each.certainty === 'proven' || hasLasted(each)));
  }
}

const isStall = (finding: Finding): boolean =>
  isOpen(finding) && !finding.isPostMortem && finding.kind !== 'rank-died';

export function stallAlert({ meta, owner, job }: RunState, finding: Finding): Alert {
  const { step, kind, certainty, layer, culprits, summary, nextStep } = finding;
  const subject = job ? `Job ${describeJob(job)}: ${meta.name}` : meta.name;
  return {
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
  };
}
