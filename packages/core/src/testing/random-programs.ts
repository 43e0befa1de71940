/** Mostly sends that have their receive, so that programs get far; in any order, so that many stick. For tests only. */
import { countUp } from '../collections/lists.ts';
import { ANY } from '../model/operation.ts';
import {
  isTransfer,
  type CollectiveCall,
  type Mode,
  type Program,
  type Step,
  type Transfer,
  type TransferType,
} from './program.ts';
import { WORLD } from './rank-script.ts';

const PART = 'part';
const MAX_EXCHANGES = 6;

/** A program has only a few of these, since nearly each forbids some proofs, and all together would leave none. */
const TRAITS = [
  'threads',
  'cancels',
  'evictions',
  'collectives',
  'unseen calls',
  'unknown requests',
  'hooks',
  'second communicator',
  'polls',
] as const;
type Trait = (typeof TRAITS)[number];
/** What makes the counts of a channel hard to read. It takes several messages on one channel to show. */
const COUNTING_TRAITS: Trait[] = ['threads', 'cancels', 'evictions'];

/** `isPlain`: only blocking calls that the tables show whole, so that every standstill has a proof. */
export function randomProgram(random: () => number, isPlain: boolean): Program {
  return new ProgramWriter(random, isPlain).write();
}

class ProgramWriter {
  readonly #random: () => number;
  readonly #isPlain: boolean;
  readonly #hasBursts: boolean;
  readonly #traits: Set<Trait>;
  readonly #ranks: Step[][][];
  readonly #members: Record<string, number[]>;

