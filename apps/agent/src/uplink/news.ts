/** Turns what a feed has gained into messages. */
import type { AgentMessage, Fact } from '@rankwatch/core';
import type { HostSamples, RunFeed } from './run-feed.ts';

/** These keep a frame far below the hub's limit, even when every table is full. */
const DETAILS_PER_FRAME = 2;
const STACKS_PER_FRAME = 2;
const FACTS_PER_FRAME = 16;

/** How far one connection has got with one run. */
export interface Progress {
  /** Unknown until the hub says where to resume. */
  sentSeq: number | undefined;
  storedSeq: number;
  stamp: number;
  answered: number;
  focus: number[];
  hasInvited: boolean;
}

export function isEnd({ type }: Fact): boolean {
  return type === 'ended' || type === 'share-ended';
}

/** Samples need the facts that name their world before them, and must not arrive after the run's end. */
export function* newsFor(progress: Progress, feed: RunFeed, ownHost: string): Generator<AgentMessage> {
  if (progress.sentSeq === undefined) return;
  const run = feed.meta.id;
  const { seq, facts } = feed.factsAfter(progress.sentSeq);
  const endAt = facts.findIndex((fact) => fact.type === 'ending' || isEnd(fact));
  const before = endAt === -1 ? facts : facts.slice(0, endAt);

  yield* factMessages(run, seq, before);
  if (!feed.relayed.has(ownHost)) yield* sampleMessages(progress, feed, feed.own, {});
  for (const [host, samples] of feed.relayed)
    yield* sampleMessages(progress, feed, samples, { of: { host, silent: samples.silent } });
  if (feed.output && feed.output.stamp > progress.stamp)
    yield { type: 'output', run, output: feed.output.value };
  if (feed.ticket && !progress.hasInvited) yield { type: 'invite', run, ticket: feed.ticket };
  yield* factMessages(run, seq + before.length, facts.slice(before.length));
  Object.assign(progress, {
    sentSeq: feed.lastSeq,
    stamp: feed.stamp,
    hasInvited: feed.ticket !== undefined,
  });
}

function* factMessages(run: string, seq: number, facts: Fact[]): Generator<AgentMessage> {
  for (let sent = 0; sent < facts.length; sent += FACTS_PER_FRAME)
    yield { type: 'facts', run, seq: seq + sent, facts: facts.slice(sent, sent + FACTS_PER_FRAME) };
}

/** Also the heartbeat. A round counts as answered only with the last frame of its answer. */
function* sampleMessages(
  progress: Progress,
  { meta, world }: RunFeed,
  host: HostSamples,
  origin: Pick<Extract<AgentMessage, { type: 'samples' }>, 'of'>,
): Generator<AgentMessage> {
  const changes = host.changesAfter(progress.stamp);
  const hasMore = (): boolean => changes.details.length + changes.stacks.length > 0;
  do {
    const summaries = changes.summaries.splice(0);
    const details = changes.details.splice(0, DETAILS_PER_FRAME);
    const stacks = changes.stacks.splice(0, STACKS_PER_FRAME);
    const answered = hasMore() ? 0 : progress.answered;
    const samples = {
      world,
      clockMs: host.clockMs,
      answered,
      summaries,
      details,
      stacks,
      machine: changes.machine,
    };
    changes.machine = null;
    yield { type: 'samples', run: meta.id, samples, ...origin };
  } while (hasMore());
}
