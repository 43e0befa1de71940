import {
  countWatchedRanks,
  joinCommands,
  latestDetail,
  limits,
  MAX_MPMD_PROGRAMS,
  messageOf,
  ownFramesOf,
  truncate,
  untimedWarning,
  type StepLink,
  type RankDetail,
  type StepInfo,
} from '@rankwatch/core';
import type { SegmentSummary } from '@rankwatch/native';
import { readProcFile } from '../host/proc.ts';
import { opsOf } from '../ranks/describe.ts';
import type { Moment } from '../ranks/outside-view.ts';
import { isGone, type LocalStep, type Member } from '../ranks/roster.ts';
import { StepSources } from '../source/step-sources.ts';
import { nameCalls } from '../stacks/name-calls.ts';
import { takeStack } from '../stacks/take-stack.ts';
import type { TimeReader } from '../time/time-reader.ts';
import { ActivityReader } from './activity-reader.ts';
import type { HostReport } from './host-report.ts';
import type { SamplePace } from './sample-pace.ts';
import { TableSchedule, type Depth } from './table-schedule.ts';

/** After its last rank has gone, for the source lines of their last calls. */
const LAST_LOOK_AFTER_MS = 500;

/** The coordinator drops a tentative step until another host has reported ranks of it. */
const REPEAT_TENTATIVE_MS = 1000;

const COMMAND_WORDS = 64;

/** Reports on this host's ranks of one step: a summary of every rank, and tables only where they matter. */
export class StepSampler {
  readonly step: LocalStep;
  readonly activity: ActivityReader;
  #time: TimeReader | undefined;
  readonly #report: HostReport;
  readonly #schedule: TableSchedule;
  readonly #sources: StepSources;
  readonly #stacksUnderWay = new Set<Member>();
  readonly #commands = new Map<string, string[]>();
  readonly #links = new Set<StepLink>();
  #announced = '';
  #isTentative = true;
  #goneAtMs: number | undefined;

  constructor(step: LocalStep, report: HostReport, pace: SamplePace, time?: TimeReader) {
    this.step = step;
    this.activity = new ActivityReader(step, pace);
    this.#time = time;
    this.#report = report;
    this.#schedule = new TableSchedule(pace);
    this.#sources = new StepSources(step.id, (excerpt) => report.putSource(excerpt));
  }

