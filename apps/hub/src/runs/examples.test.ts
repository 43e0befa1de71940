import path from 'node:path';
import { drillNames, exampleId, leadingStep, runView, timelineView } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { createExamples } from './examples.ts';

const examples = createExamples(path.join(import.meta.dirname, '../../../../examples'));

test('every drill has a bundled recording, with its finding on its timeline', () => {
  expect(examples.names()).toEqual(drillNames);
  const kinds = drillNames.map((name) => {
    const step = leadingStep(examples.find(exampleId(name))!);
    const { id, findingKind } = runView(step);
    expect(id).toBe(exampleId(name));
    expect(timelineView(step).findings).toMatchObject([{ kind: findingKind }]);
    return findingKind;
  });
  expect(new Set(kinds).size).toBe(drillNames.length);
});
