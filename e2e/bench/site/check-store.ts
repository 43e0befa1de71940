import { groupBy, type Report, type RunListing } from '@rankwatch/core';
import { query, type HubAccess } from '../../support/bench-hub.ts';
import type { Trouble } from './orders.ts';
import type { Job } from './workload.ts';

const OUTCOMES = { RUNNING: 'running', COMPLETED: 'finished', FAILED: 'failed', CANCELLED: 'aborted' };

function explains({ kind, culprits }: Report['findings'][number], trouble: Trouble): boolean {
  if (trouble.kind === 'straggler') return culprits.join() === String(trouble.culprit);
  return trouble.kind === 'mount' ? kind === 'job-blocked' : kind !== 'host-silent';
}

/** Holds what a hub has against what was played, and returns a sentence for each difference. */
export async function checkStore(hub: HubAccess, jobs: Job[]): Promise<{ lost: string[]; untrue: string[] }> {
  const [lost, untrue]: [string[], string[]] = [[], []];
  for (const [owner, own] of groupBy(jobs, ({ user }) => user)) {
    const listed = await query<RunListing[]>(hub, 'runs.list', { owner, limit: 1000 });
    const checks = own.map(async ({ jobId, state, hosts, ranksPerHost, troubles }) => {
      const [run, ...others] = listed.filter(({ job }) => job?.id === jobId);
      if (!run) return void lost.push(`job ${jobId} has no run`);
      if (others.length > 0) untrue.push(`job ${jobId} has ${1 + others.length} runs`);
      if (run.status !== OUTCOMES[state])
        lost.push(`job ${jobId} is ${run.status}, and not ${OUTCOMES[state]}`);
      if (run.watchedRanks !== hosts * ranksPerHost)
        lost.push(`job ${jobId} has ${run.watchedRanks} of its ${hosts * ranksPerHost} ranks`);
      const { findings, advisories } = await query<Report>(hub, 'runs.report', { id: run.id });
      for (const trouble of troubles)
        if (!findings.some((finding) => explains(finding, trouble)))
          lost.push(`job ${jobId} has no finding of its ${trouble.kind}`);
      for (const finding of findings)
        if (!troubles.some((trouble) => explains(finding, trouble)))
          untrue.push(`job ${jobId}: ${finding.summary}`);
      // A job that has stood still has been slow too.
      for (const { summary } of troubles.length > 0 ? [] : advisories)
        untrue.push(`job ${jobId}: ${summary}`);
    });
    await Promise.all(checks);
  }
  return { lost, untrue };
}
