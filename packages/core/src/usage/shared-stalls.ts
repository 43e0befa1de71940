/** Says once what many stuck jobs have in common. It states what their findings show, and guesses at no cause. */
import { groupBy } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { describeMount } from '../formats/outside.ts';
import { truncate } from '../formats/text.ts';
import { countOf, formatCount } from '../formats/units.ts';
import type { Mount } from '../model/outside.ts';
import { sumOf } from '../state/held-bytes.ts';
import type { Idling } from './cluster-view.ts';
import { serverOf, type StuckJob, type Symptom } from './stuck-job.ts';

/** Fewer are read faster one by one, and may be chance. */
const LEAST_JOBS = 5;
const MINUTE_MS = 60_000;
/** The largest. The jobs of any others are listed one by one. */
const MOST_STALLS = 8;
const MOST_MOUNTS_NAMED = 3;

export const LOOK_FOR_SHARED =
  'Look for what they share, such as a file system, a switch or a change of software.';

export interface SharedStall {
  /** It stays the same while jobs join and leave. */
  key: string;
  sentence: string;
  nextStep: string;
  jobCount: number;
  /** All of their idle cores, and the shortest time. Null while ranks of each still make calls. */
  idling: Idling | null;
}

interface Group {
  key: string;
  type: Symptom['type'];
  jobs: StuckJob[];
}

const mountOf = ({ symptom }: StuckJob): Mount[] => (symptom?.type === 'mount' ? [symptom.mount] : []);

/** Jobs come to a file system that hangs each in their own time, so when they stopped does not matter. */
function byServer(jobs: StuckJob[]): Group[] {
  const keyOf = (job: StuckJob): string =>
    mountOf(job)
      .map((mount) => serverOf(mount) ?? describeMount(mount))
      .join();
  return [...groupBy(jobs, keyOf)].map(([key, alike]) => ({
    key: `mount ${key}`,
    type: 'mount',
    jobs: alike,
  }));
}

/** The jobs of each minute in which enough stopped. Such minutes that overlap make one group. */
function byTime(type: Symptom['type'], all: StuckJob[]): Group[] {
  const jobs = all.toSorted((a, b) => a.stoppedAt - b.stoppedAt);
  const spans: { start: number; end: number }[] = [];
  jobs.forEach(({ stoppedAt }, start) => {
    const end = start + LEAST_JOBS;
    if ((jobs[end - 1]?.stoppedAt ?? Infinity) - stoppedAt > MINUTE_MS) return;
    const last = spans.at(-1);
    if (last && start < last.end) last.end = end;
    else spans.push({ start, end });
  });
  return spans.map(({ start, end }, index) => ({
    key: `${type} ${index}`,
    type,
    jobs: jobs.slice(start, end),
  }));
}

function describeMounts(jobs: StuckJob[]): Pick<SharedStall, 'sentence' | 'nextStep'> {
  const mounts = [...new Map(jobs.flatMap(mountOf).map((mount) => [mount.point, mount])).values()];
  const [first] = mounts;
  const server = first && serverOf(first);
  const points = mounts.map(({ point }) => point).toSorted();
  const more =
    points.length > MOST_MOUNTS_NAMED ? ` and ${formatCount(points.length - MOST_MOUNTS_NAMED)} more` : '';
  const what =
    first && mounts.length === 1
      ? describeMount(first)
      : `mounts of ${server}: ${points.slice(0, MOST_MOUNTS_NAMED).join(', ')}${more}`;
  return {
    sentence: `are blocked on ${what}.`,
    nextStep: `Check that ${server ?? first?.point} still answers, and read \`dmesg\` on one of their hosts.`,
  };
}

function describe({ type, jobs }: Group): Pick<SharedStall, 'sentence' | 'nextStep'> {
  if (type === 'mount') return describeMounts(jobs);
  if (type === 'stopped') {
    const minutes = Math.ceil(((jobs.at(-1)?.stoppedAt ?? 0) - (jobs[0]?.stoppedAt ?? 0)) / MINUTE_MS);
    return {
      sentence: `stopped within ${minutes > 1 ? `${minutes} minutes` : 'the same minute'}. Nothing shows why.`,
      nextStep: LOOK_FOR_SHARED,
    };
  }
  const hosts = new Set(jobs.flatMap(({ symptom }) => (symptom && 'hosts' in symptom ? symptom.hosts : [])));
  const named = `${countOf(hosts.size, 'host')}: ${truncate(formatHostlist(hosts), 120)}`;
  if (type === 'ports')
    return {
      sentence: `stand still, and a network port has gone down on ${named}.`,
      nextStep: 'Check the links of these hosts, and what they share, such as a switch.',
    };
  return type === 'silent'
    ? {
        sentence: `have had no report from ${named}.`,
        nextStep:
          'Check whether these hosts can be reached and their agents still run, and what they share, such as a switch.',
      }
    : {
        sentence: `have connections that fail, to or from ${named}.`,
        nextStep: 'Check the links and routes of these hosts, and what they share, such as a switch.',
      };
}

function stallOf(group: Group): SharedStall {
  const { key, jobs } = group;
  const { sentence, nextStep } = describe(group);
  const owners = new Set(jobs.map(({ owner }) => owner));
  const whose = owners.size === 1 ? [...owners].join() : countOf(owners.size, 'owner');
  const idle = jobs.flatMap(({ idling }) => (idling?.idleMs ? idling : []));
  const idleMs = idle.reduce((least, each) => Math.min(least, each.idleMs), Infinity);
  return {
    key,
    sentence: `${countOf(jobs.length, 'job')} of ${whose} ${sentence}`,
    nextStep,
    jobCount: jobs.length,
    idling: idle.length > 0 ? { cores: sumOf(idle, ({ cores }) => cores), idleMs } : null,
  };
}

export interface SortedJobs {
  /** The largest first. */
  stalls: { stall: SharedStall; jobs: StuckJob[] }[];
  others: StuckJob[];
}

export function findSharedStalls(all: readonly StuckJob[]): SortedJobs {
  const stalls = [...groupBy(all, ({ symptom }) => symptom?.type)]
    .flatMap(([type, jobs]) =>
      type === undefined ? [] : type === 'mount' ? byServer(jobs) : byTime(type, jobs),
    )
    .filter(({ jobs }) => jobs.length >= LEAST_JOBS)
    .toSorted((a, b) => b.jobs.length - a.jobs.length)
    .slice(0, MOST_STALLS)
    .map((group) => ({ stall: stallOf(group), jobs: group.jobs }));
  const shared = new Set(stalls.flatMap(({ jobs }) => jobs));
  return { stalls, others: all.filter((job) => !shared.has(job)) };
}
