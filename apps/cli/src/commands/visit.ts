import { hostname } from 'node:os';
import { createAgent, dialDoor, standBy, visitRun, type Agent } from '@rankwatch/agent';
import { parseAs, RankwatchError, type Ticket } from '@rankwatch/core';
import { nativeFolder, version } from '../installation.ts';
import { keepHeapSmall } from '../memory.ts';
import { ERRAND_VARIABLE, errandSchema } from '../nodes/errand.ts';
import { say } from '../output/say.ts';
import { untilInterrupted } from '../signals.ts';

/** Be the agent of one run on this host, until that run lets it go or its `watch` or `bench` has gone. */
export async function visit(): Promise<void> {
  keepHeapSmall('agent');
  const errand = parseAs(
    errandSchema,
    JSON.parse(process.env[ERRAND_VARIABLE] || 'null'),
    "the agent's errand",
  );
  if (errand.version !== version)
    throw new RankwatchError(
      'unavailable',
      `${hostname()} has rankwatch ${version}, and the run ${errand.version}; upgrade the older`,
    );
  delete process.env[ERRAND_VARIABLE];
  if (errand.segmentFolder !== null) process.env['RANKWATCH_DIR'] = errand.segmentFolder;
  const dismissed = Promise.race([
    untilInterrupted(),
    new Promise((resolve) => process.stdin.on('close', resolve).on('end', resolve).resume()),
  ]);
  const agent = createAgent({
    version,
    nativeFolder,
    host: errand.host ?? process.env['SLURMD_NODENAME'],
    isStanding: true,
  });
  const { meta, ticket } = errand;

  // One address that fails is no news, while there are others to try.
  const failures: string[] = [];
  function onProblem(problem: string): void {
    const count = failures.push(problem);
    if (count === ticket.addresses.length || problem.startsWith('was refused'))
      say(`${agent.host} ${count === ticket.addresses.length ? failures[0] : problem}`);
  }

  if (meta === null) {
    await serveBenchmark(agent, ticket, onProblem, dismissed);
  } else {
    const visiting = visitRun(agent, meta, ticket, onProblem);
    if (visiting) await Promise.race([visiting.ended, dismissed.then(() => visiting.leave())]);
  }
  agent.close();
  process.stdin.destroy();
}

async function serveBenchmark(
  agent: Agent,
  ticket: Ticket,
  onProblem: (problem: string) => void,
  dismissed: Promise<unknown>,
): Promise<void> {
  const service = standBy(agent, { onRefused: (reason) => onProblem(`was refused: ${reason}`) });
  const hangUp = dialDoor(ticket, service.uplink.endpoint, onProblem);
  await dismissed;
  await service.endBenchmarks('signal');
  hangUp();
  service.close();
}
