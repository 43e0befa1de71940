import { describeJob, firstRanks, isOpen, type Finding, type RunState } from '@rankwatch/core';
import type { Alert } from './webhook.ts';

type Tell = (run: RunState, finding: Finding) => void;

/** An alert is sent once. A proof that names a place by its offset gets this long for stacks to reword it. */
const WORDS_TIMEOUT_MS = 5000;

/** Decides when a stall is worth telling: a proven one at once, and a suspected one if it lasts as long again. */
export class StallAlerts {
  readonly #tell: Tell;
  readonly #openMs = new WeakMap<RunState, Map<number, number>>();
  readonly #awaitingWords = new WeakMap<RunState, Map<number, number>>();

  /** `tell` may hear of a finding more than once. */
  constructor(tell: Tell) {
    this.#tell = tell;
  }

  /** A proof can end its job before the next tick. */
  hear(run: RunState, finding: Finding): void {
    const awaiting = this.#awaitingWords.get(run) ?? new Map<number, number>();
    this.#awaitingWords.set(run, awaiting);
    const isDue = finding.certainty === 'proven' && isStall(finding);
    const waitedMs = awaiting.get(finding.id) ?? 0;
    const mayImprove = finding.summary.includes('+0x') && run.endedBy === null && run.end === null;
    if (isDue && mayImprove && waitedMs < WORDS_TIMEOUT_MS) return void awaiting.set(finding.id, waitedMs);
    awaiting.delete(finding.id);
    if (isDue) this.#tell(run, finding);
  }

  /** Call it also as a run ends, since it may then be gone before the next tick. */
  hearAgain(run: RunState, elapsedMs = 0): void {
    const awaiting = this.#awaitingWords.get(run);
    for (const finding of awaiting?.size ? run.findings : []) {
      const waitedMs = awaiting?.get(finding.id);
      if (waitedMs === undefined) continue;
      awaiting?.set(finding.id, waitedMs + elapsedMs);
      this.hear(run, finding);
    }
  }

  tick(runs: RunState[], elapsedMs: number): void {
    for (const run of runs.filter(({ end, findings }) => end === null && findings.length > 0)) {
      this.hearAgain(run, elapsedMs);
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
      finding: { step, kind, certainty, layer, culprits: firstRanks(culprits, 256), summary },
    },
  };
}
