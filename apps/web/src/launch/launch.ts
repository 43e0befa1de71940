import { specAgain, type BenchSpec, type LaunchSpec } from '@rankwatch/core';
import type { HubApi } from '../hub/hub-client.ts';

/** A benchmark goes straight to the agents, unless it goes through Slurm. Anything else is a job. */
export type Launch = { benchmark: BenchSpec } | { job: LaunchSpec };

/** What would start that run again. */
export async function fetchLaunch(api: HubApi, id: string, signal?: AbortSignal): Promise<Launch> {
  const options = signal && { signal };
  const plan = await api.jobs.get.query({ id }, options);
  return plan ? { job: plan.spec } : { benchmark: specAgain(await api.bench.result.query({ id }, options)) };
}

export const sendLaunch = (api: HubApi, launch: Launch): Promise<{ id: string }> =>
  'job' in launch ? api.jobs.launch.mutate(launch.job) : api.bench.launch.mutate(launch.benchmark);
