import { limits } from '@rankwatch/core';
import * as z from 'zod';
import { operatorOnly, router, signedIn } from './trpc.ts';

const auditInput = z
  .object({ since: z.number().default(0), limit: z.int().min(1).max(limits.listedRuns).default(100) })
  .prefault({});

export const siteRouter = router({
  /** What `doctor` shows. A problem's own words may name the site's servers, and are for operators. */
  status: signedIn
    .meta({
      about:
        'Which jobs the site watches (`rollOut`), the `hosts` with a site agent, and any problem with Slurm or mail.',
    })
    .query(({ ctx: { hub, principal } }) => {
      const told = (problem: string | undefined): string | null =>
        problem === undefined
          ? null
          : principal.role === 'operator'
            ? problem
            : "the hub's log has the cause";
      return {
        rollOut: hub.site.rollOut,
        hosts: [...hub.site.hosts()],
        schedulerProblem: told(hub.site.jobs.problem),
        mailProblem: told(hub.alerts.problem),
      };
    }),
  audit: operatorOnly('read the audit log')
    .meta({ about: 'The audit log, newest first.' })
    .input(auditInput)
    .query(({ ctx, input }) => ctx.hub.store.readAudit(input.since, input.limit)),
});
