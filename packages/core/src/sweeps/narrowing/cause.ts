/** Tries the smallest failing case without MPI, and with one thing changed at a time. */
import { benchmarkNames, benchmarks } from '../../bench/benchmarks.ts';
import type { Values } from '../sweep.ts';
import { hostsOf } from './placement.ts';
import type { Trials } from './trials.ts';

const SHAPE = ['np', 'hosts', 'sizes'];
/** What has cured the known incidents. */
const CORE_REMEDIES: Values = { preconnect: 'true', singleCopy: 'false' };
const OPEN_MPI_REMEDIES: Values = {
  'env.OMPI_MCA_mpi_preconnect_all': '1',
  'env.OMPI_MCA_mpi_add_procs_cutoff': '1000000',
};

const isOnCore = ({ sweep, smallest }: Trials): boolean =>
  sweep.benchmark !== null && smallest['engine'] !== 'mpi';

export async function crossCheck(trials: Trials): Promise<void> {
  const { sweep, smallest, failure, found } = trials;
  const hosts = hostsOf(trials);
  if (isOnCore(trials) || failure.trial.layer === 'application' || !failure.context?.library) return;
  const like = sweep.benchmark ?? benchmarkNames.find((name) => name === failure.tables.at(-1)?.benchmark);
  const benchmark = like && (benchmarks[like].ranks !== 'two' || hosts.length <= 2) ? like : 'alltoall';
  const kept = Object.entries(smallest).filter(([name]) =>
    (sweep.benchmark ? /^(np|sizes|transport|provider|device|iterations|warmup)$/ : /^(sizes)$/).test(name),
  );
  const values = {
    iterations: '20',
    warmup: '2',
    sizes: '1:1M',
    ...Object.fromEntries(kept),
    hosts: hosts.join(),
    validate: 'true',
  };
  const onCore = { ...sweep, benchmark, command: [] };

  const { trial } = await trials.test(values, onCore, {});
  const subject = `The transport core's ${benchmark} on the same hosts`;
  if (trial.outcome === 'refused')
    return trials.conclude('cross-check', `${subject} could not run. ${trial.sentence}`);
  found.layer = trial.outcome === 'passed' ? 'library' : 'network';
  const route = hosts.length > 1 ? ` over ${smallest['provider'] ?? 'TCP'}` : '';
  trials.conclude(
    'cross-check',
    trial.outcome === 'passed'
      ? `${subject} passes${route}, which points at the library${sweep.benchmark ? '' : ' or the program'}.`
      : `${subject} fails too${route}, with no MPI, which points at the ${hosts.length > 1 ? 'network' : 'host'}.`,
  );
}

export async function findCures(trials: Trials): Promise<void> {
  const { sweep, smallest, failure, found } = trials;
  const remedies = isOnCore(trials)
    ? CORE_REMEDIES
    : failure.context?.library.includes('Open MPI')
      ? OPEN_MPI_REMEDIES
      : {};
  const others = Object.entries(sweep.matrix).flatMap(([name, values]) =>
    SHAPE.includes(name) ? [] : values.map((value) => [name, value] as const),
  );
  const changes = new Map(
    [...others, ...Object.entries(remedies)].map(([name, value]) => [`${name}=${value}`, { [name]: value }]),
  );
  const tried: string[] = [];
  try {
    for (const [label, change] of changes) {
      if (Object.entries(change).every(([name, value]) => smallest[name] === value) || !trials.canRun(change))
        continue;
      const { outcome } = (await trials.test(change)).trial;
      if (outcome === 'passed') found.cures.push(label);
      else if (outcome !== 'refused') tried.push(label);
    }
  } finally {
    const sentences = [
      found.cures.length > 0 && `It passes with ${found.cures.join(', or with ')}.`,
      tried.length > 0 && `It still fails with ${tried.join(', and with ')}.`,
    ];
    if (sentences.some(Boolean)) trials.conclude('setting', sentences.filter(Boolean).join(' '));
  }
}
