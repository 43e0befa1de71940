import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import { countOf, formatCount } from '../../formats/units.ts';
import type { Evidence } from '../../model/finding.ts';
import type { MissingProgress } from '../missing-progress.ts';
import { ranksWhere } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import { agree, citeWaits, subject } from '../phrases.ts';
import type { Rule } from './rule.ts';

const EAGER_SET_UP = ', or with peers set up eagerly (in Open MPI, a large `--mca mpi_add_procs_cutoff`)';

export const progressMissing: Rule = (cause, observation) => {
  if (cause.type !== 'missing-progress') return undefined;
  const [first] = cause.unpolled.toSorted((a, b) => a.rank - b.rank);
  if (!first) return undefined;
  const culprits = sortRanks(cause.unpolled.map(({ rank }) => rank));
  const lead = `${subject(observation, culprits)} never ${agree(culprits, 'polls', 'poll')} the transport that carries ${agree(culprits, 'its', 'their')} messages`;
  const why =
    'callback' in first
      ? `${first.callback.transport} is in use, but its progress callback is not registered`
      : `nothing reads the queue of ${first.queue.name}`;
  return {
    kind: 'progress-missing',
    layer: 'library',
    culprits,
    summary: `${lead}: ${why}.`,
    evidence: [...citeMissingProgress(observation, first), ...citeWaits(observation, cause.waits)],
    nextStep: `Work around it with another transport${'callback' in first ? EAGER_SET_UP : ''}. The program is not at fault: send the library's makers this run's Markdown report.`,
  };
};

function citeMissingProgress(observation: Observation, missing: MissingProgress): Evidence[] {
  const { rank } = missing;
  if ('queue' in missing) {
    const { name, posted, completed } = missing.queue;
    const open = completed === null ? '' : `, ${formatCount((posted ?? 0) - completed)} of them still open`;
    const others = observation.ranksWhere(
      ({ queues }) => !!queues?.some((each) => each.name === name && each.isPolled),
    );
    return [
      {
        text: `Rank ${rank} has posted ${countOf(posted ?? 0, 'operation')} to ${name}${open}, and spins in the library's progress loop without polling it.`,
        ranks: [rank],
        view: 'queues',
      },
      ...(others.length > 0
        ? [
            {
              text: `${capitalize(nameRanks(others))} ${agree(others, 'polls its own', 'poll their own')}.`,
              ranks: others,
              view: 'queues' as const,
            },
          ]
        : []),
    ];
  }
  const { name, transport, serves } = missing.callback;
  const registered = observation.traits(rank)?.callbacks?.filter((each) => each.registered) ?? [];
  const others = ranksWhere(
    observation.step,
    ({ callbacks }) => !!callbacks?.some((each) => each.transport === transport && each.registered),
  );
  const own =
    registered.length > 0
      ? `only ${registered.map((each) => each.name).join(', ')}, and not ${name}`
      : `no callback at all, not even ${name}`;
  return [
    { text: `Rank ${rank} has registered ${own}.`, ranks: [rank], view: 'callbacks' },
    // The Queues view has a row for such a transport, whether or not it is registered.
    ...(serves === 'peers'
      ? [
          {
            text: `Rank ${rank} does not poll ${transport}.`,
            ranks: [rank],
            view: 'queues' as const,
          },
        ]
      : []),
    ...(others.length > 0
      ? [
          {
            text: `${capitalize(nameRanks(others))} ${agree(others, 'has', 'have')} it registered.`,
            ranks: sortRanks(others),
            view: 'callbacks' as const,
          },
        ]
      : []),
  ];
}
