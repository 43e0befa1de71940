import { RankwatchError, type ErrorCode } from '@rankwatch/core';
import type { FastifyError, FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import * as z from 'zod';

const STATUS: Record<ErrorCode, number> = {
  usage: 400,
  malformed: 400,
  forbidden: 403,
  'not-found': 404,
  busy: 409,
  unavailable: 503,
};

/** Routes outside tRPC answer a failure with `{ error: SENTENCE }`. */
export function answerErrorsPlainly(routes: FastifyInstance, log: Logger): void {
  routes.setErrorHandler<FastifyError>((error, request, reply) => {
    if (error instanceof RankwatchError) return reply.code(STATUS[error.code]).send({ error: error.message });
    if (error instanceof z.ZodError) return reply.code(400).send({ error: z.prettifyError(error) });
    const { statusCode = 500, message } = error;
    if (statusCode < 500) return reply.code(statusCode).send({ error: message });
    log.error({ err: error }, `cannot answer ${request.routeOptions.url}`);
    return reply.code(500).send({ error: 'The hub failed. Its log says why.' });
  });
}
