/** The procedures of `runs` that list them. */
import {
  limits,
  nameSchema,
  runCategories,
  searchWords,
  sinceSchema,
  startOf,
  verdictChoices,
  type RunListing,
  type SharedStall,
} from '@rankwatch/core';
import * as z from 'zod';
import { seesEveryRun } from '../auth/principal.ts';
import { overviewOf, urgencyOf, type Overview } from '../runs/overview.ts';
import type { ListQuery } from '../runs/run-list.ts';
import { follow, followChanges } from './follow.ts';
import type { Session } from './session.ts';
import type { Source } from './shared-views.ts';
import { signedIn } from './trpc.ts';

const nameInput = nameSchema.min(1).optional();
const listInput = z.object({
  limit: z.int().min(1).max(limits.listedRuns).default(100),
  liveLimit: z.int().min(0).optional(),
  before: z.number().optional(),
  search: z.string().max(limits.nameLength).default(''),
  category: z.enum(runCategories).optional(),
  isMine: z.boolean().default(false),
  job: nameInput,
  owner: nameInput,
  account: nameInput,
  partition: nameInput,
  host: nameInput,
  since: sinceSchema.optional(),
  verdict: z.enum(verdictChoices).optional().describe('Only runs with this verdict, or this kind of finding'),
});
type ListInput = z.infer<typeof listInput>;
const overviewInput = listInput
  .omit({ before: true, liveLimit: true })
  .extend({ stall: z.string().max(limits.textLength).optional() });

/** Those who are held to the same owner's runs, or may see everybody's, get the same list. */
function listSource<View>(
  { hub, principal }: Session,
  { search, isMine, owner, since, ...page }: ListInput,
  list: (query: ListQuery) => Promise<View>,
): Source<View> {
  const only = (seesEveryRun(principal) && !isMine ? owner : principal.person) ?? null;
  // Who asks for another's runs than they are held to gets an empty page of their own.
  const bounds = owner === undefined || owner === only ? { owner: only } : { owner: only, before: 0 };
  const compute = (): Promise<View> =>
    list({
      ...page,
      ...bounds,
      words: searchWords(search),
      since: since === undefined ? undefined : startOf(since, Date.now()),
    });
  return { of: hub, scope: only, compute };
}

const runsSource = (session: Session, input: ListInput): Source<RunListing[]> =>
  listSource(session, input, (query) => session.hub.runs.list(query));

const overviewSource = (
  session: Session,
  { stall, ...input }: z.infer<typeof overviewInput>,
): Source<Overview> =>
  listSource(session, { ...input, liveLimit: input.limit }, (query) =>
    overviewOf(session.hub.runs, query, { stall, weightOf: urgencyOf }),
  );

/** What every page watches for new findings. */
interface Alarms extends Pick<Overview, 'stuckCount' | 'suspectCount'> {
  runs: RunListing[];
  stalls: Pick<SharedStall, 'key' | 'sentence'>[];
}

const alarmsSource = (session: Session): Source<Alarms> =>
  listSource(
    session,
    { category: 'finding', limit: limits.alarms, search: '', isMine: false },
    async (query) => {
      const { runs, stalls, stuckCount, suspectCount } = await overviewOf(session.hub.runs, query, {
        weightOf: ({ foundAt }) => foundAt,
      });
      return {
        runs,
        stuckCount,
        suspectCount,
        stalls: stalls.map(({ key, sentence }) => ({ key, sentence })),
      };
    },
  );

export const listProcedures = {
  list: signedIn
    .meta({
      about:
        'Runs, newest first, as `runs list --json` prints them. For the next page, give the last start time as `before`.',
    })
    .input(listInput.prefault({}))
    .query(({ ctx, input }) => runsSource(ctx, input).compute()),
  overview: signedIn
    .meta({
      about:
        'The overview page: its `runs`, what stuck jobs have in common (`stalls`), and the cores that each idles. `stall` chooses one by its `key`.',
    })
    .input(overviewInput.prefault({}))
    .query(({ ctx, input }) => overviewSource(ctx, input).compute()),
  followList: signedIn
    .meta({ about: 'Follows `runs.list`.' })
    .input(listInput.prefault({}))
    .subscription((call) => follow(call, () => runsSource(call.ctx, call.input))),
  followOverview: signedIn
    .meta({ about: 'Follows `runs.overview`, as `changes`.' })
    .input(overviewInput.prefault({}))
    .subscription((call) => followChanges(call, () => overviewSource(call.ctx, call.input))),
  followAlarms: signedIn
    .meta({ about: 'Follows the `runs` that have an open finding, and their shared `stalls`.' })
    .subscription((call) => follow(call, () => alarmsSource(call.ctx))),
};
