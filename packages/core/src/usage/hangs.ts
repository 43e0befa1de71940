/** What a run's state says of its hangs: which steps stand still, for how long, and how many cores that idles. */
import { findingKinds, isOpen, type Finding } from '../model/finding.ts';
import type { RunState, StepState } from '../state/run-state.ts';
import { coresOfStep, hostsOfRuns } from '../state/step-state.ts';
import { leastQuietMs } from '../state/stillness.ts';
import { rankFindings } from '../views/verdict.ts';

/** A live step of which some rank has made a call more lately than this is not standing still, whatever its findings. */
const STILL_AFTER_MS = 1000;
/** A finding whose culprits are on more hosts than this says nothing of any one of them. */
export const MOST_BLAMED_HOSTS = 4;

/** A silent agent holds nothing up by itself, so that finding counts only once other ranks wait. */
function isHang(finding: Finding): boolean {
  const { kind, waiting, isPostMortem } = finding;
  return isOpen(finding) && !isPostMortem && (kind !== 'host-silent' || waiting.length > 0);
}

/** The findings that say that the step hangs, or hung until it ended. The likeliest cause comes first. */
export function hangFindings({ findings }: StepState): Finding[] {
  return rankFindings(findings.filter(isHang));
}

/** One of a fixed few, since a log may hold any word as a kind. */
export function knownKind({ kind }: Finding): string {
  return findingKinds.find((each) => each === kind) ?? 'other';
}

/** How long ago any rank in sight last entered or left a call. It is 0 for a step that moves, or is out of sight. */
export function stillMs(step: StepState): number {
  const least = leastQuietMs(step);
  return least === Infinity || (step.outcome === null && least < STILL_AFTER_MS) ? 0 : least;
}

export function liveSteps({ steps, end }: RunState): StepState[] {
  return end ? [] : [...steps.values()].filter(({ outcome }) => outcome === null);
}

export interface LiveHang {
  kind: string;
  cores: number;
  /** 0 while some of its ranks still make calls. */
  idleMs: number;
}

/** One for each step that hangs now. A mirror's word for its job's cores is not taken. */
export function liveHangs(run: RunState): LiveHang[] {
  const running = run.findings.some(isHang) ? liveSteps(run) : [];
  return running.flatMap((step) => {
    const [finding] = hangFindings(step);
    if (!finding) return [];
    const cores = coresOfStep(step, running, run.isMirror ? undefined : run.job?.cores);
    return { kind: knownKind(finding), cores, idleMs: stillMs(step) };
  });
}

/** The hosts that a finding is evidence against. A fault of the program or of its library is none. */
export function blamedHosts(step: StepState, finding: Finding): string[] {
  const pointsAtHost = ['host', 'network'].includes(finding.layer) || finding.kind === 'host-silent';
  if (!pointsAtHost || !(isHang(finding) || (isOpen(finding) && finding.isPostMortem))) return [];
  const hosts = hostsOfRuns(step, finding.culprits);
  return hosts.length > MOST_BLAMED_HOSTS ? [] : hosts;
}
