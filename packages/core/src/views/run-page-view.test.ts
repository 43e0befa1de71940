import { expect, test } from 'vitest';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { countStates, stateAt, waitLevelAt } from './rank-codes.ts';
import { runPageView } from './run-page-view.ts';
import { runView } from './run-view.ts';

test("a page's view does not grow with like ranks, and the API's has each of them", () => {
  const job = new ScriptedStep(2000, 2);
  job.ranks.forEach((script, rank) => rank !== 1500 && script.barrier());
  const { step } = job.stall().reconcile();
  const [page, view] = [runPageView(step), runView(step)];

  expect(JSON.stringify(page).length).toBeLessThan(4000);
  expect(Object.fromEntries(countStates(page.foldedStates))).toEqual({ waiting: 1999, computing: 1 });
  expect(view.states).toHaveLength(2000);
  expect(
    [1499, 1500, 1501].map((rank) => `${stateAt(view.states, rank)} ${waitLevelAt(view.waits.levels, rank)}`),
  ).toEqual(['waiting 5', 'computing 0', 'waiting 5']);
  expect(view.findings[0]).toMatchObject({ culprits: [1500], waiting: { length: 1999 } });
});
