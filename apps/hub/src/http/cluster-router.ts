import {
  clusterRun,
  filterChoices,
  hostMap,
  hostStates,
  nameSchema,
  type ClusterRun,
  type FilterChoices,
  type HostMap,
  type Idling,
} from '@rankwatch/core';
import * as z from 'zod';
import { maySee } from '../auth/principal.ts';
import type { Hub } from '../hub.ts';
import { follow } from './follow.ts';
import type { Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

const LOOK_EVERY_MS = 1000;
/** A look at every host and run serves all who ask, for so many times as long as it took. */
const KEPT_PER_WORK = 20;
const RUNS_PER_HOST = 8;

const nameInput = nameSchema.min(1).optional();
const jobsInput = z.object({ owner: nameInput, account: nameInput, partition: nameInput });
type JobsInput = z.infer<typeof jobsInput>;

interface Snapshot {
  fleet: Map<string, boolean>;
  runs: ClusterRun[];
  keptUntil: number;
}

const snapshots = new WeakMap<Hub, Snapshot>();

function snapshotOf(hub: Hub): Snapshot {
  const [known, startedAt] = [snapshots.get(hub), performance.now()];
  if (known && startedAt < known.keptUntil) return known;
  const fleet = new Map(hub.fleet.hosts.view().map(({ name, connected }) => [name, connected]));
  const runs = hub.runs.liveRuns.flatMap(({ run }) => (run.end ? [] : clusterRun(run)));
  const snapshot = {
    fleet,
    runs,
    keptUntil: performance.now() + KEPT_PER_WORK * (performance.now() - startedAt),
  };
  snapshots.set(hub, snapshot);
  return snapshot;
}

/** Every answer is made from these alone, so that a user learns nothing of other people's jobs. */
function runsOf({ hub, principal }: Session, { owner, account, partition }: JobsInput = {}): ClusterRun[] {
  return snapshotOf(hub).runs.filter(
    (run) =>
      maySee(principal, run.owner) &&
      (owner === undefined || run.owner === owner) &&
      (account === undefined || run.job?.account === account) &&
      (partition === undefined || run.job?.partition === partition),
  );
}

function viewMap(session: Session, input: JobsInput): HostMap & { choices: FilterChoices } {
  const visible = runsOf(session);
  return {
    ...hostMap(snapshotOf(session.hub).fleet, visible, runsOf(session, input)),
    choices: filterChoices(visible),
  };
}

/** By run. */
function viewIdling(session: Session): Record<string, Idling> {
  return Object.fromEntries(runsOf(session).flatMap(({ id, idling }) => (idling ? [[id, idling]] : [])));
}

export const clusterRouter = router({
  map: signedIn.input(jobsInput.prefault({})).query(({ ctx, input }) => viewMap(ctx, input)),
  idling: signedIn.query(({ ctx }) => viewIdling(ctx)),
  host: signedIn.input(jobsInput.extend({ name: nameSchema })).query(({ ctx, input }) => {
    const runs = runsOf(ctx, input)
      .filter(({ hosts }) => hosts.includes(input.name))
      .toSorted((a, b) => hostStates.indexOf(a.tone) - hostStates.indexOf(b.tone));
    return {
      isAway: snapshotOf(ctx.hub).fleet.get(input.name) === false,
      runCount: runs.length,
      runs: runs
        .slice(0, RUNS_PER_HOST)
        .map(({ id, name, owner, job, tone }) => ({ id, name, owner, job, tone })),
    };
  }),

  followMap: signedIn
    .input(jobsInput.prefault({}))
    .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => viewMap(ctx, input), LOOK_EVERY_MS)),
  followIdling: signedIn.subscription(({ ctx, signal }) =>
    follow(ctx, signal, () => viewIdling(ctx), LOOK_EVERY_MS),
  ),
});
