/** A run in one sentence. Only `healthy` says that all is well, and only a run whose every rank is watched gets it. */
import * as z from 'zod';
import { describeComparison } from '../bench/comparison.ts';
import { surveySummaryOf } from '../attach/survey-run.ts';
import { pairsTimeoutOf } from '../bench/spec.ts';
import { benchOf, type BenchState } from '../bench/state.ts';
import { nameRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { countOf, formatCount } from '../formats/units.ts';
import { launchOf } from '../launch/spec.ts';
import { findingKinds, isOpen, type Finding } from '../model/finding.ts';
import { isSiteRun } from '../site/site-run.ts';
import { isQueued } from '../model/job.ts';
import type { RankState } from '../model/summary.ts';
import { isLost, type RunState, type StepState } from '../state/run-state.ts';
import { untilRanksChange } from '../state/rank-memo.ts';
import { countWatchedRanks, openAdvisories, RUNNING_WITHIN_MS, shownStateOf } from '../state/step-state.ts';
import { leastQuietMs, mayLackNews } from '../state/stillness.ts';
import { benchResult } from './bench-result.ts';
import { benchFailureSentence, benchProgressSentence } from './bench-verdict.ts';
import { comparisonOf } from './engine-comparison.ts';
import { leadingStep } from './steps.ts';

const SURVEYS_TOLD = 3;

export const verdictSchema = z.object({
  tone: z.enum(['stuck', 'suspect', 'failed', 'unwatched', 'unknown', 'advisory', 'neutral', 'healthy']),
  sentence: z.string(),
});
export type Verdict = z.infer<typeof verdictSchema>;
export type Tone = Verdict['tone'];

/** Open before withdrawn, proven before suspected, then root causes first. */
export function rankFindings(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      Number(isOpen(b)) - Number(isOpen(a)) ||
      Number(b.certainty === 'proven') - Number(a.certainty === 'proven') ||
      precedenceOf(a) - precedenceOf(b) ||
      a.id - b.id,
  );
}

/** A kind that a later release has added comes last. */
function precedenceOf({ kind }: Finding): number {
  const index = findingKinds.findIndex((each) => each === kind);
  return index === -1 ? findingKinds.length : index;
}

export function isPending(run: RunState): boolean {
  const { end, queue, steps } = run;
  return (
    end === null && steps.size === 0 && !!launchOf(run)?.spec.slurm && (queue === null || isQueued(queue))
  );
}

/** That of the step in trouble, which it names if there are several. */
export function verdictOf(run: RunState): Verdict {
  const step = leadingStep(run);
  if (surveySummaryOf(step) !== undefined) return surveyVerdict([...run.steps.values()]);
  const bench = benchOf(run);
  // A core that passes must not hide that MPI has not.
  const comparison = run.end && bench?.onMpi && comparisonOf(benchResult(run, bench));
  if (comparison && comparison.mpi.outcome !== 'passed')
    return { tone: 'failed', sentence: describeComparison(comparison) };
  const failure = benchFailureSentence(run);
  // `pairs` goes on past a finding, and at its end knows more.
  if (failure && run.end && bench && pairsTimeoutOf(bench.spec) !== null)
    return { tone: 'failed', sentence: failure };
  if (!step.findings.some(isOpen)) {
    if (failure) return { tone: 'failed', sentence: failure };
    const unlaunched = launchOrderVerdict(run);
    if (unlaunched) return unlaunched;
    if (isLost(run))
      return {
        tone: 'unknown',
        sentence: 'The agent stopped reporting, so the state of this job is unknown.',
      };
    const unstarted = run.steps.size === 0 && !bench ? launchVerdict(run) : undefined;
    if (unstarted) return unstarted;
    if (bench) return benchVerdict(run, bench, wholeVerdict(step));
  }
  return wholeVerdict(step);
}

/** A step that ended well says nothing of the command around it. */
function wholeVerdict(step: StepState): Verdict {
  const { end, endedBy, steps } = step.run;
  const own = stepVerdict(step);
  const isNamed = steps.size > 1 && own.tone !== 'healthy';
  const sentence = isNamed ? `Step ${step.id}: ${own.sentence}` : own.sentence;
  if (step.findings.some(isOpen)) return { ...own, sentence };
  if (end?.outcome === 'failed') {
    const cause =
      own.tone === 'unwatched' || (isNamed && own.tone === 'failed') ? sentence : earlyExits(step);
    const status = end.exitCode === null ? '' : ` with exit status ${end.exitCode}`;
    return { tone: 'failed', sentence: `The job failed${status}. ${cause}`.trim() };
  }
  if (own.tone === 'unwatched' || own.tone === 'failed') return { ...own, sentence };
  if (end?.outcome === 'finished') {
    if (own.tone === 'advisory' && step.outcome === 'finished') return { ...own, sentence };
    if (own.tone !== 'healthy')
      return {
        ...own,
        sentence: `${end.exitCode === null ? '' : 'The job exited with status 0. '}${sentence}`,
      };
    return steps.size > 1
      ? { ...own, sentence: `Finished with no finding; ${countOf(steps.size, 'step')} watched.` }
      : own;
  }
  const cancelled = 'The job was cancelled with no finding open.';
  if ((end || endedBy) && own.tone === 'advisory') return { ...own, sentence: `${cancelled} ${sentence}` };
  if (end || endedBy) return { tone: 'neutral', sentence: cancelled };
  if (step.outcome === null) return { ...own, sentence };
  if (own.tone === 'advisory') {
    const isIdle = [...steps.values()].every(({ outcome }) => outcome !== null);
    return { ...own, sentence: isIdle ? `No step is running. ${sentence}` : sentence };
  }
  return {
    tone: 'neutral',
    sentence: `No step is running. ${own.tone === 'healthy' ? 'There is no finding.' : sentence}`,
  };
}

