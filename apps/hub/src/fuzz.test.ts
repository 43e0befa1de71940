/** What a hub takes in, with a few values wrong. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import * as core from '@rankwatch/core';
import { Damage, isTakenBy, UNCLEAR } from '@rankwatch/core/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createHub } from './hub.ts';
import { unpackRecording } from './store/recording-file.ts';
import { logTo } from './testing/log.ts';
import { OTHER_EVENTS, otherAgentMessages } from './testing/other-messages.ts';

const ROUNDS = 150 * Number(process.env['RANKWATCH_FUZZ'] ?? 1);
const folder = join(import.meta.dirname, '../../../examples');
const linesOf = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const bundled = readdirSync(folder).map((name) => gunzipSync(readFileSync(join(folder, name))).toString());
const rewritten = bundled.map((text) =>
  linesOf(core.writeRecording(core.readRecording(text))).toSpliced(-2, 0, ...OTHER_EVENTS),
);
const recordings = [...bundled.map(linesOf), ...rewritten];

/** Everything that a page or a command makes of a run. */
function show(run: core.RunState): void {
  for (const step of new Set([core.leadingStep(run), ...run.steps.values()])) {
    const atMs = step.history[step.history.length >> 1]?.atMs ?? 0;
    for (const moment of [step, core.stepAt(step, atMs)]) {
      for (const view of [core.runView, core.waitView, core.callbacksView, core.settingsView]) view(moment);
      core.connectionsView(moment, {});
      core.handshakeView(moment, [0, 1]);
      core.stacksView(moment, {});
      core.rankView(moment, 1);
      for (const span of core.timeSpans) core.timeView(moment, span);
    }
    for (const view of [core.timelineView, core.queuesView, core.paceView, core.traceOf]) view(step);
    core.postMortem(step, false);
  }
  core.reportOf(run);
  core.markdownReport(run);
}

async function withSeed(seed: number, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw new Error(`seed ${seed}: ${String(error)}`, { cause: error });
  }
}

test('what is damaged has every kind of event and of message from an agent', () => {
  const messages = conversationOf(rewritten[0]!, false).flat() as { type: string }[];
  const lacking = (
    schema: typeof core.runEventSchema | typeof core.agentMessageSchema,
    all: typeof messages,
  ) =>
    schema.options
      .map(({ shape }) => shape.type.value)
      .filter((kind) => !all.some(({ type }) => type === kind));

  expect(lacking(core.runEventSchema, rewritten.flat())).toEqual([]);
  expect(lacking(core.agentMessageSchema, messages)).toEqual([]);
});

test('a damaged recording is refused in words, or every view shows it', async () => {
  let shown = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const damage = new Damage(seed);
    const lines = damage.value(damage.pick(recordings)) as unknown[];
    const whole = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    const text = seed % 5 === 0 ? damage.text(whole) : whole;
    let run: core.RunState;
    if (!(await isTakenBy(seed, () => (run = core.readRecording(text))))) continue;
    await withSeed(seed, () => show(run));
    shown++;
  }
  expect(shown).toBeGreaterThan(ROUNDS / 10);
}, 0);

/** What would have been said of a recorded run: by the sender of its log, or by one agent for all its hosts. */
function conversationOf([{ meta }, ...all]: (typeof recordings)[number], isLog: boolean): unknown[][] {
  const events = all
    .filter(({ type }) => isLog || ['host', 'step', 'samples', 'warning', 'source'].includes(type))
    .map((event) =>
      event.type === 'step' && !isLog ? { ...event, step: { ...event.step, outcome: null } } : event,
    );
  const hello = { type: 'hello', protocol: core.PROTOCOL.newest, host: 'n1', version: '' };
  const end = { seq: 1, answered: 0, wantsStored: true };
  return [
    [hello, { type: 'open', meta, isLog }],
    [
      ...events.map((event) => ({ type: 'events', run: meta.id, events: [event], end })),
      ...otherAgentMessages(meta.id, all.find(({ type }) => type === 'step').step.size),
    ],
  ];
}

test('a damaged agent is refused in words, or its run is diagnosed, shown, and read back from the store', async () => {
  let diagnosed = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const damage = new Damage(seed);
    const log: string[] = [];
    const hub = await createHub({ dataFolder: null, log: logTo(log) });
    onTestFinished(() => hub.close());
    const agent = hub.agentEndpoint({ person: 'ada', role: 'operator' })({
      send() {},
      close() {},
      backlogBytes: () => 0,
    });
    await withSeed(seed, async () => {
      const [opening, batches] = conversationOf(damage.pick(rewritten)!, seed % 3 === 0);
      for (const messages of [opening, damage.value(batches) as unknown[]]) {
        for (const message of messages)
          core.receiveFrame(agent, core.decodeAgentMessage, JSON.stringify(message));
        await nextTurn();
      }
      hub.runs.tick(250);
      await hub.runs.close();
      for (const { run } of hub.runs.liveRuns) {
        show(run);
        show(unpackRecording((await hub.store.runs.read(run.meta.id))!));
        diagnosed += run.isMirror ? 0 : Math.sign(run.findings.length);
      }
    });
    expect(log.join(), `seed ${seed}`).not.toMatch(
      /cannot store|hub error|no longer diagnosed|Cannot read|is not (a function|iterable)|Invalid \w+ length/,
    );
    expect(log.map((line) => JSON.parse(line).err?.message).join(), `seed ${seed}`).not.toMatch(UNCLEAR);
  }
  expect(diagnosed).toBeGreaterThan(ROUNDS / 20);
}, 0);
