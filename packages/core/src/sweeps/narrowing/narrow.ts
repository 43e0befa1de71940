/** From a cell that hung or failed to the smallest case that does, and to what it takes. Each step starts from the last one's. */
import { formatCommand } from '../../formats/text.ts';
import { commandOf, planOf } from '../plan.ts';
import type { Narrowing } from '../results.ts';
import { crossCheck, findCures } from './cause.ts';
import { narrowHosts, narrowRanks } from './placement.ts';
import { narrowSize } from './size.ts';
import { OutOfBudget, type Trials } from './trials.ts';

/** The size comes first, since one size makes every later trial short. */
const STEPS = [narrowSize, narrowHosts, narrowRanks, crossCheck, findCures];

export async function narrow(trials: Trials): Promise<Narrowing> {
  try {
    if (await recurs(trials)) for (const step of STEPS) await step(trials);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    trials.found.isOutOfBudget = true;
  }
  return { ...trials.found, command: formatCommand(commandOf(planOf(trials.sweep, trials.smallest))) };
}

/** Halving takes a pass for an answer, so it must know how often the fault shows. */
async function recurs(trials: Trials): Promise<boolean> {
  for (let round = 0; round < 2 && trials.tries > 1; round++) {
    if (await trials.shrink({})) continue;
    if (round > 0) break;
    trials.conclude(
      'recurrence',
      `It did not happen again in ${trials.found.trials} trials, which is too rare to narrow down.`,
    );
    return false;
  }
  if (trials.tries > 1)
    trials.conclude(
      'recurrence',
      `It fails only at times, so a case counts as passing after ${trials.tries} passes in a row.`,
    );
  return true;
}
