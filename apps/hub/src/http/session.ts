import {
  countSchema,
  leadingStep,
  RankwatchError,
  runIdSchema,
  stepAt,
  stepIdSchema,
  type RunState,
  type StepState,
} from '@rankwatch/core';
import * as z from 'zod';
import { maySee, type Principal } from '../auth/principal.ts';
import type { AuditedAction } from '../store/store.ts';
import type { Context } from './trpc.ts';

export type Session = Context & { principal: Principal };

export const runInput = z.object({ id: runIdSchema.describe("The run's id") });
export const stepInput = runInput.extend({
  step: stepIdSchema.optional().describe("The step's number. Without it, the step that is in trouble."),
});
export const momentInput = stepInput.extend({
  atMs: countSchema
    .optional()
    .describe('Shows the step as it was at this time of its history, in milliseconds'),
});
export type Moment = z.infer<typeof momentInput>;

/** Somebody else's run looks like no run at all. */
export async function findRun({ hub, principal }: Session, id: string): Promise<RunState> {
  const run = await hub.runs.find(id);
  if (run && maySee(principal, run.owner)) return run;
  const example = hub.examples.find(id);
  if (example) return example;
  throw new RankwatchError('not-found', `There is no run ${id}.`);
}

export function stepOf(run: RunState, { step: stepId }: Moment): StepState {
  const step = stepId === undefined ? leadingStep(run) : run.steps.get(stepId);
  if (!step) throw new RankwatchError('not-found', `Run ${run.meta.id} has no step ${stepId}.`);
  return step;
}

export function momentOf(run: RunState, moment: Moment): StepState {
  return moment.atMs === undefined ? stepOf(run, moment) : stepAt(stepOf(run, moment), moment.atMs);
}

export async function findMoment(session: Session, moment: Moment): Promise<StepState> {
  return momentOf(await findRun(session, moment.id), moment);
}

/** A job that burns an allocation, or a leaked token, must be within reach on a full disk too, so a failure here stops nothing. */
export async function audit(
  { hub, principal: { person } }: Session,
  action: AuditedAction,
  run: string | null = null,
): Promise<void> {
  await hub.store
    .audit(person, action, run)
    .catch((err: unknown) =>
      hub.log.error({ person, run, err }, `the audit log cannot take "${action}" by ${person}`),
    );
}
