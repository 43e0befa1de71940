import * as z from 'zod';
import { limits } from './limits.ts';

// The dashboard's security policy forbids eval, which zod would try as it builds a schema from these.
if ('document' in globalThis) z.config({ jitless: true });

export const nameSchema = z.string().max(limits.nameLength);
export const textSchema = z.string().max(limits.textLength);
export const countSchema = z.number().nonnegative();
export const rankSchema = z
  .int()
  .min(0)
  .max(limits.ranks - 1);
/** Milliseconds since 1970, within what `Date` can show. For display only: no decision reads it. */
export const wallTimeSchema = z.number().min(0).max(8.64e15);

/** No letters that read as digits, since people copy ids by eye. */
const ID_ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';
const ID_LENGTH = 10;

export function createRunId(randomBelow: (limit: number) => number): string {
  return Array.from({ length: ID_LENGTH }, () => ID_ALPHABET[randomBelow(ID_ALPHABET.length)]).join('');
}

/** Safe as a file name and in a URL. */
export const RUN_ID = /^[a-z0-9]{6,32}$/;
export const runIdSchema = z.string().regex(RUN_ID, 'a run id is 6 to 32 letters and digits');

/** Far above the segment's own tables. The frame limit is the tighter bound. */
const MAX_ROWS = 65_536;
/** As `z.array`, but it stops at the first bad item: zod would describe them all, in gigabytes for one large frame. */
export function listOf<Item>(item: z.ZodType<Item>, maxLength: number = MAX_ROWS): z.ZodType<Item[]> {
  return z.unknown().transform((list, context) => {
    if (!Array.isArray(list) || list.length > maxLength) {
      context.addIssue({ code: 'custom', message: `it must be a list of at most ${maxLength} items` });
      return z.NEVER;
    }
    const items: Item[] = [];
    for (const each of list) {
      const { data, error } = item.safeParse(each);
      if (error) {
        const { message, path = [] } = error.issues[0] ?? {};
        context.addIssue({ code: 'custom', message, path: [items.length, ...path] });
        return z.NEVER;
      }
      items.push(data);
    }
    return items;
  });
}

/** Counts from 0 within a run. */
export const STEP_ID = /^\d{1,10}$/;
export const stepIdSchema = z.string().regex(STEP_ID, 'a step is a number, such as 0');
