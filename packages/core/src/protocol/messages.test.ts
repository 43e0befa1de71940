import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { samplesSchema } from '../model/run.ts';
import { META } from '../testing/scripted-step.ts';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import {
  decodeAgentMessage,
  decodeHubMessage,
  encodeMessage,
  type AgentMessage,
  type HubMessage,
} from './messages.ts';

const encode = (value: unknown) => Buffer.from(JSON.stringify(value));
const run = META.id;
const samples = samplesSchema.parse(deadlockedStep().samplesOf('n0'));
const malformed = (part: string) =>
  expect.objectContaining({ code: 'malformed', message: expect.stringContaining(part) });

test.each<AgentMessage>([
  { type: 'hello', protocol: 99, host: 'n0', version: 'a later one' },
  { type: 'open', meta: META, diagnosedBy: 'hub' },
  { type: 'facts', run, seq: 1, facts: [{ type: 'finding', finding: findingOf(1) }] },
  { type: 'samples', run, samples },
])('an agent’s $type arrives as it was sent', (message) => {
  expect(decodeAgentMessage(encodeMessage(message))).toEqual(message);
});

test.each<HubMessage>([
  { type: 'stored', run, seq: 2 ** 40 },
  { type: 'observe', run, round: 3 },
  { type: 'focus', run, ranks: [0, limits.ranks - 1] },
  { type: 'stop', run, person: 'ada' },
  { type: 'refused', reason: 'no' },
])('the hub’s $type arrives as it was sent, and cannot pass for an agent’s', (message) => {
  expect(decodeHubMessage(encodeMessage(message))).toEqual(message);
  expect(() => decodeAgentMessage(encodeMessage(message))).toThrow(malformed('at type'));
});

test('a field that a later release adds is dropped', () => {
  expect(decodeHubMessage(encode({ type: 'refused', reason: 'no', retry: 1 }))).toEqual({
    type: 'refused',
    reason: 'no',
  });
});

describe('garbage', () => {
  test.each([
    ['run', { type: 'close', run: '../etc' }],
    ['seq', { type: 'facts', run, seq: 0, facts: [] }],
    ['host', { type: 'hello', protocol: 1, host: 'n'.repeat(limits.nameLength + 1), version: '' }],
    ['samples.clockMs', { type: 'samples', run, samples: { ...samples, summaries: [], clockMs: NaN } }],
    ['samples.summaries.0', { type: 'samples', run, samples: { ...samples, summaries: [[-1]] } }],
    [
      'facts.0.size',
      {
        type: 'facts',
        run,
        seq: 1,
        facts: [{ type: 'world', index: 1, size: limits.ranks + 1, library: '' }],
      },
    ],
  ])('a wrong %s is named', (place, message) => {
    expect(() => decodeAgentMessage(encode(message))).toThrow(malformed(`at ${place}:`));
  });

  test.each([
    ['nothing', ''],
    ['two messages in one frame', '{}{}'],
  ])('%s is no frame', (_, text) => {
    expect(() => decodeAgentMessage(Buffer.from(text))).toThrow(malformed('not JSON'));
  });

  test('deep nesting does not overflow the stack', () => {
    const nested = Buffer.from('['.repeat(100_000) + ']'.repeat(100_000));
    expect(() => decodeAgentMessage(nested)).toThrow(RankwatchError);
  });

  test('random bytes and cut frames are refused in words', () => {
    const frame = encodeMessage({ type: 'samples', run, samples });
    const cut = fc.nat(frame.length - 1).map((length) => frame.subarray(0, length));
    fc.assert(
      fc.property(fc.oneof(fc.uint8Array(), cut), (bytes) => {
        expect(() => decodeAgentMessage(bytes)).toThrow(RankwatchError);
        expect(() => decodeHubMessage(bytes)).toThrow(RankwatchError);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
