/** A process of simulated agents. It takes orders on stdin, one JSON value a line, and answers each on stdout. */
import { createInterface } from 'node:readline';
import { SimulatedJob } from '../support/simulated-job.ts';
import { until } from '../support/until.ts';

export interface HostRanks {
  hub: { url: string; token: string };
  runs: number;
  hostsPerRun: number;
  ranksPerHost: number;
  stallAfterMs: number;
  /** It plays every host whose number leaves `index` when divided by `of`. */
  part: { index: number; of: number };
}
export type Order =
  | ['start', HostRanks]
  | ['straggle', run: number, rank: number]
  | ['resume', run: number]
  | ['add events']
  | ['deliver'];

/** A hub at its limit takes long, and that is a figure too. */
const DELIVERY_PATIENCE_MS = 300_000;
const jobs: SimulatedJob[] = [];

async function start({ runs, hostsPerRun: hosts, part, ...rest }: HostRanks): Promise<void> {
  for (let run = 0; run < runs; run++) {
    const hostsBefore = run * hosts;
    const plays = (host: number) => (hostsBefore + host) % part.of === part.index;
    jobs.push(new SimulatedJob({ ...rest, id: `simulated${run}`, hosts, hostsBefore, plays }));
  }
  await Promise.all(jobs.map((job) => job.start()));
}

for await (const line of createInterface(process.stdin)) {
  const order = JSON.parse(line) as Order;
  if (order[0] === 'start') await start(order[1]);
  else if (order[0] === 'straggle') jobs[order[1]]!.straggle(order[2]);
  else if (order[0] === 'resume') jobs[order[1]]!.resume();
  else if (order[0] === 'add events') for (const job of jobs) job.tellStep();
  else
    await until(
      'the hub to store every event',
      () => jobs.every((job) => job.isDelivered),
      DELIVERY_PATIENCE_MS,
    );
  console.log(Date.now());
}
process.exit();
