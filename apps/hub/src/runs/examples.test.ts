import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { drillNames, exampleId, isTimeDrill, leadingStep, runView, timelineView } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { createExamples } from './examples.ts';

const folder = path.join(import.meta.dirname, '../../../../examples');
const examples = createExamples(folder);

test('every drill has a bundled recording, and each that gets stuck has its finding on its timeline', () => {
  expect(examples.names()).toEqual(drillNames);
  const stuck = drillNames.filter((name) => !isTimeDrill(name));
  const kinds = stuck.map((name) => {
    const step = leadingStep(examples.find(exampleId(name))!);
    const { id, findingKind } = runView(step);
    expect(id).toBe(exampleId(name));
    expect(timelineView(step).findings).toMatchObject([{ kind: findingKind }]);
    return findingKind;
  });
  expect(new Set(kinds).size).toBe(stuck.length);
});

test.for(drillNames.filter(isTimeDrill))(
  'the recording of %s has that advisory alone, and its time',
  (name) => {
    const step = leadingStep(examples.find(exampleId(name))!);
    expect(runView(step)).toMatchObject({ findings: [], advisories: [{ kind: name, status: 'open' }] });
    expect(step.timeTotal?.efficiency).toBeTruthy();
  },
);

test('the recordings name no folder of the machine that made them', () => {
  const paths = drillNames.flatMap((name) => {
    const text = gunzipSync(readFileSync(path.join(folder, `${name}.rankwatch`))).toString();
    return text.match(/(?<=[" =])\/[\w.-]+\/[^" ]*/g) ?? [];
  });
  expect(paths).not.toEqual([]);
  expect(paths.filter((each) => !/^\/(opt\/rankwatch|usr)\//.test(each))).toEqual([]);
});
