/** A real job on many hosts, under Slurm and site agents, that runs well and then fails in a known way. It needs root. */
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import {
  formatRanks,
  hostsOfRanks,
  isOpen,
  packRanks,
  type RunView,
  type UnpackedFinding,
} from '@rankwatch/core';
import { medianInterval } from '../../scripts/lib/measure/statistics.js';
import { query } from '../support/fleet.ts';
import { openMpi } from '../support/mpi.ts';
import { hasEnded, Site } from '../support/site.ts';
import { until } from '../support/until.ts';
import { startCountingProxy } from './counting-proxy.ts';
import { figure, median, repeat, tell, type Measure } from './figures.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    hosts: { type: 'string', default: '16' },
    ranks: { type: 'string', default: '256' },
    rounds: { type: 'string', default: '1' },
    json: { type: 'boolean' },
  },
});
const [hostCount, rankCount, rounds] = [Number(values.hosts), Number(values.ranks), Number(values.rounds)];
const ranksPerHost = rankCount / hostCount;
if (!(hostCount >= 3 && Number.isInteger(hostCount) && Number.isInteger(ranksPerHost) && ranksPerHost > 0))
  throw new Error('--hosts must be 3 or more, and --ranks a multiple of it');
if (!(rounds >= 1 && Number.isInteger(rounds))) throw new Error('--rounds must be 1 or more');

const LIKE_RANKS = 128;
const STALL_AFTER_S = 10;
/** For what an agent says of ranks that have just started, and for the stacks that follow a finding. */
const SETTLE_MS = 4000;
const HEALTHY_MS = 8000;
const TIMEOUT_MS = 300_000;
/** So many ranks that start on two processors miss its usual limits. */
const PATIENT_PMIX = 'SLURM_PMIX_TIMEOUT=600 PMIX_MCA_ptl_base_handshake_wait_time=300';

interface Scenario {
  word: string;
  about: string;
  /** For halo.c. Packets are dropped from outside. */
  fault: 'deadlock' | 'computes' | 'crash' | 'packets';
  ranks: number;
  ranksPerHost: number;
  expected: Pick<UnpackedFinding, 'kind' | 'certainty' | 'culprits'>;
  /** Whose bytes count, if not every host's. */
  measured?: { host: string; target: { atMost: number } };
}

const spread = { ranks: rankCount, ranksPerHost };
const [early, late] = [ranksPerHost + (ranksPerHost >> 1), rankCount - 1];
const scenarios: Scenario[] = [
  {
    word: 'deadlock',
    about: 'Two ranks deadlock, and the rest wait in a collective',
    fault: 'deadlock',
    ...spread,
    expected: { kind: 'deadlock', certainty: 'proven', culprits: [early, late] },
  },
  {
    word: 'computes',
    about: `One rank computes in a halo exchange, with a stall limit of ${STALL_AFTER_S} s`,
    fault: 'computes',
    ...spread,
    expected: { kind: 'rank-busy', certainty: 'suspected', culprits: [early] },
  },
  {
    word: 'packets',
    about: `The packets to one host are dropped, with a stall limit of ${STALL_AFTER_S} s`,
    fault: 'packets',
    ...spread,
    expected: {
      kind: 'peer-unreachable',
      certainty: 'suspected',
      culprits: repeat(ranksPerHost, (index) => ranksPerHost + index),
    },
  },
  {
    word: 'crash',
    about: 'One rank crashes',
    fault: 'crash',
    ...spread,
    expected: { kind: 'rank-died', certainty: 'proven', culprits: [early] },
  },
  {
    word: 'like-ranks',
    about: `${LIKE_RANKS} ranks of one host wait in a collective, for two that deadlock on another`,
    fault: 'deadlock',
    ranks: LIKE_RANKS + 2,
    ranksPerHost: LIKE_RANKS,
    expected: { kind: 'deadlock', certainty: 'proven', culprits: [LIKE_RANKS, LIKE_RANKS + 1] },
    measured: { host: 'n1', target: { atMost: 32 } },
  },
];
const unknown = positionals.find((word) => !scenarios.some((each) => each.word === word));
if (unknown) throw new Error(`${unknown} is not one of ${scenarios.map(({ word }) => word).join(', ')}`);

const site = await Site.start({
  // A proof is timed with the default limit, so that no suspicion comes before it.
  config: `site: { rules: [{ partition: other, stall-after: ${STALL_AFTER_S}s }] }`,
  slurm: ['MessageTimeout=60'],
  nodeCount: hostCount,
  agentsOn: [],
  cpus: Math.max(LIKE_RANKS, ranksPerHost),
});
const { cluster } = site;
const proxy = await startCountingProxy(cluster);
const halo = cluster.compile(openMpi, 'site/halo.c', ['-rdynamic']);

/** Seldom, since a finding tells its own time, and each look costs the hub a view. */
function awaitView(id: string, what: string, isWanted: (run: RunView) => unknown): Promise<RunView> {
  let run: RunView | undefined;
  const look = async () => {
    await pause(1000);
    run = await query<RunView>(cluster, 'runs.get', { id });
    return isWanted(run) ? run : undefined;
  };
  return until(() => `${what}, but the verdict is: ${run?.verdict.sentence}`, look, TIMEOUT_MS);
}

