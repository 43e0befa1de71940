/** What a stuck job's own finding shows that other jobs could have in common with it. */
import { keptWhile } from '../collections/memo.ts';
import { NETWORK_FILE_SYSTEM } from '../formats/outside.ts';
import { isOpen, type Finding, type FindingKind } from '../model/finding.ts';
import type { Mount } from '../model/outside.ts';
import { firstRanks } from '../model/rank-runs.ts';
import type { RunState, StepState } from '../state/run-state.ts';
import { currentDetail, hostsOfRuns } from '../state/step-state.ts';
import { leadingStep } from '../views/steps.ts';
import { rankFindings } from '../views/verdict.ts';
import { idlingOf, type Idling } from './cluster-view.ts';
import { stillMs } from './hangs.ts';

/** These say where ranks stand, and a fault outside the job looks just the same. */
const WITHOUT_CAUSE: FindingKind[] = ['rank-busy', 'job-blocked', 'transport-stall', 'teardown-stall'];
const BELOW_THE_JOB: FindingKind[] = ['peer-unreachable', 'host-silent'];

const CULPRITS_READ = 8;

export type Symptom =
  | { type: 'mount'; mount: Mount }
  | { type: 'unreachable' | 'silent' | 'ports'; hosts: string[] }
  /** It stands still, and nothing shows why. */
  | { type: 'stopped' };

export interface StuckJob {
  id: string;
  owner: string;
  idling: Idling | null;
  foundAt: number;
  /** Its finding is no proof, and the job may yet go on. */
  isSuspect: boolean;
  /** When its last rank stopped, or else when its finding opened. */
  stoppedAt: number;
  /** Null where it is stuck for a reason of its own. */
  symptom: Symptom | null;
}

/** The finding shows a fault in the job itself, which no other job's trouble explains. */
export function hasOwnCause({ kind, certainty }: Finding): boolean {
  return certainty === 'proven' || ![...WITHOUT_CAUSE, ...BELOW_THE_JOB].some((each) => each === kind);
}

/** `store` of `store:/scratch`, and `10.0.0.1@o2ib` of Lustre's. Not every file system names one. */
export const serverOf = ({ source }: Mount): string | undefined =>
  /^(?:(.+):\/|\/\/([^/]+)\/)/.exec(source)?.slice(1).find(Boolean);

/** A local disk is each host's own, as is a container's image under FUSE. */
const isShared = (mount: Mount): boolean =>
  NETWORK_FILE_SYSTEM.test(mount.type) && (!mount.type.startsWith('fuse') || serverOf(mount) !== undefined);

const leadingFinding = ({ findings }: StepState): Finding | undefined => rankFindings(findings).find(isOpen);

/** The shared mount that most of its first culprits are blocked on. A rank that waits for a lock says nothing against its file system. */
function findMount(step: StepState): Mount | undefined {
  const counts = new Map<string, { mount: Mount; count: number }>();
  for (const rank of firstRanks(leadingFinding(step)?.culprits ?? [], CULPRITS_READ)) {
    const { mount, call, isOverdue } = currentDetail(step, rank)?.blocked ?? {};
    const isLock = call?.holder || call?.name === 'flock' || call?.name === 'fcntl';
    if (mount && isOverdue && !isLock && isShared(mount))
      counts.set(mount.point, { mount, count: (counts.get(mount.point)?.count ?? 0) + 1 });
  }
  return [...counts.values()].toSorted((a, b) => b.count - a.count)[0]?.mount;
}

const blockingMountOf = keptWhile(
  findMount,
  (step) => `${step.run.seqOf.objects.get(step.ranks)} ${leadingFinding(step)?.id}`,
);

/** As an agent words it, beside the counters that rose. */
const isPortDown = (change: string): boolean => / went \w+$/.test(change);

function symptomOf(step: StepState, finding: Finding): Symptom | null {
  if (step.outcome !== null || hasOwnCause(finding)) return null;
  if (BELOW_THE_JOB.some((kind) => kind === finding.kind)) {
    const type = finding.kind === 'host-silent' ? 'silent' : 'unreachable';
    return { type, hosts: hostsOfRuns(step, finding.culprits) };
  }
  const mount = blockingMountOf(step);
  if (mount) return { type: 'mount', mount };
  if (stillMs(step) === 0) return null;
  const hosts = step.run.hosts
    .filter(({ machine }) => machine?.portChanges.some(isPortDown))
    .map(({ name }) => name);
  return hosts.length > 0 ? { type: 'ports', hosts } : { type: 'stopped' };
}

/** Of a live run with an open finding. */
export function stuckJobOf(run: RunState, now: number): StuckJob {
  const step = leadingStep(run);
  const finding = leadingFinding(step);
  const foundAt = finding?.openedAt ?? now;
  // A hub that was away finds all hangs at once, whenever they began.
  const stoppedAt = Math.min(foundAt, now - (finding ? stillMs(step) : 0));
  const symptom = finding ? symptomOf(step, finding) : null;
  const isSuspect = finding?.certainty !== 'proven' && !finding?.isPostMortem;
  return { id: run.meta.id, owner: run.owner, idling: idlingOf(run), foundAt, isSuspect, stoppedAt, symptom };
}
