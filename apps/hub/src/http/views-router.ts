import {
  callbacksView,
  connectionsView,
  handshakeView,
  matrixAxes,
  paceView,
  queuesView,
  rankSchema,
  settingsView,
  timelineView,
  timeSpans,
  timeView,
  waitView,
} from '@rankwatch/core';
import * as z from 'zod';
import { followRank, followStep, followWholeTables } from './follow-step.ts';
import { momentInput, stepInput } from './session.ts';
import { router, signedIn } from './trpc.ts';

/** These views walk every rank, and the history gains an entry a second. */
const VIEW_EVERY_MS = 1000;

/** `rank` is the selected one, which a view marks and makes room for. */
const selection = { rank: rankSchema.optional() };
const viewInput = momentInput.extend(selection);
const spanInput = stepInput.extend(selection);

const followView: typeof followStep = (call, view) => followStep(call, view, VIEW_EVERY_MS);

/** Subscriptions to the views of the run page. */
export const viewsRouter = router({
  timeline: signedIn
    .meta({ about: "Follows the ranks' states over time." })
    .input(spanInput)
    .subscription((call) => followView(call, (step) => timelineView(step, call.input.rank))),
  time: signedIn
    .meta({ about: "Follows where the ranks' time goes." })
    .input(momentInput.extend({ span: z.enum(timeSpans).optional() }))
    .subscription((call) => followView(call, (step) => timeView(step, call.input.span))),
  pace: signedIn
    .meta({ about: 'Follows how fast the step completes MPI calls.' })
    .input(stepInput)
    .subscription((call) => followView(call, paceView)),
  queues: signedIn
    .meta({ about: "Follows the ranks' queue lengths over time." })
    .input(spanInput)
    .subscription((call) =>
      followRank(call, call.input.rank ?? 0, (step) => queuesView(step, call.input.rank)),
    ),
  waits: signedIn
    .meta({ about: 'Follows who waits for whom.' })
    .input(viewInput)
    .subscription((call) => followView(call, (step) => waitView(step, call.input.rank))),
  callbacks: signedIn
    .meta({ about: "Follows the ranks' progress callbacks." })
    .input(viewInput)
    .subscription((call) => followView(call, (step) => callbacksView(step, call.input.rank))),
  settings: signedIn
    .meta({ about: "Follows the ranks' libraries and transport settings." })
    .input(viewInput)
    .subscription((call) => followView(call, (step) => settingsView(step, call.input.rank))),
  connections: signedIn
    .meta({ about: 'Follows the connections between ranks or hosts.' })
    .input(viewInput.extend({ by: z.enum(matrixAxes).optional() }))
    .subscription((call) => followWholeTables(call, undefined, (step) => connectionsView(step, call.input))),
  handshake: signedIn
    .meta({ about: 'Follows the connection events of one pair of ranks.' })
    .input(momentInput.extend({ pair: z.tuple([rankSchema, rankSchema]) }))
    .subscription((call) =>
      followWholeTables(call, call.input.pair, (step) => handshakeView(step, call.input.pair)),
    ),
});
