/** Subscriptions to views of one step, which are computed only when its run has changed. */
import type { LiveRun } from '@rankwatch/coordinator';
import { limits, packRanks, type RunState, type StepRanks, type StepState } from '@rankwatch/core';
import { follow, type Call } from './follow.ts';
import { findRun, momentOf, stepOf, type Moment } from './session.ts';
import type { Source } from './shared-views.ts';

const SAMPLED_RANKS = 24;
const TABLES_EVERY_MS = 1000;

/** An earlier moment of a live step stays as it is while the step goes on, but for the run's notes. */
function versionOf(run: RunState, moment: Moment): unknown {
  const { atMs } = moment;
  if (atMs === undefined) return run.seq;
  const { id, history, outcome } = stepOf(run, moment);
  const entry = outcome === null && history.findLast((each) => each.atMs <= atMs);
  return entry ? `${id} ${entry.seq} ${run.notes.length}` : run.seq;
}

/** `view` must depend on nothing but its step and the call's input. */
export async function stepSource<View>(
  { ctx, input }: Call<Moment>,
  view: (step: StepState) => View,
): Promise<Source<View> & { of: RunState }> {
  const run = await findRun(ctx, input.id);
  return { of: run, version: versionOf(run, input), compute: () => view(momentOf(run, input)) };
}

export function followStep<View>(
  call: Call<Moment>,
  view: (step: StepState) => View,
  everyMs?: number,
): AsyncGenerator<View, void> {
  return follow(call, () => stepSource(call, view), everyMs);
}

/** Has the agents send a rank's tables for as long as a view is followed, also across their reconnections. */
export function followRank<View>(
  call: Call<Moment>,
  rank: number,
  view: (step: StepState) => View,
): AsyncGenerator<View, void> {
  return followFocused(call, () => [{ ranks: [[rank, 1, 1]] }], view);
}

/** The same for these ranks, or else for a few from all over the step, if that is so large that its tables come as outlines. */
export function followWholeTables<View>(
  call: Call<Moment>,
  ranks: number[] | undefined,
  view: (step: StepState) => View,
): AsyncGenerator<View, void> {
  const focusOf = ({ size }: StepState): Omit<StepRanks, 'step'>[] => {
    if (size <= limits.outlines.wholeSteps || call.input.atMs !== undefined) return [];
    const count = Math.min(size, SAMPLED_RANKS);
    return [
      {
        ranks: ranks
          ? packRanks(ranks.filter((rank) => rank < size))
          : [[0, count, Math.floor(size / count)]],
      },
    ];
  };
  return followFocused(call, focusOf, view, TABLES_EVERY_MS);
}

/** The same for the calls of ranks that run, which agents otherwise tell only of a small step. */
export function followListedRanks<View>(
  call: Call<Moment>,
  ranks: number[],
  view: (step: StepState) => View,
): AsyncGenerator<View, void> {
  const isNeeded = ({ size }: StepState): boolean =>
    size > limits.focusedRanks && call.input.atMs === undefined;
  return followFocused(
    call,
    (step) =>
      isNeeded(step) ? [{ ranks: packRanks(ranks.filter((rank) => rank < step.size)), isListed: true }] : [],
    view,
  );
}

async function* followFocused<View>(
  call: Call<Moment>,
  focusOf: (step: StepState) => Omit<StepRanks, 'step'>[],
  view: (step: StepState) => View,
  everyMs?: number,
): AsyncGenerator<View, void> {
  const viewer: { live?: LiveRun | undefined; step?: string } = {};
  try {
    yield* follow(
      call,
      async () => {
        const source = await stepSource(call, view);
        const [step, live] = [stepOf(source.of, call.input), call.ctx.hub.runs.live(call.input.id)];
        if (step.size > 0 && (live !== viewer.live || step.id !== viewer.step))
          live?.reporters.focus(
            Object.assign(viewer, { live, step: step.id }),
            focusOf(step).map((each) => ({ step: step.id, ...each })),
          );
        return source;
      },
      everyMs,
    );
  } finally {
    viewer.live?.reporters.focus(viewer, []);
  }
}
