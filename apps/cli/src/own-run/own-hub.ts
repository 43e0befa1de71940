import { isatty } from 'node:tty';
import type { Uplink } from '@rankwatch/agent';
import { connectInProcess, messageOf, type Finding, type RunState } from '@rankwatch/core';
import { createHub, packRecording, type Hub } from '@rankwatch/hub';
import { serveDashboard } from '../hubs/dashboard.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { say } from '../output/say.ts';

/** The hub inside `watch` and `bench`. It diagnoses their run in memory, so that findings depend on no other process. */
export interface OwnHub {
  launcher: Hub['launcher'];
  state(): RunState | undefined;
  recording(): Buffer | undefined;
  /** Serves the dashboard for as long as the job runs, and prints its link. */
  serve(): Promise<void>;
  close(): Promise<void>;
}

export function startOwnHub(
  uplink: Uplink,
  runId: () => string,
  onFinding: (finding: Finding) => void,
): OwnHub {
  const hub = createHub({ dataFolder: null, log: say, onFinding });
  connectInProcess(uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
  let closeServer: (() => Promise<void>) | undefined;

  return {
    launcher: hub.launcher,
    state: () => hub.runs.find(runId()),
    recording() {
      const state = hub.runs.find(runId());
      return state && packRecording(state);
    },
    async serve() {
      try {
        const server = await serveDashboard(hub, 0);
        closeServer = () => server.close();
        // Off a terminal the link lands in a log that others may read, so it lets them look and no more.
        const token = hub.store.tokens.create(localPrincipal(isatty(2) ? 'operator' : 'viewer'));
        say(`dashboard: ${server.url}/runs/${runId()}#token=${token}`);
      } catch (error) {
        say(`no dashboard for this run: ${messageOf(error)}`);
      }
    },
    async close() {
      await closeServer?.();
      hub.close();
    },
  };
}
