/** What the benchmark and its processes of simulated agents say to each other. */

export interface PlayedJob {
  jobId: string;
  uid: number;
  user: string;
  /** Its hosts have consecutive numbers. */
  firstHost: number;
  hosts: number;
  ranksPerHost: number;
}

/** One rank computes while the others wait for it; or all sleep on one mount; or all wait in a collective that lacks nobody. */
export type Trouble = { kind: 'straggler'; culprit: number } | { kind: 'mount' } | { kind: 'switch' };

export type Order =
  | { type: 'connect'; url: string; host: number; token: string }
  | { type: 'start'; job: PlayedJob }
  /** With no trouble, its ranks move again. */
  | { type: 'stall'; jobId: string; trouble: Trouble | null }
  | { type: 'finish'; jobId: string }
  /** From now on, a run counts as stored only once a hub has confirmed what it has at this moment. */
  | { type: 'confirm' };

/** A simulator sends this several times a second. */
export interface Status {
  connected: number;
  /** One for each job and host, until the hub has let it go. */
  runs: number;
  /** Those of them that the hub has not opened on their present connection. */
  unopened: number;
  /** Those that it has yet to confirm. */
  unconfirmed: number;
  /** These three are since the last status. */
  refusals: string[];
  disconnections: number;
  /** How many samples were late by each number of `LATENESS_STEP_MS`. */
  lateness: number[];
}

export const LATENESS_STEP_MS = 10;

export const hostName = (host: number): string => `n${String(host + 1).padStart(5, '0')}`;
