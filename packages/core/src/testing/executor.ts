/** Runs small message-passing programs by MPI's matching rules. It shares no logic with the diagnosis. */
import { ANY } from '../model/operation.ts';
import { RankScript } from './rank-script.ts';

export interface Transfer {
  /** `eager` and `rendezvous` are both standard sends: the tables cannot tell them apart. */
  type: 'receive' | 'synchronous' | 'eager' | 'rendezvous';
  peer: number;
  tag: number;
  isBlocking: boolean;
}
export type Step = Transfer | { type: 'waitall' | 'waitany' | 'barrier' };

interface Posted extends Transfer {
  owner: number;
  partner?: Posted;
  /** The program has been told that it completed. */
  isReaped?: boolean;
}

interface Process {
  steps: Step[];
  /** The step that it is in, if any. */
  current?: Step | undefined;
  moves: number;
  barriers: number;
  posted: Posted[];
  unexpected: Posted[];
}

const isDone = ({ type, partner }: Posted): boolean => type === 'eager' || partner !== undefined;
const openOf = ({ posted }: Process): Posted[] => posted.filter((each) => !each.isReaped);

function match(receive: Posted, send: Posted): boolean {
  const isFree = receive.type === 'receive' && !receive.partner && !send.partner;
  if (!isFree || ![ANY, send.owner].includes(receive.peer) || ![ANY, send.tag].includes(receive.tag))
    return false;
  receive.partner = send;
  send.partner = receive;
  return true;
}

export class Executor {
  readonly #processes: Process[];
  #inFlight: Posted[] = [];

  constructor(programs: Step[][]) {
    this.#processes = programs.map((steps) => ({
      steps: [...steps, { type: 'waitall' }],
      moves: 0,
      barriers: 0,
      posted: [],
      unexpected: [],
    }));
  }

  get hasFinished(): boolean {
    return this.#processes.every(({ steps, current }) => !current && steps.length === 0);
  }

  /** Everything that could happen next. */
  choices(): (() => void)[] {
    // Messages between two ranks do not overtake one another.
    const deliverable = this.#inFlight.filter(
      (send) => this.#inFlight.find(({ owner, peer }) => owner === send.owner && peer === send.peer) === send,
    );
    return [
      ...deliverable.map((send) => () => this.#deliver(send)),
      ...this.#processes.flatMap((process, rank) => this.#movesOf(process, rank)),
    ];
  }

  /** The rank as its probe would show it now. */
  observe(rank: number): RankScript {
    const script = new RankScript(rank, this.#processes.length);
    const process = this.#processes[rank];
    if (!process) return script;
    for (const posted of process.posted) replay(script, posted);
    const type = process.current?.type;
    for (let count = type === 'barrier' ? 1 : 0; count < process.barriers; count++)
      script.passed('MPI_Barrier');
    if (type === 'barrier' || type === 'waitall' || type === 'waitany') script[type]();
    if (!type && process.steps.length === 0) script.finalize();
    // An eager send returns long before its thread has run for a second.
    const settled = !openOf(process).some((posted) => posted.type === 'eager') || this.choices().length === 0;
    return script.withThread({ settled }).with({ ops: 2 * process.moves });
  }

  #movesOf(process: Process, rank: number): (() => void)[] {
    if (!process.current) return process.steps.length > 0 ? [() => this.#enter(process, rank)] : [];
    return this.#waysOut(process).map((completed) => () => {
      for (const posted of completed) posted.isReaped = true;
      process.current = undefined;
      process.moves++;
    });
  }

  /** For each way in which the current step can return, what it completes. */
  #waysOut(process: Process): Posted[][] {
    const open = openOf(process);
    const type = process.current?.type;
    if (type === 'barrier')
      return this.#processes.every(({ barriers }) => barriers >= process.barriers) ? [[]] : [];
    if (type === 'waitany' && open.length > 0) return open.filter(isDone).map((posted) => [posted]);
    const awaited = type === 'waitall' ? open : open.filter(({ isBlocking }) => isBlocking);
    return awaited.every(isDone) ? [awaited] : [];
  }

  #enter(process: Process, owner: number): void {
    const step = process.steps.shift();
    process.current = step;
    process.moves++;
    if (step?.type === 'barrier') process.barriers++;
    if (!step || !('peer' in step)) return;
    const posted = { ...step, owner };
    process.posted.push(posted);
    if (step.type === 'receive') process.unexpected.some((send) => match(posted, send));
    else this.#inFlight.push(posted);
  }

  #deliver(send: Posted): void {
    this.#inFlight = this.#inFlight.filter((each) => each !== send);
    const receiver = this.#processes[send.peer];
    if (!receiver?.posted.some((receive) => match(receive, send))) receiver?.unexpected.push(send);
  }
}

function replay(script: RankScript, { type, peer, tag, isBlocking, isReaped, partner }: Posted): void {
  if (type !== 'receive') {
    const kind = type === 'synchronous' ? 'synchronous-send' : 'send';
    script[isReaped ? 'sent' : isBlocking ? 'send' : 'isend'](peer, { tag, kind });
  } else if (isReaped && partner) {
    script.received(partner.owner, { tag: partner.tag });
  } else {
    script[isBlocking ? 'recv' : 'irecv'](peer, { tag });
  }
}
