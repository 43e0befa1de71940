import { nameRanks, type HostState, type RunEvent, type StepState } from '@rankwatch/core';

/** The events that make a host's ranks unwatched, if nothing has been said of them since that number. */
export function forgetRanks(
  { id, ranks }: StepState,
  { name: host, index }: HostState,
  seq: number,
): RunEvent[] {
  const lost = (ranks.byHost.get(index)?.ranks ?? []).filter(
    (rank) => ranks.seq(rank) <= seq && !['finished', 'died', 'unwatched'].includes(ranks.state(rank)),
  );
  if (lost.length === 0) return [];
  const summaries = lost.map((rank) => ({ ...ranks.get(rank), state: 'unwatched' as const, ops: 0 }));
  const text = `The agent on ${host} has lost ${nameRanks(lost)}, as after a restart that they did not outlive, or one with no helper.`;
  return [
    { type: 'samples', step: id, host, summaries, details: [], stacks: [] },
    { type: 'warning', warning: { step: id, rank: null, text } },
  ];
}
