/** Both engines' runs of one benchmark, side by side, and what they prove together. */
import { benchmarks, type BenchmarkName, type BenchUnit } from '../bench/benchmarks.ts';
import { requireComparable, type EngineRun } from '../bench/comparison.ts';
import { completeSpec, isSafeSetting, type BenchSpec } from '../bench/spec.ts';
import { truncate } from '../formats/text.ts';
import { formatCount } from '../formats/units.ts';
import { RankwatchError } from '../model/error.ts';
import { isOpen } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import type { BenchResult } from './bench-result.ts';
import { carrierOptions, crossCheckSizes, crossCheckVerdict, type CrossCheckVerdict } from './cross-check.ts';
import { engineTrialOf } from './engine-trial.ts';

/** What `bench --engine both --json` writes. Scripts depend on it: add fields, never rename one. */
export interface EngineComparison {
  schemaVersion: 1;
  benchmark: BenchmarkName;
  unit: BenchUnit;
  layer: CrossCheckVerdict['layer'];
  sentence: string;
  mpi: EngineRun;
  /** Null if it was never started. */
  core: EngineRun | null;
}

export function engineRunOf(result: BenchResult): EngineRun {
  const { run, library, rows, findings } = result;
  const failure = findings.find(isOpen)?.summary ?? result.failure;
  return {
    run,
    library,
    rows,
    failure: failure && truncate(failure, limits.textLength),
    ...engineTrialOf(result),
  };
}

/** The core's run that goes with this one of MPI: the same in all else, and beyond the size at which MPI failed. */
export function specOnCore(onMpi: BenchResult): BenchSpec {
  const { spec, hosts, outcome } = onMpi;
  requireComparable(spec.benchmark);
  if (spec.engine !== 'mpi' || outcome === null)
    throw new RankwatchError('usage', 'only a benchmark that has run on MPI, and has ended, can be compared');
  const { failedSizes, passedSizes, carrier } = engineTrialOf(onMpi);
  // A launcher's packets may be larger than any that were asked for.
  const isUnstarted =
    outcome === 'failed' && passedSizes.length === 0 && benchmarks[spec.benchmark].defaultSizes !== null;
  const needed = failedSizes.length > 0 || isUnstarted ? crossCheckSizes(failedSizes) : [];
  return completeSpec({
    ...spec,
    engine: 'core',
    mpi: null,
    hosts: hosts.map(({ host }) => host),
    ...(spec.transport === 'auto' && (carrier ? carrierOptions(carrier) : { transport: undefined })),
    sizes: [...new Set([...needed, ...spec.sizes])].slice(0, limits.benchSizes),
    environment: spec.environment.filter(isSafeSetting),
  });
}

export function compareEngines(
  benchmark: BenchmarkName,
  mpi: EngineRun,
  core: EngineRun | null,
): EngineComparison {
  const { layer, text } = crossCheckVerdict(mpi, core);
  const [size] = mpi.failedSizes;
  const where = size === undefined ? '' : ` at ${formatCount(size)} bytes`;
  const lead = mpi.outcome === 'failed' || mpi.outcome === 'crashed' ? `MPI fails${where}. ` : '';
  return {
    schemaVersion: 1,
    benchmark,
    unit: benchmarks[benchmark].unit,
    layer,
    sentence: lead + text,
    mpi,
    core,
  };
}

/** Nothing for a run that is not the second of a comparison. */
export function comparisonOf(result: BenchResult): EngineComparison | undefined {
  return result.onMpi ? compareEngines(result.benchmark, result.onMpi, engineRunOf(result)) : undefined;
}

/** Every size that either engine has measured or failed at, in order. */
export function comparedSizes({ mpi, core }: EngineComparison): number[] {
  const sizes = [mpi, ...(core ? [core] : [])].flatMap(({ rows, failedSizes }) => [
    ...rows.map(({ sizeBytes }) => sizeBytes),
    ...failedSizes,
  ]);
  return [...new Set(sizes)].toSorted((a, b) => a - b);
}

/** An engine's mean at that size. Null where it did not get that far, or the size is not one of its own. */
export function figureAt(engine: EngineRun | null, size: number): number | 'failed' | null {
  if (engine?.failedSizes.includes(size)) return 'failed';
  return engine?.rows.find(({ sizeBytes }) => sizeBytes === size)?.value ?? null;
}
