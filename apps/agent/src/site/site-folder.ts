/** The folder that tasks, ranks and containers find the site agent in. packages/native/telemetry/handover.h is the ranks' side. */
import {
  chmodSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf, RankwatchError, type RollOut } from '@rankwatch/core';

const ANSWER_TIMEOUT_MS = 10_000;
/** As in handover.h. */
const SIGN_IN_REQUEST = 'i';

export const siteFolder = (): string => process.env['RANKWATCH_SITE_DIR'] || '/run/rankwatch';
export const socketIn = (folder: string): string => path.join(folder, 'agent.sock');
/** One line, which the task prolog reads: the agent's pid, the share of jobs in percent, and any partitions. */
const switchIn = (folder: string): string => path.join(folder, 'on');

/** It outlives the agent, since containers bind it. Root touches nothing inside it, which is the agent's user's. */
export function makeSiteFolder(folder: string, owner: { uid: number; gid: number } | undefined): void {
  try {
    mkdirSync(folder, { recursive: true });
    if (!lstatSync(folder).isDirectory()) throw new Error('it is a link');
    chmodSync(folder, 0o755);
    if (owner) lchownSync(folder, owner.uid, owner.gid);
  } catch (error) {
    const remedy = 'start the agent as root, or set RANKWATCH_SITE_DIR to a folder of its own';
    throw new RankwatchError('unavailable', `cannot make ${folder} (${messageOf(error)}); ${remedy}`, error);
  }
}

/** Nothing where the switch is off, or no hub has said yet that it is on. */
export function readRollOut(folder: string): RollOut | undefined {
  try {
    const [, percent, ...partitions] = readFileSync(switchIn(folder), 'utf8').trim().split(' ');
    return { isEnabled: true, percent: Number(percent), partitions };
  } catch {
    return undefined;
  }
}

export function writeRollOut(folder: string, { isEnabled, percent, partitions }: RollOut): void {
  const [file, draft] = [switchIn(folder), `${switchIn(folder)}.new`];
  if (!isEnabled) return rmSync(file, { force: true });
  writeFileSync(draft, `${[process.pid, percent, ...partitions].join(' ')}\n`);
  chmodSync(draft, 0o644);
  renameSync(draft, file);
}

export function isAgentListening(folder: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(socketIn(folder), () => resolve(Boolean(socket.destroy())));
    // The backlog of a frozen agent is full.
    socket.on('error', ({ code }: NodeJS.ErrnoException) => resolve(code === 'EAGAIN'));
  });
}

/** Resolves to the agent's answer, as JSON. The kernel tells it who asks. */
export function askToSignIn(folder: string): Promise<string> {
  const socket = connect({ path: socketIn(folder), timeout: ANSWER_TIMEOUT_MS });
  socket.on('timeout', () => socket.destroy(new Error('it does not answer'))).write(SIGN_IN_REQUEST);
  return text(socket);
}
