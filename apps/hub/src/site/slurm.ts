/** All that a hub asks of Slurm: one list of the whole cluster's jobs, and to end one. */
import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { codeOf, groupBy, limits, parseHostlist, RankwatchError, stderrOf, truncate } from '@rankwatch/core';
import type { ListedJob } from './listed-job.ts';

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

// oxfmt-ignore
const FIELDS = [
  'JobID', 'ArrayJobID', 'ArrayTaskID', 'HetJobID', 'UserID', 'UserName', 'Account', 'Partition', 'State', 'RestartCnt',
  'NumCPUs', 'NodeList', 'SubmitTime', 'StartTime', 'EndTime', 'exit_code', 'WorkDir', 'Name',
] as const;
type Row = Record<(typeof FIELDS)[number], string>;

/** By the text of their lines. */
type ParsedJobs = Map<string, ListedJob | []>;

const HOLDING = ['RUNNING', 'SUSPENDED', 'COMPLETING'];
/** The controller remembers these for MinJobAge, five minutes by default. Pending jobs would be most of a list. */
const ENDED = [
  'COMPLETED',
  'FAILED',
  'CANCELLED',
  'TIMEOUT',
  'NODE_FAIL',
  'PREEMPTED',
  'OUT_OF_MEMORY',
  'DEADLINE',
];

export interface Scheduler {
  list(): Promise<ListedJob[]>;
  /** Those that srun has started, and that run. */
  stepsOf(job: ListedJob): Promise<{ id: string; name: string }[]>;
  cancel(job: ListedJob): Promise<void>;
}

/** A hub's own defaults for squeue and scancel could hide a job, or ask a question. */
async function run(program: string, words: string[]): Promise<string> {
  const settings = Object.entries(process.env).filter(([name]) => !/^(SQUEUE|SCANCEL|RANKWATCH)_/.test(name));
  const env = { ...Object.fromEntries(settings), SLURM_TIME_FORMAT: '%s' };
  try {
    const options = { env, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES, killSignal: 'SIGKILL' } as const;
    const { stdout, stderr } = await promisify(execFile)(program, words, options);
    // scancel exits with 0 for some of its refusals.
    if (program === 'scancel' && stderr.includes('error')) throw new Error(stderr);
    return stdout;
  } catch (error) {
    const said = stderrOf(error);
    const cause =
      codeOf(error) === 'ENOENT' ? "is not on the hub's PATH" : `failed: ${said || 'it took too long'}`;
    throw new RankwatchError('unavailable', truncate(`${program} ${cause}`, 500), error);
  }
}

/** Most jobs are as they were in the last list. */
const parsed: ParsedJobs = new Map();

export const slurm: Scheduler = {
  async list() {
    // A job's name and folder may hold anything, and must not pass for another job's line.
    const separator = `|${randomBytes(8).toString('hex')}|`;
    const format = FIELDS.map((field) => `${field}:${separator}`).join();
    const states = [...HOLDING, ...ENDED].join();
    return parseJobs(
      await run('squeue', ['--all', '--noheader', `--states=${states}`, `--Format=${format}`]),
      separator,
      parsed,
    );
  },
  async stepsOf({ job, jobIds }) {
    const ids = job.arrayIndex === null ? jobIds : [job.id];
    const text = await run('squeue', [
      '--all',
      '--steps',
      '--noheader',
      `--jobs=${ids.join()}`,
      '--format=%i %j',
    ]);
    return [...text.matchAll(/^[\d_+]+\.(\d+)\S* (.*)$/gm)].map(([, id = '', name = '']) => ({ id, name }));
  },
  // By the id that Slurm shows: the number of an array's last task is also that of the whole array.
  cancel: async ({ job }) => void (await run('scancel', [job.id])),
};

