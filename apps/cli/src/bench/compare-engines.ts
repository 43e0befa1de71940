/** `bench --engine both`. MPI runs first, since the sizes that the core must pass depend on where MPI fails. */
import {
  compareEngines,
  comparisonLines,
  comparisonOf,
  describeComparison,
  engineRunOf,
  messageOf,
  printable,
  RankwatchError,
  type BenchResult,
  type EngineComparison,
} from '@rankwatch/core';
import { inform, print, printJson, say } from '../output/say.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../runtime/signals.ts';
import { followToEnd, type BenchSession } from './show-progress.ts';

/** Each session must end its run at a finding. */
export interface ComparisonRuns {
  /** MPI's run, or a job that runs both and reports the core's. */
  first: () => Promise<BenchSession>;
  /** Not for such a job. */
  second?: (onMpi: BenchResult) => Promise<BenchSession>;
}

/** Resolves to the exit status. */
export async function showComparison({ first, second }: ComparisonRuns, json: boolean): Promise<number> {
  let current: BenchSession | undefined;
  const { wasInterrupted } = await stopOnInterrupt(() =>
    Promise.resolve({ stop: async () => await current?.stop() }),
  );

  async function run(
    start: () => Promise<BenchSession>,
    engine: string | undefined,
  ): Promise<BenchResult | undefined> {
    const session = await start();
    current = session;
    try {
      if (engine !== undefined) inform(`running on ${engine}`);
      if (wasInterrupted()) await session.stop();
      const { result, run: view } = await followToEnd(session, () => {});
      const own = result && engineRunOf(result);
      // The verdict of the core's run is the comparison's, which comes last.
      (own?.outcome === 'passed' ? inform : say)(
        `run ${view.id}: ${result?.onMpi ? (own?.failure ?? `The core's run ${own?.outcome === 'passed' ? 'finished' : 'was stopped'}.`) : (result?.failure ?? view.verdict.sentence)}`,
      );
      return result;
    } finally {
      current = undefined;
      await session.close();
    }
  }

  function refused(error: unknown): undefined {
    if (!(error instanceof RankwatchError)) throw error;
    say(`the core cannot run: ${messageOf(error)}`);
  }

  const earlier = await run(first, second && 'MPI');
  const later =
    earlier && second && !wasInterrupted()
      ? await run(() => second(earlier), 'the core').catch(refused)
      : undefined;
  const last = later ?? earlier;
  const comparison = last && (comparisonOf(last) ?? compareEngines(last.benchmark, engineRunOf(last), null));
  if (comparison) tell({ ...comparison, sentence: describeComparison(comparison) }, json);
  if (comparison?.mpi.outcome === 'passed' && comparison.core?.outcome === 'passed') return 0;
  return wasInterrupted() ? INTERRUPTED_STATUS : 1;
}

function tell(comparison: EngineComparison, json: boolean): void {
  if (json) printJson(comparison);
  else print(...comparisonLines(comparison), '');
  (json ? say : print)(printable(comparison.sentence));
}
