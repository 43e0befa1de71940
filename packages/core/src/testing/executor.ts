/** Runs small message-passing programs by MPI's matching rules. It shares no logic with the diagnosis. */
import { ANY } from '../model/operation.ts';
import {
  isCollectiveCall,
  isTransfer,
  type Action,
  type CollectiveCall,
  type Program,
  type Step,
  type Transfer,
} from './program.ts';
import type { RankScript } from './rank-script.ts';
import { SimulatedProbe, type Started, type ThreadView } from './simulated-probe.ts';

interface Posted<Kind extends Action = Action> extends Started {
  action: Kind;
  owner: number;
  partner?: Posted<Transfer>;
  /** It needs no partner any more: it was buffered or cancelled, or is a hook that has run. */
  isReleased?: boolean;
}

interface Thread extends ThreadView {
  steps: Step[];
  awaited: Posted[];
}

interface Process {
  rank: number;
  probe: SimulatedProbe;
  threads: Thread[];
  /** Calls entered and left, seen or not. */
  moves: number;
  /** Requests that the program has not completed or freed. */
  requests: Posted[];
  receives: Posted<Transfer>[];
  unexpected: Posted<Transfer>[];
  collectives: Posted<CollectiveCall>[];
}

/** Something that could happen next, and the rank that does it. A delivery is its sender's. */
export interface Choice {
  rank: number;
  take: () => void;
}

const hasExited = ({ steps, current }: Thread): boolean => !current && steps.length === 0;

function match(receive: Posted<Transfer>, send: Posted<Transfer>): boolean {
  const { comm, peer, tag } = receive.action;
  const fits =
    comm === send.action.comm &&
    (peer === ANY || peer === send.owner) &&
    (tag === ANY || tag === send.action.tag);
  if (!fits || receive.partner || send.partner || receive.isReleased) return false;
  receive.partner = send;
  send.partner = receive;
  return true;
}

export class Executor {
  readonly #program: Program;
  readonly #processes: Process[];
  #inFlight: Posted<Transfer>[] = [];
  /** What the run has done that only some runs do. */
  readonly features = new Set<string>();

