import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { completeLaunch, decodeAgentMessage, encodeMessage, type AgentMessage } from '@rankwatch/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAgent } from '../runs/agent.ts';
import { standBy } from '../stand-by.ts';

test.for([
  { what: 'a command', spec: completeLaunch({ command: ['true'] }) },
  {
    what: "a benchmark's settings",
    spec: { ...completeLaunch({ benchmark: { benchmark: 'latency' }, slurm: {} }), environment: ['A=1'] },
  },
])('an agent without --allow-commands refuses $what, whatever its hub says', async ({ spec }) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-jobs-'));
  vi.stubEnv('RANKWATCH_DIR', folder);
  const agent = createAgent({ version: '1', nativeFolder: folder });
  const trace = path.join(folder, 'ran');
  const service = standBy(agent, {
    onRefused: () => {},
    jobs: { rankwatch: ['touch', trace], allowsCommands: false },
  });
  onTestFinished(() => {
    service.close();
    agent.close();
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const said: AgentMessage[] = [];
  const hub = service.uplink.endpoint({
    send: (frame) => said.push(decodeAgentMessage(frame)),
    backlogBytes: () => 0,
    close() {},
  });

  const meta = { id: 'run001', name: 'x', command: [], directory: '', startedAt: 0, stallAfterMs: 1000 };
  hub.receive(encodeMessage({ type: 'submit', meta, job: { spec, host: agent.host } }));
  const refusal = {
    type: 'checked',
    run: meta.id,
    problem: 'its agent was not started with --allow-commands',
  };
  await expect.poll(() => said, { timeout: 15_000 }).toContainEqual(refusal);
  expect(existsSync(trace)).toBe(false);
});