  /** Returns whether it has ended, and has told so. */
  sample(moment: Moment, asked: Depth, focus: ReadonlySet<number>, resting: ReadonlySet<Member>): boolean {
    const { clockMs } = moment;
    const { id, members } = this.step;
    this.#goneAtMs = isGone(this.step) ? (this.#goneAtMs ?? clockMs) : undefined;
    const depth = this.#goneAtMs === undefined ? asked : 'final';
    const wasTentative = this.#isTentative;
    const isRepeat = this.#announce(null) && wasTentative;

    const lastMoveMs = [...members.values()].reduce(
      (latest, member) => (member.isUnreached ? latest : Math.max(latest, clockMs - member.quietMs(clockMs))),
      0,
    );
    const details: RankDetail[] = [];
    const moving = new Set<number>();
    const summaries = [...members]
      .filter(([, tracker]) => !resting.has(tracker))
      // Where the time does not reach for all tables, the ranks take turns.
      .toSorted(([, a], [, b]) => this.#schedule.lastLookMs(a) - this.#schedule.lastLookMs(b))
      .map(([rank, tracker]) => {
        const summary = tracker.summary(rank);
        if (tracker.status !== 'gone' && performance.now() > moment.endsAt) return summary;
        if (tracker.isUnreached || !this.#schedule.isDue(tracker, summary, clockMs, depth, focus.has(rank)))
          return summary;
        const detail = tracker.detail(moment, depth === 'final' || focus.has(rank), lastMoveMs);
        if (detail === 'later') return tracker.summary(rank);
        if (detail?.rank === rank) details.push(detail);
        if (detail && tracker.hasMoved) moving.add(rank);
        this.#schedule.noteLook(tracker, clockMs, detail);
        return tracker.summary(rank);
      });
    const isWanted = (rank: number): boolean => depth !== 'routine' || focus.has(rank);
    const isWantedWhole = (rank: number): boolean =>
      focus.has(rank) || this.#schedule.isWantedWhole(this.step.size, depth, moving.has(rank));
    this.#report.putSamples(id, { summaries, details, isWanted, isWantedWhole }, isRepeat);
    this.#readTime((time) => time.look(moment, summaries, depth === 'final'));

    if (clockMs - (this.#goneAtMs ?? clockMs) < LAST_LOOK_AFTER_MS) return false;
    this.readLastTime();
    this.stopTiming();
    this.#announce(summaries.every(({ state }) => state === 'finished') ? 'finished' : 'failed');
    return true;
  }

  readLastTime(): void {
    this.#readTime((time) => time.readLast());
  }

  stopTiming(): void {
    this.#time?.close();
    this.#time = undefined;
  }

  /** Whatever goes wrong with its time, the step is still watched for hangs. */
  #readTime(read: (time: TimeReader) => void): void {
    try {
      if (this.#time) read(this.#time);
    } catch (error) {
      const { text, ...about } = untimedWarning(this.step.id, messageOf(error));
      this.#report.warn(text, about);
      this.stopTiming();
    }
  }

  /** Of those ranks that are on this host. `onTaken` is called as each is put into the report. */
  takeStacks(ranks: readonly number[], onTaken: () => void): void {
    for (const rank of ranks) {
      const tracker = this.step.members.get(rank);
      if (tracker && tracker.status !== 'gone' && !this.#stacksUnderWay.has(tracker))
        void this.#takeStack(rank, tracker).then(onTaken);
    }
  }

  async #takeStack(rank: number, tracker: Member): Promise<void> {
    const { process } = tracker;
    let { ops } = tracker;
    let before: SegmentSummary | undefined;
    this.#stacksUnderWay.add(tracker);
    const taken = process
      ? await takeStack(process, () => {
          tracker.isHeld = true;
          before = tracker.file?.summary();
          // The last sample may be from before the call that this stack shows.
          ops = before ? opsOf(before) : tracker.ops;
        })
      : { threads: [], problem: 'the agent cannot see its process' };
    tracker.isHeld = false;
    const threads = nameCalls(taken.threads, before, tracker.file?.summary());
    const stack = { rank, ops: Math.max(0, ops), clockMs: this.#report.clockMs, ...taken, threads };
    // Before the stack is sent, since --abort-on ends the job as soon as that has come.
    const { meta, steps } = this.#report.run;
    const known = steps.get(this.step.id);
    const frames = ownFramesOf(stack, meta.codeRule, known && latestDetail(known, rank));
    if (process) await this.#sources.read(process, frames);
    this.#stacksUnderWay.delete(tracker);
    if (this.step.members.get(rank) === tracker) this.#report.putSamples(this.step.id, { stacks: [stack] });
  }

  /** Returns whether it had anything to tell. */
  #announce(outcome: StepInfo['outcome']): boolean {
    const { id, key, size, members } = this.step;
    let library = '';
    for (const member of members.values()) {
      const program = member.isUnreached ? member.unwatchedProgram : member.segment?.program;
      if (!member.isUnreached) library ||= member.segment?.library ?? '';
      if (!member.isUnreached) for (const link of member.segment?.links ?? []) this.#links.add(link);
      this.#isTentative &&= member.isUnreached && program === undefined;
      // The kernel cuts a program's name short, so it would not match the one in a segment.
      const room = member.isUnreached ? 1 : MAX_MPMD_PROGRAMS;
      if (program !== undefined && !this.#commands.has(program) && this.#commands.size < room)
        this.#commands.set(program, commandOf(member.process?.pid, program));
    }
    const turn = this.#isTentative && Math.floor(this.#report.clockMs / REPEAT_TENTATIVE_MS);
    const gist = `${key} ${library} ${this.#commands.size} ${this.#links.size} ${outcome} ${turn}`;
    if (gist === this.#announced) return false;
    this.#announced = gist;
    const command = [...this.#commands.values()].reduce(joinCommands, []);
    const known = this.#report.run.steps.get(id);
    this.#report.putStep({
      id,
      key,
      size,
      library,
      command,
      outcome,
      watchedRanks: known ? countWatchedRanks(known) : 0,
      ...(this.#links.size > 0 && { links: [...this.#links] }),
      isTentative: this.#isTentative,
    });
    return true;
  }
}

/** Of a process that has ended, only the program's name is left. */
function commandOf(pid: number | undefined, program: string): string[] {
  const words = readProcFile(`${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [];
  return words.length > 0
    ? words.slice(0, COMMAND_WORDS).map((word) => truncate(word, limits.nameLength))
    : [program];
}
