/** Events as JSON, the same in a frame and in a file. */
import * as z from 'zod';
import { parseAs } from '../model/error.ts';
import { runEventSchema, type RunEvent } from '../model/events.ts';
import { encodeFold } from '../model/outline.ts';
import { encodeSummaries } from '../model/summary-encoding.ts';

const typedSchema = z.object({ type: z.string() });

/** Returns a parser that gives nothing for a `type` that a later release has added. */
export function createDecoder<Value>(
  schema: z.ZodType<Value> & { options: readonly { shape: { type: { value: string } } }[] },
): (value: unknown, what: string) => Value | undefined {
  const types = new Set(schema.options.map(({ shape }) => shape.type.value));
  return (value, what) =>
    types.has(parseAs(typedSchema, value, what).type) ? parseAs(schema, value, what) : undefined;
}

export const decodeEvent = createDecoder(runEventSchema);

export function encodeEvent(event: RunEvent): unknown {
  if (event.type === 'outlines') return { ...event, fold: encodeFold(event.fold) };
  return event.type === 'samples' ? { ...event, summaries: encodeSummaries(event.summaries) } : event;
}
