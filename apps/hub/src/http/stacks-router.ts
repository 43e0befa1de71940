import {
  limits,
  mayStop,
  rankSchema,
  RankwatchError,
  stacksView,
  type StacksView,
  type StepState,
} from '@rankwatch/core';
import * as z from 'zod';
import { stepSource } from './follow-step.ts';
import { follow } from './follow.ts';
import { audit, findMoment, momentInput, stepInput, type Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

const stacksInput = stepInput.extend({
  ranks: z.array(rankSchema).min(1).max(limits.stacksPerRequest).optional(),
});
const viewInput = stacksInput.extend({ isWhole: z.boolean().optional(), atMs: momentInput.shape.atMs });

const isPending = ({ hub }: Session, id: string): boolean => hub.runs.live(id)?.stacks.isPending ?? false;

function viewStacks(session: Session, step: StepState, input: z.infer<typeof viewInput>): StacksView {
  return stacksView(step, { ...input, isPending: isPending(session, input.id) });
}

/** Taking a stack stops a rank for a moment, so it takes the right to stop the run. */
async function takeStacks(
  session: Session,
  { id, step: stepId, ranks }: z.infer<typeof stacksInput>,
): Promise<{ ranks: number[] }> {
  const { hub, principal } = session;
  const step = await findMoment(session, { id, step: stepId });
  const { run } = step;
  if (!mayStop(principal, run.owner))
    throw new RankwatchError('forbidden', `A ${principal.role} cannot take this run's stacks.`);
  const stranger = ranks?.find((rank) => rank >= step.ranks.size);
  if (stranger !== undefined) throw new RankwatchError('not-found', `Run ${id} has no rank ${stranger}.`);
  const asked = hub.runs.live(id)?.stacks.request(step, ranks) ?? [];
  if (asked.length === 0)
    throw new RankwatchError(
      'unavailable',
      run.end ? `Run ${id} has ended.` : 'None of these ranks is known to be alive.',
    );
  await audit(session, 'stacks', id);
  return { ranks: asked };
}

export const stacksRouter = router({
  take: signedIn
    .meta({
      about: 'Asks for the stacks of these ranks, or of all. Returns the `ranks` that were asked. Audited.',
      role: 'owner',
    })
    .input(stacksInput)
    .mutation(({ ctx, input }) => takeStacks(ctx, input)),
  get: signedIn
    .meta({
      about:
        'The latest stacks, merged into a tree of `rows`. `isWhole` adds every thread and the frames inside MPI.',
    })
    .input(viewInput)
    .query(async ({ ctx, input }) => viewStacks(ctx, await findMoment(ctx, input), input)),
  follow: signedIn
    .meta({ about: 'Follows `stacks.get`.' })
    .input(viewInput)
    .subscription((call) =>
      follow(call, async () => {
        const source = await stepSource(call, (step) => viewStacks(call.ctx, step, call.input));
        return { ...source, version: JSON.stringify([source.version, isPending(call.ctx, call.input.id)]) };
      }),
    ),
});
