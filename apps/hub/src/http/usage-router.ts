import { nameSchema, RankwatchError, sinceSchema, startOf } from '@rankwatch/core';
import * as z from 'zod';
import { maySee, seesEveryRun } from '../auth/principal.ts';
import { router, signedIn } from './trpc.ts';

const usageInput = z
  .object({ since: sinceSchema.default('7d'), owner: nameSchema.min(1).optional() })
  .prefault({});

export const usageRouter = router({
  get: signedIn
    .meta({ about: 'What hangs and waiting have cost, as `usage --json` prints it.' })
    .input(usageInput)
    .query(({ ctx: { hub, principal }, input: { since, owner } }) => {
      if (owner !== undefined && !maySee(principal, owner))
        throw new RankwatchError('forbidden', `A ${principal.role} sees only their own usage.`);
      hub.usage.tick(hub.runs.liveRuns.map(({ run }) => run));
      return hub.usage.report(
        startOf(since, Date.now()),
        owner ?? (seesEveryRun(principal) ? null : principal.person),
      );
    }),
});
