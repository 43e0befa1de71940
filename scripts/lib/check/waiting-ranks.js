/**
 * A stuck rank spins, and a run of the tests has a dozen at a time. This process keeps all such ranks of the run in
 * one cgroup, so that together they take one share of the processors. A rank that moves goes back. It needs root.
 */
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmdirSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

const LOOK_EVERY_MS = 200;
const LOOKS_UNTIL_STUCK = 2;
/** In telemetry/layout.h: the place of the first section, which holds the threads, each starting with its version. */
const THREADS_SECTION = 20;
const SUMMARY_BYTES = 4096;
/** What MPI_Init adds to a version. Until then a rank that stands still is working. */
const VERSION_AFTER_INIT = 4;

const owner = Number(process.argv[2]);
const [, ownGroup = ''] =
  /^\d+:cpu(?:,cpuacct)?:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8')) ?? [];
const usual = join('/sys/fs/cgroup/cpu', ownGroup);
const waiting = join(usual, `rankwatch-tests-${owner}`);

/** @type {Map<number, { segment?: number, isOurs: boolean, looks: number, versions?: string, stillFor: number }>} */
const known = new Map();
const page = Buffer.alloc(SUMMARY_BYTES);

/**
 * @param {number} pid
 * @returns {boolean}
 */
function descendsFromOwner(pid) {
  const parent = Number(/\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1]);
  return parent === owner || (parent > 1 && descendsFromOwner(parent));
}

/** @param {number} pid */
function openSegment(pid) {
  const range = /^(\S+) rw-s .*-rank\d+-of\d+/m.exec(readFileSync(`/proc/${pid}/maps`, 'utf8'))?.[1];
  return range === undefined ? undefined : openSync(`/proc/${pid}/map_files/${range}`, 'r');
}

/**
 * @param {number} segment
 * @returns {string | undefined} nothing before MPI has started
 */
function readVersions(segment) {
  readSync(segment, page, 0, SUMMARY_BYTES, 0);
  const [first, stride] = [page.readUInt32LE(THREADS_SECTION), page.readUInt32LE(THREADS_SECTION + 4)];
  const count = Math.min(8, Math.floor((SUMMARY_BYTES - first) / stride));
  const versions = Array.from({ length: count }, (_, slot) => page.readUInt32LE(first + slot * stride));
  return (versions[0] ?? 0) >= VERSION_AFTER_INIT ? versions.join() : undefined;
}

/** @param {number} pid */
function lookAt(pid) {
  const entry = known.get(pid) ?? { isOurs: descendsFromOwner(pid), looks: 0, stillFor: 0 };
  known.set(pid, entry);
  // Ever less often, since most processes never become ranks.
  const isDue = ++entry.looks < 16 ? entry.looks % 2 === 0 : Number.isInteger(Math.log2(entry.looks));
  if (entry.isOurs && isDue) entry.segment ??= openSegment(pid);
  if (entry.segment === undefined) return;

  const versions = readVersions(entry.segment);
  const wasStuck = entry.stillFor >= LOOKS_UNTIL_STUCK;
  entry.stillFor = versions !== undefined && versions === entry.versions ? entry.stillFor + 1 : 0;
  entry.versions = versions;
  if (entry.stillFor >= LOOKS_UNTIL_STUCK !== wasStuck)
    writeFileSync(join(wasStuck ? usual : waiting, 'cgroup.procs'), String(pid));
}

function look() {
  const living = new Set(readdirSync('/proc').map(Number).filter(Boolean));
  for (const [pid, { segment }] of known) {
    if (living.has(pid)) continue;
    if (segment !== undefined) closeSync(segment);
    known.delete(pid);
  }
  for (const pid of living) {
    try {
      lookAt(pid);
    } catch {
      // It has just ended, or a test has garbled its segment.
    }
  }
}

function end() {
  for (const pid of readFileSync(join(waiting, 'cgroup.procs'), 'utf8').match(/\d+/g) ?? [])
    writeFileSync(join(usual, 'cgroup.procs'), pid);
  rmdirSync(waiting);
  process.exit();
}

mkdirSync(waiting);
setInterval(look, LOOK_EVERY_MS);
process.stdin.on('end', end).resume();
