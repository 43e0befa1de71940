import { createAgent, standBy } from '@rankwatch/agent';
import { connectInProcess } from '@rankwatch/core';
import type { Hub } from '@rankwatch/hub';
import { absoluteCommand, nativeFolder, version } from '../runtime/installation.ts';
import { localPrincipal } from '../runtime/local-user.ts';

/** Returns a function that stops it. */
export function startLocalAgent(hub: Hub): () => Promise<void> {
  const agent = createAgent({ version, nativeFolder, isStanding: true });
  const service = standBy(agent, {
    onRefused: (reason, run) => hub.log.warn({ run }, `the hub refused its own agent: ${reason}`),
    launches: { rankwatch: absoluteCommand, allowsCommands: true },
    fleet: { onProblem: (run, problem) => hub.log.warn({ run }, `run ${run}: ${problem}`) },
  });
  connectInProcess(service.uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
  return async () => {
    await service.endBenchmarks();
    service.close();
    agent.close();
  };
}
