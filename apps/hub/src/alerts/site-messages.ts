/** The words of the mails about a site's jobs, and of the summary for its operators. */
import {
  countOf,
  findSharedStalls,
  formatCommand,
  formatDuration,
  groupBy,
  LOOK_FOR_SHARED,
  printable,
  stillMs,
  stuckJobOf,
  RankSet,
  sumOf,
  truncate,
  type Policy,
  type RunState,
} from '@rankwatch/core';
import type { Mail } from './mail-channel.ts';
import { arrayOf, groupRuns, hasEnded, isProven, jobKeyOf, type Stuck } from './stuck-runs.ts';
import type { Alert } from './webhook.ts';

const MOST_LISTED = 20;
const MOST_NAMED = 100;
const FOOTER = 'To get no more of these mails: rankwatch notify --mail off';

/** Every line is made printable, so that a job's name can start neither a header nor a line of its own. */
export function mailOf(subject: string, ...paragraphs: (string | false)[][]): Mail {
  const texts = paragraphs.map((lines) => lines.flatMap((line) => (line ? printable(line) : [])).join('\n'));
  return { subject: truncate(printable(subject), 200), text: `${texts.filter(Boolean).join('\n\n')}\n` };
}

const nameOf = ({ job, meta }: RunState): string => truncate(job?.name ?? meta.name, 80);
const idOf = ({ job, meta }: RunState): string => (job ? `Job ${job.id}` : `Run ${meta.id}`);
const titleOf = (run: RunState): string => `${idOf(run)} (${run.owner}, ${nameOf(run)})`;

function listed(stuck: Stuck[], describe: (each: Stuck) => string[]): string[] {
  const more = stuck.length - MOST_LISTED;
  return [...stuck.slice(0, MOST_LISTED).flatMap(describe), ...(more > 0 ? [`And ${more} more.`] : [])];
}

/** Nothing where the scheduler was not asked, or where another step may be using them. */
function idleCoresOf({ run, finding }: Stuck): number | undefined {
  const isAlone = [...run.steps.values()].every(({ id, outcome }) => id === finding.step || outcome !== null);
  return isAlone ? run.job?.cores : undefined;
}

function stuckMsOf({ run, finding }: Stuck): number {
  const step = run.steps.get(finding.step);
  return Math.max(Date.now() - finding.openedAt, step ? stillMs(step) : 0);
}

function describeIdling(stuck: Stuck[]): string {
  const ms = stuck.reduce((least, each) => Math.min(least, stuckMsOf(each)), Infinity);
  const time = ms < 1000 ? '' : ` for ${stuck.length > 1 ? 'at least ' : ''}${formatDuration(ms)}`;
  const cores = sumOf(stuck, (each) => idleCoresOf(each) ?? NaN);
  const ranks = sumOf(stuck, ({ finding }) => new RankSet([...finding.culprits, ...finding.waiting]).size);
  const [count, noun, verb] = cores > 0 ? [cores, 'core', 'idled'] : [ranks, 'rank', 'been stuck'];
  return `${countOf(count, noun)} ${count === 1 ? 'has' : 'have'} ${verb}${time}.`;
}

function describeStop(stuck: Stuck[]): string {
  const ids = stuck.flatMap(({ run }) => run.job?.id ?? []);
  const what = stuck.length === 1 ? 'it' : 'them';
  if (ids.length === 0) return `To stop ${what}, end the mpirun that started ${what}.`;
  const which = ids.length > MOST_NAMED ? `the first ${MOST_NAMED}` : what;
  return `To stop ${which}: ${formatCommand(['scancel', ...ids.slice(0, MOST_NAMED)])}`;
}

/** About one job, or the tasks of one array. `first` is the one whose finding it gives. */
export function jobMail(first: Stuck, all: Stuck[], policy: Policy, dashboard: string): Mail {
  const [{ run, finding }, array] = [first, arrayOf(first.run)];
  const [others, running] = [all.filter((each) => each !== first), all.filter((each) => !hasEnded(each))];
  const certainty = isProven(first) ? 'Proven.' : 'Suspected, not proven: it may only be slow.';
  const ended = run.end ? 'The job has ended since.' : 'That step has ended since.';
  const isEnding = policy.action === 'end' && !policy.isDryRun && run.job !== null && running.length > 0;
  const subject =
    others.length > 0
      ? `${all.length} tasks of job ${array} (${nameOf(run)}) ${running.length > 0 ? 'are' : 'were'}`
      : `${idOf(run)} (${nameOf(run)}) ${running.length > 0 ? 'is' : 'was'}`;
  return mailOf(
    `${subject} ${isProven(first) ? '' : 'probably '}stuck`,
    [
      `${titleOf(run)}: ${finding.summary}`,
      `${certainty} ${running.length > 0 ? describeIdling(running) : ended}`,
    ],
    [`Next step: ${finding.nextStep}`],
    [`${dashboard}/runs/${run.meta.id}`],
    [
      others.length > 0 && 'Other tasks of this array that stuck:',
      ...listed(others, (each) => [
        `${idOf(each.run)}, ${each.finding.certainty}: ${each.finding.summary}`,
        `  ${dashboard}/runs/${each.run.meta.id}`,
      ]),
    ],
    [
      running.length > 0 && describeStop(running),
      array !== undefined && `To stop the whole array: ${formatCommand(['scancel', array])}`,
      isEnding && `This site ends a job once its hang has been proven for ${formatDuration(policy.graceMs)}.`,
    ],
    [`This is the only mail about this ${array === undefined ? 'job' : 'array'}.`, FOOTER],
  );
}

