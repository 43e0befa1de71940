import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RankwatchError } from '../model/error.ts';
import { keyframe } from './read-log.ts';
import { stateOf } from '../state/run-state.ts';
import { deadlockedStep } from '../testing/sample-steps.ts';
import { runView } from '../views/run-view.ts';
import { readRecording, writeRecording } from './recording.ts';
import { reportOf } from '../reports/report.ts';

const { run } = deadlockedStep(2).end('aborted', 124);
const text = writeRecording(run);
const malformed = (part: string) =>
  expect.objectContaining({ code: 'malformed', message: expect.stringContaining(part) });

test('a run reads back as it was', () => {
  const restored = readRecording(text);
  expect(reportOf(restored)).toEqual(reportOf(run));
  expect(runView(restored)).toEqual(runView(run));
  expect(keyframe(restored)).toEqual(keyframe(run));
});

test('the ranks of a run that had not ended are unknown', () => {
  expect(stateOf(readRecording(writeRecording(deadlockedStep().run)), 0)).toBe('unknown');
});

test('line ends from another system do no harm', () => {
  expect(keyframe(readRecording(text.replaceAll('\n', '\r\n')))).toEqual(keyframe(run));
});

test.each([
  '',
  'hello',
  'null',
  '[]',
  '{"schemaVersion":1}',
  '{"format":"other","version":1}',
  '\u0000\u0001',
])('the foreign file %j is refused', (foreign) =>
  expect(() => readRecording(foreign)).toThrow(malformed('not a rankwatch recording')),
);

test('a newer version asks for an upgrade, whatever else it holds', () => {
  expect(() => readRecording('{"format":"rankwatch-recording","version":99}\nnew')).toThrow(
    malformed('version 99, and this rankwatch reads up to 1; upgrade rankwatch'),
  );
});

test('cut anywhere after its header, it opens as far as it goes and says so', () => {
  const afterFinding = text.indexOf('\n', text.indexOf('"finding"')) + 1;
  for (let length = text.indexOf('\n') + 1; length < text.length; length += 17) {
    const restored = readRecording(text.slice(0, length), true);
    expect(runView(restored).warnings[0]?.text).toContain('cut off');
    expect(restored.findings).toEqual(length >= afterFinding - 1 ? run.findings : []);
  }
  expect(() => readRecording(text.slice(0, 60))).toThrow(malformed('cut off in its header'));
});

test('damage in the middle names the line', () => {
  expect(() => readRecording(text.replace('"finding":{', '"finding"{'))).toThrow(
    malformed('line 3 of the recording'),
  );
});

test('a cut between lines keeps the findings, and makes up no ranks', () => {
  const restored = readRecording(text.split('\n').slice(0, 3).join('\n'));
  expect(restored.findings).toEqual(run.findings);
  expect(reportOf(restored).watchedRanks).toBe(0);
});

test('a wrong field is named', () => {
  expect(() => readRecording(text.replace('"run001"', '"../run"'))).toThrow(malformed('at meta.id'));
  expect(() => readRecording(text.replace('"size":3', '"size":1e9'))).toThrow(malformed('at size'));
});

test('a damaged recording can be shown, or is refused in words', () => {
  const seen = { shown: 0, refused: 0 };
  const digits = [...text.matchAll(/\d/g)].map(({ index }) => index);
  const place = fc.oneof(fc.nat(text.length - 1), fc.constantFrom(...digits));
  fc.assert(
    fc.property(place, fc.constantFrom('', '0', '2', '99', '-1', '"', '\n', 'null'), (index, damage) => {
      try {
        runView(readRecording(text.slice(0, index) + damage + text.slice(index + 1)));
        seen.shown++;
      } catch (error) {
        if (!(error instanceof RankwatchError)) throw error;
        seen.refused++;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(Math.min(seen.shown, seen.refused)).toBeGreaterThan(30);
});
