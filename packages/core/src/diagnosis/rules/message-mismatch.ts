import { capitalize } from '../../formats/text.ts';
import { countOf, formatBytes } from '../../formats/units.ts';
import type { Channel } from '../../model/detail.ts';
import { ANY, isSend } from '../../model/operation.ts';
import { groupBy, remember } from '../../collections/memo.ts';
import { pendingFor } from '../messages.ts';
import type { Observation } from '../observation.ts';
import {
  callAt,
  citeWaits,
  commName,
  lastSendOn,
  subject,
  tagName,
  waitingCall,
  waitVerb,
  whereabouts,
} from '../phrases.ts';
import { pollsInTurn } from '../polls.ts';
import { differsInOne, patternOf } from '../tables.ts';
import type { Wait } from '../waits.ts';
import type { Rule } from './rule.ts';

/** A message that nothing will receive, and that a waiting receive would take but for its tag or communicator. */
export interface NearMiss {
  wait: Wait;
  sender: number;
  channel: Channel;
  unreceived: number;
}

const searched = new WeakMap<readonly Wait[], NearMiss[]>();

/** Two rules ask this of the same cause. */
export function findNearMisses(observation: Observation, waits: readonly Wait[]): NearMiss[] {
  const ofModels = new Map<Wait, boolean>();
  const mayHaveOne = ({ like }: Wait): boolean =>
    !like ||
    (ofModels.get(like) ?? remember(ofModels, like, () => findNearMiss(observation, like) !== undefined));
  const misses =
    searched.get(waits) ?? waits.filter(mayHaveOne).flatMap((wait) => findNearMiss(observation, wait) ?? []);
  searched.set(waits, misses);
  return misses;
}

function findNearMiss(observation: Observation, wait: Wait): NearMiss | undefined {
  const { kind, bytes } = wait.operation;
  const wanted = kind === 'receive' || kind === 'probe' ? patternOf(wait.operation) : undefined;
  const receiver = observation.tables(wait.rank);
  if (!wanted || !receiver) return undefined;

  // A rank outside the receive's communicator cannot have meant its message for it.
  const isMember = (rank: number): boolean => observation.entry(rank, wanted.comm) !== undefined;
  const senders = wanted.peer === ANY ? observation.sendersTo(wait.rank).filter(isMember) : [wanted.peer];
  const misses: NearMiss[] = [];
  for (const sender of senders) {
    for (const channel of observation.tables(sender)?.channelsWith(wait.rank) ?? []) {
      if (channel.sent === 0 || !differsInOne(channel, wanted) || channel.lastSentBytes > (bytes ?? Infinity))
        continue;
      const incoming = { comm: channel.comm, peer: sender, tag: channel.tag };
      const { atMost, isExact } = pendingFor(observation, receiver, incoming);
      const unreceived = isExact && atMost > 0 ? atMost - receiver.receivesFor(incoming).length : 0;
      if (unreceived > 0) misses.push({ wait, sender, channel, unreceived });
    }
  }
  // A message that is too large for the receive was not meant for it, and outlines tell no sizes unless asked.
  const lacksSize = ({ sender, channel }: NearMiss): boolean =>
    channel.sentAlike + channel.lastSentBytes === 0 && observation.outline(sender) !== undefined;
  const unsized = misses.find(lacksSize);
  if (unsized) {
    // The finding will most likely quote the first sender, and asking now saves a round.
    if (!observation.wants.ofAll.has('sizes')) observation.wantWhole(unsized.sender);
    observation.wants.ofAll.add('sizes');
    return undefined;
  }
  // A channel that never delivered anything is the likelier slip.
  return misses.find(({ channel, unreceived }) => channel.sent === unreceived) ?? misses[0];
}

function unreceivedSend({ channel, wait }: NearMiss, waitsOfSender: Wait[] = []): Wait | undefined {
  return waitsOfSender.find(
    ({ operation }) =>
      isSend(operation) &&
      operation.peer === wait.rank &&
      operation.tag === channel.tag &&
      operation.comm === channel.comm,
  );
}

/**
 * Both ends block in point-to-point calls, so the calls may be right and only their order wrong. A loop that polls
 * several things in turn has no order.
 */
function isOrderingCycle({ channel, wait, sender }: NearMiss, waitsByRank: Map<number, Wait[]>): boolean {
  const isInLoop = ({ rank, thread }: Wait): boolean =>
    pollsInTurn(thread, waitsByRank.get(rank)?.filter((each) => each.thread === thread) ?? []);
  const send = waitsByRank
    .get(sender)
    ?.find(
      ({ operation }) =>
        isSend(operation) && operation.tag === channel.tag && operation.comm === channel.comm,
    );
  return send !== undefined && !isInLoop(send) && !isInLoop(wait);
}

export const messageMismatch: Rule = (cause, observation) => {
  if (cause.type !== 'knot' && cause.type !== 'finalized') return undefined;
  const near = findNearMisses(observation, cause.waits);
  const waitsByRank = groupBy(near.length > 0 ? cause.waits : [], (wait) => wait.rank);
  const misses = near.filter((miss) => !isOrderingCycle(miss, waitsByRank));
  const [first] = misses;
  if (!first) return undefined;

  const { wait, sender, channel } = first;
  const isTagWrong = channel.comm === wait.operation.comm;
  const wanted = isTagWrong
    ? tagName(wait.operation.tag)
    : `a message on ${commName(observation, wait.rank, wait.operation.comm)}`;
  const sent = isTagWrong ? tagName(channel.tag) : `it on ${otherCommName(observation, first)}`;
  const send = unreceivedSend(first, waitsByRank.get(sender));
  return {
    kind: 'message-mismatch',
    layer: 'application',
    culprits: misses.flatMap((miss) => [miss.wait.rank, miss.sender]),
    summary: `${subject(observation, [wait.rank])} ${waitVerb(wait)} in ${waitingCall(wait)} for ${wanted}, but rank ${sender} sent ${sent}${send ? ` in ${callAt(send.operation)}` : ''}.`,
    evidence: [
      ...citeWaits(
        observation,
        misses.map((miss) => miss.wait),
      ),
      { text: describeSend(observation, first), ranks: [sender] },
      ...(send
        ? citeWaits(observation, [send])
        : [{ text: `Rank ${sender} now ${whereabouts(observation, sender)}.`, ranks: [sender] }]),
    ],
    nextStep: `Make the send on rank ${sender} and the receive on rank ${wait.rank} use the same ${isTagWrong ? 'tag' : 'communicator'}.`,
  };
};

/** Two duplicates of one communicator can carry the same name. */
function otherCommName(observation: Observation, { wait, sender, channel }: NearMiss): string {
  const name = commName(observation, sender, channel.comm);
  return name === commName(observation, wait.rank, wait.operation.comm) ? 'another communicator' : name;
}

function describeSend(observation: Observation, { wait, sender, channel, unreceived }: NearMiss): string {
  observation.wantWhole(sender);
  const send = lastSendOn(observation.tables(sender)?.detail, channel);
  const messages = `${countOf(unreceived, 'message')} from rank ${sender} with ${tagName(channel.tag)} on ${commName(observation, sender, channel.comm)}`;
  const last = `the last was ${formatBytes(channel.lastSentBytes)}${send ? `, sent ${send}` : ''}`;
  return `${capitalize(`rank ${wait.rank}`)} has no receive for ${messages}; ${last}.`;
}
