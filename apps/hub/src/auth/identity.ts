/** Turns what a provider or a portal says of somebody into a principal. */
import { isUserName, RankwatchError, truncate } from '@rankwatch/core';
import type { SignInConfig } from '@rankwatch/core/config';
import type { Principal } from './principal.ts';

export interface Identity {
  person: string;
  groups: string[];
}

/** With a domain, only its names are taken, so that ada@elsewhere.example cannot pass for ada. */
export function unixNameOf(name: string, domain: string | undefined): string {
  const suffix = domain === undefined ? '' : `@${domain}`;
  const person = name.slice(0, name.length - suffix.length);
  if (name.slice(person.length).toLowerCase() !== suffix)
    throw new RankwatchError(
      'forbidden',
      `This hub is for names that end in ${suffix}, and yours is ${truncate(name, 80)}.`,
    );
  if (!isUserName(person))
    throw new RankwatchError('forbidden', `"${truncate(name, 80)}" cannot be a Unix user name.`);
  return person;
}

/** The first role that has them wins. */
export function principalFor({ person, groups }: Identity, roles: SignInConfig['roles']): Principal {
  const role = (['operator', 'viewer', 'user'] as const).find((each) => {
    const members = roles[each];
    if (!members) return each === 'user';
    return members.users.includes(person) || members.groups.some((group) => groups.includes(group));
  });
  if (role) return { person, role };
  throw new RankwatchError('forbidden', `${person} has no role on this hub. Ask its administrator for one.`);
}
