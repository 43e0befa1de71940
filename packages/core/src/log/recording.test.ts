import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../formats/decode.ts';
import { RankwatchError } from '../model/error.ts';
import { readLog } from './read-log.ts';
import { leadingStep } from '../views/steps.ts';
import { waitView } from '../views/waits/wait-view.ts';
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
  expect(runView(leadingStep(restored))).toEqual(runView(leadingStep(run)));
  expect(readLog(restored, 0)).toEqual(readLog(run, 0));
});

test('a run that is still stuck opens as it was', () => {
  const { run: live, step } = deadlockedStep(2);
  const restored = leadingStep(readRecording(writeRecording(live)));
  expect(runView(restored)).toEqual(runView(step));
  expect(waitView(restored)).toEqual(waitView(step));
  expect(runView(restored)).toMatchObject({ status: 'running', verdict: { tone: 'stuck' } });
});

test('what a later release adds is passed over or kept, and claims no more than is understood', () => {
  const later = text
    .replace('"kind":"deadlock"', '"kind":"job-blocked","cost":7')
    .replace('"certainty":"proven"', '"certainty":"measured"')
    .replace('{"type":"step"', '{"type":"forecast"}\n{"type":"step"');
  const restored = readRecording(writeRecording(readRecording(later)));
  expect(reportOf(restored)).toMatchObject({
    watchedRanks: 3,
    verdict: { tone: 'suspect' },
    findings: [{ kind: 'job-blocked', certainty: 'suspected', culprits: [0, 1] }],
  });
});

test('line ends from another system do no harm', () => {
  const saved = Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`);
  expect(readLog(readRecording(decodeText(saved)), 0)).toEqual(readLog(run, 0));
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
    malformed('version 99, and this rankwatch reads up to 2; upgrade rankwatch'),
  );
});

test('cut anywhere after its header, it opens as far as it goes and says so', () => {
  const afterFinding = text.indexOf('\n', text.indexOf('"finding"')) + 1;
  for (let length = text.indexOf('\n') + 1; length < text.length; length += 17) {
    const restored = readRecording(text.slice(0, length), true);
    expect(runView(leadingStep(restored)).warnings[0]?.text).toContain('cut off');
    expect(restored.findings).toEqual(length >= afterFinding - 1 ? run.findings : []);
  }
  expect(() => readRecording(text.slice(0, 60))).toThrow(malformed('cut off in its header'));
});

test('damage in the middle names the line', () => {
  expect(() => readRecording(text.replace('"finding":{', '"finding"{'))).toThrow(
    malformed('line 5 of the recording'),
  );
});

test('a cut between lines keeps the findings, and makes up no ranks', () => {
  const restored = readRecording(text.split('\n').slice(0, 5).join('\n'));
  expect(restored.findings).toEqual(run.findings);
  expect(reportOf(restored).watchedRanks).toBe(0);
});

test('a wrong field is named', () => {
  expect(() => readRecording(text.replace('"run001"', '"../run"'))).toThrow(malformed('at meta.id'));
  expect(() => readRecording(text.replace('"size":3', '"size":1e9'))).toThrow(malformed('at step.size'));
});

test('a damaged recording can be shown, or is refused in words', () => {
  const seen = { shown: 0, refused: 0 };
  const digits = [...text.matchAll(/\d/g)].map(({ index }) => index);
  const place = fc.oneof(fc.nat(text.length - 1), fc.constantFrom(...digits));
  fc.assert(
    fc.property(place, fc.constantFrom('', '0', '2', '99', '-1', '"', '\n', 'null'), (index, damage) => {
      try {
        runView(leadingStep(readRecording(text.slice(0, index) + damage + text.slice(index + 1))));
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
