import { hostname } from 'node:os';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { inspectRanks } from '@rankwatch/agent';
import { parseAs } from '@rankwatch/core';
import { PIECE_LENGTH, pieceLine, questionSchema } from '../attach/answer.ts';

/** Answers `attach` for this host. */
export async function inspect(): Promise<void> {
  const question = parseAs(questionSchema, JSON.parse((await text(process.stdin)) || 'null'), 'the question');
  const host = question.host ?? process.env['SLURMD_NODENAME'] ?? hostname();
  const packed = gzipSync(JSON.stringify(await inspectRanks(question.query, host))).toString('base64');
  for (let start = 0; start < packed.length; start += PIECE_LENGTH)
    process.stdout.write(pieceLine(host, packed.slice(start, start + PIECE_LENGTH)));
}
