import { groupBy } from '../collections/memo.ts';
import type { Observation } from '../diagnosis/observation.ts';
import { callAt, commName, lastSendOn, stallLimit, subject, tagName } from '../diagnosis/phrases.ts';
import { sortRanks } from '../formats/ranks.ts';
import { countOf, formatBytes } from '../formats/units.ts';
import type { Advice } from '../model/advisory.ts';
import type { Channel } from '../model/detail.ts';
import type { Evidence } from '../model/finding.ts';
import { ANY } from '../model/operation.ts';
import type { Detector } from './detector.ts';
import type { UnreceivedMessage } from './unreceived-messages.ts';

/** One slip can strike many pairs of ranks. Those that look from the same place give one advisory. */
export const messageUnreceived: Detector = ({ observation, unreceived }) =>
  [...groupBy(unreceived, ({ wanted }) => callAt(wanted)).values()].flatMap((alike) =>
    alike[0] ? explain(observation, alike[0], alike) : [],
  );

function explain(observation: Observation, first: UnreceivedMessage, alike: UnreceivedMessage[]): Advice {
  const { sender, receiver, wanted, comm, tag } = first;
  const isTagWrong = comm === wanted.comm;
  const [sentOn, wantedOn] = [
    commName(observation, sender, comm),
    commName(observation, receiver, wanted.comm),
  ];
  const sent = isTagWrong
    ? `with ${tagName(tag)}`
    : `on ${sentOn === wantedOn ? 'another communicator' : sentOn}`;
  const sought = isTagWrong ? tagName(wanted.tag) : `one on ${wantedOn}`;
  const channel = sendersChannel(observation, first);
  const send = channel && lastSendOn(observation.tables(sender)?.detail, channel);
  return {
    kind: 'message-unreceived',
    culprits: sortRanks(alike.flatMap((each) => [each.sender, each.receiver])),
    summary:
      `${subject(observation, [receiver])} has not received a message that rank ${sender} sent ${sent}${send ? ` ${send}` : ''}, ` +
      `and keeps looking for ${sought} in ${callAt(wanted)}.`,
    evidence: alike.flatMap((each) => cite(observation, each)),
    nextStep:
      `If the job should have ended or moved on, make the send on rank ${sender} and the receive on rank ${receiver} use the same ` +
      `${isTagWrong ? 'tag' : 'communicator'}. If the message is meant for later, nothing is wrong.`,
  };
}

function sendersChannel(
  observation: Observation,
  { sender, receiver, comm, tag }: UnreceivedMessage,
): Channel | undefined {
  return observation
    .tables(sender)
    ?.channelsWith(receiver)
    .find((each) => each.comm === comm && each.tag === tag && each.sent > 0);
}

/** It says nothing that changes while more such messages are sent. */
function cite(observation: Observation, message: UnreceivedMessage): Evidence[] {
  const { sender, receiver, comm, tag, received, wanted } = message;
  const bytes = sendersChannel(observation, message)?.lastSentBytes;
  const size = bytes === undefined ? '' : ` The last that was sent has ${formatBytes(bytes)}.`;
  const earlier = received === 0 ? 'no such message' : countOf(received, 'earlier one');
  const source = wanted.peer === ANY ? 'any rank' : `rank ${sender}`;
  return [
    {
      text: `A message from rank ${sender} to rank ${receiver} with ${tagName(tag)} on ${commName(observation, sender, comm)} has been unreceived for over ${stallLimit(observation)}.${size}`,
      ranks: sortRanks([sender, receiver]),
    },
    {
      text: `Rank ${receiver} has received ${earlier}, and has no receive posted for it. It looks for ${tagName(wanted.tag)} from ${source} on ${commName(observation, receiver, wanted.comm)}, in ${callAt(wanted)}.`,
      ranks: [receiver],
    },
  ];
}
