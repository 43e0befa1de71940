/** Each contender takes one measurement on the same two processors. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { root } from '../checkout.js';
import { outputOf } from '../commands.js';
import { nativePackage } from '../make.js';
import { ScriptError } from '../script.js';
import { capture } from './capture.js';

/**
 * @typedef {{ name: string, measure: () => Promise<number> }} Contender
 * @typedef {{ benchmark: string, bytes: number, iterations: number, warmup?: number }} Work
 * @typedef {{ cpu: number, residentBytes: number }[]} Ranks
 */

const RANKWATCH = [process.execPath, join(root, 'bin/rankwatch.js')];
const ROW_VALUE = /"value": ?([\d.e+-]+),/;

const warmupOf = (/** @type {Work} */ work) => String(work.warmup ?? Math.ceil(work.iterations / 4));

/** @param {Work} work */
function workWords(work) {
  return [
    work.benchmark,
    '--sizes',
    String(work.bytes),
    '--iterations',
    String(work.iterations),
    '--warmup',
    warmupOf(work),
  ];
}

/**
 * What `rankwatch bench` says of its ranks.
 * @param {string[]} words
 * @returns {Ranks}
 */
export function ranksOf(words) {
  const [program = '', ...rest] = RANKWATCH;
  const output = outputOf(program, [...rest, 'bench', ...words, '--json']);
  if (output === undefined) throw new ScriptError(`rankwatch bench ${words.join(' ')} failed`);
  /** @type {{ ranks: Ranks }} */
  const { ranks } = JSON.parse(output);
  return ranks;
}

/**
 * The product as a user runs it, with its telemetry written and an agent reading it.
 * @param {string} name
 * @param {Work} work
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} [settings]
 * @returns {Contender}
 */
export function product(name, work, words, settings) {
  return {
    name,
    measure: () =>
      capture([...RANKWATCH, 'bench', ...workWords(work), ...words, '--json'], ROW_VALUE, settings),
  };
}

/**
 * The same benchmark code on an MPI library, with no probe and no agent to slow it.
 * @param {import('./mpi-libraries.js').MpiLibrary} library
 * @param {Work} work
 * @param {'shm' | 'tcp'} transport
 * @param {number[]} cpus
 * @returns {Contender}
 */
export function mpi({ name, command, settings }, work, transport, cpus) {
  return {
    name,
    measure: () =>
      capture([...command, ...workWords(work), '--cpus', cpus.join()], ROW_VALUE, settings[transport]),
  };
}

/**
 * @param {'cache-line' | 'socket' | 'memcpy'} name
 * @param {number[]} cpus
 * @returns {Contender}
 */
export function limit(name, cpus) {
  const program = join(nativePackage, 'build/rankwatch-limits');
  return { name, measure: () => capture([program, name, ...cpus.map(String)], /^([\d.e+-]+)\n/) };
}

/**
 * @param {Work} work
 * @param {number[]} cpus
 * @returns {Contender}
 */
export function fiPingpong({ bytes, iterations }, cpus) {
  const options = ['-p', 'tcp', '-d', 'lo', '-e', 'rdm', '-S', String(bytes), '-I', String(iterations)];
  const on = (/** @type {number} */ side) => ['taskset', '-c', String(cpus[side]), 'fi_pingpong', ...options];
  const microseconds = /([\d.]+) +[\d.]+\n/;
  async function client() {
    // Its port, 47592, in the state LISTEN.
    while (!/:B9E8 \S+ 0A /.test(readFileSync('/proc/net/tcp', 'utf8')))
      await pause(10, undefined, { ref: false });
    return await capture([...on(1), '127.0.0.1'], microseconds);
  }
  return {
    name: 'fi_pingpong',
    measure: async () => (await Promise.all([capture(on(0), microseconds), client()]))[1],
  };
}

/**
 * @param {string} prefix has MVAPICH, which brings the OSU binaries
 * @param {Work} work
 * @param {number[]} cpus
 * @returns {Contender[]} watched, and bare
 */
export function osu(prefix, work, cpus) {
  const name = { latency: 'osu_latency', bandwidth: 'osu_bw' }[work.benchmark] ?? 'osu_mbw_mr';
  const command = [
    join(prefix, 'bin/mpirun'),
    '-np',
    '2',
    '-bind-to',
    `user:${cpus.join()}`,
    join(prefix, 'libexec/osu-micro-benchmarks/mpi/pt2pt', name),
    '-m',
    `${work.bytes}:${work.bytes}`,
    '-i',
    String(work.iterations),
    '-x',
    warmupOf(work),
  ];
  const measure = (/** @type {string[]} */ words) =>
    capture(words, /^\d+ .* ([\d.]+)\n/m, { UCX_TLS: 'self,sm' });
  return [
    { name: `${name}, watched`, measure: () => measure([...RANKWATCH, 'watch', '--', ...command]) },
    { name, measure: () => measure(command) },
  ];
}

/**
 * Milliseconds from killing a rank in the middle of a transfer until `rankwatch bench` has named it and exited.
 * @param {string[]} words
 * @returns {Contender}
 */
export function killedRank(words) {
  const [program = '', ...rest] = RANKWATCH;
  async function measure() {
    const child = spawn(program, [
      ...rest,
      'bench',
      'bandwidth',
      '--sizes',
      '1,64M',
      '--iterations',
      '2000',
      ...words,
    ]);
    const closed = once(child, 'close');
    let said = '';
    child.stderr.on('data', (text) => (said += String(text)));
    await Promise.race([once(child.stdout, 'data'), closed]);
    const segments = readdirSync(process.env.RANKWATCH_DIR ?? '', { recursive: true }).join();
    const pid = Number(/-pid(\d+)-rank1-/.exec(segments)?.[1]);
    const killedMs = performance.now();
    if (pid > 0) process.kill(pid, 'SIGKILL');
    else child.kill();
    await closed;
    if (!/: Rank 1 on /.test(said)) throw new ScriptError(`the killed rank was not named: ${said}`);
    return performance.now() - killedMs;
  }
  return { name: words.join(' '), measure };
}