  constructor(random: () => number, isPlain: boolean) {
    this.#random = random;
    this.#isPlain = isPlain;
    this.#hasBursts = !isPlain && this.#oneIn(3);
    const traits = this.#hasBursts ? [this.#pickFrom(COUNTING_TRAITS)] : TRAITS.filter(() => this.#oneIn(4));
    this.#traits = new Set(isPlain ? [] : traits);
    const world = countUp(this.#hasBursts ? 2 : this.#pick(2, 3, 3, 4));
    this.#ranks = world.map(() => (this.#has('threads', 2) ? [[], []] : [[]]));
    this.#members = { [WORLD]: world };
    if (this.#traits.has('second communicator'))
      this.#members[PART] = world.toReversed().slice(0, this.#pick(2, 3));
  }

  write(): Program {
    for (let left = 1 + this.#below(this.#hasBursts ? 2 : MAX_EXCHANGES); left > 0; left--) {
      const comm = this.#has('second communicator', 2) ? PART : WORLD;
      if (this.#hasBursts) this.#addBurst();
      else if (this.#has('collectives', 2) || this.#oneIn(12)) this.#addCollective(comm);
      else this.#addExchange(comm);
    }
    const anyRank = this.#below(this.#ranks.length);
    return {
      ranks: this.#ranks,
      members: this.#members,
      hostCount: this.#pick(1, 1, 2, 3),
      publishesMembers: this.#oneIn(3),
      mixesCollectives: this.#oneIn(2),
      channelRoom: this.#traits.has('evictions') ? 1 : Infinity,
      peersOverflowAt: this.#has('evictions', 2) ? anyRank : null,
      communicatorsOverflowAt: this.#has('second communicator', 2) ? anyRank : null,
    };
  }

  #addExchange(comm: string): void {
    const members = this.#members[comm] ?? [];
    const from = this.#pickFrom(members);
    const to = this.#oneIn(10) ? from : this.#pickFrom(members.filter((rank) => rank !== from));
    const tag = this.#below(2);
    // Now and then one channel carries several messages, so that their order matters.
    for (let left = this.#pick(1, 1, 1, 2); left > 0; left--) {
      const type = this.#pick('eager', 'synchronous', this.#isPlain ? 'eager' : 'rendezvous');
      const send: Transfer = { type, comm, peer: to, tag, mode: this.#mode() };
      const wanted = { peer: this.#oneIn(4) ? ANY : from, tag: this.#oneIn(8) ? ANY : tag };
      const hook: Step = { type: 'hook', send: { ...send, type: 'eager', mode: 'request' }, mode: 'unknown' };
      if (!this.#oneIn(14)) this.#add(from, this.#has('hooks', 3) ? hook : send);
      if (!this.#oneIn(14)) this.#add(to, { type: 'receive', comm, ...wanted, mode: this.#mode() });
    }
  }

  /** Two messages on one channel, and a third on another, in either direction, that the second may have to wait for. */
  #addBurst(): void {
    const [from, to] = this.#pick([0, 1], [1, 0]);
    const [teller, hearer] = this.#pick([from, to], [to, from]);
    const transfer = (type: TransferType, peer: number, tag: number, mode: Mode): Transfer => ({
      type,
      comm: WORLD,
      peer,
      tag,
      mode,
    });
    const send = (): Transfer => transfer(this.#pick('eager', 'synchronous'), to, 0, this.#mode());
    const receive = (): Transfer =>
      transfer('receive', this.#pick(from, from, ANY), 0, this.#pick('request', 'request', 'blocking'));
    const tell = (): void => this.#add(teller, transfer('eager', hearer, 1, 'blocking'));
    const hear = (): void => this.#add(hearer, transfer('receive', teller, 1, 'blocking'));
    const sends = [() => this.#add(from, send()), () => this.#add(from, send())];
    const receives = [() => this.#add(to, receive()), () => this.#add(to, receive())];
    sends.splice(1 + this.#below(2), 0, teller === from ? tell : hear);
    receives.splice(1 + this.#below(2), 0, teller === from ? hear : tell);
    for (const add of [...sends, ...receives]) add();
  }

  #addCollective(comm: string): void {
    const members = this.#members[comm] ?? [];
    const callOf = (): Pick<CollectiveCall, 'type' | 'root'> => {
      const type = this.#traits.has('collectives') ? this.#pick('barrier', 'broadcast', 'reduce') : 'barrier';
      return { type, root: type === 'barrier' ? 0 : this.#pickFrom(members) };
    };
    const agreed = callOf();
    for (const rank of members.filter(() => !this.#oneIn(20)))
      this.#add(rank, { ...(this.#oneIn(8) ? callOf() : agreed), comm, mode: this.#mode() });
  }

  #add(rank: number, step: Step): void {
    const threads = this.#ranks[rank] ?? [];
    // Two threads must not call collectives on one communicator at once.
    const steps = this.#pickFrom('root' in step ? threads.slice(0, 1) : threads);
    steps.splice(this.#oneIn(6) ? this.#below(steps.length) : steps.length, 0, step);
    if (!('mode' in step) || step.mode === 'blocking' || step.mode === 'unseen') return;
    if (this.#has('cancels', 2))
      this.#pickFrom(threads).push({ type: this.#pick('cancel', 'cancel', 'free') });
    // Only this loses a receive from an unknown sender, and it would otherwise be too rare.
    else if ('peer' in step && step.peer === ANY && this.#oneIn(6)) steps.push({ type: 'free' });
    if (this.#has('polls', 2)) steps.push({ type: 'poll' });
    if (this.#oneIn(3)) steps.push({ type: this.#pick('wait', 'wait', 'waitall', 'waitany') });
  }

  #mode(): Mode {
    if (this.#has('unseen calls', 5)) return 'unseen';
    if (this.#has('unknown requests', 4)) return 'unknown';
    return this.#isPlain || this.#oneIn(2) ? 'blocking' : 'request';
  }

  #has(trait: Trait, odds: number): boolean {
    return this.#traits.has(trait) && this.#oneIn(odds);
  }

  #oneIn(odds: number): boolean {
    return this.#below(odds) === 0;
  }

  #pick<const Item>(...items: Item[]): Item {
    return this.#pickFrom(items);
  }

  #pickFrom<Item>(items: readonly Item[]): Item {
    const item = items[this.#below(items.length)];
    if (item === undefined) throw new RangeError('there is nothing to pick');
    return item;
  }

  #below(limit: number): number {
    return Math.floor(this.#random() * limit);
  }
}

/**
 * Copies of a program in one world, so that many ranks are alike. Each sends to its own copy, or all to the next. Half of the
 * time one rank leaves out a step, and the others' waits then differ with their distance from it.
 */
export function inCopies(program: Program, random: () => number): Program {
  const below = (limit: number): number => Math.floor(random() * limit);
  const [size, copies, onward] = [program.ranks.length, countUp(2 + below(5)), below(2)];
  const inCopy = (rank: number, copy: number): number =>
    rank + size * ((copy + copies.length) % copies.length);
  const moved = (transfer: Transfer, copy: number): Transfer => {
    const peer = inCopy(transfer.peer, copy + (transfer.type === 'receive' ? -onward : onward));
    return transfer.peer === ANY ? transfer : { ...transfer, peer };
  };
  const ranks = copies.flatMap((copy) =>
    program.ranks.map((threads) =>
      threads.map((steps) =>
        steps.map((step) => {
          if (step.type === 'hook') return { ...step, send: moved(step.send, copy) };
          return isTransfer(step) ? moved(step, copy) : step;
        }),
      ),
    ),
  );
  const steps = ranks[below(2 * ranks.length)]?.[0];
  steps?.splice(below(steps.length), 1);
  const members = Object.entries(program.members).map(([comm, some]): [string, number[]] => [
    comm,
    copies.flatMap((copy) => some.map((rank) => inCopy(rank, copy))),
  ]);
  return { ...program, ranks, members: Object.fromEntries(members) };
}
