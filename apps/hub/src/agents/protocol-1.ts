/** The one place that speaks the first release's protocol. Its `watch`, `bench` and `drill` become senders of a log. */
import * as z from 'zod';
import { HistoryWriter } from '@rankwatch/coordinator';
import {
  batchOf,
  countSchema,
  createDecoder,
  createFrameBudget,
  createRunState,
  helloSchema,
  leadingStep,
  listOf,
  nameSchema,
  PROTOCOL,
  RankwatchError,
  readLog,
  runIdSchema,
  runMetaSchema,
  unpackRanks,
  applyEvent,
  Version1Reader,
  type Connection,
  type HubEndpoint,
  type HubMessage,
  type Receiver,
  type RunEvent,
  type RunState,
  type StepState,
} from '@rankwatch/core';
import type { Quota } from '../quotas/quota.ts';

const TICK_MS = 250;
/** An entry of the history costs by a step's size, so a large step gets none while few of its ranks have been reported. */
const HISTORY_UP_TO = { ranks: 4096, perReportedRank: 16 };
const LONGEST_HELLO = 4096;

const run = runIdSchema;
const messageSchema = z.discriminatedUnion('type', [
  helloSchema,
  z.object({ type: z.literal('offer') }),
  z.object({ type: z.literal('open'), meta: runMetaSchema }),
  z.object({ type: z.literal('close'), run }),
  z.object({ type: z.literal('facts'), run, seq: countSchema, facts: listOf(z.unknown(), 1024) }),
  z.object({ type: z.literal('output'), run, output: z.looseObject({}) }),
  z.object({
    type: z.literal('samples'),
    run,
    samples: z.looseObject({}),
    of: z.object({ host: nameSchema, silent: z.boolean() }).optional(),
  }),
]);
type Message = z.infer<typeof messageSchema>;

export const decodeProtocol1 = createDecoder(messageSchema);

export function isProtocol1(firstFrame: string): boolean {
  try {
    return firstFrame.length <= LONGEST_HELLO && helloSchema.parse(JSON.parse(firstFrame)).protocol === 1;
  } catch {
    return false;
  }
}

/** The release sent a run's facts and samples, and left the history to each hub. */
interface Adapted {
  state: RunState;
  reader: Version1Reader;
  histories: WeakMap<StepState, HistoryWriter>;
  /** Nothing until the hub has opened the run. */
  sentSeq: number | undefined;
  factCount: number;
}

export function adaptProtocol1(
  endpoint: HubEndpoint,
  peer: Connection<object>,
  quota: Quota,
): Receiver<Message> {
  let host = '';
  let adapted: Adapted | undefined;
  const hub = endpoint({ ...peer, send: answer });
  const timer = setInterval(() => guarded(() => forward(TICK_MS)), TICK_MS);
  let isOver = false;

  function guarded(work: () => void): void {
    try {
      if (!isOver) work();
    } catch (error) {
      hub.reject(error, undefined);
    }
  }

  function end(): void {
    isOver = true;
    clearInterval(timer);
    if (adapted) quota.copies.delete(adapted.state);
    adapted = undefined;
  }

  function answer(message: HubMessage): void {
    const id = adapted?.state.meta.id;
    if (message.type === 'stored' && adapted) {
      // On a new connection it is made to send all of its facts again, since they are the only word of its worlds.
      peer.send({ ...message, seq: adapted.sentSeq === undefined ? 0 : message.seq });
      adapted.sentSeq ??= 0;
    }
    if (message.type === 'focus')
      peer.send({
        type: 'focus',
        run: id,
        ranks: message.focus.flatMap(({ ranks, isListed }) => (isListed ? [] : unpackRanks(ranks))),
      });
    if (message.type === 'stacks') peer.send({ type: 'stacks', run: id, ranks: unpackRanks(message.ranks) });
    if (message.type === 'stop' || message.type === 'refused') peer.send(message);
    // The release has one run on a connection, and takes any refusal as the end of both.
    if (message.type !== 'refused') return;
    end();
    peer.close();
  }

  /** With no time passed, it is for facts, which the sender waits to hear are stored. */
  function forward(elapsedMs: number): void {
    if (adapted?.sentSeq === undefined || adapted.sentSeq === adapted.state.seq) return;
    const { state, histories, sentSeq, factCount } = adapted;
    const step = [...state.steps.values()].at(-1) ?? leadingStep(state);
    const { length } = step.ranks.reported;
    if (length > 0 && step.size <= HISTORY_UP_TO.ranks + length * HISTORY_UP_TO.perReportedRank) {
      const history = histories.get(step) ?? new HistoryWriter(step);
      histories.set(step, history);
      for (const event of history.tick(elapsedMs, elapsedMs === 0)) applyEvent(state, event);
    }
    // Of a world that ended before this connection, the hub knows more than these facts say.
    const events = readLog(state, sentSeq).filter(
      (event) => event.type !== 'step' || event.step.id === step.id || event.step.watchedRanks > 0,
    );
    adapted.sentSeq = state.seq;
    for (const message of batchOf(state.meta.id, events, {
      seq: factCount,
      answered: 0,
      wantsStored: elapsedMs === 0,
    }))
      hub.receive(message);
  }

  function take(message: Message): void {
    if (message.type === 'hello') {
      ({ host } = message);
      return hub.receive({ ...message, protocol: PROTOCOL.oldest });
    }
    if (message.type === 'offer' || (message.type === 'open' && adapted))
      throw new RankwatchError(
        'unavailable',
        `the agent speaks protocol 1 and the hub ${PROTOCOL.newest}; upgrade the agent`,
      );
    if (message.type === 'open') {
      const state = createRunState(message.meta, '', true);
      quota.copies.add(state);
      adapted = {
        state,
        reader: new Version1Reader(state),
        histories: new WeakMap(),
        sentSeq: undefined,
        factCount: 0,
      };
      return hub.receive({ type: 'open', meta: message.meta, isLog: true });
    }
    if (message.type === 'close' || adapted?.state.meta.id !== message.run) return;
    const [{ reader, state }, spend] = [adapted, createFrameBudget()];
    const admit = (event: RunEvent): void => {
      spend(event);
      quota.admitEvents(state, [event]);
    };
    if (message.type === 'output')
      return reader.take({ ...message.output, type: 'output' }, 'the output', admit);
    if (message.type === 'samples')
      return reader.take({ ...message.samples, host, ...message.of, type: 'samples' }, 'the samples', admit);
    for (const fact of message.facts) reader.take(fact, 'a fact', admit);
    adapted.factCount = message.seq + message.facts.length - 1;
    forward(0);
  }

  return {
    receive: (message) => guarded(() => take(message)),
    reject: (error) => hub.reject(error, undefined),
    closed() {
      end();
      hub.closed();
    },
  };
}
