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
const reader = signedIn.meta({ role: 'viewer' }).use(({ ctx, next }) => {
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
  list: reader
    .meta({ about: 'The sweeps, with their next and latest runs.' })
    .query(({ ctx }) => listingsOf(ctx.hub.sweeps)),
  file: reader
    .meta({ about: "The sweep's file, as text." })
    .input(nameInput)
    .query(({ ctx, input }) => ctx.hub.sweeps.catalog.get(input.name).text),
  run: reader
    .meta({ about: 'The status and progress of one run of the sweep, by default the latest.' })
    .input(runInput)
    .query(({ ctx, input }) => findSweepRun(ctx.hub.sweeps, input.name, input.run)),
  result: reader
    .meta({ about: 'The results of that run, as `sweep run --json` prints them.' })
    .input(runInput)
    .query(async ({ ctx: { hub }, input }) => {
      const { name } = await hub.sweeps.catalog.linkedTo(input.name, input.run);
      return resultOf(hub.sweeps, await findSweepRun(hub.sweeps, name, input.run));
    }),
  /** A mutation only so that the file travels in the request's body. */
  preview: reader
    .meta({
      about:
        'Checks a sweep file, and changes nothing. Returns its `cellCount`, its first `cells` and its `nextTimes`.',
    })
    .input(definitionInput)
    .mutation(({ ctx, input }) => {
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
    .meta({
      about:
        'Stores a sweep file. To rename a sweep as well, give its old name in `replaces`. Returns the sweep. Audited.',
    })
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
    .meta({ about: 'Renames a sweep. Returns it. Audited.' })
    .input(nameInput.extend({ to: sweepNameSchema }))
    .mutation(async ({ ctx, input: { name, to } }) => {
      const sweep = await audited(ctx, 'rename', `${name} to ${to}`, ctx.hub.sweeps.rename(name, to));
      return listingOf(ctx.hub.sweeps, sweep);
    }),
  start: writer
    .meta({ about: 'Runs a stored sweep, or a sweep file. Returns the run. Audited.' })
    .input(z.union([nameInput, definitionInput]))
    .mutation(async ({ ctx, input }) => {
      const [{ sweeps }, { person }] = [ctx.hub, ctx.principal];
      const run = await ('name' in input ? sweeps.run(input.name, person) : sweeps.runFile(input, person));
      await audit(ctx, `run sweep ${run.sweep}`);
      return findSweepRun(sweeps, run.sweep, run.id);
    }),
  pause: writer
    .meta({ about: "Pauses or resumes a sweep's schedule. Returns nothing. Audited." })
    .input(nameInput.extend({ isPaused: z.boolean() }))
    .mutation(({ ctx, input: { name, isPaused } }) =>
      audited(ctx, isPaused ? 'pause' : 'resume', name, ctx.hub.sweeps.pause(name, isPaused)),
    ),
  cancel: writer
    .meta({ about: "Ends a sweep's current run. Returns nothing. Audited." })
    .input(nameInput)
    .mutation(({ ctx, input: { name } }) => audited(ctx, 'cancel', name, ctx.hub.sweeps.cancel(name))),
  remove: writer
    .meta({ about: 'Removes a sweep and its history. Returns nothing. Audited.' })
    .input(nameInput)
    .mutation(({ ctx, input: { name } }) => audited(ctx, 'remove', name, ctx.hub.sweeps.remove(name))),
  accept: writer
    .meta({
      about: 'Takes all regressions, or the one in `which`, as the new baseline. Returns how many. Audited.',
    })
    .input(nameInput.extend({ which: whichSchema.optional() }))
    .mutation(({ ctx, input: { name, which } }) =>
      audited(ctx, 'accept', name, ctx.hub.sweeps.history.accept(name, ctx.principal.person, which)),
    ),
  import: writer
    .meta({ about: 'Adds one table to the imported run that `digest` names. Returns that run.' })
    .input(importInput)
    .mutation(({ ctx: { hub, principal }, input }) =>
      importTable(hub.sweeps, hub.store.sweeps, principal.person, input),
    ),
  uploadFiles: writer
    .meta({
      about: 'Takes one piece of the JSON of files to import, since one request is too small for it all.',
    })
    .input(z.object({ upload: nameSchema, offset: z.int().min(0), text: z.string() }))
    .mutation(({ ctx: { hub, principal }, input }) => hub.sweeps.uploads.add(principal.person, input)),
  importFiles: writer
    .meta({ about: 'Imports the files of a finished `upload`. Returns what became of each. Audited.' })
    .input(nameInput.extend({ upload: nameSchema }))
    .mutation(({ ctx, input }) => {
      const [{ sweeps, store }, { person }, { name }] = [ctx.hub, ctx.principal, input];
      const json = sweeps.uploads.take(person, input.upload);
      return audited(ctx, 'import into', name, importFiles(sweeps, store.sweeps, person, { name, json }));
    }),

  followList: reader
    .meta({ about: 'Follows `sweeps.list`.' })
    .subscription((call) => followJudged(call, () => listingsOf(call.ctx.hub.sweeps))),
  follow: reader
    .meta({ about: "Follows a run's cells, compared with the run in `against` or with the baseline." })
    .input(runInput.extend({ against: nameSchema.optional(), page: z.int().min(0).default(0) }))
    .subscription((call) => followJudged(call, () => sweepView(call.ctx.hub.sweeps, call.input))),
  followTrend: reader
    .meta({ about: 'Follows the history of one figure of one cell.' })
    .input(runInput.extend({ cell: cellSchema, table: nameSchema, sizeBytes: countSchema }))
    .subscription((call) => followJudged(call, () => trendView(call.ctx.hub.sweeps, call.input))),
});
