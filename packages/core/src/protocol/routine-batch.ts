/** Nearly all frames are heartbeats, or a host's clock and summaries. Those are checked by hand, at a fraction of their schema's cost. */
import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import { RUN_ID, STEP_ID } from '../model/scalars.ts';
import { decodeSummaries, isCount } from '../model/summary-encoding.ts';
import type { FromAgent } from './messages.ts';

type Fields = Partial<Record<string, unknown>>;

const MOST_EVENTS = 128;

const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

/** Gives what the message's schema would, or nothing for any other message and for one that is wrong. */
export function readRoutineBatch(value: unknown): FromAgent<'events'> | undefined {
  if (!isObject(value)) return undefined;
  const { type, run, events: all, end } = value;
  if (type !== 'events' || typeof run !== 'string' || !RUN_ID.test(run) || !isObject(end)) return undefined;
  const { seq, answered, wantsStored } = end;
  if (!isCount(seq) || !isCount(answered) || typeof wantsStored !== 'boolean') return undefined;
  if (!Array.isArray(all) || all.length > MOST_EVENTS) return undefined;
  const events: RunEvent[] = [];
  for (const each of all) {
    const event = isObject(each) && readEvent(each);
    if (!event) return undefined;
    events.push(event);
  }
  return { type, run, events, end: { seq, answered, wantsStored } };
}

function readEvent(fields: Fields): RunEvent | undefined {
  const { type, host } = fields;
  if (typeof host !== 'string' || host.length > limits.nameLength) return undefined;
  if (type === 'host') {
    const { clockMs, silent, machine } = fields;
    return isCount(clockMs) && typeof silent === 'boolean' && machine === null
      ? { type, host, clockMs, silent, machine }
      : undefined;
  }
  const { step, summaries: items, details, stacks } = fields;
  if (type !== 'samples' || typeof step !== 'string' || !STEP_ID.test(step)) return undefined;
  if (!Array.isArray(items) || !isEmptyList(details) || !isEmptyList(stacks)) return undefined;
  const summaries = decodeSummaries(items);
  return typeof summaries === 'number' ? undefined : { type, step, host, summaries, details: [], stacks: [] };
}
