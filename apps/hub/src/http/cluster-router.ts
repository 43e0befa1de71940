import {
  filterChoices,
  hostMap,
  hostStates,
  nameSchema,
  type ClusterRun,
  type FilterChoices,
  type HostMap,
} from '@rankwatch/core';
import * as z from 'zod';
import { maySee, seesEveryRun } from '../auth/principal.ts';
import { followChanges } from './follow.ts';
import type { Session } from './session.ts';
import type { Source } from './shared-views.ts';
import { clusterRunsOf, fleetOf } from './snapshots.ts';
import { router, signedIn } from './trpc.ts';

const LOOK_EVERY_MS = 1000;
const RUNS_PER_HOST = 8;

const nameInput = nameSchema.min(1).optional();
const jobsInput = z.object({ owner: nameInput, account: nameInput, partition: nameInput });
type JobsInput = z.infer<typeof jobsInput>;

/** Every answer is made from these alone, so that a user learns nothing of other people's jobs. */
function runsOf({ hub, principal }: Session): ClusterRun[] {
  return clusterRunsOf(hub).filter((run) => maySee(principal, run.owner));
}

function chosen(runs: ClusterRun[], { owner, account, partition }: JobsInput): ClusterRun[] {
  return runs.filter(
    (run) =>
      (owner === undefined || run.owner === owner) &&
      (account === undefined || run.job?.account === account) &&
      (partition === undefined || run.job?.partition === partition),
  );
}

/** For a view that is made of `runsOf`. */
function sourceOf<View>({ hub, principal }: Session, compute: () => View): Source<View> {
  return { of: hub, scope: seesEveryRun(principal) || principal.person, compute };
}

function viewMap(session: Session, input: JobsInput): HostMap & { choices: FilterChoices } {
  const visible = runsOf(session);
  return {
    ...hostMap(fleetOf(session.hub), visible, chosen(visible, input)),
    choices: filterChoices(visible),
  };
}

export const clusterRouter = router({
  map: signedIn
    .meta({ about: "Each host's state, and the `choices` for the filters." })
    .input(jobsInput.prefault({}))
    .query(({ ctx, input }) => viewMap(ctx, input)),
  host: signedIn
    .meta({ about: "One host's live `runs`, their `runCount`, and whether its agent `isAway`." })
    .input(jobsInput.extend({ name: nameSchema }))
    .query(({ ctx, input }) => {
      const runs = chosen(runsOf(ctx), input)
        .filter(({ hosts }) => hosts.includes(input.name))
        .toSorted((a, b) => hostStates.indexOf(a.tone) - hostStates.indexOf(b.tone));
      return {
        isAway: fleetOf(ctx.hub).some(({ name, connected }) => name === input.name && !connected),
        runCount: runs.length,
        runs: runs
          .slice(0, RUNS_PER_HOST)
          .map(({ id, name, owner, job, tone }) => ({ id, name, owner, job, tone })),
      };
    }),

  followMap: signedIn
    .meta({ about: 'Follows `cluster.map`, as `changes`.' })
    .input(jobsInput.prefault({}))
    .subscription((call) =>
      followChanges(call, () => sourceOf(call.ctx, () => viewMap(call.ctx, call.input)), LOOK_EVERY_MS),
    ),
});
