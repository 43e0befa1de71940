import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { LaunchFolder } from '@rankwatch/agent';
import { applyEvent, createRunState, readRecording, reportOf } from '@rankwatch/core';
import { deadlockedStep, META, ScriptedStep } from '@rankwatch/core/testing';
import { expect, onTestFinished, test } from 'vitest';
import { LogFile } from './log-file.ts';

function temporaryFolder(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const reportIn = (file: string) => reportOf(readRecording(gunzipSync(readFileSync(file)).toString()));

test('it is appended to, is a recording at every moment, and is begun again once a hub has taken it', () => {
  const file = path.join(temporaryFolder(), 'run.rankwatch');
  const [log, job] = [new LogFile(file), deadlockedStep()];
  log.update(job.run);
  const start = readFileSync(file);

  log.update(job.apply({ type: 'warning', warning: { rank: null, text: 'later' } }).run);
  expect(readFileSync(file).subarray(0, start.length)).toEqual(start);
  expect(reportIn(file)).toEqual(reportOf(job.run));

  rmSync(file);
  log.update(job.run);
  expect(reportIn(file)).toEqual(reportOf(job.run));
});

test('it stays small however long the run, and an agent that reads along misses nothing', async () => {
  const folder = new LaunchFolder(temporaryFolder());
  const [log, job] = [new LogFile(folder.logFile, { isTailed: true }), new ScriptedStep(64, 2)];
  const copy = createRunState(META, 'ada');
  const sizes = [];
  for (let turn = 0; turn < 150; turn++) {
    log.update(job.report().apply({ type: 'warning', warning: { rank: null, text: String(turn) } }).run);
    sizes.push(statSync(folder.logFile).size);
    for (const event of turn % 7 === 2 ? await folder.readLog() : []) applyEvent(copy, event);
  }
  expect(150 * sizes[0]).toBeGreaterThan(2 * Math.max(...sizes));
  expect(reportOf(copy)).toEqual(reportOf(job.run));
});