/** `attach` has no counts, so what it sees is neither health nor a finding. */
function surveyVerdict(steps: StepState[]): Verdict {
  const told = steps
    .slice(0, SURVEYS_TOLD)
    .map((step) => `${steps.length > 1 ? `Step ${step.id}: ` : ''}${surveySummaryOf(step)}`);
  const rest = steps.length > told.length ? ` It saw ${countOf(steps.length, 'step')} in all.` : '';
  return { tone: 'unwatched', sentence: `One look, without the probe. ${told.join(' ')}${rest}` };
}

/** An advisory is told only where there is nothing worse to tell. */
export function stepVerdict(step: StepState): Verdict {
  const [own, [advisory]] = [verdictWithoutAdvisories(step), openAdvisories(step)];
  const isCalm = own.tone === 'healthy' || (own.tone === 'neutral' && step.ranks.count('stopped') === 0);
  if (!advisory || !isCalm) return own;
  const ending = step.outcome === 'finished' ? `${own.sentence} Advisory: ` : '';
  return { tone: 'advisory', sentence: ending + advisory.summary };
}

function verdictWithoutAdvisories(step: StepState): Verdict {
  if (surveySummaryOf(step) !== undefined) return surveyVerdict([step]);
  const [finding] = rankFindings(step.findings).filter(isOpen);
  if (finding) {
    const tone = finding.isPostMortem ? 'failed' : finding.certainty === 'proven' ? 'stuck' : 'suspect';
    return { tone, sentence: finding.summary };
  }
  const [unwatched, exits] = [unwatchedSentence(step), earlyExits(step)];
  if (unwatched) return { tone: 'unwatched', sentence: unwatched };
  switch (step.outcome) {
    case 'failed':
      return { tone: 'failed', sentence: exits || 'It failed.' };
    case 'aborted':
      return {
        tone: 'neutral',
        sentence: 'Its ranks were ended from outside, or were not seen to end. No finding is open.',
      };
    case 'finished':
      return exits
        ? { tone: 'neutral', sentence: exits }
        : { tone: 'healthy', sentence: `Finished with no finding; ${countOf(step.size, 'rank')} watched.` };
    default:
      if (isLost(step.run)) return { tone: 'unknown', sentence: 'Its state is unknown.' };
      return exits ? { tone: 'failed', sentence: exits } : liveVerdict(step);
  }
}

/** Of a launch that its agent has not confirmed, and of which nothing else has been heard. */
function launchOrderVerdict({ orders, hosts, queue }: RunState): Verdict | undefined {
  const order = [...orders.values()].find(({ kind, state }) => kind === 'launch' && state !== 'done');
  if (!order || hosts.length > 0 || queue) return undefined;
  if (order.state === 'asked')
    return { tone: 'neutral', sentence: `The agent on ${order.host} has been asked to start it.` };
  return order.state === 'failed'
    ? { tone: 'failed', sentence: `${order.host} did not start it: ${order.problem}.` }
    : { tone: 'unknown', sentence: `Whether ${order.host} has started it is unknown: ${order.problem}.` };
}

/** A launch that has not got as far as its ranks is not unwatched. */
function launchVerdict(run: RunState): Verdict | undefined {
  const { queue, end } = run;
  const name = queue ? `Slurm job ${queue.jobId}` : 'The job';
  if (isPending(run))
    return { tone: 'neutral', sentence: `${name} is pending${queue?.reason ? ` (${queue.reason})` : ''}.` };
  if (queue?.state === 'CANCELLED' && run.output === null)
    return { tone: 'neutral', sentence: `${name} was cancelled before it ran.` };
  if (!launchOf(run)?.spec.benchmark) return undefined;
  if (end)
    return {
      tone: 'failed',
      sentence: run.warnings.at(-1)?.text ?? `${name} ended before its ranks started.`,
    };
  return { tone: 'neutral', sentence: 'The ranks are starting.' };
}