/** A job that `known` has is the same object as before. Afterwards that has just this list's jobs. */
export function parseJobs(text: string, separator: string, known: ParsedJobs = new Map()): ListedJob[] {
  const values = text.split(separator);
  const lines: string[][] = [];
  for (let start = 0; start + FIELDS.length < values.length; start += FIELDS.length)
    lines.push(values.slice(start, start + FIELDS.length));
  const before = new Map(known);
  known.clear();
  return [...groupBy(lines, (line) => valueOf(line, 'HetJobID') || valueOf(line, 'JobID'))].flatMap(
    ([id, own]) => {
      const key = own.map((line) => line.join('\0').trimStart()).join('\0');
      const job = before.get(key) ?? jobOf(id, own.map(rowOf).filter(hasStarted));
      known.set(key, job);
      return job;
    },
  );
}

function valueOf(line: string[], field: keyof Row): string {
  const value = line[FIELDS.indexOf(field)] ?? '';
  return field === 'JobID' ? value.trim() : value === '(null)' || value === 'N/A' ? '' : value;
}

const rowOf = (line: string[]): Row =>
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- It has every field.
  Object.fromEntries(FIELDS.map((field) => [field, valueOf(line, field)])) as Row;

/** A job that was cancelled in the queue never had nodes. */
const hasStarted = ({ NodeList, State }: Row): boolean => NodeList !== '' || HOLDING.includes(State);

function jobOf(id: string, parts: Row[]): ListedJob | [] {
  const leader = parts.find(({ JobID }) => JobID === id) ?? parts[0];
  if (!leader) return [];
  const holding = parts.find(({ State }) => !ENDED.includes(State));
  const named = (text: string): string | null => truncate(text, limits.nameLength) || null;
  const timeOf = (seconds: string): number => (/^\d+$/.test(seconds) ? Number(seconds) * 1000 : Date.now());
  const isTask = /^\d+$/.test(leader.ArrayTaskID);
  const status = Number(leader.exit_code) || 0;
  return {
    runId: siteRunId(`${id} ${leader.UserID} ${leader.RestartCnt} ${leader.SubmitTime}`),
    job: {
      scheduler: 'slurm',
      id: isTask ? `${leader.ArrayJobID}_${leader.ArrayTaskID}` : id,
      arrayIndex: isTask ? Number(leader.ArrayTaskID) : null,
      name: named(leader.Name),
      user: named(leader.UserName) ?? '',
      account: named(leader.Account),
      partition: named(leader.Partition),
      cores: parts.reduce((sum, { NumCPUs }) => sum + (Number(NumCPUs) || 0), 0),
      restarts: Number(leader.RestartCnt) || 0,
    },
    jobIds: [...new Set([id, ...parts.map(({ JobID }) => JobID)])],
    uid: Number(leader.UserID),
    nodeLists: parts.map(({ NodeList }) => NodeList),
    directory: leader.WorkDir,
    state: (holding ?? leader).State,
    startedAt: timeOf(leader.StartTime),
    endedAt: holding ? null : timeOf(leader.EndTime),
    // As waitpid gives it.
    exitCode: status % 128 === 0 ? (status >> 8) % 256 : 128 + (status % 128),
  };
}

const nodeSets = new WeakMap<ListedJob, Set<string>>();

/** An agent's host may have a domain that Slurm's name for it lacks. */
export function hasNode(job: ListedJob, host: string): boolean {
  const nodes =
    nodeSets.get(job) ?? new Set(job.nodeLists.filter(Boolean).flatMap((list) => parseHostlist(list)));
  nodeSets.set(job, nodes);
  return nodes.has(host) || nodes.has(host.replace(/\..*/, ''));
}

/** It is longer than the id of any other run, so that nobody can take one before its job has started. */
export function siteRunId(source: string = randomBytes(16).toString('hex')): string {
  return `0${createHash('sha256').update(source).digest('hex').slice(0, 13)}`;
}

export const isSiteRunId = (id: string): boolean => /^0[\da-f]{13}$/.test(id);
