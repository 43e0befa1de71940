/** From a cell that hung or failed to the smallest case that does, and to what it takes. Each step starts from the last one's. */
import { formatCommand } from '../../formats/text.ts';
import { countOf } from '../../formats/units.ts';
import { commandOf, planOf } from '../plan.ts';
import type { Narrowing } from '../results.ts';
import { crossCheck, findCures } from './cause.ts';
import { narrowHosts, narrowRanks } from './placement.ts';
import { narrowSize } from './size.ts';
import { MOST_TRIES, Stopped, type Trials } from './trials.ts';

/** The size comes first, since one size makes every later trial short. */
const STEPS = [narrowSize, narrowHosts, narrowRanks, crossCheck, findCures];
const UNSTARTED = 'Not all of its ranks started, so no size, host or number of ranks was tested.';

export async function narrow(trials: Trials): Promise<Narrowing> {
  const { found } = trials;
  let recurrence: Narrowing['steps'][number] | undefined;
  try {
    if (trials.failure.isUnstarted) {
      trials.conclude('recurrence', UNSTARTED, { fails: trials.failure });
      await crossCheck(trials);
    } else if (await recurs(trials)) {
      recurrence = trials.conclude('recurrence', '', { fails: trials.failure });
      for (const step of STEPS) await step(trials);
    }
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    found[error.reason === 'budget' ? 'isOutOfBudget' : 'isCancelled'] = true;
    if (trials.rate.trials > 1 && !trials.failure.isUnstarted)
      recurrence ??= trials.conclude('recurrence', '', { fails: trials.failure });
  }
  found.recurrence = trials.failure.isUnstarted ? null : trials.rate;
  // The later steps have added to what is known of it.
  if (recurrence) recurrence.text = describeRecurrence(trials);
  return { ...found, command: formatCommand(commandOf(planOf(trials.sweep, trials.smallest))) };
}

/** Halving takes a pass for an answer, so it must know how often the fault shows. */
async function recurs(trials: Trials): Promise<boolean> {
  for (let round = 0; round < 2 && trials.tries > 1; round++) {
    const { answer, result } = await trials.shrink({}, round === 0 ? MOST_TRIES : trials.tries);
    if (answer === 'fails') continue;
    if (round > 0) break;
    if (answer === 'passes')
      trials.conclude(
        'recurrence',
        `It did not happen again in ${countOf(trials.found.trials, 'trial')}, which is too rare to narrow down.`,
        { fails: trials.failure, passes: result },
      );
    else trials.conclude('recurrence', `It could not be run again. ${result?.trial.sentence ?? ''}`.trim());
    return false;
  }
  return true;
}

function describeRecurrence({ rate: { failures, trials }, tries }: Trials): string {
  return failures === trials
    ? `It fails every time: in ${failures} of ${countOf(trials, 'trial')}.`
    : `It fails only at times: in ${failures} of ${trials} trials. So a case counts as passing only after ${tries} passes in a row.`;
}
