/** Lines of a program's source. They are no part of a run's log, so nothing stores or exports them unless it is asked to. */
import * as z from 'zod';
import { listOf, nameSchema, stepIdSchema, textSchema } from './scalars.ts';

/** Lines on each side of a place. packages/native/host/helper/source.c has the same. */
export const SOURCE_CONTEXT = 5;

export const sourceExcerptSchema = z.object({
  step: stepIdSchema,
  /** These two are those of a frame. */
  path: textSchema,
  line: z.uint32(),
  firstLine: z.uint32(),
  lines: listOf(nameSchema, 2 * SOURCE_CONTEXT + 1),
  /** The file has changed since the program was built or started, so these may not be the lines that run. */
  isNewer: z.boolean(),
  /** Why there are no lines, as a clause. */
  problem: nameSchema.nullable(),
});
export type SourceExcerpt = z.infer<typeof sourceExcerptSchema>;

export const sourceKey = ({ step, path, line }: Pick<SourceExcerpt, 'step' | 'path' | 'line'>): string =>
  `${step} ${line} ${path}`;
