/** What a site agent takes in, with a few things wrong: real ranks' segments, and its hub's frames. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { closeSync, copyFileSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as core from '@rankwatch/core';
import { Damage, UNCLEAR } from '@rankwatch/core/testing';
import { describe, expect, vi } from 'vitest';
import { alone } from '../support/alone.ts';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import {
  loadReaders,
  startSiteInProcess,
  type SiteInProcess,
  type Wire,
} from '../support/site-in-process.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const ROUNDS = 8 * Number(process.env['RANKWATCH_FUZZ'] ?? 1);
/** Enough for their tables, summaries and time readings to be folded. */
const RANKS = 18;
/** A site agent reads a rank's tables once it has waited for 5 s. */
const SECONDS = 12;
const ODD_WORDS = [0, 1, 2, RANKS, 0xff, 0xff_ff, 2 ** 20, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1];
const HONEST: Wire = { toHub: (frame) => [frame], toAgent: (frame) => [frame] };

interface Rank {
  pid: number;
  place: string;
  /** Of a copy of its segment. */
  fd: number;
  words: Uint32Array;
  /** The indices of the words that it has written, and of their neighbours. The rest is mostly empty tables. */
  used: number[];
}

/** Two of them deadlock, and all stay so. */
async function startStuckRanks(sandbox: Sandbox): Promise<Rank[]> {
  writeFileSync(join(sandbox.folder, 'fault'), '');
  const halo = compileCase(openMpi, 'site/halo.c', sandbox.folder, ['-rdynamic']);
  await sandbox
    .startWatch(launch(openMpi, RANKS, halo, 'deadlock', '1', '2'), ['--no-stacks'])
    .prints(/proven/);
  return sandbox.segments().map((file) => {
    const [, pid, place] = /-pid(\d+)-(rank\d+-of\d+)/.exec(file)!;
    const copy = join(sandbox.folder, basename(file));
    copyFileSync(file, copy);
    const words = new Uint32Array(Uint8Array.from(readFileSync(copy)).buffer);
    const used: number[] = [];
    for (let at = 1; at < words.length; at++) if (words[at] || words[at - 1]) used.push(at);
    return { pid: Number(pid), place: place!, fd: openSync(copy, 'r+'), words, used };
  });
}

/** Returns how to undo it. The header and the threads are few of the words, and most of what is read. */
function damageSegment(damage: Damage, { fd, words, used }: Rank): () => void {
  const at = damage.pick(damage.pick([used, used.filter((index) => index < 1024)])!)!;
  const write = (word: number) => void writeSync(fd, Uint32Array.of(word), 0, 4, 4 * at);
  write(
    damage.pick([
      ...ODD_WORDS,
      words[at]! + 1,
      words[at]! - 1,
      words[at]! ^ 0x100,
      words[damage.pick(used)!]!,
    ])!,
  );
  return () => write(words[at]!);
}

/** All that a hub could say of the agent's run, and does not by itself in these few seconds. */
function otherHubMessages(run: string, meta: core.RunMeta): core.HubMessage[] {
  const ranks: core.RankRuns = [[0, RANKS, 1]];
  const launched = { order: '1', meta, kind: 'none', plan: null };
  return [
    {
      type: 'pull',
      run,
      step: '0',
      ranks,
      sought: { ports: [1], addresses: ['a'], dialled: ['b'], ofAll: ['addresses', 'sizes'] },
    },
    { type: 'focus', run, focus: [{ step: '0', ranks }] },
    {
      type: 'activity',
      run,
      step: '0',
      request: { round: 1, countsMessages: true, buckets: [0], ranks: [1] },
    },
    { type: 'resume', origin: { uid: 1, user: 'bob', jobId: null, world: 'other' }, hubRun: 'other0' },
    { type: 'refused', run, code: 'unavailable', reason: 'The hub has no room.' },
    { type: 'release', run, endsRanks: false },
    { type: 'stop', run, order: '1', person: 'ada' },
    { type: 'join', run, host: 'n2', tag: 'tag' },
    { type: 'key', meta, key: { addresses: [], port: 1, secret: '0'.repeat(64) } },
    { type: 'extension', run, body: null },
    { type: 'synced' },
    ...(['check', 'launch'] as const).map((type) => ({ type, ...launched })),
    ...(['source', 'freeze', 'peers'] as const).map((type) => ({ type, run })),
  ];
}

