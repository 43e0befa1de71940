/** From what a step that keeps moving does to its advisories. docs/advisories.md has an example of each. */
import { truncate } from '../formats/text.ts';
import type { Advice, Advisory } from '../model/advisory.ts';
import { isOpen } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import { RankSet } from '../model/rank-set.ts';
import { openAdvisories, type StepState } from '../state/step-state.ts';
import type { StepTime } from '../time/step-time.ts';
import type { Work } from '../time/work.ts';
import { cpuShared } from './cpu-shared.ts';
import type { Detector, StepActivity } from './detector.ts';
import { jobSlowed } from './job-slowed.ts';
import { linkSlow } from './link-slow.ts';
import { messageUnreceived } from './message-unreceived.ts';
import { rankSlow } from './rank-slow.ts';
import { threadWaiting } from './thread-waiting.ts';

const detectors: readonly Detector[] = [messageUnreceived, threadWaiting];
/** One that looks at every rank does so in pieces. */
const timeDetectors: readonly ((time: StepTime) => Advice[] | Work<Advice[]>)[] = [
  cpuShared,
  linkSlow,
  rankSlow,
  jobSlowed,
];

export function advise(step: StepState, activity: StepActivity): Advice[] {
  return worthTelling(
    step,
    detectors.flatMap((detect) => detect(activity)),
  );
}

export function* adviseOnTime(time: StepTime): Work<Advice[]> {
  const advice: Advice[] = [];
  for (const detect of timeDetectors) {
    const found = detect(time);
    advice.push(...(Array.isArray(found) ? found : yield* found));
    yield;
  }
  return worthTelling(time.step, advice);
}

/** One cause is told once, so ranks that a finding accounts for get no advisory. */
function worthTelling(step: StepState, advice: Advice[]): Advice[] {
  const findings = advice.length > 0 ? step.findings.filter(isOpen) : [];
  const explained = new RankSet(findings.flatMap(({ culprits, waiting }) => [...culprits, ...waiting]));
  return advice
    .filter(({ culprits }) => findings.length === 0 || !culprits.every((rank) => explained.has(rank)))
    .map((each) => ({
      ...each,
      summary: truncate(each.summary, limits.textLength),
      evidence: each.evidence
        .slice(0, limits.evidence)
        .map((line) => ({ ...line, text: truncate(line.text, limits.textLength) })),
    }));
}

/**
 * Returns the advisories that open, change or are withdrawn, of those that `isJudged`. One keeps its id while its kind stays
 * and its culprits overlap, or it has none.
 */
export function reconcileAdvisories(
  step: StepState,
  advice: readonly Advice[],
  now: number,
  isJudged: (advisory: Advisory) => boolean,
): Advisory[] {
  const unmatched = new Set(advice);
  const changed: Advisory[] = [];
  for (const advisory of openAdvisories(step)
    .filter(isJudged)
    .toSorted((a, b) => a.id - b.id)) {
    const culprits = new Set(advisory.culprits);
    const successor = [...unmatched].find(
      (each) =>
        each.kind === advisory.kind &&
        (culprits.size === 0 || each.culprits.some((rank) => culprits.has(rank))),
    );
    if (successor) unmatched.delete(successor);
    const updated: Advisory = { ...advisory, ...(successor ?? { status: 'withdrawn', withdrawnAt: now }) };
    if (JSON.stringify(updated) !== JSON.stringify(advisory)) changed.push(updated);
  }

  let id = step.run.advisories.at(-1)?.id ?? 0;
  for (const each of unmatched)
    changed.push({ id: ++id, step: step.id, status: 'open', ...each, openedAt: now, withdrawnAt: null });
  return changed;
}
