/** What a hub takes in, with a few values wrong. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import * as core from '@rankwatch/core';
import { Damage, isTakenBy, spreadScriptOf, UNCLEAR, type RankScript } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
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
const bundled = readdirSync(folder)
  .filter((name) => name.endsWith('.rankwatch'))
  .map((name) => gunzipSync(readFileSync(join(folder, name))).toString());
const linesOfRun = (run: core.RunState) =>
  linesOf(core.writeRecording(run)).toSpliced(-2, 0, ...OTHER_EVENTS);

/** The same run as large steps are logged, with its tables as outlines. */
function withOutlines(lines: ReturnType<typeof linesOf>): typeof lines {
  const { size } = lines.find(({ type }) => type === 'step').step;
  return lines.flatMap((line) => {
    if (line.type !== 'samples') return line;
    const { step, host } = line;
    const { details, folds } = new core.TableFolder(size, 0).take(line.details);
    const outlines = folds.map((fold) => core.encodeEvent({ type: 'outlines', step, host, fold }));
    return [{ ...line, details }, ...JSON.parse(JSON.stringify(outlines))];
  });
}

/** No bundled run has so many like ranks that their summaries are a group. */
const likeRanks = spreadScriptOf(
  1,
  (rank) => rank.recv(1),
  (rank) => rank.recv(0),
  ...Array.from({ length: 22 }, () => (rank: RankScript) => rank.barrier()),
);
const whole = bundled.map((text) => linesOfRun(core.readRecording(text)));
const grouped = withOutlines(linesOfRun(likeRanks.confirm().reconcile().run));
const rewritten = [...whole, ...whole.map(withOutlines), ...whole.map(() => grouped)];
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

/** A whole recording has so many other fields that these would seldom be hit. */
const FOLDED = ['samples', 'outlines'];
function damageEvents(damage: Damage, lines: (typeof recordings)[number], seed: number): unknown[] {
  if (seed % 2 === 0) return damage.value(lines) as unknown[];
  const victim = damage.pick(lines.filter(({ type, events }) => FOLDED.includes(events?.[0].type ?? type)));
  return lines.map((line) => (line === victim ? damage.value(line) : line));
}

test('what is damaged has every kind of event and of message from an agent', () => {
  const messages = conversationOf(rewritten[0], false).flat();
  const lacking = (
    schema: typeof core.runEventSchema | typeof core.agentMessageSchema,
    all: typeof messages,
  ) =>
    schema.options
      .map(({ shape }) => shape.type.value)
      .filter((kind) => !all.some(({ type }) => type === kind));

  expect(lacking(core.runEventSchema, rewritten.flat())).toEqual([]);
  expect(grouped.flatMap(({ summaries = [] }) => summaries).some((item) => !Array.isArray(item))).toBe(true);
  expect(lacking(core.agentMessageSchema, messages)).toEqual([]);
});

test('a damaged recording is refused in words, or every view shows it', async () => {
  let shown = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const damage = new Damage(seed);
    const lines = damageEvents(damage, damage.pick(recordings), seed);
    const sound = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    const text = seed % 5 === 0 ? damage.text(sound) : sound;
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
    .filter(
      ({ type }) => isLog || ['host', 'step', 'samples', 'outlines', 'warning', 'source'].includes(type),
    )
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
    const agent = hub.agentEndpoint({ person: 'ada', role: 'operator' })({
      send() {},
      close() {},
      backlogBytes: () => 0,
    });
    await withSeed(seed, async () => {
      const [opening, batches] = conversationOf(damage.pick(rewritten), seed % 3 === 0);
      for (const messages of [opening, damageEvents(damage, batches, seed)]) {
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
    }).finally(() => hub.close());
    expect(log.join(), `seed ${seed}`).not.toMatch(
      /cannot store|hub error|no longer diagnosed|Cannot read|is not (a function|iterable)|Invalid \w+ length/,
    );
    expect(log.map((line) => JSON.parse(line).err?.message).join(), `seed ${seed}`).not.toMatch(UNCLEAR);
  }
  expect(diagnosed).toBeGreaterThan(ROUNDS / 20);
}, 0);
