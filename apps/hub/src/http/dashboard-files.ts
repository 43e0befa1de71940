import { readFileSync } from 'node:fs';
import path from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';

/** The dashboard is built with relative links, and its page is told the base path that they are relative to. */
export async function serveDashboard(app: FastifyInstance, root: string, basePath: string): Promise<void> {
  const sendPage = (reply: FastifyReply): FastifyReply =>
    reply
      .type('text/html')
      .header('cache-control', 'no-cache')
      .send(
        readFileSync(path.join(root, 'index.html'), 'utf8').replace(
          '<base href="/"',
          `<base href="${basePath}/"`,
        ),
      );
  await app.register(fastifyStatic, { root, index: false, preCompressed: true });
  app.get('/', (_request, reply) => sendPage(reply));
  // The dashboard routes its own pages.
  app.setNotFoundHandler((request, reply) =>
    request.method === 'GET' && request.headers.accept?.includes('text/html')
      ? sendPage(reply)
      : reply.code(404).send({ error: 'Not found.' }),
  );
}
