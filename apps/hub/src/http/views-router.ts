import {
  callbacksView,
  connectionsView,
  handshakeView,
  matrixAxes,
  queuesView,
  rankSchema,
  settingsView,
  timelineView,
  waitView,
  type RunState,
} from '@rankwatch/core';
import * as z from 'zod';
import { followRank } from './follow-rank.ts';
import { follow } from './follow.ts';
import { findMoment, findRun, momentInput, runInput, type Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

/** These views walk every rank, and the history takes a step a second. */
const VIEW_EVERY_MS = 1000;

/** `rank` is the selected one, which a view marks and makes room for. */
const selection = { rank: rankSchema.optional() };
const viewInput = momentInput.extend(selection);
const spanInput = runInput.extend(selection);

function followView<View>(
  {
    ctx,
    input,
    signal,
  }: { ctx: Session; input: z.infer<typeof momentInput>; signal: AbortSignal | undefined },
  view: (run: RunState) => View,
): AsyncGenerator<View, void> {
  return follow(ctx, signal, async () => view(await findMoment(ctx, input)), VIEW_EVERY_MS);
}

/** Subscriptions to the views of the run page. */
export const viewsRouter = router({
  timeline: signedIn
    .input(spanInput)
    .subscription((call) => followView(call, (run) => timelineView(run, call.input.rank))),
  queues: signedIn
    .input(spanInput)
    .subscription(({ ctx, input: { id, rank }, signal }) =>
      followRank(ctx, { id, rank: rank ?? 0 }, signal, async () => queuesView(await findRun(ctx, id), rank)),
    ),
  waits: signedIn
    .input(viewInput)
    .subscription((call) => followView(call, (run) => waitView(run, call.input.rank))),
  callbacks: signedIn
    .input(viewInput)
    .subscription((call) => followView(call, (run) => callbacksView(run, call.input.rank))),
  settings: signedIn
    .input(viewInput)
    .subscription((call) => followView(call, (run) => settingsView(run, call.input.rank))),
  connections: signedIn
    .input(viewInput.extend({ by: z.enum(matrixAxes).optional() }))
    .subscription((call) => followView(call, (run) => connectionsView(run, call.input))),
  handshake: signedIn
    .input(momentInput.extend({ pair: z.tuple([rankSchema, rankSchema]) }))
    .subscription((call) => followView(call, (run) => handshakeView(run, call.input.pair))),
});
