import { expect, test } from 'vitest';
import { readLog } from '../log/read-log.ts';
import type { RunEvent } from '../model/events.ts';
import { Damage } from '../testing/damage.ts';
import { META, ScriptedStep } from '../testing/scripted-step.ts';
import { encodeMessage } from './frames.ts';
import { agentMessageSchema } from './messages.ts';
import { readRoutineBatch } from './routine-batch.ts';

test('a batch that is read by hand is what its schema makes of it, whatever is wrong with it', () => {
  const events = readLog(new ScriptedStep(4).report().run, 0).flatMap((event): RunEvent[] => {
    if (event.type === 'host') return [{ ...event, machine: null }];
    return event.type === 'samples' && event.summaries.length > 0 ? [event] : [];
  });
  const message = {
    type: 'events',
    run: META.id,
    events,
    end: { seq: 9, answered: 1, wantsStored: false },
  } as const;
  const whole: unknown = JSON.parse(encodeMessage(message));
  expect(readRoutineBatch(whole)).toEqual(message);

  const damaged = Array.from({ length: 1500 }, (_, seed) => new Damage(seed).value(whole));
  const taken = damaged.filter((value) => readRoutineBatch(value));
  for (const value of taken) expect(readRoutineBatch(value)).toEqual(agentMessageSchema.parse(value));
  expect(taken.length).toBeGreaterThan(50);
  expect(taken.length).toBeLessThan(damaged.length);
});
