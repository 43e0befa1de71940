import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { completeLaunch, type AgentMessage, type LaunchSpec } from '@rankwatch/core';
import { META } from '@rankwatch/core/testing';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createAgent } from '../runs/agent.ts';
import { standBy } from '../stand-by.ts';

const TIMEOUT = { timeout: 15_000 };
const COMMAND = completeLaunch({ command: ['true'] });

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-launches-'));
  vi.stubEnv('RANKWATCH_DIR', folder);
  return () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  };
});

const linesOf = (name: string) =>
  existsSync(path.join(folder, name)) ? readFileSync(path.join(folder, name), 'utf8').trim().split('\n') : [];

/** In place of a `watch`, it starts a script that notes each start. */
function startAgent(allowsCommands = true) {
  const agent = createAgent({ version: '1', nativeFolder: folder });
  const rankwatch = ['sh', '-c', `echo started >> ${folder}/starts`];
  const service = standBy(agent, { onRefused: () => {}, launches: { rankwatch, allowsCommands } });
  onTestFinished(() => {
    service.close();
    agent.close();
  });
  const said: AgentMessage[] = [];
  const hub = service.uplink.endpoint({
    send: (message) => said.push(message),
    backlogBytes: () => 0,
    close() {},
  });
  const answers = () => said.filter((message) => message.type === 'answer');
  async function answerTo(send: () => void) {
    const { length } = answers();
    send();
    await expect.poll(answers, TIMEOUT).toHaveLength(length + 1);
    return answers().at(-1);
  }
  return {
    run: () => service.uplink.runs.get(META.id)?.run,
    order: (type: 'check' | 'launch', spec: LaunchSpec = COMMAND) =>
      answerTo(() =>
        hub.receive({ type, order: type, meta: META, kind: 'command', plan: { spec, host: agent.host } }),
      ),
    stop: () => answerTo(() => hub.receive({ type: 'stop', run: META.id, order: 'stop', person: 'ada' })),
  };
}

test.for([
  { what: 'a command', spec: COMMAND },
  {
    what: "a benchmark's settings",
    spec: { ...completeLaunch({ benchmark: { benchmark: 'latency' }, slurm: {} }), environment: ['A=1'] },
  },
])('an agent without --allow-commands refuses $what, whatever its hub says', async ({ spec }) => {
  const agent = startAgent(false);
  expect(await agent.order('check', spec)).toMatchObject({
    refusal: { code: 'forbidden', reason: 'its agent was not started with --allow-commands' },
  });
  expect(await agent.order('launch', spec)).toMatchObject({ isUnknown: true });
  await expect.poll(() => agent.run()?.end, TIMEOUT).toBeTruthy();
  expect(linesOf('starts')).toEqual([]);
});

test('a launch that comes again, to the same agent or the next, is answered and not carried out again', async () => {
  const [first, next] = [startAgent(), startAgent()];
  await first.order('check');
  for (const agent of [first, first, next])
    expect(await agent.order('launch')).toMatchObject({ refusal: null, isUnknown: false });
  await expect.poll(() => first.run()?.end && next.run()?.end, TIMEOUT).toBeTruthy();
  expect(linesOf('starts')).toEqual(['started']);
});

test('an agent that wakes after its successor has given the launch up starts nothing', async () => {
  const [frozen, next] = [startAgent(), startAgent()];
  await frozen.order('check');
  expect(await next.order('launch')).toMatchObject({ refusal: null, isUnknown: true });
  expect(await frozen.order('launch')).toMatchObject({ refusal: { code: 'unavailable' } });
  await expect.poll(() => next.run()?.end?.outcome, TIMEOUT).toBe('failed');
  expect(linesOf('starts')).toEqual([]);
});

test('a job that sbatch sent to another cluster is asked after and cancelled there, once', async () => {
  const answers = { sbatch: '77;other', squeue: 'CLUSTER: other\nPENDING|Resources', scancel: '' };
  for (const [name, answer] of Object.entries(answers))
    writeFileSync(
      path.join(folder, name),
      `#!/bin/sh\necho "$@" >> ${folder}/${name}.calls\necho '${answer}'\n`,
      { mode: 0o755 },
    );
  vi.stubEnv('PATH', `${folder}:${process.env['PATH']}`);
  const [agent, spec] = [
    startAgent(),
    completeLaunch({ command: ['true'], directory: folder, slurm: { account: 'chem' } }),
  ];
  await agent.order('check', spec);
  await agent.order('launch', spec);
  await expect
    .poll(agent.run, TIMEOUT)
    .toMatchObject({ queue: { jobId: '77', state: 'PENDING' }, job: { id: '77', account: 'chem' } });

  expect([await agent.stop(), await agent.stop()]).toMatchObject([{ refusal: null }, { refusal: null }]);
  expect(linesOf('scancel.calls')).toEqual(['--clusters=other 77']);
  expect(linesOf('squeue.calls')[0]).toContain('--clusters=other');
});
