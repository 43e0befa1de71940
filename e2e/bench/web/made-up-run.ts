/** A run too large to simulate agents for. Its events and its finding are made up, and put straight into a real hub. */
import {
  applyEvent,
  createRunState,
  foldsOf,
  HistoryRecorder,
  NOTHING_SOUGHT,
  outlineOf,
  withOmissions,
  packFinding,
  type RankRuns,
  type RunEvent,
  type RunState,
  type SummaryGroup,
} from '@rankwatch/core';
import { findingOf, RankScript, stepInfo } from '@rankwatch/core/testing';
import { repeat } from '../figures.ts';

const RANKS_PER_HOST = 64;
const SETUP = { library: 'Made-up MPI', settings: ['UCX_TLS=rc,sm'] };
const HALO = { tag: 7, bytes: 65_536, site: 'halo.c:212' };
const REDUCTION = { bytes: 8, site: 'solver.c:88' };

export class MadeUpRun {
  readonly run: RunState;
  readonly #size: number;
  readonly #recorder: HistoryRecorder;
  #clockMs = 0;
  #isStuck = false;

  /** `size` is a multiple of 64. */
  constructor(id: string, size: number) {
    const command = ['srun', '-n', String(size), './solver'];
    const meta = {
      id,
      name: 'made-up solver',
      command,
      directory: '/scratch',
      startedAt: Date.now(),
      stallAfterMs: 60_000,
    };
    [this.run, this.#size] = [createRunState(meta, 'ada'), size];
    this.#apply({ type: 'step', step: stepInfo(size, { library: SETUP.library, command: ['./solver'] }) });
    this.#recorder = new HistoryRecorder(this.run.steps.get('0')!);
    for (let second = 0; second < 5; second++) this.pass();
  }

  /** Every host reports. While the run is well, one in 50 has been waiting for 2 s, and another each time. */
  pass(elapsedMs = 1000): void {
    const clockMs = (this.#clockMs += elapsedMs);
    this.#forEachHost((host, first, index) => {
      this.#apply({ type: 'host', host, clockMs, silent: false, machine: null });
      if (this.#isStuck) return;
      const waiting = {
        state: 'waiting',
        call: 'MPI_Waitall',
        site: 'solver.c:71',
        ops: clockMs,
        sinceMs: Math.max(0, clockMs - 2000),
      } as const;
      this.#sample(
        host,
        first,
        (index + clockMs / 1000) % 50 === 0 ? waiting : { state: 'running', sinceMs: clockMs },
      );
    });
    this.#apply({ type: 'history', step: '0', entry: this.#recorder.next(elapsedMs) });
  }

  /** The two send to each other first, and all others wait in a collective. */
  deadlock(one: number, other: number): void {
    const isCulprit = (rank: number): boolean => rank === one || rank === other;
    this.#stick(
      [one, other],
      (script, rank) =>
        isCulprit(rank)
          ? script.ssend(one + other - rank, HALO)
          : script.collective('MPI_Allreduce', REDUCTION),
      () => ({ call: 'MPI_Allreduce', ...REDUCTION }),
      `Ranks ${one} and ${other} wait for each other in MPI_Ssend.`,
    );
  }

  /** Every rank sends to the next. */
  cycle(): void {
    this.#stick(
      repeat(this.#size, (rank) => rank),
      (script, rank) => script.ssend((rank + 1) % this.#size, HALO),
      (first) => ({ call: 'MPI_Ssend', ...HALO, peer: [first + 1, 1] }),
      `Ranks 0-${this.#size - 1} wait for one another in a cycle, in MPI_Ssend.`,
    );
  }

  #stick(
    culprits: number[],
    call: (script: RankScript, rank: number) => RankScript,
    usual: (first: number) => Partial<SummaryGroup>,
    summary: string,
  ): void {
    const [sinceMs, ops] = [this.#clockMs, 2 * this.#clockMs];
    this.#isStuck = true;
    this.#forEachHost((host, first) =>
      this.#sample(host, first, { state: 'waiting', ops, sinceMs: [sinceMs, 1], ...usual(first) }),
    );
    const scriptOf = (rank: number): RankScript => {
      const script = new RankScript(rank, this.#size).with({ ...SETUP, ops });
      script.sinceMs = sinceMs;
      return call(script, rank);
    };
    const like = outlineOf(withOmissions(scriptOf(0).detail, NOTHING_SOUGHT), this.#size)!;
    this.#forEachHost((host, first) => {
      const all = repeat(RANKS_PER_HOST, (index) => Object.assign({}, like, { rank: first + index }));
      for (const fold of foldsOf(all)) this.#apply({ type: 'outlines', step: '0', host, fold });
    });
    for (const rank of [0, 1, 2, this.#size - 1, ...culprits.slice(0, 2)]) {
      const { summary: own, detail } = scriptOf(rank);
      const host = hostName(Math.floor(rank / RANKS_PER_HOST));
      this.#apply({
        type: 'samples',
        step: '0',
        host,
        summaries: [{ ...own, setup: 1 }],
        details: [detail],
        stacks: [],
      });
    }
    this.pass(60_000);
    const waiting =
      culprits.length === this.#size
        ? []
        : repeat(this.#size, (rank) => rank).filter((rank) => !culprits.includes(rank));
    const evidence = [
      { text: 'Each waits in MPI_Ssend at halo.c:212, and no receive matches.', ranks: culprits },
    ];
    const texts = { summary, evidence, nextStep: 'Post the receives first, or use MPI_Sendrecv.' };
    const finding = findingOf(1, {
      kind: 'deadlock',
      certainty: 'proven',
      culprits,
      waiting,
      openedAt: Date.now(),
      ...texts,
    });
    this.#apply({ type: 'finding', finding: packFinding(finding) });
    this.pass();
  }

  #forEachHost(visit: (host: string, firstRank: number, index: number) => void): void {
    for (let index = 0; index * RANKS_PER_HOST < this.#size; index++)
      visit(hostName(index), index * RANKS_PER_HOST, index);
  }

  #sample(
    host: string,
    first: number,
    fields: Partial<SummaryGroup> & Pick<SummaryGroup, 'state' | 'sinceMs'>,
  ): void {
    const ranks: RankRuns = [[first, RANKS_PER_HOST, 1]];
    const blank = { call: null, site: null, peer: null, tag: null, bytes: null, ops: 0 };
    const group = { ranks, pid: [1000, 1], setup: 1, completed: this.#clockMs, ...blank, ...fields };
    this.#apply({ type: 'samples', step: '0', host, summaries: [group], details: [], stacks: [] });
  }

  #apply(event: RunEvent): void {
    applyEvent(this.run, event);
  }
}

const hostName = (index: number): string => `n${String(index + 1).padStart(5, '0')}`;
