import { expect, test } from 'vitest';
import { foreignReason, withoutBasePath, type Site } from './request-checks.ts';

const site: Site = {
  scheme: 'http',
  hostNames: ['head', 'portal.example.org'],
  publicOrigin: 'https://portal.example.org',
  basePath: '/rw',
  isLoopbackOnly: false,
};

test.for([
  ['head:7420', undefined, true],
  ['10.0.0.1:7420', 'http://10.0.0.1:7420', true],
  ['127.0.0.1:7420', 'https://portal.example.org', true],
  ['head.example.net:7420', undefined, false],
  ['10.0.0.1.example.net', undefined, false],
  ['head:7420', 'http://head:8080', false],
  ['portal.example.org', 'https://example.net', false],
  ['head:7420', 'null', false],
] as const)('a hub on the network, asked as %s from %s, serves: %s', ([host, origin, isServed]) => {
  expect(foreignReason({ host, origin }, site) === undefined).toBe(isServed);
});

test('only a whole base path is taken off', () => {
  const paths = ['/rw', '/rw?a=1', '/rw/trpc', '/trpc', '/rwx/trpc'];
  expect(paths.map((path) => withoutBasePath(path, site))).toEqual([
    '/',
    '/?a=1',
    '/trpc',
    '/trpc',
    '/rwx/trpc',
  ]);
});
