import { countSchema, formatCommand, limits, nameSchema, textSchema } from '@rankwatch/core';
import {
  cellsOf,
  commandOf,
  countCells,
  nameCell,
  nextTimes,
  planOf,
  sweepNameSchema,
} from '@rankwatch/core/sweeps';
import { TRPCError } from '@trpc/server';
import * as z from 'zod';
import { seesEveryRun } from '../auth/principal.ts';
import { readDefinition } from '../sweeps/catalog.ts';
import { importFiles, importInput, importTable } from '../sweeps/imports.ts';
import { findSweepRun, listingOf, listingsOf, resultOf, sweepView, trendView } from '../sweeps/views.ts';
import { follow, type Call } from './follow.ts';
import { audit, type Session } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

const FOLLOW_EVERY_MS = 500;
const PREVIEWED_CELLS = 12;
const PREVIEWED_TIMES = 3;

const nameInput = z.object({ name: sweepNameSchema });
const runInput = nameInput.extend({ run: nameSchema.optional() });
const cellSchema = z.string().max(limits.sweepFileLength);
const whichSchema = z.object({
  cell: cellSchema,
  table: nameSchema,
  test: z.string().optional(),
  hardware: z.string().optional(),
});
const definitionInput = z.object({ text: z.string(), directory: textSchema.regex(/^\//).nullish() });

/** A sweep is the site's, and its runs are an operator's. */
const reader = signedIn.use(({ ctx, next }) => {
  if (!seesEveryRun(ctx.principal))
    throw new TRPCError({ code: 'FORBIDDEN', message: 'Sweeps are for viewers and operators.' });
  return next();
});
const writer = operatorOnly('change or run sweeps');

/** Writes it to the audit log once it is done. */
async function audited<Result>(
  session: Session,
  verb: string,
  name: string,
  act: Promise<Result>,
): Promise<Result> {
  const result = await act;
  await audit(session, `${verb} sweep ${name}`);
  return result;
}

/** A first judgement can take long, and `follow` would rest for nine times that. */
async function* followJudged<View>(call: Call, look: () => Promise<View>): AsyncGenerator<View, void> {
  await look().catch(() => {});
  yield* follow(call, () => ({ of: call.ctx.hub, compute: look }), FOLLOW_EVERY_MS);
}

export const sweepsRouter = router({
  list: reader.query(({ ctx }) => listingsOf(ctx.hub.sweeps)),
  file: reader.input(nameInput).query(({ ctx, input }) => ctx.hub.sweeps.catalog.get(input.name).text),
  run: reader.input(runInput).query(({ ctx, input }) => findSweepRun(ctx.hub.sweeps, input.name, input.run)),
  result: reader.input(runInput).query(async ({ ctx: { hub }, input }) => {
    const { name } = await hub.sweeps.catalog.linkedTo(input.name, input.run);
    return resultOf(hub.sweeps, await findSweepRun(hub.sweeps, name, input.run));
  }),
  /** A mutation only so that the file travels in the request's body. */
  preview: reader.input(definitionInput).mutation(({ ctx, input }) => {
    const sweep = readDefinition(input);
    const cells = cellsOf(sweep).slice(0, PREVIEWED_CELLS);
    return {
      name: sweep.name,
      exists: ctx.hub.sweeps.catalog.find(sweep.name)?.isAdded ?? false,
      /** Also by a sweep that was only run from a file, or imported. */
      isNameTaken: ctx.hub.sweeps.catalog.find(sweep.name) !== undefined,
      cellCount: countCells(sweep),
      repeats: sweep.repeats,
      cells: cells.map((cell) => ({
        name: nameCell(cell),
        command: formatCommand(commandOf(planOf(sweep, { ...sweep.fixed, ...cell }))),
      })),
      timezone: sweep.schedule?.timezone ?? null,
      nextTimes: sweep.schedule ? nextTimes(sweep.schedule, Date.now(), PREVIEWED_TIMES) : [],
    };
  }),

  add: writer
    .input(definitionInput.extend({ replaces: sweepNameSchema.optional() }))
    .mutation(async ({ ctx, input }) => {
      const { replaces } = input;
      const sweep = await ctx.hub.sweeps.add(input, ctx.principal.person, replaces);
      if (replaces !== undefined && replaces !== sweep.name)
        await audit(ctx, `rename sweep ${replaces} to ${sweep.name}`);
      await audit(ctx, `add sweep ${sweep.name}`);
      return listingOf(ctx.hub.sweeps, sweep);
    }),
  rename: writer
    .input(nameInput.extend({ to: sweepNameSchema }))
    .mutation(async ({ ctx, input: { name, to } }) => {
      const sweep = await audited(ctx, 'rename', `${name} to ${to}`, ctx.hub.sweeps.rename(name, to));
      return listingOf(ctx.hub.sweeps, sweep);
    }),
  start: writer.input(z.union([nameInput, definitionInput])).mutation(async ({ ctx, input }) => {
    const [{ sweeps }, { person }] = [ctx.hub, ctx.principal];
    const run = await ('name' in input ? sweeps.run(input.name, person) : sweeps.runFile(input, person));
    await audit(ctx, `run sweep ${run.sweep}`);
    return findSweepRun(sweeps, run.sweep, run.id);
  }),
  pause: writer
    .input(nameInput.extend({ isPaused: z.boolean() }))
    .mutation(({ ctx, input: { name, isPaused } }) =>
      audited(ctx, isPaused ? 'pause' : 'resume', name, ctx.hub.sweeps.pause(name, isPaused)),
    ),
  cancel: writer
    .input(nameInput)
    .mutation(({ ctx, input: { name } }) => audited(ctx, 'cancel', name, ctx.hub.sweeps.cancel(name))),
  remove: writer
    .input(nameInput)
    .mutation(({ ctx, input: { name } }) => audited(ctx, 'remove', name, ctx.hub.sweeps.remove(name))),
  accept: writer
    .input(nameInput.extend({ which: whichSchema.optional() }))
    .mutation(({ ctx, input: { name, which } }) =>
      audited(ctx, 'accept', name, ctx.hub.sweeps.history.accept(name, ctx.principal.person, which)),
    ),
  import: writer
    .input(importInput)
    .mutation(({ ctx: { hub, principal }, input }) =>
      importTable(hub.sweeps, hub.store.sweeps, principal.person, input),
    ),
  /** A request is too small for an import, so its JSON comes in pieces, and `importFiles` then stores it. */
  uploadFiles: writer
    .input(z.object({ upload: nameSchema, offset: z.int().min(0), text: z.string() }))
    .mutation(({ ctx: { hub, principal }, input }) => hub.sweeps.uploads.add(principal.person, input)),
  importFiles: writer.input(nameInput.extend({ upload: nameSchema })).mutation(({ ctx, input }) => {
    const [{ sweeps, store }, { person }, { name }] = [ctx.hub, ctx.principal, input];
    const json = sweeps.uploads.take(person, input.upload);
    return audited(ctx, 'import into', name, importFiles(sweeps, store.sweeps, person, { name, json }));
  }),

  followList: reader.subscription((call) => followJudged(call, () => listingsOf(call.ctx.hub.sweeps))),
  follow: reader
    .input(runInput.extend({ against: nameSchema.optional(), page: z.int().min(0).default(0) }))
    .subscription((call) => followJudged(call, () => sweepView(call.ctx.hub.sweeps, call.input))),
  followTrend: reader
    .input(runInput.extend({ cell: cellSchema, table: nameSchema, sizeBytes: countSchema }))
    .subscription((call) => followJudged(call, () => trendView(call.ctx.hub.sweeps, call.input))),
});
