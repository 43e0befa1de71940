import { createAgent, standBy } from '@rankwatch/agent';
import { connectInProcess } from '@rankwatch/core';
import type { Hub } from '@rankwatch/hub';
import { absoluteCommand, nativeFolder, version } from '../installation.ts';
import { say } from '../output/say.ts';
import { localPrincipal } from './local-user.ts';

/** Returns a function that stops it. */
export function startLocalAgent(hub: Hub): () => Promise<void> {
  const agent = createAgent({ version, nativeFolder, isStanding: true });
  const service = standBy(agent, {
    onRefused: say,
    jobs: { rankwatch: absoluteCommand, allowsCommands: true },
    fleet: { log: say },
  });
  connectInProcess(service.uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
  return async () => {
    await service.endBenchmarks('signal');
    service.close();
    agent.close();
  };
}