  constructor(program: Program) {
    this.#program = program;
    this.#processes = program.ranks.map(([main = [], ...others], rank) => {
      const joins: Step[] = others.length > 0 ? [{ type: 'join' }] : [];
      const threads: Step[][] = [
        [...main, ...joins, { type: 'waitall' }],
        ...others.map((steps) => [...steps]),
      ];
      return {
        rank,
        probe: new SimulatedProbe(program, rank, this.features),
        threads: threads.map((steps, index) => ({ tid: index + 1, steps, current: undefined, awaited: [] })),
        moves: 0,
        requests: [],
        receives: [],
        unexpected: [],
        collectives: [],
      };
    });
  }

  get hasFinished(): boolean {
    return this.#processes.every(({ threads }) => threads.every(hasExited));
  }

  movesOf(rank: number): number {
    return this.#processes[rank]?.moves ?? 0;
  }

  choices(): Choice[] {
    const choices: Choice[] = [];
    for (const send of this.#inFlight) {
      // Messages between two ranks do not overtake one another.
      const first = this.#inFlight.find(
        ({ owner, action }) => owner === send.owner && action.peer === send.action.peer,
      );
      if (first === send) choices.push({ rank: send.owner, take: () => this.#deliver(send) });
    }
    for (const process of this.#processes)
      for (const thread of process.threads)
        for (const take of this.#movesOf(process, thread)) choices.push({ rank: process.rank, take });
    return choices;
  }

  /** The rank as its probe would show it now. */
  observe(rank: number): RankScript {
    const process = this.#processes[rank];
    if (!process) throw new RangeError(`there is no rank ${rank}`);
    const living = process.threads.filter((thread) => !hasExited(thread));
    // A call that the library can finish returns long before its thread has run in it for a second.
    const isSettled = (thread: Thread): boolean =>
      thread.awaited.every(({ action }) => action.type === 'receive' || action.type === 'synchronous') ||
      this.#waysOut(thread).length === 0;
    return process.probe.show(living, process.requests, isSettled);
  }

  #movesOf(process: Process, thread: Thread): (() => void)[] {
    const [next] = thread.steps;
    if (!thread.current) {
      if (next?.type !== 'join') return next ? [() => this.#enter(process, thread, next)] : [];
      return process.threads.slice(1).every(hasExited) ? [() => thread.steps.shift()] : [];
    }
    const moves = this.#waysOut(thread).map((completed) => () => this.#leave(process, thread, completed));
    for (const hook of thread.awaited) {
      const { action } = hook;
      if (action.type === 'hook' && !hook.isReleased)
        moves.push(() => {
          hook.isReleased = true;
          this.features.add('hook');
          this.#start(process, thread, action.send);
        });
    }
    return moves;
  }

  /** For each way in which the current step can return, what it completes. */
  #waysOut({ current, awaited }: Thread): Posted[][] {
    const done = awaited.filter((posted) => this.#isDone(posted));
    if (current?.type === 'waitany' && awaited.length > 0) return done.map((posted) => [posted]);
    if (done.length === awaited.length) return [awaited];
    return current?.type === 'poll' ? [[]] : [];
  }

  #isDone(posted: Posted): boolean {
    const { action, owner } = posted;
    if (!isCollectiveCall(action)) return posted.isReleased === true || posted.partner !== undefined;
    const { type, comm, root } = action;
    const entries = (rank: number): Posted[] =>
      this.#processes[rank]?.collectives.filter((each) => each.action.comm === comm) ?? [];
    const place = entries(owner).indexOf(posted);
    const hasEntered = (rank: number): boolean => {
      const theirs = entries(rank)[place]?.action;
      if (!theirs || !isCollectiveCall(theirs)) return false;
      return this.#program.mixesCollectives || (theirs.type === type && theirs.root === root);
    };
    // Each call returns as early as any library lets it.
    if (type === 'broadcast') return hasEntered(root);
    return (type === 'reduce' && root !== owner) || (this.#program.members[comm] ?? []).every(hasEntered);
  }

  #enter(process: Process, thread: Thread, step: Step): void {
    thread.steps.shift();
    if ('mode' in step) {
      const posted = this.#start(process, thread, step);
      if (step.mode === 'request' || step.mode === 'unknown') process.requests.push(posted);
      else Object.assign(thread, { current: step, awaited: [posted] });
      return;
    }
    process.moves++;
    process.probe.noteCall();
    const idle = process.requests.filter(
      (posted) => !process.threads.some(({ awaited }) => awaited.includes(posted)),
    );
    // A request may be cancelled while another thread waits for it.
    const latest = (step.type === 'cancel' ? process.requests : idle).findLast(isOfTransfer);
    if (step.type === 'cancel') {
      if (latest) this.#cancel(process, latest);
    } else if (step.type === 'free') {
      if (latest) process.probe.noteFreed(latest);
      process.requests = process.requests.filter((posted) => posted !== latest);
    } else {
      thread.current = step;
      thread.awaited = step.type === 'wait' ? idle.slice(-1) : idle;
    }
  }

  #start(process: Process, { tid }: Thread, action: Action): Posted {
    process.moves++;
    const started = { ...process.probe.noteStart(tid, action), owner: process.rank };
    if (action.type === 'hook') return started;
    if (isCollectiveCall(action)) {
      const call = { ...started, action };
      process.collectives.push(call);
      return call;
    }
    const posted: Posted<Transfer> = { ...started, action };
    if (action.type === 'receive') {
      process.receives.push(posted);
      process.unexpected.some((send) => match(posted, send));
    } else {
      // Between hosts, an eager send can wait for the network for any length of time.
      const { hostCount } = this.#program;
      posted.isReleased = action.type === 'eager' && action.peer % hostCount === process.rank % hostCount;
      this.#inFlight.push(posted);
    }
    return posted;
  }

  #leave(process: Process, thread: Thread, completed: Posted[]): void {
    process.moves++;
    if (thread.awaited[0]?.action.mode !== 'unseen') process.probe.noteCall();
    for (const posted of completed) {
      const { action, partner } = posted;
      if (action.type === 'receive' && partner)
        process.probe.noteReceived(thread.tid, action.mode, { ...partner.action, peer: partner.owner });
    }
    process.requests = process.requests.filter((posted) => !completed.includes(posted));
    thread.current = undefined;
    thread.awaited = [];
  }

  /** It succeeds unless the transfer has been matched. */
  #cancel(process: Process, posted: Posted<Transfer>): void {
    process.probe.noteCancelled(posted);
    if (posted.partner) return;
    posted.isReleased = true;
    this.#inFlight = this.#inFlight.filter((each) => each !== posted);
    for (const other of this.#processes)
      other.unexpected = other.unexpected.filter((each) => each !== posted);
    this.features.add(posted.action.type === 'receive' ? 'cancelled receive' : 'cancelled send');
  }

  #deliver(send: Posted<Transfer>): void {
    this.#inFlight = this.#inFlight.filter((each) => each !== send);
    send.isReleased ||= send.action.type === 'eager';
    const receiver = this.#processes[send.action.peer];
    if (!receiver?.receives.some((receive) => match(receive, send))) receiver?.unexpected.push(send);
  }
}

function isOfTransfer(posted: Posted): posted is Posted<Transfer> {
  return isTransfer(posted.action);
}
