import * as z from 'zod';
import type { BenchState } from '../bench/state.ts';
import { nameRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { countOf, formatCount } from '../formats/units.ts';
import { isQueued } from '../jobs/slurm.ts';
import { findingKinds, isOpen, type Finding } from '../model/finding.ts';
import type { ShownState } from '../model/summary.ts';
import { countWatchedRanks, shownStateOf, type RunState } from '../state/run-state.ts';
import { benchFailureSentence, benchProgressSentence } from './bench-verdict.ts';

/** A run in one sentence. Only `healthy` says that all is well, and only a run whose every rank is watched gets it. */
export const verdictSchema = z.object({
  tone: z.enum(['stuck', 'suspect', 'failed', 'unwatched', 'unknown', 'neutral', 'healthy']),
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
      findingKinds.indexOf(a.kind) - findingKinds.indexOf(b.kind) ||
      a.id - b.id,
  );
}

export function isLost(run: RunState): boolean {
  return run.end === null && run.hosts.length > 0 && run.hosts.every((host) => host.silent);
}

export function isPending({ end, job, queue, world }: RunState): boolean {
  return end === null && world === 0 && !!job?.spec.slurm && (queue === null || isQueued(queue));
}

export function verdictOf(run: RunState): Verdict {
  const [finding] = rankFindings(run.findings).filter(isOpen);
  if (finding) {
    return {
      tone: finding.isPostMortem ? 'failed' : finding.certainty === 'proven' ? 'stuck' : 'suspect',
      sentence: finding.summary,
    };
  }
  const benchFailure = benchFailureSentence(run);
  if (benchFailure) return { tone: 'failed', sentence: benchFailure };
  if (isLost(run)) {
    return { tone: 'unknown', sentence: 'The agent stopped reporting, so the state of this job is unknown.' };
  }
  const unstarted = run.world === 0 && !run.bench ? queueVerdict(run) : undefined;
  if (unstarted) return unstarted;
  const verdict = jobVerdict(run);
  return run.bench ? benchVerdict(run, run.bench, verdict) : verdict;
}

/** A job that has not got as far as its ranks is not unwatched. */
function queueVerdict(run: RunState): Verdict | undefined {
  const { queue, job, end } = run;
  const name = queue ? `Slurm job ${queue.jobId}` : 'The job';
  if (isPending(run))
    return { tone: 'neutral', sentence: `${name} is pending${queue?.reason ? ` (${queue.reason})` : ''}.` };
  if (queue?.state === 'CANCELLED' && run.output === null)
    return { tone: 'neutral', sentence: `${name} was cancelled before it ran.` };
  if (!job?.spec.benchmark) return undefined;
  if (end)
    return {
      tone: 'failed',
      sentence: run.warnings.at(-1)?.text ?? `${name} ended before its ranks started.`,
    };
  return { tone: 'neutral', sentence: 'The ranks are starting.' };
}

/** A benchmark tells how far it has got, where a job can only say that nothing is wrong. */
function benchVerdict(run: RunState, bench: BenchState, asJob: Verdict): Verdict {
  if (run.endedBy !== null) return { tone: 'neutral', sentence: benchProgressSentence(run, bench) };
  if (asJob.tone === 'healthy') return { tone: 'healthy', sentence: benchProgressSentence(run, bench) };
  const isStarting =
    run.end === null && run.warnings.length === 0 && bench.rows.size + bench.pairs.size === 0;
  return asJob.tone === 'unwatched' && isStarting
    ? { tone: 'neutral', sentence: 'The ranks are starting.' }
    : asJob;
}

function jobVerdict(run: RunState): Verdict {
  const unwatched = unwatchedSentence(run);
  if (run.end?.outcome === 'failed') {
    const failure = `The job failed with exit status ${run.end.exitCode}.`;
    return { tone: 'failed', sentence: `${failure} ${unwatched ?? earlyExits(run)}`.trim() };
  }
  if (unwatched) return { tone: 'unwatched', sentence: unwatched };
  if (run.end?.outcome === 'finished') return finishedVerdict(run);
  if (run.end || run.endedBy)
    return { tone: 'neutral', sentence: 'The job was cancelled with no finding open.' };
  return liveVerdict(run);
}

const REMEDY =
  'Give --hosts if they run on hosts with no agent, and in a container, bind /dev/shm and the folder of rankwatch, and pass LD_PRELOAD and RANKWATCH_* in. A static program cannot be watched.';

/** Says so if any rank is not watched, and why. */
export function unwatchedSentence(run: RunState): string | undefined {
  const watched = countWatchedRanks(run);
  const { size } = run.ranks;
  if (size > 0 && watched === size) return undefined;
  const reason = run.warnings[0]?.text;
  if (size > 0) {
    const coverage = `${formatCount(watched)} of ${countOf(size, 'rank')}`;
    const lead = watched === 0 ? `Unwatched: the probe sees ${coverage}.` : `Watched ${coverage}.`;
    return `${lead} ${reason ?? `The probe has not reached the others. ${REMEDY}`}`;
  }
  if (reason) return `Unwatched. ${reason}`;
  return run.end
    ? 'Unwatched: no process used MPI with the probe loaded. The program is not an MPI program, is linked statically, or ran in a container or on hosts with no agent (see --hosts).'
    : 'Unwatched so far: no process has loaded MPI with the probe.';
}

function ranksIn(run: RunState, ...states: ShownState[]): number[] {
  const ranks: number[] = [];
  for (let rank = 0; rank < run.ranks.size; rank++) {
    if (states.includes(shownStateOf(run, rank))) ranks.push(rank);
  }
  return ranks;
}

function earlyExits(run: RunState): string {
  const died = ranksIn(run, 'died');
  return died.length > 0 ? `${capitalize(nameRanks(died))} ended without finishing MPI_Finalize.` : '';
}

function finishedVerdict(run: RunState): Verdict {
  const exits = earlyExits(run);
  return exits
    ? { tone: 'neutral', sentence: `The job exited with status 0. ${exits}` }
    : { tone: 'healthy', sentence: `Finished with no finding; ${countOf(run.ranks.size, 'rank')} watched.` };
}

function liveVerdict(run: RunState): Verdict {
  const states = new Set<ShownState>();
  for (let rank = 0; rank < run.ranks.size; rank++) states.add(shownStateOf(run, rank));
  if (states.has('died')) return { tone: 'failed', sentence: earlyExits(run) };
  if (states.has('unknown'))
    return { tone: 'unknown', sentence: `No news of ${nameRanks(ranksIn(run, 'unknown'))}.` };
  if (states.has('stopped'))
    return { tone: 'neutral', sentence: `A signal has suspended ${nameRanks(ranksIn(run, 'stopped'))}.` };
  if (states.has('running')) return { tone: 'healthy', sentence: 'Running, with no finding.' };
  const waiting = ranksIn(run, 'waiting', 'polling', 'finalizing');
  return waiting.length > 0
    ? { tone: 'neutral', sentence: `No finding so far; waiting in MPI: ${nameRanks(waiting)}.` }
    : { tone: 'neutral', sentence: 'No finding: every rank is outside MPI.' };
}
