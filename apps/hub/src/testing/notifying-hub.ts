import { createRunState, jobSchema, SITE_ORIGIN, type Job, type Finding } from '@rankwatch/core';
import { parseConfigFile, readHubConfig, type HubConfig } from '@rankwatch/core/config';
import type { LiveRun } from '@rankwatch/coordinator';
import { vi } from 'vitest';
import { finding, metaOf, STEP } from './samples.ts';
import { startHub, type ServedHub } from './served-hub.ts';
import { PATIENCE } from './sockets.ts';
import { databaseIn } from './stores.ts';

export interface NotifyingHub extends ServedHub {
  configure(file: object): void;
  /** Opens a site run that has this finding. */
  stick(owner: string, job: Partial<Job> & { id: string }, changes?: Partial<Finding>): LiveRun;
  /** Lets that much time pass for the alerts, and resolves once all that is due has been tried. */
  pass(ms?: number): Promise<void>;
}

export const configOf = (file: object): HubConfig =>
  readHubConfig([parseConfigFile(JSON.stringify(file), 'config.yaml') ?? []].flat());

/** Its links lead to http://hub. */
export async function startNotifyingHub(
  file: object,
  { folder, webhook }: { folder?: string; webhook?: string } = {},
): Promise<NotifyingHub> {
  let config = configOf(file);
  const served = await startHub(folder, { config: () => config });
  const { alerts, runs } = served.hub;
  const database = databaseIn(served.folder);
  alerts.start('http://hub', webhook);
  return {
    ...served,
    configure: (changed) => void (config = configOf(changed)),
    stick(owner, job, changes) {
      const id = `run${job.id.replace('_', 'x')}r${job.restarts ?? 0}0`;
      const live = runs.open(createRunState(metaOf(id), owner));
      const value = { uid: 1000, user: owner, jobId: '1', world: null };
      live.apply({
        type: 'attachment',
        attachment: { id: SITE_ORIGIN, kind: SITE_ORIGIN, host: null, value },
      });
      live.apply({ type: 'job', job: jobSchema.parse({ scheduler: 'slurm', name: 'melt', ...job }) });
      live.apply(STEP);
      live.apply(finding({ openedAt: Date.now(), ...changes }));
      return live;
    },
    async pass(ms = 0) {
      const held = runs.liveRuns.map(({ run }) => run);
      for (const elapsedMs of [0, ms]) alerts.tick(held, elapsedMs);
      const delivering = vi.spyOn(alerts, 'deliver');
      await vi.waitUntil(() => delivering.mock.settledResults[0]?.type === 'fulfilled', PATIENCE);
      delivering.mockRestore();
      const untried = database.selectFrom('outbox').select('key').where('attempts', '=', 0);
      await vi.waitUntil(async () => (await untried.execute()).length === 0, PATIENCE);
    },
  };
}
