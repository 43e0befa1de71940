import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { gunzipSync } from 'node:zlib';
import { formatHostlist, limits, truncate, type InspectedRank, type JobQuery } from '@rankwatch/core';
import { absoluteCommand } from '../runtime/installation.ts';
import type { Starter } from '../nodes/starters.ts';
import { answerSchema, PIECE } from './answer.ts';

/** A node with hundreds of ranks and only gdb takes minutes. */
const TIMEOUT_MS = 5 * 60_000;

export const INSPECT = [...absoluteCommand, 'inspect'];

export interface Answers {
  ranks: InspectedRank[];
  /** Of the hosts that gave none, as sentences. */
  problems: string[];
}

/** `user` is whom to act as. It never throws. */
export async function askHosts(
  starter: Starter,
  query: JobQuery,
  user?: { uid: number; gid: number },
): Promise<Answers> {
  const [program = '', ...words] = starter.words;
  const child = spawn(program, words, { env: starter.env, cwd: '/', timeout: TIMEOUT_MS, ...user });
  const packed = new Map(starter.hosts.map((host) => [host, '']));
  let said = '';
  if (child.pid !== undefined) {
    child.stdin.on('error', () => {}).end(`${JSON.stringify({ query, host: starter.host })}\n`);
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (said = `${said}${text}`.slice(0, limits.textLength)));
    createInterface(child.stdout).on('line', (line) => {
      const [, host = '', piece] = PIECE.exec(line) ?? [];
      if (packed.has(host)) packed.set(host, `${packed.get(host)}${piece}`);
    });
  }
  await new Promise((resolve) => {
    child.on('close', resolve).on('error', ({ code, message }: NodeJS.ErrnoException) => {
      said = code === 'ENOENT' ? `${program} was not found` : message;
      resolve(null);
    });
  });

  const answers = new Map([...packed].map(([host, text]) => [host, unpack(text)]));
  const silent = starter.hosts.filter((host) => !answers.get(host));
  const cause = truncate(said.replace(/\s+/g, ' ').trim() || 'it said nothing, or took too long', 400);
  const hint = /Cannot find module|EACCES|Permission denied|not found/.test(said)
    ? `; the job's owner must be able to run ${absoluteCommand.join(' ')} on every host`
    : '';
  return {
    ranks: [...answers.values()].flatMap((ranks) => ranks ?? []),
    problems: silent.length > 0 ? [`${formatHostlist(silent)} did not answer: ${cause}${hint}.`] : [],
  };
}

function unpack(text: string): InspectedRank[] | undefined {
  try {
    return answerSchema.parse(
      JSON.parse(
        gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: limits.recordingBytes }).toString(),
      ),
    );
  } catch {
    return undefined;
  }
}
