/** Messages as the frames of a socket. A frame is JSON, which the engine reads faster than a library reads any binary form. */
import * as z from 'zod';
import { createBudget, type Budget } from '../log/budget.ts';
import { createDecoder, encodeEvent } from '../log/encoding.ts';
import { messageOf, RankwatchError } from '../model/error.ts';
import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import { runIdSchema } from '../model/scalars.ts';
import { countSummaries } from '../model/summary-groups.ts';
import { truncate } from '../formats/text.ts';
import type { Receiver } from './connection.ts';
import {
  agentMessageSchema,
  hubMessageSchema,
  type AgentMessage,
  type FromAgent,
  type HubMessage,
  type Refusal,
} from './messages.ts';
import { readRoutineBatch } from './routine-batch.ts';

const EVENTS_PER_FRAME = 128;

export const createFrameBudget = (): Budget => createBudget(limits.ranksPerFrame, 'the frame');

export function encodeMessage(message: AgentMessage | HubMessage): string {
  return JSON.stringify(
    message.type === 'events' ? { ...message, events: message.events.map(encodeEvent) } : message,
  );
}

const decodeBySchema = createDecoder(agentMessageSchema);

/** Both give nothing for a message of a later release. */
export const decodeAgentMessage: typeof decodeBySchema = (value, what) =>
  readRoutineBatch(value) ?? decodeBySchema(value, what);
export const decodeHubMessage = createDecoder(hubMessageSchema);

const namesRunSchema = z.union([
  z.object({ run: runIdSchema }).transform(({ run }) => run),
  z.object({ meta: z.object({ id: runIdSchema }) }).transform(({ meta }) => meta.id),
]);

/** Gives the receiver the frame's message, or why it has none. */
export function receiveFrame<Message>(
  receiver: Receiver<Message>,
  decode: (value: unknown, what: string) => Message | undefined,
  frame: string,
): void {
  let value: unknown;
  let message: Message | undefined;
  try {
    requireFewObjects(frame);
    value = JSON.parse(frame);
    message = decode(value, 'the message');
  } catch (error) {
    const cause =
      error instanceof RankwatchError
        ? error
        : new RankwatchError('malformed', `the frame is not JSON: ${messageOf(error)}`);
    return receiver.reject(cause, namesRunSchema.safeParse(value).data);
  }
  if (message !== undefined) receiver.receive(message);
}

/** Throws for a frame that would cost its sender the connection, since the receiver could not tell whose it is. */
export function requireSendable(frame: string, bytes: number): void {
  if (bytes > limits.frameBytes)
    throw new RankwatchError('malformed', `a frame can have at most ${limits.frameBytes} bytes`);
  requireFewObjects(frame);
}

/** Brackets within strings count too, which is quicker than telling them apart. */
function requireFewObjects(frame: string): void {
  let count = 0;
  for (const bracket of frame.length > limits.objectsPerFrame ? '{[' : '')
    for (let at = frame.indexOf(bracket); at !== -1; at = frame.indexOf(bracket, at + 1))
      if (++count > limits.objectsPerFrame)
        throw new RankwatchError(
          'malformed',
          `a frame can have at most ${limits.objectsPerFrame} objects and lists`,
        );
}

export function refusalOf(error: unknown): Refusal {
  const code = error instanceof RankwatchError ? error.code : 'unavailable';
  return { code, reason: truncate(messageOf(error), limits.textLength) };
}

/** A batch of events as messages. A frame holds at most one event that can be large. */
export function batchOf(
  run: string,
  events: RunEvent[],
  end: FromAgent<'events'>['end'],
): FromAgent<'events'>[] {
  const frames: RunEvent[][] = [[]];
  let isFull = false;
  for (const event of events) {
    if (isFull) frames.push([]);
    const length = frames.at(-1)?.push(event) ?? 0;
    isFull = length >= EVENTS_PER_FRAME || canBeLarge(event);
  }
  return frames.map((some, index) => ({
    type: 'events',
    run,
    events: some,
    end: index === frames.length - 1 ? end : null,
  }));
}

function canBeLarge(event: RunEvent): boolean {
  if (event.type === 'samples')
    return (
      event.details.length + event.stacks.length > 0 || countSummaries(event.summaries) > EVENTS_PER_FRAME
    );
  return event.type === 'step'
    ? event.step.command.length > 0 || event.step.size > limits.ranks / EVENTS_PER_FRAME
    : ['outlines', 'finding', 'advisory', 'history', 'time-total', 'attachment'].includes(event.type);
}
