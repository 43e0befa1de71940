/** How `attach` and its helper on each host talk: a line of JSON in, and lines of packed JSON out. */
import { inspectedRankSchema, jobQuerySchema } from '@rankwatch/core';
import * as z from 'zod';

export const questionSchema = z.object({ query: jobQuerySchema, host: z.string().nullable() });

/** srun cuts long lines, and mixes the tasks' pieces. So each host sends its answer packed, in short lines that name it. */
export const PIECE_LENGTH = 800;
export const PIECE = /^rankwatch-answer (\S+) (\S*)$/;
export const pieceLine = (host: string, piece: string): string => `rankwatch-answer ${host} ${piece}\n`;

export const answerSchema = z.array(inspectedRankSchema);
