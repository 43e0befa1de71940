/** What a hub takes in, with a few values wrong. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import * as core from '@rankwatch/core';
import { Damage } from '@rankwatch/core/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createHub } from './hub.ts';
import { unpackRecording } from './store/recording-file.ts';
import { logTo } from './testing/log.ts';

const ROUNDS = 150 * Number(process.env['RANKWATCH_FUZZ'] ?? 1);
const folder = join(import.meta.dirname, '../../../examples');
const recordings = readdirSync(folder).map((name) =>
  gunzipSync(readFileSync(join(folder, name)))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line)),
);

/** Everything that a page or a command makes of a run. */
function show(run: core.RunState): void {
  const atMs = run.history[run.history.length >> 1]?.atMs ?? 0;
  for (const moment of [run, core.runAt(run, atMs)]) {
    for (const view of [core.runView, core.waitView, core.callbacksView, core.settingsView]) view(moment);
    core.connectionsView(moment, {});
    core.handshakeView(moment, [0, 1]);
    core.stacksView(moment, {});
    core.rankView(moment, 1);
  }
  for (const view of [
    core.timelineView,
    core.queuesView,
    core.reportOf,
    core.markdownReport,
    core.traceOf,
    core.postMortem,
  ])
    view(run);
}

async function withSeed(seed: number, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw new Error(`seed ${seed}: ${String(error)}`, { cause: error });
  }
}

test('a damaged recording is refused in words, or every view shows it', async () => {
  let shown = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const damage = new Damage(seed);
    const lines = damage.value(damage.pick(recordings)) as unknown[];
    await withSeed(seed, () => {
      let run;
      try {
        run = core.readRecording(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      } catch (error) {
        if (error instanceof core.RankwatchError) return;
        throw error;
      }
      show(run);
      shown++;
    });
  }
  expect(shown).toBeGreaterThan(ROUNDS / 10);
}, 0);

/** What agents would have said of a recorded run, as one sender for all its hosts. */
function conversationOf([{ meta }, ...events]: (typeof recordings)[number]): unknown[] {
  const run = meta.id;
  const facts = events.filter(({ type }) => ['world', 'bench', 'bench-news', 'warning'].includes(type));
  const samples = events
    .filter(({ type }) => type === 'samples')
    .map((each) =>
      JSON.parse(Buffer.from(core.encodeMessage({ type: 'samples', run, samples: each })).toString()),
    );
  const hello = { type: 'hello', protocol: core.PROTOCOL_VERSION, host: 'n1', version: '' };
  return [
    hello,
    { type: 'open', meta, diagnosedBy: 'hub' },
    { type: 'facts', run, seq: 1, facts },
    ...samples,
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
      for (const message of damage.value(conversationOf(damage.pick(recordings)!)) as unknown[])
        agent.receive(Buffer.from(JSON.stringify(message)));
      await nextTurn();
      hub.runs.tick(250);
      await hub.runs.close();
      for (const run of hub.runs.liveStates()) {
        show(run);
        show(unpackRecording((await hub.store.runs.read(run.meta.id))!));
        diagnosed += Math.sign(run.findings.length);
      }
    });
    expect(log.join(), `seed ${seed}`).not.toMatch(
      /cannot store|hub error|Cannot read|is not (a function|iterable)|Invalid \w+ length/,
    );
  }
  expect(diagnosed).toBeGreaterThan(ROUNDS / 20);
}, 0);