function countJobs(stuck: Stuck[]): { jobs: number; owners: number } {
  return { jobs: groupRuns(stuck, jobKeyOf).size, owners: groupRuns(stuck, ({ owner }) => owner).size };
}

function describeSite(stuck: Stuck[]): string {
  const { jobs, owners } = countJobs(stuck);
  return `${countOf(jobs, 'job')} of ${countOf(owners, 'owner')}`;
}

/** It names no culprit and no next step, since both may point at a program that is not at fault. */
export function ownersSiteStallMail(own: Stuck[], areOperatorsTold: boolean, dashboard: string): Mail {
  const running = own.filter((each) => !hasEnded(each));
  return mailOf(
    'Many jobs on the cluster are stuck, yours among them',
    [
      'Many jobs on the cluster have stuck at about the same time, so the cause may be something that they share, and not your program.',
      areOperatorsTold && 'The operators are being told.',
    ],
    listed(own, (each) => [
      `${titleOf(each.run)}: ${hasEnded(each) ? 'It has ended since.' : describeIdling([each])}`,
      `  ${dashboard}/runs/${each.run.meta.id}`,
    ]),
    running.length > 0 ? ['A job may go on by itself once the cause is gone.', describeStop(running)] : [],
    [
      'You get a mail of its own about a job whose hang is proven, or which stays stuck after the others.',
      FOOTER,
    ],
  );
}

export interface Summary extends Alert {
  title: string;
  /** Its `lines`: what is known of all the jobs, and then of some of them. */
  paragraphs: [string[], string[]];
}

/** It says what is seen, and guesses at no cause. Jobs that are stuck for another reason than the many are listed first. */
function summaryOf(event: Alert['event'], title: string, all: Stuck[]): Summary {
  const now = Date.now();
  const { stalls, others } = findSharedStalls(
    [...new Set(all.map(({ run }) => run))].map((run) => stuckJobOf(run, now)),
  );
  const otherIds = new Set(others.map(({ id }) => id));
  const stuck = all.toSorted((a, b) => (b.run.job?.cores ?? 0) - (a.run.job?.cores ?? 0));
  const unshared = stuck.filter(({ run }) => otherIds.has(run.meta.id));
  const kinds = [...groupBy(stuck, ({ finding }) => finding.kind)].map(
    ([kind, alike]) => `${alike.length} ${kind}`,
  );
  const running = stuck.filter((each) => !hasEnded(each) && each.finding.kind !== 'host-silent');
  const paragraphs: Summary['paragraphs'] = [
    [
      running.length > 0 ? `${title}. ${describeIdling(running)}` : `${title}.`,
      ...stalls.map(({ stall }) => stall.sentence),
      `Findings: ${kinds.join(', ')}; ${stuck.filter(isProven).length} proven.`,
      `Next step: ${stalls[0]?.stall.nextStep ?? LOOK_FOR_SHARED}`,
    ],
    [
      ...(stalls.length > 0 && unshared.length > 0 ? ['Not among those:'] : []),
      ...listed(unshared, ({ run, finding }) => [`${titleOf(run)}: ${truncate(finding.summary, 300)}`]),
    ],
  ];
  const runs = stuck.slice(0, MOST_NAMED).map(({ run }) => run.meta.id);
  const shared = stalls.map(({ stall: { sentence, jobCount } }) => ({ sentence, jobs: jobCount }));
  return {
    event,
    title,
    paragraphs,
    lines: paragraphs.flat(),
    path: '/',
    details: { ...countJobs(stuck), runs, shared },
  };
}

export const siteStallAlert = (all: Stuck[]): Summary =>
  summaryOf('site-stall', `${describeSite(all)} are stuck`, all);

/** For jobs that came too fast to get a post each. */
export const moreStallsAlert = (all: Stuck[]): Summary =>
  summaryOf('stalls', `Also stuck: ${describeSite(all)}`, all);
