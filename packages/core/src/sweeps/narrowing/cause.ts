/** Tries the smallest failing case without MPI, and with one thing changed at a time. */
import { benchmarkNames, benchmarks, type BenchmarkName } from '../../bench/benchmarks.ts';
import { limits } from '../../model/limits.ts';
import {
  carrierOptions,
  crossCheckSizes,
  crossCheckVerdict,
  type EngineTrial,
} from '../../views/cross-check.ts';
import type { Values } from '../sweep.ts';
import type { TrialResult, Trials } from './trials.ts';

const SHAPE = ['np', 'hosts', 'sizes'];
/** The values of a benchmark that mean the same to both engines. */
const OF_BOTH_ENGINES = /^(np|transport|provider|device|iterations|warmup|window|pin|shareHosts)$/;
/** For a command, of which it is not known how much it sends. */
const BRIEFLY: Values = { iterations: '20', warmup: '2' };
const USUAL_SIZES = '1:1M';
/** What has cured the known incidents. */
const CORE_REMEDIES: Values = { preconnect: 'true', singleCopy: 'false' };
const OPEN_MPI_REMEDIES: Values = {
  'env.OMPI_MCA_mpi_preconnect_all': '1',
  'env.OMPI_MCA_mpi_add_procs_cutoff': '1000000',
};

const isOnCore = ({ sweep, smallest }: Trials): boolean =>
  sweep.benchmark !== null && smallest['engine'] !== 'mpi';

export async function crossCheck(trials: Trials): Promise<void> {
  const { sweep, failure, found } = trials;
  const failing = failingTrialOf(trials);
  // The built-in benchmarks make no mistakes of their own, whatever a faulty library makes it look like.
  if (!failing || (!sweep.benchmark && failure.trial.layer === 'application')) return;
  if (failing.outcome === 'unfinished' && failure.trial.outcome !== 'hung' && !failure.isUnstarted) return;
  if (isOnCore(trials)) {
    if (failure.isUnstarted) return;
    const { layer, text } = crossCheckVerdict(null, failing);
    found.layer = layer;
    return void trials.conclude('cross-check', text, { fails: failure });
  }
  if (!sweep.benchmark && !failure.context?.library) return;

  let core: TrialResult | undefined;
  try {
    if (failing.hosts.length > 0) core = await tryCore(trials, failing);
  } finally {
    const suspect = sweep.benchmark ? undefined : 'the library or the program';
    const { layer, text } = crossCheckVerdict(failing, core?.engine ?? null, suspect);
    found.layer = layer;
    trials.conclude(
      'cross-check',
      core && !(layer && failing.outcome === 'unfinished') ? text + describeCore(failing, core) : text,
      core?.trial.outcome === 'passed' ? { passes: core } : { fails: core },
    );
  }
}

/** What a verdict leaves out when either engine did not run to its end. */
function describeCore(mpi: EngineTrial, { trial, engine }: TrialResult): string {
  if (mpi.outcome === 'unfinished')
    return trial.outcome === 'passed'
      ? ' The core passes on the same hosts.'
      : ` On the core: ${trial.sentence}`;
  return (engine?.outcome ?? 'unfinished') === 'unfinished' ? ` ${trial.sentence}` : '';
}

/** The smallest case, with the sizes and the traffic of every case that failed before it. */
function failingTrialOf({ failure, failures, found }: Trials): EngineTrial | null {
  const all = failures.flatMap(({ engine }) => engine ?? []);
  const sizes = new Set([
    ...all.flatMap(({ failedSizes }) => failedSizes),
    ...(found.size ? [found.size.fails] : []),
  ]);
  return (
    failure.engine && {
      ...failure.engine,
      failedSizes: [...sizes].filter((size) => size <= limits.benchMessageBytes).toSorted((a, b) => a - b),
      hasLoss: all.some(({ hasLoss }) => hasLoss),
      hasRetransmits: all.some(({ hasRetransmits }) => hasRetransmits),
      hasBrokenConnection: all.some(({ hasBrokenConnection }) => hasBrokenConnection),
    }
  );
}

function tryCore(trials: Trials, { hosts, carrier, failedSizes }: EngineTrial): Promise<TrialResult> {
  const { sweep, smallest, failure } = trials;
  const kept = Object.entries(smallest).filter(
    ([name, value]) => OF_BOTH_ENGINES.test(name) && value !== 'auto',
  );
  const values = {
    ...(sweep.benchmark ? Object.fromEntries(kept) : BRIEFLY),
    ...(carrier && carrierOptions(carrier)),
    sizes: failedSizes.length > 0 || failure.isUnstarted ? crossCheckSizes(failedSizes).join() : USUAL_SIZES,
    hosts: hosts.join(),
    validate: 'true',
  };
  return trials.testOther({ ...sweep, benchmark: benchmarkLike(trials, hosts), command: [] }, values);
}

/** `pairs` would try only the largest size, and a barrier sends nothing as large as a launcher does. */
function benchmarkLike({ sweep, failure }: Trials, hosts: string[]): BenchmarkName {
  if (sweep.benchmark) {
    const isTooSmall = failure.isUnstarted && benchmarks[sweep.benchmark].defaultSizes === null;
    return sweep.benchmark === 'pairs' || isTooSmall ? 'alltoall' : sweep.benchmark;
  }
  const like = benchmarkNames.find((name) => name === failure.tables.at(-1)?.benchmark);
  return like && (benchmarks[like].ranks === 'any' || hosts.length <= 2) ? like : 'alltoall';
}

export async function findCures(trials: Trials): Promise<void> {
  const { sweep, smallest, failure, found } = trials;
  const remedies = isOnCore(trials)
    ? CORE_REMEDIES
    : failure.context?.library.includes('Open MPI')
      ? OPEN_MPI_REMEDIES
      : {};
  // The other engine is the cross-check's, and no cure. No library's remedy mends a network.
  const changes = new Map(
    [
      ...Object.entries(sweep.matrix).flatMap(([name, values]) =>
        SHAPE.includes(name) || name === 'engine' ? [] : values.map((value) => [name, value] as const),
      ),
      ...(found.layer === 'network' ? [] : Object.entries(remedies)),
    ]
      .filter(([name, value]) => smallest[name] !== value)
      .map(([name, value]) => [`${name}=${value}`, { [name]: value }]),
  );
  const tried: string[] = [];
  const shown: Partial<Record<'fails' | 'passes', TrialResult | undefined>> = {};
  try {
    for (const [label, change] of changes) {
      const { answer, result } = await trials.test(change);
      if (answer === 'unknown') continue;
      (answer === 'passes' ? found.cures : tried).push(label);
      shown[answer] ??= result;
    }
  } finally {
    const sentences = [
      found.cures.length > 0 && `It passes with ${found.cures.join(', or with ')}.`,
      tried.length > 0 && `It still fails with ${tried.join(', and with ')}.`,
    ];
    if (sentences.some(Boolean)) trials.conclude('setting', sentences.filter(Boolean).join(' '), shown);
  }
}
