/** From the frames of simulated agents to the finding, through a real coordinator. Each stall and size has a process of its own. */
import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as yieldToTasks } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { AgentSession, Coordinator } from '@rankwatch/coordinator';
import {
  createRunState,
  decodeAgentMessage,
  encodeMessage,
  PROTOCOL,
  receiveFrame,
  type HubMessage,
} from '@rankwatch/core';
import { META } from '@rankwatch/core/testing';
import { figure, median, medianOf, repeat, tell } from './figures.ts';
import { StalledJob, stalls } from './stalls.ts';
import { peakRssMiB } from './usage.ts';

const TICK_MS = 250;
const MAX_TICKS = 10;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, frames: { type: 'string' } },
});
const chosenSizes = positionals.map(Number).filter(Number.isInteger);
const chosenNames = positionals.filter((word) => word in stalls);
const sizes = chosenSizes.length > 0 ? chosenSizes : [100_000, 1_000_000];
const names = chosenNames.length > 0 ? chosenNames : Object.keys(stalls);

/** The time that the coordinator works, without that in which the agents make their answers. */
async function timeToFinding(job: StalledJob, frames: Buffer, finds: string): Promise<number> {
  let [workMs, startedAt, foundMs] = [0, 0, NaN];
  const timed = (work: () => void) => {
    startedAt = performance.now();
    work();
    workMs += performance.now() - startedAt;
  };
  const coordinator = new Coordinator({
    run: createRunState(META, 'bench'),
    onEvent(event) {
      if (event.type !== 'finding' || foundMs >= 0) return;
      foundMs = workMs + performance.now() - startedAt;
      const found = `${event.finding.certainty} ${event.finding.kind}`;
      if (found !== finds) throw new Error(`it found ${found}: ${event.finding.summary}`);
    },
  });
  let asked: [host: number, HubMessage][] = [];
  const hub = {
    greet() {},
    open: () => coordinator,
    onTaken() {},
    onRefused: (_: unknown, error: unknown) => void fail(error),
  };
  const sessions = repeat(job.hostCount, (host) => {
    const connection = {
      send: (message: HubMessage) => void asked.push([host, message]),
      backlogBytes: () => 0,
      close() {},
    };
    return new AgentSession(connection, hub);
  });
  const send = (host: number, frame: string) => receiveFrame(sessions[host]!, decodeAgentMessage, frame);
  for (const host of sessions.keys()) {
    send(host, encodeMessage({ type: 'hello', protocol: PROTOCOL.newest, host: `n${host}`, version: '' }));
    send(host, encodeMessage({ type: 'open', meta: META, isLog: false }));
  }
  await yieldToTasks();
  for (const host of sessions.keys()) for (const frame of job.opening(host)) send(host, frame);
  coordinator.tick(TICK_MS);

  timed(() => {
    for (let at = 0, end = 0; at < frames.length; at = end + 1) {
      const space = frames.indexOf(' ', at);
      end = frames.indexOf('\n', space);
      send(Number(frames.toString('latin1', at, space)), frames.toString('utf8', space + 1, end));
    }
  });
  for (let ticks = 0; Number.isNaN(foundMs); await yieldToTasks()) {
    const answers = asked.flatMap(([host, message]) => {
      const own =
        message.type === 'observe'
          ? job.answer(message.round)
          : message.type === 'pull'
            ? job.pulled(host, message, coordinator.run.hosts[host]!.answered)
            : [];
      return own.map((frame) => [host, frame] as const);
    });
    asked = [];
    if (answers.length > 0) timed(() => answers.forEach(([host, frame]) => send(host, frame)));
    else if (ticks++ < MAX_TICKS) timed(() => coordinator.tick(TICK_MS));
    else throw new Error('it found nothing');
  }
  return foundMs;
}

function fail(error: unknown): never {
  console.error(error);
  process.exit(1);
}

async function measure(name: string, size: number, file: string): Promise<void> {
  const [job, frames, times] = [new StalledJob(stalls[name]!, size), readFileSync(file), [] as number[]];
  // The first run warms the compiler, as a hub's earlier jobs have.
  for (let run = 0; run <= (size > 100_000 ? 6 : 12); run++) {
    times.push(await timeToFinding(job, frames, stalls[name]!.finds));
    await yieldToTasks();
    globalThis.gc?.();
  }
  console.log(JSON.stringify({ times: times.slice(1), peakMiB: peakRssMiB(process.pid) }));
}

function compare(name: string, folder: string): void {
  const { about, largest = Infinity } = stalls[name]!;
  const medians = new Map<number, number[]>();
  tell(`Simulated ranks: ${about}`);
  for (const size of sizes.filter((each) => each <= largest)) {
    const [job, file] = [new StalledJob(stalls[name]!, size), join(folder, 'frames')];
    const [output, bytes] = [openSync(file, 'w'), [] as number[]];
    for (let host = 0; host < job.hostCount; host++)
      bytes.push(job.stall(host).reduce((sum, frame) => sum + writeSync(output, `${host} ${frame}\n`), 0));
    closeSync(output);
    const words = [
      ...process.execArgv.filter((word) => word.includes('prof')),
      '--expose-gc',
      process.argv[1]!,
    ];
    const printed = execFileSync(process.execPath, [...words, '--frames', file, name, String(size)], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const { times, peakMiB } = JSON.parse(printed.toString()) as { times: number[]; peakMiB: number };
    const [key, ranks] = [`${name} ${size}`, `${size.toLocaleString('en')} ranks`];
    const atMost = { 100_000: 250, 1_000_000: 3000 }[size];
    medianOf({ key: `${key} ms`, about: ranks, unit: 'ms', ...(atMost && { target: { atMost } }) }, times);
    const memory = { key: `${key} MiB`, about: 'peak memory, with the frames', unit: 'MiB' };
    figure({ ...memory, ...(size === 1_000_000 && { target: { atMost: 1024 } }) }, Math.round(peakMiB));
    figure(
      { key: `${key} bytes`, about: "a host's first report of it, median", unit: 'bytes' },
      median(bytes),
    );
    const smaller = medians.set(size, times).get(size / 10);
    if (smaller)
      medianOf(
        { key: `${key} growth`, about: 'times the cost of a tenth as many', target: { atMost: 12 } },
        times.map((ms, run) => ms / smaller[run]!),
      );
  }
}

if (values.frames) await measure(names[0]!, sizes[0]!, values.frames);
else {
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-bench-'));
  try {
    for (const name of names) compare(name, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