async function startJob({ fault, ranks, ranksPerHost: perHost, expected }: Scenario) {
  const hosts = cluster.nodes.slice(0, Math.ceil(ranks / perHost));
  const srun = `srun --mpi=pmix --kill-on-bad-exit -n${ranks} --distribution=plane=${perHost}`;
  // On a real host the ranks have cores of their own, and cannot starve the agent.
  const program = `chrt --idle 0 ${halo} ${fault} ${expected.culprits[0]} ${expected.culprits.at(-1)}`;
  const job = await site.submit(
    `ulimit -c 0; OMPI_MCA_btl=self,vader,tcp ${PATIENT_PMIX} ${srun} ${program}`,
    [
      `--partition=${expected.certainty === 'proven' ? 'main' : 'other'}`,
      `--nodelist=${hosts.join()}`,
      `--nodes=${hosts.length}`,
      `--ntasks-per-node=${perHost}`,
    ],
  );
  await until(
    () => `the job to run:\n${job.output()}`,
    () => /running at|srun: error/.test(job.output()),
    TIMEOUT_MS,
  );
  if (!job.output().includes('running at')) throw new Error(`the job did not start:\n${job.output()}`);
  // Linux shares the processors among sessions first, and each host's ranks are one (autogroups, in sched(7)).
  for (const pid of cluster.processes(new RegExp(`^${halo} `)))
    if (existsSync(`/proc/${pid}/autogroup`)) writeFileSync(`/proc/${pid}/autogroup`, '19');
  const { id } = await site.awaitRun(job, () => true);
  const run = await awaitView(id, 'every rank', ({ watchedRanks }) => watchedRanks === ranks);
  const misplaced = repeat(ranks, (rank) => rank).filter(
    (rank) => hostsOfRanks(run, packRanks([rank]))[0] !== hosts[Math.floor(rank / perHost)],
  );
  if (misplaced.length > 0) throw new Error(`ranks ${formatRanks(misplaced)} are not on their hosts`);
  return { job, id, hosts };
}

const describe = ({ certainty, kind, culprits }: Scenario['expected']) =>
  `${certainty} ${kind} of ${formatRanks(culprits)}`;

async function play(scenario: Scenario) {
  const { job, id, hosts } = await startJob(scenario);
  await pause(SETTLE_MS + HEALTHY_MS);
  const toldAt = Date.now();
  const lift = scenario.fault === 'packets' ? cluster.dropFromNodes('n2') : job.write('fault');
  const droppedAt = Date.now();
  await awaitView(id, 'a finding', ({ findings }) => findings.some(isOpen));
  await pause(SETTLE_MS);
  const { findings } = await awaitView(id, 'the run', () => true);
  const seenAt = Date.now();
  site.cancel(job);
  lift?.();
  await awaitView(id, 'the end', hasEnded);

  const faults = job.output().match(/(?<=^fault at )\d+/gm) ?? [droppedAt];
  const faultAt = Math.min(...faults.map(Number));
  const finding = findings.find(isOpen) ?? findings[0]!;
  const isRight =
    findings.length === 1 && finding.openedAt > faultAt && describe(finding) === describe(scenario.expected);
  for (const each of findings) tell(`    ${each.status}, ${describe(each)}: ${each.summary}`);
  if (!isRight) tell(`    WRONG: there should be one finding, a ${describe(scenario.expected)}`);
  const kilobytes = (since: number, upTo: number) =>
    (scenario.measured ? [scenario.measured.host] : hosts).map(
      (host) => proxy.bytesFrom(host, since, upTo) / 1000,
    );
  return {
    isRight,
    seconds: (finding.openedAt - faultAt) / 1000,
    healthy: median(kilobytes(toldAt - HEALTHY_MS, toldAt)) / (HEALTHY_MS / 1000),
    stuck: kilobytes(faultAt, finding.openedAt),
    after: median(kilobytes(finding.openedAt + 1, Math.min(seenAt, finding.openedAt + SETTLE_MS))),
  };
}

async function measure(scenario: Scenario): Promise<void> {
  const { word, about, ranks, measured } = scenario;
  tell(`${about}: ${ranks} real ranks on ${Math.ceil(ranks / scenario.ranksPerHost)} hosts`);
  const results: Awaited<ReturnType<typeof play>>[] = [];
  while (results.length < rounds) results.push(await play(scenario));
  const overRounds = (each: Measure, pick: (result: (typeof results)[number]) => number) =>
    figure(
      { ...each, key: `${word}.${each.key}` },
      median(results.map(pick)),
      medianInterval(results.map(pick)),
    );
  figure(
    { key: `${word}.wrong`, about: 'rounds with a wrong or further finding', target: { atMost: 0 } },
    results.filter(({ isRight }) => !isRight).length,
  );
  overRounds({ key: 'seconds', about: 'from the fault to the finding', unit: 's' }, ({ seconds }) => seconds);
  overRounds({ key: 'healthy', about: 'a host sends while healthy', unit: 'KB/s' }, ({ healthy }) => healthy);
  overRounds({ key: 'stuckKB', about: 'it sends from the fault to the finding', unit: 'KB' }, ({ stuck }) =>
    median(stuck),
  );
  figure(
    { key: `${word}.mostKB`, about: 'the most of any host and round', unit: 'KB', ...measured },
    Math.max(...results.flatMap(({ stuck }) => stuck)),
  );
  overRounds(
    { key: 'afterKB', about: `in the ${SETTLE_MS / 1000} s after it, for stacks`, unit: 'KB' },
    ({ after }) => after,
  );
}

try {
  for (const host of cluster.nodes) await site.startAgent(host, [], proxy.url);
  for (const scenario of scenarios)
    if (positionals.length === 0 || positionals.includes(scenario.word)) await measure(scenario);
} finally {
  await cluster.close();
}
