import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readLog } from '../log/read-log.ts';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { deadlockedStep } from '../testing/sample-steps.ts';
import { META, stepInfo } from '../testing/scripted-step.ts';
import { batchOf, decodeAgentMessage, decodeHubMessage, encodeMessage, receiveFrame } from './frames.ts';
import type { AgentMessage, HubMessage } from './messages.ts';

const run = META.id;
const END = { seq: 9, answered: 0, wantsStored: false };
const events = readLog(deadlockedStep().advance().run, 0);

function receive(frame: unknown, decode: (value: unknown, what: string) => unknown = decodeAgentMessage) {
  const got: { message?: unknown; error?: unknown; run?: string } = {};
  const receiver = {
    receive: (message: unknown) => Object.assign(got, { message }),
    reject: (error: unknown, named?: string) => Object.assign(got, { error, run: named }),
    closed() {},
  };
  receiveFrame(receiver, decode, typeof frame === 'string' ? frame : JSON.stringify(frame));
  return got;
}

test.each<AgentMessage>([
  { type: 'hello', protocol: 99, host: 'n0', version: 'a later one' },
  { type: 'open', meta: META, isLog: true },
  { type: 'events', run, events, end: END },
])('an agent’s $type arrives as it was sent', (message) => {
  expect(receive(encodeMessage(message))).toEqual({ message });
});

test.each<HubMessage>([
  { type: 'stored', run, seq: 2 ** 40 },
  { type: 'focus', run, focus: [{ step: '3', ranks: [[limits.ranks - 1, 1, 1]] }] },
  { type: 'refused', code: 'forbidden', reason: 'no' },
])('the hub’s $type arrives as it was sent, and cannot pass for an agent’s', (message) => {
  expect(receive(encodeMessage(message), decodeHubMessage)).toEqual({ message });
  expect(receive(encodeMessage(message))).toEqual({});
});

test('a message, an event or a field of a later release is passed over', () => {
  expect(receive({ type: 'gossip', run })).toEqual({});
  expect(
    receive({
      type: 'events',
      run,
      cost: 1,
      events: [{ type: 'forecast' }, { type: 'ending', by: 'stop', why: 1 }],
      end: null,
    }),
  ).toEqual({
    message: { type: 'events', run, events: [{ type: 'ending', by: 'stop' }], end: null },
  });
});

test('a batch keeps its order, and only its last frame ends it', () => {
  const frames = batchOf(run, events, END);
  expect(frames.flatMap((frame) => frame.events)).toEqual(events);
  expect(frames.map(({ end }) => end)).toEqual([...frames.slice(1).map(() => null), END]);
  expect(batchOf(run, [], END)).toEqual([{ type: 'events', run, events: [], end: END }]);
});

describe('garbage', () => {
  const batch = (event: object) => ({ type: 'events', run, events: [event], end: null });

  test.each([
    ['run', { type: 'close', run: '../etc' }, undefined],
    ['host', { type: 'hello', protocol: 1, host: 'n'.repeat(limits.nameLength + 1), version: '' }, undefined],
    ['meta.name', { type: 'open', meta: { ...META, name: 1 }, isLog: true }, run],
    [
      'summaries.0',
      batch({ type: 'samples', step: '0', host: 'n0', summaries: [[-1]], details: [], stacks: [] }),
      run,
    ],
    ['step.size', batch({ type: 'step', step: stepInfo(limits.ranks + 1) }), run],
  ])('a wrong %s is named, with its run', (place, message, named) => {
    expect(receive(message)).toEqual({
      run: named,
      error: expect.objectContaining({ code: 'malformed', message: expect.stringContaining(`at ${place}:`) }),
    });
  });

  test('random text, cut frames and deep nesting are refused in words', () => {
    const frame = encodeMessage({ type: 'events', run, events, end: END });
    const cut = fc.nat(frame.length - 1).map((length) => frame.slice(0, length));
    fc.assert(
      fc.property(
        fc.oneof(fc.string(), cut),
        (text) => void expect(receive(text).error).toBeInstanceOf(RankwatchError),
      ),
      { seed: 1, numRuns: 300, examples: [['['.repeat(100_000) + ']'.repeat(100_000)]] },
    );
  });
});
