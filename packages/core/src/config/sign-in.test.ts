import { expect, test } from 'vitest';
import { parseConfigFile, readHubConfig } from './config-file.ts';

const read = (section: string) => readHubConfig([parseConfigFile(`sign-in: ${section}`, 'c.yaml')!]).signIn;

test('a provider needs two fields, and a group may have commas', () => {
  const oidc = '{issuer: "https://id.example/realms/hpc", client-id: rw}';

  expect(read(`{oidc: ${oidc}, roles: {viewer: {groups: "cn=a,dc=b"}}}`)).toMatchObject({
    oidc: { name: 'id.example', scopes: ['openid', 'profile'], userClaim: 'preferred_username' },
    roles: { viewer: { groups: ['cn=a,dc=b'], users: [] }, user: undefined },
  });
});

test.for([
  ['{portal: {user-header: Remote-User}}', 'sign-in.portal: it needs a socket or a secret-file'],
  ['{portal: {secret: abc}}', 'every user can read this file; use secret-file'],
  ['{portal: {socket: hub.sock}}', 'the whole path'],
  [`{portal: {socket: /${'é'.repeat(48)}}}`, 'at most 96 bytes'],
  ['{oidc: {client-secret: abc}}', 'use client-secret-file'],
  ['{oidc: {issuer: "http://id.example", client-id: rw}}', 'not an https URL'],
  ['{oidc: {issuer: "http://localhost.example", client-id: rw}}', 'not an https URL'],
  ['{oidc: {issuer: "https://id.example"}}', 'it needs a client-id'],
  ['{roles: {agent: {users: ada}}}', 'there is no such field'],
  ['{session-lifetime: 100d}', '1s to 90d'],
])('%s is refused', ([section, problem]) => {
  expect(() => read(section)).toThrow(problem);
});