/** A benchmark tells how far it has got, where a program can only say that nothing is wrong. */
function benchVerdict(run: RunState, bench: BenchState, asProgram: Verdict): Verdict {
  if (asProgram.tone === 'advisory') return asProgram;
  if (run.endedBy !== null) return { tone: 'neutral', sentence: benchProgressSentence(run, bench) };
  if (asProgram.tone === 'healthy') return { tone: 'healthy', sentence: benchProgressSentence(run, bench) };
  const isStarting =
    run.end === null && run.warnings.length === 0 && bench.rows.size + bench.pairs.size === 0;
  return asProgram.tone === 'unwatched' && isStarting
    ? { tone: 'neutral', sentence: 'The ranks are starting.' }
    : asProgram;
}

const REMEDY =
  'Give --hosts if they run on hosts with no agent, and in a container, bind /dev/shm and the folder of rankwatch, and pass LD_PRELOAD and RANKWATCH_* in. A static program cannot be watched.';

const SITE_REMEDY =
  'Their hosts may have no site agent, a script may have replaced LD_PRELOAD, or they may have ended before a busy agent saw them. A static program cannot be watched.';

/** Says so if any rank is not watched, and why. */
export function unwatchedSentence(step: StepState): string | undefined {
  const { size, run } = step;
  const watched = countWatchedRanks(step);
  if (size > 0 && watched === size) return undefined;

  const reason = (
    run.warnings.find((each) => each.step === step.id) ?? run.warnings.find((each) => each.step === undefined)
  )?.text;
  if (size > 0) {
    const coverage = `${formatCount(watched)} of ${countOf(size, 'rank')}`;
    const lead = watched === 0 ? `Unwatched: the probe sees ${coverage}.` : `Watched ${coverage}.`;
    const others =
      step.outcome === null
        ? 'The others have not started yet, or the probe has not reached them.'
        : 'The probe has not reached the others.';
    return `${lead} ${reason ?? `${others} ${isSiteRun(run) ? SITE_REMEDY : REMEDY}`}`;
  }
  if (reason) return `Unwatched. ${reason}`;
  const submitter = /(?:^|\/)(sbatch|qsub|bsub)$/.exec(run.meta.command[0] ?? '')?.[1];
  if (submitter)
    return `Unwatched: ${submitter} only submits the job. Put \`rankwatch watch --\` inside the script, in front of its srun or mpirun.`;
  return run.end
    ? 'Unwatched: no process used MPI with the probe loaded. The program is not an MPI program, is linked statically, or ran in a container or on hosts with no agent (see --hosts).'
    : 'Unwatched so far: no process has loaded MPI with the probe.';
}

function ranksIn(step: StepState, ...states: RankState[]): number[] {
  return step.ranks.reported.filter((rank) => states.includes(shownStateOf(step, rank)));
}

function earlyExits(step: StepState): string {
  const died = step.ranks.count('died') > 0 ? ranksIn(step, 'died') : [];
  return died.length > 0 ? `${capitalize(nameRanks(died))} ended without finishing MPI_Finalize.` : '';
}

const nameWaitingRanks = untilRanksChange(({ ranks }) =>
  nameRanks(
    ranks.reported.filter((rank) => {
      const state = ranks.state(rank);
      return state === 'waiting' || state === 'polling' || state === 'finalizing';
    }),
  ),
);

/** However high the stall limit, a longer pause is not called healthy. */
const LONGEST_STEP_MS = 60_000;

/**
 * A job makes no call during a step of its work, which may take up to the stall limit. Ranks that wait for it make a hang
 * likelier, so it then gets half as long. With every rank inside MPI, no work explains the pause.
 */
function isMoving(step: StepState): boolean {
  const { ranks, run } = step;
  if (ranks.count('running') > 0) return true;
  const [working, waiting] = [ranks.count('computing'), ranks.count('waiting', 'polling')];
  if (run.endedBy !== null || working + waiting === 0) return false;
  const isWaitedFor = waiting + ranks.count('finalizing') > 0;
  const stepMs = working === 0 ? 0 : Math.min(run.meta.stallAfterMs, LONGEST_STEP_MS) / (isWaitedFor ? 2 : 1);
  return leastQuietMs(step) < Math.max(RUNNING_WITHIN_MS, stepMs);
}

/** Of a step whose every rank is watched. Every list asks it of every run, so it walks the ranks only of an odd one. */
function liveVerdict(step: StepState): Verdict {
  const { ranks } = step;
  if (step.isUndiagnosed)
    return {
      tone: 'unknown',
      sentence: 'Not diagnosed: ranks wait, and the diagnosis has failed. It will be tried again.',
    };
  const unknown = mayLackNews(step) ? ranksIn(step, 'unknown') : [];
  if (unknown.length > 0) return { tone: 'unknown', sentence: `No news of ${nameRanks(unknown)}.` };
  if (ranks.count('stopped') > 0)
    return { tone: 'neutral', sentence: `A signal has suspended ${nameRanks(ranksIn(step, 'stopped'))}.` };
  if (isMoving(step)) return { tone: 'healthy', sentence: 'Running, with no finding.' };
  return ranks.count('waiting', 'polling', 'finalizing') > 0
    ? { tone: 'neutral', sentence: `No finding so far; waiting in MPI: ${nameWaitingRanks(step)}.` }
    : { tone: 'neutral', sentence: 'No finding: every rank is outside MPI.' };
}
