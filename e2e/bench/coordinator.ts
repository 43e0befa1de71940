/**
 * What frames and ticks cost a hub's main thread, with no socket and no store. The agents are simulated, and so is the time:
 * each sends a frame a second and samples every third, as a site's agents do.
 */
import { parseArgs } from 'node:util';
import { serialize } from 'node:v8';
import { AgentSession, Coordinator, type DiagnosisPort } from '../../packages/coordinator/src/index.ts';
import {
  applyEvent,
  createRunState,
  decodeAgentMessage,
  encodeMessage,
  foldSummaries,
  PROTOCOL,
  receiveFrame,
  asRunning,
  SITE_ORIGIN,
  type RankSummary,
  type RunEvent,
} from '@rankwatch/core';
import { META, stepInfo } from '@rankwatch/core/testing';
import { figure, medianOf, repeat, tell } from './figures.ts';

const TICK_MS = 250;
const SAMPLE_EVERY_MS = 3000;
const CALLS = ['MPI_Sendrecv', 'MPI_Allreduce', 'MPI_Waitall'];

const { values } = parseArgs({
  options: { percent: { type: 'string', default: '100' }, json: { type: 'boolean' } },
});
const scaled = (count: number): number => Math.ceil((count * Number(values.percent)) / 100);

/** A large step's events are serialised, as for the other thread. What that thread does with them is for `diagnosis` to measure. */
const diagnosis: DiagnosisPort = {
  schedule: (pass) => pass(),
  openCopy: () => ({
    take: (events) => void serialize(events),
    diagnose: () => new Promise(() => {}),
    close() {},
  }),
};

interface Host {
  name: string;
  ranks: number[];
  size: number;
  coordinator: Coordinator;
  session: AgentSession;
}

type Script = (rank: number, size: number, clockMs: number) => RankSummary;

/** Pids with gaps, and counters that differ from rank to rank. */
const waiting: Script = (rank, size, sinceMs) => ({
  rank,
  pid: 3_100_000 + 3 * (rank % 128) + (rank % 3),
  state: 'waiting',
  ops: 2 * (40 * sinceMs + ((rank * 37) % 101)) + 1,
  completed: 40 * sinceMs + ((rank * 37) % 101),
  sinceMs,
  call: 'MPI_Recv',
  peer: (rank + 1) % size,
  tag: 7,
  bytes: 65_536,
  site: 'halo.c:230',
  setup: 1,
});

const moving: Script = (rank, size, clockMs) =>
  size <= 256
    ? { ...waiting(rank, size, clockMs), call: CALLS[((rank * rank + clockMs) % 7) % 3]! }
    : asRunning(waiting(rank, size, clockMs));

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function frameOf({ coordinator }: Host, events: RunEvent[]): string {
  const end = { seq: 0, answered: 0, wantsStored: false };
  // A frame from a socket is one piece of text.
  return Buffer.from(encodeMessage({ type: 'events', run: coordinator.run.meta.id, events, end })).toString();
}

function sampleOf(host: Host, clockMs: number, script: Script): string {
  const summaries = foldSummaries(host.ranks.map((rank) => script(rank, host.size, clockMs)));
  return frameOf(host, [
    { type: 'host', host: host.name, clockMs, silent: false, machine: null },
    { type: 'samples', step: '0', host: host.name, summaries, details: [], stacks: [] },
  ]);
}

const deliver = (frames: [Host, string][]): number =>
  cpuMs(() => frames.forEach(([{ session }, frame]) => receiveFrame(session, decodeAgentMessage, frame)));

async function startJob(id: string, hostCount: number, ranksPerHost: number): Promise<Host[]> {
  const [meta, size] = [{ ...META, id, stallAfterMs: 300_000 }, hostCount * ranksPerHost];
  const run = createRunState(meta, 'ada');
  applyEvent(run, {
    type: 'attachment',
    attachment: { id: SITE_ORIGIN, kind: SITE_ORIGIN, host: '', value: {} },
  });
  const coordinator = new Coordinator({ run, mayLoseRanks: true, diagnosis });
  const hosts = repeat(hostCount, (index): Host => {
    const session = new AgentSession(
      { send() {}, backlogBytes: () => 0, close() {} },
      {
        greet() {},
        open: () => coordinator,
        onTaken() {},
        onRefused(_, error) {
          throw error;
        },
      },
    );
    session.receive({ type: 'hello', protocol: PROTOCOL.newest, host: `n${index}`, version: 'simulated' });
    session.receive({ type: 'open', meta, isLog: false });
    return {
      name: `n${index}`,
      ranks: repeat(ranksPerHost, (own) => index * ranksPerHost + own),
      size,
      coordinator,
      session,
    };
  });
  await new Promise(setImmediate);
  return hosts;
}

