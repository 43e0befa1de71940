import { expect, test } from 'vitest';
import { scriptOf } from '../../testing/scripted-step.ts';

test('a stopped rank is no deadlock, and the next step resumes it', () => {
  const findings = scriptOf(
    (r) => r.recv(1),
    (r) => r.recv(0).is('stopped'),
  )
    .stall()
    .conclusions();
  expect(findings).toMatchObject([
    { kind: 'rank-stopped', layer: 'host', certainty: 'suspected', culprits: [1] },
  ]);
  expect(findings[0]?.nextStep).toContain('`kill -CONT 1001` on n0');
});