/** Once the run is open, it damages some frames of one direction, and adds to the hub's. Heartbeats are mostly spared. */
function faultyWire(damage: Damage): Wire {
  let opened: core.RunMeta | undefined;
  const isChosen = (oneIn: number) => opened !== undefined && damage.pick([...Array(oneIn).keys()]) === 0;
  const changed = (message: unknown) => JSON.stringify(damage.value(message));
  const isUpwards = damage.pick([true, false]);
  return {
    toHub(frame) {
      const message = JSON.parse(frame) as core.AgentMessage;
      if (message.type === 'open') opened = message.meta;
      return [
        isUpwards && isChosen(message.type === 'events' && frame.length < 400 ? 16 : 3)
          ? changed(message)
          : frame,
      ];
    },
    toAgent: (frame) =>
      isUpwards
        ? [frame]
        : [
            isChosen(6) ? changed(JSON.parse(frame)) : frame,
            ...(opened && isChosen(2) ? [changed(damage.pick(otherHubMessages(opened.id, opened)))] : []),
          ],
  };
}

/** The clock is this process's own, so these take turns. With no PATH, no tool looks at a rank. */
describe('a site agent and its hub', alone, () => {
  async function fuzz(
    sandbox: Sandbox,
    play: (
      damage: Damage,
      ranks: Rank[],
    ) => { wire: Wire; eachSecond?: () => void; check?: (site: SiteInProcess) => void },
  ): Promise<void> {
    const [ranks, readers] = [await startStuckRanks(sandbox), loadReaders()];
    let proofs = 0;
    vi.stubEnv('PATH', '');
    vi.useFakeTimers({
      toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'],
    });
    try {
      for (let seed = 0; seed < ROUNDS; seed++) {
        const { wire, eachSecond, check } = play(new Damage(seed), ranks);
        const site = await startSiteInProcess(readers, wire);
        for (const { pid, fd, place } of ranks) site.hand(pid, fd, place);
        for (let second = 0; second < SECONDS; second++) {
          eachSecond?.();
          await vi.advanceTimersByTimeAsync(1000);
        }
        const runs = site.hub.runs.liveRuns.map(({ run }) => run);
        const reports = runs.map((run) => core.markdownReport(run));
        await site.close();
        expect([...site.hubLog, ...site.refusals, ...reports].join('\n'), `seed ${seed}`).not.toMatch(
          UNCLEAR,
        );
        expect(site.hubLog.join(), `seed ${seed}`).not.toMatch(/"level":50|no longer diagnosed/);
        expect(() => check?.(site), `seed ${seed}`).not.toThrow();
        proofs += Number(
          runs.some(({ findings }) => findings.some(({ certainty }) => certainty === 'proven')),
        );
      }
    } finally {
      vi.useRealTimers();
      vi.unstubAllEnvs();
      for (const { fd } of ranks) closeSync(fd);
    }
    // Or the damage would be so great that nothing behind the first check is reached.
    expect(proofs).toBeGreaterThan(ROUNDS / 10);
  }

  test('a damaged segment costs no more than its own rank', { timeout: 0 }, async ({ sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    await fuzz(sandbox, (damage, ranks) => {
      const undo: (() => void)[] = [];
      const victims = [damage.pick(ranks)!, damage.pick(ranks)!];
      return {
        wire: HONEST,
        eachSecond: () => void (undo.length < 3 && undo.push(damageSegment(damage, damage.pick(victims)!))),
        check({ refusals, hub }) {
          for (const each of undo) each();
          expect(refusals).toEqual([]);
          expect(JSON.stringify(hub.runs.liveRuns.map(({ run }) => run.warnings))).not.toMatch(
            /job is no longer watched/,
          );
        },
      };
    });
  });

  test('a damaged frame is refused in words, or obeyed', { timeout: 0 }, async ({ sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    await fuzz(sandbox, (damage) => ({ wire: faultyWire(damage) }));
  });
});