const announce = (hosts: Host[]): number =>
  deliver(hosts.map((host) => [host, frameOf(host, [{ type: 'step', step: stepInfo(host.size) }])]));

/** It measures each round of samples after the first `warmMs`. */
function measureHealthy(key: string, hosts: Host[], warmMs: number): void {
  const coordinators = new Set(hosts.map(({ coordinator }) => coordinator));
  const heartbeats = hosts.map((host) => frameOf(host, []));
  announce(hosts);
  const rounds = repeat(warmMs / SAMPLE_EVERY_MS + 10, (round) => {
    const spent = { frames: 0, ticks: 0 };
    const turns = SAMPLE_EVERY_MS / TICK_MS;
    for (let turn = 0; turn < turns; turn++) {
      const clockMs = round * SAMPLE_EVERY_MS + turn * TICK_MS;
      const frames = hosts.flatMap((host, index): [Host, string][] => {
        if (clockMs === 0 || index % turns === turn) return [[host, sampleOf(host, clockMs, moving)]];
        return index % 4 === turn % 4 ? [[host, heartbeats[index]!]] : [];
      });
      spent.frames += deliver(frames);
      spent.ticks += cpuMs(() => coordinators.forEach((each) => each.tick(TICK_MS)));
    }
    return spent;
  }).slice(-10);
  for (const part of ['frames', 'ticks'] as const)
    medianOf(
      { key: `${key}${part === 'frames' ? 'Frames' : 'Ticks'}Percent`, about: part, unit: '% of a core' },
      rounds.map((spent) => (100 * spent[part]) / SAMPLE_EVERY_MS),
    );
  medianOf(
    { key: `${key}Percent`, about: 'both', unit: '% of a core', target: { atMost: 25 } },
    rounds.map(({ frames, ticks }) => (100 * (frames + ticks)) / SAMPLE_EVERY_MS),
  );
}

async function measureStall(hostCount: number): Promise<void> {
  const takeMs: number[] = [];
  for (let turn = 0; turn < 7; turn++) {
    const hosts = await startJob('stalled', hostCount, 128);
    announce(hosts);
    const frames = hosts.map((host): [Host, string] => [host, sampleOf(host, 7_200_000, waiting)]);
    const before = process.memoryUsage.rss();
    takeMs.push(deliver(frames));
    if (turn > 0) continue;
    const grownMiB = Math.round((process.memoryUsage.rss() - before) / 2 ** 20);
    figure(
      { key: 'stallMiB', about: 'memory that its summaries take', unit: 'MiB', target: { atMost: 150 } },
      grownMiB,
    );
    figure(
      { key: 'stallFrameBytes', about: "a host's frame", unit: 'bytes', target: { atMost: 2048 } },
      frames[0]![1].length,
    );
    figure(
      { key: 'runningFrameBytes', about: 'the same while it ran', unit: 'bytes' },
      sampleOf(hosts[0]!, 7_200_000, moving).length,
    );
  }
  medianOf({ key: 'stallMs', about: 'taking in all summaries', unit: 'ms', target: { atMost: 400 } }, takeMs);
}

/** The history takes an entry for every rank, as the hosts tell that they have stopped. */
function measureOnset(hosts: Host[], sinceMs: number): void {
  const turns = SAMPLE_EVERY_MS / TICK_MS;
  const tickMs = repeat(2 * turns, (turn) => {
    const due = hosts.filter((_, index) => index % turns === turn % turns);
    const stopped: Script = (rank, size) => waiting(rank, size, sinceMs);
    deliver(due.map((host) => [host, sampleOf(host, sinceMs + SAMPLE_EVERY_MS + turn * TICK_MS, stopped)]));
    return cpuMs(() => hosts[0]!.coordinator.tick(TICK_MS));
  });
  figure({ key: 'onsetTickMs', about: 'the longest tick as it stalls', unit: 'ms' }, Math.max(...tickMs));
}

const largeHosts = scaled(7813);
tell(`A stall of ${largeHosts} simulated hosts with 128 ranks each`);
await measureStall(largeHosts);
tell('That job while it is healthy');
const large = await startJob('largejob', largeHosts, 128);
measureHealthy('large', large, 15_000);
measureOnset(large.splice(0), 48_000);

/** Five hosts on average. Over a third of the ranks are in jobs small enough to tell all of each. */
const HOSTS_OF_JOBS = [1, 1, 2, 2, 2, 4, 4, 4, 10, 20];
const jobs: Host[][] = [];
for (let index = 0; index < scaled(2000); index++)
  jobs.push(await startJob(`sitejob${index}`, HOSTS_OF_JOBS[index % 10]!, 64));
tell(`${jobs.length} healthy jobs on ${jobs.flat().length} simulated hosts with 64 ranks each`);
measureHealthy('site', jobs.flat(), 30_000);
