import { groupBy } from '../../collections/memo.ts';
import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import { countOf } from '../../formats/units.ts';
import { shownIn, type Evidence } from '../../model/finding.ts';
import { stateOf } from '../../state/step-state.ts';
import { teardownOf, type Closing, type Teardown } from '../below/teardown.ts';
import type { Observation } from '../observation.ts';
import { citeSystemCalls } from '../outside-evidence.ts';
import { agree, callAt, nameHosts, stallLimit } from '../phrases.ts';
import type { Rule } from './rule.ts';

const MAX_CITED = 4;

export const teardownStall: Rule = (cause, observation) => {
  if (cause.type !== 'teardown') return undefined;
  const { ranks } = cause;
  const call = observation.step.ranks.call(ranks[0] ?? 0) ?? 'MPI_Finalize';
  const hosts = nameHosts(observation, ranks);
  const teardown = teardownOf(observation, ranks);
  const { closings, skipping, idlePeers, inFence, disconnected } = teardown;
  const unfinished = citeUnfinished(observation, ranks);
  const isLibrarys = unfinished.length === 0 && skipping.length + idlePeers.length + disconnected.length > 0;
  return {
    kind: 'teardown-stall',
    layer: isLibrarys ? 'library' : 'unknown',
    culprits: culpritsOf(teardown, ranks),
    summary: `Every rank has called ${call}, but after ${stallLimit(observation)} it has not returned on ${nameRanks(ranks)}${hosts && ` (${hosts})`}${reasonClause(observation, teardown)}.`,
    evidence: [
      ...unfinished,
      ...shownIn('connections', citeClosings(observation, closings)),
      ...shownIn('queues', [
        ...cite(skipping, 'spins', 'spin', "in the library's progress loop without polling UCX"),
        ...cite(idlePeers, 'has', 'have', 'no endpoint left to close, and no poll of UCX in the last second'),
      ]),
      ...shownIn(
        'connections',
        cite(disconnected, 'waits', 'wait', 'on, though every peer has disconnected'),
      ),
      ...cite(inFence, 'is', 'are', "in the launcher's fence"),
      ...citeSystemCalls(observation, ranks),
      ...(call === 'MPI_Finalize'
        ? [{ text: "The program's clean-up callbacks have returned on every rank.", ranks: [] }]
        : []),
    ],
    nextStep:
      unfinished.length > 0
        ? `Complete those requests before ${call}. If it still does not return, try another transport or version.`
        : isLibrarys
          ? "The program is not at fault. Try another transport or version, and send the library's makers this run's Markdown report."
          : 'No request is seen to be open. `rankwatch runs stacks ID --full` shows where the library waits; try another transport or version.',
  };
};

/** The most telling group that has any rank. Those in a fence only wait for the rest. */
function culpritsOf({ skipping, idlePeers, closings, inFence }: Teardown, ranks: number[]): number[] {
  const fenced = new Set(inFence);
  const groups = [
    skipping,
    idlePeers,
    sortRanks(closings.map(({ rank }) => rank)),
    ranks.filter((rank) => !fenced.has(rank)),
  ];
  return groups.find((group) => group.length > 0) ?? ranks;
}

function reasonClause(observation: Observation, { closings, skipping, idlePeers }: Teardown): string {
  const ofSkipping = closings.filter(({ rank }) => rank === skipping[0]);
  if (ofSkipping.length > 0) return `: ${describeClosings(observation, ofSkipping)}, but no longer polls UCX`;
  const toIdle = closings.find(({ peer }) => peer !== undefined && peer === idlePeers[0]);
  if (toIdle) return `: ${describeClosings(observation, [toIdle])}, which no longer polls UCX`;
  const ofFirst = closings.filter(({ rank }) => rank === closings[0]?.rank);
  return ofFirst.length > 0 ? `: ${describeClosings(observation, ofFirst)}` : '';
}

/** `closings` are of one rank. */
function describeClosings({ step }: Observation, closings: Closing[]): string {
  const peers = closings.flatMap(({ peer }) => peer ?? []);
  const lead = `rank ${closings[0]?.rank} waits to close`;
  if (peers.length < closings.length) return `${lead} ${countOf(closings.length, 'UCX endpoint')}`;
  const haveLeft = peers.every((peer) => stateOf(step, peer) === 'finished');
  return `${lead} its UCX ${closings.length > 1 ? 'endpoints' : 'endpoint'} to ${nameRanks(peers)}${haveLeft ? ' (already finalized)' : ''}`;
}

function citeClosings(observation: Observation, closings: Closing[]): Evidence[] {
  const byRank = [...groupBy(closings, ({ rank }) => rank)];
  const others = byRank.slice(MAX_CITED).map(([rank]) => rank);
  return [
    ...byRank.slice(0, MAX_CITED).map(([rank, own]) => ({
      text: `${capitalize(describeClosings(observation, own))}: ucp_disconnect_nb has not completed.`,
      ranks: sortRanks([rank, ...own.flatMap(({ peer }) => peer ?? [])]),
    })),
    ...cite(others, 'waits', 'wait', 'to close endpoints too'),
  ];
}

function citeUnfinished(observation: Observation, ranks: number[]): Evidence[] {
  const open = ranks.flatMap((rank) => {
    const request = observation.tables(rank)?.detail.requests.find(({ active }) => active);
    return request ? [{ rank, call: callAt(request.operation) }] : [];
  });
  return [...groupBy(open, ({ call }) => call)].slice(0, MAX_CITED).flatMap(([call, alike]) =>
    cite(
      alike.map(({ rank }) => rank),
      'has',
      'have',
      `never completed a request of ${call}`,
    ),
  );
}

function cite(ranks: number[], one: string, several: string, rest: string): Evidence[] {
  if (ranks.length === 0) return [];
  return [{ text: `${capitalize(nameRanks(ranks))} ${agree(ranks, one, several)} ${rest}.`, ranks }];
}
