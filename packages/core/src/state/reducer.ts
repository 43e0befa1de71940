import { findHostProblems } from '../bench/acceptance.ts';
import { applyNews, createBenchState, progressOf, type BenchState } from '../bench/state.ts';
import { withStep } from '../history/thinning.ts';
import { RankwatchError } from '../model/error.ts';
import { isOpen, type Finding } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import { ABORTED_STATUS, type RunEnd } from '../model/ending.ts';
import { type Note, type RunEvent, type Samples, type Warning } from '../model/run.ts';
import { RankColumns } from './rank-columns.ts';
import type { HostState, RunState } from './run-state.ts';

/** Folds one event into a run, in place. */
export function applyEvent(run: RunState, event: RunEvent): void {
  switch (event.type) {
    case 'world':
      if (event.index < run.world) break;
      if (event.index > run.world) {
        run.world = event.index;
        run.ranks = new RankColumns(event.size);
        run.details.clear();
        run.stacks.clear();
      }
      run.library = event.library;
      run.worldKey = event.key;
      break;
    case 'samples':
      applySamples(run, hostNamed(run, event.host), event);
      break;
    case 'host-silent':
      hostNamed(run, event.host).silent = true;
      break;
    case 'cursor':
      hostNamed(run, event.host).seq = event.seq;
      break;
    case 'round':
      run.round++;
      break;
    case 'warning':
      addWarning(run, event.warning);
      break;
    case 'finding':
      putFinding(run, event.finding);
      break;
    case 'note':
      addNote(run, event.note);
      break;
    case 'step':
      run.history = withStep(run.history, event.step);
      break;
    case 'ending':
      run.endedBy ??= event.by;
      break;
    case 'ended':
      run.end = event.end;
      break;
    case 'bench':
      run.bench ??= createBenchState(event.spec, event.hosts);
      break;
    case 'bench-news':
      applyNews(benchOf(run), event);
      break;
    case 'share-ended':
      endShare(run, event.host, event.endedAt);
      break;
    case 'launched':
      run.isLaunched = true;
      break;
    case 'job':
      run.job ??= { spec: event.spec, host: event.host };
      break;
    case 'queue':
      run.queue = { jobId: event.jobId, state: event.state, reason: event.reason };
      break;
    case 'output':
      run.output = { end: event.end, text: event.text };
      break;
  }
}

function benchOf({ bench, meta }: RunState): BenchState {
  if (!bench) throw new RankwatchError('malformed', `run ${meta.id} is not a benchmark`);
  return bench;
}

function endShare(run: RunState, host: string, endedAt: number): void {
  const bench = benchOf(run);
  if (bench.shares.some((share) => share.host === host)) bench.endedHosts.set(host, endedAt);
  if (bench.endedHosts.size < bench.shares.length) return;
  const { done, total } = progressOf(bench);
  const hasFailingHost = bench.spec.benchmark === 'pairs' && findHostProblems(bench).length > 0;
  const hasFailed = bench.failures.length > 0 || hasFailingHost || done < total;
  const outcome: RunEnd['outcome'] = run.endedBy ? 'aborted' : hasFailed ? 'failed' : 'finished';
  const exitCode = outcome === 'finished' ? 0 : run.endedBy === 'abort-on' ? ABORTED_STATUS : 1;
  run.end ??= { outcome, exitCode, endedAt };
}

function hostNamed(run: RunState, name: string): HostState {
  const known = run.hostsByName.get(name);
  if (known) return known;
  if (run.hosts.length >= limits.hostsPerRun) {
    throw new RankwatchError('malformed', `a run can have at most ${limits.hostsPerRun} hosts`);
  }
  const host = {
    name,
    index: run.hosts.length,
    clockMs: 0,
    answered: 0,
    silent: false,
    seq: 0,
    machine: null,
  };
  run.hosts.push(host);
  run.hostsByName.set(name, host);
  return host;
}

function applySamples(run: RunState, host: HostState, samples: Samples): void {
  host.clockMs = samples.clockMs;
  host.silent = false;
  host.machine = samples.machine ?? host.machine;
  // An answer to a round that this hub never asked for confirms nothing.
  host.answered = samples.answered <= run.round ? samples.answered : 0;
  if (samples.world !== run.world) return;

  for (const summary of samples.summaries) {
    requireRankOf(run, host, summary.rank);
    run.ranks.set(summary, host.index);
  }
  for (const stack of samples.stacks) {
    requireRankOf(run, host, stack.rank);
    run.stacks.set(stack.rank, stack);
  }
  for (const detail of samples.details) {
    requireRankOf(run, host, detail.rank);
    const earlier = run.details.get(detail.rank);
    const hasNotMoved = earlier?.detail.stable && earlier.detail.ops === detail.ops;
    run.details.set(detail.rank, {
      detail,
      round: hasNotMoved ? earlier.round : run.round,
      clockMs: host.clockMs,
    });
  }
}

function requireRankOf(run: RunState, host: HostState, rank: number): void {
  if (rank >= run.ranks.size) {
    throw new RankwatchError('malformed', `rank ${rank} is outside a world of ${run.ranks.size}`);
  }
  const owner = run.ranks.hostIndex(rank);
  if (owner !== -1 && owner !== host.index) {
    throw new RankwatchError('forbidden', `rank ${rank} does not run on ${host.name}`);
  }
}

function addWarning(run: RunState, warning: Warning): void {
  const isRepeat = run.warnings.some(({ rank, text }) => rank === warning.rank && text === warning.text);
  if (!isRepeat && run.warnings.length < limits.warningsPerRun) run.warnings.push(warning);
}

function putFinding(run: RunState, finding: Finding): void {
  const findings = [...run.findings.filter(({ id }) => id !== finding.id), finding].toSorted(
    (a, b) => a.id - b.id,
  );
  const spare = findings.length > limits.findingsPerRun && (findings.find((f) => !isOpen(f)) ?? findings[0]);
  run.findings = findings.filter((each) => each !== spare);
}

function addNote(run: RunState, note: Note): void {
  if (run.notes.length >= limits.notesPerRun)
    throw new RankwatchError('usage', `a run can have at most ${limits.notesPerRun} notes`);
  run.notes = [...run.notes, note];
}
